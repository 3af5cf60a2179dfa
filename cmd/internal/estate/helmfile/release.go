package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// entry is a release with the templates that it inherits from laid under it.
type entry struct {
	fields map[string]item
	lists  map[string][]item
	labels map[string]item
}

// releaseData is what a release's fields and values files see.
type releaseData struct {
	templateData
	Release            releaseFields
	KubeContext, Chart string
}

type releaseFields struct {
	Name, Namespace, Chart, ChartVersion, KubeContext string
	Labels                                            map[string]string
}

// releaseReader is the evaluation of one release.
type releaseReader struct {
	*evaluation
	entry
	state   *state
	own     releaseFields
	release declared.Release
}

func (e *evaluation) releases(s *state, selectors []string) (releases []declared.Release) {
	for _, listed := range s.lists["releases"] {
		own := *e
		own.reads = maps.Clone(e.reads)
		r := &releaseReader{evaluation: &own, state: s, release: declared.Release{Tool: tool, At: e.locate(listed)}}
		installed, err := r.read(listed, selectors)
		if err != nil {
			r.noteMayRead()
		}
		e.steps, r.release.Reads = own.steps, r.readFiles()
		if err != nil {
			r.release.Name = cmp.Or(r.release.Name, listed.fields()["name"].text(), path.Base(r.release.At.File))
			releases = append(releases, r.skip(r.release, err))
		} else if installed {
			releases = append(releases, r.release)
		}
	}
	return releases
}

func (r *releaseReader) read(listed item, selectors []string) (installed bool, err error) {
	if !listed.is(yaml.MappingNode) {
		return false, cmp.Or(r.requireKnown(listed.place(), listed.text()), declared.Faultf("%s: a release must be a map", listed.place()))
	}
	if name := listed.fields()["name"]; name.node != nil {
		r.release.At = r.locate(name)
	}
	defaults := r.state.fields["defaultInherit"]
	if r.entry, err = r.inherit(listed, slices.DeleteFunc(append(defaults.texts(), defaults.text()), func(name string) bool { return name == "" }), nil); err != nil {
		return false, err
	}
	for _, hook := range slices.Concat(r.state.lists["hooks"], r.lists["hooks"]) {
		r.preparesFiles = r.preparesFiles || slices.Contains(hook.fields()["events"].texts(), "prepare")
	}
	if err := r.expandFields(); err != nil {
		return false, err
	}
	r.release.Name, r.release.Namespace = r.own.Name, cmp.Or(r.state.fields["namespace"].text(), r.own.Namespace)
	r.release.Render.Release, r.release.Render.Namespace = r.release.Name, r.release.Namespace
	if installed, err = r.isInstalled(); err != nil || !installed || !r.isSelected(selectors) {
		return false, err
	}
	if r.own.Name == "" || r.own.Chart == "" {
		return false, declared.Faultf("%s: a release needs a name and a chart", listed.place())
	}
	for _, step := range []func() error{
		func() error { return r.requireKnown("its name or namespace", r.release.Name+r.release.Namespace) },
		r.readChart, r.readOptions, r.readLayers, r.readPatches,
	} {
		if err := step(); err != nil {
			return false, err
		}
	}
	return true, nil
}

// inherit lays a release or a template over those that it names. Their lists are joined.
func (r *releaseReader) inherit(from item, defaults, chain []string) (entry, error) {
	merged := entry{map[string]item{}, map[string][]item{}, map[string]item{}}
	fields := from.fields()
	type parent struct {
		name   string
		except []string
	}
	var parents []parent
	for _, listed := range append(fields["inherit"].list(), fields["inherit"]) {
		if name := listed.fields()["template"].text(); name != "" {
			parents, defaults = append(parents, parent{name, listed.fields()["except"].texts()}), slices.DeleteFunc(defaults, func(other string) bool { return other == name })
		}
	}
	for _, name := range slices.Backward(defaults) {
		parents = slices.Insert(parents, 0, parent{name: name})
	}
	for _, p := range parents {
		template, ok := r.state.templates[p.name]
		if !ok {
			return merged, declared.Faultf("%s inherits from the template %s, which is not defined", from.place(), p.name)
		}
		if slices.Contains(chain, p.name) {
			return merged, declared.Faultf("the templates form a cycle: %s → %s", strings.Join(chain, " → "), p.name)
		}
		base, err := r.inherit(template, nil, append(slices.Clone(chain), p.name))
		if err := cmp.Or(err, r.countSteps(100+len(base.lists["values"]))); err != nil {
			return merged, err
		}
		for _, name := range p.except {
			delete(base.lists, name)
			if name == "labels" {
				base.labels = nil
			}
		}
		merged.add(base)
	}
	own := entry{fields, map[string][]item{}, fields["labels"].fields()}
	for name, field := range fields {
		own.lists[name] = field.list()
	}
	merged.add(own)
	return merged, nil
}

func (e entry) add(over entry) {
	for name, field := range over.fields {
		if !field.isEmpty() {
			e.fields[name] = field
		}
	}
	for name, list := range over.lists {
		e.lists[name] = slices.Concat(e.lists[name], list)
	}
	maps.Copy(e.labels, over.labels)
}

func (r *releaseReader) data() any {
	data := releaseData{templateData: r.templateData(r.state.values), Release: r.own, KubeContext: r.state.fields["kubeContext"].text(), Chart: r.state.fields["chart"].text()}
	data.Namespace, data.Release.Labels = r.state.fields["namespace"].text(), maps.Clone(r.own.Labels)
	return data
}

// expand evaluates a field of the release, which may be a template of its own.
func (r *releaseReader) expand(field item) (string, error) {
	if !strings.Contains(field.text(), "{{") {
		return field.text(), nil
	}
	printed, err := r.render(field.part.source.Path, r.folder, strings.Repeat("\n", field.line()-1)+field.text(), r.data)
	if err != nil {
		return "", err
	}
	return strings.TrimPrefix(printed.printed, strings.Repeat("\n", field.line()-1)), nil
}

// expandFields evaluates the fields that templates can see until they no longer change, since one may use another.
func (r *releaseReader) expandFields() error {
	labels := maps.Clone(r.labels)
	maps.Copy(labels, r.state.labels)
	expand := func(field item) (string, error) { return field.text(), nil }
	const rounds = 7
	for range rounds {
		next := releaseFields{Labels: map[string]string{}, KubeContext: cmp.Or(r.fields["kubeContext"].text(), r.state.helmDefaults["kubeContext"].text())}
		var failure error
		take := func(field item) string {
			text, err := expand(field)
			failure = cmp.Or(failure, err)
			return strings.TrimSpace(text)
		}
		next.Name, next.Namespace, next.Chart, next.ChartVersion = take(r.fields["name"]), take(r.fields["namespace"]), take(r.fields["chart"]), take(r.fields["version"])
		for _, name := range slices.Sorted(maps.Keys(labels)) {
			next.Labels[name] = take(labels[name])
		}
		if failure != nil || fmt.Sprint(next) == fmt.Sprint(r.own) {
			return failure
		}
		r.own, expand = next, r.expand
	}
	return errors.New("its fields refer to one another without end")
}

// isInstalled evaluates `installed` and `condition`.
func (r *releaseReader) isInstalled() (bool, error) {
	for _, name := range []string{"installed", "condition"} {
		field := r.fields[name+"Template"]
		if field.node == nil {
			field = r.fields[name]
		}
		if field.text() == "" {
			continue
		}
		text, err := r.expand(field)
		if err := cmp.Or(err, r.requireKnown("whether it is installed", text)); err != nil {
			return false, err
		}
		var on bool
		if text = strings.TrimSpace(text); name == "condition" && strings.Contains(text, ".") {
			on, err = r.conditionHolds(text)
		} else if yaml.Unmarshal([]byte(text), &on) != nil {
			err = declared.Faultf("%s must be true or false", field.place())
		}
		if err != nil || !on {
			return false, err
		}
	}
	return true, nil
}

// conditionHolds looks up a state value such as redis.enabled.
func (r *releaseReader) conditionHolds(condition string) (bool, error) {
	key, values := render.Path(strings.Split(condition, ".")), r.templateData(r.state.values).Values
	value, found := key.Get(values)
	if !found && len(r.missingState) > 0 {
		return false, fmt.Errorf("its condition %w", unknown{what: "a value from " + r.missingState[0], source: r.missingState[0]})
	}
	if _, found := key[:len(key)-1].Get(values); !found {
		return false, fmt.Errorf("its condition %w", unknown{what: "the state value " + condition, source: stateSource})
	}
	return value == true, r.requireKnown("its condition", fmt.Sprint(value))
}

// isSelected reports whether the release matches one of a parent's selectors, such as tier=web,name!=cart.
func (r *releaseReader) isSelected(selectors []string) bool {
	labels := maps.Clone(r.own.Labels)
	labels["name"], labels["namespace"], labels["chart"] = r.own.Name, r.own.Namespace, path.Base(r.own.Chart)
	return len(selectors) == 0 || slices.ContainsFunc(selectors, func(selector string) bool {
		return !slices.ContainsFunc(strings.Split(selector, ","), func(term string) bool {
			name, value, _ := strings.Cut(term, "=")
			name, negated := strings.CutSuffix(name, "!")
			return (labels[name] == value) == negated
		})
	})
}

func (r *releaseReader) readOptions() error {
	fields := map[string]any{}
	for name := range r.fields {
		fields[name] = nil
	}
	if err := declared.CheckValuesFields(fields, nil, "values", "valuesTemplate", "valuesPathPrefix"); err != nil {
		return declared.Fault(err)
	}
	for _, name := range []string{"postRenderer", "dependencies", "transformers"} {
		if !r.fields[name].isEmpty() || !r.state.helmDefaults[name].isEmpty() {
			return fmt.Errorf("chartfit does not apply its %s; pipe `helmfile template` into `chartfit lint -` instead", name)
		}
	}
	for _, argument := range r.state.helmDefaults["args"].texts() {
		if strings.HasPrefix(argument, "--set") || strings.HasPrefix(argument, "--values") || argument == "-f" {
			return errors.New("helmDefaults.args passes values to Helm, which chartfit does not read; move them to the release")
		}
	}
	options := &r.release.Render
	if version := cmp.Or(r.fields["kubeVersion"].text(), r.state.fields["kubeVersion"].text()); !strings.Contains(version, declared.PlaceholderText) {
		options.KubeVersion = version
	}
	versions := r.lists["apiVersions"]
	if len(versions) == 0 {
		versions = r.state.lists["apiVersions"]
	}
	for _, version := range versions {
		options.APIVersions = append(options.APIVersions, version.text())
	}
	options.SkipSchemaValidation = cmp.Or(r.fields["skipSchemaValidation"].text(), r.state.helmDefaults["skipSchemaValidation"].text()) == "true"
	return nil
}
