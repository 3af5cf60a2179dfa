package rules

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/actions"
)

func init() {
	register(Rule{
		ID:       "stray-text",
		Severity: Warning,
		Summary:  "a stray character after an action is printed into the YAML",
		Explanation: "A bracket, brace or quote that is left over after `}}` is text like any other.\n\nAfter `{{- if … }}` or `{{- end " +
			"}}` it is joined to the line above, where it often changes a name or a value and leaves the YAML valid.",
		Bad:            "{{- with .Values.priorityClass }})",
		Good:           "{{- with .Values.priorityClass }}",
		ReadsTemplates: true,
		check:          checkStrayText,
	})
}

// afterAction finds up to two characters between the end of an action and the end of its line.
var afterAction = lazy.Regexp("(?m)\\}\\}([\\])}\"'`;a-zA-Z]{1,2})[ \\t]*(?:#.*)?\\r?$")

func checkStrayText(p *pass) {
	for t := range p.writtenOutlines {
		if t.name != "" {
			continue
		}
		var scanned []actions.Action
		for _, match := range afterAction().FindAllStringSubmatchIndex(t.Text, -1) {
			start, end := match[2], match[3]
			if lineStart, _ := lineAround(t.Text, start); isPartOfValue(t.Text[lineStart:start], t.Text[start:start+1]) {
				continue
			}
			if scanned == nil {
				scanned = actions.Scan(t.Text)
			}
			if i := slices.IndexFunc(scanned, func(action actions.Action) bool { return action.End == start }); i >= 0 && isStray(t, scanned, i, t.Text[start:end]) {
				place := t.At(start, end)
				finding := inFile(place, fmt.Sprintf("%q is left over after the action, and is printed", t.Text[start:end])).help("it becomes part of the YAML; remove it")
				finding.Template, finding.Vendored, finding.Fixes = place, t.Vendored, []Fix{replacing(t.Source, start, end, "", "remove it")}
				p.report(finding)
			}
		}
	}
}

// isPartOfValue passes over the common cases without a scan of the file: a closing quote, and a unit.
func isPartOfValue(line, next string) bool {
	if strings.ContainsAny(next, "\"'`") {
		return strings.Count(line, next)%2 == 1
	}
	return openers[next[0]] == "" && !strings.HasPrefix(strings.TrimSpace(line), "{{")
}

var openers = map[byte]string{']': "[", ')': "(", '}': "{"}

func isStray(t outlined, scanned []actions.Action, index int, text string) bool {
	var literal strings.Builder
	from := 0
	for _, action := range scanned[:index+1] {
		literal.WriteString(t.Text[from:action.Start])
		from = action.End
	}
	before, action := literal.String(), scanned[index]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	if strings.Contains(line, "#") || isInBlockScalar(before) {
		return false
	}
	if opener, closes := openers[text[0]]; closes {
		return strings.Count(before, opener) <= strings.Count(before, text[:1])
	}
	// After a value, letters may be a unit, and a quote may close a string. A helper may print only a word.
	lineStart, _ := lineAround(t.Text, action.Start)
	isAlone := strings.TrimSpace(t.Text[lineStart:action.Start]) == ""
	if strings.ContainsAny(text[:1], "\"'`") {
		return strings.Count(before, text[:1])%2 == 0 && (isAlone && !action.Prints() || !strings.Contains(line, text[:1]))
	}
	return isAlone && !action.Prints() && !strings.HasPrefix(path.Base(t.Path), "_")
}

// isInBlockScalar reports whether the end of some YAML lies in a text that began with | or >, such as a script.
func isInBlockScalar(text string) bool {
	lines := strings.Split(text, "\n")
	depth := math.MaxInt
	for i, line := range slices.Backward(lines) {
		content := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if content == "" && i < len(lines)-1 || indent >= depth {
			continue
		}
		if i < len(lines)-1 && blockHeader().MatchString(content) {
			return true
		}
		depth = indent
	}
	return false
}

var blockHeader = lazy.Regexp(`(?:^-|:) +[|>][-+\d]*$`)
