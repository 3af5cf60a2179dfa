package rules

import (
	"fmt"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/actions"
	"github.com/chartfit/chartfit/rules/internal/invisible"
)

// filesLoop is the common way to fill a ConfigMap: a range below `data:` that writes one file for
// each entry of a values map. It is recognised in the text, since the template may not parse.
type filesLoop struct {
	source *render.Source
	// files is the expression that it ranges over.
	files string
	// hasSettings is true if each file is a map of settings, and false if it is a text.
	hasSettings bool
	// start and end bound `data:` and what is indented below it.
	start, end int
	// rangeStart is the first byte of its range action.
	rangeStart int
}

var (
	filesLoopStart = lazy.Regexp(`(?m)^data:\s*(?:#.*\s*)*(?:\{\{-?\s*if\b.*\}\}\s*)?` +
		`(\{\{-?\s*range)\s+\$\w+\s*,\s*\$\w+\s*:=\s*(\$?[.\w]+)\s*-?\}\}\s*(?:#.*\s*)*"?\{\{.*\}\}"?:\s*[|>]`)
	nextEntry       = lazy.Regexp(`\n( +)[^\s#].*:\s`)
	nextTopLevelKey = lazy.Regexp(`(?m)^(?:\w+:|---)`)
)

func findFilesLoop(source *render.Source) (filesLoop, bool) {
	text := withPlainSpaces(source.Text)
	match := filesLoopStart().FindStringSubmatchIndex(text)
	if match == nil {
		return filesLoop{}, false
	}
	loop := filesLoop{source: source, files: text[match[4]:match[5]], start: match[0], end: len(text), rangeStart: match[2]}
	if next := nextTopLevelKey().FindStringIndex(text[match[1]:]); next != nil {
		loop.end = match[1] + next[0]
	}
	for _, action := range actions.Scan(text[match[1]:loop.end]) {
		loop.hasSettings = loop.hasSettings || action.Word() == "range" || strings.Contains(action.Body, "toYaml")
	}
	return loop, true
}

// withPlainSpaces turns invisible characters into as many spaces as they have bytes, which keeps the offsets.
func withPlainSpaces(text string) string {
	plain := []byte(text)
	for i, char := range text {
		if invisible.Is(char) {
			copy(plain[i:], strings.Repeat(" ", len(string(char))))
		}
	}
	return string(plain)
}

// span gives the bytes of the range itself, with the blanks before it. Other entries of `data:` lie outside it.
func (l filesLoop) span() (start, end int) {
	text := withPlainSpaces(l.source.Text)
	return len(strings.TrimRight(text[:l.rangeStart], " \t\r\n")), blockEnd(text, l.rangeStart, l.end)
}

// blockEnd finds where the block that opens at start ends, before limit. If the template has ends too
// many or too few, they are taken to be this block's.
func blockEnd(text string, start, limit int) int {
	all, unclosed := actions.Scan(text), 0
	step := func(action actions.Action) int {
		switch {
		case action.Opens():
			return 1
		case action.Word() == "end":
			return -1
		}
		return 0
	}
	for _, action := range all {
		unclosed += step(action)
	}
	end, depth := len(strings.TrimRight(text[:limit], " \t\r\n")), 0
	for _, action := range all {
		if action.Start < start || action.Start >= limit {
			continue
		}
		isClosed := depth <= 0 && action.Start > start
		if isClosed && (step(action) >= 0 || strings.TrimSpace(text[end:action.Start]) != "") {
			break // an extra end counts only if it follows at once
		}
		switch depth += step(action); {
		case step(action) >= 0:
		case depth == unclosed:
			return action.End
		case depth < unclosed: // this one closes a block around it
			return len(strings.TrimRight(text[:action.Start], " \t\r\n"))
		case depth <= 0:
			end = action.End
		}
	}
	return end
}

func (l filesLoop) holds(offset int) bool { return l.start <= offset && offset <= l.end }

// The 2 after | gives the indentation, which YAML would otherwise take from a text's first line.
const (
	filesAsText = `
  {{- range $name, $text := %s }}
  {{ $name | quote }}: |2
    {{- $text | nindent 4 }}
  {{- end }}`
	filesAsEither = `
  {{- range $name, $content := %s }}
  {{ $name | quote }}: |2
    {{- if kindIs "string" $content }}
    {{- $content | trimSuffix "\n" | nindent 4 }}
    {{- else }}
    {{- toYaml $content | nindent 4 }}
    {{- end }}
  {{- end }}`
	filesAsYAML = `
  {{- range $name, $settings := %s }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}`
	filesAsProperties = `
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

// workingTemplates rewrites the loop as it should be, in each format that the files in the values can be written in.
func (l filesLoop) workingTemplates(values map[string]any) []Fix {
	start, end := l.span()
	// An entry below the loop that stood deeper than its file names would become a line of the last file.
	margin := "  "
	if entry := nextEntry().FindStringSubmatch(l.source.Text[end:max(end, l.end)]); entry != nil {
		margin = entry[1]
	}
	indented := strings.NewReplacer("\n  ", "\n"+margin, "nindent 4", fmt.Sprint("nindent ", len(margin)+2))
	loop := func(template, writes string) Fix {
		return rewriting(l.source, start, end, fmt.Sprintf(indented.Replace(template), l.files), "use this loop, which writes "+writes)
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
