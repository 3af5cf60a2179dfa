package job

import (
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// RecommendInput is the input of Recommend.
type RecommendInput struct {
	Subject
	Usage  *history.History
	Policy recommend.Policy
	Rules  verdict.Rules
	// Shared is nil until other releases have had their say.
	Shared *recommend.Shared
}

// RecommendResult is the result of Recommend.
type RecommendResult struct {
	Refusal
	Report *recommend.Report
	Layout Layout
}

// Recommend advises on a release, and finds the patch.
var Recommend = worker.Define("recommend", func(in RecommendInput) (result RecommendResult, err error) {
	facts, err := in.facts()
	if err != nil {
		return result, err
	}
	chart, release, err := in.open()
	if err != nil {
		return result, err
	}
	if result.Refusal = refusalOf(release); len(result.Errors) > 0 {
		return result, nil
	}
	if err := in.placeholders.unsureSizes(); err != nil {
		return result, err
	}
	options := recommend.Options{
		Policy: in.Policy, Environment: in.Environment, Facts: facts, Shared: in.Shared,
		Check: func(release *render.Release, facts rules.Facts) []rules.Finding {
			return in.visible(release, forObjects(facts), in.Rules)
		},
	}
	result.Report, err = recommend.Recommend(chart, release, in.Usage, options)
	if err == nil && in.Installation != nil {
		result.Report, err = in.forInstalled(release, result.Report, options)
	}
	if err == nil {
		result.Report.Notes = append(result.Report.Notes, in.placeholders.notes()...)
	}
	if err == nil && len(result.Report.Patch) > 0 {
		result.Layout = in.layout(release, result.Report.Patch)
		result.Layout.Unsure = in.placeholders.unsureEdit(result.Layout)
	}
	return result, err
})
