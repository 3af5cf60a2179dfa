package report

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/chartfit/chartfit/render/lazy"
)

// CI runners obey ##[command] and ##vso[command] anywhere in a log, and ::command at the start of a line.
var (
	bracketCommand = lazy.Regexp(`#(#(?:vso)?\[)`)
	colonCommand   = lazy.Regexp(`(?m)^([\s\p{Zs}]*):(:)`)
)

// Plain makes a chart's text safe on one line of a terminal or a CI log: control characters,
// characters that reorder or hide text, and the start of a runner's command are spelt out, as in <U+001B>.
func Plain(text string) string { return spellOut(text, "") }

// PlainLines is Plain, but keeps newlines and tabs.
func PlainLines(text string) string { return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\t") }

func spellOut(text, kept string) string {
	var plain strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) && !strings.ContainsRune(kept, r) {
			fmt.Fprintf(&plain, "<%U>", r)
		} else {
			plain.WriteRune(r)
		}
	}
	return colonCommand().ReplaceAllString(bracketCommand().ReplaceAllString(plain.String(), "<U+0023>$1"), "$1<U+003A>$2")
}
