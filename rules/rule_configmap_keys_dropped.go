package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "configmap-keys-dropped",
		Severity: Warning,
		Summary:  "a range over a map writes its values to a ConfigMap and never their keys",
		Explanation: "Inside `range` over a map, the dot is one value, without its key. A loop that prints only the dot " +
			"turns `server.port: 8761` into `8761`. Print the whole map with `toYaml`, or name the key and print it: `range " +
			"$key, $value := …`.\n\n" +
			"A map of multi-line snippets, or of records whose fields are printed, is taken to use its keys only as labels.",
		Bad: `{{ $name }}: |
  {{- range $settings }}
  {{ toYaml . }}
  {{- end }}`,
		Good: `{{ $name }}: |
  {{- range $key, $value := $settings }}
  {{ $key }}={{ $value }}
  {{- end }}`,
		check: checkDroppedKeys,
	})
}

func checkDroppedKeys(p *pass) {
	for _, object := range p.Objects {
		p.reportOnce(p.droppedKeysIn(object))
	}
}

func (p *pass) droppedKeysIn(object *render.Object) []Finding {
	if !isConfigMap(object) {
		return nil
	}
	var findings []Finding
	for _, action := range object.Actions() {
		loop, isRange := action.Node.(*parse.RangeNode)
		settings, _ := action.Value.(map[string]any)
		if !isRange || len(settings) == 0 || strings.TrimSpace(action.Output) == "" || !printsOnlyValues(loop) || areSnippets(settings) {
			continue
		}
		keys := slices.Sorted(maps.Keys(settings))
		isLost := func(key string) bool { return !repeatsKey(settings[key], key) }
		if field := action.Field(); len(field) == 0 || field[0] != "data" || !slices.ContainsFunc(keys, isLost) {
			continue
		}
		example := keys[0]
		if len(keys) > 1 {
			example = fmt.Sprintf("%s and %d more", keys[0], len(keys)-1)
		}
		finding := p.atAction(object, action, "this range prints the values of a map and drops their keys (%s)", example)
		finding.Help = "inside range, the dot is only the value; print the key too, or the whole map with toYaml"
		finding.Fixes = p.keepingKeys(action, loop)
		findings = append(findings, finding)
	}
	return findings
}

// printsOnlyValues reports whether a loop prints each value whole, and hands its key to nothing that could print it.
func printsOnlyValues(loop *parse.RangeNode) bool {
	key, values := "", []string{"."}
	if count := len(loop.Pipe.Decl); count > 0 {
		values = append(values, loop.Pipe.Decl[count-1].String())
		if count == 2 {
			key = loop.Pipe.Decl[0].String()
		}
	}
	var printsValue, usesKey bool
	var inner []*parse.RangeNode
	inspect(loop.List, func(node parse.Node) {
		switch node := node.(type) {
		case *parse.RangeNode:
			inner = append(inner, node)
		case *parse.ActionNode, *parse.TemplateNode:
			inspect(node, func(part parse.Node) {
				variable, ok := part.(*parse.VariableNode)
				usesKey = usesKey || ok && variable.Ident[0] == key
			})
			if action, ok := node.(*parse.ActionNode); ok && len(action.Pipe.Decl) == 0 {
				subject := subjectOf(action.Pipe, slices.Concat(formatters, serializers, []string{"printf", "default", "int", "int64"}))
				printsValue = printsValue || subject != nil && slices.Contains(values, subject.String())
			}
		}
	})
	// The dot and the variables of an inner loop are that loop's own, and it is judged by itself.
	return printsValue && !usesKey && len(inner) == 0
}

// repeatsKey reports whether a value names its own key, as in `web: {name: web}` or `port: port=80`.
func repeatsKey(value any, key string) bool {
	if record, ok := value.(map[string]any); ok {
		return slices.Contains(slices.Collect(maps.Values(record)), any(key))
	}
	text, _ := value.(string)
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" =:", r) }), key)
}

// areSnippets reports whether each value is a piece of a file in its own right, named only so that it can be overridden.
func areSnippets(settings map[string]any) bool {
	for _, value := range settings {
		if text, _ := value.(string); !strings.Contains(text, "\n") && !strings.HasSuffix(text, ";") {
			return false
		}
	}
	return true
}

func (p *pass) keepingKeys(action render.Action, loop *parse.RangeNode) []Fix {
	start, _ := action.Span()
	if files, ok := findFilesLoop(action.Source); ok && files.holds(start) {
		return files.workingTemplates(p.Values)
	}
	text := action.Source.Text
	end := blockEnd(text, start, len(text))
	// The settings go where the loop printed its first value.
	printed := strings.TrimLeft(action.Output, " \t\r\n")
	margin := strings.TrimSuffix(action.Output, printed)
	indent := margin[strings.LastIndexByte(margin, '\n')+1:]
	if !strings.Contains(margin, "\n") {
		lineStart, _ := lineAround(text, start)
		indent = strings.Repeat(" ", start-lineStart)
	}
	settings := (&parse.PipeNode{Cmds: loop.Pipe.Cmds}).String()
	asYAML := fmt.Sprintf("{{- %s | toYaml | nindent %d }}", settings, len(indent))
	asProperties := fmt.Sprintf("{{- range $key, $value := %[2]s }}\n%[1]s{{ $key }}={{ $value }}\n%[1]s{{- end }}", indent, settings)
	return []Fix{
		rewriting(action.Source, start, end, asYAML, "write the settings as YAML (key: value)"),
		rewriting(action.Source, start, end, asProperties, "write the settings as properties (key=value)"),
	}
}
