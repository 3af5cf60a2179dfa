package report

import (
	"io"

	"github.com/chartfit/chartfit/rules/capacity"
)

// Capacity is the result of the capacity command for one release.
type Capacity struct {
	Chart       string `json:"chart"`
	Environment string `json:"environment,omitempty"`
	*capacity.Report
	// Base and Change are set by --base.
	Base   string           `json:"base,omitempty"`
	Change *capacity.Change `json:"change,omitempty"`
	// AllPodsOf names the nodes whose pods are all shown, not just the largest.
	AllPodsOf []string `json:"-"`
}

// CapacityResult is what the capacity command prints: a Capacity, a CapacitySum or a ClusterCapacity.
type CapacityResult interface {
	// Verdicts are the answers that decide the exit code.
	Verdicts() []capacity.Answer
	page() capacityPage
	// versioned is the result as JSON has it.
	versioned() any
}

// CapacityFormats are the formats of `chartfit capacity`.
var CapacityFormats = Formats[CapacityResult]{
	Text:       func(w io.Writer, c CapacityResult, color bool) error { return c.page().writeText(w, color) },
	"markdown": Colorless(func(w io.Writer, c CapacityResult) error { return c.page().writeMarkdown(w) }),
	"json":     Colorless(func(w io.Writer, c CapacityResult) error { return EncodeJSON(w, c.versioned()) }),
}

// capacityVersion starts the JSON of each result.
type capacityVersion struct {
	Version int `json:"version"`
}

func (c Capacity) versioned() any {
	return struct {
		capacityVersion
		Capacity
	}{capacityVersion{1}, c}
}

// Verdicts are the answers that decide the exit code: with a base, only what the change brings.
func (c Capacity) Verdicts() []capacity.Answer {
	if c.Change != nil {
		return c.Change.Answers
	}
	return c.Answers
}

// capacityPage is what text and Markdown both show.
type capacityPage struct {
	title   string
	tables  []Table
	answers []capacity.Answer
	notes   []string
}

func (c Capacity) page() capacityPage {
	page := capacityPage{title: "Release " + c.Release + " in namespace " + c.Namespace, answers: c.Verdicts(), notes: c.Notes}
	if c.Release == "" {
		page.title = "Manifests in namespace " + c.Namespace
	}
	if c.Environment != "" {
		page.title += " (" + c.Environment + ")"
	}
	switch {
	case c.Change != nil:
		page.title += ", against " + c.Base
		page.tables, page.notes = c.changeTables()
		return page
	case len(c.Workloads) == 0:
		page.notes = append(page.notes, "The release runs no pods.")
	default:
		page.tables = []Table{c.workloadTable()}
	}
	for _, quota := range c.Quotas {
		page.tables = append(page.tables, quotaTable(quota))
	}
	page.tables = append(page.tables, nodeTables(c.Nodes, c.AllPodsOf, c.refusalTables())...)
	if len(c.Quotas)+len(c.Nodes)+len(c.Answers) == 0 && len(c.Workloads) > 0 {
		page.notes = append(page.notes, "No quota or node is known; give --cluster FILE to see whether this fits.")
	}
	return page
}
