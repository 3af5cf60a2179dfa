package command

import (
	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run"
)

func releasesCommand() *cli.Command {
	return &cli.Command{
		Name:      "releases",
		Usage:     "list the releases of the repository, and which cannot be checked",
		ArgsUsage: "[PATH...]",
		Flags:     chartFlags(outputFlag(report.ListFormats.Names()...)),
		Action: func(c *cli.Context) error {
			return withRunner(c, queryOf(c), func(r *run.Runner) error {
				list, err := r.List()
				if err != nil {
					return err
				}
				return report.ListFormats.Write(c.App.Writer, c.String("output"), list, useColor(c.App.Writer))
			})
		},
	}
}
