package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render/internal/trace"
	"github.com/chartfit/chartfit/render/lazy"
)

// FailureKind is the stage at which Helm would refuse a chart.
type FailureKind int

// The kinds of failure.
const (
	FailedLoad       FailureKind = iota // a file is missing, unreadable, outside the repository or past a limit
	FailedValues                        // a values file is not valid YAML
	FailedDependency                    // charts/ lacks a dependency
	FailedSchema                        // values break values.schema.json; the objects are rendered all the same
	FailedParse                         // a template does not parse
	FailedExecution                     // a template stopped: required, fail, a nil pointer, a limit
	FailedYAML                          // a template printed invalid YAML
)

// Failure is one reason that a chart does not render.
type Failure struct {
	Kind     FailureKind
	Message  string
	Location Location
	Related  []Location
	// InSchema is true for a FailedSchema where the schema itself is at fault, and not the values.
	InSchema bool
	// Raised is true for a FailedExecution that the chart asks for, with fail or required.
	Raised bool
	// Rendered are the lines around invalid YAML, numbered and ready to show.
	Rendered []string
	// Misindented is what must move for invalid YAML to become valid, if that is known.
	Misindented *Misindented
	// Key is the values key that a schema refuses, if it refuses one.
	Key Path

	// template is Helm's name for the file that printed invalid YAML.
	template string
}

const (
	maxMessageRunes = 600
	maxRelated      = 4
)

var (
	parseError   = lazy.Regexp(`(?s)^parse error at \((.+?):(\d+)\): (.*)`)
	stopError    = lazy.Regexp(`(?s)^execution error at \((.+?):(\d+):(\d+)\): (.*)`)
	errorFrame   = lazy.Regexp(`(?s)template: ([^\n]+?):(\d+):(\d+): executing "(.*?)" at <(.*?)>: `)
	unclosed     = lazy.Regexp(`unclosed action started at .*:(\d+)$`)
	recursion    = lazy.Regexp(`nested reference name: (.*): unable to execute template`)
	constant     = lazy.Regexp(`^\d+$`)
	typeMismatch = lazy.Regexp(`^type mismatch on (.+?): `)
)

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// templateFailure explains an error of Helm's engine.
func (r *run) templateFailure(err error) *Failure {
	text := err.Error()
	if match := parseError().FindStringSubmatch(text); match != nil && r.sources[match[1]] != nil {
		line, message := match[2], match[3]
		if open := unclosed().FindStringSubmatch(message); open != nil {
			line, message = open[1], "unclosed action"
		}
		source := r.sources[match[1]]
		message = wholeParseMessage(source, message)
		last := strings.Count(strings.TrimRight(source.Text, "\r\n"), "\n") + 1
		return &Failure{Kind: FailedParse, Message: message, Location: source.atLine(min(number(line), last))}
	}
	running, open := r.recorder.Stopped()
	var stack []Location // outermost first
	raised := stopError().MatchString(text)
	if match := stopError().FindStringSubmatch(text); match != nil {
		// For `required` and `fail` Helm names only the outermost action.
		text, stack = match[4], r.actionAt(stack, match[1], match[2], match[3])
		for _, place := range open {
			stack = append(stack, r.locate(place, running))
		}
	} else if frames := errorFrame().FindAllStringSubmatchIndex(text, -1); frames != nil {
		text, stack = r.unwind(text, frames)
	}
	if match := recursion().FindStringSubmatch(text); match != nil {
		text = fmt.Sprintf("%q includes itself past Helm's recursion limit of 1000", match[1])
	}
	failure := r.executionFailure(text, stack)
	failure.Raised = raised
	return failure
}

// wholeParseMessage restores what Helm cuts from a parse error: all before its last colon.
func wholeParseMessage(source *Source, ending string) string {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source.Text, "", "", map[string]*parse.Tree{}); err != nil {
		if parts := strings.SplitN(err.Error(), ": ", 3); len(parts) == 3 && strings.HasSuffix(parts[2], ": "+ending) {
			return parts[2]
		}
	}
	return ending
}

// unwind reads an error of text/template that passed up through includes.
func (r *run) unwind(text string, frames [][]int) (message string, stack []Location) {
	inTpl := false
	for _, frame := range frames {
		group := func(n int) string { return text[frame[2*n]:frame[2*n+1]] }
		// A tpl string runs under the name "gotpl", and its lines are not those of any file.
		if inTpl = group(1) == "gotpl"; !inTpl {
			stack = r.actionAt(stack, group(1), group(2), group(3))
		}
		message = text[frame[1]:min(len(text), frame[1]+4*maxMessageRunes)]
		if !constant().MatchString(group(5)) { // the engine names the last word that it read, even a number
			message = group(5) + ": " + message
		}
	}
	if inTpl {
		message = "in the text given to tpl, " + message
	}
	return message, stack
}

func (r *run) actionAt(stack []Location, name, line, column string) []Location {
	source := r.sources[name]
	if source == nil {
		return stack
	}
	start, _ := source.line(number(line))
	return append(stack, source.At(trace.ActionSpan(source.Text, start+number(column))))
}

func (r *run) executionFailure(message string, stack []Location) *Failure {
	if runes := []rune(strings.TrimSpace(message)); len(runes) > maxMessageRunes {
		message = string(runes[:maxMessageRunes]) + "…"
	}
	failure := &Failure{Kind: FailedExecution, Message: strings.TrimSpace(message), Location: r.chart.root.metadata.atLine(1)}
	if running, _ := r.recorder.Stopped(); r.sources[running] != nil {
		failure.Location = r.sources[running].atLine(1)
	}
	for i, at := range slices.Backward(stack) {
		if i == len(stack)-1 {
			failure.Location = at
		} else if at != failure.Location && !slices.Contains(failure.Related, at) && len(failure.Related) < maxRelated {
			failure.Related = append(failure.Related, at)
		}
	}
	return failure
}

func (r *run) overflowFailure() *Failure {
	return r.executionFailure("the chart prints more than the output limit of "+mebibytes(r.chart.options.Limits.OutputBytes), nil)
}

// valuesFailure explains why Helm cannot merge the values.
func (c *Chart) valuesFailure(release *Release, err error) Failure {
	failure := Failure{Kind: FailedLoad, Message: err.Error(), Location: c.root.metadata.atLine(1)}
	if match := typeMismatch().FindStringSubmatch(err.Error()); match != nil {
		failure.Message = fmt.Sprintf("the values of the subchart %s must be a map", match[1])
		for _, member := range release.Charts {
			if origin, ok := release.KeyOrigin(member.Scope); ok && member.Name == match[1] && origin.Flag == "" {
				failure.Location = origin.Location
			}
		}
	}
	return failure
}
