package command

import (
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/rules"
)

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish", "powershell"}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the completion script for " + strings.Join(shells, ", "),
		ArgsUsage: "SHELL",
		Action: func(c *cli.Context) error {
			shell := c.Args().First()
			if c.NArg() != 1 {
				return fmt.Errorf("completion takes one of %s", strings.Join(shells, ", "))
			} else if !slices.Contains(shells, shell) {
				return fmt.Errorf("unknown shell %q%s", shell, suggest.Among(shell, shells))
			}
			script, err := completionScripts.ReadFile("completion/" + shell)
			if err == nil {
				_, err = c.App.Writer.Write(script)
			}
			return err
		},
	}
}

// completeCommand answers the scripts and Helm. Its last argument is the word being typed. It prints
// a line of "word<tab>description" for each match, then, as Helm expects, ":0" if file names may
// stand there and ":4" if not.
func completeCommand() *cli.Command {
	return &cli.Command{
		Name: "__complete", Hidden: true, SkipFlagParsing: true,
		Action: func(c *cli.Context) error {
			words := c.Args().Slice()
			if len(words) == 0 {
				words = []string{""}
			}
			typed := words[len(words)-1]
			if typed == `""` { // how Windows PowerShell passes an empty argument
				typed = ""
			}
			candidates := completions(c.App, words[:len(words)-1], typed)
			for _, candidate := range candidates {
				if strings.HasPrefix(candidate, typed) {
					fmt.Fprintln(c.App.Writer, report.PlainLines(candidate))
				}
			}
			if candidates == nil {
				fmt.Fprintln(c.App.Writer, ":0")
			} else {
				fmt.Fprintln(c.App.Writer, ":4")
			}
			return nil
		},
	}
}

// completions lists what may follow the words before, or nil where that is a path.
func completions(app *cli.App, before []string, typed string) (candidates []string) {
	if len(before) == 0 {
		for _, command := range app.VisibleCommands() {
			candidates = append(candidates, command.Name+"\t"+command.Usage)
		}
		if strings.HasPrefix(typed, "-") {
			return []string{"--help", "--version"}
		}
		return candidates
	}
	command := app.Command(before[0])
	if command == nil {
		return nil
	}
	if flag := valueFlag(command, before[len(before)-1]); flag != nil {
		return flagChoices(flag, "")
	}
	if name, _, found := strings.Cut(typed, "="); found {
		if flag := valueFlag(command, name); flag != nil {
			return flagChoices(flag, name+"=")
		}
	}
	switch {
	case strings.HasPrefix(typed, "-"):
		for _, flag := range command.VisibleFlags() {
			if documented, ok := flag.(cli.DocGenerationFlag); ok {
				candidates = append(candidates, "--"+flag.Names()[0]+"\t"+strings.ReplaceAll(documented.GetUsage(), "`", ""))
			}
		}
		return append(candidates, "--help\tshow help")
	case command.Name == "completion":
		return shells
	case command.Name == "explain":
		for _, rule := range rules.All() {
			candidates = append(candidates, rule.ID+"\t"+rule.Summary)
		}
	}
	return candidates
}

// valueFlag returns the flag that word names, if it takes a value.
func valueFlag(command *cli.Command, word string) cli.Flag {
	for _, flag := range command.Flags {
		if strings.HasPrefix(word, "-") && slices.Contains(flag.Names(), strings.TrimLeft(word, "-")) && takesValue(flag) {
			return flag
		}
	}
	return nil
}

func flagChoices(flag cli.Flag, prefix string) (choices []string) {
	if fixed, ok := flag.(choiceFlag); ok {
		for _, choice := range fixed.choices {
			choices = append(choices, prefix+choice)
		}
	}
	return choices
}
