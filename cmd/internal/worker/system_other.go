//go:build !linux

package worker

import "syscall"

func processAttributes() *syscall.SysProcAttr { return nil }

// capMemory leaves the limit to the watch.
func capMemory(int64) {}
