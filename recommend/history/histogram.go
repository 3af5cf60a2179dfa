package history

import "math"

// histogram finds a quantile of CPU rates within 1%, in memory that does not grow with samples.
// A bucket keeps its highest rate, so a steady rate comes out exact, in any order of adding.
type histogram struct {
	buckets []bucket
}

type bucket struct {
	milliseconds int64
	highest      float32
}

// The top 16 bits of a float32 give 128 buckets for each doubling, here from 2^-14 to 2^10 cores.
const (
	lowestBucket  = (127 - 14) << 7
	highestBucket = (127 + 10) << 7
)

func (h *histogram) add(cores float32, seconds float64) {
	if h.buckets == nil {
		h.buckets = make([]bucket, highestBucket-lowestBucket+1)
	}
	b := &h.buckets[min(max(math.Float32bits(cores)>>16, lowestBucket), highestBucket)-lowestBucket]
	b.milliseconds += int64(seconds*1000 + 0.5)
	b.highest = max(b.highest, cores)
}

func (h *histogram) quantile(share float64) float64 {
	var total, below int64
	for _, b := range h.buckets {
		total += b.milliseconds
	}
	for _, b := range h.buckets {
		if below += b.milliseconds; below > 0 && float64(below) >= share*float64(total) {
			return math.Round(float64(b.highest)*1e6) / 1e6
		}
	}
	return 0
}
