package declared

import (
	"fmt"
	"maps"
	"slices"

	yaml2 "go.yaml.in/yaml/v2"

	"github.com/chartfit/chartfit/render"
)

// Leaves visits each value that is not a map with entries, in the order of the keys.
func Leaves(values map[string]any, visit func(key render.Path, value any)) {
	var descend func(table map[string]any, at render.Path)
	descend = func(table map[string]any, at render.Path) {
		for _, name := range slices.Sorted(maps.Keys(table)) {
			if below, _ := table[name].(map[string]any); len(below) > 0 {
				descend(below, at.Child(name))
			} else {
				visit(at.Child(name), table[name])
			}
		}
	}
	descend(values, nil)
}

// Scalars visits each scalar of decoded YAML, in lists too.
func Scalars(values any, visit func(key render.Path, value any)) {
	var descend func(value any, at render.Path)
	descend = func(value any, at render.Path) {
		switch value := value.(type) {
		case map[string]any:
			for _, name := range slices.Sorted(maps.Keys(value)) {
				descend(value[name], at.Child(name))
			}
		case []any:
			for i, item := range value {
				descend(item, at.Index(i))
			}
		default:
			visit(at, value)
		}
	}
	descend(values, nil)
}

// Set puts a value at a key, and makes the maps that lead to it.
func Set(values map[string]any, key render.Path, value any) {
	for _, name := range key[:len(key)-1] {
		below, ok := values[name].(map[string]any)
		if !ok {
			below = map[string]any{}
			values[name] = below
		}
		values = below
	}
	values[key[len(key)-1]] = value
}

// Encode writes decoded YAML as a layer's Values, with the library that Helm reads them with.
func Encode(values map[string]any) string {
	text, err := yaml2.Marshal(values)
	if err != nil {
		panic(fmt.Sprintf("values that are not decoded YAML: %v", err))
	}
	return string(text)
}

// SortedSet joins lists into a new one that is sorted and has no repeats.
func SortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
