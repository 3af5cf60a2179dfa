package render

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/trace"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

const (
	linesBefore, linesAfter = 3, 1
	maxRenderedRunes        = 160
)

var (
	secretKind  = lazy.Regexp(`(?m)^\s*kind:\s*["']?Secret\b`)
	publicField = lazy.Regexp(`^(apiVersion|kind|type): [\w./-]+$`)
	// keyAndValue splits a line after its first key, if it has one.
	keyAndValue = lazy.Regexp(`^(\s*(?:- )?(?:[\w./-]+:(?:\s+|$))?)(.*)`)
	wrongShape  = lazy.Regexp(`cannot unmarshal (\w+) into Go (?:struct field \w*\.(\S+) of|value of)`)
)

// yamlFailure reports invalid rendered YAML at the template line that printed it.
func (d *document) yamlFailure(err error) Failure {
	line, cause := d.explain(err)
	start, end := d.body.lineSpan(line)
	failure := Failure{Kind: FailedYAML, Message: "the rendered text is not valid YAML: " + cause, Location: d.untraced(start, end)}
	failure.template = d.template
	if d.release.run != nil {
		if failure.Rendered = d.excerpt(line); !d.release.run.lenient { // the search takes longer than a draft does
			failure.Misindented = d.misindented(line)
		}
	} else if secretKind().MatchString(d.body.Text) {
		failure.Location.Text = hideValue(failure.Location.Text)
	}
	hits := d.hits(start, end)
	if len(hits) == 0 {
		return failure
	}
	// An action is likelier to have broken the line than the text around it.
	hit := hits[max(0, slices.IndexFunc(hits, func(h *trace.Hit) bool { return h.IsAction() || h.Caller != nil }))]
	// If a helper's first line is out of place, the fault is in how it was included.
	for hit.Caller != nil && hit.Caller.Leading {
		failure.Related = append(failure.Related, d.locate(hit))
		hit = hit.Caller
	}
	failure.Location = d.locate(hit)
	for caller := hit.Caller; caller != nil; caller = caller.Caller {
		failure.Related = append(failure.Related, d.locate(caller))
	}
	return failure
}

func (d *document) explain(err error) (line int, cause string) {
	top := d.body.Document()
	if top == nil {
		return yamlnode.Explain(d.body.Text, err)
	}
	if key := oddKey(top); key != nil {
		return key.Line, "a key is empty, or is a map or a list"
	}
	match := wrongShape().FindStringSubmatch(err.Error())
	if match == nil {
		return yamlnode.Explain(d.body.Text, err)
	}
	if match[2] == "" {
		return top.Line, "a document must be a map with apiVersion and kind"
	}
	field := Path(strings.Split(match[2], "."))
	_, node := yamlnode.Find(top, field)
	for key, value := range yamlnode.Entries(node) {
		if field[len(field)-1] == "annotations" && value.Kind != yaml.ScalarNode {
			field, node = field.Child(key.Value), value
			break
		}
	}
	if node == nil {
		node = top
	}
	shape := strings.NewReplacer("object", "map", "array", "list").Replace(match[1])
	return node.Line, fmt.Sprintf("%s cannot be a %s", field, shape)
}

func hideValue(line string) string {
	if match := keyAndValue().FindStringSubmatch(line); match != nil && match[2] != "" && !publicField().MatchString(line) {
		return match[1] + hidden
	}
	return line
}

// excerpt shows the rendered lines around one.
func (d *document) excerpt(line int) (lines []string) {
	isSecret := secretKind().MatchString(d.body.Text)
	for n := max(1, line-linesBefore); n <= min(line+linesAfter, len(d.body.lineStarts())-1); n++ {
		_, text := d.body.line(n)
		if isSecret {
			text = hideValue(text)
		}
		if runes := []rune(text); len(runes) > maxRenderedRunes {
			text = string(runes[:maxRenderedRunes]) + "…"
		}
		marker := " "
		if n == line {
			marker = ">"
		}
		lines = append(lines, fmt.Sprintf("%s %3d | %s", marker, n, text))
	}
	return lines
}
