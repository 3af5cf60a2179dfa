package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "field-unknown",
		Severity: Error,
		Summary:  "an object has a field that its kind lacks",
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

func (p *pass) unknownField(object *render.Object, fault render.FieldFault) Finding {
	parent, name := splitKey(fault.Path)
	holder := object.Kind
	if len(parent) > 0 {
		holder = parent.String()
	}
	finding := p.atName(object, fault.Path, "%s has no field %q", holder, name).help(unknownFieldEffect)
	if line := finding.Template.Text; strings.Contains(line, "toYaml") && !strings.Contains(line, "indent") {
		return finding.movedToTemplate().help("only the first line that toYaml prints is indented; add `| nindent`, with the depth at which all belong")
	}
	if above := emptyFieldAbove(object, fault); above != "" && p.mayHold(object, parent.Child(above), name) {
		if moved, found := p.misindentedField(object, finding); found {
			return moved.help("%s, which puts them beside %s, not inside; %s", moved.Help, above, unknownFieldEffect)
		}
		return p.tooShallow(finding, above)
	}
	if meant, ok := spelling.Typo(name, fault.Known); ok {
		return p.renamed(finding, name, meant)
	}
	places := p.rightPlacesFor(object, fault)
	if moved, found := p.misindentedField(object, finding); found {
		if len(places) > 0 {
			moved.Help += "; it belongs in " + strings.Join(places, " or ")
		}
		return moved.help("%s; %s", moved.Help, unknownFieldEffect)
	}
	if len(places) > 0 {
		// A block that the values hold rightly, printed at the wrong depth, is fixed in the template.
		if keyParent, _ := splitKey(finding.Key); len(keyParent) > 0 && isBlockOf(places[0], keyParent) && !isBlockOf(parent.String(), keyParent) {
			finding = finding.movedToTemplate()
		}
		return finding.help("it belongs in %s; %s", strings.Join(places, " or "), unknownFieldEffect)
	}
	if first, _, joined := strings.Cut(name, ":"); joined && slices.Contains(fault.Known, first) {
		finding = finding.movedToTemplate()
		if source, _ := p.templateAt(finding.Location); source != nil && first == "data" {
			if files, ok := findFilesLoop(source); ok {
				finding.Fixes = files.workingTemplates(p.Values)
			}
		}
		return finding.help("two lines were joined after `%s:`; a `{{-` or `-}}` eats the newline between them", first)
	}
	if meant, ok := spelling.Near(name, fault.Known); ok {
		return p.renamed(finding, name, meant)
	}
	return finding
}

// isBlockOf reports whether a field is named like the last step of a values key.
func isBlockOf(field string, key render.Path) bool { return strings.HasSuffix(field, key[len(key)-1]) }

func (p *pass) renamed(finding Finding, name, meant string) Finding {
	finding.Message += fmt.Sprintf("; did you mean %q?", meant)
	if source := p.editableAt(finding.Location); source != nil {
		if start := source.Offset(finding.Location); strings.HasPrefix(source.Text[start:], name+":") {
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
	finding.Help = fmt.Sprintf("it belongs inside %s, which is left empty; indent it further; %s", above, unknownFieldEffect)
	call := indentCall().FindStringSubmatch(finding.Template.Text)
	keyParent, _ := splitKey(finding.Key)
	_, besideInValues := keyParent.Child(above).Get(p.Values)
	if call == nil || len(keyParent) > 0 && besideInValues {
		return finding
	}
	depth, _ := strconv.Atoi(call[2])
	finding.Fixes = p.indentingTo(finding.Template, depth+2)
	return finding.movedToTemplate().help("`%s` puts it beside %s, not inside; %s", call[0], above, unknownFieldEffect)
}
