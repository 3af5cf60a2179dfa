package yamledit

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	helmyaml "sigs.k8s.io/yaml"
)

// tree is a YAML value with aliases and merge keys resolved. Trees share their parts and never change.
type tree struct {
	kind yaml.Kind
	// names orders the fields of a mapping.
	names  []string
	fields map[string]*tree
	items  []*tree
	// A scalar is either one that the file has, or a new value.
	source *yaml.Node
	value  any
}

func newMapping() *tree { return &tree{kind: yaml.MappingNode, fields: map[string]*tree{}} }

func (t *tree) set(name string, value *tree) {
	if t.fields[name] == nil {
		t.names = append(t.names, name)
	}
	t.fields[name] = value
}

func (t *tree) isEmpty() bool { return len(t.names) == 0 && len(t.items) == 0 }

// scalar is the value as Helm reads it, which is by YAML 1.1.
func (t *tree) scalar() any {
	if t.source == nil {
		return t.value
	}
	if t.source.Tag == "!!str" && t.source.Style != 0 {
		return t.source.Value
	}
	text := t.source.Value
	if t.source.Style&yaml.TaggedStyle != 0 {
		text = t.source.Tag + " " + strconv.Quote(text)
	}
	var read map[string]any
	if strings.Contains(text, "\n") || helmyaml.Unmarshal([]byte("v: "+text), &read) != nil {
		return t.source.Value
	}
	return read["v"]
}

func equal(a, b *tree) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.kind != b.kind:
		return false
	case a.kind == yaml.ScalarNode:
		return (a.source != nil && a.source == b.source) || reflect.DeepEqual(a.scalar(), b.scalar())
	}
	return maps.EqualFunc(a.fields, b.fields, equal) && slices.EqualFunc(a.items, b.items, equal)
}

// resolver turns nodes into trees. An anchor that it knows stands for that tree, whatever its node says.
type resolver map[*yaml.Node]*tree

func (r resolver) resolve(node *yaml.Node) *tree {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if known := r[node]; known != nil {
		return known
	}
	t := &tree{kind: node.Kind}
	switch node.Kind {
	case yaml.MappingNode:
		t = newMapping()
		for _, e := range entries(node) {
			r.add(t, e)
		}
	case yaml.SequenceNode:
		for _, item := range node.Content {
			t.items = append(t.items, r.resolve(item))
		}
	default:
		t.source = node
	}
	return t
}

// add lays an entry over a mapping. To Helm the later entry wins, even if it is a merge key.
func (r resolver) add(mapping *tree, e entry) {
	value := r.resolve(e.value)
	if !e.isMerge() {
		mapping.set(e.name(), value)
		return
	}
	sources := []*tree{value}
	if value.kind == yaml.SequenceNode {
		sources = value.items
	}
	for _, source := range slices.Backward(sources) {
		for _, name := range source.names {
			mapping.set(name, source.fields[name])
		}
	}
}

type entry struct{ key, value *yaml.Node }

func entries(mapping *yaml.Node) []entry {
	var all []entry
	for pair := range slices.Chunk(mapping.Content, 2) {
		all = append(all, entry{pair[0], pair[1]})
	}
	return all
}

func (e entry) isMerge() bool { return e.key.Tag == "!!merge" }

// name is the key as Helm's values have it, where `on` and `0x10` have become "true" and "16".
func (e entry) name() string {
	key := cmp.Or(e.key.Alias, e.key)
	const longestBoolean = len("false")
	if key.Style != 0 || (key.Tag == "!!str" && len(key.Value) >= longestBoolean) {
		return key.Value
	}
	if value := (&tree{source: key}).scalar(); value != nil {
		return fmt.Sprint(value)
	}
	return key.Value
}

// overlaid is old with a value laid over it, sharing all that stays. Mappings merge, except inside a list.
func overlaid(old *tree, value any, merge bool) *tree {
	if old == nil {
		old = &tree{}
	}
	switch value := value.(type) {
	case within:
		if old.kind != yaml.SequenceNode {
			return overlaid(old, map[string]any{value.name: value.value}, true)
		}
		t := &tree{kind: yaml.SequenceNode, items: slices.Clone(old.items)}
		t.items[value.index] = overlaid(t.items[value.index], value.value, true)
		return t
	case map[string]any:
		t := newMapping()
		for _, name := range old.names {
			if _, ok := value[name]; ok || merge {
				t.set(name, old.fields[name])
			}
		}
		for _, name := range slices.SortedFunc(maps.Keys(value), inUsualOrder) {
			t.set(name, overlaid(old.fields[name], value[name], merge))
		}
		return t
	case []any:
		t := &tree{kind: yaml.SequenceNode}
		for i, item := range value {
			var was *tree
			if i < len(old.items) {
				was = old.items[i]
			}
			t.items = append(t.items, overlaid(was, item, false))
		}
		return t
	}
	if t := (&tree{kind: yaml.ScalarNode, value: value}); !equal(old, t) {
		return t
	}
	return old
}

// inUsualOrder orders new keys as people write them.
func inUsualOrder(a, b string) int {
	rank := func(name string) int {
		return -slices.Index([]string{"minReplicaCount", "minReplicas", "requests", "name"}, name)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b))
}
