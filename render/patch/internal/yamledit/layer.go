package yamledit

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	helmyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

// Layer says where values lie in a text, as render.ValuesLayer does.
type Layer struct {
	Document int
	At       []string
	InString bool
	Inside   []string
	Key      []string
	Aliased  bool
	// Expanded is the YAML that a tool makes of the layer, if it changes it.
	Expanded string

	isTemplate bool
}

// within is an overlay for one entry of a mapping, or one item of a list.
type within struct {
	name  string
	index int
	value any
}

// MergeInto returns the text with overlay, which starts at the top of the values, laid over one layer.
func MergeInto(text string, layer Layer, overlay map[string]any) (string, error) {
	roots, values, err := parse(text)
	if err != nil && layer.Expanded != "" && action().MatchString(text) && !strings.Contains(text, standIn) {
		return mergeIntoTemplate(text, layer, overlay)
	}
	if err != nil {
		return "", unreadable(text, err)
	}
	if layer.Document < 0 || layer.Document >= len(roots) {
		return "", fmt.Errorf("the file has no YAML document number %d", layer.Document+1)
	}
	at := yamlnode.HelmPath(roots[layer.Document], layer.At)
	if layer.Aliased {
		return mergeThroughAliases(text, aliasesOf(roots[layer.Document], at), layer, overlay)
	}
	old, _ := valuetree.Find(values[layer.Document], at)
	change, err := layer.change(old, overlay)
	if err != nil {
		return "", err
	}
	if layer.Document == 0 && len(at) == 0 && len(layer.Key) == 0 && !layer.InString {
		return MergeText(text, change)
	}
	overlays := make([]any, len(roots))
	if overlays[layer.Document], err = nest(values[layer.Document], at, change); err != nil {
		return "", fmt.Errorf("%s cannot hold values: %w", strings.Join(layer.At, "."), err)
	}
	values[layer.Document] = merged(values[layer.Document], overlays[layer.Document])
	splices, err := edit(text, roots, overlays, values)
	if err != nil {
		return "", err
	}
	return Apply(text, splices)
}

// MergeText returns the text with the splices of Merge made.
func MergeText(text string, overlay any) (string, error) {
	splices, err := Merge(text, overlay)
	if err != nil {
		return "", err
	}
	return Apply(text, splices)
}

func unreadable(text string, err error) error {
	if strings.Contains(text, "{{") {
		return fmt.Errorf("the values are a template, or not valid YAML, and are not edited: %w", err)
	}
	return err
}

// change works out what to lay over old, which is what the layer's path leads to.
func (l Layer) change(old any, overlay map[string]any) (any, error) {
	inner, isString := old.(string)
	if l.InString {
		if old != nil && !isString {
			return nil, fmt.Errorf("%s is not a string", strings.Join(l.At, "."))
		}
		return MergeInto(inner, Layer{At: l.Inside, Key: l.Key, Expanded: l.Expanded}, overlay)
	}
	value, err := l.ownPart(overlay)
	if err != nil {
		return nil, err
	}
	var expanded any
	if err := helmyaml.Unmarshal([]byte(l.Expanded), &expanded); err != nil {
		return nil, err
	}
	if expanded, ok := valuetree.Find(expanded, l.Key); ok && l.Expanded != "" {
		value = keepWritten(value, expanded, old)
		if err := isPlainText(value, expanded, old, l.Key); err != nil && l.isTemplate {
			return nil, err
		}
	}
	if err := keepsExpressions(old, value, l.Key); err != nil {
		return nil, err
	}
	_, wasMap := old.(map[string]any)
	switch value.(type) {
	case map[string]any:
		if old != nil && !wasMap {
			return nil, errors.New("what stands there is not a map of values")
		}
	case float64, bool:
		if isString {
			value = jsonText(value)
		}
	case []any, nil:
		if isString {
			return nil, fmt.Errorf("the parameter %s is a string, and cannot take this value", strings.Join(l.Key, "."))
		}
	}
	return value, nil
}

// ownPart is what the overlay holds at the layer's key. A list on the way is in the overlay whole, as Helm needs it.
func (l Layer) ownPart(overlay map[string]any) (any, error) {
	value, err := valuetree.Plain[any](overlay)
	if err != nil {
		return nil, err
	}
	inList := false
	for _, step := range l.Key {
		table, isMap := value.(map[string]any)
		inList = inList || !isMap
		var found bool
		if value, found = valuetree.Find(value, []string{step}); !found || len(table) > 1 && !inList {
			return nil, fmt.Errorf("the parameter sets only %s", strings.Join(l.Key, "."))
		}
	}
	return value, nil
}

// keepWritten puts the file's own spelling, such as ${VARIABLE}, wherever the overlay only repeats what that expands to.
func keepWritten(value, expanded, written any) any {
	below := func(item any, step string) any {
		was, inExpanded := valuetree.Find(expanded, []string{step})
		if own, ok := valuetree.Find(written, []string{step}); ok && inExpanded {
			return keepWritten(item, was, own)
		}
		return item
	}
	switch value := value.(type) {
	case map[string]any:
		for name, item := range value {
			value[name] = below(item, name)
		}
	case []any:
		for i, item := range value {
			value[i] = below(item, fmt.Sprint(i))
		}
	default:
		if text, ok := written.(string); ok && expression().MatchString(text) && reflect.DeepEqual(value, expanded) {
			return text
		}
	}
	return value
}

var expression = lazy.Regexp(`(?s)\{\{.*?\}\}|\$\{.*?\}|\$[A-Z_][A-Z0-9_]+`)

// keepsExpressions refuses a value that drops a template expression or a variable of the one that it replaces.
func keepsExpressions(old, value any, key []string) error {
	table, wasMap := old.(map[string]any)
	if overlay, ok := value.(map[string]any); ok && wasMap {
		for _, name := range slices.Sorted(maps.Keys(overlay)) {
			if err := keepsExpressions(table[name], overlay[name], append(key[:len(key):len(key)], name)); err != nil {
				return err
			}
		}
		return nil
	}
	was, now := jsonText(old), jsonText(value)
	for _, found := range expression().FindAllString(was, -1) {
		if strings.Count(now, found) < strings.Count(was, found) {
			return fmt.Errorf("%s is written as a template expression or a variable, which is not replaced", strings.Join(key, "."))
		}
	}
	return nil
}

// nest returns the overlay for a whole document that lays value over what a path leads to.
func nest(document any, path []string, value any) (any, error) {
	if len(path) == 0 {
		return value, nil
	}
	step := within{name: path[0]}
	switch document := document.(type) {
	case nil, map[string]any:
	case []any:
		var ok bool
		if step.index, ok = valuetree.Index(path[0], len(document)); !ok {
			return nil, fmt.Errorf("a list on the way has no item %s", path[0])
		}
	default:
		return nil, fmt.Errorf("what should hold %s is not a map", path[0])
	}
	child, _ := valuetree.Find(document, path[:1])
	var err error
	step.value, err = nest(child, path[1:], value)
	return step, err
}
