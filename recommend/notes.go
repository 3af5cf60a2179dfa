package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// reasons explains the amounts that are shown, which differ from the advice where the chart has the last word.
func reasons(advice, shown, current size.Advice, shared bool) []Reason {
	list := []Reason{}
	add := func(field Field, unit size.Unit, advice, shown, current size.Choice) {
		text, cause := advice.Reason, "follows from the chart"
		switch {
		case shared:
			cause = "set by a shared key"
		case size.Same(shown.Amount, current.Amount):
			cause = "the patch cannot change it"
		}
		switch {
		case size.Same(advice.Amount, shown.Amount):
		case text == "":
			text = cause
		default:
			text = fmt.Sprintf("%s; by itself it needs %s (%s)", cause, unit.Plain(advice.Amount), text)
		}
		if text != "" {
			list = append(list, Reason{field, text})
		}
	}
	add(CPURequest, size.CPU, advice.CPURequest, shown.CPURequest, current.CPURequest)
	add(CPULimit, size.CPU, advice.CPULimit, shown.CPULimit, current.CPULimit)
	add(MemoryRequest, size.Memory, advice.MemoryRequest, shown.MemoryRequest, current.MemoryRequest)
	add(MemoryLimit, size.Memory, advice.MemoryLimit, shown.MemoryLimit, current.MemoryLimit)
	return list
}

func (m *member) notes() []string {
	var notes []string
	usage := m.input.Usage
	switch {
	case m.override.Keep:
		notes = append(notes, "An override keeps it as it is.")
	case m.workload.IsTest():
		notes = append(notes, "It is a Helm test, so its usage is not looked for.")
	case m.past == nil && m.workload.past != nil && m.role != render.Init:
		notes = append(notes, "Its workload has history, but under other container names.")
	case m.past == nil || usage.Enough():
	case len(usage.CPU) == 0 || len(usage.Memory) == 0:
		notes = append(notes, "The history lacks its CPU or its memory. A run that is scraped only once shows no CPU rate.")
	case usage.Runs > 0:
		notes = append(notes, fmt.Sprintf("Sizing needs %d runs, and the history has %d.", size.LeastRuns, usage.Runs))
	default:
		notes = append(notes, fmt.Sprintf("Sizing needs about a day of history, and there is %s.", capacity.FormatDuration(usage.Span)))
	}
	if m.injected() {
		notes = append(notes, "It runs in the pods but is not in the chart, so size it where it is injected. It counts towards the autoscaler and quotas.")
		if cpu := render.ProxyAnnotation(m.name, string(CPURequest)); cpu != "" {
			notes = append(notes, fmt.Sprintf("Give the pod the annotation %s, and those for its other amounts, and the patch will size it.", cpu))
		}
		if m.input.CPU.Current.Request == 0 && m.workload.scaler != nil {
			notes = append(notes, "The history holds no CPU request for it, so the replay takes one that fits its usage. If it has none, the autoscaler cannot scale.")
		}
	}
	return notes
}

func timeText(at time.Time) string { return at.UTC().Format("2006-01-02 15:04 UTC") }

func (a *adviser) missing() []Missing {
	found := map[render.ObjectID]bool{}
	for _, w := range a.past.Workloads {
		found[w.Workload] = true
	}
	missing := []Missing{}
	for _, target := range history.Targets(a.release) {
		if !found[target.Workload] {
			w := a.workloads[slices.IndexFunc(a.workloads, func(w *workload) bool { return w.ObjectID == target.Workload })]
			missing = append(missing, Missing{Workload: target.Workload, Hint: cmp.Or(a.whyNoRun(w), a.past.Explain(target))})
		}
	}
	return missing
}

func (a *adviser) unmatchedOverrides() []string {
	notes := []string{}
	for _, o := range a.policy.Overrides {
		isMatch := func(w *workload) bool {
			return slices.ContainsFunc(w.members, func(m *member) bool { return o.matches(w.Name, m.name) })
		}
		if o.Workload+o.Container != "" && !slices.ContainsFunc(a.workloads, isMatch) {
			notes = append(notes, fmt.Sprintf("The override for workload %s, container %s matches nothing in this release.", cmp.Or(o.Workload, "*"), cmp.Or(o.Container, "*")))
		}
	}
	return notes
}
