package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/actions"
)

// The causes of invalid YAML that lie in a template's white space.

var (
	indentCall  = lazy.Regexp(`\b(n?indent)\s+(\d+)`)
	helperCall  = lazy.Regexp(`\b(include|template|tpl|printf?|fail)\b`)
	leadingKey  = lazy.Regexp(`^\s*\n\s*(\w+:)`)
	blockOutput = lazy.Regexp(`\b(toYaml|toYamlPretty|toPrettyJson|toToml|include|Files\.Get|AsConfig)\b`)
)

func (d *diagnosis) misindentedAction() bool {
	return d.misindented != nil && d.misindented.IsAction && d.misindented.Complete && d.misindentedLine()
}

func (d *diagnosis) misindentedLine() bool {
	if d.misindented != nil {
		d.Finding = d.pass.atMisindented(d.Finding, d.misindented)
	}
	return d.misindented != nil
}

// suspects lists the actions that may have spoilt the blamed line: those on it, then those above
// it, nearest first. YAML often notices a fault only some lines after it.
func (d *diagnosis) suspects() []int {
	const reach = 8
	var indexes []int
	for i, action := range slices.Backward(d.actions) {
		if action.Start < d.lineEnd && strings.Count(d.source.Text[min(action.End, d.lineStart):d.lineStart], "\n") <= reach {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// textBefore is the last literal word that the template prints before an action, or "" if a value comes after it.
func (d *diagnosis) textBefore(index int) string {
	for i := index; i >= 0; i-- {
		start := 0
		if i > 0 {
			start = d.actions[i-1].End
		}
		if words := strings.Fields(d.source.Text[start:d.actions[i].Start]); len(words) > 0 {
			return words[len(words)-1]
		}
		if i > 0 && d.actions[i-1].Prints() {
			break
		}
	}
	return ""
}

// wasJoined reports whether the rendered lines bear out that something came straight after a word.
func (d *diagnosis) wasJoined(word, next string) bool {
	pattern := regexp.QuoteMeta(word) + `.`
	if next != "" {
		pattern = regexp.QuoteMeta(word + next)
	}
	joined, err := regexp.Compile(pattern)
	return err == nil && slices.ContainsFunc(d.rendered(), joined.MatchString)
}

// rendered are the lines around the invalid YAML, without their numbers.
func (d *diagnosis) rendered() []string {
	lines := make([]string, len(d.Detail))
	for i, line := range d.Detail {
		_, lines[i], _ = strings.Cut(line, "| ")
	}
	return lines
}

func (d *diagnosis) eatenLineBreak() bool {
	// The earliest one spoils the lines after it, so it is the one to name.
	suspects := d.suspects()
	// A joined line may be blamed on its first half, so the next action that prints is a suspect too.
	for i, action := range d.actions {
		if action.Start >= d.lineEnd {
			if suspects = slices.Insert(suspects, 0, i); action.Prints() {
				break
			}
		}
	}
	for _, i := range slices.Backward(suspects) {
		if d.startsLine(d.actions[i]) && (d.eatsBreakBefore(i) || d.eatsBreakAfter(i)) {
			return true
		}
	}
	return false
}

// eatenBreakBelow finds a `-}}` far below the blamed line, with only branches that did not run between them.
func (d *diagnosis) eatenBreakBelow() bool {
	for _, action := range d.actions {
		if action.Start < d.lineEnd || !action.TrimsLeft || !action.TrimsRight || action.Prints() {
			continue
		}
		key := leadingKey().FindStringSubmatch(d.source.Text[action.End:])
		if key == nil || strings.Contains(d.source.Text[:action.Start], key[1]) {
			continue
		}
		if slices.ContainsFunc(d.rendered(), regexp.MustCompile(`: .*\S`+key[1]).MatchString) {
			d.blameRightTrim(action)
			return true
		}
	}
	return false
}

func (d *diagnosis) eatsBreakBefore(index int) bool {
	action, before := d.actions[index], d.textBefore(index)
	call := indentCall().FindStringSubmatchIndex(action.Body)
	if !action.TrimsLeft || !action.Prints() || strings.Contains(action.Body, "nindent") {
		return false
	}
	// A helper may start with a line break of its own.
	isSure := action.Start >= d.lineStart && action.Start < d.lineEnd && (call != nil || !helperCall().MatchString(action.Body))
	if !isSure && (before == "" || !d.wasJoined(before, "")) {
		return false
	}
	d.blame(action.Start, action.End)
	d.Message = "`{{-` eats the newline before this action, so its output is joined to the line above and the YAML is invalid"
	switch {
	case call != nil:
		d.Fixes = []Fix{replacing(d.source, action.BodyStart+call[2], action.BodyStart+call[3], "nindent", "use nindent, which starts a new line")}
	case blockOutput().MatchString(action.Body) && action.Word() != "template":
		d.Fixes = []Fix{d.withNindent(action, d.column(action))}
	default:
		d.Fixes = []Fix{replacing(d.source, action.Start, action.Start+len("{{-"), "{{", "drop the dash")}
	}
	return true
}

func (d *diagnosis) eatsBreakAfter(index int) bool {
	action := d.actions[index]
	following := strings.Fields(d.source.Text[action.End:min(action.End+200, len(d.source.Text))])
	if !action.TrimsRight || !action.TrimsLeft && !action.Prints() || len(following) == 0 || strings.HasPrefix(following[0], "{{-") {
		return false
	}
	next, _, _ := strings.Cut(following[0], "{{")
	before := d.textBefore(index)
	isGlued := func(line string) bool {
		at := strings.LastIndex(line, next)
		return at > 0 && line[at-1] != ' '
	}
	if before != "" && !action.Prints() {
		if !d.wasJoined(before, next) {
			return false
		}
	} else if next == "" || !slices.ContainsFunc(d.rendered(), isGlued) {
		return false
	}
	d.blameRightTrim(action)
	return true
}

func (d *diagnosis) blameRightTrim(action actions.Action) {
	d.blame(action.Start, action.End)
	d.Message = "`-}}` eats the newline after this action, so the next line is joined to the one above and the YAML is invalid"
	d.Fixes = []Fix{replacing(d.source, action.End-len("-}}"), action.End, "}}", "drop the dash")}
}

// unindentedBlock finds an action that prints several lines, of which only the first lands at the right depth.
func (d *diagnosis) unindentedBlock() bool {
	for _, i := range d.suspects() {
		action := d.actions[i]
		call := indentCall().FindStringSubmatch(action.Body)
		isBare := call == nil && strings.Contains(action.Body, "toYaml") && !strings.Contains(action.Body, "quote")
		if !action.Prints() || !blockOutput().MatchString(action.Body) || action.End <= d.lineStart && !isBare {
			continue
		}
		line := d.source.Text[action.Start-d.column(action) : action.Start]
		lineIndent := len(line) - len(strings.TrimLeft(line, " -"))
		switch {
		case call == nil && d.startsLine(action):
			d.Help = "only the first line of this output is indented"
			d.Fixes = []Fix{d.withNindent(action, d.column(action))}
		case isBare:
			d.Help = "toYaml prints lines of their own, which cannot start after the key"
			d.Fixes = []Fix{d.withNindent(action, lineIndent+2)}
		case call == nil:
			continue
		case call[1] == "indent" && d.column(action) > 0:
			d.Help = "indent adds to what stands before the action on its first line only; use `{{-` with nindent"
			fixed := "{{- " + strings.Replace(action.Body, call[0], "n"+call[0], 1) + " }}"
			d.Fixes = []Fix{replacing(d.source, action.Start, action.End, fixed, "start a new line with nindent")}
		case call[1] == "nindent" && strings.HasSuffix(line, ": ") && call[2] == strconv.Itoa(lineIndent):
			d.Help = fmt.Sprintf("`%s` puts the output beside its key, not below it", call[0])
			d.Fixes = d.pass.indentingTo(d.source.At(action.Start, action.End), lineIndent+2)
		default:
			d.Help = fmt.Sprintf("check that `%s` is the depth at which these lines belong", call[0])
		}
		d.blame(action.Start, action.End)
		return true
	}
	return false
}

func (d *diagnosis) withNindent(action actions.Action, depth int) Fix {
	return replacing(d.source, action.Start, action.End, fmt.Sprintf("{{- %s | nindent %d }}", action.Body, depth), "indent every line with nindent")
}

// unquotedText finds a value that holds YAML's own syntax, printed after a key without quotes.
func (d *diagnosis) unquotedText() bool {
	found := slices.DeleteFunc(d.onLine(), actions.Action.IsComment)
	if len(found) != 1 || !found[0].Prints() || strings.Contains(found[0].Body, "quote") ||
		!strings.HasSuffix(d.source.Text[d.lineStart:max(found[0].Start, d.lineStart)], ": ") {
		return false
	}
	d.Help = "if the value holds `: `, a line break or a leading sign such as * or {, it needs quotes"
	d.Fixes = []Fix{replacing(d.source, found[0].BodyEnd(), found[0].BodyEnd(), " | quote", "quote the value")}
	return true
}

func (d *diagnosis) splitBraces() bool {
	found := strings.Contains(d.source.Text[d.lineStart:d.lineEnd], "{ {")
	if found {
		d.Help = "`{ {` does not start an action; a YAML formatter may have put that space in"
	}
	return found
}

const tabAdvice = "this line is indented with a tab, and YAML allows only spaces"

func isTabIndented(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }

func (d *diagnosis) tabIndentation() bool {
	line := d.source.Text[d.lineStart:d.lineEnd]
	found := isTabIndented(line)
	if found {
		tab := d.lineStart + strings.IndexByte(line, '\t')
		d.blame(tab, tab+1)
		d.Help = tabAdvice
	}
	return found
}
