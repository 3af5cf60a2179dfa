package rules

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "value-printed-raw",
		Severity: Warning,
		Summary:  "an action prints Go syntax, such as map[a:b] or 1e+06",
		Explanation: "An action prints a value as Go would. A map comes out as `map[a:b]` and a list as `[a b]`: use " +
			"`toYaml`, `toJson` or `join`. Helm reads every number in a values file as a float, so a million and more comes " +
			"out as `1e+06`: pass it through `int64`, which `chartfit lint --fix` adds.\n\n" +
			"`<nil>` and `%!s(…)` come from a `printf` whose argument is unset or of another type.\n\n" +
			"The same text is left alone where a template or a value holds it on purpose, and so is a number in a field that " +
			"Kubernetes reads as a number.",
		Bad:   "data:\n  MAX_BYTES: {{ .Values.maxBytes | quote }}",
		Good:  "data:\n  MAX_BYTES: {{ .Values.maxBytes | int64 | quote }}",
		check: checkRawValues,
	})
}

var (
	goExponent = lazy.Regexp(`-?\d(?:\.\d+)?e\+\d\d`)
	goBadVerb  = lazy.Regexp(`%![a-zA-Z]?\([\w<\[]`)
	goList     = lazy.Regexp(`\[[^\s\[\],"']+(?: [^\s\[\],]+)+\]`)
)

func checkRawValues(p *pass) {
	for _, object := range p.Objects {
		p.reportOnce(p.rawValuesIn(object))
	}
}

func hasGoSyntax(text string) bool {
	return slices.ContainsFunc([]string{"map[", "e+0", "e+1", "<nil>", "%!"}, func(mark string) bool { return strings.Contains(text, mark) }) ||
		goList().MatchString(text)
}

func (p *pass) rawValuesIn(object *render.Object) []Finding {
	// The search spares most charts the traced render that Actions needs.
	if object.Kind == "CustomResourceDefinition" || !hasGoSyntax(object.Text) {
		return nil
	}
	var findings []Finding
	runs := printedIn(object)
	for _, run := range runs {
		// What a helper prints is judged at the helper's own actions.
		if !hasGoSyntax(run.Output) || calls(run.pipe, "include") || hasWrongType(object, run.Field()) {
			continue
		}
		if finding, ok := p.rawValue(object, run, runs); ok {
			findings = append(findings, finding)
		}
	}
	return findings
}

func hasWrongType(object *render.Object, field render.Path) bool {
	return slices.ContainsFunc(object.Faults, func(fault render.FieldFault) bool {
		return fault.Kind == render.WrongType && slices.Equal(fault.Path, field)
	})
}

func (p *pass) rawValue(object *render.Object, run printed, runs []printed) (Finding, bool) {
	value, key := p.rawSource(run)
	name := "the value"
	if key != nil {
		name = key.String()
	}
	var finding Finding
	switch value := value.(type) {
	case map[string]any:
		finding = p.atAction(object, run.Action, "%s is a map, and is printed in Go's syntax, as map[…]", name)
		finding.Fixes = serializing(run, false)
	case []any:
		finding = p.atAction(object, run.Action, "%s is a list, and is printed in Go's syntax, with no commas between its items", name)
		if isReadAsList(object, run) {
			start, end := run.Span()
			finding.Fixes = []Fix{replacing(run.Source, start, end, fmt.Sprintf("{{ toJson %s }}", run.pipe), "print it as JSON, which YAML reads as a list")}
		} else {
			finding.Fixes = serializing(run, true)
		}
	case float64:
		if node := object.Node(run.Field()); node != nil && node.Kind == yaml.ScalarNode && node.ShortTag() == "!!float" {
			return Finding{}, false // YAML reads it back as the same number
		}
		finding = p.atAction(object, run.Action, "%s is printed as %v, not as %s", name, value, plainNumber(value))
		if object.Kind == "Secret" {
			finding.Message = name + " is printed with an exponent, as in 1e+06"
		}
		finding = finding.help("Helm reads numbers in values files as floats; convert it with int64, or quote it in the values")
		finding.Fixes = p.wholeNumberFixes(object, run, runs, value, key)
	default:
		return p.badFormat(object, run)
	}
	return p.withKey(finding, key), true
}

// isReadAsList reports whether the brackets that an action printed became a YAML list, of one item.
func isReadAsList(object *render.Object, run printed) bool {
	list := object.Node(run.Field())
	if parent, _ := splitKey(run.Field()); list != nil && list.Kind == yaml.ScalarNode {
		list = object.Node(parent)
	}
	return list != nil && list.Kind == yaml.SequenceNode && len(list.Content) == 1 && "["+list.Content[0].Value+"]" == run.Output &&
		len(run.pipe.Cmds) == 1 && len(run.pipe.Cmds[0].Args) == 1
}

func plainNumber(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// rawSource finds the map, list or number whose Go syntax an action printed, and its key if that is known.
func (p *pass) rawSource(run printed) (any, render.Path) {
	for _, input := range run.Inputs() {
		if value, key := rawIn(input.Value, input.Key, run.Output); value != nil && !calls(run.pipe, serializers...) {
			return value, key
		}
	}
	if _, isText := run.Value.(string); !isText {
		value, _ := rawIn(run.Value, nil, run.Output)
		return value, nil
	}
	if calls(run.pipe, "tpl") { // the text's own actions are not traced
		if value, key := rawIn(p.Values, render.Path{}, run.Output); len(key) > 0 && len(run.Inputs()) > 0 && !p.isWritten(fmt.Sprint(value), run) {
			return value, key
		}
		return nil, nil
	}
	// A variable that went through quote or the like: look for the value that reads so.
	if text := run.text(); len(run.Inputs()) == 0 && subjectOf(run.pipe, formatters) != nil && !p.isWritten(text, run) {
		if key := p.keyPrintedAs(text, run); key != nil {
			value := key.Lookup(p.Values)
			return rawIn(value, key, text)
		}
	}
	return nil, nil
}

// keyPrintedAs finds the values key that Go prints as text, for an action that got it from a loop.
// Of several, it prefers one that is named like the field.
func (p *pass) keyPrintedAs(text string, run printed) (found render.Path) {
	_, field := splitKey(run.Field())
	var search func(value any, key render.Path)
	search = func(value any, key render.Path) {
		if _, name := splitKey(key); (found == nil || name == field) && len(key) > 0 && printsAs(value, text) {
			found = key
		}
		if items, ok := value.([]any); ok {
			for i, item := range items {
				search(item, key.Index(i))
			}
		}
		settings, _ := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			search(settings[name], key.Child(name))
		}
	}
	search(p.Values, nil)
	return found
}

func printsAs(value any, text string) bool {
	_, isText := value.(string)
	return !isText && fmt.Sprint(value) == text
}

// rawIn searches a value, outermost first, for a part whose Go syntax stands in output.
func rawIn(value any, key render.Path, output string) (any, render.Path) {
	switch value := value.(type) {
	case float64:
		if text := fmt.Sprint(value); slices.Contains(goExponent().FindAllString(output, -1), text) {
			return value, key
		}
	case map[string]any:
		if strings.Contains(output, "map[") && strings.Contains(output, fmt.Sprint(value)) {
			return value, key
		}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if found, at := rawIn(value[name], key.Child(name), output); found != nil {
				return found, at
			}
		}
	case []any:
		// [] and [a] mean the same in YAML.
		if text := fmt.Sprint(value); (len(value) > 1 || strings.Contains(text, "map[")) && strings.Contains(output, text) {
			return value, key
		}
		for i, item := range value {
			if found, at := rawIn(item, key.Index(i), output); found != nil {
				return found, at
			}
		}
	case []string:
		if len(value) > 1 && strings.Contains(output, fmt.Sprint(value)) {
			return []any{}, key
		}
	}
	return nil, nil
}

// isWritten reports whether someone typed a text, in the action's template, a value or a file.
func (p *pass) isWritten(text string, run printed) bool {
	if strings.Contains(run.Source.Text, text) || holdsText(p.Values, text) {
		return true
	}
	for _, member := range p.Charts {
		for _, data := range member.Files {
			if strings.Contains(string(data), text) {
				return true
			}
		}
	}
	return false
}

func (p *pass) badFormat(object *render.Object, run printed) (Finding, bool) {
	if verb := goBadVerb().FindString(run.Output); verb != "" && !p.isWritten(verb, run) {
		finding := p.atAction(object, run.Action, "printf prints %s…), because an argument does not fit its verb", verb[:len(verb)-1])
		if strings.HasSuffix(verb, "<") {
			return finding.help("an argument is not set; give it a `default`, or make it `required`"), true
		}
		return finding.help("use %%v, or convert the argument: numbers from values files are floats, so %%d needs int64 and %%s needs toString"), true
	}
	if strings.Contains(run.Output, "<nil>") && !p.isWritten("<nil>", run) {
		finding := p.atAction(object, run.Action, "an unset value is printed as <nil>")
		return finding.help("give it a `default`, or make it `required`"), true
	}
	return Finding{}, false
}
