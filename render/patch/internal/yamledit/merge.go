package yamledit

import (
	"errors"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// errUnsafe means that the text uses a form of YAML in which the edit would have changed something else.
var errUnsafe = errors.New("the file is written in a way that cannot be edited safely; add the values by hand")

// Merge returns the splices that lay overlay over the text's first document: mappings merge, and
// anything else replaces. Later documents, which Helm 4 reads too, change only where they would
// override it. The result is read back as Helm reads it, and must differ by the overlay alone.
func Merge(text string, overlay any) ([]Splice, error) {
	overlay, err := valuetree.Plain(overlay)
	if err != nil {
		return nil, err
	}
	roots, values, err := parse(text)
	if err != nil {
		return nil, err
	}
	overlays := make([]any, len(roots))
	for i := range roots {
		if overlays[i] = overlay; i > 0 {
			overlays[i] = overriddenPart(overlay, values[i])
		}
		if table, ok := overlays[i].(map[string]any); ok && len(table) == 0 {
			overlays[i] = nil
			continue
		}
		if values[i] != nil && reflect.TypeOf(values[i]) != reflect.TypeOf(overlays[i]) {
			return nil, errors.New("the file is not a map of values")
		}
		values[i] = merged(values[i], overlays[i])
	}
	return edit(text, roots, overlays, values)
}

// edit returns the splices that lay each document's overlay over it, if the documents then read as wanted.
func edit(text string, roots []*yaml.Node, overlays, wanted []any) ([]Splice, error) {
	first := slices.IndexFunc(overlays, func(o any) bool { return o != nil })
	if first < 0 {
		return nil, nil
	}
	for _, quoteLines := range []bool{false, true} {
		e := editor{source: newSource(text), before: resolver{}, after: resolver{}, gone: map[*yaml.Node]bool{}}
		e.style = styleOf(e.source, roots[first])
		e.quoteLines = quoteLines
		for i, root := range roots {
			e.document(root, overlays[i])
		}
		if edited, err := Apply(text, e.splices); err == nil {
			if _, got, err := parse(edited); err == nil && reflect.DeepEqual(got, wanted) {
				return e.splices, nil
			}
		}
	}
	return nil, errUnsafe
}

// parse returns each document's top node, and its value as Helm reads it. An empty text has one document with no node.
func parse(text string) (roots []*yaml.Node, values []any, err error) {
	documents, err := yamlnode.Documents(text)
	if err != nil || len(documents) == 0 {
		return []*yaml.Node{nil}, []any{nil}, err
	}
	s := newSource(text)
	values = make([]any, len(documents))
	for i, document := range documents {
		roots = append(roots, document.Content[0])
		// Unmarshal reads only the first document, so it is given the text from this one on.
		if err := helmyaml.Unmarshal([]byte(text[s.lineStart(s.start(document))*min(i, 1):]), &values[i]); err != nil {
			return nil, nil, err
		}
	}
	return roots, values, nil
}

// merged lays an overlay over plain values, as overlaid does over trees. The two results check each other.
func merged(base, overlay any) any {
	switch overlay := overlay.(type) {
	case map[string]any:
		table, _ := base.(map[string]any)
		return valuetree.Merge(table, overlay)
	case within:
		if list, ok := base.([]any); ok {
			list = slices.Clone(list)
			list[overlay.index] = merged(list[overlay.index], overlay.value)
			return list
		}
		table, _ := base.(map[string]any)
		result := valuetree.Merge(table, nil)
		result[overlay.name] = merged(table[overlay.name], overlay.value)
		return result
	}
	return overlay
}

// overriddenPart is the part of overlay that a later document would override.
func overriddenPart(overlay, later any) map[string]any {
	over, _ := overlay.(map[string]any)
	table, _ := later.(map[string]any)
	part := map[string]any{}
	for name, value := range over {
		theirs, set := table[name]
		_, ourMap := value.(map[string]any)
		_, theirMap := theirs.(map[string]any)
		if ourMap && theirMap {
			part[name] = overriddenPart(value, theirs)
		} else if set {
			part[name] = value
		}
	}
	return part
}
