// Package stats summarizes series in which NaN marks a slot with no data.
package stats

import (
	"math"
	"slices"
)

// Missing marks a slot with no data.
var Missing = float32(math.NaN())

// Known reports whether a slot has data.
func Known(value float32) bool { return !math.IsNaN(float64(value)) }

// At returns a slot's value, or Missing beyond the end of the series.
func At(series []float32, slot int) float32 {
	if slot >= len(series) {
		return Missing
	}
	return series[slot]
}

// Between is the part of a series from one slot up to another. Either may lie outside it.
func Between(series []float32, from, to int) []float32 {
	to = min(max(0, to), len(series))
	return series[min(max(0, from), to):to]
}

// Count counts the slots that have data.
func Count(series []float32) int {
	count := 0
	for _, value := range series {
		if Known(value) {
			count++
		}
	}
	return count
}

// Sum adds the known values.
func Sum(series []float32) float64 {
	sum := 0.0
	for _, value := range series {
		if Known(value) {
			sum += float64(value)
		}
	}
	return sum
}

// Mean is the mean of the known values, or zero.
func Mean(series []float32) float64 { return Sum(series) / float64(max(1, Count(series))) }

// Max is the highest known value, or zero.
func Max(series []float32) float64 {
	var highest float32
	for _, value := range series {
		if value > highest {
			highest = value
		}
	}
	return float64(highest)
}

// ShareAbove is the share of the known values that are above level.
func ShareAbove(series []float32, level float64) float64 {
	above := 0
	for _, value := range series {
		if value > float32(level) {
			above++
		}
	}
	return float64(above) / float64(max(1, Count(series)))
}

// Add sums series slot by slot. A slot is missing only where it is in all of them.
func Add(all ...[]float32) []float32 {
	var total []float32
	for _, series := range all {
		for len(total) < len(series) {
			total = append(total, Missing)
		}
		for i, value := range series {
			if !Known(total[i]) {
				total[i] = value
			} else if Known(value) {
				total[i] += value
			}
		}
	}
	return total
}

// Distribution is the known values of a series, in rising order.
type Distribution []float32

// Sorted returns the distribution of a series.
func Sorted(series []float32) Distribution {
	values := slices.DeleteFunc(slices.Clone(series), func(value float32) bool { return !Known(value) })
	slices.Sort(values)
	return values
}

// Quantile is the least value that the given share of the values do not exceed, or zero if there are none.
func (d Distribution) Quantile(share float64) float64 {
	if len(d) == 0 {
		return 0
	}
	rank := int(math.Ceil(share*float64(len(d)) - 1e-9))
	return float64(d[min(max(rank, 1), len(d))-1])
}

// Blocks cuts a series into stretches of size slots, counted back from its end, and summarizes each that has data.
func Blocks(series []float32, size int, summarize func([]float32) float64) []float32 {
	size = max(size, 1)
	var blocks []float32
	for end := len(series); end > 0; end -= size {
		value := Missing
		if block := series[max(0, end-size):end]; slices.ContainsFunc(block, Known) {
			value = float32(summarize(block))
		}
		blocks = append(blocks, value)
	}
	slices.Reverse(blocks)
	return blocks
}

// Median is the middle known value, or zero.
func Median(series []float32) float64 { return Sorted(series).Quantile(0.5) }
