package patch

import (
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/render/patch/internal/yamledit"
)

var valuesInText = lazy.Regexp(`\.Values((?:\.\w+)+)`)

// keysInText lists the keys that a tpl string names. It is run by the chart in whose values it stands.
func (s *search) keysInText(key render.Path, text string) []render.Path {
	var scope render.Path
	for _, member := range s.release.Charts {
		if key.HasPrefix(member.Scope) && len(member.Scope) > len(scope) {
			scope = member.Scope
		}
	}
	var keys []render.Path
	for _, match := range valuesInText().FindAllStringSubmatch(text, -1) {
		keys = append(keys, slices.Concat(scope, strings.Split(match[1][1:], ".")))
	}
	return keys
}

// textCandidates are the resources inside strings of YAML, which charts pass through tpl.
func (s *search) textCandidates() []candidate {
	var found []candidate
	add := func(block render.Path, depth int) {
		var c candidate
		for _, size := range sizeSlots {
			c = append(c, single(s.textKey(block.Child(size.group, size.name), depth))...)
		}
		found = append(found, c)
	}
	s.walkValues(func(key render.Path, value any) {
		text, ok := value.(string)
		switch {
		case !ok:
		case blockName().MatchString(key[len(key)-1]) && !switchName().MatchString(key[len(key)-1]):
			add(key, len(key))
		case strings.Contains(text, "image") && strings.Contains(text, "name"):
			valuetree.Walk(readText(text), slices.Clone(key), func(inner render.Path, value any) {
				if child(value, "image") != nil && child(value, "name") != nil {
					add(inner.Child("resources"), len(key))
				}
			})
		}
	})
	return found
}

// textKey is keyAt for a key that continues inside the string at key[:depth].
func (s *search) textKey(key render.Path, depth int) *valuesKey {
	text, _ := key[:depth].Lookup(s.release.Values).(string)
	value, ok := lookupSettable(readText(text), key[depth:])
	if !ok {
		return nil
	}
	return s.newKey(&valuesKey{path: key, textDepth: depth, current: value, unit: usualUnits[key[len(key)-1]]})
}

// overlayTexts sets the strings in which keys lie, edited as a file would be.
func (s *search) overlayTexts(overlay map[string]any, settings []setting) {
	settings = slices.DeleteFunc(slices.Clone(settings), func(set setting) bool { return set.key.textDepth == 0 })
	for len(settings) > 0 {
		key := settings[0].key.overlayPath()
		text, _ := key.Lookup(s.release.Values).(string)
		base, inner := readText(text), any(nil)
		settings = slices.DeleteFunc(settings, func(set setting) bool {
			same := slices.Equal(set.key.overlayPath(), key)
			if same {
				inner = put(inner, base, set.key.path[len(key):], set.value)
			}
			return same
		})
		// A string that cannot be edited stays, and the render then shows that its keys do nothing.
		if splices, err := yamledit.Merge(hideActions(text), inner); err == nil {
			if edited, err := yamledit.Apply(text, splices); err == nil {
				put(overlay, s.release.Values, key, edited)
			}
		}
	}
}

// readText is the value of a string of YAML, or the string itself if it is none.
func readText(text string) any {
	var value any
	if yaml.Unmarshal([]byte(hideActions(text)), &value) != nil {
		return text
	}
	return value
}

var (
	actionLine = lazy.Regexp(`(?m)^[ \t]*\{\{[^{}\n]*\}\}[ \t]*$`)
	action     = lazy.Regexp(`\{\{.*?\}\}`)
)

// hideActions makes a template read as YAML, with every byte in its place.
func hideActions(text string) string {
	text = actionLine().ReplaceAllStringFunc(text, func(line string) string { return strings.Repeat("#", len(line)) })
	return action().ReplaceAllStringFunc(text, func(call string) string { return strings.Repeat("x", len(call)) })
}
