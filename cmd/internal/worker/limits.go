package worker

import (
	"fmt"
	"time"
)

// Limits bound each job.
type Limits struct {
	// Time is for one load or render, as told by Progress.
	Time time.Duration
	// Memory is in bytes.
	Memory int64
}

// DefaultLimits lie well above what the largest public charts need.
func DefaultLimits() Limits { return Limits{Time: 10 * time.Second, Memory: 1 << 30} }

const (
	// A job may render many times and compute in between.
	jobTimeFactor = 60
	// A busy machine must not fail a healthy chart. A render is therefore stopped at its limit
	// only if it had this share of that time on a CPU, and otherwise at busyTimeFactor times the limit.
	leastCPUShare  = 0.25
	busyTimeFactor = 6
	// stackShare of the memory limit is for the stack, which doubles as it grows.
	stackShare = 8
)

// Cause is why a worker was stopped.
type Cause string

// The causes.
const (
	OutOfTime    Cause = "time"
	OutOfJobTime Cause = "job time"
	OutOfMemory  Cause = "memory"
	OutOfStack   Cause = "stack"
	Crashed      Cause = "crash"
)

// StoppedError says that a job passed a limit or killed its worker.
type StoppedError struct {
	Cause  Cause
	Limits Limits
	// File was being read or executed. It is empty between renders.
	File string
	// Detail says how a worker crashed.
	Detail string

	// isSudden is true if the worker died without a last reply.
	isSudden bool
}

func (e *StoppedError) Error() string {
	memory := fmt.Sprintf("%dMi", e.Limits.Memory>>20)
	switch e.Cause {
	case OutOfTime:
		return fmt.Sprintf("rendering passed the time limit of %s (--max-time)", e.Limits.Time)
	case OutOfJobTime:
		return fmt.Sprintf("the work on this chart passed %d times the time limit of %s (--max-time)", jobTimeFactor, e.Limits.Time)
	case OutOfMemory:
		return fmt.Sprintf("rendering passed the memory limit of %s (--max-memory)", memory)
	case OutOfStack:
		return fmt.Sprintf("recursion passed the stack limit, an eighth of the memory limit of %s (--max-memory)", memory)
	default:
		return "the process that renders this chart died: " + e.Detail
	}
}
