package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/rules/capacity"
)

// DiagnosisFormats are the formats of `chartfit doctor`.
var DiagnosisFormats = Formats[*history.Diagnosis]{Text: writeDiagnosisText, "json": Colorless(writeDiagnosisJSON)}

func writeDiagnosisText(w io.Writer, d *history.Diagnosis, colored bool) error {
	p := NewPrinter(w, colored)
	p.Line(p.Paint("Server "+d.Server, color.Bold))
	p.wrapped("", diagnosisScope(d))
	p.Line()
	table := Table{Header: []string{"evidence", "name", "status", "found"}, Labels: 3, Groups: []RowGroup{{}}}
	for _, check := range d.Checks {
		status := Cell{Text: string(check.Status), Alarm: check.Status == history.CheckMissing}
		table.Groups[0].Rows = append(table.Groups[0].Rows, []Cell{{Text: check.Subject}, {Text: check.Name}, status, {Text: foundText(d, check)}})
	}
	p.Table(table)

	// Metrics that are only absent because nothing happened, such as OOM kills, come last.
	lacking := slices.DeleteFunc(slices.Clone(d.Checks), func(check history.Check) bool { return check.Status == history.CheckOK })
	isUnseen := func(check history.Check) bool { return check.Status == history.CheckUnseen }
	unseen := slices.DeleteFunc(slices.Clone(lacking), func(check history.Check) bool { return !isUnseen(check) })
	lacking = slices.DeleteFunc(lacking, isUnseen)
	p.losses("What the advice loses", lacking, nil)
	p.losses("Not seen, perhaps because there is nothing to report", unseen, lacking)
	p.Line()
	switch {
	case d.Names == "":
		p.Line("chartfit can give no advice from this server.")
	case len(lacking) == 0:
		p.Line("The server has all that the advice needs.")
	default:
		p.Line(fmt.Sprintf("chartfit can advise from this server, though %d of %d checks fall short.", len(lacking), len(d.Checks)))
	}
	return p.Flush()
}

func diagnosisScope(d *history.Diagnosis) string {
	text := fmt.Sprintf("Looked at the %s until %s", capacity.FormatDuration(d.End.Sub(d.Start)), Time(d.End))
	if d.Namespace != "" {
		text += ", in the namespace " + d.Namespace
	}
	if d.Selector != "" {
		text += ", with " + d.Selector
	}
	if text += "."; d.Names != "" {
		text += " Usage has " + d.Names + "'s names"
		if d.ScrapeInterval > 0 {
			text += fmt.Sprintf(", and a sample every %.0f s", d.ScrapeInterval.Seconds())
		}
		text += "."
	}
	return text
}

// losses groups the checks by their fix. A fix that an earlier list has told is not repeated.
func (p Printer) losses(heading string, checks, told []history.Check) {
	if len(checks) > 0 {
		p.Line()
		p.Line(p.Paint(heading, color.Bold))
	}
	for i, group := range groupBy(checks, func(check history.Check) string { return check.Fix }) {
		if i > 0 {
			p.Line()
		}
		for _, alike := range groupBy(group, func(check history.Check) string { return check.Loss }) {
			var subjects []string
			for _, check := range alike {
				subjects = append(subjects, check.Subject)
			}
			p.wrapped("  ", strings.Join(subjects, ", ")+": "+alike[0].Loss)
		}
		fix := group[0].Fix
		if at := slices.IndexFunc(told, func(check history.Check) bool { return check.Fix == fix }); at >= 0 {
			fix = "as for " + told[at].Subject + ", above."
		}
		p.wrapped("    ", "fix: "+fix, color.FgCyan)
	}
}

// groupBy keeps the order in which the keys first come.
func groupBy(checks []history.Check, key func(history.Check) string) (groups [][]history.Check) {
	for _, check := range checks {
		if at := slices.IndexFunc(groups, func(group []history.Check) bool { return key(group[0]) == key(check) }); at >= 0 {
			groups[at] = append(groups[at], check)
		} else {
			groups = append(groups, []history.Check{check})
		}
	}
	return groups
}

func foundText(d *history.Diagnosis, check history.Check) string {
	if check.First.IsZero() {
		return check.Found
	}
	text := roughly(check.Last.Sub(check.First))
	if ago := d.End.Sub(check.Last); ago > 0 {
		text += ", until " + roughly(ago) + " ago"
	}
	if check.Status == history.CheckPartial {
		text += fmt.Sprintf(" (%.0f%% of the usage)", 100*check.Coverage)
	}
	return text
}

// roughly leaves out the parts of an hour, since the ends of a metric's history are only known to a step.
func roughly(length time.Duration) string {
	if length >= 2*time.Hour {
		return capacity.FormatDuration(length.Round(time.Hour))
	}
	return capacity.FormatDuration(length.Round(time.Minute))
}

type jsonCheck struct {
	ID       string    `json:"id"`
	Name     string    `json:"name,omitempty"`
	Status   string    `json:"status"`
	First    time.Time `json:"first,omitzero"`
	Last     time.Time `json:"last,omitzero"`
	Coverage float64   `json:"coverage,omitempty"`
	Found    string    `json:"found,omitempty"`
	Loss     string    `json:"loss,omitempty"`
	Fix      string    `json:"fix,omitempty"`
}

func writeDiagnosisJSON(w io.Writer, d *history.Diagnosis) error {
	checks := make([]jsonCheck, len(d.Checks))
	for i, c := range d.Checks {
		checks[i] = jsonCheck{c.ID, c.Name, string(c.Status), c.First, c.Last, math.Round(100*c.Coverage) / 100, c.Found, c.Loss, c.Fix}
	}
	return EncodeJSON(w, struct {
		Version       int         `json:"version"`
		Server        string      `json:"server"`
		Start         time.Time   `json:"start"`
		End           time.Time   `json:"end"`
		Namespace     string      `json:"namespace,omitempty"`
		Selector      string      `json:"selector,omitempty"`
		Usable        bool        `json:"usable"`
		Names         string      `json:"names,omitempty"`
		ScrapeSeconds float64     `json:"scrapeSeconds,omitempty"`
		Checks        []jsonCheck `json:"checks"`
	}{1, d.Server, d.Start, d.End, d.Namespace, d.Selector, d.Names != "", d.Names, d.ScrapeInterval.Seconds(), checks})
}
