package rules

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// entries yields the keys and values of a YAML map, and nothing for any other node.
func entries(node *yaml.Node) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content) && yield(node.Content[i], node.Content[i+1]); i += 2 {
		}
	}
}

// nodeBelow finds the value that wins at a path of map keys, or returns nil.
func nodeBelow(node *yaml.Node, path render.Path) *yaml.Node {
	for _, step := range path {
		var below *yaml.Node
		for key, value := range entries(node) {
			if key.Value == step {
				below = value
			}
		}
		node = below
	}
	return node
}

func isNullNode(node *yaml.Node) bool { return node != nil && node.ShortTag() == "!!null" }

// valueBelow finds a key in merged values. A key that is set to null is present.
func valueBelow(values any, path render.Path) (value any, present bool) {
	for _, step := range path {
		switch parent := values.(type) {
		case map[string]any:
			if values, present = parent[step]; !present {
				return nil, false
			}
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(parent) {
				return nil, false
			}
			values = parent[index]
		default:
			return nil, false
		}
	}
	return values, true
}

// splitKey parts a path into its parent and its last step.
func splitKey(path render.Path) (parent render.Path, name string) {
	if len(path) == 0 {
		return nil, ""
	}
	return path[:len(path)-1], path[len(path)-1]
}

func holdsText(value any, text string) bool {
	holds := func(item any) bool { return holdsText(item, text) }
	switch value := value.(type) {
	case string:
		return strings.Contains(value, text)
	case []any:
		return slices.ContainsFunc(value, holds)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holds)
	}
	return false
}

// nearSetKey finds a key of the values that stands beside an unset one and is spelt much like it.
func (p *pass) nearSetKey(unset render.Path) (render.Path, bool) {
	parent, name := splitKey(unset)
	value, _ := valueBelow(p.Values, parent)
	siblings, _ := value.(map[string]any)
	near, ok := spelling.Near(name, slices.Sorted(maps.Keys(siblings)))
	return parent.Child(near), ok
}
