package advice

import (
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/chartfit/chartfit/cmd/internal/report"
)

func writeEstateText(w io.Writer, estate *Estate, colored bool) error {
	o, t := newOverview(estate), terminal{report.NewPrinter(w, colored)}
	t.Line(t.Paint(o.Title, color.Bold), ": ", o.Window)
	if len(o.Rows) > 0 {
		for _, table := range append([]report.Table{o.releaseTable(o.Shown())}, o.totalTables(len(o.Rows))...) {
			t.Line()
			t.Table(table)
		}
	}
	t.list("Not checked", o.NotChecked())
	t.list("Notes", o.Notes)
	t.Line()
	t.block("", strings.Join(o.Summary, "\n"))
	if len(o.Rows) > 0 && o.Rows[0].Detail != "" {
		t.Line("For the detail of a release: ", t.Paint(o.Rows[0].Detail, color.FgCyan))
	}
	return t.Flush()
}
