// Package argo finds the Helm releases that Argo CD's Applications and ApplicationSets declare,
// whether they stand in files or a chart prints them.
package argo

import (
	"fmt"
	"path"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// Tool is the Tool of each release that Find returns.
const Tool = "Argo CD"

const (
	group           = "argoproj.io"
	kindApplication = "Application"
	kindSet         = "ApplicationSet"
)

// Bounds on what declarations may grow to.
const (
	maxDepth    = 16
	maxParents  = 2000
	maxReleases = 20_000
)

// release is a declared.Release with what is known of it only here.
type release struct {
	declared.Release
	// parent is the release whose chart printed it.
	parent *release
	// undeclared is true for a chart that prints Applications, and that nothing declares.
	undeclared bool
	// failed is true if it is skipped for a fault in its values or its parent's.
	failed bool
	// tooDeep is true for a root whose descendants have passed maxDepth.
	tooDeep bool
	// deployedFrom is the file that it is deployed from.
	deployedFrom string
	// builtFrom is that of its manifest.
	builtFrom string
	// distinctions are texts that may tell it from a release of the same name in another cluster, best first.
	distinctions []string
	// inline is where its Application could hold values, if it has none.
	inline *render.ValuesLayer
	// values are its layers merged, once it is rendered as a parent.
	values string
}

type finder struct {
	repo    *declared.Repository
	builder *kustomize.Builder
	// deployedAsItIs and deployedChanged hold the folders that Applications deploy, without and with changes of their own.
	deployedAsItIs, deployedChanged map[string]bool
	// prints holds, by path, whether a chart's templates name Applications.
	prints map[string]bool
	// overlaid counts, by folder, the manifests that kustomize builds there.
	overlaid map[string]int
	// parents and releases count towards the bounds.
	parents, releases int
}

// Find lists the repository's releases. Those that cannot be checked say why.
func Find(repo *declared.Repository) []declared.Release {
	f := &finder{
		repo: repo, builder: kustomize.NewBuilder(repo, kindApplication, kindSet), prints: map[string]bool{}, overlaid: map[string]int{},
		deployedAsItIs: map[string]bool{}, deployedChanged: map[string]bool{},
	}
	all := f.withDescendants(f.fromFiles())
	var configured []*release
	for _, entry := range repo.Configured {
		parent := &release{Release: entry}
		configured = append(append(configured, parent), f.descendants(parent)...)
	}
	all = append(all, configured...)
	all = append(all, f.fromUndeclaredCharts(all)...)
	all = withoutRepeats(slices.DeleteFunc(all, func(r *release) bool { return r.Tool != Tool }))
	tellApart(all)
	f.addOwnLayers(all)

	found := make([]declared.Release, len(all))
	for i, r := range all {
		found[i] = r.Release
		found[i].Reads = declared.SortedSet(r.Reads)
	}
	return found
}

var namesApplication = lazy.Regexp(`\bkind["']?\s*:\s*["']?Application(Set)?\b`)

// fromFiles reads the Applications and ApplicationSets that stand in the repository's files.
func (f *finder) fromFiles() (found []*release) {
	var manifests []manifest
	for _, file := range f.repo.Search(group + "/") {
		before := len(manifests)
		for _, document := range file.Documents {
			manifests = append(manifests, f.manifestsIn(document)...)
		}
		if file.Err != nil && len(namesApplication().FindAllString(file.Source.Text, -1)) > len(manifests)-before {
			r := unchecked(path.Base(file.Path), file.Source.At(0, 0), file.Err.Error())
			r.Broken = !declared.IsTemplate(file.Source.Text)
			found = append(found, r)
		}
	}
	manifests, unbuilt := f.withOverlays(manifests)
	found = append(found, unbuilt...)
	f.inheritFromFolders(manifests)
	for _, m := range manifests {
		found = append(found, f.releasesOf(m)...)
	}
	found = slices.DeleteFunc(found, f.isUndeployed)
	tellApart(found)
	return found
}

func (f *finder) releasesOf(m manifest) (found []*release) {
	if f.releases > maxReleases {
		return nil // the one that passed the bound has said so
	}
	switch {
	case m.text("metadata", "name") == "":
		found = []*release{m.skipped("it has no name")}
	case m.kind() == kindSet:
		found = f.fromSet(m)
	case m.kind() == kindApplication:
		found = f.fromApplication(m)
	default:
		found = []*release{m.release().markBroken(fmt.Sprintf("its kind is %q, and not %s", m.kind(), kindApplication))}
	}
	if f.releases += len(found); f.releases > maxReleases {
		return []*release{m.skipped(fmt.Sprintf("it takes the repository above %d releases, and no more are read", maxReleases))}
	}
	return found
}

func (f *finder) withDescendants(releases []*release) (all []*release) {
	for _, r := range releases {
		if r.Skipped == "" && f.repeatsAncestor(r) {
			continue
		}
		all = append(append(all, r), f.descendants(r)...)
	}
	return all
}

func unchecked(name string, at render.Location, reason string) *release {
	return &release{Release: declared.Release{Name: name, Tool: Tool, At: at, Reads: []string{at.File}, Skipped: reason}}
}

// withoutRepeats keeps one of the releases that are reached twice, as through an Application and the configuration.
func withoutRepeats(releases []*release) []*release {
	seen := map[string]bool{}
	return slices.DeleteFunc(releases, func(r *release) bool {
		key := fmt.Sprint(r.Environment, r.Namespace, r.Name, r.At, r.Chart, r.Skipped, r.distinctions, r.Render.Layers, r.Render.Set, r.Render.SetString)
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

// addOwnLayers gives a place for edits to each release that shares all its values with others: the
// values.yaml of a chart that only it uses, or else its Application.
func (f *finder) addOwnLayers(releases []*release) {
	// A chart from elsewhere may be a published copy of the one of its name here.
	readers, isRemote := map[string]int{}, map[string]bool{}
	place := func(l render.ValuesLayer) string { return fmt.Sprint(l.File, l.Document, l.At, l.Inside) }
	for _, r := range releases {
		readers[r.Chart.Path]++
		isRemote[path.Base(r.Chart.Name)] = true
		for _, layer := range r.Render.Layers {
			readers[place(layer)]++
		}
	}
	for _, r := range releases {
		layers := r.Render.Layers
		isOwn := func(l render.ValuesLayer) bool { return !l.ReadOnly && len(l.Key) == 0 && readers[place(l)] == 1 }
		defaults := path.Join(r.Chart.Path, "values.yaml")
		switch {
		case r.Skipped != "" || slices.ContainsFunc(layers, isOwn):
		case r.Chart.Path != "" && readers[r.Chart.Path] == 1 && (r.inline == nil || !isRemote[path.Base(r.Chart.Path)]) && f.repo.Exists(defaults) &&
			!slices.ContainsFunc(layers, func(l render.ValuesLayer) bool { return len(l.Key) == 0 }):
			r.Render.Layers = slices.Insert(layers, 0, render.ValuesLayer{File: defaults, Values: noValues})
		case r.inline != nil:
			parameters := slices.IndexFunc(layers, func(l render.ValuesLayer) bool { return len(l.Key) > 0 })
			if parameters < 0 {
				parameters = len(layers)
			}
			r.Render.Layers = slices.Insert(layers, parameters, *r.inline)
		}
	}
}

// noValues are the Values of a layer that is only a place to add keys.
const noValues = "{}\n"
