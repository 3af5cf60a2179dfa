package history

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// Stretch is the time from From up to To.
type Stretch struct {
	From time.Time
	To   time.Time
}

// ParseStretch reads FROM/TO, both in RFC 3339.
func ParseStretch(text string) (Stretch, error) {
	first, second, _ := strings.Cut(text, "/")
	from, fromErr := time.Parse(time.RFC3339, strings.TrimSpace(first))
	to, toErr := time.Parse(time.RFC3339, strings.TrimSpace(second))
	switch {
	case fromErr != nil || toErr != nil:
		return Stretch{}, fmt.Errorf("%q is not two times in RFC 3339, such as 2026-01-08T21:50:00Z/2026-01-08T22:30:00Z", text)
	case !to.After(from):
		return Stretch{}, fmt.Errorf("%q does not end after it starts", text)
	}
	return Stretch{from.UTC(), to.UTC()}, nil
}

// String is what ParseStretch reads.
func (s Stretch) String() string {
	return s.From.Format(time.RFC3339) + "/" + s.To.Format(time.RFC3339)
}

func (s Stretch) holds(at time.Time) bool { return !at.Before(s.From) && !at.After(s.To) }

// Without is a copy with no usage, kills or restarts in the stretches. What ran, and which revision, stays known.
func (h *History) Without(stretches ...Stretch) *History {
	stretches = slices.DeleteFunc(slices.Clone(stretches), func(s Stretch) bool {
		return !s.To.After(h.Start) || !s.From.Before(h.End) || !s.To.After(s.From)
	})
	if len(stretches) == 0 {
		return h
	}
	rest := *h
	rest.Excluded, rest.Workloads = slices.Concat(h.Excluded, stretches), slices.Clone(h.Workloads)
	for i := range rest.Workloads {
		w := &rest.Workloads[i]
		before := h.grid().stretches(w)
		h.blank(w.namedSeries(), stretches)
		w.Containers = slices.Clone(w.Containers)
		for j := range w.Containers {
			h.leaveOut(&w.Containers[j], stretches)
		}
		if after := h.grid().stretches(w); w.Runs > 0 && after < before {
			w.Runs = max(1, w.Runs*after/before)
		}
	}
	return &rest
}

func (h *History) grid() grid {
	return grid{span{h.Start.Unix(), h.End.Unix()}, max(1, int64(h.Step/time.Second))}
}

// slotsOf gives every slot that a stretch touches, as from <= slot < to.
func (h *History) slotsOf(s Stretch) (from, to int) {
	from = h.Slot(s.From)
	return from, max(from, h.Slot(s.To.Add(h.Step-1)))
}

func (h *History) blank(fields []namedSeries, stretches []Stretch) {
	for _, field := range fields {
		if *field.series == nil {
			continue
		}
		*field.series = slices.Clone(*field.series)
		for _, stretch := range stretches {
			for slot, to := h.slotsOf(stretch); slot < to; slot++ {
				(*field.series)[slot] = stats.Missing
			}
		}
	}
}

// leaveOut changes c, but nothing that c shares. A summary over all replicas cannot be worked out again,
// so it is held to what the busiest replica used in the time that is left.
func (h *History) leaveOut(c *Container, stretches []Stretch) {
	excluded := func(at time.Time) bool {
		return slices.ContainsFunc(stretches, func(s Stretch) bool { return s.holds(at) })
	}
	h.blank(c.namedSeries(), stretches)
	c.OOMKills = slices.DeleteFunc(slices.Clone(c.OOMKills), func(kill OOMKill) bool { return excluded(kill.Time) })
	c.Restarts = slices.DeleteFunc(slices.Clone(c.Restarts), excluded)
	cpu := stats.Sorted(c.CPUBusiest)
	c.CPUP95, c.StartupCPU = min(c.CPUP95, cpu.Quantile(0.95)), min(c.StartupCPU, cpu.Quantile(1))

	var pods []PodUsage
	for _, pod := range c.Pods {
		from, to := h.slotsOf(Stretch{pod.Start, pod.End})
		if slices.ContainsFunc(stretches, func(s Stretch) bool { return s.From.Before(pod.End) && s.To.After(pod.Start) }) {
			cpu, memory := stats.Max(stats.Between(c.CPUBusiest, from, to)), stats.Max(stats.Between(c.MemoryPeak, from, to))
			if cpu == 0 && memory == 0 {
				continue
			}
			pod.CPUMean, pod.CPUP95 = min(pod.CPUMean, cpu), min(pod.CPUP95, cpu)
			pod.MemoryP99, pod.MemoryPeak = min(pod.MemoryP99, memory), min(pod.MemoryPeak, memory)
		}
		pods = append(pods, pod)
	}
	c.Pods = pods
}
