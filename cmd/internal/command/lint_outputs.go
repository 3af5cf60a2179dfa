package command

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// destination is one -o FORMAT[=FILE]. Its file is empty for stdout.
type destination struct{ format, file string }

func destinationsFlag() cli.Flag {
	return choiceFlag{&cli.StringSliceFlag{
		Name: "output", Aliases: []string{"o"}, KeepSpace: true,
		Usage: "print as `FORMAT`, or save with FORMAT=FILE: " + strings.Join(report.LintFormats.Names(), ", "),
	}, report.LintFormats.Names()}
}

// destinationsOf reads the -o flags, and checks them before any work is done. Stdout comes first.
func destinationsOf(c *cli.Context, e *estate.Estate, baseline string) ([]destination, error) {
	all, stdoutIsSet := []destination{{format: report.Text}}, false
	for _, word := range c.StringSlice("output") {
		format, file, toFile := strings.Cut(word, "=")
		switch {
		case !toFile && strings.Contains(format, "."):
			return nil, fmt.Errorf("-o takes a format; to write a file, give -o FORMAT=%s", format)
		case !slices.Contains(report.LintFormats.Names(), format):
			return nil, fmt.Errorf("unknown format %q%s", format, suggest.Among(format, report.LintFormats.Names()))
		case toFile && file == "":
			return nil, fmt.Errorf("-o %s needs a file name after the =", word)
		case !toFile && stdoutIsSet && format != all[0].format:
			return nil, fmt.Errorf("only one format can go to stdout; write the other to a file with -o %s=FILE", format)
		case !toFile:
			all[0].format, stdoutIsSet = format, true
		case slices.ContainsFunc(all[1:], func(d destination) bool { return workdir.Absolute(d.file) == workdir.Absolute(file) }):
			return nil, fmt.Errorf("two formats cannot both go to %s", file)
		case e.Reads(file) || baseline != "" && workdir.Real(file) == workdir.Real(baseline):
			return nil, fmt.Errorf("-o %s would overwrite %s, which is one of the inputs", word, file)
		default:
			if _, err := safefile.Resolve(file, safefile.Confine(file, e.Repository)); err != nil {
				return nil, err
			}
			all = append(all, destination{format, file})
		}
	}
	return all, nil
}

func (to destination) write(c *cli.Context, result *report.Report, repository string) error {
	if to.file == "" {
		if to.format == "gitlab" { // it has no place for them
			for _, skipped := range result.Skipped {
				noticef(c, "skipped %s", skipped)
			}
		}
		return report.LintFormats.Write(c.App.Writer, to.format, result, useColor(c.App.Writer))
	}
	var data bytes.Buffer
	if err := report.LintFormats.Write(&data, to.format, result, false); err != nil {
		return err
	}
	return safefile.Write(to.file, data.Bytes(), safefile.Confine(to.file, repository))
}
