package verdict

import (
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/baseline"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/suppress"
)

// Scope says how much of the repository a run has seen.
type Scope struct {
	Repository string
	// Whole is true for a run of all that the configuration covers. LeftOut says what another leaves out.
	Whole   bool
	LeftOut []string
	// UnreadValues are the changed values files that no release reads.
	UnreadValues []string
	// GivesValues and GivesCluster are true if the command line has values or cluster facts of its own.
	GivesValues, GivesCluster bool
	// Others are releases that are not selected, and read a file in which a selected one leaves a key unused.
	Others []Checked
}

// Verdict is a report that knows how much its run covered.
type Verdict struct {
	*report.Report
	rules    Rules
	scope    Scope
	coverage coverage
	// notes are by fingerprint.
	notes map[string]note
}

// note is what later steps need to know of a finding, besides what the report shows.
type note struct {
	// gist is its message without the names of its release.
	gist string
	// killed is true for a render that passed a limit, which may be chance and can hide any fault.
	killed bool
}

// Judge applies the rules to the releases' findings, and shows once a finding that releases of one chart share.
func Judge(all []Checked, rules Rules, scope Scope) *Verdict {
	v := &Verdict{Report: &report.Report{}, rules: rules, scope: scope, notes: map[string]note{}}
	ran := slices.DeleteFunc(slices.Clone(all), func(c Checked) bool { return c.Skipped != "" })
	v.coverage = newCoverage(ran, rules)
	v.addSkipped(all)
	v.addUnreadValues(scope.UnreadValues)
	v.Skipped = slices.Concat(v.Skipped, scope.LeftOut, placeholderPhrase(ran), v.coverage.skipped())

	suppressions := suppress.NewSet(rules.Suppress, rules.Now)
	for _, checked := range ran {
		suppressions.AddComments(checked.Chart.Name, checked.Comments)
	}
	readers := readersByLayer(slices.Concat(all, scope.Others))
	var shown, hidden merger
	for _, checked := range ran {
		if checked.Library {
			continue
		}
		v.addRelease(checked)
		for _, f := range checked.Findings {
			switch {
			case !rules.applyLevel(&f.Finding.Finding), readers.useKeyOf(f):
			case suppressions.Hides(rules.subject(f, checked)):
				hidden.add(f.Finding, checked)
			default:
				shown.add(f.Finding, checked)
			}
		}
	}
	v.Findings, v.Suppressed = shown.findings, len(hidden.findings)
	v.addSuppressionProblems(suppressions)
	baseline.Fingerprint(v.Findings, scope.Repository)
	for i, note := range shown.notes {
		v.notes[v.Findings[i].Fingerprint] = note
	}
	return v
}

func (v *Verdict) addRelease(checked Checked) {
	i := len(v.Charts) - 1
	for i >= 0 && v.Charts[i].Path != checked.Chart.Name {
		i--
	}
	if i < 0 {
		i, v.Charts = len(v.Charts), append(v.Charts, report.Chart{Path: checked.Chart.Name})
	}
	v.Charts[i].Environments = withEnvironment(v.Charts[i].Environments, checked.Environment)
	if most := v.Charts[i].Branches; checked.Branches != nil && (most == nil || most.Reached < checked.Branches.Reached) {
		v.Charts[i].Branches = checked.Branches
	}
	if checked.Unexplored != "" {
		v.Skipped = append(v.Skipped, fmt.Sprintf("the rest of --explore for %s: %s", checked, checked.Unexplored))
	}
	if checked.IsDeclared() {
		v.Releases++
	}
}

func withEnvironment(environments []string, name string) []string {
	if name == "" || slices.Contains(environments, name) {
		return environments
	}
	return append(slices.Clip(environments), name)
}

// Drop takes the findings with those fingerprints out, and counts them as known.
func (v *Verdict) Drop(fingerprints map[string]bool) {
	before := len(v.Findings)
	v.Findings = slices.DeleteFunc(v.Findings, func(f report.Finding) bool { return fingerprints[f.Fingerprint] })
	v.Known += before - len(v.Findings)
}
