package command

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/run"
)

func renderCommand() *cli.Command {
	return &cli.Command{
		Name:      "render",
		Usage:     "print the manifests of a chart or a release, as helm template does",
		ArgsUsage: "CHART",
		Flags:     chartFlags(&cli.BoolFlag{Name: "origins", Usage: "add the file and line that each field comes from"}),
		Action: func(c *cli.Context) error {
			if c.NArg() > 1 || c.NArg() == 0 && !c.IsSet("release") {
				return fmt.Errorf("render takes one chart, or --release NAME; see `%s --help`", c.Command.HelpName)
			}
			query := queryOf(c)
			query.Installed = true
			return withRunner(c, query, func(r *run.Runner) error {
				manifests, err := r.Render(c.Bool("origins"))
				if err != nil {
					return err
				}
				return printExact(c, manifests)
			})
		},
	}
}
