package command

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run"
)

// withRunner finds the releases of a query, and hands them to a command's work.
func withRunner(c *cli.Context, query estate.Query, work func(*run.Runner) error) error {
	pool, err := poolOf(c)
	if err != nil {
		return err
	}
	defer pool.Close()
	history, err := historyOptions(c)
	if err != nil {
		return err
	}
	var noticed sync.Map // what holds for many releases is said once
	notice := func(text string) {
		if _, again := noticed.LoadOrStore(text, true); !again {
			noticef(c, "%s", text)
		}
	}
	if query.Live, err = connect(c, notice); err != nil {
		return err
	} else if c.Bool("all-namespaces") {
		query.HelmNamespace = ""
	}
	runner, err := run.Start(c.Context, query, run.Options{
		Pool: pool, History: history, Notice: notice,
		Progress: func(verb string, total int) run.Progress { return startProgress(c.App.ErrWriter, verb, total) },
		Debug: func(text string) {
			if debug := os.Getenv("HELM_DEBUG"); debug == "true" || debug == "1" {
				notice("debug: " + text)
			}
		},
		Stdin: func() io.Reader {
			if isTerminal(c.App.Reader) {
				notice("reading from the terminal; end with Ctrl-D, or pipe the input in")
			}
			return c.App.Reader
		},
	})
	if err != nil {
		return err
	}
	defer runner.Close()
	err = work(runner)
	if refused, ok := errors.AsType[*run.RefusedError](err); ok {
		return printRefusal(c, refused)
	}
	return err
}
