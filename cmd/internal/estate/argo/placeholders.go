package argo

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// source is the set's name for --values-source.
func (s *set) source() string { return kindSet + "/" + s.manifest.text("metadata", "name") }

func (s *set) needs(kind string) error {
	return notCheckable(fmt.Sprintf("its %s generator needs parameters from outside the repository; %s", kind, declared.SupplyHint(s.source())))
}

const needsGist = "their generators need parameters from outside the repository; pass --values-source " + kindSet + "/NAME=FILE"

// fromOutside stands in for a generator that asks a cluster or a server: with the user's file of
// parameters, or else with one element whose parameters are unknown.
func (s *set) fromOutside(kind string, fields map[string]any) (elements []element, err error) {
	if file, ok := s.repo.Supplied(s.manifest.environment, s.source()); !ok {
		elements = []element{{unknown: kind}}
	} else if elements, err = s.elementsIn(file, false); err != nil {
		return nil, notCheckable(err.Error())
	}
	values, _ := render.Path{kind, "values"}.Lookup(fields).(map[string]any)
	for i, e := range elements {
		for name, value := range values {
			if e.unknown == "" || !strings.Contains(fmt.Sprint(value), "{{") {
				text, err := s.templates.expand(fmt.Sprint(value), e.params)
				if err != nil {
					return nil, notCheckable(fmt.Sprintf("the values of its %s generator fail: %v", kind, err))
				}
				elements[i] = elements[i].with(s.computed(map[string]any{"values": map[string]any{name: text}}))
			}
		}
	}
	return elements, nil
}

var (
	fieldChain = lazy.Regexp(`(?:^|[\s({$|])\.([A-Za-z_][\w.]*)`)
	// printsOnly is an action that prints one parameter, so that a placeholder shows in what it prints.
	printsOnly = lazy.Regexp(`^\{\{-?\s*\.[\w.]+\s*(\|\s*(quote|squote|lower|trim|normalize)\s*)*-?\}\}$`)
)

// withPlaceholders gives each parameter that the templates name, and that is unknown, a placeholder. isPlain
// is false if they do more than print one, such as test it or compute with it.
func (s *set) withPlaceholders(e element, template map[string]any) (_ element, isPlain bool) {
	placeholders, isPlain := map[string]any{}, true
	var visit func(value any)
	visit = func(value any) {
		switch value := value.(type) {
		case map[string]any:
			for _, below := range value {
				visit(below)
			}
		case []any:
			for _, item := range value {
				visit(item)
			}
		case string:
			for _, action := range plainParameter().FindAllString(value, -1) {
				if !s.spec.GoTemplate {
					placeholders[strings.Trim(action, "{} \t")] = declared.PlaceholderText
					continue
				}
				for _, chain := range fieldChain().FindAllStringSubmatch(action, -1) {
					if key := render.Path(strings.Split(chain[1], ".")); key.Lookup(e.params) == nil {
						isPlain = isPlain && printsOnly().MatchString(action)
						if key.Lookup(placeholders) == nil {
							declared.Set(placeholders, key, declared.PlaceholderText)
						}
					}
				}
			}
		}
	}
	visit([]any{template, s.spec.TemplatePatch})
	return element{params: placeholders, marked: placeholders}.with(e), isPlain
}

// notePlaceholders records that a release rests on unknown parameters. If they decide its name, chart or files, it is skipped.
func (s *set) notePlaceholders(r *release, e element, isPlain bool) {
	r.Environment = strings.ReplaceAll(r.Environment, declared.PlaceholderText, "")
	if r.Broken || strings.Contains(fmt.Sprint(r.Name, r.Namespace, r.Chart, r.Reads, r.Skipped), declared.PlaceholderText) {
		known := s.manifest.skipped(s.needs(e.unknown).Error())
		if !strings.Contains(r.Name, declared.PlaceholderText) {
			known.Name = r.Name
		}
		if !strings.Contains(fmt.Sprint(r.Chart), declared.PlaceholderText) {
			known.Chart = r.Chart
		}
		known.Render.Layers, known.MayRead, known.SkippedGist = r.Render.Layers, s.mayRead(), needsGist
		*r = *known
		return
	}
	r.AddPlaceholder(declared.Placeholder{Source: s.source(), Whole: !isPlain, Selects: true})
}

// mayRead lists the files that the Applications of a generator that cannot be evaluated may take values from.
func (s *set) mayRead() []string {
	text := fmt.Sprint(s.spec.Template, s.spec.TemplatePatch)
	folders := []string{s.repo.Path(".")}
	for _, chart := range s.repo.Charts() {
		if s.mayDeploy(chart) {
			folders = append(folders, chart)
		}
	}
	files := s.repo.Mentioned(text, folders...)
	for _, chart := range folders[1:] {
		files = append(files, path.Join(chart, "values.yaml"))
	}
	if len(s.spec.Generators) > 1 { // it shares its template with the Applications of the others
		files = slices.Concat(files, s.manifest.reads, []string{s.manifest.release().At.File})
	}
	return files
}

// mayDeploy reports whether some parameters could make a chart the template's source.
func (s *set) mayDeploy(chart string) bool {
	var app application
	_ = declared.Convert(s.spec.Template, &app) // what can be read of it will do
	return slices.ContainsFunc(app.sources(), func(from source) bool {
		pattern := plainParameter().ReplaceAllString(from.Path, "*")
		isOwn := strings.Contains(from.RepoURL, "{{") || s.repo.Holds(from.RepoURL, ".")
		return isOwn && from.Path != "" && matchesFile(pattern)(s.repo.FromRoot(chart))
	})
}
