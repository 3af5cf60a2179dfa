package command

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/suppress"
	"github.com/chartfit/chartfit/rules"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "list the rules, or explain one with a bad and a good example",
		ArgsUsage: "[RULE]",
		Action:    runExplain,
	}
}

func runExplain(c *cli.Context) error {
	all, id := rules.All(), c.Args().First()
	switch {
	case c.NArg() == 0:
		return listRules(c.App.Writer, all)
	case c.NArg() > 1:
		return errors.New("explain takes one rule")
	}
	i := slices.IndexFunc(all, func(rule rules.Rule) bool { return rule.ID == id })
	if i < 0 {
		return suppress.CheckRule(id)
	}
	_, err := io.WriteString(c.App.Writer, explanation(all[i]))
	return err
}

func listRules(w io.Writer, all []rules.Rule) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, rule := range all {
		fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
	}
	return table.Flush()
}

func explanation(rule rules.Rule) string {
	parts := []string{fmt.Sprintf("%s[%s]: %s", rule.Severity, rule.ID, rule.Summary)}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(rule.Explanation), "\n\n") {
		parts = append(parts, wrap(paragraph))
	}
	if rule.NeedsCluster {
		parts = append(parts, "It needs the cluster's nodes: --cluster FILE or --live.")
	}
	if rule.NeedsHistory {
		parts = append(parts, "It needs history: --history FILE or --prometheus URL.")
	}
	parts = append(parts, "Bad:", indented(rule.Bad), "Good:", indented(rule.Good))
	return strings.Join(parts, "\n\n") + "\n"
}

// wrap fits prose to a terminal, and leaves lists, tables and code as they are.
func wrap(paragraph string) string {
	const width = 100
	if strings.HasPrefix(paragraph, "```") || strings.IndexAny(paragraph, " -|") == 0 {
		return paragraph
	}
	lines := strings.Split(text.WrapSoft(paragraph, width), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
}

func indented(example string) string {
	return "    " + strings.ReplaceAll(strings.Trim(example, "\n"), "\n", "\n    ")
}
