package crd

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

// Schema is a structural schema. It is not JSON Schema: unknown fields are refused, and nulls and
// defaults are applied first. CEL rules, formats, and anyOf and its kin are not read.
type Schema struct {
	Type       string
	Properties map[string]*Schema
	Others     *Schema `yaml:"additionalProperties"`
	Items      *Schema
	Required   []string
	Default    any
	Nullable   bool

	Enum             []any
	Pattern          string
	Minimum, Maximum *float64
	MinLength        int  `yaml:"minLength"`
	MaxLength        *int `yaml:"maxLength"`
	MinItems         int  `yaml:"minItems"`
	MaxItems         *int `yaml:"maxItems"`

	IntOrString  bool     `yaml:"x-kubernetes-int-or-string"`
	KeepsUnknown bool     `yaml:"x-kubernetes-preserve-unknown-fields"`
	IsObject     bool     `yaml:"x-kubernetes-embedded-resource"`
	ListKeys     []string `yaml:"x-kubernetes-list-map-keys"`
}

// UnmarshalYAML also takes the `true` that may stand for a schema.
func (s *Schema) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		s.KeepsUnknown = true
		return nil
	}
	type plain Schema
	return node.Decode((*plain)(s))
}

// At returns the schema of what stands at a path, or nil.
func (s *Schema) At(path render.Path) *Schema {
	for _, step := range path {
		switch {
		case s == nil:
		case s.Items != nil && strings.Trim(step, "0123456789") == "":
			s = s.Items
		default:
			s = s.Properties[step]
		}
	}
	return s
}

// Names reports whether a field of that name stands anywhere in the schema.
func (s *Schema) Names(name string) bool {
	below := func(child *Schema) bool { return child.Names(name) }
	return s != nil && (s.Properties[name] != nil || below(s.Items) || slices.ContainsFunc(slices.Collect(maps.Values(s.Properties)), below))
}

// Violation is a field of the right type that the schema still refuses, or a required one that is missing.
type Violation struct {
	Path render.Path
	// Problem follows the field's name in a sentence.
	Problem string
}

// Result is all that is wrong with an object.
type Result struct {
	Faults     []render.FieldFault
	Violations []Violation
}

// Check checks a whole object, apart from its metadata and its status.
func (s *Schema) Check(object map[string]any) (result Result) {
	object = maps.Clone(object)
	delete(object, "status")
	result.checkMap(s, object, nil)
	return result
}

func (r *Result) refuse(path render.Path, format string, args ...any) {
	r.Violations = append(r.Violations, Violation{path, fmt.Sprintf(format, args...)})
}

func (r *Result) check(s *Schema, value any, path render.Path) {
	if s == nil || value == nil {
		return
	}
	if got, want := typeOf(value), s.typeName(); !s.takes(value) {
		fault := render.FieldFault{Kind: render.WrongType, Path: path, Got: got, Want: want}
		r.Faults = append(r.Faults, fault)
		return
	}
	switch value := value.(type) {
	case map[string]any:
		r.checkMap(s, value, path)
		return
	case []any:
		r.checkList(s, value, path)
		return
	case string:
		r.checkText(s, value, path)
	}
	if number, ok := numberOf(value); ok && s.Minimum != nil && number < *s.Minimum {
		r.refuse(path, "is %v, and must be at least %v", value, *s.Minimum)
	} else if ok && s.Maximum != nil && number > *s.Maximum {
		r.refuse(path, "is %v, and must be at most %v", value, *s.Maximum)
	}
	allowed := make([]string, len(s.Enum))
	for i, option := range s.Enum {
		allowed[i] = fmt.Sprint(option)
	}
	if len(allowed) > 0 && !slices.Contains(allowed, fmt.Sprint(value)) {
		r.refuse(path, "is %q, and must be one of %s", fmt.Sprint(value), strings.Join(allowed, ", "))
	}
}

func (r *Result) checkText(s *Schema, text string, path render.Path) {
	if length := utf8.RuneCountInString(text); length < s.MinLength {
		r.refuse(path, "has %d characters, and needs at least %d", length, s.MinLength)
	} else if s.MaxLength != nil && length > *s.MaxLength {
		r.refuse(path, "has %d characters, and may have at most %d", length, *s.MaxLength)
	} else if matches, err := regexp.MatchString(s.Pattern, text); err == nil && !matches {
		r.refuse(path, "is %q, which does not match %s", text, s.Pattern)
	}
}

func (r *Result) checkMap(s *Schema, table map[string]any, path render.Path) {
	for _, name := range s.Required {
		field := s.Properties[name]
		if value, present := table[name]; value == nil && (field == nil && !present || field != nil && field.Default == nil && (!present || !field.Nullable)) {
			r.refuse(path.Child(name), "is required")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		field, declared := s.Properties[name]
		switch {
		case (len(path) == 0 || s.IsObject) && slices.Contains([]string{"apiVersion", "kind", "metadata"}, name):
		case declared:
			r.check(field, table[name], path.Child(name))
		case s.Others != nil:
			r.check(s.Others, table[name], path.Child(name))
		case !s.KeepsUnknown:
			r.Faults = append(r.Faults, render.FieldFault{Kind: render.UnknownField, Path: path.Child(name), Known: slices.Sorted(maps.Keys(s.Properties))})
		}
	}
}

func (r *Result) checkList(s *Schema, list []any, path render.Path) {
	if len(list) < s.MinItems {
		r.refuse(path, "has %d items, and needs at least %d", len(list), s.MinItems)
	} else if s.MaxItems != nil && len(list) > *s.MaxItems {
		r.refuse(path, "has %d items, and may have at most %d", len(list), *s.MaxItems)
	}
	items := s.Items
	if s.KeepsUnknown && items != nil { // on a list, it holds for each item
		items = new(*items)
		items.KeepsUnknown = true
	}
	seen := map[string]bool{}
	for i, item := range list {
		r.check(items, item, path.Index(i))
		if table, ok := item.(map[string]any); ok && len(s.ListKeys) > 0 {
			identity := ""
			for _, key := range s.ListKeys {
				identity += fmt.Sprintln(table[key])
			}
			if seen[identity] {
				r.refuse(path.Index(i), "has the same %s as an earlier item", strings.Join(s.ListKeys, " and "))
			}
			seen[identity] = true
		}
	}
}

func (s *Schema) takes(value any) bool {
	got := typeOf(value)
	number, isNumber := numberOf(value)
	isInteger := isNumber && number == math.Trunc(number)
	if s.IntOrString {
		return isInteger || got == "string"
	}
	return s.Type == "" || s.typeName() == got || s.Type == "integer" && isInteger
}

// typeName is the type as render.FieldFault names it.
func (s *Schema) typeName() string {
	switch {
	case s.IntOrString:
		return "string"
	case s.Type == "object":
		return "map"
	case s.Type == "array":
		return "list"
	}
	return s.Type
}

func typeOf(value any) string {
	switch value.(type) {
	case map[string]any:
		return "map"
	case []any:
		return "list"
	case string:
		return "string"
	case bool:
		return "boolean"
	}
	return "number"
}

func numberOf(value any) (float64, bool) {
	switch value := value.(type) {
	case int:
		return float64(value), true
	case uint64:
		return float64(value), true
	case float64:
		return value, true
	}
	return 0, false
}
