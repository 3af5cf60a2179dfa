package argo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

type setSpec struct {
	GoTemplate        bool             `json:"goTemplate"`
	GoTemplateOptions []string         `json:"goTemplateOptions"`
	Generators        []map[string]any `json:"generators"`
	Template          map[string]any   `json:"template"`
	TemplatePatch     string           `json:"templatePatch"`
}

// set evaluates one ApplicationSet.
type set struct {
	*finder
	manifest  manifest
	spec      setSpec
	templates templates
	marks     marks
	// applications counts those that it has made.
	applications int
}

func (f *finder) fromSet(m manifest) (found []*release) {
	s := &set{finder: f, manifest: m}
	if err := declared.Convert(m.fields["spec"], &s.spec); err != nil {
		return []*release{m.skipped("it is not a valid ApplicationSet: " + err.Error())}
	}
	if len(s.spec.Generators) == 0 || s.spec.Template == nil {
		return []*release{m.skipped("it has no generators or no template, so it may be a patch for another ApplicationSet")}
	}
	var err error
	if s.templates, err = newTemplates(s.spec.GoTemplate, s.spec.GoTemplateOptions, f.repo.Limits); err != nil {
		return []*release{m.release().markBroken(err.Error())}
	}
	defer f.repo.Begin(m.release().At.File)()
	for i, fields := range s.spec.Generators {
		found = append(found, s.fromGenerator(fields, render.Path{"spec", "generators"}.Index(i))...)
	}
	if s.applications == 0 && len(found) == 0 {
		return []*release{m.skipped("its generators give no Application")}
	}
	return found
}

func (s *set) fromGenerator(fields map[string]any, field render.Path) (found []*release) {
	failed := func(err error) *release {
		r := s.manifest.skipped(err.Error())
		r.MayRead = s.mayRead()
		if !errors.As(err, new(notCheckable)) {
			r.markBroken(err.Error())
		}
		return r
	}
	elements, err := s.generate(fields, field, nil)
	if err != nil {
		return []*release{failed(err)}
	}
	template, override := s.spec.Template, render.Path(nil)
	for kind := range fields {
		if own, ok := (render.Path{kind, "template"}).Lookup(fields).(map[string]any); ok {
			template, override = render.MergeValues(template, withoutEmpty(own)), field.Child(kind, "template")
		}
	}
	for _, e := range elements {
		isPlain := true
		if e.unknown != "" {
			e, isPlain = s.withPlaceholders(e, template)
		}
		app, err := s.instantiate(template, e.params)
		if err != nil && e.unknown != "" {
			return append(found, failed(s.needs(e.unknown)))
		} else if err != nil {
			return append(found, failed(err))
		}
		s.applications++
		m := s.manifest
		m.fields, m.reads = app, slices.Concat(m.reads, e.reads)
		m.origin = &generated{set: s, template: template, override: override, element: e}
		for _, r := range s.fromApplication(m) {
			found = append(found, r)
			if e.unknown != "" {
				s.notePlaceholders(r, e, isPlain)
			}
		}
	}
	return found
}

// withoutEmpty drops the blanks that a generator's template holds only to satisfy the schema.
func withoutEmpty(fields map[string]any) map[string]any {
	kept := map[string]any{}
	declared.Leaves(fields, func(key render.Path, value any) {
		if table, isMap := value.(map[string]any); value != nil && value != "" && (!isMap || len(table) > 0) {
			declared.Set(kept, key, value)
		}
	})
	return kept
}

// instantiate makes the Application for one set of parameters.
func (s *set) instantiate(template, params map[string]any) (map[string]any, error) {
	expanded, err := s.templates.expandAll(template, params)
	if err != nil {
		return nil, fmt.Errorf("its template fails: %w", err)
	}
	app := expanded.(map[string]any)
	if s.spec.TemplatePatch != "" {
		text, err := s.templates.expand(s.spec.TemplatePatch, params)
		patch, parseErr := s.parseValues(text)
		if err = cmp.Or(err, parseErr); err != nil {
			return nil, fmt.Errorf("its templatePatch fails: %w", err)
		}
		app = mergePatch(app, patch)
	}
	app["kind"] = kindApplication
	return app, nil
}

// generated is the origin of an Application that a set made.
type generated struct {
	set      *set
	template map[string]any
	// override is where the generator has a template of its own, if it has.
	override render.Path
	element  element
	// probe is the Application for the marked parameters.
	probe map[string]any
}

// written finds a field of the Application in the set.
func (o *generated) written(field render.Path) render.Path {
	if o.override != nil && o.override.Child(field...).Lookup(o.set.manifest.fields) != nil {
		return o.override.Child(field...)
	}
	return render.Path{"spec", "template"}.Child(field...)
}

func (o *generated) locate(field render.Path) render.Location {
	return o.set.manifest.origin.locate(o.written(field))
}

// split gives the template its own leaves, and each parameter those that it supplies.
func (o *generated) split(s valuesField, values map[string]any) []render.ValuesLayer {
	if len(values) == 0 {
		return nil
	}
	if o.probe == nil {
		if o.probe, _ = o.set.instantiate(o.template, o.element.marked); o.probe == nil {
			o.probe = map[string]any{}
		}
	}
	probed := s.field.Lookup(o.probe)
	if text, _ := probed.(string); s.inString {
		if whole, ok := o.set.marks.named(strings.TrimSpace(text)); ok {
			return whole.origin.split(valuesField{field: whole.field, inString: true}, values)
		}
		probed, _ = o.set.parseValues(text)
	}
	layers, rest := o.set.marks.split(probed, s.key, values)
	if s.field = o.written(s.field); s.field.Lookup(o.set.manifest.fields) == nil && o.set.spec.TemplatePatch != "" {
		var patch layerBuilder
		at := o.set.manifest.origin.locate(render.Path{"spec", "templatePatch"})
		declared.Leaves(rest, func(key render.Path, value any) { patch.add(readOnlyAt(at.File, at.Line), key, value) })
		return append(patch.layers(), layers...)
	}
	return append(o.set.manifest.origin.split(s, rest), layers...)
}
