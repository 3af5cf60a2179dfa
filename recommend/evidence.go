package recommend

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// replicasOf are the replicas that a container has in a replay; nil where the history's own count.
func replicasOf(m *member, replay *Comparison[replayed]) Comparison[[]float32] {
	if replay == nil || m.role == render.Init {
		return Comparison[[]float32]{}
	}
	return Comparison[[]float32]{replay.Current.Ready, replay.Proposed.Ready}
}

// addEvidence adds a container's usage, and how its settings fare on it.
func (a *adviser) addEvidence(row *Container, m *member, after size.Advice, replicas Comparison[[]float32]) {
	seen, usage := m.seen, m.input.Usage
	cpu, memory := stats.Sorted(seen.CPUBusiest), stats.Sorted(seen.MemoryPeak)
	row.Usage = &Usage{
		CPUP95: tidy(seen.CPUP95), CPUBusiestP95: tidy(cpu.Quantile(0.95)), CPUPeak: tidy(cpu.Quantile(1)),
		MemoryP95: int64(memory.Quantile(0.95)), MemoryPeak: int64(memory.Quantile(1)), RSSPeak: int64(stats.Max(seen.MemoryRSS)),
		Replicas: tidy(stats.Mean(seen.Running)), Hours: tidy(usage.Span.Hours()),
		Runs: usage.Runs, OOMKills: usage.OOMKills, Restarts: len(seen.Restarts), Throttled: tidy(stats.Mean(seen.Throttled)),
	}
	if len(memory) > 0 {
		row.Usage.MemoryPeakTime = a.past.Time(usage.PeakSlot).UTC()
	}
	if row.Basis = m.basis(); m.spread != nil {
		row.Spread = &m.spread.Spread
	}
	a.addRan(row, m)
	row.Plot = &UsagePlot{CPU: a.points(seen.CPUBusiest, 1), Memory: a.points(seen.MemoryPeak, 1), OOMKills: []time.Time{}, Revisions: revisionMarks(seen)}
	if usage.Resident != nil {
		row.Plot.RSS = a.points(seen.MemoryRSS, 1)
	}
	for _, kill := range seen.OOMKills {
		row.Plot.OOMKills = append(row.Plot.OOMKills, kill.Time)
	}
	if ran, planned := stats.Mean(m.past.Running), stats.Mean(replicas.Proposed); planned > ran && after.CPURequest.Amount < min(m.past.CPUP95, m.input.CPU.Current.Request) {
		row.Notes = append(row.Notes, fmt.Sprintf("The CPU request is below the usage shown because each replica will do less: %.1f run on average in the replay, where %.1f ran.", planned, ran))
	}
	if row.Status == NoValuesPath {
		after = m.advice
	}
	row.Evidence = &Comparison[ContainerEvidence]{a.evidence(m, size.Keep(m.input), replicas.Current), a.evidence(m, after, replicas.Proposed)}
}

// evidence judges some amounts. Replicas are those of a replay, or nil for those of the history.
func (a *adviser) evidence(m *member, amounts size.Advice, replicas []float32) ContainerEvidence {
	cpu := m.past.CPUBusiest
	if replicas != nil {
		cpu = slices.Clone(m.past.CPUTotal)
		for slot := range cpu {
			cpu[slot] /= stats.At(replicas, slot)
		}
	}
	return ContainerEvidence{
		CPUAboveRequest:    tidy(stats.ShareAbove(cpu, amounts.CPURequest.Amount)),
		MemoryAboveRequest: tidy(stats.ShareAbove(m.past.MemoryPeak, amounts.MemoryRequest.Amount)),
		DaysOverLimit:      a.daysOverLimit(m, amounts.MemoryLimit.Amount),
		Reserved:           a.reserved(m, amounts, replicas),
	}
}

// reserved averages a container's requests over its replicas. One that runs to completion counts only while it ran.
func (a *adviser) reserved(m *member, amounts size.Advice, replicas []float32) Reserved {
	pods := stats.Mean(m.past.Running)
	switch {
	case replicas != nil:
		pods = stats.Mean(replicas)
	case m.input.Usage.Runs > 0:
		pods = stats.Sum(m.past.Running) / float64(a.slots())
	}
	if s := m.workload.scaler; s != nil && m.input.Usage.Runs == 0 {
		pods *= 1 - s.atZero
	}
	return Reserved{Cores: tidy(pods * amounts.CPURequest.Amount), GiB: tidy(pods * amounts.MemoryRequest.Amount / size.GiB)}
}

func (r *Reserved) add(more Reserved) {
	r.Cores, r.GiB = tidy(r.Cores+more.Cores), tidy(r.GiB+more.GiB)
}

func (a *adviser) daysOverLimit(m *member, limit float64) int {
	if limit == 0 {
		return 0
	}
	days := map[time.Duration]bool{}
	for slot, bytes := range m.past.MemoryPeak {
		if bytes > float32(limit) {
			days[time.Duration(slot)*a.past.Step/day] = true
		}
	}
	for _, kill := range m.past.OOMKills {
		if kill.Limit >= limit || (kill.Limit == 0 && limit <= m.input.Memory.Current.Limit) {
			days[kill.Time.Sub(a.past.Start)/day] = true
		}
	}
	return len(days)
}

// dataExtent is when the history's usage begins and ends. Both are zero if it has none.
func (a *adviser) dataExtent() (start, end time.Time) {
	first, last := a.slots(), 0
	for _, w := range a.workloads {
		for _, m := range w.members {
			if m.seen == nil {
				continue
			}
			if from, to := extent(m.seen.MemoryPeak); to > 0 {
				first, last = min(first, from), max(last, to)
			}
			if from, to := extent(m.seen.CPUBusiest); to > 0 {
				first, last = min(first, from), max(last, to)
			}
		}
	}
	if last == 0 {
		return start, end
	}
	return a.past.Time(first), a.past.Time(last)
}

func (a *adviser) slots() int {
	return max(1, int((a.past.End.Sub(a.past.Start)+a.past.Step-1)/a.past.Step))
}

const mostPoints = 336

// points reduces a series, multiplied by scale, for a plot.
func (a *adviser) points(series []float32, scale float64) Points {
	slots := max(a.slots(), len(series))
	points := slices.Repeat(Points{Gap}, min(slots, mostPoints))
	for slot, value := range series {
		if i := slot * len(points) / slots; stats.Known(value) {
			points[i] = max(points[i], value*float32(scale))
		}
	}
	return points
}

// tidy drops the digits that are only the noise of float32.
func tidy(value float64) float64 { return math.Round(value*1e5) / 1e5 }
