package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/rules/capacity"
)

// CapacityOptions are the inputs of Capacity.
type CapacityOptions struct {
	Prices capacity.Prices
	Budget capacity.Budget
	// Nodes are those whose pods are all listed.
	Nodes []string
	// Namespace narrows ClusterCapacity. It is the one given, never that of the kubeconfig's context.
	Namespace string
	// Base is nil without --base.
	Base *estate.Base
	// AsList keeps the shape of a result for many releases where a selection happens to hold only one, as JSON needs.
	AsList bool
}

func (r *Runner) showsOne(options CapacityOptions) bool {
	return r.IsSingle() || len(r.Releases) == 1 && !options.AsList
}

// reservation is what one release reserves, or why that is not known.
type reservation struct {
	estate.Release
	report *capacity.Report
	err    error
}

// Capacity works out what the selected releases reserve, and whether that fits.
func (r *Runner) Capacity(options CapacityOptions) (report.CapacityResult, error) {
	now, clusters, err := r.reserve(r.Releases, options, nil)
	if err != nil {
		return nil, err
	}
	sum := report.CapacitySum{Prices: options.Prices, Clusters: clusters, Unchecked: []report.NoResult{}, AllPodsOf: options.Nodes}
	var checked []estate.Release
	var reports []*capacity.Report
	var failed []Failure
	var nodes []capacity.NodeReport
	for _, one := range now {
		if one.report == nil {
			failed = append(failed, failureOf(one.Release, one.err))
			sum.Unchecked = append(sum.Unchecked, failed[len(failed)-1].unchecked())
			continue
		}
		checked, reports, nodes = append(checked, one.Release), append(reports, one.report), append(nodes, one.report.Nodes...)
		sum.Releases = append(sum.Releases, report.Capacity{Chart: one.Chart.Name, Environment: one.Environment, Report: one.report, AllPodsOf: options.Nodes})
	}
	if len(checked) == 0 {
		return nil, firstCause(failed)
	}
	for _, cluster := range clusters {
		nodes = append(nodes, cluster.Nodes...)
	}
	if err := checkNodeNames(options.Nodes, nodes); err != nil {
		return nil, err
	}
	sum.Total = capacity.Together(reports...).Total
	if options.Base != nil {
		if err := r.compareWithBase(&sum, checked, options); err != nil {
			return nil, err
		}
	}
	if r.showsOne(options) {
		return sum.Releases[0], nil
	}
	return sum, nil
}

// reserve works out each release alone, and again with its share if it is added up with others.
// Base is set where the releases are as they were there.
func (r *Runner) reserve(releases []estate.Release, options CapacityOptions, base *estate.Base) ([]reservation, []report.SharedCluster, error) {
	subjects, err := r.Subjects(releases)
	if err != nil {
		return nil, nil, err
	}
	if err := r.readOptionalHistory(subjects); err != nil {
		return nil, nil, err
	}
	isMany := !r.showsOne(options)
	all, demands := make([]reservation, len(subjects)), make([]*capacity.Demand, len(subjects))
	work := func(i int) {
		s := subjects[i]
		result, err := Do(r, job.Capacity, s.Release, job.CapacityInput{
			Subject: s, Usage: r.usage[s.Key].History, Prices: options.Prices, Nodes: options.Nodes, WithoutNodes: isMany,
		})
		all[i].report, all[i].err, demands[i] = result.Report, err, result.Demand
	}
	err = r.Each("counted", len(subjects), func(i int) error {
		if all[i].Release = subjects[i].Release; subjects[i].Skipped == "" {
			r.noticeForgottenNamespace(subjects[i])
			work(i)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	clusters, err := r.addUp(subjects, demands, sumOptions{base: base, evenAlone: isMany, nodes: options.Nodes})
	if err != nil {
		return nil, nil, err
	}
	return all, clusters, r.Each("counted again", len(subjects), func(i int) error {
		if subjects[i].Share != nil {
			work(i)
		}
		return nil
	})
}

// compareWithBase sets the change of each release, and that of their total, to which the budget applies.
func (r *Runner) compareWithBase(sum *report.CapacitySum, releases []estate.Release, options CapacityOptions) error {
	before, err := r.reservedAt(releases, options)
	if err != nil {
		return err
	}
	var was, is []*capacity.Report
	for i := range sum.Releases {
		shown, old, budget := &sum.Releases[i], before[releases[i].Key], capacity.Budget{}
		if r.showsOne(options) {
			budget = options.Budget
		}
		shown.Base = options.Base.Ref
		if shown.Change, err = capacity.Compare(old, shown.Report, budget); err != nil {
			return err
		}
		if is = append(is, shown.Report); old != nil {
			was = append(was, old)
		}
	}
	sum.Base = options.Base.Ref
	sum.Change, err = capacity.Compare(capacity.Together(was...), capacity.Together(is...), options.Budget)
	return err
}

// reservedAt gives the reports of releases at the base, by their keys. One that is all new has none.
func (r *Runner) reservedAt(releases []estate.Release, options CapacityOptions) (map[string]*capacity.Report, error) {
	var olds []estate.Release
	for _, now := range releases {
		old, existed, err := options.Base.Before(now)
		if err != nil {
			return nil, err
		}
		if !existed {
			r.Noticef("%s is not in the base, so all of it counts as new", now)
			continue
		}
		// Both sides meet the same cluster, so that only the release differs.
		old.Cluster, old.Render.Contents = now.Cluster, now.Render.Contents
		olds = append(olds, old)
	}
	before, _, err := r.reserve(olds, options, options.Base)
	reports := map[string]*capacity.Report{}
	for _, old := range before {
		if reports[old.Key] = old.report; old.report == nil {
			r.Noticef("%s does not render at the base, so all of it counts as new", old.Release)
		}
	}
	return reports, err
}

// ClusterCapacity explains the cluster files of the command line, with no release.
func (r *Runner) ClusterCapacity(options CapacityOptions) (report.CapacityResult, error) {
	none, err := r.ClusterAlone()
	if err != nil {
		return nil, err
	}
	s := job.Subject{Release: none}
	if err := r.parseCluster(&s); err != nil {
		return nil, err
	}
	facts := capacity.Options{Cluster: r.clusters[s.ClusterKey()].Cluster, MaxPods: r.Settings.MaxPods}
	explained := capacity.Explain(facts, options.Prices, options.Namespace, options.Nodes...)
	return report.ClusterCapacity{ClusterReport: explained, AllPodsOf: options.Nodes}, checkNodeNames(options.Nodes, explained.Nodes)
}

func checkNodeNames(asked []string, nodes []capacity.NodeReport) error {
	var known []string
	for _, node := range nodes {
		known = append(known, node.Name)
	}
	for _, name := range asked {
		if len(known) == 0 {
			return errors.New("--node needs a --cluster file that holds nodes")
		}
		if !slices.Contains(known, name) {
			return fmt.Errorf("the cluster has no node %q%s", name, suggest.Among(name, known))
		}
	}
	return nil
}
