package command

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestEachCommandsHelpOpensWithExamplesAndListsEachFlagOnce(t *testing.T) {
	app := newApp()
	for _, command := range app.VisibleCommands() {
		g := guides[command.Name]
		if len(g.examples) == 0 {
			t.Errorf("%s has no example in guides", command.Name)
			continue
		}
		for _, e := range g.examples {
			if _, err := flagsFirst(app, append([]string{"chartfit", command.Name}, strings.Fields(e.arguments)...)); err != nil {
				t.Errorf("%s %s: %v", command.Name, e.arguments, err)
			}
		}
		var help strings.Builder
		command.HelpName = command.Name
		printHelp(&help, "", command)
		var listed []string
		for line := range strings.Lines(help.String()) {
			if rest, ok := strings.CutPrefix(line, "   --"); ok {
				listed = append(listed, strings.TrimSuffix(strings.Fields(rest)[0], ","))
			}
		}
		if common := strings.Fields(g.common); len(listed) < len(common) || !slices.Equal(listed[:len(common)], common) {
			t.Errorf("%s lists %v, which does not start with %v", command.Name, listed, common)
		}
		unlisted := func(flag cli.Flag) bool { return !slices.Contains(listed, flag.Names()[0]) }
		if flags := command.VisibleFlags(); len(listed) != len(flags) || slices.ContainsFunc(flags, unlisted) {
			t.Errorf("%s has %d flags, and lists %v", command.Name, len(flags), listed)
		}
	}
}
