package worker

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
	"time"
)

const (
	watchInterval = 20 * time.Millisecond
	// Rendering makes garbage fast and keeps little, so the collector waits for a heap of this size.
	collectAt = 224 << 20
	// What is live is known only after a collection, and on a busy machine the collector falls behind.
	garbageAllowance = 512 << 20
)

// watch enforces the limits from inside the worker.
type watch struct {
	rendering atomic.Pointer[clocks]
}

// clocks is a reading of the wall clock and of the CPU time used.
type clocks struct {
	wall time.Time
	cpu  time.Duration
}

func (w *watch) setRendering(rendering bool) {
	if !rendering {
		w.rendering.Store(nil)
	} else if w.rendering.Load() == nil {
		w.rendering.Store(&clocks{time.Now(), cpuTime()})
	}
}

// start calls exceeded once the job passes a limit, unless stop is called first.
func (w *watch) start(limits Limits, exceeded func(Cause)) (stop func()) {
	w.setRendering(false)
	debug.SetMaxStack(int(limits.Memory / stackShare))
	debug.SetMemoryLimit(min(collectAt, limits.Memory/2))
	debug.SetGCPercent(-1)
	capMemory(limits.Memory)
	done := make(chan struct{})
	go func() {
		ticker := time.NewTicker(watchInterval)
		defer ticker.Stop()
		for {
			if cause := w.check(limits); cause != "" {
				exceeded(cause)
			}
			select {
			case <-done:
				return
			case <-ticker.C:
			}
		}
	}()
	return func() { done <- struct{}{} }
}

func (w *watch) check(limits Limits) Cause {
	samples := []metrics.Sample{
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples)
	heap, stacks, live := int64(samples[0].Value.Uint64()), int64(samples[1].Value.Uint64()), int64(samples[2].Value.Uint64())
	if live+stacks > limits.Memory || heap+stacks > limits.Memory+garbageAllowance {
		return OutOfMemory
	}
	debug.SetMemoryLimit(min(max(collectAt, 2*(live+stacks)), limits.Memory/4*3))

	start := w.rendering.Load()
	if start == nil || time.Since(start.wall) <= limits.Time {
		return ""
	}
	if (cpuTime()-start.cpu).Seconds() > leastCPUShare*limits.Time.Seconds() || time.Since(start.wall) > busyTimeFactor*limits.Time {
		return OutOfTime
	}
	return ""
}
