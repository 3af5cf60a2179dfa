package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	breaks = "\n\r\u0085\u2028\u2029"
	blanks = " \t"
	spaces = blanks + breaks
)

// source finds the bytes of nodes. The parser only says where each one starts.
type source struct {
	text  string
	lines []int // the offset of each line
}

func newSource(text string) source {
	s := source{text: text, lines: []int{0}}
	for i, r := range text {
		if strings.ContainsRune(breaks, r) && !strings.HasPrefix(text[i:], "\r\n") {
			s.lines = append(s.lines, i+utf8.RuneLen(r))
		}
	}
	return s
}

// start is where a node begins, with its anchor and tag.
func (s source) start(node *yaml.Node) int {
	if node.Line < 1 || node.Line > len(s.lines) {
		return len(s.text)
	}
	at := s.lines[node.Line-1]
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(s.text[at:])
		at += size
	}
	return at
}

func (s source) is(at int, chars string) bool {
	return at < len(s.text) && strings.IndexByte(chars, s.text[at]) >= 0
}

func (s source) skip(at int, chars string) int {
	return len(s.text) - len(strings.TrimLeft(s.text[at:], chars))
}

func (s source) skipBack(at int, chars string) int { return len(strings.TrimRight(s.text[:at], chars)) }

func (s source) until(at int, chars string) int {
	if i := strings.IndexAny(s.text[at:], chars); i >= 0 {
		return at + i
	}
	return len(s.text)
}

func (s source) lineEnd(at int) int { return s.until(at, breaks) }

func (s source) lineStart(at int) int {
	i := strings.LastIndexAny(s.text[:at], breaks)
	if i < 0 {
		return 0
	}
	_, size := utf8.DecodeRuneInString(s.text[i:])
	return i + size
}

// margin is the white space that the line at an offset starts with.
func (s source) margin(at int) string {
	start := s.lineStart(at)
	return s.text[start:s.skip(start, blanks)]
}

// token skips white space and comments.
func (s source) token(at int) int {
	for at = s.skip(at, spaces); s.is(at, "#"); {
		at = s.skip(s.lineEnd(at), spaces)
	}
	return at
}

// afterProperties is where a node's anchor and tag end.
func (s source) afterProperties(node *yaml.Node) int {
	at := s.start(node)
	anchor, tag := node.Anchor != "", true
	for next := at; ; next = s.token(at) {
		switch {
		case anchor && s.is(next, "&"):
			at, anchor = min(len(s.text), next+1+len(node.Anchor)), false
		case tag && s.is(next, "!") && (next == at || node.Style&yaml.TaggedStyle != 0):
			at, tag = s.until(next, spaces), false
		default:
			return at
		}
	}
}

// content is where a node's own text begins.
func (s source) content(node *yaml.Node) int { return s.token(s.afterProperties(node)) }

func isBlockScalar(node *yaml.Node) bool {
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// isAbsent is true of the value in "key:".
func isAbsent(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "" && node.Style == 0 && node.Anchor == ""
}

// end is the offset after a node's last character.
func (s source) end(node *yaml.Node) int {
	switch {
	case node.Kind == yaml.AliasNode:
		return min(len(s.text), s.start(node)+1+len(node.Value))
	case node.Kind != yaml.ScalarNode:
		return s.collectionEnd(node)
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		return s.quotedEnd(s.content(node))
	case isBlockScalar(node):
		return s.lineEnd(s.wordsEnd(s.lineEnd(s.content(node)), node.Value))
	case node.Value == "":
		return s.afterProperties(node)
	}
	return s.wordsEnd(s.content(node), node.Value)
}

// wordsEnd follows a scalar through the text, in which only its white space differs.
func (s source) wordsEnd(at int, value string) int {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(spaces, r) }) {
		at = min(len(s.text), s.skip(at, spaces)+len(word))
	}
	return at
}

func (s source) quotedEnd(open int) int {
	for at := open + 1; at < len(s.text); at++ {
		quote := s.text[open]
		switch {
		case quote == '"' && s.text[at] == '\\', quote == '\'' && strings.HasPrefix(s.text[at:], "''"):
			at++
		case s.text[at] == quote:
			return at + 1
		}
	}
	return len(s.text)
}

func (s source) collectionEnd(node *yaml.Node) int {
	at := s.lastEnd(node)
	if !s.hasBrackets(node) {
		return at
	}
	for at = s.token(at); s.is(at, ",:"); {
		at = s.token(at + 1)
	}
	return min(len(s.text), at+1)
}

// hasBrackets is false for a block collection, and for the mapping in [key: value].
func (s source) hasBrackets(node *yaml.Node) bool {
	return isFlow(node) && s.is(s.content(node), "{[") && (len(node.Content) == 0 || s.start(node.Content[0]) > s.content(node))
}

// lastEnd is where a collection's last member ends, or the offset after its opening bracket.
func (s source) lastEnd(node *yaml.Node) int {
	n := len(node.Content)
	switch {
	case n == 0:
		return min(len(s.text), s.content(node)+1)
	case node.Kind == yaml.MappingNode:
		return s.entryEnd(entry{node.Content[n-2], node.Content[n-1]})
	}
	return s.end(node.Content[n-1])
}

func (s source) entryEnd(e entry) int {
	if isAbsent(e.value) {
		at, _ := s.afterColon(e.key)
		return at
	}
	return s.end(e.value)
}

// afterColon is the offset after the colon that follows a key, or after the key if there is none.
func (s source) afterColon(key *yaml.Node) (at int, found bool) {
	end := s.end(key)
	if colon := s.token(end); s.is(colon, ":") {
		return colon + 1, true
	}
	return end, false
}
