package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
)

const (
	slotsPerDay = int(day / usageStep)
	mebibyte    = 1 << 20
	gibibyte    = 1 << 30
)

type usage struct{ cpu, memory history.Series }

// window is the days to learn from, and the days after them to score on.
type window struct{ past, future usage }

// sizes are in cores and bytes.
type sizes struct{ cpuRequest, memoryRequest, memoryLimit float64 }

// windowsOf cuts the traces into windows of 14 and 7 days, or of 7 and 3 if they are too short for
// that. They overlap, but no day is scored twice. A window that is mostly gaps is left out.
func windowsOf(traces []trace) (windows []window, learn, later int) {
	learn, later = 7, 3
	if slices.ContainsFunc(traces, func(t trace) bool { return len(t.columns[0]) >= 21*slotsPerDay }) {
		learn, later = 14, 7
	}
	for _, t := range traces {
		days := func(from, count int) (usage, float64) {
			start, end := min(from*slotsPerDay, len(t.columns[0])), min((from+count)*slotsPerDay, len(t.columns[0]))
			u := usage{t.columns[0][start:end], t.columns[1][start:end]}
			return u, float64(len(known(u.cpu))) / float64(count*slotsPerDay)
		}
		for from := 0; from*slotsPerDay < len(t.columns[0]); from += later {
			past, pastShare := days(from, learn)
			future, futureShare := days(from+learn, later)
			if pastShare >= 0.7 && futureShare >= 0.6 {
				windows = append(windows, window{past, future})
			}
		}
	}
	return windows, learn, later
}

// percentile weighs each value by its slot.
func percentile(series history.Series, share float64, weight func(slot int) float64) float64 {
	var slots []int
	left := 0.0
	for slot, value := range series {
		if !math.IsNaN(float64(value)) {
			slots, left = append(slots, slot), left+share*weight(slot)
		}
	}
	slices.SortFunc(slots, func(a, b int) int { return cmp.Compare(series[a], series[b]) })
	for _, slot := range slots {
		if left -= weight(slot); left <= 0 {
			return float64(series[slot])
		}
	}
	return slices.Max(known(series))
}

func dailyPeaks(memory history.Series) history.Series {
	var peaks history.Series
	for day := range slices.Chunk(memory, slotsPerDay) {
		peak := math.NaN()
		if values := known(day); len(values) > 0 {
			peak = slices.Max(values)
		}
		peaks = append(peaks, float32(peak))
	}
	return peaks
}

// krr is KRR's default strategy.
func krr(past usage) sizes {
	memory := max(100*mebibyte, 1.15*slices.Max(known(past.memory)))
	return sizes{max(0.01, percentile(past.cpu, 0.95, func(int) float64 { return 1 })), memory, memory}
}

// vpa is the Vertical Pod Autoscaler's default, without its histogram's rounding and with the limit equal to the request.
func vpa(past usage) sizes {
	cpu := percentile(past.cpu, 0.9, func(slot int) float64 { return math.Exp2(float64(slot) / float64(slotsPerDay)) })
	memory := max(250*mebibyte, 1.15*percentile(dailyPeaks(past.memory), 0.9, func(day int) float64 { return math.Exp2(float64(day)) }))
	return sizes{max(0.025, 1.15*cpu), memory, memory}
}

func chartfit(windows []window, policy recommend.Policy) ([]sizes, error) {
	past := make([]history.Container, len(windows))
	for i, w := range windows {
		running := slices.Clone(w.past.cpu)
		for slot := range running {
			running[slot] = 0*running[slot] + 1 // one replica, or NaN in a gap
		}
		past[i] = history.Container{Running: running, CPUTotal: w.past.cpu, CPUBusiest: w.past.cpu, MemoryPeak: w.past.memory}
	}
	report, err := advise(past, usageStep, policy, func(name string) string { return fmt.Sprintf(deployment, name, "{}") })
	if err != nil {
		return nil, err
	}
	advised := make([]sizes, len(windows))
	for i, row := range report.Containers {
		if row.Proposed == nil {
			return nil, fmt.Errorf("no advice for window %d: %s", i, row.Status)
		}
		requests := row.Proposed.Requests
		advised[i] = sizes{requests.Cpu().AsApproximateFloat64(), requests.Memory().AsApproximateFloat64(), row.Proposed.Limits.Memory().AsApproximateFloat64()}
	}
	return advised, nil
}
