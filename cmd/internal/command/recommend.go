package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/edit"
	"github.com/chartfit/chartfit/cmd/internal/report/advice"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
)

const diffFormat = "diff"

func recommendCommand() *cli.Command {
	return &cli.Command{
		Name:      "recommend",
		Usage:     "propose requests, limits and autoscaler settings from usage history",
		ArgsUsage: "[PATH...]",
		Flags: chartFlags(historyFlags(controlFlags(
			outputFlag(append(advice.Names(), diffFormat)...),
			&cli.BoolFlag{Name: "write", Usage: "write the changes to each release's values files"},
			&cli.StringFlag{Name: "write-to", Usage: "write one release's changes to `FILE`; with -o diff, only print the edit", TakesFile: true},
			&cli.IntFlag{Name: "top", Usage: "list only the releases at risk and the `N` largest savings; the totals cover all", DefaultText: "all"},
			newChoiceFlag("fail-on", "exit 1 if a release is in this `STATE`", verdict.AdviceFailures()...),
			profileFlag(),
			clusterFlag(),
		)...)...),
		Action: func(c *cli.Context) error {
			switch {
			case c.IsSet("write-to") && c.String("write-to") == "":
				return errors.New("--write-to needs the name of a file")
			case c.String("write-to") == "-":
				return errors.New("cannot edit -, which is not a file; name one with --write-to")
			case c.Int("top") < 0:
				return errors.New("--top must not be negative")
			}
			query := queryOf(c)
			query.Installed, query.History.Required = true, true
			return withRunner(c, query, func(r *run.Runner) error { return runRecommend(c, r) })
		},
	}
}

func runRecommend(c *cli.Context, r *run.Runner) error {
	if err := applyPolicyFlags(c, &r.Policy); err != nil {
		return err
	}
	format, file := c.String("output"), c.String("write-to")
	writes := c.Bool("write") || file != "" && format != diffFormat
	edits := writes || format == diffFormat
	if file != "" && len(r.Releases) > 1 {
		return errors.New("--write-to takes the edit of one release; pick one with --env, -n and --release, or use --write")
	}
	advised, failed, err := r.Recommend()
	if err != nil {
		return err
	}
	editor := edit.New(r)
	var unwritten []edit.Unwritten
	if edits || r.MayShareFiles() {
		if unwritten, err = editor.Resize(advised, file); err != nil {
			return err
		}
	}
	result := r.Summarize(advised, failed, detailFlags(c))
	result.Single = r.IsSingle() || len(r.Releases) == 1 && format != "json"
	result.Command, result.Top = commandLine(c), c.Int("top")
	onlyPatch := format == "values" || format == diffFormat
	if onlyPatch {
		// The patch alone would leave these unsaid.
		for _, notice := range advice.Notices(result) {
			r.Noticef("%s", notice)
		}
	}
	var failure error
	switch {
	case edits && len(r.Releases) == 1 && len(unwritten) > 0:
		failure = fmt.Errorf("%s is not changed: %w", editor.Target(), unwritten[0].Reason)
	case edits && format == diffFormat:
		failure = printDiff(c, editor)
	}
	if writes && failure == nil {
		if failure = editor.Write(); failure == nil {
			result.Edited = editor.Files()
		}
	}
	if format != diffFormat {
		if err := advice.Write(c.App.Writer, format, result, useColor(c.App.Writer)); err != nil {
			return err
		}
	}
	if failure != nil {
		return failure
	}
	if writes && !onlyPatch {
		noticeLeftOut(r, editor, unwritten)
	}
	for _, path := range result.Edited {
		r.Noticef("wrote %s", path)
	}
	if edits && len(editor.Files()) == 0 {
		r.Noticef("nothing to change in %s", editor.Target())
	}
	if reasons := verdict.FailAdvice(result, c.String("fail-on")); len(reasons) > 0 {
		r.Noticef("--fail-on %s: %s", c.String("fail-on"), strings.Join(reasons, ", "))
		return errFindings
	}
	return nil
}

func noticeLeftOut(r *run.Runner, editor *edit.Editor, unwritten []edit.Unwritten) {
	for _, left := range unwritten {
		r.Noticef("nothing is written for %s: %v", left.Release, left.Reason)
	}
	for _, held := range editor.Held() {
		r.Noticef("%s", held)
	}
}

// detailFlags are those of this run that the command for one release's detail needs too.
func detailFlags(c *cli.Context) []string {
	return shownFlags(c, func(name string) bool {
		return !slices.Contains([]string{"output", "write", "write-to", "top", "fail-on", "env", "namespace", "release", "all-namespaces"}, name)
	})
}
