package verdict

import (
	"cmp"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/baseline"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

const (
	unusedRule    = "value-unused"
	undefinedRule = "value-undefined"
)

// merger shows a finding once, however many releases of one chart have it.
type merger struct {
	findings []report.Finding
	notes    []note
	// lastRelease keeps apart two findings of one release, which are about different objects.
	lastRelease []string
	indexes     map[sameFinding][]int
}

type sameFinding struct {
	chart, identity, gist string
	location              render.Location
}

func (m *merger) add(f report.Finding, in Checked) {
	gist := baseline.WithoutNames(f.Message, in.Names...)
	key := sameFinding{f.Chart, f.Identity, gist, f.Location}
	at := slices.IndexFunc(m.indexes[key], func(i int) bool { return m.lastRelease[i] != in.Key })
	if at < 0 {
		if m.indexes == nil {
			m.indexes = map[sameFinding][]int{}
		}
		at, m.indexes[key] = len(m.indexes[key]), append(m.indexes[key], len(m.findings))
		m.findings, m.notes, m.lastRelease = append(m.findings, f), append(m.notes, note{gist, in.Killed}), append(m.lastRelease, "")
	}
	i := m.indexes[key][at]
	merged := &m.findings[i]
	m.lastRelease[i], merged.Environments = in.Key, withEnvironment(merged.Environments, in.Environment)
	if in.IsDeclared() {
		merged.Releases = append(merged.Releases, report.Release(in.ID))
	}
}

// Fold merges the findings that have the same line and message, across charts and objects, and sorts them. It comes
// last, since baselines and --base need the findings apart.
func (v *Verdict) Fold() {
	type sameLine struct {
		rule, gist string
		severity   rules.Severity
		location   render.Location
	}
	var folded []report.Finding
	first := map[sameLine]int{}
	for _, f := range v.Findings {
		key := sameLine{f.Rule, v.notes[f.Fingerprint].gist, f.Severity, f.Location}
		if f.Rule == undefinedRule {
			key.gist = "" // it names another key in each round of a loop, and one change to the line ends them all
		}
		i, seen := first[key]
		if !seen || len(f.Releases) == 0 && (f.Rule != unusedRule || f.Chart == folded[i].Chart) {
			first[key], folded = len(folded), append(folded, f)
			continue
		}
		for _, environment := range f.Environments {
			folded[i].Environments = withEnvironment(folded[i].Environments, environment)
		}
		for _, release := range f.Releases {
			if !slices.Contains(folded[i].Releases, release) {
				folded[i].Releases = append(slices.Clip(folded[i].Releases), release)
			}
		}
	}
	v.Findings = folded
	if v.Releases > 0 { // the first screen of a large repository should hold what matters
		counts := map[string]int{}
		for _, f := range v.Findings {
			counts[f.Rule]++
		}
		// Rare rules come first, since one that fires everywhere would bury them.
		slices.SortStableFunc(v.Findings, func(a, b report.Finding) int {
			return cmp.Or(report.GravestFirst(a.Severity, b.Severity), counts[a.Rule]-counts[b.Rule], cmp.Compare(a.Rule, b.Rule))
		})
	}
}
