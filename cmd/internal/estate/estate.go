// Package estate finds the releases that a command line means, with a file for each source of them.
package estate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// Estate is the releases that a query selects, and the repository around them.
type Estate struct {
	// Releases are those that are selected, skipped ones too.
	Releases []Release
	// LeftOut says, a phrase each, what the selection leaves out.
	LeftOut []string
	// Unreached counts those of LeftOut that were asked for, and could not be had.
	Unreached int
	// Whole is true if Releases are all that the configuration covers.
	Whole bool
	// Config is empty if there is none.
	Config *config.Config
	// Repository is that of the paths given, or of the working directory.
	Repository string

	query Query
	// unsearched and configurations are as in Discovered.
	unsearched, configurations []string
	// unreadConfigurations are those that cannot be read, once the user has been told.
	unreadConfigurations []string
	live                 liveState
	// located are the charts that discovery has asked for.
	located []declared.Located
	*resources
}

// Host is what finding releases needs of the program around it.
type Host struct {
	// Stdin is called when standard input is to be read.
	Stdin func() io.Reader
	// Notice tells the user something that is not a result.
	Notice func(string)
	// Discover reads the files of deployment tools, in a worker.
	Discover func(declared.Repository) (Discovered, error)
	// Dependencies lists, in workers, the remote dependencies that each release's chart lacks.
	Dependencies func([]Release) ([][]render.Dependency, error)
}

// resources are what an estate shares with its past at --base.
type resources struct {
	Host
	ctx context.Context
	// checkout is the work tree, even for the estate at --base, whose Repository is a temporary folder.
	checkout string
	// pipes hold what was read from stdin and other pipes, by the name that workers know it by.
	pipes     map[string][]byte
	downloads downloads
	// found holds the declared releases of each repository, as its files are on disk.
	found map[string][]Release
	// remotes are the checkout's git remotes, once they are needed.
	remotes []string
	// storedCharts is the folder of the charts that were read from a cluster.
	storedCharts string
	cleanups     []func()
}

// Find resolves a query. The caller must Close the estate.
func Find(ctx context.Context, query Query, host Host) (*Estate, error) {
	e := &Estate{query: query, resources: &resources{Host: host, ctx: ctx, pipes: map[string][]byte{}, found: map[string][]Release{}}}
	find := e.selectReleases
	if query.Live != nil {
		find = e.selectLive
	}
	for _, step := range []func() error{e.takeNames, e.checkVersion, e.loadConfig, e.checkChartSources, find, e.leaveOutUntracked} {
		if err := step(); err != nil {
			e.Close()
			return nil, err
		}
	}
	return e, nil
}

// Query is what the estate was found by.
func (e *Estate) Query() Query { return e.query }

// Reload takes in an edit of the files that declare the releases.
func (e *Estate) Reload() error {
	delete(e.found, e.Repository)
	all, err := e.Everything(nil)
	e.Releases = slices.DeleteFunc(all, func(r Release) bool { return !r.Selected })
	return err
}

// Close removes what was pulled or laid out.
func (e *Estate) Close() {
	for _, cleanup := range slices.Backward(e.cleanups) {
		cleanup()
	}
}

func (r *resources) noticef(format string, args ...any) { r.Notice(fmt.Sprintf(format, args...)) }

// Everything finds all the releases of the repository, selected or not. files, if any, replace those on disk.
func (e *Estate) Everything(files Files) ([]Release, error) {
	if e.live.installed {
		return slices.Clone(e.Releases), nil
	}
	declared, err := e.declaredReleases(files)
	if err != nil {
		return nil, err
	}
	var all []Release
	selected, partial := map[string]bool{}, map[string]bool{}
	for _, r := range e.Releases {
		selected[r.Key], partial[r.Key] = true, r.Partial
		if !r.IsDeclared() {
			all = append(all, r)
		}
	}
	for _, r := range declared {
		r.Partial = partial[r.Key]
		if selected[r.Key] {
			if r, err = e.prepare(r); err != nil {
				return nil, err
			}
		}
		all = append(all, r)
	}
	others, err := e.otherBareReleases(declared)
	for _, r := range others {
		if !selected[r.Key] {
			all = append(all, r)
		}
	}
	return all, err
}

// loadConfig sets the run's repository and its one configuration.
func (e *Estate) loadConfig() (err error) {
	start := commonFolder(e.query.Paths)
	e.Repository, e.Config = workdir.Repository(start, start), &config.Config{}
	e.checkout = e.Repository
	path, repository := e.query.ConfigFile, e.Repository
	switch {
	case e.query.NoConfig && path != "":
		return errors.New("--config and --no-config contradict each other")
	case path != "":
		repository = workdir.Repository(path, path)
	case !e.query.NoConfig:
		path, _ = config.Find(start, repository)
	}
	if path != "" {
		e.Config, err = config.Load(workdir.Relative(path), repository)
	}
	return err
}

// commonFolder is the nearest folder that holds all the paths, or else the working directory.
func commonFolder(paths []string) string {
	common := ""
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		folder := workdir.Absolute(path)
		if !info.IsDir() {
			folder = filepath.Dir(folder)
		}
		if common == "" {
			common = folder
		}
		for !workdir.Holds(common, folder) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return workdir.Absolute(common)
}

// declaredReleases are those of the configuration and of deployment tools, with no flags laid over them.
func (e *Estate) declaredReleases(files Files) ([]Release, error) {
	if found, ok := e.found[e.Repository]; ok && len(files) == 0 {
		return found, nil
	}
	found, err := e.configuredReleases(files)
	if err != nil {
		return nil, err
	}
	// If no tool declares anything on disk, an edit of values cannot change that, so the search is not repeated.
	known, searched := e.found[e.Repository]
	if !searched || slices.ContainsFunc(known, func(r Release) bool { return r.Tool != "" }) {
		discovered, err := e.discoveredReleases(found, files)
		if err != nil {
			return nil, err
		}
		found = append(found, discovered...)
	}
	namesakes := map[string]int{}
	for i, r := range found {
		key := fmt.Sprintf("%q", []string{r.Tool, r.Environment, r.Namespace, r.Name})
		found[i].Key = fmt.Sprint(key, namesakes[key])
		namesakes[key]++
	}
	if len(files) == 0 {
		e.found[e.Repository] = found
	}
	return found, nil
}
