package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
)

// Spread is how unevenly a workload's pods used CPU, by their p95, and memory, by their p99.
type Spread struct {
	Pods   int   `json:"pods"`
	CPU    Range `json:"cpu"`
	Memory Range `json:"memory"`
	// Outliers are the pods that use far more than the median one, the busiest first.
	Outliers []Outlier `json:"outliers,omitempty"`
}

// Range is an amount over all pods.
type Range struct {
	Least  float64 `json:"least"`
	Median float64 `json:"median"`
	Most   float64 `json:"most"`
}

// Outlier is a pod that stands out. Node is empty if the history does not say.
type Outlier struct {
	Pod    string  `json:"pod"`
	Node   string  `json:"node,omitempty"`
	CPU    float64 `json:"cpu"`
	Memory float64 `json:"memory"`
}

// podSpread adds the most that any pod but the outliers used. That is zero where there are none, or too many to call them so.
type podSpread struct {
	Spread
	typicalCPU, typicalMemory float64
}

// comparablePods drops pods that lived briefly or have gone, whose usage may differ only because of when they ran.
func (a *adviser) comparablePods(kind string, past *history.Container) []history.PodUsage {
	return slices.DeleteFunc(slices.Clone(past.Pods), func(pod history.PodUsage) bool {
		life := pod.End.Sub(pod.Start)
		if kind == "DaemonSet" && pod.Node != "" {
			return life < time.Hour
		}
		return life < size.LeastSpan || a.past.End.Sub(pod.End) > time.Hour
	})
}

func (a *adviser) spreadOf(kind string, past *history.Container) *podSpread {
	pods := a.comparablePods(kind, past)
	if len(pods) < 2 {
		return nil
	}
	slices.SortStableFunc(pods, func(x, y history.PodUsage) int { return cmp.Compare(y.CPUP95, x.CPUP95) })
	standsOut := make([]bool, len(pods))
	measure := func(of func(history.PodUsage) float64, ratio, leastGap float64) (r Range, typical float64) {
		var amounts []float64
		for _, pod := range pods {
			amounts = append(amounts, of(pod))
		}
		sorted := slices.Sorted(slices.Values(amounts))
		r = Range{tidy(sorted[0]), tidy(sorted[(len(pods)-1)/2]), tidy(sorted[len(pods)-1])}
		outliers := 0
		for i, amount := range amounts {
			if amount > max(ratio*r.Median, r.Median+leastGap) {
				standsOut[i] = true
				outliers++
			}
		}
		if outliers == 0 || len(pods) < 3 || outliers > max(1, len(pods)/5) {
			return r, 0
		}
		return r, sorted[len(pods)-1-outliers]
	}
	spread := &podSpread{Spread: Spread{Pods: len(pods)}}
	spread.CPU, spread.typicalCPU = measure(func(pod history.PodUsage) float64 { return pod.CPUP95 }, 2, 0.05)
	spread.Memory, spread.typicalMemory = measure(func(pod history.PodUsage) float64 { return pod.MemoryP99 }, 1.5, 64*size.MiB)
	for i, pod := range pods {
		if standsOut[i] {
			spread.Outliers = append(spread.Outliers, Outlier{pod.Name, pod.Node, tidy(pod.CPUP95), tidy(pod.MemoryP99)})
		}
	}
	return spread
}

func (m *member) spreadNotes() []string {
	if m.spread == nil || len(m.spread.Outliers) == 0 {
		return nil
	}
	const mostNamed = 3
	spread, names := m.spread, []string{}
	for _, outlier := range spread.Outliers[:min(mostNamed, len(spread.Outliers))] {
		name := outlier.Pod
		if outlier.Node != "" {
			name += " on node " + outlier.Node
		}
		names = append(names, fmt.Sprintf("%s uses %s and %s", name, size.CPU.Plain(outlier.CPU), size.Memory.Plain(outlier.Memory)))
	}
	if more := len(spread.Outliers) - mostNamed; more > 0 {
		names = append(names, fmt.Sprintf("%d more stand out", more))
	}
	outcome := "All are sized for the busiest, since the load may move to any of them."
	if usage := m.input.Usage; m.input.Guaranteed && m.workload.Kind == "DaemonSet" {
		outcome = "A Guaranteed pod reserves its limit on every node: set requests below the limits to save on the others."
	} else if usage.TypicalCPU+usage.TypicalMemory > 0 {
		outcome = "That sets the limits, and the other nodes set the requests. A DaemonSet of its own would reserve enough for it."
	}
	return []string{fmt.Sprintf("Its pods are uneven: %s, against a median of %s and %s. %s",
		strings.Join(names, "; "), size.CPU.Plain(spread.CPU.Median), size.Memory.Plain(spread.Memory.Median), outcome)}
}
