// Package command is chartfit's command line, with a file for each command.
package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/cmd/internal/worker"
)

const (
	exitOK          = 0
	exitFindings    = 1
	exitFailure     = 2
	exitInterrupted = 130
)

// timeToStop is how long a command has to clean up after a signal.
const timeToStop = 5 * time.Second

// errFindings ends a command with exitFindings, once it has printed them.
var errFindings = errors.New("there are findings")

// version is set by the linker in a release.
var version string

// Main runs a command line, whose first word is the program, and returns the exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	go job.WarmUp()
	worker.ServeIfAsked()
	// With $PWD, the working directory may be spelt through a link, from where ".." leads somewhere else.
	_ = os.Unsetenv("PWD")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		stop() // a second signal ends the program at once
		time.Sleep(timeToStop)
		os.Exit(exitInterrupted)
	})()

	app := newApp()
	app.Reader, app.Writer, app.ErrWriter = stdin, stdout, stderr
	args, err := flagsFirst(app, args)
	if err == nil {
		err = app.RunContext(ctx, args)
	}
	switch {
	case err == nil:
		return exitOK
	case errors.Is(err, errFindings):
		return exitFindings
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "chartfit: interrupted")
		return exitInterrupted
	default:
		fmt.Fprintln(stderr, "chartfit:", report.PlainLines(err.Error()))
		return exitFailure
	}
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "chartfit",
		HelpName:                  "chartfit",
		Usage:                     "check Helm releases before they are deployed, and size them from Prometheus history",
		Version:                   programVersion(),
		DisableSliceFlagSeparator: true, // a comma in --set is Helm's to parse
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              usageError,
		Action:                    unknownCommand,
		Commands: []*cli.Command{
			lintCommand(), recommendCommand(), capacityCommand(), releasesCommand(), renderCommand(), recordCommand(),
			doctorCommand(), explainCommand(), initCommand(), completionCommand(), completeCommand(),
		},
	}
	if isPlugin() {
		app.HelpName = "helm chartfit"
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // a chart may be called "help"
		runOnlyChoiceActions(command)
	}
	return app
}

func usageError(c *cli.Context, err error, inCommand bool) error {
	if !inCommand {
		return errors.New("flags go after the command, as in `chartfit lint -f prod.yaml`; see `chartfit --help`")
	}
	// Go's flag package spells flags with one dash, and does not say what it expected.
	message := strings.Replace(err.Error(), " for flag -", " for --", 1)
	for _, flag := range c.Command.Flags {
		if _, ok := flag.(*cli.DurationFlag); ok {
			name := "--" + flag.Names()[0]
			message = strings.Replace(message, name+": parse error", name+": expected a duration such as 30s", 1)
		}
	}
	message = strings.Replace(message, ": parse error", ": expected a number", 1)
	return fmt.Errorf("%s; see `%s --help`", message, c.Command.HelpName)
}

func unknownCommand(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowAppHelp(c)
	}
	if c.Args().First() == "version" { // as Helm's users will try
		cli.ShowVersion(c)
		return nil
	}
	var names []string
	for _, command := range c.App.VisibleCommands() {
		names = append(names, command.Name)
	}
	return fmt.Errorf("unknown command %q%s", c.Args().First(), suggest.Among(c.Args().First(), names))
}

func programVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "dev")
	}
	return cmp.Or(version, "dev")
}

// isPlugin reports whether Helm started the program.
func isPlugin() bool { return os.Getenv("HELM_PLUGIN_DIR") != "" }
