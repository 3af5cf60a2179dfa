// Package invisible finds characters that look like a space, or like nothing, where YAML or a
// template needs a plain one. In text that is only data, they are left alone.
package invisible

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/actions"
)

// InAction is the Place of a character between {{ and }}.
const InAction = "an action"

// Hit is one misplaced character.
type Hit struct {
	Offset int
	Char   rune
	// Place says where it stands, such as "the indentation".
	Place string
}

// End is the offset just after the character.
func (h Hit) End() int { return h.Offset + utf8.RuneLen(h.Char) }

func byOffset(a, b Hit) int { return a.Offset - b.Offset }

// Plain is what should stand in the character's place.
func Plain(char rune) string {
	if isSpace(char) {
		return " "
	}
	return ""
}

func isSpace(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }

// Is reports whether a character is an unusual space or has no width.
func Is(r rune) bool {
	return r >= utf8.RuneSelf && (isSpace(r) || '\u200b' <= r && r <= '\u200f' || r == '\u2060' || r == '\ufeff' || r == '\u00ad')
}

// In reports whether text holds such a character anywhere.
func In(text string) bool {
	// Searching for the first bytes of their encodings is much faster than decoding.
	for _, first := range []byte{0xc2, 0xe1, 0xe2, 0xe3, 0xef} {
		if at := strings.IndexByte(text, first); at >= 0 && strings.ContainsFunc(text[at:], Is) {
			return true
		}
	}
	return false
}

// InYAML finds the misplaced characters of a YAML file.
func InYAML(text string) []Hit {
	if !In(text) {
		return nil
	}
	return inStructure(text)
}

// InTemplate finds the misplaced characters in a template's actions and, if it prints YAML, around them.
func InTemplate(text string, printsYAML bool) []Hit {
	if !In(text) {
		return nil
	}
	var hits []Hit
	masked := []byte(text)
	for _, action := range actions.Scan(text) {
		for i, char := range text[action.Start:action.End] {
			offset := action.Start + i
			inComment := action.IsComment() && action.BodyStart <= offset && offset < action.BodyEnd()
			if Is(char) && !inComment && !action.IsQuoted(offset) {
				hits = append(hits, Hit{offset, char, InAction})
			}
		}
		mask := byte(printing)
		if !action.Prints() || action.TrimsLeft {
			mask = silent
		}
		for i := action.Start; i < action.End; i++ {
			masked[i] = mask
		}
	}
	if printsYAML {
		hits = append(hits, inStructure(string(masked))...)
	}
	slices.SortFunc(hits, byOffset)
	return hits
}

// Actions are masked by bytes that stand for a word, or for something that takes no room in its line.
const (
	printing = '\x01'
	silent   = '\x02'
)

const blank = `[ \t\pZ\p{Cf}\x02]`

var (
	// The parts of a line: indentation with list dashes, then perhaps a key with the gap after its colon.
	linePattern = lazy.Regexp(`^(` + blank + `*(?:-` + blank + `+)*)` +
		`(?:("[^"]*"|'[^']*'|[^ #"'{\[][^ ]*?) *:(` + blank + `+|$))?`)
	blockHeader = lazy.Regexp(`^[|>][-+\d]*` + blank + `*(?:#.*)?$`)
	configFile  = lazy.Regexp(`\.(ya?ml|json|toml|ini|conf|cfg|properties|env|sh|py)$`)
	onlyBlank   = lazy.Regexp(`^` + blank + `*$`)
)

// block is a literal or folded scalar, whose lines are data.
type block struct {
	indent   int // of its key
	isConfig bool
}

func inStructure(text string) []Hit {
	var hits, inBlocks []Hit
	var open *block
	next := 0
	for line := range strings.Lines(text) {
		start := next
		next += len(line)
		line = strings.TrimRight(line, "\r\n")
		parts := linePattern().FindStringSubmatchIndex(line)
		indentation, rest := line[:parts[3]], line[parts[1]:]
		spaces := len(line) - len(strings.TrimLeft(line, " "))
		isEmpty := onlyBlank().MatchString(line)
		if open != nil && (spaces > open.indent || isEmpty && !In(line) || strings.HasPrefix(line[spaces:], string(rune(silent)))) {
			if open.isConfig {
				hits = collect(hits, indentation, start, "the indentation", Is)
			} else {
				inBlocks = collect(inBlocks, indentation, start, "the indentation", Is)
			}
			continue
		}
		open = nil
		hits = collect(hits, indentation, start, "the indentation", Is)
		key := ""
		if parts[4] >= 0 {
			key = line[parts[4]:parts[5]]
			hits = collect(hits, key, start+parts[4], "a key", misplacedIn(key))
			hits = collect(hits, line[parts[6]:parts[7]], start+parts[6], "the gap after a key", Is)
		}
		if blockHeader().MatchString(rest) {
			header, _, _ := strings.Cut(rest, "#")
			hits = collect(hits, header, start+parts[1], "the gap after a key", Is)
			open = &block{utf8.RuneCountInString(indentation), configFile().MatchString(strings.Trim(key, `"'`))}
			if key == "" {
				open.indent = spaces
			}
		}
	}
	if len(hits) > 0 { // the file was pasted, and its blocks with it
		hits = append(hits, inBlocks...)
		slices.SortFunc(hits, byOffset)
	}
	return hits
}

// misplacedIn spares what a key may hold on purpose: any space between quotes, and the joiners and
// direction marks of other scripts.
func misplacedIn(key string) func(rune) bool {
	isQuoted := key[0] == '"' || key[0] == '\''
	isForeign := strings.ContainsFunc(key, func(r rune) bool { return r >= utf8.RuneSelf && !Is(r) })
	return func(r rune) bool {
		return Is(r) && (!isQuoted || !isSpace(r)) && (!isForeign || r < '\u200c' || r > '\u200f')
	}
}

func collect(hits []Hit, text string, start int, place string, misplaced func(rune) bool) []Hit {
	for i, char := range text {
		if misplaced(char) {
			hits = append(hits, Hit{start + i, char, place})
		}
	}
	return hits
}
