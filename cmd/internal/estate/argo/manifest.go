package argo

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// manifest is an Application or an ApplicationSet.
type manifest struct {
	fields map[string]any
	origin origin
	// parent is the release whose chart printed it.
	parent *release
	// environment is the one that it inherits, and reads are the files that it is worked out from.
	environment string
	reads       []string
	// builtFrom is the kustomization that gives it, if no Application's `kustomize` changes that.
	builtFrom string
	// overlaidFolders are those that the Applications above it deploy with changes.
	overlaidFolders []string
}

// origin is what a manifest came from: a file, a chart's output or an ApplicationSet.
type origin interface {
	// locate gives the line that is behind a field.
	locate(field render.Path) render.Location
	// split shares values, which the field gives to Helm, among the places that write them.
	split(s valuesField, values map[string]any) []render.ValuesLayer
}

// valuesField is a field that holds values.
type valuesField struct {
	field    render.Path
	inString bool
	// key is the values key that the field sets; it is empty if they start at the top.
	key render.Path
}

func (m manifest) text(field ...string) string {
	text, _ := render.Path(field).Lookup(m.fields).(string)
	return text
}

func (m manifest) kind() string { return m.text("kind") }

// release starts a release that the manifest declares.
func (m manifest) release() *release {
	r := unchecked(m.text("metadata", "name"), m.origin.locate(render.Path{"metadata", "name"}), "")
	r.Environment, r.parent, r.Reads = m.environment, m.parent, append(r.Reads, m.reads...)
	r.deployedFrom, r.builtFrom = m.deployedFrom(), m.builtFrom
	if r.Name == "" {
		r.Name = m.kind()
	}
	return r
}

func (m manifest) skipped(reason string) *release {
	r := m.release()
	r.Skipped = reason
	return r
}

// markBroken marks a release on which Argo CD fails too.
func (r *release) markBroken(reason string) *release {
	r.Skipped, r.Broken, r.failed = reason, true, true
	return r
}

func isManifest(apiVersion, kind string) bool {
	return strings.HasPrefix(apiVersion, group+"/") && (kind == kindApplication || kind == kindSet)
}

// manifestsIn reads a document, or the items of a List.
func (f *finder) manifestsIn(document declared.Document) (found []manifest) {
	tops := []render.Path{nil}
	if items := document.Node("items"); items != nil && strings.HasSuffix(document.Text("kind"), "List") {
		for i := range items.Content {
			tops = append(tops, render.Path{"items"}.Index(i))
		}
	}
	for _, top := range tops {
		// One with a misspelt kind is told by its destination.
		apiVersion, kind := document.Text(top.Child("apiVersion")...), document.Text(top.Child("kind")...)
		if isManifest(apiVersion, kind) || isManifest(apiVersion, kindApplication) && document.Node(top.Child("spec", "destination")...) != nil {
			fields, _ := render.NodeValue(document.Node(top...)).(map[string]any)
			found = append(found, manifest{fields: fields, origin: inFile{f.repo, document, top}})
		}
	}
	return found
}

// inFile is the origin of what stands in a file, at top.
type inFile struct {
	repo     *declared.Repository
	document declared.Document
	top      render.Path
}

func (o inFile) locate(field render.Path) render.Location {
	return o.document.At(o.top.Child(field...)...)
}

func (o inFile) layer(s valuesField) render.ValuesLayer {
	return render.ValuesLayer{
		File: o.document.Source.Path, Document: o.document.Index, At: o.top.Child(s.field...), InString: s.inString, Key: s.key,
		ReadOnly: o.document.Encrypted(),
	}
}

// split keeps the layer writable for the leaves that the file writes as they are. A template computes the others.
func (o inFile) split(s valuesField, values map[string]any) []render.ValuesLayer {
	var builder layerBuilder
	layer := o.layer(s)
	written := o.repo.Written(layer)
	if s.inString && written == nil && strings.TrimSpace(o.document.Text(layer.At...)) != "" {
		layer.ReadOnly = true // it is YAML only once it is filled in
	}
	builder.open(layer)
	declared.Leaves(values, func(key render.Path, value any) {
		place := layer
		if _, node := key[len(s.key):].Find(written); node == nil || !same(render.NodeValue(node), value) {
			place.ReadOnly = true
		}
		builder.add(place, key, value)
	})
	return builder.layers()
}

// same compares values as templates print them, since a parameter's "2" arrives as 2.
func same(a, b any) bool { return reflect.DeepEqual(a, b) || fmt.Sprint(a) == fmt.Sprint(b) }

// readOnlyAt is the layer of a value that a template writes or computes at a line. No edit can change it.
func readOnlyAt(file string, line int) render.ValuesLayer {
	return render.ValuesLayer{File: file, Document: -1, Line: line, ReadOnly: true}
}

// layerBuilder collects layers, in the order of their first mention, and the values of each.
type layerBuilder struct {
	places []render.ValuesLayer
	values []map[string]any
}

// open adds a layer, unless it is there, and returns its values.
func (b *layerBuilder) open(layer render.ValuesLayer) map[string]any {
	i := slices.IndexFunc(b.places, func(other render.ValuesLayer) bool {
		return other.ReadOnly == layer.ReadOnly && other.Line == layer.Line && other.File == layer.File && other.Document == layer.Document &&
			slices.Equal(other.At, layer.At) && slices.Equal(other.Inside, layer.Inside) && slices.Equal(other.Key, layer.Key)
	})
	if i < 0 {
		i, b.places, b.values = len(b.places), append(b.places, layer), append(b.values, map[string]any{})
	}
	return b.values[i]
}

func (b *layerBuilder) add(layer render.ValuesLayer, key render.Path, value any) {
	declared.Set(b.open(layer), key, value)
}

func (b *layerBuilder) layers() []render.ValuesLayer {
	for i, values := range b.values {
		b.places[i].Values = declared.Encode(values)
	}
	return b.places
}
