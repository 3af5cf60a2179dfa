// Package sample makes a value for an empty key, as a user of the chart would write it.
package sample

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// Sample is a value for a key.
type Sample struct {
	Value any
	// Typed is true if it is a valid value of the Kubernetes field where the key is printed.
	Typed bool
	// IsFreeText is true for lines of YAML that are to fit into a field of unknown type.
	IsFreeText bool
	// OtherShapes are the other shapes that the key may be meant to have.
	OtherShapes survey.Shape
}

// Maker makes the samples for one release.
type Maker struct {
	release *render.Release
	usual   map[*survey.Key]Sample
}

// NewMaker returns a Maker that heeds the schema of a release.
func NewMaker(release *render.Release) *Maker {
	return &Maker{release: release, usual: map[*survey.Key]Sample{}}
}

// For returns the sample in the likeliest shape.
func (m *Maker) For(key *survey.Key) Sample {
	made, ok := m.usual[key]
	if !ok {
		shape, otherShapes := m.shape(key)
		made = m.As(key, shape)
		made.OtherShapes = otherShapes &^ shape
		m.usual[key] = made
	}
	return made
}

// Prefer makes For return a sample that has proved to fit better.
func (m *Maker) Prefer(key *survey.Key, made Sample) { m.usual[key] = made }

// Choices lists the values that the schema allows for a key, or else those that templates compare it with.
func (m *Maker) Choices(key *survey.Key) []any {
	if _, allowed := m.release.KeySchema(key.Path); len(allowed) > 0 {
		return allowed
	}
	return key.Compared
}

var shapesBySchemaType = map[string]survey.Shape{
	"object": survey.Map, "array": survey.List, "string": survey.Text, "integer": survey.Number, "number": survey.Number, "boolean": survey.Boolean,
}

const (
	collections = survey.Map | survey.List
	scalars     = survey.Text | survey.Number | survey.Boolean
)

// shape weighs the signs of what a key holds, the surest first.
func (m *Maker) shape(key *survey.Key) (shape, otherShapes survey.Shape) {
	declared := survey.ShapeOf(key.Given)
	isSerialized := slices.ContainsFunc(key.Prints, func(p *survey.Print) bool { return p.Serialized })
	isBlock := slices.ContainsFunc(key.Prints, func(p *survey.Print) bool { return p.Serialized && !p.Embedded && (p.Block || len(p.Field) == 0) })
	if declared == survey.Boolean && isBlock {
		declared = 0 // false stands for "none"
	}
	if declared == survey.Boolean || declared == survey.Number {
		return declared, 0
	}
	possible, wanted := collections|scalars, survey.Shape(0)
	narrow := func(to survey.Shape) {
		if possible&to != 0 {
			possible &= to
		}
	}
	types, _ := m.release.KeySchema(key.Path)
	for _, name := range types {
		wanted |= shapesBySchemaType[name]
	}
	narrow(wanted)
	switch {
	case len(key.Children()) > 0 && declared != survey.List:
		narrow(survey.Map)
	case key.Item != nil:
		narrow(collections)
	case isSerialized:
	case key.Treated&collections != 0:
		narrow(key.Treated & collections)
	case declared&collections == 0 && len(key.Prints) > 0:
		narrow(scalars)
	}
	if key.Item == nil {
		narrow(fieldShapes(key, declared))
	}
	otherShapes = possible &^ survey.Boolean
	if declared&collections != 0 {
		narrow(declared)
		otherShapes &= collections | key.Treated&survey.Text
	}
	narrow(key.Treated &^ survey.Text)
	for _, constant := range key.Compared {
		narrow(survey.ShapeOf(constant))
	}
	if declared == 0 && len(key.Prints) == 0 && key.Treated == 0 {
		narrow(shapeOf(wellKnown()[key.Name()]))
		narrow(survey.Boolean)
	}
	if isBlock && declared != survey.Text {
		narrow(collections)
	}
	if key.Treated&survey.Text == 0 {
		narrow(survey.ShapeOf(example(examples().Fields[fieldName(key)], "")))
		if numericName().MatchString(key.Name()) {
			narrow(survey.Number)
		}
	}
	narrow(survey.Text)
	return possible & -possible, otherShapes
}

var numericName = lazy.Regexp(`(^p|P)ort$|[rR]eplicas$|Count$|Seconds$`)

// fieldShapes are those of the fields where the key is printed whole. A number outweighs text, which it also fits when quoted.
func fieldShapes(key *survey.Key, declared survey.Shape) (shapes survey.Shape) {
	for _, p := range key.Prints {
		t, _ := typeOf(p, declared&survey.List)
		if t == nil {
			t, _ = typeOf(p, 0)
		}
		// Lines of text can be made of a value of any shape, and lines below a number are not meant for it.
		if shape := shapeOf(t); shape&scalars == 0 || !p.Block {
			shapes |= shape
		}
	}
	if shapes&(survey.Number|survey.Boolean) != 0 {
		shapes &^= survey.Text
	}
	return shapes
}

// typeOf finds the type and name of the field that a print fills. Given a shape, it allows for an
// indentation that is a level off.
func typeOf(p *survey.Print, shape survey.Shape) (reflect.Type, string) {
	paths := [][]string{p.Field}
	if p.Embedded {
		return nil, ""
	}
	if p.Block && shape == survey.List && len(p.Field) > 0 && typeAt(p.Kind, p.Field) != nil {
		paths = append(paths, p.Open[:min(len(p.Field)+1, len(p.Open))])
		if last := len(p.Field) - 1; p.Field[last] == survey.ListItem {
			paths = append(paths, p.Field[:last])
		}
	}
	// The open field of the key's own name is likelier, unless the print fills the innermost one as it should.
	if i := slices.Index(p.Open, p.Key.Name()); i >= 0 && p.Block && shape != 0 {
		at := 0
		if len(p.Field) == len(p.Open) {
			at = 1
		}
		paths = slices.Insert(paths, at, p.Open[:i+1])
	}
	for _, path := range paths {
		if t := typeAt(p.Kind, path); t != nil && (shape == 0 || shapeOf(t) == shape) {
			return t, path[len(path)-1]
		}
	}
	return nil, ""
}

// fieldName is the name of the field that a key is printed as, or else the key's own.
func fieldName(key *survey.Key) string {
	for _, p := range key.Prints {
		if len(p.Field) > 0 && !p.Embedded && examples().Fields[p.Field[len(p.Field)-1]] != nil {
			return p.Field[len(p.Field)-1]
		}
	}
	return key.Name()
}

// As returns a sample of one shape.
func (m *Maker) As(key *survey.Key, shape survey.Shape) Sample { return m.make(key, shape, Name(key)) }

func (m *Maker) make(key *survey.Key, shape survey.Shape, name string) Sample {
	if _, allowed := m.release.KeySchema(key.Path); shape&scalars != 0 {
		if i := slices.IndexFunc(allowed, func(v any) bool { return survey.ShapeOf(v) == shape && v != "" && v != false }); i >= 0 {
			return Sample{Value: allowed[i], Typed: true}
		}
	}
	made := byType(key, shape, name)
	switch {
	case made.Typed && shape&collections != 0:
		return made
	case shape == survey.Text && key.Treated&survey.Version != 0:
		return Sample{Value: m.release.KubeVersion.String()}
	case shape&collections != 0 && key.Item != nil && (len(key.Item.Prints) > 0 || len(key.Item.Children()) > 0):
		return m.ofItems(key, shape, name)
	case shape == survey.Map && len(key.Children()) > 0:
		return m.ofChildren(key, name)
	case made.Value != nil:
	case shape&collections != 0 && shapeOf(wellKnown()[key.Name()]) == shape:
		made.Value = ofType(wellKnown()[key.Name()], key.Name(), name)
	case shape == survey.Text && slices.ContainsFunc(key.Prints, isLines) && !slices.ContainsFunc(key.Prints, isName):
		made.Value = name + "-a: a\n" + name + "-b: b"
		made.IsFreeText = slices.ContainsFunc(key.Prints, func(p *survey.Print) bool { return isLines(p) && shapeOf(typeAt(p.Kind, p.Field)) != survey.Text })
	default:
		made.Value = untyped(shape, fieldName(key), name)
	}
	return made
}

func isLines(p *survey.Print) bool { return p.Block && !p.Embedded }

func isName(p *survey.Print) bool {
	return !p.Block && len(p.Field) > 0 && p.Field[len(p.Field)-1] == "name"
}

// byType goes by the field where the key is printed. Its Value is nil if that is not known.
func byType(key *survey.Key, shape survey.Shape, name string) Sample {
	if p := usualPrint(key, shape); p != nil {
		t, field := typeOf(p, shape)
		value := ofType(t, field, name)
		if table, ok := value.(map[string]any); ok && field == survey.ListItem && len(p.Open) > len(p.Field) {
			delete(table, "name") // the template has begun the item
		}
		if table, ok := value.(map[string]any); ok && field == "securityContext" {
			addOwnFields(table, key)
		}
		return Sample{Value: value, Typed: true}
	}
	for _, p := range key.Prints {
		t, field := typeOf(p, 0)
		var value any
		switch {
		case p.Embedded:
			continue
		case len(p.Field) == 0 && p.Kind == "" && (p.Serialized || key.InItem):
			value = map[string]any{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": map[string]any{"name": name}}
		case shapeOf(t)&collections != 0 && p.Block:
			value = ofType(t, field, name)
		}
		if value != nil && shape == survey.Text {
			text, _ := yaml.Marshal(value)
			return Sample{Value: strings.TrimSpace(string(text)), Typed: true}
		}
		if survey.ShapeOf(value) == shape {
			return Sample{Value: value, Typed: true}
		}
	}
	return Sample{}
}

// addOwnFields adds to a security context a field that only a pod's has, or only a container's, where
// the key's example shows which it is meant to be. Charts often print the one in place of the other.
func addOwnFields(context map[string]any, key *survey.Key) {
	for _, name := range key.Example() {
		if value, ok := map[string]any{"fsGroup": 1000.0, "readOnlyRootFilesystem": true, "allowPrivilegeEscalation": false}[name]; ok {
			context[name] = value
			return
		}
	}
}

// usualPrint picks, of the prints into a field of some shape, one of the commonest type. One that is
// indented wrongly may seem to fill another field.
func usualPrint(key *survey.Key, shape survey.Shape) (usual *survey.Print) {
	votes, most := map[reflect.Type]int{}, 0
	for _, p := range key.Prints {
		t, field := typeOf(p, shape)
		if t == nil || shape == survey.Text && p.Block {
			continue
		}
		if votes[t]++; strings.Contains(strings.ToLower(key.Name()), strings.ToLower(field)) {
			votes[t] += len(key.Prints)
		}
		if votes[t] > most {
			usual, most = p, votes[t]
		}
	}
	return usual
}

// ofItems makes two items of what a loop over the key reads.
func (m *Maker) ofItems(key *survey.Key, shape survey.Shape, name string) Sample {
	itemShape, _ := m.shape(key.Item)
	made, table, items := Sample{Typed: true}, map[string]any{}, []any{}
	for _, entry := range entries {
		item := m.make(key.Item, itemShape, name+"-"+entry)
		if shape == survey.List && itemShape == survey.Text && !item.Typed && key.Item.Treated&survey.Text == 0 && slices.ContainsFunc(key.Item.Prints, isLines) {
			item = Sample{Value: name + "-" + entry} // an item that is printed with no indent is meant to be one line
		}
		table[name+"-"+entry], items = item.Value, append(items, item.Value)
		made.Typed, made.IsFreeText = item.Typed, item.IsFreeText
	}
	if made.Value = items; shape == survey.Map {
		made.Value = table
	}
	return made
}

// ofChildren makes a map of the keys that templates read of it.
func (m *Maker) ofChildren(key *survey.Key, name string) Sample {
	table, typed, isFreeText := map[string]any{}, len(key.Prints) == 0, false
	for _, child := range key.Children() {
		shape, _ := m.shape(child)
		made := m.make(child, shape, name)
		table[child.Name()], typed = made.Value, typed && made.Typed
		isFreeText = isFreeText || made.IsFreeText
	}
	return Sample{Value: table, Typed: typed, IsFreeText: isFreeText}
}

func untyped(shape survey.Shape, field, name string) any {
	if value := example(examples().Fields[field], name); survey.ShapeOf(value) == shape {
		return value
	}
	switch shape {
	case survey.Map:
		return ofType(stringMap, "", name)
	case survey.List:
		return ofType(reflect.TypeFor[[]string](), "", name)
	}
	return scalar(shape, name)
}

// Name is the word that stands in a key's sample wherever a name or some text is needed. It is short enough for a chart to add to it.
func Name(key *survey.Key) string {
	const longest = 16
	word := notInName().ReplaceAllString(strings.ToLower(key.Name()), "")
	return "my-" + cmp.Or(word[:min(len(word), longest)], "value")
}

var notInName = lazy.Regexp(`[^a-z0-9]`)
