// Package flux finds the HelmReleases of a Flux repository, by following its Kustomizations from each cluster's folder.
package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
)

// Tool is the declared.Release.Tool of what Find returns.
const Tool = "Flux"

const (
	helmGroup      = "helm.toolkit.fluxcd.io"
	kustomizeGroup = "kustomize.toolkit.fluxcd.io"
	sourceGroup    = "source.toolkit.fluxcd.io"
	operatorGroup  = "fluxcd.controlplane.io"
	// bootstrapName is what Flux calls the Kustomization and the source with which a cluster starts.
	bootstrapName = "flux-system"
)

// kinds are those that bear on a release.
var kinds = []string{
	"HelmRelease", "Kustomization", "ConfigMap", "Secret", "ResourceSet",
	"HelmRepository", "GitRepository", "OCIRepository", "Bucket", "HelmChart", "ArtifactGenerator",
}

type finder struct {
	repo    *declared.Repository
	builder *kustomize.Builder
	// files are those that speak of Flux.
	files []declared.File
	// includers gives, for a file or folder, the folders whose kustomization lists it as a resource.
	includers map[string][]string
	// usedElsewhere holds the variables that something other than a release or a Kustomization reads.
	usedElsewhere map[string]bool
	sources       map[reference][]*object
	// followed counts the Kustomizations that have been followed.
	followed int
}

// Find returns the releases of every cluster, and an entry with a reason for all that may hold one and cannot be read.
func Find(repo *declared.Repository) []declared.Release {
	groups := []string{helmGroup, kustomizeGroup, sourceGroup, operatorGroup}
	f := &finder{repo: repo, files: repo.Search(append(groups, "HelmRelease")...), usedElsewhere: map[string]bool{}}
	releases := misnamed(f.files)
	f.files = slices.DeleteFunc(f.files, func(file declared.File) bool {
		return !slices.ContainsFunc(groups, func(group string) bool { return strings.Contains(file.Source.Text, group) })
	})
	if len(f.files) == 0 {
		return releases
	}
	f.builder = kustomize.NewBuilder(repo, kinds...)
	f.builder.Read = f.noteVariables
	clusters := f.clusters()
	if len(clusters) == 0 {
		clusters = f.looseFolders()
	}
	for _, c := range clusters {
		if len(repo.ValuesSources) > 0 {
			c.follow() // again, now that it has the name by which its files are supplied
		}
		releases = append(releases, c.releases()...)
	}
	return slices.Concat(releases, f.unreached(clusters), f.unusedOverlays(clusters))
}

// documentID is a document of a file.
type documentID struct {
	file     string
	document int
}

func documentOf(origin kustomize.Origin) documentID {
	return documentID{origin.Place.File, origin.Place.Document}
}

// documents visits each document of Flux's files.
func (f *finder) documents(visit func(documentID, declared.Document)) {
	for _, file := range f.files {
		for _, document := range file.Documents {
			visit(documentID{f.repo.Resolve(file.Path), document.Index}, document)
		}
	}
}

// namesChart tells a whole HelmRelease from a patch of one.
func namesChart(d declared.Document) bool {
	return d.Is(helmGroup, "HelmRelease") && (d.Node("spec", "chart", "spec", "sourceRef") != nil && d.Node("spec", "chart", "spec", "chart") != nil ||
		d.Node("spec", "chartRef", "kind") != nil)
}

// locate gives the place of what an origin writes at a path, or of the nearest thing in its file.
func (f *finder) locate(origin kustomize.Origin, path ...string) render.Location {
	place, documents := origin.Place, f.repo.File(origin.Place.File).Documents
	if place.Document >= len(documents) {
		return render.Location{File: place.File, Line: 1, Column: 1}
	}
	if place.InString {
		path = nil
	}
	return documents[place.Document].At(place.At.Child(path...)...)
}

// within reports whether a path from the root is a folder or lies below it.
func within(folder, name string) bool {
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// fromRoot cleans a path in a source, which cannot climb out of it.
func fromRoot(name string) string { return cmp.Or(strings.TrimPrefix(path.Clean("/"+name), "/"), ".") }
