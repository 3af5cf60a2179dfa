package command

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/run"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:  "init",
		Usage: "write a " + config.Name + " for the working directory",
		Description: "It lists the charts that no Argo CD, Flux or helmfile file uses, with an environment for each file such as\n" +
			"values-prod.yaml. It leaves out fixtures, samples and encrypted files.",
		Flags:  append([]cli.Flag{&cli.BoolFlag{Name: "schema", Usage: "print the file's JSON Schema instead"}}, limitFlags()...),
		Action: runInit,
	}
}

func runInit(c *cli.Context) error {
	if c.NArg() > 0 {
		return errors.New("init takes no argument; run it in the folder that is to hold the file")
	}
	if c.Bool("schema") {
		_, err := c.App.Writer.Write(config.Schema)
		return err
	}
	pool, err := poolOf(c)
	if err != nil {
		return err
	}
	defer pool.Close()
	return run.Init(c.Context, pool, queryOf(c).Render.Limits, func(text string) { noticef(c, "%s", text) })
}
