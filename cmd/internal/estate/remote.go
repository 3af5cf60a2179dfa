package estate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// downloads are a run's remote charts. Each gets its path at once, and is pulled only when it is needed.
type downloads struct {
	store *remote.Store
	// repositories are Helm's, once they are needed.
	repositories []remote.Repository
	// dependencies are by the path of the chart that lacks them.
	dependencies map[string]*dependencies
	// noticed is true once the user is told the flags that would bring the rest.
	noticed bool
}

func (e *Estate) store() *remote.Store {
	if e.downloads.store == nil {
		e.downloads.store = &remote.Store{Helm: remote.Helm{PlainHTTP: e.query.PlainHTTP}, Cache: e.query.ChartCache}
		e.cleanups = append(e.cleanups, e.downloads.store.Close)
	}
	return e.downloads.store
}

// helmRepository finds the URL that `helm repo add` has stored under a name. It is empty if there is none.
func (e *Estate) helmRepository(name string) (url string, err error) {
	if e.downloads.repositories == nil {
		known, err := e.store().Helm.Repositories(e.ctx)
		if err != nil {
			return "", err
		}
		e.downloads.repositories = append([]remote.Repository{}, known...)
	}
	if i := slices.IndexFunc(e.downloads.repositories, func(r remote.Repository) bool { return r.Name == name }); i >= 0 {
		url = e.downloads.repositories[i].URL
	}
	return url, nil
}

func mayBeRemote(argument string) bool {
	return remote.IsURL(argument) || remote.MayBeInRepository(argument) && !workdir.Exists(argument)
}

// checkVersion refuses a --version that would be ignored, or would apply to several charts.
func (e *Estate) checkVersion() error {
	local := func(argument string) bool { return !mayBeRemote(argument) }
	if e.query.Version != "" && len(slices.DeleteFunc(slices.Clone(e.query.Paths), local)) != 1 {
		return errors.New("--version needs exactly one remote chart, such as oci://registry.example/shop or repository/shop")
	}
	return nil
}

// resolveRemote turns an argument for which mayBeRemote holds into a chart.
func (e *Estate) resolveRemote(reference string) ([]Chart, error) {
	if !remote.IsURL(reference) {
		if err := e.checkRepository(reference); err != nil {
			return nil, err
		}
	}
	wanted := remote.Chart{Reference: reference, Fresh: true}
	wanted.Version = cmp.Or(e.query.Version, e.Config.ChartFor(wanted.Name()).Version)
	chart, err := e.reserve(wanted)
	return []Chart{chart}, err
}

// checkRepository tells a chart of one of Helm's repositories from a mistyped path.
func (e *Estate) checkRepository(reference string) error {
	repository, _, _ := strings.Cut(reference, "/")
	switch url, err := e.helmRepository(repository); {
	case url != "":
		return nil
	case workdir.Exists(repository):
		return fmt.Errorf("no chart at %s: no such file or directory", reference)
	case err != nil:
		return fmt.Errorf("no chart at %s: no such file or directory, and %w", reference, err)
	}
	return fmt.Errorf("no chart at %s: no such file or directory, and no Helm repository %s (helm repo add)", reference, repository)
}

// configuredRemote resolves a remote chart that only the configuration names, or gives the flag that
// it needs. Whoever can change the repository chooses its URL, so the command line has to allow the
// host. The URL of a Helm repository is the user's own choice.
func (e *Estate) configuredRemote(entry config.Chart) (chart Chart, needs string, err error) {
	wanted := remote.Chart{Reference: entry.Path, Version: entry.Version}
	chart = Chart{Kind: Remote, Name: wanted.Name(), Remote: wanted}
	if !remote.IsURL(entry.Path) {
		if err := e.checkRepository(entry.Path); err != nil {
			return chart, "", fmt.Errorf("%s: %w", e.Config.Path, err)
		}
	} else if !slices.Contains(e.query.PullFrom, wanted.Host()) {
		return chart, "--pull-from " + wanted.Host(), nil
	}
	chart, err = e.reserve(wanted)
	return chart, "", err
}

// reserve gives a remote chart the path that Pull will write.
func (e *Estate) reserve(chart remote.Chart) (Chart, error) {
	place, err := e.store().Reserve(chart)
	return Chart{Kind: Remote, Path: place.Path, Name: chart.Name(), Repository: place.Root, Remote: chart}, err
}

// Pull downloads the releases' remote charts and dependencies. A declared release whose chart cannot
// be had becomes skipped, so that it stops no other.
func (e *Estate) Pull(releases []Release) error {
	if err := e.fetch(releases); err != nil {
		return err
	}
	e.noticeNeeds(releases)
	return e.ctx.Err()
}

func (e *Estate) fetch(releases []Release) error {
	var charts []remote.Chart
	for _, r := range releases {
		if r.Chart.Kind == Remote && r.isCheckable() {
			charts = append(charts, r.Chart.Remote)
		}
	}
	failures := e.pullAll(charts)
	for i, r := range releases {
		if err := failures[r.Chart.Remote]; err != nil && r.Selected && !r.IsDeclared() {
			return err
		} else if err != nil {
			releases[i].Skipped = err.Error()
		} else if r.Chart.Remote.Git != "" && r.isCheckable() && !workdir.Exists(filepath.Join(r.Chart.Path, "Chart.yaml")) {
			releases[i].Skipped = r.Chart.Name + " is not a Helm chart"
		}
	}
	return e.addDependencies(releases, true)
}

// DryRunPull skips the releases that Pull would skip because a flag is missing. It contacts no server.
func (e *Estate) DryRunPull(releases []Release) error {
	err := e.addDependencies(releases, false)
	e.noticeNeeds(releases)
	return err
}

func (r Release) isCheckable() bool { return r.Skipped == "" && r.Broken == "" }

// pullsAtOnce keeps a server from being flooded.
const pullsAtOnce = 8

// pullAll pulls each chart once, and returns the failures.
func (e *Estate) pullAll(charts []remote.Chart) map[remote.Chart]error {
	var group errgroup.Group
	group.SetLimit(pullsAtOnce)
	store, outcomes := e.store(), map[remote.Chart]*error{}
	for _, chart := range charts {
		if outcomes[chart] == nil {
			outcome := new(error)
			outcomes[chart] = outcome
			group.Go(func() error {
				*outcome = store.Pull(e.ctx, chart)
				return nil
			})
		}
	}
	_ = group.Wait() // each chart has an outcome of its own
	failures := map[remote.Chart]error{}
	for chart, outcome := range outcomes {
		failures[chart] = *outcome
	}
	return failures
}
