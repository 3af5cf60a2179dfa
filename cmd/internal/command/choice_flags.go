package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/rules"
)

// choiceFlag is a flag with a fixed set of values, which completion offers.
type choiceFlag struct {
	documentedFlag
	choices []string
}

type documentedFlag interface {
	cli.DocGenerationFlag
	cli.ActionableFlag
	cli.CategorizableFlag
	cli.RequiredFlag
}

// newChoiceFlag makes a flag whose default is the first choice.
func newChoiceFlag(name, usage string, choices ...string) cli.Flag {
	flag := &cli.StringFlag{
		Name: name, Value: choices[0], Usage: usage + ": " + strings.Join(choices, ", "),
		Action: func(_ *cli.Context, value string) error {
			if !slices.Contains(choices, value) {
				return fmt.Errorf("unknown value %q for --%s%s", value, name, suggest.Among(value, choices))
			}
			return nil
		},
	}
	if name == "output" {
		flag.Aliases = []string{"o"}
	}
	return choiceFlag{flag, choices}
}

func outputFlag(formats ...string) cli.Flag {
	return newChoiceFlag("output", "print as `FORMAT`", formats...)
}

func failOnFlag() cli.Flag {
	return newChoiceFlag("fail-on", "exit 1 for a finding of this `SEVERITY` or above", "error", "warning", "note", "never")
}

// failsAt tells the severities that reach --fail-on.
func failsAt(c *cli.Context) func(rules.Severity) bool {
	least := rules.Severity(c.String("fail-on"))
	return func(severity rules.Severity) bool {
		return least != "never" && report.GravestFirst(severity, least) <= 0
	}
}

// runOnlyChoiceActions hides a command's other flags, which have no Action, while urfave/cli runs the
// flags' actions. It compares each flag with every other by a regular expression, which takes milliseconds.
func runOnlyChoiceActions(command *cli.Command) {
	var all []cli.Flag
	before, action := command.Before, command.Action
	command.Before = func(c *cli.Context) (err error) {
		if before != nil {
			err = before(c)
		}
		all = command.Flags
		command.Flags = slices.DeleteFunc(slices.Clone(all), func(flag cli.Flag) bool {
			_, isChoice := flag.(choiceFlag)
			return !isChoice
		})
		return err
	}
	command.Action = func(c *cli.Context) error {
		command.Flags = all
		return action(c)
	}
}
