package yamledit

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"
)

// errUnsafe means that the text uses a form of YAML in which the edit would have changed something else.
var errUnsafe = errors.New("the file is written in a way that cannot be edited safely; add the values by hand")

// Merge returns the splices that lay overlay over the text's first document: mappings merge, and
// anything else replaces. Later documents, which Helm 4 reads too, change only where they would
// override it. The result is read back as Helm reads it, and must differ by the overlay alone.
func Merge(text string, overlay any) ([]Splice, error) {
	overlay, err := throughJSON(overlay)
	if err != nil {
		return nil, err
	}
	roots, values, err := parse(text)
	if err != nil {
		return nil, err
	}
	if len(roots) == 0 {
		roots, values = []*yaml.Node{nil}, []any{nil}
	}
	overlays := make([]any, len(roots))
	for i := range roots {
		if overlays[i] = overlay; i > 0 {
			overlays[i] = contested(overlay, values[i])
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
	if !slices.ContainsFunc(overlays, func(o any) bool { return o != nil }) {
		return nil, nil
	}
	for _, quoteLines := range []bool{false, true} {
		e := editor{source: newSource(text), before: resolver{}, after: resolver{}, gone: map[*yaml.Node]bool{}}
		e.style = styleOf(e.source, roots[0])
		e.quoteLines = quoteLines
		for i, root := range roots {
			e.document(root, overlays[i])
		}
		if edited, err := Apply(text, e.splices); err == nil {
			if _, got, err := parse(edited); err == nil && reflect.DeepEqual(got, values) {
				return e.splices, nil
			}
		}
	}
	return nil, errUnsafe
}

func throughJSON(value any) (any, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	var plain any
	err = json.Unmarshal(text, &plain)
	return plain, err
}

// parse returns each document's top node, and its value as Helm reads it.
func parse(text string) (roots []*yaml.Node, values []any, err error) {
	s := newSource(text)
	var starts []int
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		roots = append(roots, document.Content[0])
		starts = append(starts, s.lineStart(s.start(&document)))
	}
	values = make([]any, len(roots))
	for i, start := range starts {
		// It reads the first document of what it is given.
		if err := helmyaml.Unmarshal([]byte(text[start*min(i, 1):]), &values[i]); err != nil {
			return nil, nil, err
		}
	}
	return roots, values, nil
}

func merged(base, overlay any) any {
	over, ok := overlay.(map[string]any)
	if !ok {
		return overlay
	}
	table, _ := base.(map[string]any)
	result := map[string]any{}
	maps.Copy(result, table)
	for name, value := range over {
		result[name] = merged(table[name], value)
	}
	return result
}

// contested is the part of overlay that a later document would override.
func contested(overlay, later any) map[string]any {
	over, _ := overlay.(map[string]any)
	table, _ := later.(map[string]any)
	part := map[string]any{}
	for name, value := range over {
		theirs, set := table[name]
		_, ourMap := value.(map[string]any)
		_, theirMap := theirs.(map[string]any)
		if ourMap && theirMap {
			part[name] = contested(value, theirs)
		} else if set {
			part[name] = value
		}
	}
	return part
}
