package estate

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// otherConfigurations are those of the repository that this run does not use.
func (e *Estate) otherConfigurations() []string {
	return slices.DeleteFunc(slices.Clone(e.configurations), func(file string) bool {
		return e.Config.Path != "" && workdir.Real(file) == workdir.Real(e.Config.Path)
	})
}

// noteConfigurationsBelow names those that a run of the whole folder would seem to cover.
func (e *Estate) noteConfigurationsBelow() {
	for _, file := range e.otherConfigurations() {
		if folder := path.Dir(file); len(e.query.Paths) == 0 && !e.query.NoConfig && folder != "." && workdir.Holds(".", folder) {
			e.LeftOut = append(e.LeftOut, fmt.Sprintf("what %s lists: run chartfit in %s too", file, folder))
		}
	}
}

// WithNeighbours is Everything, and the releases of the repository's other configurations. No run
// selects those, but they may read a file that it edits.
func (e *Estate) WithNeighbours(files Files) ([]Release, error) {
	all, err := e.Everything(files)
	for _, file := range e.otherConfigurations() {
		releases, err := e.releasesConfiguredIn(file, files)
		if err != nil && len(files) == 0 && !slices.Contains(e.unreadConfigurations, file) {
			e.unreadConfigurations = append(e.unreadConfigurations, file)
			e.noticef("no edit is tried in the releases of %s, which cannot be read: %v", file, err)
		}
		for i, r := range releases {
			r.Key, r.Environment = fmt.Sprint(file, "#", i), cmp.Or(r.Environment, path.Base(workdir.Absolute(path.Dir(file))))
			all = append(all, r)
		}
	}
	return all, err
}

func (e *Estate) releasesConfiguredIn(file string, files Files) ([]Release, error) {
	loaded, err := config.Load(file, e.Repository)
	if err != nil {
		return nil, err
	}
	other := &Estate{Config: loaded, Repository: e.Repository, resources: e.resources}
	other.query.ChartSources, other.query.Render.Limits = e.query.ChartSources, e.query.Render.Limits
	declared, err := other.configuredReleases(files)
	if err != nil {
		return nil, err
	}
	bare, err := other.otherBareReleases(declared)
	return append(declared, slices.DeleteFunc(bare, func(r Release) bool { return r.Assumed })...), err
}
