package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/report/advice"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
)

// Advice is the advice for one release.
type Advice struct {
	job.Subject
	Report *recommend.Report
	Layout job.Layout
}

// Failure is a release that a command got no result for.
type Failure struct {
	Release estate.Release
	// Err is nil for one that is skipped.
	Err error
}

// failureOf counts a release as skipped if its job has said so.
func failureOf(release estate.Release, err error) Failure {
	if skipped, ok := errors.AsType[*worker.SkippedError](err); ok {
		release.Skipped, err = skipped.Reason, nil
	}
	return Failure{release, err}
}

// Reason says why there is no result.
func (f Failure) Reason() string {
	if f.Err == nil {
		return f.Release.Skipped
	}
	return f.Err.Error()
}

func (f Failure) unchecked() report.NoResult {
	return report.NoResult{
		Release: cmp.Or(f.Release.Name, f.Release.Chart.Name), Namespace: f.Release.InstalledIn(), Environment: f.Release.Environment,
		Chart: f.Release.Chart.Name, Reason: f.Reason(), Failed: f.Err != nil,
	}
}

// firstCause is the error of a run in which no release gave a result.
func firstCause(failed []Failure) error {
	if at := slices.IndexFunc(failed, func(f Failure) bool { return f.Err != nil }); at >= 0 {
		return failed[at].Err
	}
	return fmt.Errorf("no release can be checked; for %s, %s", failed[0].Release, failed[0].Reason())
}

// Recommend advises on each selected release by itself. One that fails stops no other, and it is an error only if all do.
func (r *Runner) Recommend() (advised []*Advice, failed []Failure, err error) {
	subjects, err := r.readRequiredHistory()
	if err != nil {
		return nil, nil, err
	}
	r.noticeAssumed()
	if err := r.addPolicies(subjects); err != nil {
		return nil, nil, err
	}
	all, failures := make([]*Advice, len(subjects)), make([]error, len(subjects))
	err = r.Each("advised on", len(subjects), func(i int) error {
		all[i] = &Advice{Subject: subjects[i]}
		if failures[i] = r.usage[subjects[i].Key].err; failures[i] == nil && subjects[i].Skipped == "" {
			failures[i] = r.Advise(all[i], nil)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	for i, a := range all {
		if a.Report != nil {
			advised = append(advised, a)
		} else {
			failed = append(failed, failureOf(a.Release, failures[i]))
		}
	}
	if len(advised) == 0 {
		return nil, nil, firstCause(failed)
	}
	return advised, failed, nil
}

// Advise makes a release's report, or makes it again for the values that it shares with others. It may be called concurrently.
func (r *Runner) Advise(a *Advice, shared *recommend.Shared) error {
	result, err := Do(r, job.Recommend, a.Release, job.RecommendInput{
		Subject: a.Subject, Usage: r.usage[a.Key].History, Policy: r.Policy, Rules: r.Rules, Shared: shared,
	})
	if err == nil {
		a.Report, a.Layout = result.Report, result.Layout
	}
	return err
}

// Summarize gathers the advice for the report. flags are those that the command for one release's detail needs.
func (r *Runner) Summarize(advised []*Advice, failed []Failure, flags []string) *advice.Estate {
	summary := &advice.Estate{}
	for _, a := range advised {
		summary.Releases = append(summary.Releases, advice.Release{
			Report: a.Report, Chart: a.Chart.Name, Environment: a.Environment, Prices: r.Config.Prices, InCluster: a.Installation != nil,
			Detail: "chartfit recommend " + report.ShellWords(slices.Concat(a.Selector(), flags)...),
		})
	}
	for _, f := range failed {
		summary.Unchecked = append(summary.Unchecked, f.unchecked())
	}
	summary.Nodes, summary.Notes = r.nodesSaved(advised)
	return summary
}
