package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/fatih/color"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

var severityColors = map[rules.Severity]color.Attribute{rules.Error: color.FgRed, rules.Warning: color.FgYellow, rules.Note: color.FgCyan}

// WriteFindings writes findings as text, with no summary.
func WriteFindings(w io.Writer, findings []Finding, color bool) error {
	p := NewPrinter(w, color)
	for i, finding := range findings {
		if i > 0 {
			p.Line()
		}
		p.finding(finding)
	}
	return p.Flush()
}

func writeText(w io.Writer, report *Report, color bool) error {
	p := NewPrinter(w, color)
	for _, finding := range report.Findings {
		p.finding(finding)
		p.Line()
	}
	p.footer(report)
	return p.Flush()
}

func (p Printer) finding(f Finding) {
	tint := severityColors[f.Severity]
	message, rest, _ := strings.Cut(f.Message, "\n")
	p.Line(p.Paint(fmt.Sprintf("%s[%s]", f.Severity, f.Rule), tint, color.Bold), p.Paint(": "+message, color.Bold))
	p.block(rest)
	p.Line("  ", p.Paint("-->", color.FgBlue), " ", Plain(fmt.Sprintf("%s:%d:%d", f.Location.File, f.Location.Line, f.Location.Column)))
	if f.Location.Text != "" {
		number := fmt.Sprintf("%4d", f.Location.Line)
		source, indent, width := excerpt(f.Location)
		p.Line(p.Paint(number+" | ", color.FgBlue), source)
		p.Line(p.Paint(strings.Repeat(" ", len(number))+" | ", color.FgBlue), strings.Repeat(" ", indent),
			p.Paint(strings.Repeat("^", width), tint, color.Bold))
	}
	if subject := subject(f); subject != "" {
		p.Line("  in ", Plain(subject))
	}
	p.labelled(f.where())
	p.labelled("with", f.With.String())
	p.labelled("key", valueHint(f))
	p.labelled("see also", related(f))
	if len(f.Detail) > 0 {
		p.Line()
		p.block(strings.Join(f.Detail, "\n"))
		p.Line()
	}
	p.labelled("help", f.Help)
	for i, fix := range f.Fixes {
		label := "fix"
		switch {
		case fix.Automatic && i > 0 && f.Fixes[i-1].Automatic: // --fix takes it if the first would harm another release
			label = "or"
		case fix.Automatic:
			label = "fix (--fix)"
		case i > 0 && f.Fixes[i-1].Automatic: // the one right answer has no alternative, so this is a next step
			label = "then"
		case i > 0:
			label = "or"
		}
		p.labelled(label, fix.Description)
		p.block(fix.Snippet)
	}
}

func (p Printer) labelled(label, text string) {
	if text != "" {
		first, rest, _ := strings.Cut(text, "\n")
		p.Line("  ", p.Paint(label+":", color.Bold), " ", Plain(first))
		p.block(rest)
	}
}

// block writes lines as they are, indented.
func (p Printer) block(text string) {
	for line := range strings.Lines(PlainLines(text)) {
		p.Line("      ", shorten(strings.TrimSuffix(line, "\n")))
	}
}

func place(at render.Location) string { return at.File + ":" + strconv.Itoa(at.Line) }

// where names the releases that have the finding, or else the environments.
func (f Finding) where() (label, names string) {
	const most = 3
	var first []string
	for _, release := range f.Releases[:min(len(f.Releases), most)] {
		first = append(first, release.String())
	}
	switch count := len(f.Releases); {
	case count == 0:
		return "environments", strings.Join(f.Environments, ", ")
	case count == 1:
		return "release", first[0]
	case count > most:
		return Plural(count, "release"), fmt.Sprintf("%s and %d more", strings.Join(first, ", "), count-most)
	default:
		return Plural(count, "release"), strings.Join(first, ", ")
	}
}

func subject(f Finding) string {
	if f.Object.Kind == "" {
		if len(f.Key) > 0 && f.Chart != "." && !strings.HasPrefix(f.Location.File, f.Chart+"/") {
			return "chart " + f.Chart // other charts may share the values file
		}
		return ""
	}
	text := f.Object.String()
	if f.Container != "" {
		text += ", container " + f.Container
	}
	if f.Template.File != "" && !sameLine(f.Template, f.Location) {
		text += " (" + place(f.Template) + ")"
	} else if f.Source != "" {
		text += " (" + f.Source + ")"
	}
	return text
}

func valueHint(f Finding) string {
	switch {
	case len(f.Key) == 0:
		return ""
	case f.Flag != "":
		return fmt.Sprintf("%s comes from %s", f.Key, f.Flag)
	case f.Remote:
		return fmt.Sprintf("set %s in %s", f.Key, cmp.Or(f.ValuesFile, "a values file, given with -f"))
	case f.Vendored:
		return fmt.Sprintf("this is a subchart's file; set %s in the parent's values", f.Key)
	default:
		return f.Key.String()
	}
}

// related lists the other places that the finding's text has not named yet.
func related(f Finding) string {
	const most = 5
	var places []string
	for _, other := range f.OtherPlaces() {
		if !strings.Contains(subject(f)+f.Message+f.Help, place(other)) {
			places = append(places, place(other))
		}
	}
	return strings.Join(FirstFew(places, most), ", ")
}

func (p Printer) footer(report *Report) {
	p.Line(p.summary(report))
	for _, note := range p.footnotes(report) {
		p.Line(note)
	}
}

// summary counts what was found and what was checked.
func (p Printer) summary(report *Report) string {
	var counts []string
	for _, severity := range severities {
		if count := report.Count(severity); count > 0 {
			counts = append(counts, p.Paint(Plural(count, string(severity)), severityColors[severity], color.Bold))
		}
	}
	if len(counts) == 0 && report.Known > 0 {
		counts = []string{p.Paint("No new findings", color.FgGreen, color.Bold)}
	} else if len(counts) == 0 {
		counts = []string{p.Paint("No findings", color.FgGreen, color.Bold)}
	}
	var hidden []string
	if report.Suppressed > 0 {
		hidden = append(hidden, fmt.Sprintf("%d suppressed", report.Suppressed))
	}
	if report.Known > 0 {
		hidden = append(hidden, fmt.Sprintf("%d already known", report.Known))
	}
	checked := Plural(len(report.Charts), "chart")
	if len(report.Charts) == 1 && report.Charts[0].Path == Stdin {
		checked = "the manifests"
	}
	if report.Releases > 0 {
		checked = Plural(report.Releases, "release") + " and " + checked
	}
	summary := strings.Join(counts, ", ") + " in " + checked
	if len(hidden) > 0 {
		summary += " (" + strings.Join(hidden, ", ") + ")"
	}
	if len(report.Charts) == 0 {
		summary = "No chart needed checking"
	}
	if skipped := countUnchecked(report.Unchecked); skipped != "" && len(report.Charts) == 0 {
		summary = "Nothing was checked: " + skipped + " skipped"
	} else if skipped != "" {
		summary += "; " + skipped + " skipped"
	}
	return summary + "."
}

func countUnchecked(unchecked []SkippedRelease) string {
	files := 0
	for _, skipped := range unchecked {
		if skipped.IsValuesFile {
			files++
		}
	}
	var counts []string
	if releases := len(unchecked) - files; releases > 0 {
		counts = append(counts, Plural(releases, "release"))
	}
	if files > 0 {
		counts = append(counts, Plural(files, "values file"))
	}
	return strings.Join(counts, " and ")
}

// footnotes say what --fix can do, and what was not checked.
func (p Printer) footnotes(report *Report) (notes []string) {
	fixable := 0
	for _, finding := range report.Findings {
		if finding.Fixable() {
			fixable++
		}
	}
	if fixable > 0 {
		notes = append(notes, "`chartfit lint --fix` can fix "+Plural(fixable, "finding")+".")
	}
	if branches := report.explored(); branches != nil {
		notes = append(notes, branches.String()+".")
	}
	for _, skipped := range report.Skipped {
		notes = append(notes, p.Paint("Skipped "+skipped+".", color.Faint))
	}
	return notes
}
