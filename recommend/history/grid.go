package history

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// Times inside the reader are Unix seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// longestGap is the most time between two samples that still counts as running: one missed
	// scrape at the sparsest interval of 5 minutes.
	longestGap = 11 * minute
	// mostSlots gives one-minute slots up to 31 days; longer windows get longer slots.
	mostSlots     = 31 * day / minute
	longestWindow = 400 * day
)

// span is the time after start, up to and including end.
type span struct{ start, end int64 }

func (s span) seconds() int64 { return s.end - s.start }

func (s span) holds(at float64) bool { return at > float64(s.start) && at <= float64(s.end) }

// cut divides the span into pieces of at most that length.
func (s span) cut(length int64) []span {
	var pieces []span
	for start := s.start; start < s.end; start += length {
		pieces = append(pieces, span{start, min(start+length, s.end)})
	}
	return pieces
}

// grid divides a window into slots of step seconds.
type grid struct {
	span
	step int64
}

func newGrid(window time.Duration, until time.Time) (grid, error) {
	seconds := int64(window / time.Second)
	if seconds < minute || seconds > longestWindow {
		return grid{}, fmt.Errorf("the window must be between 1m and %dd", longestWindow/day)
	}
	step := minute * ceilDiv(seconds, mostSlots*minute)
	end := until.Unix() / step * step
	start := end - ceilDiv(seconds, step)*step
	if start < day {
		return grid{}, fmt.Errorf("a window that ends at %s starts before any history", until.UTC().Format(time.RFC3339))
	}
	return grid{span{start, end}, step}, nil
}

func ceilDiv(a, b int64) int64 { return (a + b - 1) / b }

func (g grid) slots() int { return int(g.seconds() / g.step) }

// whole rounds a length up to whole slots.
func (g grid) whole(seconds int64) int64 { return ceilDiv(seconds, g.step) * g.step }

// slot is the index of the slot that holds a time. A slot holds its end, not its start.
func (g grid) slot(at float64) int { return int(math.Ceil((at-float64(g.start))/float64(g.step))) - 1 }

// bounds gives a span's slots as from <= slot < to.
func (g grid) bounds(s span) (from, to int) {
	return int((s.start - g.start) / g.step), int((s.end - g.start) / g.step)
}

// widen adds room on each side for the samples next to a span. Nothing after the window is read.
func (g grid) widen(s span) span {
	return span{s.start - g.whole(longestGap), min(s.end+g.whole(longestGap), g.end)}
}

// emptySeries has no data in any slot.
func (g grid) emptySeries() Series {
	return slices.Repeat(Series{stats.Missing}, g.slots())
}

// raise sets the slots from <= slot < to to at least value. It makes the series on first use.
func (g grid) raise(series *Series, from, to int, value float64) {
	if from >= to {
		return
	}
	if *series == nil {
		*series = g.emptySeries()
	}
	slots, least := (*series)[from:to], float32(value)
	for i, old := range slots {
		if !(old >= least) {
			slots[i] = least
		}
	}
}

// raiseGauge raises the slots of s to a gauge's samples. A sample also stands for the empty slots
// since the one before it, so that sparse scrapes leave no holes.
func (g grid) raiseGauge(series *Series, s span, samples []promapi.Sample) {
	from, to := g.bounds(s)
	previous := 0
	for i, sample := range samples {
		slot := g.slot(sample.Time)
		first := slot
		if i > 0 && sample.Time-samples[i-1].Time <= float64(g.whole(longestGap)) {
			first = min(slot, previous+1)
		}
		g.raise(series, max(first, from), min(slot+1, to), sample.Value)
		previous = slot
	}
}

func unixTime(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }
