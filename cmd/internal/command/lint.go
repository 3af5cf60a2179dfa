package command

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/edit"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

func lintCommand() *cli.Command {
	return &cli.Command{
		Name:      "lint",
		Usage:     "check releases and charts for what would fail to render, install or run",
		ArgsUsage: "[PATH... | -]",
		Flags: chartFlags(historyFlags(
			destinationsFlag(),
			failOnFlag(),
			&cli.BoolFlag{Name: "fail-on-skipped", Usage: "exit 1 if a release, or under --base a changed values file, was not checked"},
			&cli.BoolFlag{Name: "fix", Usage: "apply the automatic fixes, and report what is left"},
			&cli.BoolFlag{Name: "dry-run", Usage: "with --fix, only print the edits as a diff"},
			clusterFlag(),
			baseFlag("report only the findings that are new since the git branch or commit `REF`"),
			&cli.BoolFlag{Name: "tracked", Usage: "check only the charts and releases that git tracks, as a pre-commit hook should"},
			profileFlag(),
			excludeFlag(),
			&cli.BoolFlag{Name: "explore", Usage: "also render with other values, to check the branches that yours leave off"},
			&cli.BoolFlag{Name: "ci-values", Usage: "also check each chart with each of its ci/*-values.yaml files"},
			&cli.StringFlag{Name: "baseline", Usage: "accept the known findings that `FILE` lists", TakesFile: true},
			&cli.BoolFlag{Name: "update-baseline", Usage: "write the current findings to the baseline"},
		)...),
		Before: checkLintFlags,
		Action: func(c *cli.Context) error {
			query := queryOf(c)
			query.Tracked, query.MayBeEmpty = c.Bool("tracked"), c.Bool("tracked")
			return withRunner(c, query, func(r *run.Runner) error { return runLint(c, r) })
		},
	}
}

func checkLintFlags(c *cli.Context) error {
	switch {
	case c.Bool("dry-run") && !c.Bool("fix"):
		return errors.New("--dry-run goes with --fix; lint alone changes nothing")
	case c.Bool("dry-run") && c.Bool("update-baseline"):
		return errors.New("--dry-run changes nothing, so it cannot go with --update-baseline")
	case c.Bool("fix") && slices.Contains(c.Args().Slice(), "-"):
		return errors.New("--fix edits a chart's files, so it cannot fix manifests on stdin")
	case c.IsSet("base") && c.Bool("update-baseline"):
		return errors.New("--update-baseline needs every chart, so it cannot go with --base")
	}
	return nil
}

func runLint(c *cli.Context, r *run.Runner) error {
	if err := applyPolicyFlags(c, &r.Policy); err != nil {
		return err
	}
	r.Explore = c.Bool("explore")
	known, err := r.OpenBaseline(c.String("baseline"), c.Bool("update-baseline"))
	if err != nil {
		return err
	}
	destinations, err := destinationsOf(c, r.Estate, known.Path)
	if err != nil {
		return err
	}
	base, err := openBase(c, r)
	if base != nil {
		err = r.NarrowTo(base)
	}
	if err != nil {
		return err
	}
	result, err := r.Lint()
	if err == nil && c.Bool("fix") {
		result, err = fix(c, r, result)
	}
	var atBase map[string]bool
	if err == nil && base != nil {
		atBase, err = r.KnownAt(base, result)
	}
	if err != nil {
		return err
	}
	if err := r.ApplyBaseline(known, result); err != nil {
		return err
	}
	result.Drop(atBase)
	result.Fold()
	result.Version, result.Root, result.Fails = programVersion(), workdir.CheckoutRoot(), failsAt(c)
	result.FailsOnSkipped = c.Bool("fail-on-skipped") && len(result.Unchecked)+r.Unreached > 0
	for _, to := range destinations {
		if to.file == "" && c.Bool("dry-run") {
			continue // the diff stands there
		}
		if err := to.write(c, result.Report, r.Repository); err != nil {
			return err
		}
	}
	if result.Failed() {
		return errFindings
	}
	return nil
}

// fix makes the edits that it can, and returns the verdict that then holds.
func fix(c *cli.Context, r *run.Runner, before *verdict.Verdict) (*verdict.Verdict, error) {
	editor := edit.New(r)
	fixed, err := editor.Fix(before.Findings)
	switch {
	case err != nil:
		return nil, err
	case len(fixed) == 0:
		r.Noticef("nothing was fixed")
		return before, nil
	case c.Bool("dry-run"):
		r.Noticef("--fix would fix %s", report.Plural(len(fixed), "finding"))
		return before, printDiff(c, editor)
	}
	if err := editor.Write(); err != nil {
		return nil, err
	}
	for _, finding := range fixed {
		r.Noticef("fixed %s at %s:%d", finding.Rule, finding.Location.File, finding.Location.Line)
	}
	if err := r.Reload(); err != nil {
		return nil, err
	}
	return r.Lint()
}
