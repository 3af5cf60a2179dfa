package run

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// NarrowTo leaves the runner with the releases that the change since a base reaches.
func (r *Runner) NarrowTo(base *estate.Base) (err error) {
	if err := r.findUnreadValues(base); err != nil {
		return err
	}
	reached, count := map[string]bool{}, 0
	for _, release := range r.Releases {
		if reached[release.Key], err = base.Reaches(release); err != nil {
			return err
		} else if reached[release.Key] {
			count++
		}
	}
	if count > 0 && count < len(r.Releases) {
		if err := r.reachThroughPolicies(reached, base); err != nil {
			return err
		}
	}
	base.Narrow(reached)
	return nil
}

// findUnreadValues notes the changed values files that no release reads. A chart's test values are left out by choice, and fail no run.
func (r *Runner) findUnreadValues(base *estate.Base) error {
	files, read, err := base.UnreadFiles()
	if err != nil || len(files) == 0 {
		return err
	}
	repository := declared.Repository{Root: r.Repository, Limits: r.Query().Render.Limits}
	if files, err = job.LikeValues.Run(r.ctx, r.options.Pool, job.LikeValuesInput{Repository: repository, Files: files, Read: read}); err != nil {
		return fmt.Errorf("cannot tell which of the changed files are values: %w", err)
	}
	var forTests []string
	for _, file := range files {
		if folder := path.Dir(file); path.Base(folder) == "ci" && workdir.Exists(path.Join(folder, "../Chart.yaml")) {
			forTests = append(forTests, file)
		} else {
			r.unreadValues = append(r.unreadValues, file)
		}
	}
	if len(forTests) > 0 {
		r.LeftOut = append(r.LeftOut, strings.Join(report.FirstFew(forTests, 3), ", ")+": a chart's ci/*-values.yaml files are checked with --ci-values")
	}
	return nil
}

// reachThroughPolicies adds the releases that run under a quota or a LimitRange which a reached release installs, or did at the base.
func (r *Runner) reachThroughPolicies(reached map[string]bool, base *estate.Base) error {
	clusters, err := r.Clusters()
	if err != nil {
		return err
	}
	// findDemands passes over a remote chart unless it must be rendered. These are about to be pulled anyway.
	isRemote := func(release estate.Release) bool { return release.Chart.Kind == estate.Remote }
	for _, releases := range clusters {
		if !slices.ContainsFunc(releases, func(release estate.Release) bool { return release.Selected && !reached[release.Key] }) {
			continue
		}
		governed := map[string]bool{}
		for _, at := range []*estate.Base{nil, base} {
			var changed []addend
			for _, release := range releases {
				if reached[release.Key] {
					changed = append(changed, addend{Release: release})
				}
			}
			if err := r.findDemands(changed, isRemote, at); err != nil {
				return err
			}
			for _, source := range slices.DeleteFunc(changed, func(a addend) bool { return a.demand == nil }) {
				for _, quota := range source.demand.Policies.Quotas {
					governed[quota.Namespace] = true
				}
				for _, limitRange := range source.demand.Policies.LimitRanges {
					governed[limitRange.Namespace] = true
				}
			}
		}
		for _, release := range releases {
			reached[release.Key] = reached[release.Key] || governed[release.InstalledIn()]
		}
	}
	return nil
}

// KnownAt lints the base, and returns the fingerprints of the verdict's findings that it has too.
func (r *Runner) KnownAt(base *estate.Base, now *verdict.Verdict) (map[string]bool, error) {
	type subject struct {
		chart   string
		release report.Release
	}
	hasFindings := map[subject]bool{}
	for _, f := range now.Findings {
		hasFindings[subject{chart: f.Chart}] = true
		for _, release := range f.Releases {
			hasFindings[subject{f.Chart, release}] = true
		}
	}
	var olds []estate.Release
	for _, release := range r.Releases {
		about := subject{chart: release.Chart.Name}
		if release.IsDeclared() {
			about.release = report.Release(release.ID)
		}
		if !hasFindings[about] {
			continue // so there is nothing to look for at the base
		}
		old, existed, err := base.Before(release)
		if err != nil {
			return nil, err
		} else if existed {
			olds = append(olds, old)
		}
	}
	checked, err := r.check(olds, base)
	if err != nil {
		return nil, fmt.Errorf("at the base commit %.12s: %w", base.Commit, err)
	}
	before := verdict.Judge(checked, r.Rules, verdict.Scope{Repository: r.Repository})
	before.Findings = slices.DeleteFunc(before.Findings, func(f report.Finding) bool { return base.IsBorrowed(f.Location.File) })
	for _, chart := range now.NewlyRendering(before) {
		r.Noticef("%s did not render at the base, so the findings in its objects count as new", chart)
	}
	return now.KnownAt(before), nil
}
