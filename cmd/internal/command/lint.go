package command

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/output"
)

func init() { register(lintCommand) }

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "check charts, or rendered manifests on stdin with -",
		ArgsUsage: "[PATH...]",
		Flags: chartFlags(
			clusterFlag(),
			outputFlag(output.Names()...),
			failOnFlag(),
		),
		Action: action(runLint),
	}
}

func runLint(s *session) error {
	targets, err := s.lintTargets()
	if err != nil {
		return err
	}
	report, err := s.lint(targets)
	if err != nil {
		return err
	}
	if err := output.Write(s.stdout, s.flags.String("output"), report, useColor(s.stdout)); err != nil {
		return err
	}
	if slices.ContainsFunc(report.Findings, func(f output.Finding) bool { return s.fails(f.Severity) }) {
		return errFindings
	}
	return nil
}

// lintTargets resolves lint's arguments to each chart in each of its environments.
func (s *session) lintTargets() ([]target, error) {
	arguments := s.flags.Args().Slice()
	if len(arguments) == 0 {
		arguments = []string{"."}
	}
	var targets []target
	for _, argument := range arguments {
		charts, err := s.resolveCharts(argument)
		if err != nil {
			return nil, err
		}
		for _, chart := range charts {
			t, err := s.newTarget(chart)
			if err != nil {
				return nil, err
			}
			targets = append(targets, t)
		}
	}
	return targets, nil
}
