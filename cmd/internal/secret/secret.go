// Package secret keeps credentials out of findings and diffs. A release knows the values of the
// Secrets that it rendered. This adds those that a fault, such as a misspelt key, kept from reaching one.
package secret

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules"
)

// Hidden stands for a value, as in render.Release.Redact.
const Hidden = "[hidden]"

// Shorter texts stand everywhere, so hiding them would garble messages.
const shortest = 4

const credentialName = `(?i:pas+w(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)`

var (
	credentialKey = lazy.Regexp(credentialName + `$`)
	// An action, a map or a block's sign is not a value.
	credentialLine = lazy.Regexp(`(?m)([\w.-]*` + credentialName + `["']?:[\t\p{Zs}]*)("(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'|[^\s\p{Zs}{\[|>#][^\r\n]*)`)
)

// Hider hides the credentials of one release.
type Hider struct {
	release *render.Release
	// unrendered are the values that would have gone into Secrets, longest first.
	unrendered func() []string
}

// In returns the Hider of a release, whether that rendered or not.
func In(release *render.Release) Hider {
	return Hider{release, sync.OnceValue(func() []string { return unrenderedValues(release) })}
}

// Text hides the values that are known, wherever they stand.
func (h Hider) Text(text string) string {
	for _, value := range h.unrendered() {
		text = render.RedactValue(text, value)
	}
	return h.release.Redact(text)
}

// Message is Text for a finding's sentences, whose own words and public names stay. A Secret may hold the user
// name "exporter", and hiding that in "container mysql-exporter" would garble the sentence and give the value away.
func (h Hider) Message(text string) string {
	if h.Text(text) == text {
		return text
	}
	var done, rest strings.Builder
	for word := range strings.SplitAfterSeq(text, " ") {
		if h.Text(word) != word && h.isPublic(strings.Trim(word, " ,;:.()")) {
			done.WriteString(h.Text(rest.String()) + word)
			rest.Reset()
		} else {
			rest.WriteString(word)
		}
	}
	return done.String() + h.Text(rest.String())
}

// isPublic reports whether a word is one that the rules use, the name of an object or a container, or a key of the values.
func (h Hider) isPublic(word string) bool {
	_, isKey := render.Path(strings.Split(strings.TrimPrefix(word, "Values."), ".")).Get(h.release.Values)
	namesObject := func(object *render.Object) bool { return word == object.Name || word == object.ObjectID.String() }
	namesContainer := func(workload *render.Workload) bool {
		return slices.ContainsFunc(workload.Containers, func(container *render.Container) bool { return word == container.Name })
	}
	return isKey || ruleWords()[word] || slices.ContainsFunc(h.release.Objects, namesObject) || slices.ContainsFunc(h.release.Workloads, namesContainer)
}

// ruleWords are those of the rules' explanations, and so most of those of their messages.
var ruleWords = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for _, rule := range rules.All() {
		for word := range strings.FieldsFuncSeq(rule.Summary+" "+rule.Explanation, func(r rune) bool { return !unicode.IsLetter(r) }) {
			words[word] = true
		}
	}
	return words
})

// Source is Text for lines of YAML. It also hides what follows a key that is named like a credential,
// since the key may be misplaced, the value escaped, or the file one that does not parse.
func (h Hider) Source(text string) string {
	return credentialLine().ReplaceAllStringFunc(h.Text(text), func(match string) string {
		parts := credentialLine().FindStringSubmatch(match)
		key, value := parts[1], parts[2]
		word, _, _ := strings.Cut(strings.Trim(value, `"'`), " #")
		if isReference(key) || len(word) < shortest || strings.Contains(word, "{{") || slices.Contains([]string{"true", "false", "null"}, word) {
			return match
		}
		return key + Hidden
	})
}

// isReference reports whether a key holds a Secret's name and not its value.
func isReference(key string) bool { return strings.Contains(strings.ToLower(key), "existing") }
