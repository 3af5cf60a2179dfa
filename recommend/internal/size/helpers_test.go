package size

import (
	"fmt"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
)

const step = 10 * time.Minute

// over samples a function of the time in days.
func over(days float64, value func(day float64) float64) history.Series {
	series := make(history.Series, int(days*float64(day/step)))
	for slot := range series {
		series[slot] = float32(value(float64(slot) / float64(day/step)))
	}
	return series
}

func constant(value float64) func(float64) float64 { return func(float64) float64 { return value } }

// steady is a week at one level.
func steady(cores, mebibytes float64) *history.Container {
	return &history.Container{CPUBusiest: over(7, constant(cores)), MemoryPeak: over(7, constant(mebibytes*MiB))}
}

func using(past *history.Container) Container {
	return Container{Usage: Summarize(past, step, 0), Profile: Balanced}
}

// having sets the current CPU in cores and memory in MiB.
func (c Container) having(cpuRequest, cpuLimit, memoryRequest, memoryLimit float64) Container {
	c.CPU.Current, c.Memory.Current = Amounts{cpuRequest, cpuLimit}, Amounts{memoryRequest * MiB, memoryLimit * MiB}
	return c
}

func (c Container) applied(a Advice) Container {
	return c.having(a.CPURequest.Amount, a.CPULimit.Amount, a.MemoryRequest.Amount/MiB, a.MemoryLimit.Amount/MiB)
}

// text is "CPU request/limit, memory request/limit".
func (a Advice) text() string {
	return fmt.Sprintf("%s/%s %s/%s", cpuText(a.CPURequest.Amount), cpuText(a.CPULimit.Amount), memoryText(a.MemoryRequest.Amount), memoryText(a.MemoryLimit.Amount))
}

func (a Advice) said() string {
	return fmt.Sprint(a.CPURequest.Reason, a.CPULimit.Reason, a.MemoryRequest.Reason, a.MemoryLimit.Reason, a.Notes)
}
