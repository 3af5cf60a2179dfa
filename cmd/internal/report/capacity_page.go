package report

import (
	"fmt"
	"io"

	"github.com/fatih/color"

	"github.com/chartfit/chartfit/cmd/internal/markdown"
	"github.com/chartfit/chartfit/rules/capacity"
)

var answerColors = map[capacity.Severity]color.Attribute{
	capacity.Error: color.FgRed, capacity.Warning: color.FgYellow, capacity.Info: color.FgCyan,
}

// writeText puts the answers after the tables, where a terminal leaves them in view.
func (page capacityPage) writeText(w io.Writer, useColor bool) error {
	p := NewPrinter(w, useColor)
	p.Line(p.Paint(page.title, color.Bold))
	for _, table := range page.tables {
		p.Line()
		p.Table(table)
	}
	for _, answer := range page.answers {
		p.Line()
		p.Line(p.Paint(string(answer.Severity), answerColors[answer.Severity], color.Bold), p.Paint(": "+answer.Summary, color.Bold))
		if at := answer.Location; at.File != "" {
			p.Line("  ", p.Paint("-->", color.FgBlue), " ", Plain(fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)))
		}
		for _, detail := range answer.Details {
			p.wrapped("  ", detail)
		}
		if answer.Help != "" {
			p.wrapped("  ", "help: "+answer.Help)
		}
	}
	for i, note := range page.notes {
		if i == 0 {
			p.Line()
		}
		p.wrapped("", note, color.Faint)
	}
	return p.Flush()
}

// writeMarkdown puts the answers first, and leaves out what would not fit in a comment.
func (page capacityPage) writeMarkdown(w io.Writer) error {
	var out markdown.Comment
	out.Add("## Capacity\n\n" + markdown.Text(Plain(page.title)) + ".\n")
	for _, answer := range page.answers {
		out.Add(markdownAnswer(answer))
	}
	for _, table := range page.tables {
		table.AddTo(&out)
	}
	for _, note := range page.notes {
		out.Add("\n" + markdown.Text(Plain(note)) + "\n")
	}
	_, err := io.WriteString(w, out.Text("`chartfit capacity` prints all."))
	return err
}

func markdownAnswer(answer capacity.Answer) string {
	section := fmt.Sprintf("\n**%s**: %s", answer.Severity, markdown.Text(Plain(answer.Summary)))
	if at := answer.Location; at.File != "" {
		section += " (" + markdown.Code(fmt.Sprintf("%s:%d", Plain(at.File), at.Line)) + ")"
	}
	section += "\n"
	var items string
	for _, detail := range answer.Details {
		items += "- " + markdown.Prose(Plain(detail)) + "\n"
	}
	if answer.Help != "" {
		items += "- help: " + markdown.Prose(Plain(answer.Help)) + "\n"
	}
	if items != "" {
		section += "\n" + items
	}
	return section
}
