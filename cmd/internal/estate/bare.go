package estate

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// A bare chart is one that is checked by itself, and not through a release that some file declares.

// selectCharts adds each chart in each of its environments, or in those that are chosen.
func (e *Estate) selectCharts(charts []Chart, chosen []string) error {
	seen, without := map[string]bool{}, 0
	for _, chart := range charts {
		if seen[chart.Name] {
			continue
		}
		seen[chart.Name] = true
		releases, err := e.releasesOfChart(chart, chosen)
		if err != nil {
			return err
		}
		if len(releases) == 0 {
			without++
		}
		e.Releases = append(e.Releases, releases...)
	}
	switch names := strings.Join(chosen, " or "); {
	case without == 0:
	case len(e.Releases) > 0 || len(e.LeftOut) > 0:
		e.LeftOut = append(e.LeftOut, fmt.Sprintf("%s without the environment %s", report.Plural(without, "chart"), names))
	case without == 1 && e.query.Installed:
		return fmt.Errorf("%s does not have the environment %s", charts[0].Name, names)
	default:
		return fmt.Errorf("none of these charts has the environment %s", names)
	}
	return nil
}

func (e *Estate) releasesOfChart(chart Chart, chosen []string) ([]Release, error) {
	var releases []Release
	environments, partial := e.environmentsOf(chart, chosen)
	add := func(environment, label string, files ...string) error {
		r, err := e.bareRelease(e.Config, chart, environment)
		if err != nil {
			return err
		}
		r.Render.Layers = append(r.Render.Layers, fileLayers(files)...)
		r.Key, r.Environment, r.Partial = bareKey(chart, label), label, partial
		r, err = e.prepare(r)
		releases = append(releases, r)
		return err
	}
	for _, environment := range environments {
		if err := add(environment, environment); err != nil {
			return nil, err
		}
	}
	if !e.query.CIValues || len(releases) == 0 {
		return releases, nil
	}
	files, _ := fs.Glob(os.DirFS(chart.Path), "ci/*-values.yaml") // the pattern is valid
	for _, file := range files {
		releases[0].Environment = cmp.Or(releases[0].Environment, "default")
		path := filepath.Join(chart.Path, file)
		if err := safefile.Readable(workdir.Absolute(path), chart.Repository); err != nil {
			e.LeftOut = append(e.LeftOut, fmt.Sprintf("%s, which %v", workdir.Relative(path), err))
		} else if err := add("", file, path); err != nil {
			return nil, err
		}
	}
	return releases, nil
}

// environmentsOf names the environments to check a chart in, "" standing for none, and tells whether some are left out.
func (e *Estate) environmentsOf(chart Chart, chosen []string) (names []string, partial bool) {
	all := e.Config.EnvironmentsOf(e.Config.ChartFor(chart.configKey()))
	switch {
	case len(chosen) > 0 && chart.Kind == Manifests:
		return chosen, false
	case len(chosen) > 0:
		names = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(chosen, name) })
		return names, len(names) < len(all)
	case len(all) == 0 || chart.Kind == Manifests:
		return []string{""}, false
	}
	return all, false
}

func bareKey(chart Chart, environment string) string { return chart.Name + "\x00" + environment }

// bareRelease is a chart in one environment, as a configuration alone describes it.
func (e *Estate) bareRelease(c *config.Config, chart Chart, environment string) (Release, error) {
	settings, err := c.Resolve(chart.configKey(), environment)
	r := e.newRelease(chart, environment, settings)
	r.Key, r.Assumed = bareKey(chart, environment), environment == "" && c.ChartFor(chart.configKey()).IsBare()
	return r, err
}

// newRelease installs a chart with resolved settings.
func (e *Estate) newRelease(chart Chart, environment string, settings config.Environment) Release {
	r := Release{ID: ID{environment, settings.Namespace, settings.Release}, Chart: chart}
	for _, file := range settings.Cluster {
		r.Cluster = append(r.Cluster, workdir.Relative(file))
	}
	if settings.History.Recording != "" {
		settings.History.Recording = workdir.Relative(settings.History.Recording)
	}
	r.History = e.query.History.layOver(settings.History)
	o := &r.Render
	o.Release, o.Namespace, o.KubeVersion, o.APIVersions, o.Set = r.Name, r.Namespace, settings.KubeVersion, settings.APIVersions, settings.Set
	for _, file := range settings.Values {
		o.Layers = append(o.Layers, render.ValuesLayer{File: workdir.Relative(file)})
	}
	e.complete(&r)
	return r
}

// complete sets the options that follow from the chart and the run.
func (e *Estate) complete(r *Release) {
	r.Render.Repository, r.Render.Kinds, r.Render.Limits = r.Chart.Repository, e.Config.Kinds, e.query.Render.Limits
	if r.Tool == "" {
		r.IsParent = r.Chart.Kind != Manifests && e.looksForDeclared()
	}
	if r.Chart.Kind == Remote || r.Chart.Kind == Stored {
		r.Render.ShownAs = r.Chart.Name
	}
}

// otherBareReleases are the repository's charts in all their environments, selected or not.
func (e *Estate) otherBareReleases(declared []Release) ([]Release, error) {
	charts, _, err := e.configuredCharts()
	if err != nil {
		return nil, err
	}
	if _, inGit := workdir.GitRoot(e.Repository); len(e.Config.Charts) == 0 && (inGit || e.Config.Path != "") {
		paths, err := FindCharts(cmp.Or(e.Config.Folder(), e.Repository))
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			charts = append(charts, localChart(path, e.Repository))
		}
	}
	for _, r := range e.Releases {
		if !r.IsDeclared() && r.Chart.Kind != Manifests {
			charts = append(charts, r.Chart)
		}
	}
	var releases []Release
	seen := map[string]bool{}
	for _, chart := range e.withoutUsed(charts, declared, Query{}) {
		environments, _ := e.environmentsOf(chart, nil)
		for _, environment := range environments {
			r, err := e.bareRelease(e.Config, chart, environment)
			if err != nil {
				r.Skipped = err.Error()
			}
			if !seen[r.Key] {
				seen[r.Key], releases = true, append(releases, r)
			}
		}
	}
	return releases, nil
}
