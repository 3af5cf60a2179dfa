package worker

import "syscall"

// capMemory has the kernel refuse an allocation far past the limit, which the watch would see only
// after the fact. The slack is for the runtime's own mappings and for fragmentation.
func capMemory(limit int64) {
	const slack = 512 << 20
	var current syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_DATA, &current) == nil {
		current.Cur = min(current.Cur, 2*uint64(limit)+slack)
		_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &current) // the watch still applies
	}
}
