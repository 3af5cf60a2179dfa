package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/rules/capacity"
)

// CapacitySum is the result of the capacity command for many releases.
type CapacitySum struct {
	// Releases have no nodes: those are in Clusters.
	Releases []Capacity                         `json:"releases"`
	Total    capacity.Stages[capacity.Reserved] `json:"total"`
	Prices   capacity.Prices                    `json:"prices,omitzero"`
	Clusters []SharedCluster                    `json:"clusters"`
	// Unchecked are the releases that failed or were skipped.
	Unchecked []NoResult `json:"unchecked"`
	// Base and Change are set by --base. Change is that of the total, and has the verdict on the budget.
	Base   string           `json:"base,omitempty"`
	Change *capacity.Change `json:"change,omitempty"`
	// AllPodsOf names the nodes whose pods are all shown, not just the largest.
	AllPodsOf []string `json:"-"`
}

// SharedCluster is the quotas and nodes that some releases share, with those releases added up.
type SharedCluster struct {
	Environments []string               `json:"environments"`
	Quotas       []capacity.QuotaReport `json:"quotas"`
	Nodes        []capacity.NodeReport  `json:"nodes"`
	// Answers are those that belong to no one release.
	Answers []capacity.Answer `json:"answers"`
	Notes   []string          `json:"notes"`
}

func (s CapacitySum) versioned() any {
	return struct {
		capacityVersion
		CapacitySum
	}{capacityVersion{1}, s}
}

func (c Capacity) label() string {
	return Release{c.Environment, c.Namespace, cmp.Or(c.Release, c.Chart)}.String()
}

// Verdicts are the bad news of each release, and what is said of the sums. With a base, that is only what the change brings.
func (s CapacitySum) Verdicts() []capacity.Answer {
	var answers []capacity.Answer
	if s.Change != nil {
		answers = slices.Clone(s.Change.Answers)
	}
	for _, release := range s.Unchecked {
		if release.Failed {
			answers = append(answers, capacity.Answer{Topic: capacity.TopicAdmission, Severity: capacity.Error, Summary: release.String()})
		}
	}
	for _, release := range s.Releases {
		for _, answer := range release.Verdicts() {
			if answer.Severity != capacity.Info {
				answer.Summary = release.label() + ": " + answer.Summary
				answers = append(answers, answer)
			}
		}
	}
	for _, cluster := range s.Clusters {
		for _, answer := range cluster.Answers {
			if s.Change == nil {
				answer.Summary += s.where(cluster)
				answers = append(answers, answer)
			}
		}
	}
	capacity.SortAnswers(answers)
	return answers
}

// where tells a cluster from the others, if there are any.
func (s CapacitySum) where(cluster SharedCluster) string {
	if len(s.Clusters) < 2 || len(cluster.Environments) == 0 {
		return ""
	}
	return " (" + strings.Join(cluster.Environments, ", ") + ")"
}

func (s CapacitySum) page() capacityPage {
	page := capacityPage{title: Plural(len(s.Releases)+len(s.Unchecked), "release"), answers: s.Verdicts()}
	for _, release := range s.Unchecked {
		if !release.Failed {
			page.notes = append(page.notes, release.String())
		}
	}
	if s.Change != nil {
		page.title += ", against " + s.Base
		if table := s.changeTable(); len(table.Groups) > 1 {
			page.tables = []Table{table}
		} else {
			page.notes = append(page.notes, nothingChanges)
		}
		return page
	}
	page.tables = []Table{s.releaseTable()}
	for _, cluster := range s.Clusters {
		var tables []Table
		for _, quota := range cluster.Quotas {
			tables = append(tables, quotaTable(quota))
		}
		for _, table := range append(tables, nodeTables(cluster.Nodes, s.AllPodsOf, nil)...) {
			table.Title += s.where(cluster)
			page.tables = append(page.tables, table)
		}
		page.notes = append(page.notes, cluster.Notes...)
	}
	if len(s.Clusters)+len(page.answers) == 0 {
		page.notes = append(page.notes, "These releases share no quota or node that is known; give --cluster FILE to see whether they fit.")
	}
	page.notes = append(page.notes, "For the workloads of a release, and what had to be assumed of them, add --release NAME.")
	return page
}

// releaseTable lists the releases, the most CPU first.
func (s CapacitySum) releaseTable() Table {
	row := func(name string, stages capacity.Stages[capacity.Reserved]) []Cell {
		rest, most := stages.Rest, stages.Maximum
		return []Cell{
			{Text: name}, amountCell("", float64(rest.Pods)),
			amountCell(resourceCPU, rest.Requests[resourceCPU]).withBar(rest.Requests[resourceCPU], s.Total.Rest.Requests[resourceCPU]),
			amountCell(resourceMemory, rest.Requests[resourceMemory]).withBar(rest.Requests[resourceMemory], s.Total.Rest.Requests[resourceMemory]),
			{Text: s.Prices.Format(rest.MonthlyCost)}, amountCell("", float64(most.Pods)),
			amountCell(resourceCPU, most.Requests[resourceCPU]), amountCell(resourceMemory, most.Requests[resourceMemory]),
		}
	}
	releases := slices.Clone(s.Releases)
	slices.SortStableFunc(releases, func(a, b Capacity) int {
		return cmp.Compare(b.Total.Rest.Requests[resourceCPU], a.Total.Rest.Requests[resourceCPU])
	})
	var rows [][]Cell
	for _, release := range releases {
		rows = append(rows, row(release.label(), release.Total))
	}
	return withCostIf(s.Prices, Table{
		Header: []string{"", "Pods at rest", "CPU requests", "Memory requests", costColumn, "Pods at full scale", "CPU", "Memory"},
		Groups: []RowGroup{{Rows: append(rows, row("Total", s.Total))}},
	})
}

// changeTable has the releases that the change alters, and the total.
func (s CapacitySum) changeTable() Table {
	table := Table{Header: changeHeader()}
	add := func(name string, change *capacity.Change) {
		table.Groups = append(table.Groups, RowGroup{Heading: name, Rows: changeRows(s.Prices, change.Before, change.After, true)})
	}
	for _, release := range s.Releases {
		if len(release.Change.Workloads) > 0 {
			add(release.label(), release.Change)
		}
	}
	add("Total", s.Change)
	return withCostIf(s.Prices, table)
}
