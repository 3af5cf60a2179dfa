package survey

import (
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// Input is a kind of thing that a render is given.
type Input uint8

// The inputs.
const (
	Value       Input = iota
	API               // true if the cluster serves the API version in Path[0]
	KubeVersion       // a string
	Upgrade           // true for an upgrade
)

// Key is a values key that templates reach, or another input that they test.
type Key struct {
	Input Input
	// Path has the step "0" for any item of a list or entry of a map that a template loops over.
	Path   render.Path
	Parent *Key
	// Item stands for each thing that a loop over the key meets. InItem is true for it, and all below it.
	Item   *Key
	InItem bool
	// Given is its value in the release. Declared is true if the values have the key, if only as null or in a comment.
	Given    any
	Declared bool

	// Prints are the places where it is printed.
	Prints []*Print
	// Treated has the shapes that the functions which take it demand.
	Treated Shape
	// Compared are the constants that templates compare it with.
	Compared []any

	children map[string]*Key
	// written is its node in the chart's values.yaml. Helm drops some nulls from the merged values.
	written *yaml.Node
	file    *valuesFile
}

// Shape is a kind of value, or a set of them.
type Shape uint8

// The shapes.
const (
	Map Shape = 1 << iota
	List
	Text
	Number
	Boolean
	// Version is text that must be a semantic version.
	Version
)

// ShapeOf returns the shape of a value, or 0 for nil.
func ShapeOf(value any) Shape {
	switch value.(type) {
	case nil:
		return 0
	case map[string]any:
		return Map
	case []any:
		return List
	case string:
		return Text
	case bool:
		return Boolean
	}
	return Number
}

// Print is one place where a key is printed.
type Print struct {
	Key *Key
	Place
	// Serialized is true if it went through toYaml or the like, and Embedded if it is only a part of the field's text.
	Serialized, Embedded bool
}

func newRoot(values map[string]any, file *render.Source) *Key {
	root := &Key{Given: values, Declared: true}
	if file != nil {
		root.written, root.file = file.Document(), &valuesFile{lines: strings.Split(file.Text, "\n")}
	}
	return root
}

// Name is the last step of its path.
func (k *Key) Name() string {
	if len(k.Path) == 0 {
		return ""
	}
	return k.Path[len(k.Path)-1]
}

// Children are the keys below that templates name, sorted.
func (k *Key) Children() (children []*Key) {
	for _, name := range slices.Sorted(maps.Keys(k.children)) {
		children = append(children, k.children[name])
	}
	return children
}

// Child returns the key below with that name, or nil if no template names it.
func (k *Key) Child(name string) *Key { return k.children[name] }

// Within reports whether k is other, or lies below it.
func (k *Key) Within(other *Key) bool {
	for k != nil && k != other {
		k = k.Parent
	}
	return k != nil
}

// In picks the key's value out of its parent's. For an item that is the first one.
func (k *Key) In(parent any) any {
	table, _ := parent.(map[string]any)
	if k != k.Parent.Item {
		return table[k.Name()]
	}
	if list, _ := parent.([]any); len(list) > 0 {
		return list[0]
	}
	if len(table) > 0 {
		return table[slices.Min(slices.Collect(maps.Keys(table)))]
	}
	return nil
}

func (k *Key) child(name string) *Key {
	if k.children[name] != nil {
		return k.children[name]
	}
	if k.children == nil {
		k.children = map[string]*Key{}
	}
	child := &Key{Path: k.Path.Child(name), Parent: k, InItem: k.InItem, file: k.file}
	table, _ := k.Given.(map[string]any)
	child.Given, child.Declared = table[name]
	for i := 0; k.written != nil && k.written.Kind == yaml.MappingNode && i+1 < len(k.written.Content); i += 2 {
		if k.written.Content[i].Value == name {
			child.written, child.Declared = k.written.Content[i+1], true
		}
	}
	child.Declared = child.Declared || k.file.suggests(k.written, name)
	k.children[name] = child
	return child
}

func (k *Key) item() *Key {
	if k.Item == nil {
		k.Item = &Key{Path: k.Path.Index(0), Parent: k, InItem: true}
		k.Item.Given = k.Item.In(k.Given)
	}
	return k.Item
}

type valuesFile struct{ lines []string }

// suggests reports whether a map has a key that is commented out.
func (f *valuesFile) suggests(table *yaml.Node, name string) bool {
	if table == nil || table.Kind != yaml.MappingNode || len(table.Content) == 0 || name == "enabled" {
		return false
	}
	first, depth := min(table.Content[0].Line, len(f.lines))-1, table.Content[0].Column-1
	for first > 0 && strings.HasPrefix(strings.TrimSpace(f.lines[first-1])+"#", "#") {
		first--
	}
	for _, line := range f.lines[first:] {
		content := strings.TrimLeft(line, " \r")
		if content != "" && content[0] != '#' && len(line)-len(content) < depth {
			break
		}
		entry := strings.TrimLeft(content, "# ")
		if column := len(line) - len(entry); strings.HasPrefix(entry, name+":") && entry != content && column > depth && column <= depth+len("## ") {
			return true
		}
	}
	return false
}

var exampleLine = lazy.Regexp(`^\s*#+\s*(?:- .*|(\w+):(?:\s.*)?)\s*$`)

// Example lists the names in the example that is commented out below an empty key.
func (k *Key) Example() (names []string) {
	if k.written == nil || len(k.written.Content) > 0 {
		return nil
	}
	lines := k.file.lines[min(k.written.Line, len(k.file.lines))-1:]
	depth := len(lines[0]) - len(strings.TrimLeft(lines[0], " "))
	for _, line := range lines[1:] {
		if match := exampleLine().FindStringSubmatch(line); match != nil {
			names = append(names, match[1])
		} else if !strings.HasPrefix(line, strings.Repeat(" ", depth+2)+"#") {
			break
		}
	}
	return names
}
