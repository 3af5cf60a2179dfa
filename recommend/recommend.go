// Package recommend turns a release and its usage history into requests, limits and autoscaler
// settings, with the evidence for each and a values patch that is proven by rendering.
//
// An adviser takes each container (a member of its workload) through the same steps: prepare.go and usage.go
// reduce its history, the blindspots files list what that cannot show, and package size chooses the amounts within
// what those leave free. The scaler files tune an autoscaler together with its pod, fit.go fits the release into the
// cluster, and rows.go reports what the patch really does.
package recommend

import (
	"errors"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

// Options are the inputs besides the release and its history. The zero value is the default.
type Options struct {
	Policy Policy
	// Environment is the release's environment, which an override may name.
	Environment string
	// Facts hold the cluster that the advice must fit, and the settings under which a patch may bring no new error.
	Facts rules.Facts
	// Shared, if set, makes the report that of values which other releases had a say in.
	Shared *Shared
	// Check lints the release and each patched one. The default is rules.Check; a caller may put limits around it.
	Check func(*render.Release, rules.Facts) []rules.Finding
}

// Recommend advises on release, which is the chart's own render, and finds the patch. With a nil
// chart, as for rendered manifests, there is no patch, and what should change is NoValuesPath.
func Recommend(chart *render.Chart, release *render.Release, past *history.History, options Options) (*Report, error) {
	if err := options.Policy.Validate(); err != nil {
		return nil, err
	}
	if past == nil || past.Step <= 0 {
		return nil, errors.New("there is no history to advise on")
	}
	a := newAdviser(release, past, options)
	if a.hasChart = chart != nil; !a.hasChart {
		a.advise()
		return a.report(withoutPatch(release, a.request())), nil
	}
	if options.Check == nil {
		options.Check = rules.Check
	}
	lint := newLintComparison(release, func(r *render.Release) []rules.Finding { return options.Check(r, a.facts) })
	result, err := a.prove(chart, lint)
	if err == nil && options.Shared != nil {
		result, err = options.Shared.replace(chart, a, result)
	}
	if err != nil {
		return nil, err
	}
	report := a.report(result)
	if options.Shared != nil {
		report.Notes = append(report.Notes, options.Shared.Notes...)
	}
	if len(result.Overlay) > 0 {
		report.Notes = append(report.Notes, lint.newWarnings(result.Patched)...)
	}
	return report, nil
}

// mostRounds bounds how often the advice is made again. Each round only holds more amounts still, so few are needed.
const mostRounds = 4

// prove finds the patch. What the chart lets change shows only in a patch, and numbers that were
// chosen together are right only together, so it advises again until the patch holds no surprise.
func (a *adviser) prove(chart *render.Chart, lint *lintComparison) (*patch.Result, error) {
	a.assumePoolsTrackLimit()
	for round := 1; ; round++ {
		a.advise()
		request := a.request()
		request.Accept = lint.accept
		result, err := patch.Find(chart, a.release, request)
		if err != nil || round == mostRounds || !a.learn(result) {
			return result, err
		}
	}
}

// withoutPatch is the result for a release that has no values to patch.
func withoutPatch(release *render.Release, request patch.Request) *patch.Result {
	return &patch.Result{
		Overlay: map[string]any{}, Patched: release,
		Containers: make([]patch.Outcome, len(request.Containers)), Autoscalers: make([]patch.Outcome, len(request.Autoscalers)),
	}
}
