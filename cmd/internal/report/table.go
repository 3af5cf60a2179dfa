package report

import (
	"math"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/chartfit/chartfit/cmd/internal/markdown"
)

// Table has rows in groups under headings. The first column is a label, and the others are figures.
type Table struct {
	Title  string
	Header []string
	Groups []RowGroup
	// Labels is how many columns after the first hold words too.
	Labels int
	// EndsInProse is true if the last column holds words.
	EndsInProse bool
}

// RowGroup is some rows of a table. Its heading may be empty.
type RowGroup struct {
	Heading, Remark string
	Rows            [][]Cell
}

// Cell is a figure, which a bar and a share may follow.
type Cell struct {
	Text, Share string
	Alarm       bool
	bar         string
}

func (c Cell) withBar(part, whole float64) Cell {
	const width = 8
	filled := 0
	if part > 0 { // never quite empty, and full only when it is
		filled = int(max(1, min(math.Round(width*part/whole), width-1)))
		if part >= 0.97*whole {
			filled = width
		}
	}
	c.bar = strings.Repeat("█", filled) + strings.Repeat("░", width-filled)
	return c
}

// Without drops the columns of that name.
func (t Table) Without(name string) Table {
	for i := slices.Index(t.Header, name); i >= 0; i = slices.Index(t.Header, name) {
		t.Header = slices.Delete(t.Header, i, i+1)
		for _, group := range t.Groups {
			for j, row := range group.Rows {
				group.Rows[j] = slices.Delete(row, min(i, len(row)), min(i+1, len(row)))
			}
		}
	}
	return t
}

func (t Table) isWords(column int) bool {
	return column <= t.Labels || t.EndsInProse && column == len(t.Header)-1
}

// columnWidths holds the widths of the parts of a column's cells.
type columnWidths struct{ Text, bar, Share int }

func shownWidth(s string) int { return text.StringWidthWithoutEscSequences(Plain(s)) }

func (t Table) columns() []columnWidths {
	columns := make([]columnWidths, len(t.Header))
	spaced := func(s string) int { return shownWidth(s) + min(1, len(s)) }
	for _, group := range t.Groups {
		for _, row := range group.Rows {
			for i, cell := range row {
				c := &columns[i]
				c.Text, c.bar, c.Share = max(c.Text, shownWidth(cell.Text)), max(c.bar, spaced(cell.bar)), max(c.Share, spaced(cell.Share))
			}
		}
	}
	for i, name := range t.Header {
		columns[i].Text = max(columns[i].Text, shownWidth(name)-columns[i].bar-columns[i].Share)
	}
	return columns
}

// Table writes a table.
func (p Printer) Table(t Table) {
	if t.Title != "" {
		p.Line(p.Paint(t.Title, color.Bold))
	}
	columns := t.columns()
	pad := func(s string, width int) string { return strings.Repeat(" ", max(0, width-shownWidth(s))) }
	var header []string
	for i, name := range t.Header {
		gap := pad(name, columns[i].Text+columns[i].bar+columns[i].Share)
		if t.isWords(i) {
			header = append(header, "  ", p.Paint(name, color.Faint), gap)
		} else {
			header = append(header, "   ", gap, p.Paint(name, color.Faint))
		}
	}
	p.Line(header...)
	for _, group := range t.Groups {
		if group.Remark != "" {
			p.Line(p.Paint(group.Heading, color.Bold), " ", p.Paint("("+group.Remark+")", color.Faint))
		} else if group.Heading != "" {
			p.Line(p.Paint(group.Heading, color.Bold))
		}
		for _, row := range group.Rows {
			var parts []string
			for i, cell := range row {
				shown, bar, share := Plain(cell.Text), p.Paint(cell.bar, color.FgCyan), Plain(cell.Share)
				if cell.Alarm {
					shown, bar, share = p.Paint(cell.Text, color.FgRed), p.Paint(cell.bar, color.FgRed), p.Paint(cell.Share, color.FgRed)
				}
				if c := columns[i]; t.isWords(i) {
					parts = append(parts, "  ", shown, pad(cell.Text, c.Text))
				} else {
					parts = append(parts, "   ", pad(cell.Text, c.Text), shown, pad(cell.bar, c.bar), bar, pad(cell.Share, c.Share), share)
				}
			}
			p.Line(parts...)
		}
	}
}

// AddTo adds as many of the table's rows to a comment as fit. A heading goes in a column of its own.
func (t Table) AddTo(out *markdown.Comment) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	headed := len(t.Groups) > 0 && t.Groups[0].Heading != ""
	var names, rules []string
	if headed {
		names, rules = []string{""}, []string{":--"}
	}
	for i, name := range t.Header {
		rule := "--:"
		if t.isWords(i) {
			rule = ":--"
		}
		names, rules = append(names, markdown.Text(Plain(name))), append(rules, rule)
	}
	head := line(names) + line(rules)
	if t.Title != "" {
		head = "### " + markdown.Text(Plain(t.Title)) + "\n\n" + head
	}
	out.Add("\n" + head)
	for _, group := range t.Groups {
		heading := "**" + markdown.Text(Plain(group.Heading)) + "** " + markdown.Text(Plain(group.Remark))
		for _, row := range group.Rows {
			var cells []string
			if headed {
				cells, heading = []string{strings.TrimSpace(heading)}, ""
			}
			for _, cell := range row {
				cells = append(cells, cell.markdown())
			}
			out.Add(line(append(cells, make([]string, len(names)-len(cells))...)))
		}
	}
}

func (c Cell) markdown() string {
	shown := markdown.Text(Plain(c.Text))
	if c.Share != "" && c.bar != "" {
		shown += " (" + c.Share + ")"
	} else if c.Share != "" {
		shown += " " + markdown.Text(Plain(c.Share))
	}
	if c.Alarm {
		shown = "**" + shown + "**"
	}
	return strings.TrimSpace(shown + " " + c.bar)
}
