// Package actions finds the {{ … }} of a Go template in its text. Unlike the parser, it works on
// templates that do not parse, and it keeps the delimiters and trim markers.
package actions

import (
	"slices"
	"strings"
	"unicode"

	"github.com/chartfit/chartfit/render/lazy"
)

// Action is the bytes [Start, End) of a template, from "{{" to "}}".
type Action struct {
	Start, End int
	// Body is what stands between the delimiters, without trim markers and surrounding space. It starts at BodyStart.
	Body      string
	BodyStart int
	// TrimsLeft and TrimsRight are true for "{{-" and "-}}".
	TrimsLeft, TrimsRight bool
}

const literal = `"(?:[^"\\\n]|\\.)*"|` + "`[^`]*`" + `|'(?:[^'\\\n]|\\.)'`

var (
	whole       = lazy.Regexp(`(?s)\{\{-?[\s\pZ]*/\*.*?\*/[\s\pZ]*-?\}\}|\{\{(?:` + literal + `|.)*?\}\}`)
	literals    = lazy.Regexp(literal)
	firstWord   = lazy.Regexp(`^\w+`)
	declaration = lazy.Regexp(`^\$\w+\s*:?=`)
)

// Scan lists the actions of a template in order.
func Scan(text string) []Action {
	var found []Action
	for _, span := range whole().FindAllStringIndex(text, -1) {
		action := Action{Start: span[0], End: span[1]}
		body := text[span[0]+2 : span[1]-2]
		body, action.TrimsLeft = strings.CutPrefix(body, "-")
		body, action.TrimsRight = strings.CutSuffix(body, "-")
		action.Body = strings.TrimFunc(body, unicode.IsSpace)
		action.BodyStart = span[0] + strings.Index(text[span[0]:], action.Body)
		found = append(found, action)
	}
	return found
}

// Word is the keyword or function that the action starts with, or "".
func (a Action) Word() string { return firstWord().FindString(a.Body) }

// IsComment reports whether the action is a comment.
func (a Action) IsComment() bool { return strings.HasPrefix(a.Body, "/*") }

// Opens reports whether the action starts a block that needs an end.
func (a Action) Opens() bool {
	return slices.Contains([]string{"if", "range", "with", "define", "block"}, a.Word())
}

// Prints reports whether the action writes a value.
func (a Action) Prints() bool {
	return !a.Opens() && !a.IsComment() && !declaration().MatchString(a.Body) &&
		!slices.Contains([]string{"else", "end", "break", "continue"}, a.Word())
}

// IsQuoted reports whether a byte of the template lies in one of the action's string literals.
func (a Action) IsQuoted(offset int) bool {
	return slices.ContainsFunc(literals().FindAllStringIndex(a.Body, -1), func(span []int) bool {
		return a.BodyStart+span[0] <= offset && offset < a.BodyStart+span[1]
	})
}

// BodyEnd is the offset just after Body.
func (a Action) BodyEnd() int { return a.BodyStart + len(a.Body) }
