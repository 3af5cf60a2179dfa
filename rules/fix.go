package rules

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

// lineAround gives the bytes of the line that holds an offset, without its line end.
func lineAround(text string, offset int) (start, end int) {
	start = strings.LastIndexByte(text[:offset], '\n') + 1
	length := strings.IndexAny(text[offset:], "\r\n")
	if length < 0 {
		return start, len(text)
	}
	return start, offset + length
}

// replacing is the fix that puts text in place of the bytes [start, end) of source, with the mended line as its snippet.
// It is empty, and so never shown, for a source that cannot be edited.
func replacing(source *render.Source, start, end int, text, description string) Fix {
	lineStart, _ := lineAround(source.Text, start)
	_, lineEnd := lineAround(source.Text, end)
	if !source.CanReplace(start, end, text) {
		return Fix{}
	}
	return Fix{
		Description: description, Snippet: source.Text[lineStart:start] + text + source.Text[end:lineEnd],
		Edits: []patch.Edit{{File: source.Path, Start: start, End: end, Text: text}},
	}
}

// rewriting is replacing for a text of several lines, which get the source's own line ends.
func rewriting(source *render.Source, start, end int, text, description string) Fix {
	if strings.Contains(source.Text, "\r\n") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	fix := replacing(source, start, end, text, description)
	fix.Snippet = strings.ReplaceAll(fix.Snippet, "\r\n", "\n")
	return fix
}

// automatic marks a fix as the one right answer, if it has edits to make.
func automatic(fix Fix) Fix {
	fix.Automatic = len(fix.Edits) > 0
	return fix
}

// quotingAt is the fix that quotes the plain scalar at a location, if that is what stands there.
func (p *pass) quotingAt(location render.Location, scalar string) []Fix {
	source := p.editableAt(location)
	if source == nil {
		return nil
	}
	start := source.Offset(location)
	rest, found := strings.CutPrefix(source.Text[start:], scalar)
	isWhole := found && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n,]}"))
	if scalar == "" || !isWhole || start == 0 || !strings.ContainsAny(source.Text[start-1:start], " \t[,:") {
		return nil
	}
	fix := replacing(source, start, start+len(scalar), strconv.Quote(scalar), "quote the value")
	// An anchored value has other uses, which may need the number.
	if lineStart, _ := lineAround(source.Text, start); strings.Contains(source.Text[lineStart:start], "&") {
		return []Fix{fix}
	}
	return []Fix{automatic(fix)}
}

// rewordingAt is the fix that puts one word in place of another at a location, if that is what stands there.
func (p *pass) rewordingAt(location render.Location, word, meant string) []Fix {
	source := p.editableAt(location)
	if source == nil || !strings.HasPrefix(source.Text[source.Offset(location):], word) {
		return nil
	}
	start := source.Offset(location)
	return []Fix{replacing(source, start, start+len(word), meant, "write "+meant)}
}

// indentingTo is the fix that changes the depth of the indent or nindent on a template line.
func (p *pass) indentingTo(line render.Location, depth int) []Fix {
	source, _ := p.templateAt(line)
	call := indentCall().FindStringSubmatchIndex(line.Text)
	if source == nil || call == nil {
		return nil
	}
	start, _ := lineAround(source.Text, source.Offset(line))
	return []Fix{replacing(source, start+call[4], start+call[5], strconv.Itoa(depth), fmt.Sprintf("indent it by %d", depth))}
}
