package rules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "field-duplicate",
		Severity: Warning,
		Summary:  "a key is rendered twice, so the first is lost",
		Explanation: "Of two equal keys in one map only the last counts, and two maps are not merged.\n\nA second `resources:` " +
			"in a container silently overrides the one that prints the values, and a loop that prints no `---` installs only its last object. " +
			"It is a note where both hold the same, as nothing is lost. Stricter tools, such as kustomize as a " +
			"post-renderer, still refuse the object.",
		Bad:   "data:\n  LOG_LEVEL: {{ .Values.logLevel | quote }}\n  LOG_LEVEL: info",
		Good:  "data:\n  LOG_LEVEL: {{ .Values.logLevel | quote }}",
		check: checkDuplicateFields,
	})
}

func checkDuplicateFields(p *pass) {
	for _, object := range p.Objects {
		faults := p.faults(object, render.DuplicateField)
		if finding, joined := p.joinedObjects(object, faults); joined {
			p.report(finding)
			continue
		}
		for _, fault := range faults {
			origins := object.DuplicateOrigins(fault.Path)
			if len(origins) < 2 {
				continue
			}
			finding := p.from(origins[len(origins)-1], object, fault.Path, "%s appears twice, so the first one is lost", fault.Path)
			finding = finding.related(origins...).help("only the last of two equal keys counts; remove one, or merge the two")
			if repeatsItself(object, fault.Path) {
				finding.Message = fault.Path.String() + " appears twice, with the same value"
				finding = finding.as(Note).help("nothing is lost, but stricter YAML parsers refuse the object; remove one")
			}
			p.report(finding)
		}
	}
}

// joinedObjects explains an object that has both a second kind and a second metadata.
func (p *pass) joinedObjects(object *render.Object, duplicates []render.FieldFault) (Finding, bool) {
	isDouble := func(key string) bool {
		return slices.ContainsFunc(duplicates, func(fault render.FieldFault) bool { return slices.Equal(fault.Path, render.Path{key}) })
	}
	if !isDouble("kind") || !isDouble("metadata") {
		return Finding{}, false
	}
	first := render.Path{object.Node(nil).Content[0].Value}
	finding := p.atName(object, first, "several objects are printed with no `---` between them, so only the last is installed")
	return finding.help("start each object with a line of `---`, and see that no `{{-` or `-}}` eats its line break"), true
}

func repeatsItself(object *render.Object, field render.Path) bool {
	parent, name := splitKey(field)
	var values []*yaml.Node
	for key, value := range entries(object.Node(parent)) {
		if key.Value == name {
			values = append(values, value)
		}
	}
	return len(values) > 1 && !slices.ContainsFunc(values, func(value *yaml.Node) bool { return !sameYAML(value, values[0]) })
}

func sameYAML(a, b *yaml.Node) bool {
	return a.Kind == b.Kind && a.Value == b.Value && a.ShortTag() == b.ShortTag() && slices.EqualFunc(a.Content, b.Content, sameYAML)
}
