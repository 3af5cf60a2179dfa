package run

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// sumOptions say how releases are added up.
type sumOptions struct {
	// base is set where the subjects are as they were there, as the other releases then must be.
	base *estate.Base
	// evenAlone also makes a sum of a cluster's only release.
	evenAlone bool
	nodes     []string
}

// addend is a release in a sum.
type addend struct {
	estate.Release
	// subject is nil for a release that is only rendered for the sum.
	subject *job.Subject
	demand  *capacity.Demand
	// leftOut says why a release that belongs in the sum has no demand.
	leftOut string
}

// addUp sets the Share of each subject that has a quota or nodes in common with other releases,
// selected or not. The demands are the subjects' own, in their order.
func (r *Runner) addUp(subjects []job.Subject, demands []*capacity.Demand, options sumOptions) ([]report.SharedCluster, error) {
	own := map[string]int{}
	for i, s := range subjects {
		own[s.Key] = i
	}
	sums := []report.SharedCluster{}
	if !slices.ContainsFunc(demands, func(d *capacity.Demand) bool { return d != nil }) {
		return sums, nil
	}
	clusters, err := r.AllClusters()
	if err != nil {
		return nil, err
	}
	for _, releases := range clusters {
		var first *job.Subject
		addends := make([]addend, len(releases))
		for i, release := range releases {
			addends[i].Release = release
			if at, isOwn := own[release.Key]; isOwn {
				addends[i].subject, addends[i].demand = &subjects[at], demands[at]
				if demands[at] != nil {
					first = cmp.Or(first, addends[i].subject)
				} else {
					addends[i].leftOut = cmp.Or(release.Skipped, "it does not render")
				}
			}
		}
		// At the base, only the clusters that have a sum now are added up.
		if first == nil || len(releases) < 2 && !options.evenAlone || options.base != nil && !r.summed[first.Key] {
			continue
		}
		sum, err := r.addUpCluster(*first, addends, options)
		if err != nil {
			return nil, err
		} else if sum != nil {
			sums = append(sums, *sum)
		}
	}
	return sums, nil
}

// addUpCluster returns nil if the releases have nothing to share.
func (r *Runner) addUpCluster(first job.Subject, addends []addend, options sumOptions) (*report.SharedCluster, error) {
	facts := cmp.Or(r.clusters[first.ClusterKey()].Cluster, &capacity.Cluster{})
	installsPolicies := func(a addend) bool { return a.demand != nil && !a.demand.Policies.IsEmpty() }
	concernsAll := len(facts.Nodes) > 0 || r.Settings.MaxPods > 0 || slices.ContainsFunc(addends, installsPolicies)
	namespaces := map[string]bool{}
	for _, a := range addends {
		namespaces[a.InstalledIn()] = namespaces[a.InstalledIn()] || a.subject != nil
	}
	mustRender := func(release estate.Release) bool { return concernsAll || namespaces[release.InstalledIn()] }
	if err := r.findDemands(addends, mustRender, options.base); err != nil {
		return nil, err
	}
	if !concernsAll && len(facts.Quotas) == 0 && !slices.ContainsFunc(addends, installsPolicies) {
		return nil, nil
	}
	input := job.SumInput{Subject: first, Nodes: options.nodes}
	var counted []addend
	var environments, leftOut []string
	for _, a := range addends {
		if a.demand != nil {
			a.demand.Unselected = a.subject == nil // no one would read a finding that is blamed on it
			counted, input.Demands = append(counted, a), append(input.Demands, a.demand)
		} else if a.leftOut != "" {
			leftOut = append(leftOut, fmt.Sprintf("%s: %s", a.Release, a.leftOut))
		}
		if r.summed[a.Key] = true; a.Environment != "" && !slices.Contains(environments, a.Environment) {
			environments = append(environments, a.Environment)
		}
	}
	sum, err := job.Sum.Run(r.ctx, r.options.Pool, input)
	if err != nil {
		return nil, fmt.Errorf("cannot add up %s with the other releases of its cluster: %w", first, err)
	}
	for i, a := range counted {
		if a.subject != nil {
			a.subject.Share = sum.Shares[i]
		}
	}
	if len(leftOut) > 0 && options.base == nil {
		r.Noticef("the sums for quotas and nodes count only the running pods of %s that cannot be rendered, such as %s", report.Plural(len(leftOut), "release"), leftOut[0])
	}
	return &report.SharedCluster{
		Environments: append([]string{}, environments...), Quotas: sum.Quotas, Nodes: sum.Nodes,
		Answers: append([]capacity.Answer{}, sum.Answers...), Notes: append([]string{}, sum.Notes...),
	}, nil
}

// findDemands renders the addends that are not subjects: those that mustRender picks, and the local ones whose files
// may install a quota or a LimitRange.
func (r *Runner) findDemands(addends []addend, mustRender func(estate.Release) bool, base *estate.Base) error {
	var wanted []*addend
	var releases []estate.Release
	for i := range addends {
		release, existed := addends[i].Release, true
		if addends[i].subject != nil || !mustRender(release) && (release.Chart.Kind == estate.Remote || release.Skipped != "") {
			continue
		}
		if base != nil && release.Skipped == "" {
			var err error
			if release, existed, err = base.Before(release); err != nil {
				return err
			}
			// The cluster files are the present ones, since those of the base may not parse.
			release.Cluster = addends[i].Cluster
		}
		if existed {
			wanted, releases = append(wanted, &addends[i]), append(releases, release)
		}
	}
	subjects, err := r.subjectsWithoutLookups(releases)
	if err != nil || len(subjects) == 0 {
		return err
	}
	if err := r.answerOthersLookups(subjects, mustRender); err != nil {
		return err
	}
	return r.Each("added up", len(subjects), func(i int) error {
		s := subjects[i]
		if wanted[i].leftOut = s.Skipped; s.Skipped != "" {
			return nil
		}
		result, err := Do(r, job.Demand, s.Release, job.DemandInput{Subject: s, ForPolicies: !mustRender(s.Release)})
		if wanted[i].demand = result.Demand; err != nil {
			wanted[i].leftOut = err.Error()
		}
		return nil
	})
}

// addPolicies puts each subject under the quotas and LimitRanges that other releases of its cluster install.
func (r *Runner) addPolicies(subjects []job.Subject) error {
	clusters, err := r.Clusters()
	if err != nil {
		return err
	}
	policies := map[string]capacity.Policies{}
	for _, releases := range slices.DeleteFunc(clusters, func(releases []estate.Release) bool { return len(releases) < 2 }) {
		addends := make([]addend, len(releases))
		for i, release := range releases {
			addends[i].Release = release
		}
		if err := r.findDemands(addends, func(estate.Release) bool { return false }, nil); err != nil {
			return err
		}
		for _, source := range addends {
			if source.demand == nil || source.demand.Policies.IsEmpty() {
				continue
			}
			for _, release := range releases {
				if p := policies[release.Key]; release.Key != source.Key {
					p.Quotas, p.LimitRanges = append(p.Quotas, source.demand.Policies.Quotas...), append(p.LimitRanges, source.demand.Policies.LimitRanges...)
					policies[release.Key] = p
				}
			}
		}
	}
	for i := range subjects {
		subjects[i].Policies = policies[subjects[i].Key]
	}
	return nil
}

// checkTogether adds up the releases, and lints again each one whose findings its share of a sum may change.
func (r *Runner) checkTogether(subjects []job.Subject, checked []verdict.Checked, base *estate.Base) error {
	demands := make([]*capacity.Demand, len(checked))
	for i := range checked {
		if checked[i].Selected {
			demands[i] = checked[i].Demand
		}
		checked[i].Demand = nil
	}
	if _, err := r.addUp(subjects, demands, sumOptions{base: base}); err != nil {
		return err
	}
	isReplaced := func(f verdict.Finding) bool {
		rule, _ := rules.Lookup(f.Rule)
		return rule.AddsUp
	}
	var again []int
	for i, s := range subjects {
		if s.Share != nil && (s.Share.AddsFindings() || slices.ContainsFunc(checked[i].Findings, isReplaced)) {
			again = append(again, i)
		}
	}
	return r.Each("checked again", len(again), func(i int) (err error) {
		checked[again[i]].Result, err = r.checkOne(subjects[again[i]])
		return err
	})
}
