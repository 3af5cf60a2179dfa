package command

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/render/lazy"
)

// urfave/cli's own help puts no example first, and sorts flags and their headings by the alphabet.
func init() { cli.HelpPrinter = printHelp }

// A guide is what the help of a command opens with.
type guide struct {
	examples []example
	common   string // the flags that most runs need
}

type example struct{ arguments, purpose string }

// guides are by the commands' names. The program's help borrows an example from each of the first three commands.
var guides = map[string]guide{
	"lint": {[]example{
		{"./chart -f prod.yaml", "check a chart with your values"},
		{"--base origin/main", "check the repository, and report only the findings that this branch adds"},
		{"./chart --explore", "also check the template branches that your values leave off"},
	}, "values set namespace release env base output fail-on fix explore cluster"},
	"recommend": {[]example{
		{"--prometheus http://localhost:9090", "size every release of the repository"},
		{"./chart -f prod.yaml -n shop --release cart --prometheus http://localhost:9090 --write", "size one release, and edit prod.yaml"},
		{"--live cart -n shop", "size an installed release, with only a kubeconfig"},
	}, "prometheus history live values namespace release env write output profile window"},
	"capacity": {[]example{
		{"--live --cluster-only", "say why pods are Pending in the kubeconfig's cluster"},
		{"./chart -f prod.yaml -n shop --release cart --cluster cluster.yaml", "see whether a release fits its quota and nodes"},
		{"--base origin/main", "show what this branch adds in pods, CPU and memory"},
	}, "cluster live cluster-only values namespace release env base output"},
	"releases": {[]example{
		{"", "list the releases that chartfit finds in the repository"},
		{"--live -A", "list those of the kubeconfig's cluster"},
	}, "env namespace live output"},
	"render": {[]example{
		{"./chart -f prod.yaml --origins", "show the line that sets each field"},
		{"--release cart --env prod", "print one of the repository's releases"},
	}, "values set namespace release env origins"},
	"record": {[]example{
		{"--prometheus http://localhost:9090 --to prod.history", "save two weeks of usage for every release"},
	}, "prometheus to window values namespace release env"},
	"doctor": {[]example{
		{"--prometheus http://localhost:9090", "see which metrics the server has, and what the advice loses without the others"},
		{"--live", "find the Prometheus of the kubeconfig's cluster, and check it"},
	}, "prometheus live namespace selector window env output"},
	"explain":    {[]example{{"request-above-limit", "explain one rule"}, {"", "list all rules"}}, ""},
	"init":       {[]example{{"", "start a configuration from the charts in this folder"}}, ""},
	"completion": {[]example{{"fish", "print the script that completes chartfit's commands in fish"}}, ""},
}

const commonHeading = "Common flags:"

// sharedCategories follow a command's own flags, in this order.
var sharedCategories = []string{releaseCategory, valuesCategory, historyCategory, loginCategory, liveCategory, remoteCategory, limitCategory}

// flagClutter is the second spelling of a repeatable flag, and the default of a switch.
var flagClutter = lazy.Regexp(` \[ -.*? \]| \(default: false\)`)

func printHelp(w io.Writer, _ string, subject any) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	defer func() { _ = table.Flush() }()
	switch subject := subject.(type) {
	case *cli.App:
		printProgramHelp(table, subject)
	case *cli.Command:
		printCommandHelp(table, subject)
	}
}

func printProgramHelp(w io.Writer, app *cli.App) {
	fmt.Fprintf(w, "%s: %s\n\nExamples:\n", app.HelpName, app.Usage)
	for _, command := range app.Commands[:3] {
		printExample(w, app.HelpName+" "+command.Name, guides[command.Name].examples[0])
	}
	fmt.Fprint(w, "\nCommands:\n")
	for _, command := range app.VisibleCommands() {
		if command.Name != "help" {
			fmt.Fprintf(w, "   %s\t%s\n", command.Name, command.Usage)
		}
	}
	fmt.Fprintf(w, "\n`%[1]s COMMAND --help` shows a command's flags, and `%[1]s --version` the version.\n", app.HelpName)
	fmt.Fprint(w, "The exit code is 0 if all is well, 1 for findings, and 2 if chartfit could not do its job.\n")
}

func printCommandHelp(w io.Writer, command *cli.Command) {
	fmt.Fprintf(w, "%s: %s\n", command.HelpName, command.Usage)
	g := guides[command.Name]
	if len(g.examples) > 0 {
		fmt.Fprint(w, "\nExamples:\n")
	}
	for _, e := range g.examples {
		printExample(w, command.HelpName, e)
	}
	fmt.Fprintf(w, "\nUsage: %s\n", strings.Join(strings.Fields(command.HelpName+" "+command.ArgsUsage+" [FLAG...]"), " "))
	if command.Description != "" {
		fmt.Fprintf(w, "\n%s\n", command.Description)
	}

	common, ownHeading := strings.Fields(g.common), "More flags:"
	if len(common) == 0 {
		ownHeading = "Flags:"
	}
	headings, flags := []string{commonHeading, ownHeading}, map[string][]cli.Flag{}
	for _, flag := range command.VisibleFlags() {
		heading := ownHeading
		if slices.Contains(common, flag.Names()[0]) {
			heading = commonHeading
		} else if categorized, ok := flag.(cli.CategorizableFlag); ok && categorized.GetCategory() != "" {
			heading = categorized.GetCategory()
		}
		if !slices.Contains(headings, heading) && !slices.Contains(sharedCategories, heading) {
			headings = append(headings, heading)
		}
		flags[heading] = append(flags[heading], flag)
	}
	slices.SortFunc(flags[commonHeading], func(a, b cli.Flag) int {
		return slices.Index(common, a.Names()[0]) - slices.Index(common, b.Names()[0])
	})
	for _, heading := range append(headings, sharedCategories...) {
		if len(flags[heading]) > 0 {
			fmt.Fprintf(w, "\n%s\n", heading)
		}
		for _, flag := range flags[heading] {
			fmt.Fprintf(w, "   %s\n", flagClutter().ReplaceAllString(flag.String(), ""))
		}
	}
}

func printExample(w io.Writer, command string, e example) {
	fmt.Fprintf(w, "   # %s\n   %s\n", e.purpose, strings.TrimSpace(command+" "+e.arguments))
}
