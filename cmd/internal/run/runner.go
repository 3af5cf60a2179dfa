// Package run does a command's work on many releases: it hands jobs to workers, parses cluster facts
// once, and reads each source of history once. It knows no flags.
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Options are what a run needs besides its releases.
type Options struct {
	// Pool is nil to run jobs in this process, as tests do.
	Pool    *worker.Pool
	History HistoryOptions
	// Stdin is called when standard input is to be read.
	Stdin func() io.Reader
	// Notice tells the user something that is not a result, and Debug something that only `helm --debug` shows.
	Notice, Debug func(string)
	// Progress starts a count of finished work. It may be nil.
	Progress func(verb string, total int) Progress
}

// Progress counts finished work. Step may be called from several goroutines.
type Progress interface {
	Step()
	Clear()
}

type noProgress struct{}

func (noProgress) Step()  {}
func (noProgress) Clear() {}

// Runner is one run over an estate. Its methods are not for concurrent use, unless they say so.
type Runner struct {
	*estate.Estate
	// Settings, Policy and Rules start as the configuration has them.
	Settings rules.Settings
	Policy   recommend.Policy
	Rules    verdict.Rules
	// Explore makes lint render the branches that the given values do not reach, too.
	Explore bool

	ctx      context.Context
	options  Options
	clusters map[string]parsedCluster
	// usage is by the releases' keys.
	usage map[string]releaseUsage
	// summed holds the keys of the releases that were added up with others.
	summed map[string]bool
	// selectedBeside holds, by a release's key, a selected release of the same cluster. It is nil until it is needed.
	selectedBeside map[string]estate.Release
	// Under --live, running holds the cluster's workloads by namespace, and lookups its answers to templates.
	running  map[string][]job.Running
	lookups  map[render.LookupCall][]map[string]any
	cleanups []func()
	// unreadValues are the values files that changed since the base, and that no release reads.
	unreadValues []string
}

// Start finds the releases of a query. The caller must Close the runner.
func Start(ctx context.Context, query estate.Query, options Options) (*Runner, error) {
	if options.Progress == nil {
		options.Progress = func(string, int) Progress { return noProgress{} }
	}
	if options.Debug == nil {
		options.Debug = func(string) {}
	}
	r := &Runner{ctx: ctx, options: options, clusters: map[string]parsedCluster{}, usage: map[string]releaseUsage{}, summed: map[string]bool{}}
	if query.Live != nil {
		if err := r.options.History.findStore(&query, false); err != nil {
			return nil, err
		}
	}
	found, err := estate.Find(ctx, query, estate.Host{Stdin: options.Stdin, Notice: options.Notice, Discover: r.discover, Dependencies: r.missingDependencies})
	if err != nil {
		return nil, err
	}
	r.Estate, r.cleanups = found, []func(){found.Close}
	r.Settings, r.Policy, r.Rules = found.Config.Settings, found.Config.Sizing, verdict.RulesOf(found.Config)
	if found.Config.Path != "" {
		options.Debug("read " + found.Config.Path)
	}
	if query.Live != nil {
		r.running, r.lookups = map[string][]job.Running{}, map[render.LookupCall][]map[string]any{}
		if err := r.settleLive(); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// Close removes the run's temporary files.
func (r *Runner) Close() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
}

// Noticef tells the user something that is not a result.
func (r *Runner) Noticef(format string, args ...any) { r.options.Notice(fmt.Sprintf(format, args...)) }

func (r *Runner) discover(repository declared.Repository) (estate.Discovered, error) {
	found, err := job.Discover.Run(r.ctx, r.options.Pool, repository)
	if stopped, ok := errors.AsType[*worker.StoppedError](err); ok {
		// The file that did it is most likely a chart, which its own check then names.
		reason := fmt.Sprintf("the search for releases stopped at %s: %v", stopped.File, stopped)
		at := stoppedFinding(estate.Release{}, stopped).Location
		return estate.Discovered{Releases: []declared.Release{{Name: stopped.File, Tool: "unknown", At: at, Skipped: reason, Broken: true}}}, nil
	}
	return found, err
}

func (r *Runner) missingDependencies(releases []estate.Release) ([][]render.Dependency, error) {
	missing := make([][]render.Dependency, len(releases))
	return missing, r.Each("read", len(releases), func(i int) error {
		// A chart that cannot be read fails again when it is rendered, and is reported then.
		missing[i], _ = job.MissingDependencies.Run(r.ctx, r.options.Pool, releases[i])
		return nil
	})
}

// Subjects makes releases ready for jobs: it pulls their charts, and gives them what is known of their clusters.
func (r *Runner) Subjects(releases []estate.Release) ([]job.Subject, error) {
	subjects, err := r.subjectsWithoutLookups(releases)
	if err != nil {
		return nil, err
	}
	return subjects, r.answerOthersLookups(subjects, func(estate.Release) bool { return true })
}

// subjectsWithoutLookups spares the renders that it takes, under --live, to answer the releases that are not selected.
func (r *Runner) subjectsWithoutLookups(releases []estate.Release) ([]job.Subject, error) {
	releases = slices.Clone(releases)
	if err := r.Pull(releases); err != nil {
		return nil, err
	}
	sources, err := r.ValuesSources()
	if err != nil {
		return nil, err
	}
	subjects := make([]job.Subject, len(releases))
	for i, release := range releases {
		if release, err = r.withClusterFlags(release); err != nil {
			return nil, err
		}
		running, err := r.runningIn(release)
		if err != nil {
			return nil, err
		}
		subjects[i] = job.Subject{Release: release, Settings: r.Settings, Root: r.Repository, ValuesSources: sources, Running: running}
		if err := r.parseCluster(&subjects[i]); err != nil {
			return nil, err
		}
	}
	return subjects, nil
}

// Each calls work for the indexes below count, as many at once as there are workers. The first
// failure in that order counts, not the first in time.
func (r *Runner) Each(verb string, count int, work func(i int) error) error {
	progress := r.options.Progress(verb, count)
	defer progress.Clear()
	var group errgroup.Group
	group.SetLimit(r.options.Pool.Size())
	failures := make([]error, count)
	for i := 0; i < count && r.ctx.Err() == nil; i++ {
		group.Go(func() error {
			failures[i] = work(i)
			progress.Step()
			return nil
		})
	}
	_ = group.Wait() // it has no error of its own
	if at := slices.IndexFunc(failures, func(err error) bool { return err != nil }); at >= 0 && r.ctx.Err() == nil {
		return failures[at]
	}
	return r.ctx.Err()
}

// RefusedError says why Helm would refuse a release.
type RefusedError struct {
	Release  estate.Release
	Findings []rules.Finding
}

func (e *RefusedError) Error() string {
	first := e.Findings[0]
	message, _, _ := strings.Cut(first.Message, "\n")
	return fmt.Sprintf("%s (%s:%d)", message, first.Location.File, first.Location.Line)
}

// Do runs a job about one release, and may be called concurrently. If the release does not render
// or passes a limit, the error is a *RefusedError.
func Do[In, Out any](r *Runner, work worker.Job[In, Out], about estate.Release, input In) (Out, error) {
	r.options.Debug(fmt.Sprintf("working on %s with values %v, in the repository %s", about, about.ValuesInputs(), about.Render.Repository))
	result, err := work.Run(r.ctx, r.options.Pool, input)
	if stopped, ok := errors.AsType[*worker.StoppedError](err); ok {
		return result, &RefusedError{about, []rules.Finding{stoppedFinding(about, stopped)}}
	}
	if refusal, ok := any(result).(interface{ Refused() []rules.Finding }); ok && len(refusal.Refused()) > 0 {
		return result, &RefusedError{Release: about, Findings: refusal.Refused()}
	}
	return result, err
}

// Render prints the only release as `helm template` does.
func (r *Runner) Render(origins bool) (string, error) {
	release, err := r.One()
	if err != nil {
		return "", err
	}
	sources, err := r.ValuesSources()
	if err != nil {
		return "", err
	}
	result, err := Do(r, job.Render, release, job.RenderInput{Subject: job.Subject{Release: release, Root: r.Repository, ValuesSources: sources}, Origins: origins})
	return result.Manifests, err
}
