package command

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run"
)

func recordCommand() *cli.Command {
	return &cli.Command{
		Name:        "record",
		Usage:       "save the releases' usage history, for use where Prometheus is out of reach",
		ArgsUsage:   "[PATH...]",
		Description: "It writes nothing if no workload had usage, and does not overwrite a file of another kind.",
		Flags:       chartFlags(prometheusFlags(&cli.StringFlag{Name: "to", Usage: "write the recording to `FILE`", TakesFile: true})...),
		Action: func(c *cli.Context) error {
			query := queryOf(c)
			query.Installed, query.History.Required, query.History.ServerOnly = true, true, true
			return withRunner(c, query, func(r *run.Runner) error {
				summary, err := r.Record(c.String("to"))
				if err == nil {
					_, err = fmt.Fprintln(c.App.Writer, report.Plain(summary))
				}
				return err
			})
		},
	}
}
