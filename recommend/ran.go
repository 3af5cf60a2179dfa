package recommend

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Ran is what a container's pods had at the end of the window, or when they last ran.
type Ran struct {
	Requests corev1.ResourceList `json:"requests"`
	Limits   corev1.ResourceList `json:"limits"`
	Replicas int                 `json:"replicas"`
	// Since is when those requests and limits began, or else the history did.
	Since time.Time `json:"since"`
	// Drifted is true if the release renders something else, and no autoscaler explains it.
	Drifted bool `json:"drifted,omitempty"`
}

// Resize is the outcome of the last change to a container's requests or limits.
type Resize struct {
	Time   time.Time `json:"time"`
	Before Period    `json:"before"`
	After  Period    `json:"after"`
}

// Period is how a container fared on one side of a Resize.
type Period struct {
	Requests corev1.ResourceList `json:"requests"`
	Limits   corev1.ResourceList `json:"limits"`
	// Hours is how long there is data for.
	Hours    float64 `json:"hours"`
	OOMKills int     `json:"oomKills"`
	Restarts int     `json:"restarts"`
	// Throttled is the mean share of CFS periods that were throttled.
	Throttled float64 `json:"throttled"`
	// Reserved is averaged over the time that it ran.
	Reserved Reserved `json:"reserved"`
}

func listOf(cores, bytes float64) corev1.ResourceList {
	list := corev1.ResourceList{}
	if cores > 0 {
		list[corev1.ResourceCPU] = *resource.NewMilliQuantity(int64(math.Round(cores*1000)), resource.DecimalSI)
	}
	if bytes > 0 {
		list[corev1.ResourceMemory] = *resource.NewQuantity(int64(bytes), resource.BinarySI)
	}
	return list
}

func (a *adviser) addRan(row *Container, m *member) {
	ran := m.seen.Ran
	if ran == nil {
		return
	}
	row.Ran = &Ran{
		Requests: listOf(ran.CPURequest, ran.MemoryRequest), Limits: listOf(ran.CPULimit, ran.MemoryLimit), Replicas: ran.Replicas, Since: ran.Since,
		Drifted: len(m.driftedFields()) > 0 || a.driftedReplicas(m),
	}
	if row.Ran.Drifted {
		row.Notes = append(row.Notes, "What runs differs from what the release renders. The next sync replaces it, with or without the patch.")
	}
	if ran.Before != nil {
		row.LastResize = &Resize{ran.Since, a.period(m, *ran.Before, a.past.Start, ran.Since), a.period(m, ran.Resources, ran.Since, a.past.End)}
	}
}

func (a *adviser) period(m *member, had history.Resources, from, to time.Time) Period {
	part := func(series history.Series) []float32 {
		return stats.Between(series, a.past.Slot(from), a.past.Slot(to))
	}
	within := func(at time.Time) bool { return at.After(from) && !at.After(to) }
	pods := stats.Mean(part(m.seen.Running))
	period := Period{
		Requests: listOf(had.CPURequest, had.MemoryRequest), Limits: listOf(had.CPULimit, had.MemoryLimit),
		Hours: tidy(float64(stats.Count(part(m.seen.Running))) * a.past.Step.Hours()), Throttled: tidy(stats.Mean(part(m.seen.Throttled))),
		Reserved: Reserved{Cores: tidy(pods * had.CPURequest), GiB: tidy(pods * had.MemoryRequest / size.GiB)},
	}
	for _, kill := range m.seen.OOMKills {
		if within(kill.Time) {
			period.OOMKills++
		}
	}
	for _, restart := range m.seen.Restarts {
		if within(restart) {
			period.Restarts++
		}
	}
	return period
}

// driftedFields are the amounts that the release writes, and that the running pods do not have. One that it
// does not write may be a default of the cluster's, and one that no pod shows may be a metric that is dropped.
func (m *member) driftedFields() []size.Field {
	if m.injected() || m.seen == nil || m.seen.Ran == nil || m.seen.Ran.Replicas == 0 {
		return nil
	}
	ran := m.seen.Ran.Resources
	return slices.DeleteFunc(slices.Clone(allFields), func(field size.Field) bool {
		written, running := amountIn(resourcesIn(m.declared), field), amountIn(ran, field)
		isShown := ran.CPURequest+ran.MemoryRequest > 0
		if slices.Contains(limitFields, field) {
			isShown = ran.CPULimit+ran.MemoryLimit > 0
		}
		return written == 0 || !isShown || m.isForeign(field) || math.Abs(running-written) <= 0.001*written
	})
}

// steadyReplicas is how many ran for all of the last half hour, which a rollout's extra pods do not. It is zero if that changed.
func (a *adviser) steadyReplicas(m *member) int {
	const scrapeLag, steadyFor = 10 * time.Minute, 30 * time.Minute
	end := a.past.End.Add(-scrapeLag)
	last := stats.Between(m.seen.Running, a.past.Slot(end.Add(-steadyFor)), a.past.Slot(end))
	counts := stats.Sorted(last)
	if count := math.Round(counts.Quantile(0)); len(counts) == len(last) && count == math.Round(counts.Quantile(1)) {
		return int(count)
	}
	return 0
}

func (a *adviser) driftedReplicas(m *member) bool {
	rendered, ran := a.fixedReplicas(m.workload), a.steadyReplicas(m)
	return rendered > 0 && ran > 0 && ran != rendered && m.role == render.Regular && !m.workload.Custom
}

func (a *adviser) driftVerdicts(w *workload) []rules.Verdict {
	const (
		rule = "release-drift"
		help = "if the cluster was changed by hand, the next sync undoes that, so commit it; if this change is not deployed yet, there is nothing to do"
	)
	var verdicts []rules.Verdict
	for _, m := range w.members {
		fields := m.driftedFields()
		if len(fields) == 0 {
			continue
		}
		var differences []string
		for _, field := range fields {
			unit, running := size.Memory, "none"
			if slices.Contains(cpuFields, field) {
				unit = size.CPU
			}
			if amount := amountIn(m.seen.Ran.Resources, field); amount > 0 {
				running = unit.Text(amount)
			}
			differences = append(differences, fmt.Sprintf("%s %s, not %s", fieldNames[field], running, unit.Text(amountIn(resourcesIn(m.declared), field))))
		}
		message := fmt.Sprintf("since %s or before, the running pods have %s", timeText(m.seen.Ran.Since), strings.Join(differences, "; "))
		verdicts = append(verdicts, m.verdict(rule, fields[0], message, help))
	}
	if i := slices.IndexFunc(w.members, func(m *member) bool { return m.seen != nil && a.driftedReplicas(m) }); i >= 0 {
		verdicts = append(verdicts, rules.Verdict{
			Rule: rule, Severity: rules.Warning, Object: w.ObjectID, Field: w.ReplicasPath, Help: help,
			Message: fmt.Sprintf("the release renders %d replicas, and %d run", *w.Replicas, a.steadyReplicas(w.members[i])),
		})
	}
	return verdicts
}
