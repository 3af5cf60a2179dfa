package advice

import (
	"fmt"
	"io"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/markdown"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
)

// writeMarkdown writes a pull request's description: what changes first, and the rest folded away.
func writeMarkdown(w io.Writer, estate *Estate) error {
	p, err := estate.onlyPage()
	if err != nil {
		return err
	}
	var out markdown.Comment
	out.Add(fmt.Sprintf("## chartfit: %s\n\n%s.\n\n%s\n", markdown.Text(p.Title), p.Window, markdown.Text(strings.Join(p.Summary, " "))))
	out.Add(markdownRun(estate))
	for _, part := range markdownChanges(p) {
		out.Add(part)
	}
	var unchanged strings.Builder
	for _, s := range p.Sections {
		if !s.needsAttention() {
			markdownSection(&unchanged, s)
		}
	}
	if unchanged.Len() > 0 {
		out.Add(fmt.Sprintf("\n<details><summary>Unchanged</summary>\n%s\n</details>\n", &unchanged))
	}
	_, err = io.WriteString(w, out.Text("`chartfit recommend` prints all."))
	return err
}

func (s section) needsAttention() bool {
	return s.Status == recommend.Change || s.Status == recommend.NoValuesPath || len(s.Risks) > 0
}

// markdownChanges are the parts of a page that a reviewer must see.
func markdownChanges(p page) []string {
	parts := []string{bulletList("", p.Notes)}
	for _, s := range p.Sections {
		if s.needsAttention() {
			var text strings.Builder
			markdownSection(&text, s)
			parts = append(parts, text.String())
		}
	}
	parts = append(parts, bulletList("The patch also changes", p.SideEffects), bulletList("No history", p.Missing))
	if p.Patch != "" {
		parts = append(parts, "\n### Patch\n\n"+markdown.Block("yaml", p.Patch))
	}
	return parts
}

// markdownRun names the command and the files that it edited.
func markdownRun(estate *Estate) string {
	var text string
	if estate.Command != "" {
		text = "\nMade by " + markdown.Code(estate.Command) + ".\n"
	}
	if len(estate.Edited) == 0 {
		return text
	}
	const most = 30
	var files []string
	for _, file := range estate.Edited {
		files = append(files, markdown.Code(file))
	}
	return text + "\nFiles edited: " + strings.Join(report.FirstFew(files, most), ", ") + ".\n"
}

func markdownSection(text *strings.Builder, s section) {
	fmt.Fprintf(text, "\n### %s: %s\n", markdown.Text(s.Title), s.StatusText())
	if len(s.Risks) > 0 {
		fmt.Fprintf(text, "\n**At risk:** %s.\n", markdown.Text(strings.Join(s.Risks, "; ")))
	}
	if len(s.Settings) > 0 {
		fmt.Fprintf(text, "\n| | Current | %s | Proposed | Why |\n|---|---|---|---|---|\n", s.ObservedHeading())
	}
	for _, row := range s.Settings {
		proposed := "keep"
		if row.Proposed != "" {
			proposed = "**" + row.Proposed + "**"
		}
		fmt.Fprintf(text, "| %s | %s | %s | %s | %s |\n", row.Name, row.Current, markdown.Text(row.Observed), proposed, markdown.Text(row.Why))
	}
	if len(s.Evidence) > 0 {
		var measures []string
		for _, m := range s.Evidence {
			measures = append(measures, m.String())
		}
		fmt.Fprintf(text, "\n%s\n", markdown.Text(fmt.Sprintf("On this history (%s): %s.", s.Basis, strings.Join(measures, "; "))))
	}
	var items []string
	for _, f := range s.Facts {
		items = append(items, strings.ToUpper(f.Name[:1])+f.Name[1:]+": "+f.Text()+".")
	}
	text.WriteString(bulletList("", append(items, s.Notes...)))
	if s.Edit != nil {
		fmt.Fprintf(text, "\n%s\n\n%s", markdown.Text(s.EditIntro()), markdown.Block("yaml", s.Edit.Snippet))
	}
}

func bulletList(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	var text strings.Builder
	if title != "" {
		fmt.Fprintf(&text, "\n### %s\n", title)
	}
	text.WriteString("\n")
	for _, item := range items {
		fmt.Fprintf(&text, "- %s\n", markdown.Prose(item))
	}
	return text.String()
}
