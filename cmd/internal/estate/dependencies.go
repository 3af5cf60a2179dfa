package estate

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/render"
)

// dependencies are those that a chart's charts/ folder lacks.
type dependencies struct {
	// found are those that can be had, with their paths. pulls are the remote ones among them.
	found []render.Dependency
	pulls []remote.Chart
	// lacking says why one cannot be had, and needs what would bring it.
	lacking string
	needs   []Need
}

// addDependencies gives each release what `helm dependency build` would, and writes nothing into its
// chart. A bare chart that lacks one is left for the render to report. Without pull, it only skips what it could not supply.
func (e *Estate) addDependencies(releases []Release, pull bool) error {
	mayGet := len(e.query.PullFrom) > 0 || len(e.chartSources()) > 0
	mayLack := func(r Release) bool {
		isUnpacked := r.Chart.Kind == Folder || r.Chart.Remote.Git != "" && pull
		return isUnpacked && r.isCheckable() && (r.IsDeclared() || mayGet) && len(r.Render.Dependencies) == 0
	}
	if err := e.findDependencies(slices.DeleteFunc(slices.Clone(releases), func(r Release) bool { return !mayLack(r) })); err != nil {
		return err
	}
	var pulls []remote.Chart
	for _, r := range releases {
		if d := e.downloads.dependencies[r.Chart.Path]; mayLack(r) && pull && d.lacking == "" {
			pulls = append(pulls, d.pulls...)
		}
	}
	failures := e.pullAll(pulls)
	for i, r := range releases {
		if !mayLack(r) {
			continue
		}
		d := e.downloads.dependencies[r.Chart.Path]
		lacking := d.lacking
		for _, chart := range d.pulls {
			if err := failures[chart]; err != nil && !r.IsDeclared() && r.Selected {
				return fmt.Errorf("%s: %w", r, err)
			} else if err != nil {
				lacking = err.Error()
			}
		}
		if r.IsDeclared() {
			releases[i].Skipped, releases[i].Needs = lacking, d.needs
		}
		if lacking == "" && pull {
			releases[i].Render.Dependencies = d.found
		}
	}
	return nil
}

// mappedDependencies lists the paths in chart sources that stand in for a release's dependencies.
func (e *Estate) mappedDependencies(r Release) (paths []string, err error) {
	if r.Chart.Kind != Folder || len(e.query.ChartSources)+len(e.Config.ChartSources) == 0 {
		return nil, nil
	}
	if err := e.findDependencies([]Release{r}); err != nil {
		return nil, err
	}
	for _, dependency := range e.downloads.dependencies[r.Chart.Path].found {
		if !filepath.IsAbs(dependency.Path) {
			paths = append(paths, dependency.Path)
		}
	}
	return paths, nil
}

// findDependencies asks once for each chart, and again where a folder stands in, which may lack some in its turn.
func (e *Estate) findDependencies(releases []Release) error {
	if e.downloads.dependencies == nil {
		e.downloads.dependencies = map[string]*dependencies{}
	}
	var asked []Release
	for _, r := range releases {
		if e.downloads.dependencies[r.Chart.Path] == nil {
			e.downloads.dependencies[r.Chart.Path] = &dependencies{}
			asked = append(asked, Release{Chart: r.Chart, Render: render.Options{Repository: r.Chart.Repository, Limits: e.query.Render.Limits}})
		}
	}
	for len(asked) > 0 {
		missing, err := e.Dependencies(asked)
		if err != nil {
			return err
		}
		var again []Release
		for i, r := range asked {
			d, before := e.downloads.dependencies[r.Chart.Path], len(r.Render.Dependencies)
			for _, wanted := range missing[i] {
				isKnown := func(known render.Dependency) bool { known.Path = ""; return known == wanted }
				if !slices.ContainsFunc(d.found, isKnown) && e.resolveDependency(d, wanted) == Folder {
					r.Render.Dependencies = append(r.Render.Dependencies, d.found[len(d.found)-1])
				}
			}
			if len(r.Render.Dependencies) > before && d.lacking == "" {
				again = append(again, r)
			}
		}
		asked = again
	}
	return nil
}

// resolveDependency notes where a dependency comes from, and returns its kind if it can be had.
func (e *Estate) resolveDependency(d *dependencies, wanted render.Dependency) ChartKind {
	chart, needs, skipped := e.chartOfDeclared(chartIn(wanted.Repository, wanted.Name, wanted.Version))
	if skipped != "" {
		d.lacking, d.needs = cmp.Or(d.lacking, skipped), append(d.needs, needs...)
		if len(needs) > 0 && needs[0].Host != "" {
			d.lacking = "its chart's dependencies need --pull-from " + strings.Join(Hosts(d.needs), ",")
		}
		return ""
	}
	wanted.Path = chart.Path
	d.found = append(d.found, wanted)
	if chart.Kind == Remote {
		d.pulls = append(d.pulls, chart.Remote)
	}
	return chart.Kind
}
