package command

import (
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/chartfit/chartfit/cmd/internal/edit"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run"
)

// printRefusal says on stderr why a release does not render, and returns the error that ends the command.
func printRefusal(c *cli.Context, refused *run.RefusedError) error {
	shown := make([]report.Finding, len(refused.Findings))
	for i, finding := range refused.Findings {
		shown[i] = report.Finding{Finding: finding, Chart: refused.Release.Chart.Name}
	}
	if err := report.WriteFindings(c.App.ErrWriter, shown, useColor(c.App.ErrWriter)); err != nil {
		return err
	}
	return errFindings
}

// noticef tells the user something that is not a result.
func noticef(c *cli.Context, format string, args ...any) {
	fmt.Fprintln(c.App.ErrWriter, "chartfit:", report.PlainLines(fmt.Sprintf(format, args...)))
}

// printExact writes text that a program may read, and makes it safe only for a terminal.
func printExact(c *cli.Context, text string) error {
	if isTerminal(c.App.Writer) {
		text = report.PlainLines(text)
	}
	_, err := io.WriteString(c.App.Writer, text)
	return err
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// useColor reports whether what is written to w may be coloured.
func useColor(w io.Writer) bool {
	return isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

func printDiff(c *cli.Context, editor *edit.Editor) error {
	diff, err := editor.Diff()
	if err != nil {
		return err
	}
	return printExact(c, diff)
}
