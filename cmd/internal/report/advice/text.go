package advice

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fatih/color"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
)

var statusColors = map[recommend.Status]color.Attribute{
	recommend.Change: color.FgCyan, recommend.Keep: color.FgGreen, recommend.NoValuesPath: color.FgYellow,
	recommend.NoData: color.Faint, recommend.TooLittleData: color.Faint,
}

type terminal struct{ report.Printer }

func (t terminal) block(indent, text string) {
	for line := range strings.Lines(report.PlainLines(text)) {
		t.Line(indent, strings.TrimSuffix(line, "\n"))
	}
}

// flow writes items one after another, and starts a new line under the first where one is full.
func (t terminal) flow(lead, separator string, items []string) {
	text := lead
	for i, item := range items {
		if i < len(items)-1 {
			item += separator
		}
		if i > 0 && utf8.RuneCountInString(text+item) > report.TextWidth {
			t.Line(report.Plain(text))
			text = strings.Repeat(" ", utf8.RuneCountInString(lead))
		}
		text += item + " "
	}
	t.Line(report.Plain(text))
}

func writeText(w io.Writer, estate *Estate, colored bool) error {
	p, err := estate.onlyPage()
	if err != nil {
		return err
	}
	t := terminal{report.NewPrinter(w, colored)}
	t.Line(t.Paint(p.Title, color.Bold), ": ", p.Window)
	for i, s := range p.Sections {
		if i == 0 || !s.isBare() || !p.Sections[i-1].isBare() {
			t.Line()
		}
		t.section(s)
	}
	t.list("No history", p.Missing)
	t.list("The patch also changes", p.SideEffects)
	t.list("Notes", p.Notes)
	if p.Patch != "" {
		t.Line()
		use := "--write applies it, -o values prints it alone"
		if estate.Releases[0].InCluster {
			use = "--write-to FILE saves it, for helm upgrade --reuse-values -f FILE"
		}
		t.Line(t.Paint("Patch", color.Bold), " (proven by rendering; "+use+")")
		t.block("  ", p.Patch)
	}
	t.Line()
	t.block("", strings.Join(p.Summary, "\n"))
	return t.Flush()
}

// isBare reports whether a section is only its title line.
func (s section) isBare() bool {
	return len(s.Settings)+len(s.Charts)+len(s.Notes) == 0 && s.Edit == nil
}

func (t terminal) section(s section) {
	basis := ""
	if s.Basis != "" {
		basis = t.Paint(" ("+s.Basis+")", color.Faint)
	}
	t.Line(t.Paint(s.Title, color.Bold), ": ", t.Paint(s.StatusText(), statusColors[s.Status], color.Bold), basis)
	if len(s.Risks) > 0 {
		t.Line("  ", t.Paint(report.Plain("at risk: "+strings.Join(s.Risks, "; ")), color.FgRed, color.Bold))
	}
	t.settings(s.Settings, strings.ToLower(s.ObservedHeading()))
	for _, c := range s.Charts {
		t.Line(fmt.Sprintf("  %-16s", c.Name), c.Sparkline())
	}
	if len(s.Charts) > 0 && s.Charts[0].revisionMarks() != "" {
		t.Line(fmt.Sprintf("  %-16s", "new revision"), report.Plain(s.Charts[0].revisionMarks()))
	}
	var measures []string
	for _, m := range s.Evidence {
		if m.Trend == worse {
			t.Line("  ", t.Paint(fmt.Sprintf("worse: %s %s → %s", m.Name, m.Current, m.Proposed), color.FgRed))
		} else {
			measures = append(measures, m.String())
		}
	}
	if len(measures) > 0 {
		t.flow("  in the history: ", ";", measures)
	}
	for _, f := range s.Facts {
		t.flow("  "+f.Name+": ", ";", f.Items)
	}
	for _, note := range s.Notes {
		t.flow("  note: ", "", strings.Fields(note))
	}
	if s.Edit != nil {
		t.flow("  ", "", strings.Fields(s.EditIntro()))
		t.block("      ", s.Edit.Snippet)
	}
}

func (t terminal) settings(settings []setting, observedHeading string) {
	if len(settings) == 0 {
		return
	}
	rows := slices.Concat([]setting{{"", "current", observedHeading, "proposed", "why"}}, settings)
	var current, observed, proposed int
	for _, row := range rows {
		current, observed, proposed = max(current, len(row.Current)), max(observed, len(row.Observed)), max(proposed, len(row.Proposed))
	}
	for i, row := range rows {
		before := fmt.Sprintf("  %-16s%-*s  %-*s  ", row.Name, current, row.Current, observed, row.Observed)
		value := fmt.Sprintf("%-*s", proposed, cmp.Or(row.Proposed, "keep"))
		switch {
		case i == 0:
			t.Line(t.Paint(before+value+"  "+row.Why, color.Faint))
		case row.Proposed == "":
			t.Line(report.Plain(before + value + "  " + row.Why))
		default:
			t.Line(report.Plain(before), t.Paint(value, color.FgCyan, color.Bold), "  ", report.Plain(row.Why))
		}
	}
}

func (t terminal) list(title string, items []string) {
	if len(items) == 0 {
		return
	}
	t.Line()
	t.Line(t.Paint(title, color.Bold))
	for _, item := range items {
		lead := "  - "
		for line := range strings.Lines(item) {
			t.flow(lead, "", strings.Fields(line))
			lead = "    "
		}
	}
}
