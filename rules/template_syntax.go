package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// The causes for which a template does not parse.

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

var (
	builtInObjects    = []string{"Values", "Release", "Chart", "Files", "Capabilities", "Template"}
	undefinedFunction = lazy.Regexp(`function "(\w+)" not defined`)
	// helm4Functions maps the functions that only Helm 4 has to the nearest one that both have.
	helm4Functions  = map[string]string{"mustToYaml": "toYaml", "mustToToml": "toToml"}
	commonFunctions = strings.Fields(`b64dec b64enc contains default dict empty fromJson fromYaml hasKey include indent index
		int int64 join list lookup lower merge nindent printf quote range replace required sha256sum template ternary toJson
		toString toYaml tpl trim trimSuffix trunc upper`)
)

func (d *diagnosis) unknownFunction() bool {
	match := undefinedFunction().FindStringSubmatch(d.Message)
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

var dashedKey = lazy.Regexp(`((?:\$\w*)?(?:\.\w+)+-\w[-.\w]*)`)

func (d *diagnosis) dashInKey() bool {
	start, end, found := d.findOnLine(dashedKey())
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

var curlyQuotes = lazy.Regexp(`([“”‘’])`)

func (d *diagnosis) curlyQuote() bool {
	start, end, found := d.findOnLine(curlyQuotes())
	if found {
		d.blame(start, end)
		d.Message, d.Help = "an action has a typographic quote", `strings in a template need plain " quotes`
	}
	return found
}
