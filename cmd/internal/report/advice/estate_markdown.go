package advice

import (
	"fmt"
	"io"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/markdown"
	"github.com/chartfit/chartfit/cmd/internal/report"
)

// These keep each list short enough that those after it fit in a pull request too.
const mostRows, mostTotals, mostItems, mostItemRunes = 200, 30, 20, 300

// writeEstateMarkdown writes a pull request's description: the overview, then as many releases in detail as fit.
func writeEstateMarkdown(w io.Writer, estate *Estate) error {
	o := newOverview(estate)
	var out markdown.Comment
	out.Add(fmt.Sprintf("## chartfit: %s\n\nFrom %s.\n\n%s\n", o.Title, o.Window, markdown.Text(strings.Join(o.Summary, " "))))
	out.Add(markdownRun(estate))
	out.Add(bulletList("Not checked", abridged(o.NotChecked())))
	out.Add(bulletList("Notes", abridged(o.Notes)))
	shown := min(o.Shown(), mostRows)
	if len(o.Rows) > 0 {
		for _, table := range append([]report.Table{o.releaseTable(shown)}, o.totalTables(mostTotals)...) {
			table.AddTo(&out)
		}
	}
	for _, row := range o.Rows[:shown] {
		if row.standing > changesOtherwise {
			break
		}
		p, err := row.page()
		if err != nil {
			return err
		}
		out.Add(fmt.Sprintf("\n<details><summary>\n\n%s\n\n</summary>\n%s\n</details>\n", markdown.Text(row.Label()), strings.Join(markdownChanges(p), "")))
	}
	rest := "`chartfit recommend -o html` has every release."
	if len(o.Rows) > 0 && o.Rows[0].Detail != "" {
		rest = "a command such as " + markdown.Code(o.Rows[0].Detail) + " shows one release."
	}
	_, err := io.WriteString(w, out.Text(rest))
	return err
}

func abridged(items []string) []string {
	var kept []string
	for _, item := range report.FirstFew(items, mostItems) {
		if runes := []rune(item); len(runes) > mostItemRunes {
			item = string(runes[:mostItemRunes]) + "…"
		}
		kept = append(kept, item)
	}
	return kept
}
