package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/actions"
)

func init() {
	register(Rule{
		ID:       "field-wrong-type",
		Severity: Error,
		Summary:  "a field has another type than Kubernetes expects",
		Explanation: "The API server rejects the object. Most often a number or a boolean stands where only a string may: in " +
			"a ConfigMap's `data`, an env `value`, a label or an annotation. Pipe the value through `quote`, which `chartfit " +
			"lint --fix` adds.\n\n" +
			"Quotes in a values file do not help, since an action prints the text without them.",
		Bad:     "data:\n  PORT: {{ .Values.port }}",
		Good:    "data:\n  PORT: {{ .Values.port | quote }}",
		Refused: true,
		check:   checkFieldTypes,
	})
}

var typeNames = map[string]string{"integer": "an integer", "base64": "base64 text"}

func typeName(name string) string { return cmp.Or(typeNames[name], "a "+name) }

func checkFieldTypes(p *pass) {
	for _, object := range p.Objects {
		var findings []Finding
		for _, fault := range p.faults(object, render.WrongType) {
			if finding, found := p.unindentedFile(object); found && object.Origin(fault.Path).Template == finding.Template {
				findings = append(findings, finding.help("the API server rejects %s, which is %s; %s", fault.Path, typeName(fault.Got), finding.Help))
				continue
			}
			findings = append(findings, p.wrongType(object, fault))
		}
		p.reportOnce(findings)
	}
}

func (p *pass) wrongType(object *render.Object, fault render.FieldFault) Finding {
	finding := p.at(object, fault.Path, "%s must be %s, but is %s", fault.Path, typeName(fault.Want), typeName(fault.Got))
	finding.Help = rejectedEffect
	run, isPrinted := actionThatPrinted(object, fault)
	isScalar := fault.Got != "map" && fault.Got != "list"
	if !isScalar && !isConfigMap(object) {
		if moved, found := p.misindentedField(object, finding); found {
			return moved.help("%s; %s", finding.Help, moved.Help)
		}
	}
	switch {
	case fault.Want == "base64":
		finding.Message = fault.Path.String() + " is not valid base64"
		finding = finding.help("the API server rejects this object; pipe the value through b64enc, or put plain text in stringData or data")
		if isPrinted {
			return finding.movedToTemplate()
		}
	case fault.Want == "string" && isScalar && isPrinted:
		finding.Template = run.Source.At(run.Span())
		finding = finding.movedToTemplate().help("the API server rejects this object; an action prints no quotes unless it is told to")
		finding.Fixes = quoting(run)
	case fault.Want == "string" && isScalar:
		finding.Fixes = p.quotingAt(finding.Location, p.spellingOf(finding.Origin, fault.Value))
		if line := finding.Template.Text; len(finding.Fixes) == 0 && strings.Contains(line, "{{") && !blockOutput().MatchString(line) {
			finding = finding.movedToTemplate().help("the API server rejects this object; put the whole value in quotes")
		}
	case fault.Got == "string" && isPrinted && strings.Contains(fault.Value, "map["):
		return finding.movedToTemplate().help("a map is printed in Go's syntax; print it with toYaml and nindent")
	case fault.Got == "string" && isPrinted && (calls(run.pipe, "quote", "squote") || isInQuotes(run)):
		return finding.movedToTemplate().help("the API server rejects this object; print the value without quotes")
	case fault.Want == "string" && fault.Got == "list" && isPrinted:
		finding.Template, finding.Fixes = run.Source.At(run.Span()), serializing(run, true)
		finding = finding.movedToTemplate().help("the API server rejects this object; the action prints brackets, which YAML reads as a list")
	case fault.Want == "list" && fault.Got == "map":
		finding.Help += "; start each item with `- `"
		if _, name := splitKey(fault.Path); name == "env" {
			finding.Help += ", and give it a name and a value"
		}
	case fault.Want == "string" && len(fault.Path) == 2 && isConfigMap(object):
		finding.Origin = object.NameOrigin(fault.Path)
		return finding.movedToTemplate().help("the API server rejects this object; to keep these lines as one text, write `%s: |` before them", fault.Path[1])
	}
	if object.Kind == "Secret" {
		for i := range finding.Fixes {
			finding.Fixes[i].Snippet = ""
		}
	}
	return finding
}

// spellingOf is a number or boolean as its values file has it: toYaml prints `yes` as true, and 1.20 as 1.2.
func (p *pass) spellingOf(origin render.Origin, rendered string) string {
	switch value, _ := origin.Key.Get(p.Values); value.(type) {
	case bool, float64:
		if at, line := origin.Location, []rune(origin.Location.Text); origin.Flag == "" && at.Column-1+at.Width <= len(line) {
			return string(line[at.Column-1:][:at.Width])
		}
	}
	return rendered
}

// actionThatPrinted finds the action whose output is the whole of a scalar field. Of a helper and its caller, that is the caller.
func actionThatPrinted(object *render.Object, fault render.FieldFault) (found printed, ok bool) {
	for _, run := range printedIn(object) {
		isList := fault.Got == "list" && strings.HasPrefix(run.Output, "[")
		isWhole := (isList || fault.Value != "" && run.text() == fault.Value) && slices.Equal(run.Field(), fault.Path)
		if isWhole && (!ok || calls(run.pipe, "include", "tpl") && followsKey(run)) {
			found, ok = run, true
		}
	}
	return found, ok
}

func textBeforeAction(run printed) string {
	start, _ := run.Span()
	lineStart, _ := lineAround(run.Source.Text, start)
	return strings.TrimSpace(run.Source.Text[lineStart:start])
}

func followsKey(run printed) bool {
	before := textBeforeAction(run)
	return strings.HasSuffix(before, ":") || strings.HasSuffix(before, "-") || strings.HasSuffix(before, "[") || strings.HasSuffix(before, ",")
}

func isInQuotes(run printed) bool {
	before := textBeforeAction(run)
	return strings.HasSuffix(before, `"`) || strings.HasSuffix(before, "'")
}

func quoting(run printed) []Fix {
	start, end := run.Span()
	scanned := actions.Scan(run.Source.Text[start:end])
	if len(scanned) != 1 || calls(run.pipe, "indent", "nindent") {
		return nil
	}
	at := start + scanned[0].BodyEnd()
	fix := replacing(run.Source, at, at, " | quote", "quote the value")
	// In a helper that prints only the value, other callers may need it bare.
	if !followsKey(run) {
		return []Fix{fix}
	}
	return []Fix{automatic(fix)}
}
