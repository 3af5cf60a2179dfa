package rules

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/invisible"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "field-unknown",
		Severity: Error,
		Summary:  "an object of a built-in kind has a field that Kubernetes lacks",
		Explanation: "Helm 4 rejects the object. Helm 3 prints a warning and the API server drops the field, so the pod runs " +
			"without it: `resource:` for `resources:` leaves a container with no requests or limits at all.\n\n" +
			"The cause is a misspelt name, or a right one at the wrong depth, as after a wrong `nindent`. The finding says " +
			"which name or place was probably meant.",
		Bad:   "resources:\n  {{- toYaml .Values.resources | nindent 6 }}",
		Good:  "resources:\n  {{- toYaml .Values.resources | nindent 8 }}",
		check: checkUnknownFields,
	})
}

const unknownFieldEffect = "Helm 4 rejects the object, and Helm 3 drops the field"

func checkUnknownFields(p *pass) {
	for _, object := range p.Objects {
		var findings []Finding
		for _, fault := range p.faults(object, render.UnknownField) {
			findings = append(findings, p.unknownField(object, fault))
		}
		p.reportOnce(findings)
	}
}

// faults lists an object's faults of one kind, unless pasted characters have bent its structure.
func (p *pass) faults(object *render.Object, kind render.FaultKind) []render.FieldFault {
	faults := slices.DeleteFunc(slices.Clone(object.Faults), func(fault render.FieldFault) bool { return fault.Kind != kind })
	if len(faults) > 0 && len(p.pastedFiles()) > 0 && (invisible.In(object.Text) || strings.Contains(object.Text, `\_`)) {
		return nil
	}
	return faults
}

func (p *pass) unknownField(object *render.Object, fault render.FieldFault) Finding {
	parent, name := splitKey(fault.Path)
	holder := object.Kind
	if len(parent) > 0 {
		holder = parent.String()
	}
	finding := p.atName(object, fault.Path, "%s has no field %q", holder, name).help(unknownFieldEffect)
	if above := emptyFieldAbove(object, fault); above != "" && mayHold(object, parent.Child(above), name) {
		return p.tooShallow(finding, above)
	}
	if meant, ok := spelling.Slip(name, fault.Known); ok {
		return p.renamed(finding, name, meant)
	}
	if homes := homesOf(object, fault); len(homes) > 0 {
		// A block that the values hold rightly, printed at the wrong depth, is mended in the template.
		if keyParent, _ := splitKey(finding.Key); len(keyParent) > 0 && strings.HasSuffix(homes[0], keyParent[len(keyParent)-1]) {
			finding = finding.movedToTemplate()
		}
		return finding.help("it belongs in %s, so check its indentation; %s", strings.Join(homes, " or "), unknownFieldEffect)
	}
	if meant, ok := spelling.Near(name, fault.Known); ok {
		return p.renamed(finding, name, meant)
	}
	if first, _, joined := strings.Cut(name, ":"); joined && slices.Contains(fault.Known, first) {
		finding = finding.movedToTemplate()
		return finding.help("two lines were joined after `%s:`; a `{{-` or `-}}` eats the newline between them", first)
	}
	return finding
}

func (p *pass) renamed(finding Finding, name, meant string) Finding {
	finding.Message += fmt.Sprintf("; did you mean %q?", meant)
	if source := p.editableAt(finding.Location); source != nil {
		if start := offsetOf(source, finding.Location); strings.HasPrefix(source.Text[start:], name+":") {
			finding.Fixes = []Fix{replacing(source, start, start+len(name), meant, "rename the field")}
		}
	}
	return finding
}

// emptyFieldAbove names the known field before an unknown one, if that was left with nothing in it.
func emptyFieldAbove(object *render.Object, fault render.FieldFault) (above string) {
	parent, name := splitKey(fault.Path)
	for key, value := range entries(object.Node(parent)) {
		switch {
		case key.Value == name:
			return above
		case isNullNode(value):
			above = key.Value
		case slices.Contains(fault.Known, key.Value):
			above = ""
		}
	}
	return ""
}

// tooShallow explains a field that stands beside the one that it was meant to fill.
func (p *pass) tooShallow(finding Finding, above string) Finding {
	finding.Help = fmt.Sprintf("it belongs inside %s, which is left empty; indent it further. %s", above, unknownFieldEffect)
	source, _ := p.templateAt(finding.Template)
	call := indentCall.FindStringSubmatchIndex(finding.Template.Text)
	keyParent, _ := splitKey(finding.Key)
	_, besideInValues := valueBelow(p.Values, keyParent.Child(above))
	if source == nil || call == nil || len(keyParent) > 0 && besideInValues {
		return finding
	}
	finding = finding.movedToTemplate()
	line := finding.Template.Text
	depth, _ := strconv.Atoi(line[call[4]:call[5]])
	start, _ := lineAround(source.Text, offsetOf(source, finding.Template))
	finding.Help = fmt.Sprintf("`%s` puts it beside %s, not inside. %s", line[call[0]:call[1]], above, unknownFieldEffect)
	finding.Fixes = []Fix{replacing(source, start+call[4], start+call[5], strconv.Itoa(depth+2), "indent it further")}
	return finding
}

// homesOf lists where a field of that name may stand, one level below or up to two above.
func homesOf(object *render.Object, fault render.FieldFault) []string {
	parent, name := splitKey(fault.Path)
	var homes []string
	for _, sibling := range fault.Known {
		isAmount := (sibling == "requests" || sibling == "limits") && (name == "cpu" || name == "memory")
		if isAmount || hasField(object, parent.Child(sibling), name) {
			homes = append(homes, parent.Child(sibling).String())
		}
	}
	for length := len(parent) - 1; length >= max(len(parent)-2, 1); length-- {
		if hasField(object, parent[:length], name) {
			return []string{parent[:length].String()}
		}
	}
	if len(homes) > 2 {
		return nil
	}
	return homes
}

// hasField reports whether Kubernetes has a field of that name in what stands at a path of the object.
func hasField(object *render.Object, path render.Path, name string) bool {
	return typeAt(object, path.Child(name)) != nil
}

// mayHold is hasField, but also true for a map of any keys, such as labels.
func mayHold(object *render.Object, path render.Path, name string) bool {
	holder := typeAt(object, path)
	return holder != nil && holder.Kind() == reflect.Map || hasField(object, path, name)
}

func typeAt(object *render.Object, path render.Path) reflect.Type {
	current := reflect.TypeOf(object.Typed)
	for _, step := range path {
		current = fieldType(current, step)
	}
	return current
}

func fieldType(holder reflect.Type, name string) reflect.Type {
	if holder == nil {
		return nil
	}
	switch holder.Kind() {
	case reflect.Pointer:
		return fieldType(holder.Elem(), name)
	case reflect.Slice:
		if _, err := strconv.Atoi(name); err == nil {
			return holder.Elem()
		}
	case reflect.Struct:
		for field := range holder.Fields() {
			tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if tag == name {
				return field.Type
			}
			if field.Anonymous && tag == "" {
				if inner := fieldType(field.Type, name); inner != nil {
					return inner
				}
			}
		}
	}
	return nil
}
