package advice

import (
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/rules/capacity"
)

// Estate is the result of one run of recommend.
type Estate struct {
	Releases []Release
	// Unchecked are the releases that failed or were skipped.
	Unchecked []report.NoResult
	// Single shows the only release in detail, and in JSON as a report of its own, in place of the overview.
	Single bool
	// Edited are the files that --write changed.
	Edited []string
	// Command is the command line of the run, without credentials.
	Command string
	// Top is how many releases the overview lists, besides those at risk. Zero lists all.
	Top int
	// Nodes is what the advice is worth in nodes, if the cluster facts have any.
	Nodes *capacity.NodeSaving
	// Notes concern the run as a whole.
	Notes []string
}

// Release is the advice for one release.
type Release struct {
	*recommend.Report
	Chart, Environment string
	// Detail is the command that shows this release alone.
	Detail string
	Prices capacity.Prices
	// InCluster is true if its values are in Helm's storage, and not in a file.
	InCluster bool
}

// Label names the release, as in prod/shop/cart.
func (r Release) Label() string {
	return report.Release{Environment: r.Environment, Namespace: r.Namespace, Name: r.Release}.String()
}

// Rows are its containers and then its autoscalers.
func (r Release) Rows() []recommend.Row {
	var rows []recommend.Row
	for _, container := range r.Containers {
		rows = append(rows, container.Row)
	}
	for _, autoscaler := range r.Autoscalers {
		rows = append(rows, autoscaler.Row)
	}
	return rows
}

// monthlySaving is negative where the advice costs money, and nil without prices.
func (r Release) monthlySaving() *float64 {
	if !r.Prices.Given() {
		return nil
	}
	now, then := r.Reserved.Current, r.Reserved.Proposed
	return new(r.Prices.Monthly(now.Cores-then.Cores, now.GiB-then.GiB))
}
