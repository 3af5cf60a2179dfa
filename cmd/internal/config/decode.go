package config

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

const (
	mostProblems = 10
	// Aliases can make a small file stand for terabytes. A node counts as nodeBytes, plus its text.
	largestExpansion = 16 << 20
	nodeBytes        = 100
)

// hugeExponent is a quantity that Kubernetes' parser would take hours to round.
var hugeExponent = lazy.Regexp(`^\s*[+-]?[\d.]*[eE][+-]?\d{6,}[\s%]*$`)

// places remembers where each setting stands, and where each text stands first.
type places struct{ byPath, byText map[string]render.Location }

// of finds a setting, or else its nearest parent.
func (p places) of(path render.Path) render.Location {
	for ; len(path) > 0; path = path[:len(path)-1] {
		if at, ok := p.byPath[path.String()]; ok {
			return at
		}
	}
	return p.byPath[""]
}

// decoder fills structs by their json tags. Unlike a library's, it knows the line of each unknown
// key, and it keeps the text of a scalar, so that the version 1.30 does not become 1.3.
type decoder struct {
	file      string
	lines     []string
	places    places
	problems  []error
	expansion int
}

func (d *decoder) locate(node *yaml.Node) render.Location {
	at := render.Location{File: d.file, Line: node.Line, Column: node.Column, Width: len([]rune(node.Value))}
	if node.Line <= len(d.lines) {
		at.Text = strings.TrimSuffix(d.lines[node.Line-1], "\r")
	}
	return at
}

func errorAt(file string, at render.Location, format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %s", file, at.Line, at.Column, fmt.Sprintf(format, args...))
}

func (d *decoder) report(at render.Location, format string, args ...any) {
	if len(d.problems) < mostProblems {
		d.problems = append(d.problems, errorAt(d.file, at, format, args...))
	}
}

// visit follows an alias. It returns nil once the file has proved too large.
func (d *decoder) visit(node *yaml.Node) *yaml.Node {
	if d.expansion > largestExpansion {
		return nil
	}
	target := cmp.Or(node.Alias, node)
	d.expansion += nodeBytes + len(target.Value)
	for _, child := range target.Content {
		d.expansion += nodeBytes + len(child.Value)
	}
	if d.expansion > largestExpansion {
		d.report(d.locate(node), "with its aliases, the file would expand to more than 16 MiB here")
	}
	return target
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path render.Path) {
	if _, known := d.places.byPath[path.String()]; !known {
		d.places.byPath[path.String()] = d.locate(node)
	}
	if node = d.visit(node); node == nil || isNull(node) {
		return
	}
	name := "the configuration"
	if len(path) > 0 {
		name = path.String()
	}
	switch kind := into.Kind(); {
	case into.Type() == reflect.TypeFor[Inline]() && node.Kind == yaml.MappingNode:
		into.Set(reflect.ValueOf(Inline{IsSet: true}))
	case into.Type() == reflect.TypeFor[Layer]() && node.Kind == yaml.ScalarNode:
		d.decodeScalar(node, into.FieldByName("File"), name)
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, into.Elem(), path)
	case kind == reflect.Struct && node.Kind == yaml.MappingNode:
		d.decodeStruct(node, into, path)
	case kind == reflect.Map && node.Kind == yaml.MappingNode:
		into.Set(reflect.MakeMap(into.Type()))
		for _, pair := range d.pairs(node) {
			d.places.byPath[path.Child(pair.key.Value).String()] = d.locate(pair.key)
			item := reflect.New(into.Type().Elem()).Elem()
			d.decode(pair.value, item, path.Child(pair.key.Value))
			into.SetMapIndex(reflect.ValueOf(pair.key.Value), item)
		}
	case into.Type() == reflect.TypeFor[Chart]() && node.Kind == yaml.ScalarNode:
		d.report(d.locate(node), "%s must be a map: write \"- path: %s\"", name, node.Value)
	case kind == reflect.Struct, kind == reflect.Map:
		d.report(d.locate(node), "%s must be a map of keys and values", name)
	case kind == reflect.Slice && node.Kind == yaml.SequenceNode:
		into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
		for i, item := range node.Content {
			d.decode(item, into.Index(i), path.Index(i))
		}
	case kind == reflect.Slice:
		d.report(d.locate(node), "%s must be a list: put each item after a dash, or all in [ ]", name)
	case node.Kind != yaml.ScalarNode:
		d.report(d.locate(node), "%s must be a single value", name)
	default:
		d.decodeScalar(node, into, name)
	}
}

func (d *decoder) decodeScalar(node *yaml.Node, into reflect.Value, name string) {
	at := d.locate(node)
	switch into.Kind() {
	case reflect.String:
		if hugeExponent().MatchString(node.Value) {
			d.report(at, "%s has an exponent that is out of range", name)
		}
		into.SetString(node.Value)
		if _, seen := d.places.byText[node.Value]; !seen {
			d.places.byText[node.Value] = at
		}
	case reflect.Bool:
		if node.Decode(into.Addr().Interface()) != nil {
			d.report(at, "%s must be true or false, not %q", name, node.Value)
		}
	default:
		if number, err := strconv.ParseFloat(node.Value, 64); err != nil || !(number >= 0 && number <= math.MaxInt32) {
			d.report(at, "%s must be a number, zero or more, not %q", name, node.Value)
		} else if into.CanInt() && number != math.Trunc(number) {
			d.report(at, "%s must be a whole number, not %q", name, node.Value)
		} else {
			into.Set(reflect.ValueOf(number).Convert(into.Type()))
		}
	}
}

func (d *decoder) decodeStruct(node *yaml.Node, into reflect.Value, path render.Path) {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Index
		}
	}
	for _, pair := range d.pairs(node) {
		key := pair.key.Value
		if index, ok := fields[key]; ok {
			d.decode(pair.value, into.FieldByIndex(index), path.Child(key))
		} else if len(path) > 0 || !strings.HasPrefix(key, "x-") && key != "$schema" {
			d.report(d.locate(pair.key), "unknown key %q%s", key, suggest.Among(key, slices.Sorted(maps.Keys(fields))))
		}
	}
}

type pair struct{ key, value *yaml.Node }

// pairs lists a map's own keys, then those that it takes in with "<<".
func (d *decoder) pairs(node *yaml.Node) []pair {
	var pairs []pair
	lines := map[string]int{}
	for stack, own := []*yaml.Node{node}, true; len(stack) > 0; own = false {
		next := d.visit(stack[len(stack)-1])
		stack = stack[:len(stack)-1]
		if next == nil {
			return nil
		}
		if next.Kind == yaml.SequenceNode {
			for _, merged := range slices.Backward(next.Content) {
				stack = append(stack, merged)
			}
			continue
		}
		if next.Kind != yaml.MappingNode {
			d.report(d.locate(next), "<< must name a map or a list of maps")
		}
		for entry := range slices.Chunk(next.Content, 2) {
			key, value := entry[0], entry[1]
			switch line, seen := lines[key.Value]; {
			case key.ShortTag() == "!!merge":
				stack = append(stack, value)
			case !seen:
				lines[key.Value] = key.Line
				pairs = append(pairs, pair{key, value})
			case own:
				d.report(d.locate(key), "%q is set on line %d already", key.Value, line)
			}
		}
	}
	return pairs
}
