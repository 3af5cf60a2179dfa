package verdict

import (
	"path/filepath"

	"github.com/chartfit/chartfit/cmd/internal/baseline"
	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// UpdatedBaseline holds the present findings, and the old entries that this run could not see.
func (v *Verdict) UpdatedBaseline(old []baseline.Entry) []baseline.Entry {
	entries, _ := v.absentEntries(old)
	for _, f := range v.Findings {
		if !v.notes[f.Fingerprint].killed {
			entries = append(entries, baseline.NewEntry(f, v.scope.Repository))
		}
	}
	return entries
}

// ApplyBaseline takes the findings that a baseline holds out, and counts its entries that are no longer found.
func (v *Verdict) ApplyBaseline(entries []baseline.Entry) (fixed int) {
	_, fixed = v.absentEntries(entries)
	known := map[string]bool{}
	for _, entry := range entries {
		known[entry.Fingerprint] = !v.notes[entry.Fingerprint].killed
	}
	v.Drop(known)
	return fixed
}

// absentEntries sorts the entries that the report lacks into those that its run could not see, and a count of the rest.
func (v *Verdict) absentEntries(entries []baseline.Entry) (unseen []baseline.Entry, fixed int) {
	root := v.scope.Repository
	found, charts := map[string]bool{}, map[string]string{}
	for _, finding := range v.Findings {
		found[finding.Fingerprint] = true
	}
	for _, chart := range v.Charts {
		charts[baseline.Portable(chart.Path, root)] = chart.Path
	}
	for _, entry := range entries {
		chart, ran := charts[entry.Chart]
		deleted := !ran && v.isWhole() && !workdir.Exists(filepath.Join(root, entry.Chart)) &&
			workdir.Exists(filepath.Join(root, filepath.Dir(entry.Chart))) && !estate.IsArchive(entry.Chart) && entry.Chart != report.Stdin
		switch {
		case found[entry.Fingerprint]:
		case deleted || v.coverage.checked(chart, entry.Rule) && (!entry.Explored || !v.coverage.charts[chart].unexplored):
			fixed++
		default:
			unseen = append(unseen, entry)
		}
	}
	return unseen, fixed
}
