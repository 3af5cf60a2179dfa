package rules

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/actions"
	"github.com/chartfit/chartfit/rules/internal/invisible"
)

// filesLoop is the common way to fill a ConfigMap: a range below `data:` that writes one file for
// each entry of a values map. It is recognised in the text, since the template may not parse.
type filesLoop struct {
	// files is the expression that it ranges over.
	files string
	// hasSettings is true if each file is a map of settings, and false if it is a text.
	hasSettings bool
	// start and end bound `data:` and what is indented below it.
	start, end int
}

var (
	filesLoopStart = regexp.MustCompile(`(?m)^data:\s*(?:#.*\s*)*(?:\{\{-?\s*if\b.*\}\}\s*)?` +
		`\{\{-?\s*range\s+\$\w+\s*,\s*\$\w+\s*:=\s*(\$?[.\w]+)\s*-?\}\}\s*(?:#.*\s*)*"?\{\{.*\}\}"?:\s*[|>]`)
	nextTopLevelKey = regexp.MustCompile(`(?m)^(?:\w+:|---)`)
)

func findFilesLoop(source *render.Source) (filesLoop, bool) {
	// Invisible characters become as many spaces as they have bytes, which keeps the offsets.
	text := []byte(source.Text)
	for i, char := range source.Text {
		if invisible.Is(char) {
			copy(text[i:], strings.Repeat(" ", len(string(char))))
		}
	}
	match := filesLoopStart.FindSubmatchIndex(text)
	if match == nil {
		return filesLoop{}, false
	}
	loop := filesLoop{files: string(text[match[2]:match[3]]), start: match[0], end: len(text)}
	if next := nextTopLevelKey.FindIndex(text[match[1]:]); next != nil {
		loop.end = match[1] + next[0]
	}
	for _, action := range actions.Scan(string(text[match[1]:loop.end])) {
		loop.hasSettings = loop.hasSettings || action.Word() == "range" || strings.Contains(action.Body, "toYaml")
	}
	return loop, true
}

func (l filesLoop) holds(offset int) bool { return l.start <= offset && offset <= l.end }

// The 2 after | gives the indentation, which YAML would otherwise take from a text's first line.
const (
	filesAsText = `data:
  {{- range $name, $text := %s }}
  {{ $name | quote }}: |2
    {{- $text | nindent 4 }}
  {{- end }}`
	filesAsEither = `data:
  {{- range $name, $content := %s }}
  {{ $name | quote }}: |2
    {{- if kindIs "string" $content }}
    {{- $content | trimSuffix "\n" | nindent 4 }}
    {{- else }}
    {{- toYaml $content | nindent 4 }}
    {{- end }}
  {{- end }}`
	filesAsYAML = `data:
  {{- range $name, $settings := %s }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}`
	filesAsProperties = `data:
  {{- range $name, $settings := %s }}
  {{ $name }}: |
    {{- range $key, $value := $settings }}
    {{ $key }}={{ $value }}
    {{- end }}
  {{- end }}`
)

// in returns what the loop ranges over, or nil if that is not a key of the values.
func (l filesLoop) in(values map[string]any) any {
	if _, key, isValue := strings.Cut(l.files, ".Values."); isValue {
		return render.Path(strings.Split(key, ".")).Lookup(values)
	}
	return nil
}

// workingTemplates shows the loop as it should be, in each format that the files in the values can be written in.
func (l filesLoop) workingTemplates(values map[string]any) []Fix {
	loop := func(template, writes string) Fix {
		return Fix{Description: "use this loop, which writes " + writes, Snippet: fmt.Sprintf(template, l.files)}
	}
	files, _ := l.in(values).(map[string]any)
	var hasText, hasData, isNested bool
	for _, content := range files {
		switch content := content.(type) {
		case nil:
		case string:
			hasText = true
		case map[string]any:
			hasData = true
			for _, setting := range content {
				isNested = isNested || isCollection(setting)
			}
		default:
			hasData, isNested = true, true
		}
	}
	switch {
	case hasText && !hasData:
		return []Fix{loop(filesAsText, "one entry for each file")}
	case hasText || !hasData && !l.hasSettings:
		return []Fix{loop(filesAsEither, "a text as it is and a map as YAML")}
	case isNested:
		return []Fix{loop(filesAsYAML, "each file as YAML (key: value)")}
	}
	return []Fix{loop(filesAsYAML, "each file as YAML (key: value)"), loop(filesAsProperties, "each file as properties (key=value)")}
}

func isCollection(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}
