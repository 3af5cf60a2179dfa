package estate

import (
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// maxDiscoveries bounds how often a chart that had to be pulled may name another that must be.
const maxDiscoveries = 5

// discoverWithCharts runs discovery again for as long as it wants charts that can be had: those that
// print Applications, and those that hold a release's values files.
func (e *Estate) discoverWithCharts(repository declared.Repository, configured []Release) (found Discovered, err error) {
	known := map[declared.Chart]Chart{}
	for _, r := range slices.Concat(configured, e.describedCharts()) {
		chart := declared.Chart{Path: r.Chart.Path}
		if r.Chart.Kind == Remote {
			chart = chartAt(r.Chart.Name, r.Chart.Remote.Version)
		}
		if r.isCheckable() {
			known[chart] = r.Chart
			repository.Configured = append(repository.Configured, declared.Release{
				Name: r.Name, Namespace: r.Namespace, Environment: r.Environment, At: r.Declared, Chart: chart, Render: r.Render,
			})
		}
	}
	repository.Located = e.located
	for round := 1; ; round++ {
		if found, err = e.Discover(repository); err != nil || round == maxDiscoveries {
			return found, err
		}
		if err := e.locate(found.Wanted, known); err != nil || len(e.located) == len(repository.Located) {
			return found, err
		}
		repository.Located = e.located
	}
}

// locate adds to located those of the charts that can be had, with their dependencies.
func (e *Estate) locate(charts []declared.Chart, known map[declared.Chart]Chart) error {
	charts = slices.DeleteFunc(charts, func(chart declared.Chart) bool {
		return slices.ContainsFunc(e.located, func(l declared.Located) bool { return l.Chart == chart })
	})
	releases := make([]Release, len(charts))
	for i, chart := range charts {
		r, isKnown := Release{Declared: render.Location{File: "."}}, false
		if r.Chart, isKnown = known[chart]; !isKnown {
			r.Chart, _, r.Skipped = e.chartOfDeclared(chart)
		}
		e.complete(&r)
		releases[i] = r
	}
	err := e.fetch(releases)
	for i, r := range releases {
		if r.Skipped == "" {
			e.located = append(e.located, declared.Located{
				Chart: charts[i], Path: r.Chart.Path, ShownAs: r.Render.ShownAs, Repository: r.Chart.Repository, Dependencies: r.Render.Dependencies,
			})
		}
	}
	return err
}

// describedCharts are the releases that `charts` gives values or environments for.
func (e *Estate) describedCharts() (releases []Release) {
	charts, _, _ := e.configuredCharts() // the selection reports a fault in them
	for _, chart := range charts {
		environments, _ := e.environmentsOf(chart, nil)
		for _, environment := range environments {
			if r, err := e.bareRelease(e.Config, chart, environment); err == nil && !r.Assumed {
				r.Declared = render.Location{File: r.MetadataFile(), Line: 1, Column: 1}
				releases = append(releases, r)
			}
		}
	}
	return releases
}
