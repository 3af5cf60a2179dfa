package recommend

import (
	"fmt"
	"sync"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// gate compares what lint says of a patched release with what it says of the original.
type gate struct {
	check func(*render.Release) []rules.Finding
	known func() map[fault]int
	// last and its findings spare a second check of the release that was accepted last.
	last     *render.Release
	findings []rules.Finding
}

// fault identifies a finding across renders, in which amounts and lines differ.
type fault struct {
	rule      string
	severity  rules.Severity
	object    render.ObjectID
	container string
}

func faultOf(finding rules.Finding) fault {
	if finding.Rule == "quota-exceeded" {
		// A sum is blamed on its largest part, which a patch may change.
		return fault{rule: finding.Rule, severity: finding.Severity}
	}
	if finding.Object.Kind == "Job" {
		finding.Object.Name = "" // it may hold a hash of the values
	}
	return fault{finding.Rule, finding.Severity, finding.Object, finding.Container}
}

func newGate(release *render.Release, check func(*render.Release) []rules.Finding) *gate {
	return &gate{check: check, known: sync.OnceValue(func() map[fault]int {
		known := map[fault]int{}
		for _, finding := range check(release) {
			known[faultOf(finding)]++
		}
		return known
	})}
}

func (g *gate) newFindings(patched *render.Release, severity rules.Severity) []rules.Finding {
	if patched != g.last {
		g.last, g.findings = patched, g.check(patched)
	}
	var found []rules.Finding
	seen := map[fault]int{}
	for _, finding := range g.findings {
		if finding.Severity != severity {
			continue
		}
		id := faultOf(finding)
		seen[id]++
		asError := id
		asError.severity = rules.Error
		if seen[id] > max(g.known()[id], g.known()[asError]) {
			found = append(found, finding)
		}
	}
	return found
}

// accept refuses a release that has an error that the original does not.
func (g *gate) accept(patched *render.Release) error {
	if found := g.newFindings(patched, rules.Error); len(found) > 0 {
		return fmt.Errorf("it would bring the error %s: %s", found[0].Rule, patched.Redact(found[0].Message))
	}
	return nil
}

func (g *gate) newWarnings(patched *render.Release) []string {
	var notes []string
	for _, finding := range g.newFindings(patched, rules.Warning) {
		where := ""
		if finding.Object.Name != "" {
			where = " of " + finding.Object.String()
		}
		notes = append(notes, fmt.Sprintf("With the patch, lint warns%s: %s (%s).", where, patched.Redact(finding.Message), finding.Rule))
	}
	return notes
}
