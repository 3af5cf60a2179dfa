// Package markdown puts text from a chart into a GitHub or GitLab comment so that it stays text:
// no markup, HTML, link, mention, issue reference or quick action.
package markdown

import (
	"strings"
	"unicode"

	"github.com/chartfit/chartfit/render/lazy"
)

var (
	markup = lazy.Regexp("[\\\\`*_\\[\\]{}|~$#!]|%[\\pL\\d\"]|^[-+=/]")
	html   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// Forges look for mentions, references, addresses and emoji after they have undone escapes.
	// A zero-width space behind the first character is what stops them.
	autolink   = lazy.Regexp(`(?i)@\S|#\d|\bGH-\d|://|\bwww\.|:[a-z][a-z0-9_+-]*:`)
	listNumber = lazy.Regexp(`^(\d+)([.)] )`)
	// A report may be printed into a CI log, where the runner obeys "::" at the start of a line, and "##[" anywhere.
	logCommand = lazy.Regexp(`^([\s\pZ\p{Cf}]*)::`)
	backticks  = lazy.Regexp("`+")
)

const zeroWidthSpace = "\u200b"

// Text escapes text for a paragraph, a heading or a table cell. Line breaks become spaces.
func Text(text string) string { return escape(strings.TrimSpace(oneLine(text))) }

// Prose is Text for a sentence that quotes `code`, which stays code.
func Prose(text string) string {
	parts := strings.Split(strings.TrimSpace(oneLine(text)), "`")
	if len(parts)%2 == 0 || strings.Contains(text, "``") {
		return Text(text)
	}
	for i := 0; i < len(parts); i += 2 {
		parts[i] = escape(parts[i])
	}
	return strings.Join(parts, "`")
}

func escape(text string) string {
	text = autolink().ReplaceAllStringFunc(text, func(match string) string { return match[:1] + zeroWidthSpace + match[1:] })
	text = markup().ReplaceAllString(html.Replace(text), `\$0`)
	text = listNumber().ReplaceAllString(text, `$1\$2`)
	return strings.ReplaceAll(text, zeroWidthSpace, "&#8203;")
}

// Code makes a code span for a paragraph or a heading. In a table, use Text: a bar would end the cell.
func Code(text string) string {
	text = oneLine(text)
	if strings.TrimSpace(text) == "" {
		return ""
	}
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Block makes a fenced code block that the text cannot close. It ends with a line break.
func Block(language, text string) string {
	lines := strings.Split(strings.TrimRight(text, "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = logCommand().ReplaceAllString(oneLine(strings.TrimSuffix(line, "\r")), "$1: :")
	}
	fence := fenceFor(text, 3)
	return fence + language + "\n" + strings.Join(lines, "\n") + "\n" + fence + "\n"
}

func fenceFor(text string, least int) string {
	for _, run := range backticks().FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// oneLine turns line breaks into spaces, and other control characters into a visible mark.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return r
		case r == '\n' || r == '\r':
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "##[", "## ["))
}
