package argo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// maxElements bounds what one generator may give.
const maxElements = 5000

var errTooManyElements = notCheckable(fmt.Sprintf("one of its generators gives more than %d Applications", maxElements))

type generator struct {
	List *struct {
		Elements     []map[string]any `json:"elements"`
		ElementsYAML string           `json:"elementsYaml"`
	} `json:"list"`
	Git      *gitGenerator         `json:"git"`
	Matrix   *combination          `json:"matrix"`
	Merge    *combination          `json:"merge"`
	Selector *metav1.LabelSelector `json:"selector"`
}

type combination struct {
	Generators []map[string]any `json:"generators"`
	MergeKeys  []string         `json:"mergeKeys"`
}

// element is the parameters of one Application.
type element struct {
	params map[string]any
	// marked is params with marks in it.
	marked map[string]any
	reads  []string
	// unknown names the generator from outside whose parameters it lacks, if there is one.
	unknown string
}

// with lays another element over this one.
func (e element) with(over element) element {
	return element{
		params: render.MergeValues(e.params, over.params), marked: render.MergeValues(e.marked, over.marked),
		reads: slices.Concat(e.reads, over.reads), unknown: cmp.Or(e.unknown, over.unknown),
	}
}

// element makes one from parameters that are written at a field of some origin.
func (s *set) element(params map[string]any, from origin, field render.Path) element {
	e := element{params: params, marked: s.marks.insert(from, field, params, true).(map[string]any)}
	if !s.spec.GoTemplate {
		e.params, e.marked = flatten(e.params), flatten(e.marked)
	}
	return e
}

// flatten spells nested parameters as "a.b.0", each with a string.
func flatten(params map[string]any) map[string]any {
	flat := map[string]any{}
	var visit func(name string, value any)
	visit = func(name string, value any) {
		switch value := value.(type) {
		case map[string]any:
			for key, below := range value {
				visit(name+"."+key, below)
			}
		case []any:
			for i, item := range value {
				visit(name+"."+strconv.Itoa(i), item)
			}
		default:
			flat[name] = fmt.Sprint(value)
		}
	}
	for name, value := range params {
		visit(name, value)
	}
	return flat
}

// generate runs a generator. outer holds the parameters of a matrix's first generator, which the second may use.
func (s *set) generate(fields map[string]any, field render.Path, outer map[string]any) (elements []element, err error) {
	if len(outer) > 0 {
		if fields, err = s.interpolate(fields, outer); err != nil {
			return nil, fmt.Errorf("one of its generators fails: %w", err)
		}
	}
	var g generator
	if err := declared.Convert(fields, &g); err != nil {
		return nil, fmt.Errorf("one of its generators is not valid: %w", err)
	}
	switch {
	case g.List != nil:
		for i, params := range g.List.Elements {
			elements = append(elements, s.element(params, s.manifest.origin, field.Child("list", "elements").Index(i)))
		}
		var more []element
		more, err = s.listedInText(g.List.ElementsYAML)
		elements = append(elements, more...)
	case g.Git != nil:
		elements, err = s.fromGit(g.Git, outer)
	case g.Matrix != nil:
		elements, err = s.matrix(g.Matrix, field.Child("matrix", "generators"))
	case g.Merge != nil:
		elements, err = s.merge(g.Merge, field.Child("merge", "generators"))
	default:
		kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool { return name == "selector" })
		if len(kinds) == 0 {
			return nil, errors.New("one of its generators is empty")
		}
		elements, err = s.fromOutside(kinds[0], fields)
	}
	if len(elements) > maxElements {
		return nil, errTooManyElements
	}
	if err != nil || g.Selector == nil {
		return elements, err
	}
	return selectElements(elements, g.Selector)
}

// interpolate fills in a generator, but not a git generator's values, which also use its own parameters.
func (s *set) interpolate(fields, params map[string]any) (map[string]any, error) {
	values := render.Path{"git", "values"}.Lookup(fields)
	if values != nil {
		fields = mergePatch(fields, map[string]any{"git": map[string]any{"values": nil}})
	}
	expanded, err := s.templates.expandAll(fields, params)
	fields, _ = expanded.(map[string]any)
	if err == nil && values != nil {
		declared.Set(fields, render.Path{"git", "values"}, values)
	}
	return fields, err
}

func (s *set) listedInText(text string) (elements []element, err error) {
	tops, err := (&render.Source{Path: "elementsYaml", Text: text}).ParseYAML(s.repo.Limits)
	if err != nil || len(tops) == 0 {
		return nil, err
	}
	var list []map[string]any
	if err := declared.Convert(render.NodeValue(tops[0]), &list); err != nil {
		return nil, errors.New("its elementsYaml must be a list of maps")
	}
	for _, params := range list {
		elements = append(elements, element{params: params, marked: params})
	}
	return elements, nil
}

// selectElements matches as Argo CD does, which does not hold parameters to the limits of labels.
func selectElements(elements []element, selector *metav1.LabelSelector) ([]element, error) {
	requirements := slices.Clone(selector.MatchExpressions)
	for key, value := range selector.MatchLabels {
		requirements = append(requirements, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
	}
	for _, r := range requirements {
		wanted, known := map[metav1.LabelSelectorOperator]bool{
			metav1.LabelSelectorOpIn: true, metav1.LabelSelectorOpExists: true, metav1.LabelSelectorOpNotIn: false, metav1.LabelSelectorOpDoesNotExist: false,
		}[r.Operator]
		if !known {
			return nil, fmt.Errorf("its selector has the unknown operator %q", r.Operator)
		}
		elements = slices.DeleteFunc(elements, func(e element) bool {
			value, has := flatten(e.params)[r.Key].(string)
			if !has && e.unknown != "" {
				return false // the parameter may be among those that are unknown
			}
			matches := has && (len(r.Values) == 0 || slices.Contains(r.Values, value))
			return matches != wanted
		})
	}
	return elements, nil
}

func (s *set) matrix(c *combination, field render.Path) (elements []element, err error) {
	if len(c.Generators) != 2 {
		return nil, errors.New("its matrix must have two generators")
	}
	firsts, err := s.generate(c.Generators[0], field.Index(0), nil)
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		seconds, err := s.generate(c.Generators[1], field.Index(1), first.params)
		if first.unknown != "" && len(seconds) == 0 {
			return nil, s.needs(first.unknown)
		} else if err != nil {
			return nil, err
		}
		if len(elements)+len(seconds) > maxElements {
			return nil, errTooManyElements
		}
		for _, second := range seconds {
			for name, value := range second.params {
				if other, both := first.params[name]; both && !s.spec.GoTemplate && other != value {
					return nil, fmt.Errorf("both generators of its matrix give the parameter %s", name)
				}
			}
			elements = append(elements, second.with(first))
		}
	}
	return elements, nil
}

func (s *set) merge(c *combination, field render.Path) (elements []element, err error) {
	if len(c.Generators) < 2 || len(c.MergeKeys) == 0 {
		return nil, errors.New("its merge needs mergeKeys and at least two generators")
	}
	identity := func(e element) string {
		values := make([]any, len(c.MergeKeys))
		for i, key := range c.MergeKeys {
			values[i] = e.params[key]
		}
		return fmt.Sprintf("%q", values)
	}
	for i, fields := range c.Generators {
		more, err := s.generate(fields, field.Index(i), nil)
		if err != nil {
			return nil, err
		}
		byKey := map[string]element{}
		for _, e := range more {
			if e.unknown != "" {
				return nil, s.needs(e.unknown)
			}
			if _, twice := byKey[identity(e)]; twice {
				return nil, fmt.Errorf("a generator of its merge gives the key %s twice", identity(e))
			}
			byKey[identity(e)] = e
		}
		for j, base := range elements {
			elements[j] = base.with(byKey[identity(base)])
		}
		if i == 0 {
			elements = more
		}
	}
	return elements, nil
}
