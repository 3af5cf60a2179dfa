package patch

import (
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

var valuesInText = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// keysInText lists the keys that a tpl string names. It is run by the chart in whose values it stands.
func (s *search) keysInText(key render.Path, text string) []render.Path {
	var scope render.Path
	for _, member := range s.release.Charts {
		if key.HasPrefix(member.Scope) && len(member.Scope) > len(scope) {
			scope = member.Scope
		}
	}
	var keys []render.Path
	for _, match := range valuesInText.FindAllStringSubmatch(text, -1) {
		keys = append(keys, slices.Concat(scope, strings.Split(match[1][1:], ".")))
	}
	return keys
}

func (s *search) textCandidates() []candidate               { return nil }
func (s *search) textKnob(key render.Path, depth int) *knob { return nil }
func (s *search) overlayTexts(map[string]any, []setting)    {}
