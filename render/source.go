package render

import (
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"
	"text/template/parse"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chartfit/chartfit/render/internal/trace"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// Location is a place in a file. Lines and columns count from 1, and columns count characters.
type Location struct {
	// File is relative to the working directory. Inside an archive it continues below the archive's name.
	File   string
	Line   int
	Column int
	Width  int    // characters to underline
	Text   string // the whole line
}

// Source is a template, a values file or a Chart.yaml.
type Source struct {
	// Path is relative to the working directory, with forward slashes.
	Path string
	// Text is UTF-8 without a BOM, whatever the file's encoding. Line ends are the file's own.
	Text string
	// Vendored is true below a charts/ folder, and Packaged inside an archive.
	Vendored, Packaged bool

	// readOnly and part are set for a layer of values.
	readOnly bool
	part     *filePart

	lines, yamlLines cached[[]int]
	document         cached[*yaml.Node]
	template         cached[*trace.Template]
}

// cached is a value that is worked out on first use.
type cached[T any] struct {
	once  sync.Once
	value T
}

func (l *cached[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// DecodeText returns a file's text as Helm reads it: a byte order mark names the encoding, and is dropped.
func DecodeText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // bad input becomes U+FFFD, not an error
	return string(text)
}

// displayPath names a file relative to the working directory.
func displayPath(name string) string {
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(name) {
		if relative, err := filepath.Rel(dir, name); err == nil {
			name = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

// The YAML parser also ends a line at three characters that editors do not.
const (
	lineEnds     = "\n\r"
	yamlLineEnds = lineEnds + "\u0085\u2028\u2029"
)

func lineStarts(text, ends string) []int {
	starts := make([]int, 1, 1+strings.Count(text, "\n"))
	for _, end := range ends {
		for at, size := 0, utf8.RuneLen(end); ; {
			next := strings.IndexRune(text[at:], end)
			if next < 0 {
				break
			}
			if at += next + size; end != '\r' || !strings.HasPrefix(text[at:], "\n") {
				starts = append(starts, at)
			}
		}
	}
	slices.Sort(starts)
	return starts
}

func (s *Source) lineStarts() []int {
	return s.lines.get(func() []int { return lineStarts(s.Text, lineEnds) })
}

func (s *Source) yamlLineStarts() []int {
	return s.yamlLines.get(func() []int { return lineStarts(s.Text, yamlLineEnds) })
}

// line returns a line's first byte and its text without the line end. A number out of range gives the nearest line.
func (s *Source) line(number int) (start int, text string) {
	return s.lineAmong(s.lineStarts(), number)
}

func (s *Source) lineAmong(starts []int, number int) (start int, text string) {
	start = starts[min(max(number, 1), len(starts))-1]
	text = s.Text[start:]
	if end := strings.IndexAny(text, lineEnds); end >= 0 {
		text = text[:end]
	}
	return start, text
}

// At locates the bytes Text[start:end].
func (s *Source) At(start, end int) Location {
	start = min(max(start, 0), len(s.Text))
	number := sort.SearchInts(s.lineStarts(), start+1)
	lineStart, text := s.line(number)
	from := min(start-lineStart, len(text))
	to := min(max(end-lineStart, from), len(text))
	return Location{
		File: s.Path, Line: number, Text: text,
		Column: utf8.RuneCountInString(text[:from]) + 1,
		Width:  max(utf8.RuneCountInString(text[from:to]), 1),
	}
}

// Offset is the byte of Text at which a location starts.
func (s *Source) Offset(at Location) int {
	offset, _ := s.from(s.lineStarts(), at.Line, at.Column)
	return offset
}

// from returns the offset of a line and column, and the rest of that line.
func (s *Source) from(starts []int, line, column int) (offset int, rest string) {
	offset, rest = s.lineAmong(starts, line)
	for range column - 1 {
		_, size := utf8.DecodeRuneInString(rest)
		offset, rest = offset+size, rest[size:]
	}
	return offset, rest
}

// lineSpan gives the bytes of a line without its indentation.
func (s *Source) lineSpan(number int) (start, end int) {
	start, text := s.line(number)
	return start + len(text) - len(strings.TrimLeft(text, " \t")), start + len(text)
}

func (s *Source) atLine(number int) Location { return s.At(s.lineSpan(number)) }

// AtNode locates a node of Document.
func (s *Source) AtNode(node *yaml.Node) Location { return s.At(s.nodeSpan(node)) }

// nodeSpan gives the bytes of a node on its first line. For a map in block style that is its first key.
func (s *Source) nodeSpan(node *yaml.Node) (start, end int) {
	if s.part != nil {
		if placed, ok := s.part.spans[node]; ok {
			return placed.start, placed.end
		}
	}
	if node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Style&yaml.FlowStyle == 0 {
		node = node.Content[0]
	}
	start, rest := s.from(s.yamlLineStarts(), node.Line, node.Column)
	if node.Kind != yaml.ScalarNode || node.Value == "" && node.Style == 0 {
		return start, start + len(strings.TrimRight(rest, " \t"))
	}
	for strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "!") { // an anchor or a tag
		_, after, _ := strings.Cut(rest, " ")
		after = strings.TrimLeft(after, " ")
		start, rest = start+len(rest)-len(after), after
	}
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return start, start + quotedLength(rest)
	}
	if strings.HasPrefix(rest, node.Value) {
		return start, start + len(node.Value)
	}
	return start, start + len(rest)
}

// quotedLength measures the quoted scalar with which text begins.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return len(text)
}

// Document is the top node of a YAML source's first document, or nil if it is empty or invalid.
// For a layer it is the layer's values, from their top, and each node has its place in the file.
func (s *Source) Document() *yaml.Node {
	if s.part != nil {
		return s.part.top
	}
	return s.document.get(func() *yaml.Node {
		top, _ := yamlnode.Parse(s.Text)
		return top
	})
}

// Trees are a template source's parse trees: its defines by name, and its body under "". They are
// nil if it does not parse. Sources with the same text share them, so callers must not change them.
func (s *Source) Trees() map[string]*parse.Tree {
	if template := s.parsed(); template != nil {
		return template.Trees
	}
	return nil
}

func (s *Source) parsed() *trace.Template {
	return s.template.get(func() *trace.Template { return trace.Parse(s.Text) })
}
