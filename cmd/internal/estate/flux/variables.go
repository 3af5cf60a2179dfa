package flux

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// outsideSource is the name, for --values-source, of the variables of a first Kustomization that is not in git.
const outsideSource = "variables"

// maxSubstituted bounds an object's text: variables that hold variables can double it at each Kustomization.
const maxSubstituted = 8 << 20

type postBuild struct {
	Substitute         map[string]string
	SubstituteStrategy string
	SubstituteFrom     []struct {
		Kind, Name string
		Optional   bool
	}
}

// variables are what a Kustomization substitutes.
type variables struct {
	known map[string]variable
	// unknown are the sources that may define any variable.
	unknown []string
	// always is true if it substitutes even with no variables.
	always bool
	// assumed is true if it is not even known whether anything is substituted.
	assumed bool
	reads   []string
}

type variable struct {
	value string
	// place is where it is written. It has no File if it cannot be edited.
	place render.ValuesLayer
	// source is set if the value is a placeholder.
	source string
}

func (v variables) isSet() bool { return len(v.known)+len(v.unknown) > 0 || v.always }

// isUnknown reports whether a text holds a placeholder, or a variable that nothing has substituted.
func isUnknown(text string) bool {
	return strings.Contains(text, declared.PlaceholderText) || strings.Contains(text, "${")
}

// sources lists where the variables that are placeholders come from.
func (v variables) sources() []string {
	sources := slices.Clone(v.unknown)
	for _, known := range v.known {
		if known.source != "" {
			sources = append(sources, known.source)
		}
	}
	return declared.SortedSet(sources)
}

func (v variables) needed(what string) error {
	sources := v.sources()
	if len(sources) == 0 {
		return errors.New(what + " holds a variable that no Kustomization substitutes")
	}
	return fmt.Errorf("%s needs a variable from outside git; %s", what, declared.SupplyHint(sources...))
}

// outsideVariables are those of a cluster whose first Kustomization is not in git.
func (c *cluster) outsideVariables() variables {
	v := variables{known: map[string]variable{}}
	data, found, err := c.suppliedData(c.environment, "", outsideSource)
	if err != nil {
		entry := declared.Release{Name: outsideSource, Tool: Tool, At: render.Location{File: data.file}}
		c.unchecked = append(c.unchecked, uncheckedEntry{Release: entry.Skip(err)})
	}
	if !found || err != nil {
		return variables{unknown: []string{outsideSource}, assumed: true}
	}
	for name, value := range data.entries {
		v.known[name] = variable{value: value}
	}
	v.reads = []string{data.file}
	return v
}

func (c *cluster) variablesOf(kustomization *object, spec postBuild) (variables, error) {
	v := variables{known: map[string]variable{}, always: spec.SubstituteStrategy == "Always"}
	for _, from := range spec.SubstituteFrom {
		data, err := c.data(kustomization, reference{Kind: from.Kind, Name: from.Name}, "")
		if err != nil {
			return v, err
		}
		v.reads = append(v.reads, data.reads()...)
		if data.entries == nil {
			v.unknown = append(v.unknown, data.name)
		}
		for name, value := range data.entries {
			found := variable{value: value}
			if declared.IsCiphertext(value) || strings.Contains(value, declared.PlaceholderText) {
				found = variable{value: placeholderFor(name), source: data.name}
			} else if data.object != nil && from.Kind == "ConfigMap" {
				found.place = placeOf(data.object, value, "data", name)
			}
			v.known[name] = found
		}
	}
	for name, value := range spec.Substitute {
		found := variable{value: value, place: placeOf(kustomization, value, "spec", "postBuild", "substitute", name)}
		if sources := kustomization.variables.sources(); isUnknown(value) && len(sources) > 0 {
			found = variable{value: placeholderFor(name), source: sources[0]}
		}
		v.known[name] = found
	}
	return v, nil
}

// placeOf finds where a variable is written just as it is used.
func placeOf(o *object, value string, path ...string) render.ValuesLayer {
	if origin, ok := o.Writer(path...); ok && origin.Node != nil && origin.Node.Value == value {
		return origin.Place
	}
	return render.ValuesLayer{}
}

// placeholderFor differs between variables, and is valid in a name.
func placeholderFor(name string) string {
	return declared.PlaceholderText + "-" + strings.Trim(strings.ToLower(strings.ReplaceAll(name, "_", "-")), "-")
}

// variableUse matches a variable, and the start of its default if it has one.
var variableUse = lazy.Regexp(`\$\{#?(\w+)(:?[-=])?`)

// substitute does what Flux does after a build: it replaces variables in the object's text, and reads that again.
func (v variables) substitute(o *object) {
	const optOut = kustomizeGroup + "/substitute"
	if !v.isSet() || o.Text("metadata", "labels", optOut) == "disabled" || o.Text("metadata", "annotations", optOut) == "disabled" {
		return
	}
	o.variables = v
	// A Kustomization's patches may hold variables that are meant for its own substitution.
	if v.assumed && o.Text("kind") == "Kustomization" || !containsText(o.Value, "$") {
		return
	}
	value, err := v.expand(o.Value)
	switch {
	case err == nil:
		o.Value = value
	case len(v.sources()) > 0 && !v.assumed:
		o.err = fmt.Errorf("with placeholders for its variables, %s cannot be read: %w; %s", o.name(), err, declared.SupplyHint(v.sources()...))
	case !v.assumed:
		o.err = declared.Faultf("the variables in %s cannot be substituted: %w", o.name(), err)
	}
}

func (v variables) expand(value map[string]any) (expanded map[string]any, err error) {
	data, err := sigsyaml.Marshal(value)
	if err != nil {
		return nil, err
	}
	lacksDefault, size := map[string]bool{}, len(data)
	for _, match := range variableUse().FindAllSubmatch(data, -1) {
		name := string(match[1])
		lacksDefault[name], size = lacksDefault[name] || len(match[2]) == 0, size+len(v.known[name].value)
	}
	if size > maxSubstituted {
		return nil, fmt.Errorf("it grows above %d MiB", maxSubstituted>>20)
	}
	text, err := envsubst.Eval(string(data), func(name string) (string, bool) {
		known, ok := v.known[name]
		if !ok && len(v.unknown) > 0 && lacksDefault[name] {
			return placeholderFor(name), true
		}
		return strings.ReplaceAll(known.value, "\n", ""), true
	})
	if err != nil {
		return nil, err
	}
	return expanded, sigsyaml.Unmarshal([]byte(text), &expanded)
}

// sourcesIn lists the sources outside git of the variables that a text uses.
func (v variables) sourcesIn(text string) (sources []string) {
	for _, match := range variableUse().FindAllStringSubmatch(text, -1) {
		if known, ok := v.known[match[1]]; !ok {
			sources = append(sources, v.unknown...)
		} else if known.source != "" {
			sources = append(sources, known.source)
		}
	}
	return declared.SortedSet(sources)
}

// containsText reports whether a key or a string of decoded YAML contains a text.
func containsText(value any, text string) bool { return strings.Contains(fmt.Sprint(value), text) }

// noteVariables records the variables whose change would reach objects that an edit's proof does not see.
func (f *finder) noteVariables(d declared.Document) {
	if d.Top == nil || !strings.Contains(d.Source.Text, "${") {
		return
	}
	var note func(node *yaml.Node)
	note = func(node *yaml.Node) {
		for _, match := range variableUse().FindAllStringSubmatch(node.Value, -1) {
			f.usedElsewhere[match[1]] = true
		}
		for _, child := range node.Content {
			note(child)
		}
	}
	if kind := d.Text("kind"); kind != "HelmRelease" && kind != "Kustomization" && kind != "" {
		note(d.Top)
	}
}
