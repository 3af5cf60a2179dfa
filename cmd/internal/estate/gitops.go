package estate

import (
	"cmp"
	"context"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/gitbase"
)

// Discovered is what the files of deployment tools declare.
type Discovered struct {
	Releases []declared.Release
	// Unsearched says, a phrase each, which files could not be looked into.
	Unsearched []string
	// Configurations are all of chartfit's own that the repository holds.
	Configurations []string
	// Wanted are the charts that must be at hand to find all of them.
	Wanted []declared.Chart
}

// RemotesOf names a checkout's git remotes, without their credentials. The result is not nil.
func RemotesOf(ctx context.Context, repository string) []string {
	names := []string{}
	for _, url := range gitbase.Remotes(ctx, repository) {
		names = append(names, declared.RepositoryName(url))
	}
	return names
}

// discoveredReleases are those that the files of Argo CD, Flux and helmfile declare, and that the configured ones print.
func (e *Estate) discoveredReleases(configured []Release, files Files) ([]Release, error) {
	if e.remotes == nil {
		e.remotes = RemotesOf(e.ctx, e.Repository)
	}
	repository := declared.Repository{Root: e.Repository, Remotes: slices.Concat(e.remotes, e.Config.Remotes), Contents: files, Limits: e.query.Render.Limits}
	var err error
	if repository.ValuesSources, err = e.ValuesSources(); err != nil {
		return nil, err
	}
	found, err := e.discoverWithCharts(repository, configured)
	if err != nil {
		return nil, err
	}
	e.unsearched, e.configurations = found.Unsearched, found.Configurations
	releases := make([]Release, len(found.Releases))
	for i, d := range found.Releases {
		settings, err := e.Config.ResolveEnvironment(d.Environment)
		if err != nil {
			return nil, err
		}
		chart, needs, skipped := e.chartOfDeclared(d.Chart)
		r := e.newRelease(chart, d.Environment, settings)
		r.IsParent = d.IsParent
		if d.Skipped == "" {
			r.Needs = needs
		}
		r.Name, r.Namespace, r.Tool, r.Declared, r.Reads, r.Skipped = d.Name, d.Namespace, d.Tool, d.At, d.Reads, cmp.Or(d.Skipped, skipped)
		r.MayRead, r.Placeholders, r.PostRender, r.SkippedGist = d.MayRead, d.Placeholders, d.PostRender, d.SkippedGist
		if d.Broken {
			r.Broken, r.Skipped = d.Skipped, ""
		}
		o := d.Render
		o.Release, o.Namespace, o.KubeVersion = cmp.Or(o.Release, d.Name), cmp.Or(o.Namespace, d.Namespace), cmp.Or(o.KubeVersion, settings.KubeVersion)
		o.APIVersions, o.Contents = slices.Concat(settings.APIVersions, o.APIVersions), nil
		o.Layers, o.ValuesFiles = slices.Concat(o.Layers, fileLayers(o.ValuesFiles)), nil
		r.Render = o
		e.complete(&r)
		releases[i] = r
	}
	return releases, nil
}
