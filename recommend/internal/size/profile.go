// Package size chooses one container's requests and limits from its usage. It is a pure function:
// the same usage and the amounts that it advised give the same amounts again.
package size

import "math"

// Profile holds the constants of the method.
//
// Most margins grow with the square root of the amount, in cores or GiB. A small container varies
// more, relative to its size, than a large one, and room for it costs next to nothing.
type Profile struct {
	// The CPU request is a percentile plus cpuHeadroom × its root.
	cpuPercentile, cpuHeadroom float64
	// The memory request is a percentile plus memoryHeadroom × its root.
	memoryPercentile, memoryHeadroom float64
	// The memory limit is the peak plus limitMargin × the peak, limitHeadroom × its root, and
	// limitSwing × the root of its distance from the median.
	limitMargin, limitHeadroom, limitSwing float64
	// oomRaise multiplies a limit that killed.
	oomRaise float64
}

// The profiles.
var (
	Lean = Profile{
		cpuPercentile: 0.90, cpuHeadroom: 0.045, memoryPercentile: 0.98, memoryHeadroom: 0.1,
		limitMargin: 0.04, limitHeadroom: 0.07, limitSwing: 0.15, oomRaise: 1.2,
	}
	Balanced = Profile{
		cpuPercentile: 0.93, cpuHeadroom: 0.06, memoryPercentile: 0.99, memoryHeadroom: 0.135,
		limitMargin: 0.1, limitHeadroom: 0.15, limitSwing: 0.5, oomRaise: 1.25,
	}
	Safe = Profile{
		cpuPercentile: 0.99, cpuHeadroom: 0.12, memoryPercentile: 0.999, memoryHeadroom: 0.25,
		limitMargin: 0.25, limitHeadroom: 0.3, limitSwing: 0.75, oomRaise: 1.5,
	}
)

// Units of memory, in bytes.
const (
	MiB = 1 << 20
	GiB = 1 << 30
)

func memoryRoot(bytes float64) float64 { return math.Sqrt(max(0, bytes) * GiB) }
