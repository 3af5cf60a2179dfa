package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
)

// Init writes a first configuration for the working directory.
func Init(ctx context.Context, pool *worker.Pool, limits render.Limits, notice func(string)) error {
	here := workdir.Absolute(".")
	if path, exists := config.Find(here, here); exists {
		return fmt.Errorf("%s exists already", workdir.Relative(path))
	}
	found, err := survey(ctx, pool, limits)
	if err != nil {
		return err
	}
	if err := safefile.Write(config.Name, config.Starter(found), here); err != nil {
		return err
	}
	if above, exists := config.Find(workdir.Absolute(".."), workdir.Repository(".", ".")); exists {
		notice("in this folder chartfit will no longer read " + workdir.Relative(above))
	}
	holds := "with " + report.Plural(len(found.Charts), "chart")
	if len(found.Tools) > 0 {
		holds = "without the releases that " + strings.Join(found.Tools, " or ") + " declares, which each run finds"
	}
	notice(fmt.Sprintf("wrote %s %s; read it, then run `chartfit lint`", config.Name, holds))
	return nil
}

func survey(ctx context.Context, pool *worker.Pool, limits render.Limits) (config.Survey, error) {
	charts, err := estate.FindCharts(".")
	if err != nil {
		return config.Survey{}, err
	}
	root := workdir.Repository(".", ".")
	repository := declared.Repository{Root: root, Remotes: estate.RemotesOf(ctx, root), Limits: limits}
	found, err := job.Survey.Run(ctx, pool, job.SurveyInput{Repository: repository, Charts: charts})
	if stopped, ok := errors.AsType[*worker.StoppedError](err); ok {
		err = fmt.Errorf("the search for releases stopped at %s: %w", stopped.File, err)
	}
	return found, err
}
