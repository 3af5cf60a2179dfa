package estate

import (
	"fmt"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// configuredCharts are those that `charts` lists. notAllowed has a phrase for each remote one that needs a flag.
func (e *Estate) configuredCharts() (charts []Chart, notAllowed []string, err error) {
	for _, entry := range e.Config.Charts {
		if entry.IsRemote() {
			chart, needs, err := e.configuredRemote(entry)
			if err != nil {
				return nil, nil, err
			} else if needs != "" {
				notAllowed = append(notAllowed, fmt.Sprintf("%s, which needs %s", chart.Name, needs))
			} else {
				charts = append(charts, chart)
			}
			continue
		}
		path, err := e.Config.LocateChart(entry)
		if err != nil {
			return nil, nil, err
		}
		found, err := e.resolveCharts(workdir.Relative(path))
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", e.Config.Path, err)
		}
		charts = append(charts, found...)
	}
	return charts, notAllowed, nil
}

// configuredReleases are those that `releases` lists.
func (e *Estate) configuredReleases(files Files) ([]Release, error) {
	var releases []Release
	for i, entry := range e.Config.Releases {
		chart, skipped, err := e.chartOfRelease(entry.ChartEntry())
		if err != nil {
			return nil, err
		}
		resolved, err := e.Config.ResolveRelease(i, chart.configKey())
		if err != nil {
			return nil, err
		}
		r := e.newRelease(chart, entry.Environment, resolved.Environment)
		r.Declared, r.Skipped, r.Render.SetString = resolved.At, skipped, entry.SetString
		if skipped != "" && chart.Remote.Host() != "" {
			r.Needs = []Need{{Host: chart.Remote.Host()}}
		}
		for n, layer := range resolved.Layers {
			layer.File = workdir.Relative(layer.File)
			if !layer.Optional {
				r.Required = append(r.Required, n)
			} else if files[layer.File] == nil && !workdir.Exists(layer.File) {
				layer.Values = "{}" // it stays, as a place for an edit and as an input of --base
			}
			r.Render.Layers = append(r.Render.Layers, layer.ValuesLayer)
		}
		releases = append(releases, r)
	}
	return releases, nil
}

// chartOfRelease leaves a chart that is missing for the render to report, so that it stops no other release.
func (e *Estate) chartOfRelease(entry config.Chart) (chart Chart, skipped string, err error) {
	if !entry.IsRemote() {
		path, err := e.Config.Locate(entry.Path)
		return localChart(path, workdir.Repository(path, e.Config.Folder())), "", err
	}
	if chart, isMapped, skipped := e.fromSource(chartAt(entry.Path, entry.Version)); isMapped {
		return chart, skipped, nil
	}
	switch chart, needs, err := e.configuredRemote(entry); {
	case err != nil:
		return chart, err.Error(), nil //nolint:nilerr // a repository that this machine lacks stops no other release
	case needs != "":
		return chart, "its chart needs " + needs, nil
	default:
		return chart, "", nil
	}
}
