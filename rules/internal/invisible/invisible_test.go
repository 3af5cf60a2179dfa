package invisible

import (
	"strings"
	"testing"
)

// In these texts · is a misplaced no-break space, and ° one that is data.
var texts = []struct {
	name, text string
	isTemplate bool
}{
	{"indentation", "a:\n· b: 1\n ·- c\n", false},
	{"CRLF", "a:·\r\n··b: 1\r\n", false},
	{"list dash", "a:\n  -·b: x°y\n", false},
	{"before a colon", "a·: 1\n", false},
	{"before a comment", "·# note°\n", false},
	{"comment and values", "# a°: b\na: b°c\nd: \"°e\"\n", false},
	{"prose", "a: |\n  b\n  °c°: d\ne: 1\n", false},
	{"prose of a pasted file", "a:\n ·b: |\n · ·c°d\n", false},
	{"action", "a: {{·.Values.a·| default \"°\"·}}\n", true},
	{"trim marker", "{{-·if .Values.a }}\n··{{- end }}\n", true},
	{"template comment", "{{/*\n°a°: b }}\n*/}}\n", true},
	{"templated key", "··{{ $k }}:·{{ $v }}°x\n", true},
}

var noBreak = strings.NewReplacer("·", "\u00a0", "°", "\u00a0")

func TestOnlyMisplacedCharactersAreFound(t *testing.T) {
	for _, test := range texts {
		hits := InYAML(noBreak.Replace(test.text))
		if test.isTemplate {
			hits = InTemplate(noBreak.Replace(test.text), true)
		}
		got := []byte(strings.ReplaceAll(test.text, "·", "°"))
		for _, hit := range hits {
			copy(got[hit.Offset:], "·")
		}
		if string(got) != test.text {
			t.Errorf("%s: got %q, want %q", test.name, got, test.text)
		}
	}
}

func FuzzHitsAreInvisibleAndInOrder(f *testing.F) {
	for _, test := range texts {
		f.Add(noBreak.Replace(test.text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, hits := range [][]Hit{InYAML(text), InTemplate(text, true)} {
			end := 0
			for _, hit := range hits {
				if hit.Offset < end || !Is(hit.Char) || text[hit.Offset:hit.End()] != string(hit.Char) {
					t.Fatalf("bad hit %+v", hit)
				}
				end = hit.End()
			}
		}
	})
}
