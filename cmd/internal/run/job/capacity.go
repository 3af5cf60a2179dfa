package job

import (
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// CapacityInput is the input of Capacity.
type CapacityInput struct {
	Subject
	Usage  *history.History
	Prices capacity.Prices
	// Nodes are those whose pods are all listed.
	Nodes []string
	// WithoutNodes leaves the nodes out of the report, where they are shown once for many releases.
	WithoutNodes bool
}

// CapacityResult is the result of Capacity.
type CapacityResult struct {
	Refusal
	Report *capacity.Report
	Demand *capacity.Demand
}

// Capacity works out what a release reserves, and whether that fits.
var Capacity = worker.Define("capacity", func(in CapacityInput) (result CapacityResult, err error) {
	facts, err := in.facts()
	if err != nil {
		return result, err
	}
	defer in.timed()()
	_, release, err := in.open()
	if err != nil {
		return result, err
	}
	if result.Refusal = refusalOf(release); len(result.Errors) > 0 {
		return result, nil
	}
	if err := in.placeholders.unsureSizes(); err != nil {
		return result, err
	}
	options := capacity.Options{Cluster: facts.Cluster, Observed: recommend.Observe(release, in.Usage), MaxPods: in.Settings.MaxPods, Share: in.Share}
	result.Report = capacity.NewPlan(release, options).Report(in.Prices, in.Nodes...)
	result.Demand = in.demand(release, options.Observed)
	if in.WithoutNodes {
		result.Report.Nodes = []capacity.NodeReport{}
		result.Report.Answers = slices.DeleteFunc(result.Report.Answers, func(a capacity.Answer) bool { return a.Topic == capacity.TopicNodeLimits })
	}
	facts = forObjects(facts)
	addRefusals(result.Report, redacted(release, in.placeholders.sure(rules.Check(release, facts), facts)))
	result.Report.Notes = append(result.Report.Notes, in.placeholders.notes()...)
	if in.Usage != nil && in.Usage.Synthetic {
		result.Report.Notes = append(result.Report.Notes, "The history is synthetic.")
	}
	return result, nil
})

// addRefusals keeps a report from saying that a release fits when the API server refuses it however much room there is.
func addRefusals(report *capacity.Report, findings []rules.Finding) {
	var refusals []capacity.Answer
	for _, f := range findings {
		if rule, _ := rules.Lookup(f.Rule); f.Severity != rules.Error || !rule.Refused {
			continue
		}
		outcome := "is refused"
		if f.Container != "" {
			outcome = "gets no pods"
		}
		refusals = append(refusals, capacity.Answer{
			Topic: capacity.TopicAdmission, Severity: capacity.Error, Object: f.Object, Help: f.Help,
			Summary:  fmt.Sprintf("%s %s: %s", f.Object, outcome, f.Message),
			Location: capacity.Location{File: f.Location.File, Line: f.Location.Line, Column: f.Location.Column},
		})
	}
	if len(refusals) > 0 {
		report.Answers = append(refusals, slices.DeleteFunc(report.Answers, func(answer capacity.Answer) bool {
			return answer.Severity == capacity.Info && (answer.Topic == capacity.TopicQuota || answer.Topic == capacity.TopicPending)
		})...)
	}
}
