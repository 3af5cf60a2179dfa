package argo

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// parent is a release whose chart prints Applications.
type parent struct {
	*finder
	release  *release
	chart    declared.Located
	rendered *render.Release
	// layers are the chart's defaults and the release's layers, lowest first.
	layers []loadedLayer
	// probe is a second render, with marks in the chart's own files.
	probe *fileProbe
}

// loadedLayer is a layer with the values that it gives.
type loadedLayer struct {
	render.ValuesLayer
	values map[string]any
}

// descendants renders a release, if its chart can print Applications, and reads those at any depth.
func (f *finder) descendants(r *release) []*release {
	if r.Skipped != "" {
		return nil
	}
	// Only argocd-apps is pulled to look for Applications, since pulling every chart would slow each run.
	// If another remote chart prints some, lint says that they are not checked.
	if path.Base(r.Chart.Name) == appsChart {
		f.repo.Want(r.Chart)
	}
	chart, ok := f.repo.Locate(r.Chart)
	if !ok || !f.mayPrint(r, chart) {
		return nil
	}
	r.IsParent = true
	unknown := func(reason string) []*release {
		children := unchecked("Applications of "+r.Name, r.At, reason)
		children.Environment, children.Namespace, children.Reads, children.parent = r.Environment, r.Namespace, r.inputs(), r.parent
		children.MayRead = f.mentionedBy(r)
		return []*release{children}
	}
	root, depth := r.root()
	if root.tooDeep {
		return nil
	}
	switch f.parents++; {
	case depth >= maxDepth:
		root.tooDeep = true
		return unknown(fmt.Sprintf("charts print Applications more than %d deep, which looks like a cycle, so no more are read below %s", maxDepth, root.Name))
	case f.parents == maxParents+1:
		return unknown(fmt.Sprintf("more than %d releases print Applications, and no more of them are read", maxParents))
	case f.parents > maxParents:
		return nil
	}
	p := &parent{finder: f, release: r, chart: chart}
	var err error
	if p.rendered, err = p.render(f.repo.Contents); err != nil {
		children := unknown("the chart that prints them does not render: " + err.Error())
		children[0].failed = true
		return children
	}
	p.layers = p.loadLayers()
	var children []*release
	for _, m := range p.manifests() {
		children = append(children, f.releasesOf(m)...)
	}
	// What the parent cannot know, its children may lack too.
	for _, child := range children {
		for _, placeholder := range r.Placeholders {
			child.AddPlaceholder(declared.Placeholder{Source: placeholder.Source, Whole: placeholder.Whole, Selects: placeholder.Selects})
		}
	}
	return f.withDescendants(children)
}

// mentionedBy lists the files that a parent's templates and values name, as those of its children's values.
func (f *finder) mentionedBy(r *release) []string {
	var text strings.Builder
	if r.Chart.Path != "" {
		for _, name := range f.repo.FilesIn(path.Join(r.Chart.Path, "templates")) {
			data, _ := f.repo.Read(name)
			text.Write(data)
		}
	}
	return f.repo.Mentioned(text.String()+"\n"+f.mergedValues(r), f.repo.Charts()...)
}

func (r *release) root() (root *release, depth int) {
	for root = r; root.parent != nil; depth++ {
		root = root.parent
	}
	return root, depth
}

// inputs are all the files and folders that a release's output depends on.
func (r *release) inputs() []string {
	inputs := slices.Concat(r.Reads, r.Render.ValuesFiles, []string{r.Chart.Path})
	for _, layer := range r.Render.Layers {
		inputs = append(inputs, layer.File)
	}
	return slices.DeleteFunc(declared.SortedSet(inputs), func(name string) bool { return name == "" })
}

// repeatsAncestor reports whether a release is one of those that printed it, as a root that manages itself is.
func (f *finder) repeatsAncestor(r *release) bool {
	for ancestor := r.parent; ancestor != nil; ancestor = ancestor.parent {
		if ancestor.Chart == r.Chart && (ancestor.Name == r.Name || ancestor.undeclared) && f.mergedValues(ancestor) == f.mergedValues(r) {
			return true
		}
	}
	return false
}

func (f *finder) mergedValues(r *release) string {
	if r.values == "" {
		merged := map[string]any{}
		if r.Chart.Path != "" {
			merged = f.valuesOf(render.ValuesLayer{File: path.Join(r.Chart.Path, "values.yaml")})
		}
		for _, layer := range r.layers() {
			merged = render.MergeValues(merged, f.valuesOf(layer))
		}
		r.values = declared.Encode(merged)
	}
	return r.values
}

func (r *release) layers() []render.ValuesLayer {
	layers := slices.Clone(r.Render.Layers)
	for _, file := range r.Render.ValuesFiles {
		layers = append(layers, render.ValuesLayer{File: file})
	}
	return layers
}

// valuesOf reads a layer. A fault in it is for the render to report.
func (f *finder) valuesOf(layer render.ValuesLayer) map[string]any {
	if layer.Values != "" {
		values, _ := f.parseValues(layer.Values)
		return values
	}
	value := render.NodeValue(f.repo.Written(layer))
	for _, step := range slices.Backward(layer.Key) {
		value = map[string]any{step: value}
	}
	values, _ := value.(map[string]any)
	return values
}

func (p *parent) render(contents map[string][]byte) (*render.Release, error) {
	options := p.release.Render
	options.Release, options.Namespace = p.release.Name, p.release.Namespace
	options.Repository, options.ShownAs, options.Dependencies = p.chart.Repository, p.chart.ShownAs, p.chart.Dependencies
	options.Limits, options.Progress = p.repo.Limits, p.repo.Progress
	options.Contents = map[string][]byte{}
	maps.Copy(options.Contents, p.release.Render.Contents)
	maps.Copy(options.Contents, contents)
	chart, err := render.Load(p.chart.Path, options)
	if err != nil {
		return nil, err
	}
	// Its schema is checked when it is linted.
	rendered := chart.Probe(nil)
	if len(rendered.Failures) > 0 && rendered.Failures[0].Kind == render.FailedDependency {
		p.repo.Want(p.release.Chart)
	}
	if len(rendered.Objects) == 0 && len(rendered.Failures) > 0 {
		return nil, errors.New(rendered.Failures[0].Message)
	}
	return rendered, nil
}

func (p *parent) loadLayers() (loaded []loadedLayer) {
	layers := p.release.layers()
	if defaults := p.rendered.Charts[0].Values; defaults != nil && !defaults.Packaged && p.chart.Repository == p.repo.Root {
		layers = slices.Insert(layers, 0, render.ValuesLayer{File: defaults.Path})
	}
	for _, layer := range layers {
		loaded = append(loaded, loadedLayer{layer, p.valuesOf(layer)})
	}
	return loaded
}

// manifests reads the Applications and ApplicationSets that the chart printed.
func (p *parent) manifests() (found []manifest) {
	reads := p.release.inputs()
	for _, member := range p.rendered.Charts[1:] {
		if member.Metadata != nil && !member.Metadata.Packaged && p.repo.Exists(member.Metadata.Path) {
			reads = append(reads, path.Dir(member.Metadata.Path))
		}
	}
	siblings := &family{}
	for _, object := range p.rendered.Objects {
		if !isManifest(object.APIVersion, object.Kind) {
			continue
		}
		fields, _ := render.NodeValue(object.Node(nil)).(map[string]any)
		origin := &printed{parent: p, object: object, siblings: siblings}
		siblings.members = append(siblings.members, origin)
		found = append(found, manifest{fields: fields, origin: origin, parent: p.release, environment: p.release.Environment, reads: reads})
	}
	return found
}
