package yamledit

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/lazy"
)

// style is how a file is written, so that new text looks the same.
type style struct {
	newline string
	step    string // one level of indentation
	// flushLists is true if dashes stand in the column of their key.
	flushLists bool
	json       bool
	// quoteLines rules out new block scalars, which comments below them or the file's end can alter.
	quoteLines bool
}

func styleOf(s source, root *yaml.Node) style {
	st := style{newline: "\n", step: "  "}
	if at := s.until(0, "\r\n"); s.is(at, "\r") {
		st.newline = "\r"
		if s.is(at+1, "\n") {
			st.newline = "\r\n"
		}
	}
	if root == nil {
		return st
	}
	st.json = isFlow(root) && len(root.Content) > 0 && json.Valid([]byte(s.text))
	if isFlow(root) && len(root.Content) > 0 {
		if margin := s.margin(s.start(root.Content[0])); margin != "" {
			st.step = margin
		}
	}
	if e, ok := firstNested(root, yaml.MappingNode); ok {
		st.step = strings.Repeat(" ", max(1, e.value.Content[0].Column-e.key.Column))
	}
	if e, ok := firstNested(root, yaml.SequenceNode); ok {
		st.flushLists = len(s.margin(s.content(e.value))) < e.key.Column
	}
	return st
}

// firstNested finds a key whose value is a block collection of that kind.
func firstNested(node *yaml.Node, kind yaml.Kind) (entry, bool) {
	for i, member := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 1 && member.Kind == kind && !isFlow(member) && len(member.Content) > 0 {
			return entry{node.Content[i-1], member}, true
		}
		if e, ok := firstNested(member, kind); ok {
			return e, true
		}
	}
	return entry{}, false
}

var plainText = lazy.Regexp(`^[\pL\pN_./]([\pL\pN_./ =+-]|:[\pL\pN/])*$`)

// quote spells a string, in the quotes of the scalar that it replaces if it can.
func (st style) quote(value string, quotes yaml.Style) string {
	printable := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsPrint(r) })
	switch {
	case st.json:
		return jsonText(value)
	case quotes&yaml.SingleQuotedStyle != 0 && printable:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	case quotes&yaml.DoubleQuotedStyle == 0 && plainText().MatchString(value) && (&tree{source: &yaml.Node{Value: value}}).scalar() == value:
		return value
	}
	return strconv.Quote(value)
}

func jsonText(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it came out of JSON
	return strings.TrimSuffix(text.String(), "\n")
}

func (st style) scalar(t *tree, quotes yaml.Style) string {
	if t.source != nil {
		if t.source.Style == 0 && plainText().MatchString(t.source.Value) {
			return t.source.Value
		}
		quotes = t.source.Style
	}
	if text, ok := t.scalar().(string); ok {
		return st.quote(text, quotes)
	}
	return jsonText(t.scalar())
}

// flow spells a tree on one line.
func (st style) flow(t *tree) string {
	var members []string
	switch t.kind {
	case yaml.MappingNode:
		for _, name := range t.names {
			members = append(members, st.quote(name, 0)+": "+st.flow(t.fields[name]))
		}
		return "{" + strings.Join(members, ", ") + "}"
	case yaml.SequenceNode:
		for _, item := range t.items {
			members = append(members, st.flow(item))
		}
		return "[" + strings.Join(members, ", ") + "]"
	}
	return st.scalar(t, 0)
}

// spread spells a tree in flow style, for a line with that margin: over several lines in JSON.
func (st style) spread(t *tree, margin string) string {
	var text bytes.Buffer
	if !st.json || json.Indent(&text, []byte(st.flow(t)), margin, st.step) != nil {
		return st.flow(t)
	}
	return strings.ReplaceAll(text.String(), "\n", st.newline)
}

// block spells a collection that is not empty as lines with no margin.
func (st style) block(t *tree) []string {
	var lines []string
	for _, name := range t.names {
		head, below := st.value(t.fields[name])
		lines = append(append(lines, st.quote(name, 0)+":"+head), below...)
	}
	for _, item := range t.items {
		if item.isEmpty() {
			lines = append(lines, "- "+st.flow(item))
			continue
		}
		inner := st.block(item)
		lines = append(append(lines, "- "+inner[0]), indented("  ", inner[1:])...)
	}
	return lines
}

// value spells what follows a key's colon: the rest of that line, and the lines below.
func (st style) value(t *tree) (head string, below []string) {
	switch {
	case t.kind == yaml.ScalarNode:
		if text, _ := t.scalar().(string); !st.quoteLines && strings.Contains(text, "\n") && fitsLiteral(text) {
			body, ended := strings.CutSuffix(text, "\n")
			return map[bool]string{true: " |", false: " |-"}[ended], indented(st.step, strings.Split(body, "\n"))
		}
	case t.isEmpty():
	case t.kind == yaml.SequenceNode && st.flushLists:
		return "", st.block(t)
	default:
		return "", indented(st.step, st.block(t))
	}
	return " " + st.flow(t), nil
}

// fitsLiteral reports whether a block scalar with no indicator but "-" can hold the text.
func fitsLiteral(text string) bool {
	body := strings.TrimSuffix(text, "\n")
	return body != "" && body == strings.TrimSpace(body) &&
		!strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
}

func indented(margin string, lines []string) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		if line != "" {
			moved[i] = margin + line
		}
	}
	return moved
}

// below joins lines for insertion at the end of another.
func (st style) below(margin string, lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return st.newline + strings.Join(indented(margin, lines), st.newline)
}
