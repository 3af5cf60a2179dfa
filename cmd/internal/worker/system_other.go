//go:build !linux

package worker

// capMemory leaves the limit to the watch.
func capMemory(int64) {}
