package command

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run"
)

func doctorCommand() *cli.Command {
	flags := slices.DeleteFunc(chartFlags(), func(flag cli.Flag) bool {
		return !slices.Contains([]string{"config", "no-config", "kube-context", "kubeconfig", "prometheus-service"}, flag.Names()[0])
	})
	return &cli.Command{
		Name:  "doctor",
		Usage: "check that a Prometheus has the metrics that the advice needs",
		Flags: append(flags, prometheusFlags(
			&cli.BoolFlag{Name: "live", Usage: "find and check the Prometheus of the kubeconfig's cluster"},
			&cli.StringFlag{Name: "namespace", Aliases: []string{"n"}, Usage: "look only at `NAMESPACE` (default: all)"},
			&cli.StringFlag{Name: "env", Usage: "check the server that .chartfit.yaml gives for the environment `NAME`"},
			outputFlag(report.DiagnosisFormats.Names()...),
		)...),
		Action: runDoctor,
	}
}

func runDoctor(c *cli.Context) error {
	if c.NArg() > 0 {
		return errors.New("doctor takes no argument; give the server with --prometheus URL, or find it with --live")
	}
	options, err := historyOptions(c)
	if err != nil {
		return err
	}
	options.Missing = errors.New("doctor needs --prometheus URL or --live")
	query := queryOf(c)
	query.History.Required, query.History.ServerOnly, query.Environments = true, true, []string{c.String("env")}
	if query.Render.Namespace == "" {
		query.Render.Namespace = query.HelmNamespace // Helm keeps -n for itself
	}
	if query.Live, err = connect(c, func(text string) { noticef(c, "%s", text) }); err != nil {
		return err
	}
	diagnosis, err := run.Diagnose(c.Context, query, options)
	if err != nil {
		return err
	}
	if err := report.DiagnosisFormats.Write(c.App.Writer, c.String("output"), diagnosis, useColor(c.App.Writer)); err != nil || diagnosis.Names != "" {
		return err
	}
	return errFindings
}
