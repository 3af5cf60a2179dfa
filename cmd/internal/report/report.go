// Package report prints the results of lint, capacity, releases and doctor, and has what report/advice shares with them.
package report

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Report is the result of one lint run. Its text comes from charts, so each format must escape it.
type Report struct {
	// Version is the program's.
	Version  string
	Charts   []Chart
	Findings []Finding
	// Releases counts the declared releases that were checked, and Unchecked are those that were not.
	Releases  int
	Unchecked []SkippedRelease
	// Skipped says, a phrase each, what was not checked and why.
	Skipped []string
	// Suppressed counts the findings that a suppression hid, and Known those that a baseline or base commit has too.
	Suppressed, Known int
	// Root is the folder from which CI systems expect paths. Fails tells the severities that fail the run.
	Root  string
	Fails func(rules.Severity) bool
	// FailsOnSkipped is true if the run fails because something was not checked.
	FailsOnSkipped bool
}

// Failed reports whether the run ends with the exit code for findings.
func (r *Report) Failed() bool {
	return r.FailsOnSkipped || slices.ContainsFunc(r.Findings, func(f Finding) bool { return r.Fails(f.Severity) })
}

// Stdin is the path of standard input, as a file and as a chart.
const Stdin = "<stdin>"

// Chart is a chart that was checked.
type Chart struct {
	Path         string
	Environments []string
	// Branches is nil unless it was explored. Of several releases it counts the one that reached most.
	Branches *Branches
}

// Release names a declared release.
type Release struct {
	Environment string `json:"environment,omitempty"`
	Namespace   string `json:"namespace,omitempty"`
	Name        string `json:"name"`
}

// String is the parts that are set, as in prod/shop/cart.
func (r Release) String() string {
	return strings.Join(slices.DeleteFunc([]string{r.Environment, r.Namespace, r.Name}, func(part string) bool { return part == "" }), "/")
}

// SkippedRelease is a release that lint could not check.
type SkippedRelease struct {
	Release
	Declared render.Location
	Reason   string
	// IsValuesFile is true where Declared is a values file that belongs to no release.
	IsValuesFile bool
}

// Finding is a rule's finding, placed among the charts of a run.
type Finding struct {
	rules.Finding
	// Chart is the Path of one of the report's charts, and Environments are those of its environments that have the finding.
	Chart        string
	Environments []string
	// Releases are the declared releases that have it.
	Releases []Release
	// Fingerprint identifies the finding from run to run and from checkout to checkout, whatever
	// its line. It is unique in a report.
	Fingerprint string
	// ValuesFile is the last -f file, if there is one: where to override a chart that cannot be edited.
	ValuesFile string
	// Remote is true if Location is a file of a chart that was pulled.
	Remote bool
	// Identity is the part of the fingerprint that has no paths in it.
	Identity string
	// Source is the "# Source:" comment of a manifest from stdin.
	Source string
	// With is nil unless it took --explore to find it.
	With *Trigger
}

// Fixable reports whether `lint --fix` would fix the finding.
func (f Finding) Fixable() bool {
	return slices.ContainsFunc(f.Fixes, func(fix rules.Fix) bool { return fix.Automatic })
}

// OtherPlaces are the template line and the related places, each once and without the finding's own line.
func (f Finding) OtherPlaces() []render.Location {
	places := []render.Location{f.Location}
	for _, place := range append([]render.Location{f.Template}, f.Related...) {
		if place.File != "" && !slices.ContainsFunc(places, func(seen render.Location) bool { return sameLine(seen, place) }) {
			places = append(places, place)
		}
	}
	return places[1:]
}

func sameLine(a, b render.Location) bool { return a.File == b.File && a.Line == b.Line }

// Count returns the number of findings with a severity.
func (r *Report) Count(severity rules.Severity) int {
	count := 0
	for _, finding := range r.Findings {
		if finding.Severity == severity {
			count++
		}
	}
	return count
}

var severities = []rules.Severity{rules.Error, rules.Warning, rules.Note}

// GravestFirst orders severities.
func GravestFirst(a, b rules.Severity) int {
	return slices.Index(severities, a) - slices.Index(severities, b)
}

// LintFormats are the formats of `chartfit lint`.
var LintFormats = Formats[*Report]{
	Text:       writeText,
	"json":     Colorless(writeJSON),
	"sarif":    Colorless(writeSARIF),
	"github":   Colorless(writeGitHub),
	"gitlab":   Colorless(writeGitLab),
	"junit":    Colorless(writeJUnit),
	"markdown": Colorless(writeMarkdown),
}
