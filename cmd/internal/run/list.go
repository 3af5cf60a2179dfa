package run

import (
	"cmp"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/render"
)

// List describes the selected releases, each with the name and namespace that Helm would give it.
func (r *Runner) List() (*report.List, error) {
	if err := r.DryRunPull(r.Releases); err != nil {
		return nil, err
	}
	var unnamed []estate.Release
	for _, release := range r.Releases {
		if release.Name == "" {
			unnamed = append(unnamed, release)
		}
	}
	names, err := job.ChartNames.Run(r.ctx, r.options.Pool, unnamed)
	if err != nil {
		return nil, err
	}
	r.noticeAssumed()
	list := &report.List{LeftOut: r.LeftOut}
	for _, release := range r.Releases {
		if release.Name == "" {
			release.Name, names = names[0], names[1:]
		}
		if installed := release.Installation; installed != nil { // no file declares it
			if release.Declared = (render.Location{}); installed.Chart == "" {
				release.Chart.Name = ""
			}
		}
		list.Releases = append(list.Releases, report.Listed{
			Release: report.Release{Environment: release.Environment, Namespace: release.InstalledIn(), Name: release.Name},
			Chart:   release.Chart.Name, Version: release.Chart.Remote.Version, Tool: release.Tool, Layers: release.Render.Layers,
			Declared: release.Declared, Placeholders: sourcesOf(release), Skipped: cmp.Or(release.Skipped, release.Broken),
		})
	}
	return list, nil
}

// noticeAssumed warns a repository that installs with scripts that its values files go unread.
func (r *Runner) noticeAssumed() {
	if r.KnowsNoRelease() {
		r.Noticef("nothing here declares a release, so each chart is taken with its defaults; " +
			"if you install with values files, list them under `releases` in .chartfit.yaml")
	}
}

func sourcesOf(release estate.Release) (sources []string) {
	for _, placeholder := range release.Placeholders {
		sources = append(sources, placeholder.Source)
	}
	return sources
}
