package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Lint checks the selected releases.
func (r *Runner) Lint() (*verdict.Verdict, error) {
	checked, err := r.check(r.Releases, nil)
	if err != nil {
		return nil, err
	}
	scope := r.Scope()
	scope.UnreadValues = r.unreadValues
	if scope.Others, err = r.checkOtherReaders(checked); err != nil {
		return nil, err
	}
	return verdict.Judge(checked, r.Rules, scope), nil
}

// Scope says how much of the repository the selected releases are.
func (r *Runner) Scope() verdict.Scope {
	query := r.Query()
	return verdict.Scope{
		Repository: r.Repository, Whole: r.Whole, LeftOut: r.LeftOut, GivesValues: query.GivesValues(), GivesCluster: len(query.Cluster) > 0,
	}
}

// check lints releases, and returns their results in the same order. Base is set where they are as they were there.
func (r *Runner) check(releases []estate.Release, base *estate.Base) ([]verdict.Checked, error) {
	subjects, err := r.Subjects(releases)
	if err != nil {
		return nil, err
	}
	if err := r.readOptionalHistory(subjects); err != nil {
		return nil, err
	}
	for _, s := range subjects {
		if r.noticeForgottenNamespace(s); r.usage[s.Key].History != nil && r.usage[s.Key].Synthetic {
			r.Noticef("%s: the history is synthetic", s)
		}
	}
	checked := make([]verdict.Checked, len(subjects))
	err = r.Each("checked", len(subjects), func(i int) (err error) {
		if checked[i].Release = subjects[i].Release; subjects[i].Skipped == "" {
			checked[i].Result, err = r.checkOne(subjects[i])
		}
		if skipped, ok := errors.AsType[*worker.SkippedError](err); ok {
			checked[i].Skipped, checked[i].SkippedGist, err = skipped.Reason, skipped.Gist, nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return checked, r.checkTogether(subjects, checked, base)
}

// checkOne lints a release. If that fails for a declared one, the error becomes a finding, so that the others are still checked.
func (r *Runner) checkOne(s job.Subject) (verdict.Result, error) {
	input := job.LintInput{Subject: s, Usage: r.usage[s.Key].History, Policy: r.Policy, Explore: r.Explore && s.Selected}
	result, err := Do(r, job.Lint, s.Release, input)
	refused, isRefused := errors.AsType[*RefusedError](err)
	if isRefused && input.Explore {
		// A value that was made up may have passed a limit, which is no fault of the chart.
		input.Explore = false
		result, err = Do(r, job.Lint, s.Release, input)
		result.Unexplored = "with some of the values that it tried, " + refused.Findings[0].Message
		refused, isRefused = errors.AsType[*RefusedError](err)
	}
	switch {
	case err == nil, errors.As(err, new(*worker.SkippedError)):
		return result, err
	case isRefused:
		return verdict.Result{Stopped: true, Killed: true, Findings: []verdict.Finding{{Finding: s.Place(refused.Findings[0])}}}, nil
	case !s.IsDeclared() && s.Selected:
		return result, fmt.Errorf("%s: %w", s, err)
	}
	finding := rules.Finding{Rule: "template-error", Severity: rules.Error, Message: err.Error(), Origin: render.Origin{Location: s.Declared}}
	return verdict.Result{Stopped: true, Findings: []verdict.Finding{{Finding: s.Place(finding)}}}, nil
}

// checkOtherReaders lints the releases that are not selected, and may use a key that the selected ones do not.
func (r *Runner) checkOtherReaders(checked []verdict.Checked) ([]verdict.Checked, error) {
	layers := verdict.LayersWithUnusedKeys(checked)
	if len(layers) == 0 {
		return nil, nil
	}
	all, err := r.Everything(nil)
	if err != nil {
		return nil, err
	}
	var others []estate.Release
	for _, release := range all {
		if !release.Selected && slices.ContainsFunc(release.Render.Layers, func(layer render.ValuesLayer) bool { return layers[estate.LayerID(layer)] }) {
			release.History, release.Cluster = estate.HistorySource{}, nil
			others = append(others, release)
		}
	}
	return r.check(others, nil)
}
