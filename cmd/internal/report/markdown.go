package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/markdown"
)

// writeMarkdown writes a comment or job summary: the gravest findings first, as many as fit.
func writeMarkdown(w io.Writer, report *Report) error {
	var page strings.Builder
	fmt.Fprintf(&page, "## chartfit\n\n%s\n", Printer{}.summary(report))
	findings := slices.Clone(report.Findings)
	slices.SortStableFunc(findings, func(a, b Finding) int { return GravestFirst(a.Severity, b.Severity) })
	left := 0
	for _, f := range findings {
		section := markdownFinding(report, f)
		if page.Len()+len(section) > markdown.Budget {
			left++
			continue
		}
		page.WriteString(section)
	}
	if left > 0 {
		fmt.Fprintf(&page, "\n%s did not fit here; `chartfit lint` prints all.\n", Plural(left, "more finding"))
	}
	for _, note := range (Printer{}).footnotes(report) {
		fmt.Fprintf(&page, "\n<sub>%s</sub>\n", markdownProse(note))
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func markdownFinding(report *Report, f Finding) string {
	var section strings.Builder
	file, _ := report.inRepository(f.Location.File)
	fmt.Fprintf(&section, "\n**%s** %s at %s\\\n%s\n", f.Severity, markdown.Code(f.Rule),
		markdown.Code(fmt.Sprintf("%s:%d", Plain(file), f.Location.Line)), markdownProse(f.Message))
	if f.Location.Text != "" {
		source, indent, width := excerpt(f.Location)
		section.WriteString("\n" + markdown.Block("text", source+"\n"+strings.Repeat(" ", indent)+strings.Repeat("^", width)))
	}
	if len(f.Detail) > 0 {
		section.WriteString("\n" + markdownLines(strings.Join(f.Detail, "\n")))
	}
	section.WriteString("\n")
	for _, fact := range ciFacts(f, false) {
		fmt.Fprintf(&section, "- %s: %s\n", fact.label, markdownProse(fact.text))
	}
	for _, fix := range f.Fixes {
		fmt.Fprintf(&section, "- fix: %s\n", markdownProse(fix.Description))
		if fix.Snippet != "" {
			section.WriteString("\n" + markdownLines(fix.Snippet) + "\n")
		}
	}
	return strings.TrimRight(section.String(), "\n") + "\n"
}

func markdownProse(text string) string { return markdown.Prose(PlainLines(text)) }

func markdownLines(text string) string {
	lines := strings.Split(PlainLines(text), "\n")
	for i, line := range lines {
		lines[i] = shorten(line)
	}
	return markdown.Block("text", strings.Join(lines, "\n"))
}
