package recommend

import (
	"cmp"
	"slices"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules/capacity"
)

// report sets the advice against what the patch really does.
func (a *adviser) report(result *patch.Result) *Report {
	report := &Report{
		Release: a.release.Name, Namespace: a.release.Namespace, Profile: a.policy.Profile,
		Start: a.past.Start, End: a.past.End, Synthetic: a.past.Synthetic,
		Containers: []Container{}, Autoscalers: []Autoscaler{}, Patch: result.Overlay, SideEffects: []SideEffect{},
		Missing: a.missing(), Notes: slices.Concat(a.notes, a.growthNotes(result.Patched)),
	}
	report.Notes = append(a.unmatchedOverrides(), report.Notes...)
	report.DataStart, report.DataEnd = a.dataExtent()
	patched := index(result.Patched)
	after := a.admittedAfter(patched)
	replays := map[*workload]*Comparison[replayed]{}
	for i, s := range a.scalers {
		replay := s.replay(patched.autoscalers[s.ObjectID], after)
		if replay != nil {
			replays[s.workload] = replay
		}
		report.Autoscalers = append(report.Autoscalers, a.autoscalerRow(s, result.Autoscalers[i], replay, after))
		s.addGrowth(&report.Autoscalers[i])
	}
	outcomes := result.Containers
	for _, w := range a.workloads {
		saving := a.autoscalerSaving(w)
		for _, m := range w.members {
			var outcome patch.Outcome
			if !m.injected() {
				outcome, outcomes = outcomes[0], outcomes[1:]
			}
			row := a.containerRow(m, outcome, after[m])
			if m.past != nil {
				replicas := replicasOf(m, replays[w])
				a.addEvidence(&row, m, after[m], replicas)
				report.Reserved.Current.add(row.Evidence.Current.Reserved)
				report.Reserved.Proposed.add(a.reserved(m, after[m], replicas.Proposed))
			}
			if saving != "" && m.role == render.Regular {
				row.Notes, saving = append(row.Notes, saving), ""
			}
			report.Containers = append(report.Containers, row)
		}
	}
	for _, effect := range result.SideEffects {
		report.SideEffects = append(report.SideEffects, SideEffect{
			Object: effect.Object, Field: effect.Field.String(), Variable: effect.Variable,
			Before: a.release.Redact(effect.Before), After: patched.Redact(effect.After),
		})
	}
	return report
}

// admittedAfter is what each container would be admitted with under the patch.
func (a *adviser) admittedAfter(patched indexed) podAdvice {
	after := podAdvice{}
	for _, w := range a.workloads {
		rendered := cmp.Or(patched.workloads[w.ObjectID], w.Workload)
		pod := capacity.Admitted(patched.Release, a.facts.Cluster, rendered)
		for _, m := range w.members {
			input := m.input
			if proxy := containerOf(rendered, m.name); m.isProxy && proxy != nil {
				m.setCurrent(&input, proxy.Resources)
			} else if !m.injected() {
				m.setCurrent(&input, resourcesOf(pod, m.name))
			}
			after[m] = size.Keep(input)
		}
	}
	return after
}

// newRow fills in what the history and the patch say of a row. Judged is nil without data.
func (a *adviser) newRow(id render.ObjectID, judged *member, outcome, refused patch.Outcome) Row {
	row := Row{ObjectID: id, Status: NoData, Reasons: []Reason{}, Notes: []string{}, Keys: []string{}, SharedWith: []string{}}
	if judged != nil && judged.past != nil {
		usage := judged.input.Usage
		row.Status, row.Coverage = TooLittleData, min(1, float64(usage.Span)/float64(max(a.past.End.Sub(a.past.Start), a.past.Step)))
		if usage.Enough() {
			row.Status, row.Confidence = Keep, judged.confidence()
		}
	}
	for _, key := range outcome.Keys {
		row.Keys = append(row.Keys, key.String())
	}
	row.SharedWith = appendNew(row.SharedWith, slices.Concat(outcome.SharedWith, refused.SharedWith))
	row.Notes = appendNew(row.Notes, slices.Concat(outcome.Notes, refused.Notes))
	if edit := cmp.Or(refused.Unreachable, outcome.Unreachable); edit != nil {
		row.TemplateEdit = &TemplateEdit{Reason: edit.Reason, File: edit.Location.File, Line: edit.Location.Line, Snippet: edit.Snippet, Flag: edit.Flag}
	}
	return row
}

func appendNew(list, more []string) []string {
	for _, text := range more {
		if !slices.Contains(list, text) {
			list = append(list, text)
		}
	}
	return list
}

const runAgain = "The patch and the evidence are for the settings that stay. Requests and autoscaler settings are chosen together, so run again after the edit."

func (a *adviser) containerRow(m *member, outcome patch.Outcome, after size.Advice) Container {
	row := Container{
		Row:       a.newRow(m.workload.ObjectID, m, outcome, m.refused),
		Container: m.name, Role: m.role, Injected: m.injected() || m.isProxy, Current: m.declared,
	}
	row.Notes = appendNew([]string{}, slices.Concat(m.notes(), m.ownerNotes(), m.blindSpotNotes(), m.advice.Notes, m.poolNotes(), m.spreadNotes(), row.Notes))
	row.Test, row.Risks = m.workload.IsTest(), a.risks(m)
	advice := m.advice
	if m.refused.Unreachable != nil && !outcome.Changed {
		advice = m.unpinned
		row.Notes = append(row.Notes, runAgain)
	}
	shown := advice
	switch {
	case outcome.Changed:
		row.Status, row.Confidence, shown = Change, cmp.Or(row.Confidence, Low), after
		row.Proposed = &outcome.Container.Resources
	case sameAmounts(advice, size.Keep(m.input)):
	case row.TemplateEdit != nil || m.injected() || !a.hasChart:
		row.Status, row.Proposed = NoValuesPath, new(m.written(advice))
	default:
		shown = after
	}
	row.Reasons = reasons(advice, shown, size.Keep(m.input), len(row.SharedWith) > 0)
	return row
}
