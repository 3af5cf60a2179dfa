package size

import (
	"time"

	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// Trend is steady growth of memory. The zero value is none.
type Trend struct {
	// PerDay is the growth in bytes.
	PerDay float64
	// Leak is set where it is fast and does not level off.
	Leak bool
	// Resets is set where memory falls back, as at a restart, so that the peak already holds the growth.
	Resets bool
}

const (
	trendBlock = 2 * time.Hour
	// Growth is steady where this share of the blocks lie above the one before, in each half of the history.
	steadyShare = 0.8
	leastBlocks = 8
	// Daily growth, as shares of the median.
	leastGrowth = 0.005
	leakGrowth  = 0.03
	// A fall by this share is a reset.
	resetFall = 0.15
)

// memoryTrend compares the medians of successive blocks. A daily cycle falls as often as it rises,
// and a cache that fills stops rising, so neither counts.
func memoryTrend(memory []float32, step time.Duration) Trend {
	blocks := stats.Blocks(memory, int(trendBlock/step), stats.Median)
	var changes []float32
	resets := false
	for i := 1; i < len(blocks); i++ {
		if change := blocks[i] - blocks[i-1]; stats.Known(change) {
			changes = append(changes, change)
			resets = resets || -change > resetFall*blocks[i-1]
		}
	}
	if len(changes) < leastBlocks {
		return Trend{}
	}
	early, late := changes[:len(changes)/2], changes[len(changes)/2:]
	if min(stats.ShareAbove(early, 0), stats.ShareAbove(late, 0)) < steadyShare {
		return Trend{}
	}
	perDay := stats.Median(late) * float64(day/trendBlock)
	level := stats.Median(blocks)
	if perDay < leastGrowth*level {
		return Trend{}
	}
	levelsOff := stats.Median(late) < stats.Median(early)/2
	return Trend{PerDay: perDay, Leak: perDay >= leakGrowth*level && !levelsOff, Resets: resets}
}

// ahead is the growth to allow for: a week's, up to half the peak.
func (t Trend) ahead(peak float64) float64 {
	if t.Resets {
		return min(t.PerDay, peak/2)
	}
	return min(7*t.PerDay, peak/2)
}
