// Package yamlnode reads YAML nodes the way Helm's and Kubernetes' YAML 1.1 parser does.
package yamlnode

import (
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Parse returns the top node of the first document, or nil if that is empty.
func Parse(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil || len(document.Content) == 0 {
		return nil, err
	}
	if top := document.Content[0]; !IsNull(top) {
		return top, nil
	}
	return nil, nil
}

// Resolve follows an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	if node != nil && node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsNull reports whether the node is absent or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// Entries yields a map's keys and values with merge keys expanded. Of two equal keys the later wins.
func Entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) { entries(node, yield) }
}

func entries(node *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	if node = Resolve(node); node == nil || node.Kind != yaml.MappingNode {
		return true
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := Resolve(node.Content[i]), Resolve(node.Content[i+1])
		if key.Tag != "!!merge" {
			if !yield(key, value) {
				return false
			}
			continue
		}
		merged := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			merged = value.Content
		}
		for j := len(merged) - 1; j >= 0; j-- {
			if !entries(merged[j], yield) {
				return false
			}
		}
	}
	return true
}

// Child returns a map's entry, or a list's item, for which key is nil.
func Child(node *yaml.Node, step string) (key, value *yaml.Node) {
	if node != nil && node.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(node.Content) {
			return nil, Resolve(node.Content[i])
		}
	}
	for k, v := range Entries(node) {
		if k.Value == step {
			key, value = k, v
		}
	}
	return key, value
}

// Find follows a path. Both results are nil if it is absent.
func Find(node *yaml.Node, path []string) (key, value *yaml.Node) {
	value = node
	for _, step := range path {
		key, value = Child(value, step)
	}
	return key, value
}

// Text returns the scalar at a path, or "".
func Text(node *yaml.Node, path ...string) string {
	if _, value := Find(node, path); !IsNull(value) {
		return value.Value
	}
	return ""
}

var booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// Value converts a node to what it is as JSON: nil, bool, a number, string, []any or map[string]any.
func Value(node *yaml.Node) any {
	switch node = Resolve(node); node.Kind {
	case yaml.MappingNode:
		table := map[string]any{}
		for key, value := range Entries(node) {
			table[key.Value] = Value(value)
		}
		return table
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = Value(item)
		}
		return list
	}
	switch node.ShortTag() {
	case "!!null", "!!bool", "!!int", "!!float":
		var value any
		if node.Decode(&value) == nil {
			return value
		}
	}
	if truth, ok := booleans[node.Value]; ok && node.Style == 0 {
		return truth
	}
	return node.Value
}

// ExceedsSize reports whether a document is larger than limit bytes once its aliases are written out.
// One that contains itself always is.
func ExceedsSize(top *yaml.Node, limit int64) bool {
	anchored := map[*yaml.Node]int64{}
	var size func(node *yaml.Node) int64
	size = func(node *yaml.Node) int64 {
		if node.Kind == yaml.AliasNode {
			return anchored[node.Alias]
		}
		if node.Anchor != "" {
			anchored[node] = limit + 1
		}
		const overhead = 16
		total := int64(len(node.Value)) + overhead
		for _, child := range node.Content {
			total = min(total+size(child), limit+1)
		}
		if node.Anchor != "" {
			anchored[node] = total
		}
		return total
	}
	return top != nil && size(top) > limit
}
