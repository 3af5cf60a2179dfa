package command

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
)

// flagsFirst moves a command's flags before its paths, where urfave/cli needs them. It also gives
// each flag its long name, because urfave/cli refuses -f and --values in one command line.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	if len(args) < 2 {
		return args, nil
	}
	if args[1] == "help" && len(args) > 2 && app.Command(args[2]) == nil {
		return []string{args[0], args[2]}, nil // to be told the near match
	}
	command := app.Command(args[1])
	if command == nil || command.SkipFlagParsing || len(command.Subcommands) > 0 {
		return args, nil
	}
	known := map[string]cli.Flag{}
	for _, flag := range append(slices.Clone(command.Flags), cli.HelpFlag) {
		for _, name := range flag.Names() {
			known[name] = flag
		}
	}
	var flags, paths []string
	for rest := args[2:]; len(rest) > 0; {
		word := rest[0]
		rest = rest[1:]
		if word == "--" {
			paths = append(paths, rest...)
			break
		}
		if word == "-" || !strings.HasPrefix(word, "-") {
			paths = append(paths, word)
			continue
		}
		flag, value, hasValue, err := splitFlag(word, known)
		if err != nil {
			return nil, err
		}
		if flag == cli.HelpFlag {
			return []string{args[0], args[1], "--help"}, nil
		}
		if !hasValue && takesValue(flag) {
			if len(rest) == 0 {
				return nil, fmt.Errorf("%s needs a value", word)
			}
			value, rest = rest[0], rest[1:]
		} else if !hasValue {
			value = "true"
		}
		flags = append(flags, "--"+flag.Names()[0]+"="+value)
	}
	return slices.Concat(args[:2], flags, []string{"--"}, paths), nil
}

// splitFlag reads --name, --name=value and, as Helm does, -ojson.
func splitFlag(word string, known map[string]cli.Flag) (flag cli.Flag, value string, hasValue bool, err error) {
	spelt, value, hasValue := strings.Cut(word, "=")
	if flag, ok := known[strings.TrimLeft(spelt, "-")]; ok {
		return flag, value, hasValue, nil
	}
	if flag, ok := known[word[1:2]]; ok && takesValue(flag) {
		return flag, word[2:], true, nil
	}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(known)) {
		if len(name) > 1 {
			names = append(names, "--"+name)
		}
	}
	return nil, "", false, fmt.Errorf("unknown flag %s%s", spelt, suggest.Near(spelt, names))
}

func takesValue(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && documented.TakesValue()
}
