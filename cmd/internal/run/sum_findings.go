package run

import (
	"maps"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// SumFinding is an error or a warning that lint shows for several releases together, at one of them.
type SumFinding struct {
	rules.Finding
	Release estate.Release
	// excess is that of the release's Share.
	excess map[string]float64
}

// Counts reports whether a release is a part of the sum. A finding about another release's LimitRange has only one part.
func (f SumFinding) Counts(release estate.Release) bool {
	if rule, _ := rules.Lookup(f.Rule); !rule.AddsUp {
		return release.Key == f.Release.Key
	}
	sameCluster := release.Environment == f.Release.Environment || len(release.Cluster) > 0 && slices.Equal(release.Cluster, f.Release.Cluster)
	return sameCluster && (f.Rule != "quota-exceeded" || release.InstalledIn() == f.Release.InstalledIn())
}

// IsLike reports whether another finding is about the same sum and at least as grave, whichever release each blames.
func (f SumFinding) IsLike(other SumFinding) bool {
	return f.Rule == other.Rule && f.Counts(other.Release) && (other.Severity == rules.Error || f.Severity != rules.Error)
}

// Worsens names a quota's line that is exceeded by more than in any of some earlier findings, or is "".
func (f SumFinding) Worsens(earlier []SumFinding) string {
	for _, line := range slices.Sorted(maps.Keys(f.excess)) {
		wasAsBad := func(other SumFinding) bool { return f.IsLike(other) && other.excess[line] >= f.excess[line] }
		if f.Rule == "quota-exceeded" && f.Severity == rules.Error && !slices.ContainsFunc(earlier, wasAsBad) {
			return line
		}
	}
	return ""
}

// SumFindings adds up some releases, whose demands are given, with the others of their clusters.
func (r *Runner) SumFindings(subjects []job.Subject, demands []*capacity.Demand) (found []SumFinding, err error) {
	if _, err := r.addUp(subjects, demands, sumOptions{}); err != nil {
		return nil, err
	}
	for _, s := range subjects {
		if s.Share == nil || !s.Share.AddsFindings() {
			continue
		}
		result, err := r.checkOne(s)
		if err != nil {
			return nil, err
		}
		for _, f := range r.Rules.Visible(verdict.Checked{Release: s.Release, Result: result}) {
			if rule, _ := rules.Lookup(f.Rule); f.Severity != rules.Note && (rule.AddsUp || rule.MostlyNeedsCluster) {
				found = append(found, SumFinding{f, s.Release, s.Share.Excess})
			}
		}
	}
	return found, nil
}
