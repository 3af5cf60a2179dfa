// Package declared holds what the readers of Argo CD, Flux and helmfile files share: a bounded view
// of the repository, and the releases that they find in it. All of it runs in a worker.
package declared

import "github.com/chartfit/chartfit/render"

// Release is a release as a deployment tool's files declare it. It is plain data. Its paths start at
// the working directory and have forward slashes, as in a render.Location.
type Release struct {
	Name, Namespace, Environment string
	// Tool is "Argo CD", "Flux" or "helmfile".
	Tool string
	// At is the Application, HelmRelease or helmfile entry.
	At    render.Location
	Chart Chart
	// Render holds the values and the other inputs that the declaration gives.
	Render render.Options
	// Reads are the files and folders that it is worked out from, besides its chart and its layers' files.
	Reads []string
	// MayRead are the files and folders in which any values may be its own, if its layers could not be
	// worked out. No size is changed there, since no edit can be proven in this release.
	MayRead []string
	// Placeholders are the sources of values that the repository does not hold.
	Placeholders []Placeholder
	// PostRender holds kustomizations with no resources, which are applied in turn to the rendered objects.
	PostRender []string
	// IsParent is true if the Applications that it prints have been read.
	IsParent bool
	// Skipped says why it cannot be checked.
	Skipped string
	// SkippedGist, if set, is Skipped without names, for a summary of the releases that are skipped alike.
	SkippedGist string
	// Broken is true if the tool itself would fail for that reason, as on a values file that is not there.
	Broken bool
}

// Chart is a chart in the repository, or one from elsewhere.
type Chart struct {
	// Path is the chart's folder or archive, if the repository holds it.
	Path string
	// URL is the Helm repository, OCI registry path or git repository that holds a chart from elsewhere.
	// Alias is the name under which the declaration knows it, if any.
	URL, Alias string
	// Git is true if URL is a git repository. Name is then a folder in it, and Version a revision.
	Git           bool
	Name, Version string
}
