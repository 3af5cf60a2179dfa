package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/actions"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// diagnosis turns the engine's error, which names a symptom, into a finding that names the cause.
type diagnosis struct {
	Finding
	pass    *pass
	source  *render.Source
	member  *render.Member
	actions []actions.Action
	// lineStart and lineEnd bound the line that the engine blamed.
	lineStart, lineEnd int
}

func newDiagnosis(p *pass, source *render.Source, member *render.Member, finding Finding) *diagnosis {
	d := &diagnosis{Finding: finding, pass: p, source: source, member: member, actions: actions.Scan(source.Text)}
	d.lineStart, d.lineEnd = lineAround(source.Text, offsetOf(source, finding.Location))
	return d
}

func (d *diagnosis) explain(kind render.FailureKind) Finding {
	causes := map[render.FailureKind][]func() bool{
		render.FailedParse:     {d.extraEnd, d.missingEnd, d.unknownFunction, d.dashInKey, d.curlyQuote, d.singleBrace, d.foreignVariable},
		render.FailedExecution: {d.reboundDot, d.misspeltRoot, d.unsetMap, d.unknownHelper, d.requiredValue},
		render.FailedYAML:      {d.eatenLineBreak, d.unindentedBlock, d.tabIndentation, d.splitBraces, d.unquotedText},
	}
	for _, found := range causes[kind] {
		if found() {
			break
		}
	}
	// Faults of structure seldom come alone in such a loop, so the whole of it is shown, not one line.
	isStructural := kind == render.FailedYAML || kind == render.FailedParse && len(d.Fixes) == 0
	if files, ok := findFilesLoop(d.source); ok && isStructural && files.holds(offsetOf(d.source, d.Location)) {
		d.Fixes = files.workingTemplates()
	}
	return d.Finding
}

// blame moves the finding to the bytes [start, end) of the template.
func (d *diagnosis) blame(start, end int) {
	before := d.Origin
	d.Location = d.source.At(start, end)
	d.Template = d.Location
	if before.Location.Line != d.Location.Line {
		d.Finding = d.related(before)
	}
}

// onLine lists the actions on the blamed line.
func (d *diagnosis) onLine() []actions.Action {
	return slices.DeleteFunc(slices.Clone(d.actions), func(a actions.Action) bool { return a.End <= d.lineStart || a.Start >= d.lineEnd })
}

// blocks pairs each end with its opening action. It stops at the first end that closes nothing.
func (d *diagnosis) blocks() (closed [][2]actions.Action, open []actions.Action, extra *actions.Action) {
	for _, action := range d.actions {
		switch {
		case action.Word() == "define" && len(open) > 0:
			return closed, open, nil
		case action.Opens():
			open = append(open, action)
		case action.Word() == "end" && len(open) == 0:
			return closed, nil, &action
		case action.Word() == "end":
			closed, open = append(closed, [2]actions.Action{open[len(open)-1], action}), open[:len(open)-1]
		}
	}
	return closed, open, nil
}

func (d *diagnosis) extraEnd() bool {
	closed, _, extra := d.blocks()
	if extra == nil || !strings.Contains(d.Message, "unexpected {{end}}") {
		return false
	}
	d.blame(extra.Start, extra.End)
	d.Message = "extra {{ end }}: no if, range, with or define is open here"
	d.Help = "remove it, or add the action that it was meant to close"
	if len(closed) > 0 {
		last := closed[len(closed)-1]
		opener, end := d.source.At(last[0].Start, last[0].End), d.source.At(last[1].Start, last[1].End)
		d.Help = fmt.Sprintf("the %s on line %d already ends on line %d; remove one of the two", last[0].Word(), opener.Line, end.Line)
		d.Related = append(d.Related, opener, end)
	}
	return true
}

func (d *diagnosis) missingEnd() bool {
	closed, open, _ := d.blocks()
	if len(open) == 0 || !strings.Contains(d.Message, "unexpected EOF") && !strings.Contains(d.Message, "unexpected <define>") {
		return false
	}
	// An inner block that lacks its end takes the outer one's, which is indented less than it is.
	unclosed := open[len(open)-1]
	for _, block := range closed {
		if block[0].Start > unclosed.Start && d.column(block[1]) < d.column(block[0]) && d.startsLine(block[0]) {
			unclosed = block[0]
			break
		}
	}
	// The finding stays where Helm reports it, since the end may belong anywhere up to there.
	opener := d.source.At(unclosed.Start, unclosed.End)
	d.Message = fmt.Sprintf("missing {{ end }}: the %s on line %d is never closed", unclosed.Word(), opener.Line)
	d.Help = fmt.Sprintf("add {{- end }} after the last line that belongs to `%s`", unclosed.Body)
	d.Related = append(d.Related, opener)
	return true
}

func (d *diagnosis) column(action actions.Action) int {
	start, _ := lineAround(d.source.Text, action.Start)
	return action.Start - start
}

func (d *diagnosis) startsLine(action actions.Action) bool {
	return strings.TrimSpace(d.source.Text[action.Start-d.column(action):action.Start]) == ""
}

var (
	builtInObjects    = []string{"Values", "Release", "Chart", "Files", "Capabilities", "Template"}
	undefinedFunction = regexp.MustCompile(`function "(\w+)" not defined`)
	// helm4Functions maps the functions that only Helm 4 has to the nearest one that both have.
	helm4Functions  = map[string]string{"mustToYaml": "toYaml", "mustToToml": "toToml"}
	commonFunctions = strings.Fields(`b64dec b64enc contains default dict empty fromJson fromYaml hasKey include indent index
		int int64 join list lookup lower merge nindent printf quote range replace required sha256sum template ternary toJson
		toString toYaml tpl trim trimSuffix trunc upper`)
)

func (d *diagnosis) unknownFunction() bool {
	match := undefinedFunction.FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	name := match[1]
	meant, known := helm4Functions[name]
	switch {
	case known:
		d.Message = name + " exists only in Helm 4: Helm 3 cannot render this chart"
		d.Help = "chartfit renders with Helm 3's engine; " + meant + " prints the same and works on both"
	case slices.Contains(builtInObjects, name):
		meant, d.Help = "."+name, name+" needs a dot before it"
	case name == "endif" || name == "endrange" || name == "endfor" || name == "elif" || name == "elseif":
		d.Help = "a block is closed with {{ end }}, and continued with {{ else if … }}"
	default:
		if meant, known = spelling.Near(name, commonFunctions); known {
			d.Help = "did you mean " + meant + "?"
		} else {
			d.Help = "if this {{ … }} is meant for another program, print it as text: {{ `{{ " + name + " }}` }}"
		}
	}
	if start, end, ok := d.findOnLine(regexp.MustCompile(`(?:^|[^.\w$])(` + name + `)\b`)); ok && meant != "" {
		d.blame(start, end)
		d.Fixes = []Fix{replacing(d.source, start, end, meant, "use "+meant)}
	}
	return true
}

// findOnLine gives the bytes of a pattern's first group, in the actions of the blamed line.
func (d *diagnosis) findOnLine(pattern *regexp.Regexp) (start, end int, found bool) {
	for _, action := range d.onLine() {
		for _, span := range pattern.FindAllStringSubmatchIndex(action.Body, -1) {
			if start := action.BodyStart + span[2]; !action.IsQuoted(start) {
				return start, action.BodyStart + span[3], true
			}
		}
	}
	return 0, 0, false
}

var dashedKey = regexp.MustCompile(`((?:\$\w*)?(?:\.\w+)+-\w[-.\w]*)`)

func (d *diagnosis) dashInKey() bool {
	start, end, found := d.findOnLine(dashedKey)
	if !found || !strings.Contains(d.Message, "U+002D") {
		return false
	}
	reference := d.source.Text[start:end]
	dot := strings.LastIndexByte(reference[:strings.IndexByte(reference, '-')], '.')
	receiver := reference[:dot]
	if receiver == "" {
		receiver = "."
	}
	call := fmt.Sprintf(`(index %s "%s")`, receiver, strings.ReplaceAll(reference[dot+1:], ".", `" "`))
	d.blame(start, end)
	d.Message = reference + " does not parse: a key with a dash cannot follow a dot"
	d.Fixes = []Fix{replacing(d.source, start, end, call, "read the key with index")}
	return true
}

var curlyQuotes = regexp.MustCompile(`([“”‘’])`)

func (d *diagnosis) curlyQuote() bool {
	start, end, found := d.findOnLine(curlyQuotes)
	if found {
		d.blame(start, end)
		d.Message, d.Help = "a typographic quote stands in an action", `strings in a template need plain " quotes`
	}
	return found
}

func (d *diagnosis) singleBrace() bool {
	found := strings.Contains(d.Message, `unexpected "}"`)
	if found {
		d.Help = "an action ends with two braces: }}"
	}
	return found
}

var alertVariable = regexp.MustCompile(`undefined variable "(\$(?:labels|value|externalLabels))"`)

func (d *diagnosis) foreignVariable() bool {
	match := alertVariable.FindStringSubmatch(d.Message)
	if match != nil {
		d.Help = "if this {{ … }} is meant for Prometheus, print it as text: {{ `{{ " + match[1] + " }}` }}"
	}
	return match != nil
}
