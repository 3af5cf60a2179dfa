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
	used := map[string]bool{}
	folders, builderOf := f.overlays(manifests)
	for _, folder := range folders {
		built, failed, origins := f.build(folder, kustomize.Overlay{}, render.Location{File: kustomize.File(folder), Line: 1, Column: 1})
		all, unbuilt = append(all, built...), append(unbuilt, failed...)
		for _, origin := range origins {
			used[place(origin.Place.File, origin.Place.Document)] = true
		}
	}
	for _, m := range manifests {
		if document := m.origin.(inFile).document; !used[place(document.Source.Path, document.Index)] {
			m.builtFrom = builderOf[document.Source.Path]
			all = append(all, m)
		}
	}
	return all, unbuilt
}

// build gives the manifests of a folder, or a release at a place that says why it cannot, and the documents that went in.
func (f *finder) build(folder string, overlay kustomize.Overlay, at render.Location) (built []manifest, unbuilt []*release, origins []kustomize.Origin) {
	result := f.builder.Build(folder, overlay)
	if len(result.Sources) > 0 && result.Err != nil {
		r := unchecked("Applications of "+folder, at, "kustomize does not build them: "+result.Err.Error())
		r.Reads, r.MayRead, unbuilt = append(r.Reads, result.Reads...), result.Reads, append(unbuilt, r)
	}
	origins = slices.Clone(result.Sources)
	for _, object := range result.Objects {
		origins = append(origins, object.Origins...)
		if isManifest(object.Text("apiVersion"), object.Text("kind")) {
			f.overlaid[folder]++
			built = append(built, manifest{fields: object.Value, origin: kustomized{f.repo, object, folder}, reads: object.Reads, builtFrom: folder})
		}
	}
	return built, unbuilt, origins
}

// overlays lists the kustomizations to build. Of those that an Application deploys or that no other
// includes, they are the ones that change Applications, or share them with another. builderOf gives one for each file.
func (f *finder) overlays(manifests []manifest) (folders []string, builderOf map[string]string) {
	if len(manifests) == 0 {
		return nil, nil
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
	folders, builderOf = kustomize.Folders(f.repo.Files()), map[string]string{}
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
				filesOf[top], builderOf[next] = append(filesOf[top], next), top
				builders[next]++
			}
		}
	}
	return slices.DeleteFunc(folders, func(top string) bool {
		return !slices.ContainsFunc(filesOf[top], func(file string) bool { return changes[top] || builders[file] > 1 })
	}), builderOf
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
	var computed []kustomize.Origin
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
		if layer.Document < 0 {
			computed = append(computed, kustomize.Origin{Place: layer, Node: below.Node})
		} else {
			candidates = append(candidates, layer)
		}
	}
	// A patch that a template made is in no file, so Split cannot see what it overrides. It is applied last.
	var fixed layerBuilder
	written := map[string]any{}
	declared.Leaves(values, func(key render.Path, value any) {
		for _, patch := range computed {
			if top := patch.Place.Key; key.HasPrefix(top) {
				if _, node := key[len(top):].Find(patch.Node); node != nil {
					fixed.add(readOnlyAt(patch.Place.File, patch.Place.Line), key, value)
					return
				}
			}
		}
		declared.Set(written, key, value)
	})
	at := o.locate(s.field)
	return append(o.repo.Split(written, candidates, readOnlyAt(at.File, at.Line)), fixed.layers()...)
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
