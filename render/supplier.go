package render

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/trace"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// query is some rendered bytes whose values key is wanted.
type query struct {
	field
	start, end int
	// text is those bytes, and line the whole line that they start on.
	text, line string
	// isName is true if they are the field's key, and wholeLine if they are a line of its text.
	isName, wholeLine bool
}

// supplier is the values key behind some rendered bytes.
type supplier struct {
	key Path
	// isContent is true if the bytes are in the key's text, rather than mirror its place among other keys.
	isContent bool
	// lineOfValue counts, from 0, the line of a multi-line value; it is -1 for the value as a whole.
	lineOfValue int
}

// supplier picks, of the values that flowed into an action, the one that the bytes show.
// The trace gives the candidates; only content can tell which key of a `toYaml` or `merge` it was.
func (q query) supplier(inputs []trace.Input) (supplier, bool) {
	for _, match := range []func(trace.Input) (supplier, bool){q.mirrors, q.linesUp, q.contains} {
		for _, input := range inputs {
			if found, ok := match(input); ok && input.IsSet {
				return found, true
			}
		}
	}
	return supplier{}, false
}

// mirrors matches an input that is the field, or holds it under the same last keys.
func (q query) mirrors(input trace.Input) (supplier, bool) {
	if q.wholeLine {
		return supplier{}, false
	}
	for depth := range len(q.path) + 1 {
		if q.isName && depth == len(q.path) {
			break
		}
		if below, ok := q.descend(input.Value, depth); ok {
			return supplier{key: Path(input.Key).Child(below...), lineOfValue: -1}, true
		}
	}
	return supplier{}, false
}

// descend follows path[depth:] through a value, and returns the steps taken if it ends at the field's content.
func (q query) descend(value any, depth int) (Path, bool) {
	if depth == len(q.path) {
		return nil, q.isName || resembles(value, q.value())
	}
	if table, ok := value.(map[string]any); ok {
		if child, ok := table[q.path[depth]]; ok {
			below, ok := q.descend(child, depth+1)
			return Path{q.path[depth]}.Child(below...), ok
		}
	}
	// The template may have put items of its own before those of the list.
	if list, ok := value.([]any); ok && q.nodes[depth].Kind == yaml.SequenceNode {
		for _, i := range nearestIndexes(len(list), number(q.path[depth])) {
			if !sameItem(list[i], q.nodes[depth+1]) {
				continue
			}
			if below, ok := q.descend(list[i], depth+1); ok {
				return Path{strconv.Itoa(i)}.Child(below...), true
			}
		}
	}
	return nil, false
}

// nearestIndexes lists a list's indexes, from the rendered one downwards first.
func nearestIndexes(length, rendered int) []int {
	order := make([]int, length)
	for i := range order {
		order[i] = (min(rendered, length-1) - i + length) % length
	}
	return order
}

func sameItem(item any, node *yaml.Node) bool {
	table, _ := item.(map[string]any)
	_, name := yamlnode.Child(node, "name")
	return table["name"] == nil || name == nil || resembles(table["name"], name)
}

// resembles reports whether a value could have been printed as a node.
func resembles(value any, node *yaml.Node) bool {
	switch value := value.(type) {
	case map[string]any:
		if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
			return node.Kind == yaml.MappingNode && len(value) == 0
		}
		_, ok := value[node.Content[0].Value]
		return ok
	case []any:
		return node.Kind == yaml.SequenceNode && (len(value) == 0) == (len(node.Content) == 0)
	case nil:
		return yamlnode.IsNull(node)
	}
	if text, ok := value.(string); ok && strings.Contains(text, "{{") {
		return node.Kind == yaml.ScalarNode && !strings.Contains(strings.TrimSpace(text), "\n") // it went through tpl
	}
	return node.Kind == yaml.ScalarNode && slices.Contains(printings(value), strings.TrimSpace(node.Value))
}

// printings lists the ways in which templates print a scalar.
func printings(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{strings.TrimSpace(value)}
	case float64:
		return []string{fmt.Sprint(value), strconv.FormatFloat(value, 'f', -1, 64)}
	case bool, int, int64:
		return []string{fmt.Sprint(value)}
	}
	return nil
}

// linesUp matches text, at any depth of the input, that holds the rendered line: a file, or YAML for tpl.
func (q query) linesUp(input trace.Input) (supplier, bool) {
	line := strings.TrimSpace(q.line)
	switch value := input.Value.(type) {
	case string:
		lines := strings.Split(value, "\n")
		if at := q.lineAmong(lines, line); at >= 0 {
			return supplier{key: input.Key, isContent: true, lineOfValue: at}, true
		}
	case map[string]any:
		if len(input.Key) == 0 {
			break // all of .Values holds too much to go by one line
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if found, ok := q.linesUp(trace.Input{Key: Path(input.Key).Child(name), Value: value[name]}); ok {
				return found, true
			}
		}
	}
	return supplier{}, false
}

// lineAmong finds the rendered line in text. Of equal lines it takes the first below the field's parent key.
func (q query) lineAmong(lines []string, line string) int {
	name, _, _ := strings.Cut(line, ":")
	from := 0
	if len(q.path) > 1 && !q.wholeLine {
		from = max(0, slices.IndexFunc(lines, func(l string) bool { return strings.TrimSpace(l) == q.path[len(q.path)-2]+":" }))
	}
	for i := range lines {
		at := (from + i) % len(lines)
		candidate := strings.TrimSpace(lines[at])
		if candidate == line || strings.HasPrefix(candidate, name+":") && strings.Contains(candidate, "{{") {
			return at
		}
	}
	return -1
}

// contains matches a scalar that is a part of the bytes, as in `{{ .Values.megabytes }}Mi`.
func (q query) contains(input trace.Input) (supplier, bool) {
	if _, isSwitch := input.Value.(bool); isSwitch || !q.isName && q.value().Kind != yaml.ScalarNode {
		return supplier{}, false
	}
	found := slices.ContainsFunc(printings(input.Value), func(text string) bool { return text != "" && strings.Contains(q.text, text) })
	return supplier{key: input.Key, isContent: true, lineOfValue: -1}, found
}
