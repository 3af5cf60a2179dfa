package verdict

import (
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/baseline"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/suppress"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/rules"
)

// addSuppressionProblems reports the suppressions that are invalid or stale, as far as this run can tell.
func (v *Verdict) addSuppressionProblems(suppressions *suppress.Set) {
	for _, problem := range suppressions.Problems() {
		if chart, ok := v.chartOfProblem(&problem); ok {
			f := report.Finding{Finding: problem.Finding, Chart: chart, Identity: baseline.Identity(problem.Finding)}
			if v.rules.applyLevel(&f.Finding) {
				v.Findings = append(v.Findings, f)
			}
		}
	}
}

// chartOfProblem names the chart to report a suppression's fault under, or returns false if this run cannot judge it.
func (v *Verdict) chartOfProblem(problem *suppress.Problem) (string, bool) {
	whole := v.isWhole()
	charts, inConfig := problem.Charts, len(problem.Charts) == 0
	complete := !inConfig || whole
	if inConfig {
		for _, chart := range v.Charts {
			if name := v.rules.chartName(chart.Path); problem.Entry.MatchesChart(name) {
				charts = append(charts, chart.Path)
				complete = complete || problem.Entry.NamesChart(name)
			}
		}
	}
	if len(charts) == 0 {
		if !whole || len(v.Charts) == 0 {
			return "", false
		}
		problem.Help = "its chart, " + problem.Entry.Chart + ", matches no chart's path; write it as in " + v.rules.chartName(v.Charts[0].Path) + ", or remove the suppression"
		return v.Charts[0].Path, true
	}
	if !problem.Unused {
		return charts[0], true
	}
	// A values file outside the chart may serve other charts too.
	shared := !inConfig && !whole && !workdir.Holds(charts[0], problem.Location.File)
	switch flag := v.coverage.missingFlag(charts[0], problem.Entry.Rule); {
	case shared || v.scope.GivesValues:
		problem.Severity, problem.Help = rules.Note, "remove it, unless a run with other values or charts needs it"
	case flag != "":
		problem.Severity, problem.Help = rules.Note, "remove it, unless a run with "+flag+" needs it"
	case v.coverage.charts[charts[0]].unexplored && !inConfig && workdir.Holds(charts[0]+"/templates", problem.Location.File):
		problem.Severity, problem.Help = rules.Note, "remove it, unless a run with --explore needs it"
	case v.scope.GivesCluster:
		problem.Severity, problem.Help = rules.Note, "remove it, unless a run without this --cluster needs it"
	}
	unchecked := func(chart string) bool { return !v.coverage.checked(chart, problem.Entry.Rule) }
	return charts[0], complete && !slices.ContainsFunc(charts, unchecked)
}

func (v *Verdict) isWhole() bool { return v.scope.Whole && len(v.Unchecked) == 0 }
