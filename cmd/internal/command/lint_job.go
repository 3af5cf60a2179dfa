package command

import (
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/chartfit/chartfit/cmd/internal/output"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/rules"
)

type lintInput struct {
	Target target
}

type lintResult struct {
	Findings []rules.Finding
}

var lintJob = worker.Define("lint", func(input lintInput) (lintResult, error) {
	chart, err := input.Target.load()
	if err != nil {
		return lintResult{}, err
	}
	facts, err := input.Target.facts()
	if err != nil {
		return lintResult{}, err
	}
	release := chart.Render()
	return lintResult{Findings: redacted(release, rules.Check(release, facts))}, nil
})

// lint checks the targets and returns their findings, with fingerprints, in the order of the targets.
func (s *session) lint(targets []target) (*output.Report, error) {
	results := make([]lintResult, len(targets))
	var group errgroup.Group
	for i, t := range targets {
		group.Go(func() (err error) {
			results[i], err = lintJob.Run(s.ctx, s.pool, lintInput{Target: t})
			if stopped, ok := errors.AsType[*worker.StoppedError](err); ok {
				results[i].Findings = []rules.Finding{stoppedFinding(t, stopped)}
			} else if err != nil {
				return fmt.Errorf("%s: %w", t, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	report := &output.Report{Version: programVersion(), Root: checkoutRoot(), Fails: s.fails}
	for i, t := range targets {
		report.Charts = append(report.Charts, output.Chart{Path: t.Name})
		for _, finding := range results[i].Findings {
			report.Findings = append(report.Findings, output.Finding{Finding: finding, Chart: t.Name, ValuesFile: t.lastValuesFile()})
		}
	}
	return report, nil
}
