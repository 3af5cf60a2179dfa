package helmfile

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// templateData is what a helmfile's templates see.
type templateData struct {
	Environment         environmentData
	Namespace           string
	Values, StateValues map[string]any
}

type environmentData struct {
	Name, KubeContext string
	Values, Defaults  map[string]any
}

// templateData copies the values, since a template may change them.
func (e *evaluation) templateData(values stateValues) templateData {
	own := copyValue(render.MergeValues(values.environment, e.overrides)).(map[string]any)
	defaults := copyValue(render.MergeValues(nil, values.defaults)).(map[string]any)
	all := render.MergeValues(defaults, own)
	return templateData{Environment: environmentData{e.environment, values.kubeContext, own, defaults}, Values: all, StateValues: all}
}

// loadValues adds a state's own values to those that it was rendered with.
func (e *evaluation) loadValues(s *state, before stateValues) (after stateValues, err error) {
	spec := s.environments[e.environment]
	handler := cmp.Or(spec.missingFileHandler, s.fields["missingFileHandler"].text())
	entries := slices.Clone(spec.values)
	if spec.mergeOrder == "fallback" {
		slices.Reverse(entries)
	}
	after.kubeContext = cmp.Or(before.kubeContext, spec.kubeContext)
	if after.environment, err = e.mergeEntries(slices.Concat(entries, spec.secrets), handler, before); err != nil {
		return after, err
	}
	after.defaults, err = e.mergeEntries(s.lists["values"], "", before)
	after.environment, after.defaults = render.MergeValues(before.environment, after.environment), render.MergeValues(before.defaults, after.defaults)
	return after, err
}

// mergeEntries merges a list of state values: files and inline maps.
func (e *evaluation) mergeEntries(entries []item, handler string, seen stateValues) (merged map[string]any, err error) {
	for _, entry := range entries {
		if !entry.is(yaml.ScalarNode) {
			values, err := entry.values()
			if err != nil {
				return nil, err
			}
			merged = render.MergeValues(merged, values)
			continue
		}
		files, outside, err := e.filesOf(entry, entry.text(), handler)
		if err != nil {
			return nil, err
		}
		if outside != nil && !slices.Contains(e.missingState, outside.source) {
			e.missingState = append(e.missingState, outside.source)
		}
		for _, file := range files {
			values, err := e.stateFile(file, seen)
			if err != nil {
				return nil, err
			}
			merged = render.MergeValues(merged, values)
		}
	}
	return merged, nil
}

// filesOf finds the files that an entry of a list of values names.
func (e *evaluation) filesOf(entry item, name, handler string) ([]declared.File, *unknown, error) {
	if err := e.requireKnown(entry.place(), name); err != nil {
		return nil, nil, err
	}
	files, outside := e.findAll(e.folder, name)
	if outside == nil && len(files) == 0 && cmp.Or(handler, "Error") == "Error" {
		full := path.Join(e.folder, name)
		if e.repo.IsIgnored(full) {
			return nil, &unknown{what: full + ", which git ignores", source: e.repo.FromRoot(full)}, nil
		}
		return nil, nil, declared.Faultf("%s: %s does not exist", entry.place(), full)
	}
	for _, file := range files {
		if file.Source == nil {
			return nil, nil, fmt.Errorf("%s: %w", entry.place(), unreadable(file))
		}
	}
	return files, outside, nil
}

func (e *evaluation) stateFile(file declared.File, seen stateValues) (map[string]any, error) {
	source := file.Source.Text
	switch path.Ext(file.Path) {
	case ".hcl":
		return nil, fmt.Errorf("%s is HCL, which chartfit does not evaluate", file.Path)
	case ".gotmpl":
		printed, err := e.render(file.Path, path.Dir(file.Path), source, func() any { return e.templateData(seen) })
		if err != nil {
			return nil, err
		}
		source = printed.printed
	}
	if !file.Encrypted() {
		return e.parseMap(file.Path, source)
	}
	layer, placeholder, err := e.repo.Unencrypted(render.ValuesLayer{File: file.Path}, e.environment)
	if err != nil || placeholder == nil {
		values, parseErr := e.parseMap(file.Path, layer.Values)
		return values, cmp.Or(err, parseErr)
	}
	standIn := e.placeholderFor(unknown{what: "a value from " + placeholder.Source + ", which is encrypted", source: placeholder.Source})
	values, err := e.parseMap(file.Path, strings.ReplaceAll(layer.Values, declared.PlaceholderText, standIn))
	// A guessed number or switch would steer the templates, so it is left out, and what asks for it gets a placeholder.
	for _, guess := range placeholder.Guesses {
		parent, _ := guess.Key[:len(guess.Key)-1].Lookup(values).(map[string]any)
		delete(parent, guess.Key[len(guess.Key)-1])
	}
	if (placeholder.Whole || len(placeholder.Guesses) > 0) && !slices.Contains(e.missingState, placeholder.Source) {
		e.missingState = append(e.missingState, placeholder.Source)
	}
	return values, err
}

func (e *evaluation) parseMap(name, source string) (map[string]any, error) {
	file := e.repo.File(name)
	if file.Source == nil || file.Source.Text != source {
		file = e.repo.Parse(&render.Source{Path: name, Text: source})
	}
	if file.Err != nil {
		return nil, cmp.Or(e.requireKnown(name, source), file.Err)
	}
	if len(file.Documents) == 0 || file.Documents[0].Top == nil {
		return nil, nil
	}
	top := item{file.Documents[0].Top, &part{source: file.Source, text: &output{}}}
	if !top.is(yaml.MappingNode) {
		return nil, cmp.Or(e.requireKnown(name, source), fmt.Errorf("%s must be a map of keys to values", name))
	}
	return top.values()
}
