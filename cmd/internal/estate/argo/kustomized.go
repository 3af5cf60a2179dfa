package argo

import (
	"fmt"
	"path"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
)

// withOverlays replaces the manifests that kustomize changes with what it builds from them.
func (f *finder) withOverlays(manifests []manifest) (all []manifest, unbuilt []*release) {
	place := func(file string, document int) string { return fmt.Sprint(file, "#", document) }
	builder, used := kustomize.NewBuilder(f.repo, kindApplication, kindSet), map[string]bool{}
	for _, folder := range f.overlays(manifests) {
		result := builder.Build(folder, kustomize.Overlay{})
		if len(result.Sources) > 0 && result.Err != nil {
			at := render.Location{File: kustomize.File(folder), Line: 1, Column: 1}
			r := unchecked("Applications of "+folder, at, "kustomize does not build them: "+result.Err.Error())
			r.Reads, r.MayRead, unbuilt = append(r.Reads, result.Reads...), result.Reads, append(unbuilt, r)
		}
		origins := slices.Clone(result.Sources)
		for _, object := range result.Objects {
			origins = append(origins, object.Origins...)
			if isManifest(object.Text("apiVersion"), object.Text("kind")) {
				f.overlaid[folder]++
				all = append(all, manifest{fields: object.Value, origin: kustomized{f.repo, object, folder}, reads: object.Reads})
			}
		}
		for _, origin := range origins {
			used[place(origin.Place.File, origin.Place.Document)] = true
		}
	}
	for _, m := range manifests {
		if document := m.origin.(inFile).document; !used[place(document.Source.Path, document.Index)] {
			all = append(all, m)
		}
	}
	return all, unbuilt
}

// overlays lists the kustomizations to build. Of those that an Application deploys or that no other
// includes, they are the ones that change Applications, or share them with another.
func (f *finder) overlays(manifests []manifest) []string {
	if len(manifests) == 0 {
		return nil
	}
	hasManifests, deployed := map[string]bool{}, map[string]bool{}
	for _, m := range manifests {
		hasManifests[m.origin.(inFile).document.Source.Path] = true
		var app application
		_ = declared.Convert(m.fields, &app) // what can be read of it will do
		for _, s := range app.sources() {
			if s.Path != "" && f.repo.Holds(s.RepoURL, s.Path) {
				deployed[f.repo.Path(s.Path)] = true
			}
		}
	}
	folders := kustomize.Folders(f.repo.Files())
	outlines, included := map[string]kustomize.Outline{}, map[string]bool{}
	for _, folder := range folders {
		outlines[folder] = kustomize.OutlineOf(f.repo, folder)
		for _, name := range outlines[folder].Includes {
			included[name] = true
		}
	}
	// filesOf holds the files of manifests that each outermost kustomization builds, and builders counts those for each file.
	filesOf, builders, changes := map[string][]string{}, map[string]int{}, map[string]bool{}
	for _, top := range folders {
		if included[top] && !deployed[top] {
			continue
		}
		seen := map[string]bool{}
		for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
			next := queue[0]
			if seen[next] {
				continue
			}
			seen[next] = true
			queue = append(queue, outlines[next].Includes...)
			changes[top] = changes[top] || outlines[next].Changes
			if hasManifests[next] {
				filesOf[top] = append(filesOf[top], next)
				builders[next]++
			}
		}
	}
	return slices.DeleteFunc(folders, func(top string) bool {
		return !slices.ContainsFunc(filesOf[top], func(file string) bool { return changes[top] || builders[file] > 1 })
	})
}

// kustomized is the origin of a manifest that kustomize built from a folder.
type kustomized struct {
	repo   *declared.Repository
	object kustomize.Object
	folder string
}

func (o kustomized) locate(field render.Path) render.Location {
	base := o.object.Origins[0].Place
	if documents := o.repo.File(base.File).Documents; base.Document < len(documents) {
		return documents[base.Document].At(base.At.Child(field...)...)
	}
	return render.Location{File: base.File, Line: 1, Column: 1}
}

// split shares the values among the resource and its patches. A patch replaces a string or a list whole.
func (o kustomized) split(s valuesField, values map[string]any) []render.ValuesLayer {
	var candidates []render.ValuesLayer
	isWhole := s.inString || len(s.key) > 0 || slices.Contains(s.field, "sources")
	for _, origin := range o.object.Origins {
		below, ok := origin.Below(s.field...)
		if !ok || below.Node == nil && (isWhole || len(below.Place.Key) > 0) {
			continue
		}
		layer := below.Place
		if isWhole && len(layer.Key) == 0 {
			candidates = nil
		}
		if s.inString && layer.InString {
			continue // a layer cannot be a string within a string
		}
		layer.Key, layer.InString = s.key.Child(layer.Key...), layer.InString || s.inString
		candidates = append(candidates, layer)
	}
	at := o.locate(s.field)
	return o.repo.Split(values, candidates, readOnlyAt(at.File, at.Line))
}

// deployedFrom is the file that a manifest is deployed from.
func (m manifest) deployedFrom() string {
	if overlay, ok := m.origin.(kustomized); ok {
		return path.Join(overlay.folder, "kustomization.yaml")
	}
	if set, ok := m.origin.(*generated); ok {
		return set.set.manifest.deployedFrom()
	}
	return m.origin.locate(render.Path{"metadata", "name"}).File
}
