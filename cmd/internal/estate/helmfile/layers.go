package helmfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func (r *releaseReader) readLayers() error {
	for _, source := range r.missingState {
		r.release.AddPlaceholder(declared.Placeholder{Source: source, Whole: true})
	}
	if r.variables == nil && slices.ContainsFunc(slices.Concat(r.lists["values"], []item{r.fields["namespace"], r.fields["kubeContext"]}), usesVariable) {
		r.release.AddPlaceholder(declared.Placeholder{Source: variablesSource, Selects: true})
	}
	for _, name := range []string{"valuesTemplate", "values", "secrets"} {
		if field := r.fields[name]; field.node != nil && !field.is(yaml.SequenceNode) {
			return cmp.Or(r.requireKnown(field.place(), field.text()), declared.Faultf("%s: %s must be a list", field.place(), name))
		}
		for _, listed := range r.lists[name] {
			if err := r.addValues(listed, name == "valuesTemplate"); err != nil {
				return err
			}
		}
	}
	for _, name := range []string{"setTemplate", "set", "setString"} {
		for _, listed := range r.lists[name] {
			if err := r.addParameter(listed, name == "setTemplate", name == "setString"); err != nil {
				return err
			}
		}
	}
	r.repo.ReplaceEncrypted(&r.release)
	if r.release.Skipped != "" {
		return errors.New(r.release.Skipped)
	}
	return nil
}

var (
	variableUse      = lazy.Regexp(`\{\{[^}]*\benv "`)
	assignedVariable = lazy.Regexp(`(\$\w+)\s*:?=[^}]*\benv "`)
)

// usesVariable reports whether an environment variable may have printed a text, directly or through a template's variable.
func usesVariable(i item) bool {
	if !i.is(yaml.ScalarNode) || i.part.isGenerated {
		return false
	}
	line := lineOf(i.part.source, i.line()).Text
	return strings.Contains(line, "{{") && (variableUse().MatchString(line) ||
		slices.ContainsFunc(assignedVariable().FindAllStringSubmatch(i.part.source.Text, -1), func(match []string) bool { return strings.Contains(line, match[1]) }))
}

// add takes in a layer, and the placeholders in it.
func (r *releaseReader) add(layer render.ValuesLayer) error {
	layer.Values = r.maskReferences(layer.Values)
	for _, found := range r.unknownsIn(layer.Values) {
		if found.isProgram {
			return fmt.Errorf("%s %w", layer.File, found)
		}
		r.release.AddPlaceholder(declared.Placeholder{Source: cmp.Or(found.source, r.rootName)})
	}
	r.release.Render.Layers = append(r.release.Render.Layers, layer)
	return nil
}

func (r *releaseReader) missingFileHandler() string {
	return cmp.Or(r.fields["missingFileHandler"].text(), r.state.fields["missingFileHandler"].text())
}

// filesNamed finds the files of an entry of values or patches.
func (r *releaseReader) filesNamed(listed item) ([]declared.File, *unknown, error) {
	name, err := r.expand(listed)
	if err != nil {
		return nil, nil, err
	}
	return r.filesOf(listed, r.fields["valuesPathPrefix"].text()+name, r.missingFileHandler())
}

func (r *releaseReader) addValues(listed item, isTemplate bool) error {
	if !listed.is(yaml.ScalarNode) {
		values, err := r.inlineValues(listed, isTemplate)
		if err != nil {
			return err
		}
		layer := r.layer(listed)
		layer.Values = declared.Encode(values)
		return r.add(layer)
	}
	files, outside, err := r.filesNamed(listed)
	if outside != nil {
		r.release.AddPlaceholder(declared.Placeholder{Source: outside.source, Whole: true})
	}
	for _, file := range files {
		layer := render.ValuesLayer{File: file.Path}
		text, err := r.fileText(file)
		if err != nil {
			return err
		}
		if r.isSupplied[file.Path] {
			// A supplied file may hold secrets, so no line of it is shown.
			layer = r.layer(listed)
			layer.ReadOnly, layer.Values = true, text+"\n"
		} else if path.Ext(file.Path) == ".gotmpl" || secretReference().MatchString(text) {
			layer.Values = text + "\n"
		}
		if err := r.add(layer); err != nil {
			return err
		}
	}
	return err
}

func (r *releaseReader) inlineValues(listed item, isTemplate bool) (map[string]any, error) {
	values, err := listed.values()
	if err != nil || !isTemplate {
		return values, err
	}
	source, err := toYAML(values)
	if err != nil {
		return nil, err
	}
	printed, err := r.render("the valuesTemplate at "+listed.place(), r.folder, source, r.data)
	if err != nil {
		return nil, err
	}
	return r.parseMap(listed.place(), printed.printed)
}

// fileText is a file of values or patches, rendered if it is a template.
func (r *releaseReader) fileText(file declared.File) (string, error) {
	if path.Ext(file.Path) != ".gotmpl" {
		return file.Source.Text, nil
	}
	printed, err := r.render(file.Path, path.Dir(file.Path), file.Source.Text, r.data)
	if err != nil {
		return "", err
	}
	if len(r.unknownsIn(printed.printed)) > 0 {
		_, err = r.parseMap(file.Path, printed.printed)
	}
	return printed.printed, err
}

var escapeParameter = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`)

// addParameter adds an entry of `set`, which helmfile hands to Helm as --set.
func (r *releaseReader) addParameter(listed item, isTemplate, asString bool) (err error) {
	take := func(field item) string {
		text := field.text()
		if isTemplate && err == nil {
			text, err = r.expand(field)
		}
		return escapeParameter.Replace(r.maskReferences(text))
	}
	fields := listed.fields()
	name, written, value := take(fields["name"]), fields["value"], take(fields["value"])
	switch {
	case value != "":
	case fields["file"].text() != "":
		file, outside := r.find(r.folder, take(fields["file"]))
		written, asString = fields["file"], true
		if outside != nil {
			value = r.placeholderFor(*outside)
		} else if file.Source == nil {
			return fmt.Errorf("%s: %w", listed.place(), unreadable(file))
		} else {
			value = escapeParameter.Replace(strings.ReplaceAll(file.Source.Text, `\`, `\\`))
		}
	case len(fields["values"].list()) > 0:
		var items []string
		for _, field := range fields["values"].list() {
			items = append(items, take(field))
		}
		written, value = fields["values"], "{"+strings.Join(items, ",")+"}"
	default:
		return cmp.Or(err, r.requireKnown(listed.place(), listed.text()))
	}
	if err := cmp.Or(err, r.requireKnown(listed.place(), name)); err != nil {
		return err
	}
	values, keys, err := render.ParseSet(name+"="+value, asString)
	if err != nil || len(keys) == 0 {
		return declared.Faultf("%s: Helm's --set cannot read %s", listed.place(), name)
	}
	layer := r.layer(written)
	layer.Key, layer.Values = keys[0], declared.Encode(values)
	if written == fields["values"] {
		layer.Key = layer.Key[:len(layer.Key)-1]
	}
	layer.ReadOnly = layer.ReadOnly || written != fields["value"]
	return r.add(layer)
}

// readPatches turns the patches that helmfile applies to the rendered objects into a post-renderer.
func (r *releaseReader) readPatches() error {
	var patches []map[string]any
	for _, name := range []string{"strategicMergePatches", "jsonPatches"} {
		for _, listed := range r.lists[name] {
			found, err := r.patchesOf(listed)
			if err != nil {
				return err
			}
			r.release.Render.PostRenderAt = r.locate(listed)
			for _, patch := range found {
				var body any = patch
				converted := map[string]any{}
				if name == "jsonPatches" {
					body, converted["target"] = patch["patch"], patch["target"]
				}
				text, err := json.Marshal(body)
				if err := cmp.Or(err, r.requireKnown(listed.place(), string(text))); err != nil {
					return err
				}
				converted["patch"] = string(text)
				patches = append(patches, converted)
			}
		}
	}
	if len(patches) == 0 {
		return nil
	}
	text, err := json.Marshal(map[string]any{"patches": patches})
	r.release.PostRender = []string{string(text)}
	return err
}

func (r *releaseReader) patchesOf(listed item) (patches []map[string]any, err error) {
	if !listed.is(yaml.ScalarNode) {
		patch, err := listed.values()
		return []map[string]any{patch}, err
	}
	files, outside, err := r.filesNamed(listed)
	if outside != nil {
		return nil, fmt.Errorf("%s %w", listed.place(), outside)
	}
	for _, file := range files {
		text, err := r.fileText(file)
		if err != nil {
			return nil, err
		}
		parsed, err := r.parsePrinted(file.Path, file.Source.Text, text)
		if err != nil {
			return nil, err
		}
		for _, document := range parsed.Documents {
			patch, _ := render.NodeValue(document.Top).(map[string]any)
			patches = append(patches, patch)
		}
	}
	return slices.DeleteFunc(patches, func(patch map[string]any) bool { return patch == nil }), err
}
