package recommend

import (
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// mapContainers is a copy of a history in which change has had a copy of each container and of its workload.
func mapContainers(past *history.History, change func(w *history.Workload, c *history.Container)) *history.History {
	changed := *past
	changed.Workloads = slices.Clone(past.Workloads)
	for i := range changed.Workloads {
		w := &changed.Workloads[i]
		w.Containers = slices.Clone(w.Containers)
		for j := range w.Containers {
			change(w, &w.Containers[j])
		}
	}
	return &changed
}

// withoutExcluded is the history without what the policy excludes, without revisions that were rolled back, and without samples that cannot be true.
func (a *adviser) withoutExcluded(past *history.History) *history.History {
	runs := map[render.ObjectID]int{}
	for _, w := range past.Workloads {
		runs[w.Workload] = w.Runs
	}
	return mapContainers(past, func(w *history.Workload, c *history.Container) {
		var stretches []history.Stretch
		for _, exclusion := range a.policy.forContainer(w.Workload.Name, c.Name).exclusions() {
			if stretch, err := exclusion.stretch(); err == nil && stretch.To.After(past.Start) && stretch.From.Before(past.End) {
				stretches = append(stretches, stretch)
				a.note("The history from %s to %s is left out%s.", timeText(stretch.From), timeText(stretch.To), because(exclusion.Reason))
			}
		}
		if w.Runs == 0 {
			stretches = append(stretches, rolledBackIn(c)...)
		}
		for _, slot := range impossibleSlots(c) {
			stretches = append(stretches, history.Stretch{From: past.Time(slot), To: past.Time(slot + 1)})
			a.note("Container %s of %s has samples that no container can have used. They are left out.", c.Name, w.Workload)
		}
		if len(stretches) > 0 {
			alone := *past
			alone.Workloads = []history.Workload{{Containers: []history.Container{*c}, Runs: runs[w.Workload], Replicas: w.Replicas, MaxReplicas: w.MaxReplicas}}
			rest := alone.Without(stretches...).Workloads[0]
			*c, w.Runs, w.Replicas, w.MaxReplicas = rest.Containers[0], min(w.Runs, rest.Runs), rest.Replicas, rest.MaxReplicas
		}
	})
}

func because(reason string) string {
	if reason == "" {
		return ""
	}
	return " (" + reason + ")"
}

// No node has this much.
const (
	impossibleCores = 4096
	impossibleBytes = 32 << 40
)

// impossibleSlots are those with more than any node has, or with far more memory than both the limit and the usual.
func impossibleSlots(c *history.Container) (slots []int) {
	var usual float32
	for slot := range max(len(c.MemoryPeak), len(c.CPUBusiest)) {
		bytes := stats.At(c.MemoryPeak, slot)
		farAboveLimit := bytes > 16*stats.At(c.MemoryLimit, slot) && stats.At(c.MemoryLimit, slot) > 0
		if farAboveLimit && usual == 0 {
			usual = float32(stats.Median(c.MemoryPeak))
		}
		if bytes > impossibleBytes || (farAboveLimit && bytes > 100*usual) || stats.At(c.CPUBusiest, slot) > impossibleCores {
			slots = append(slots, slot)
		}
	}
	return slots
}

// grown is the history as it would be with the policy's growth. Under an autoscaler that takes more
// pods. Otherwise each pod does more, and uses more of the memory that it does not need at rest.
func (a *adviser) grown(past *history.History) *history.History {
	return mapContainers(past, func(w *history.Workload, c *history.Container) {
		growth := a.policy.forContainer(w.Workload.Name, c.Name).growth()
		if growth == 1 {
			return
		}
		a.growthAsked = true
		c.CPUTotal, c.CPUWarmup = scaled(c.CPUTotal, growth, 0), scaled(c.CPUWarmup, growth, 0)
		if a.isAutoscaled(w.Workload) {
			if c.Running = scaled(c.Running, growth, 0); c == &w.Containers[0] {
				w.Replicas = scaled(w.Replicas, growth, 0)
			}
			return
		}
		c.CPUBusiest, c.CPUSettled, c.CPUP95 = scaled(c.CPUBusiest, growth, 0), scaled(c.CPUSettled, growth, 0), growth*c.CPUP95
		memoryGrowth, atRest := max(1, growth), stats.Sorted(c.MemoryPeak).Quantile(0.05)
		c.MemoryPeak, c.MemoryRSS = scaled(c.MemoryPeak, memoryGrowth, atRest), scaled(c.MemoryRSS, memoryGrowth, stats.Sorted(c.MemoryRSS).Quantile(0.05))
		c.Pods = slices.Clone(c.Pods)
		for i := range c.Pods {
			c.Pods[i].CPUP95 *= growth
		}
	})
}

// scaled multiplies the part of each value that is above base.
func scaled(series history.Series, factor, base float64) history.Series {
	series = slices.Clone(series)
	for slot, value := range series {
		if above := float64(value) - base; above > 0 {
			series[slot] = float32(base + factor*above)
		}
	}
	return series
}

func (a *adviser) isAutoscaled(id render.ObjectID) bool {
	return slices.ContainsFunc(a.release.Autoscalers, func(s *render.Autoscaler) bool {
		return s.Target != nil && s.Target.ObjectID == id && scalingOf(s.Spec).MinReplicas < s.Spec.MaxReplicas
	})
}

func (a *adviser) note(format string, arguments ...any) {
	a.notes = appendNew(a.notes, []string{fmt.Sprintf(format, arguments...)})
}

// containerIn finds a container's history; nil if there is none.
func containerIn(past *history.History, workload render.ObjectID, name string) *history.Container {
	for _, w := range past.Workloads {
		if i := slices.IndexFunc(w.Containers, func(c history.Container) bool { return c.Name == name }); w.Workload == workload && i >= 0 {
			return &w.Containers[i]
		}
	}
	return nil
}
