// Package secret keeps credentials out of findings and diffs. A release knows the values of the
// Secrets that it rendered. This adds those that a fault kept from reaching one.
package secret

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Hidden stands for a value, as in render.Release.Redact.
const Hidden = "[hidden]"

// Shorter texts stand everywhere, so hiding them would garble messages.
const shortest = 4

const credentialName = `(?i:pas+w(?:or)?d|passphrase|secret|token|(?:api|access|secret|private)[_-]?key)`

var (
	credentialKey = regexp.MustCompile(credentialName + `$`)
	// An action, a map or a block's sign is not a value.
	credentialLine = regexp.MustCompile(`(?m)([\w.-]*` + credentialName + `["']?:[\t\p{Zs}]*)("(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'|[^\s\p{Zs}{\[|>#][^\r\n]*)`)
	secretKind     = regexp.MustCompile(`(?m)^kind:\s*["']?Secret\b`)
	secretData     = regexp.MustCompile(`(?m)^(?:data|stringData):`)
	literalEntry   = regexp.MustCompile(`(?m)^ +[\w.-]+: +["']?([^\s"'{|>#][^\r\n"'{]*)`)
	valuesRead     = regexp.MustCompile(`\.Values((?:\.\w+)+)`)
)

// Hider hides the credentials of one release.
type Hider struct {
	release *render.Release
	// unrendered are the values that would have gone into Secrets, longest first.
	unrendered []string
}

// In returns the Hider of a release, whether that rendered or not.
func In(release *render.Release) Hider {
	h := Hider{release: release}
	if len(release.Objects) > 0 {
		return h
	}
	h.add(release.Values, false)
	for _, member := range release.Charts {
		for _, template := range member.Templates {
			for _, data := range secretsIn(template.Text) {
				for _, read := range valuesRead.FindAllStringSubmatch(data, -1) {
					h.add(valueAt(release.Values, slices.Concat(member.Scope, strings.Split(read[1][1:], "."))), true)
				}
				for _, entry := range literalEntry.FindAllStringSubmatch(data, -1) {
					h.add(entry[1], true)
				}
			}
		}
	}
	for _, member := range release.Charts { // a chart's name is public, and often the default user's
		h.unrendered = slices.DeleteFunc(h.unrendered, func(value string) bool { return value == member.Name })
	}
	slices.SortFunc(h.unrendered, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	h.unrendered = slices.Compact(h.unrendered)
	return h
}

// Text hides the values that are known, wherever they stand.
func (h Hider) Text(text string) string {
	for _, value := range h.unrendered {
		if strings.Contains(text, value) {
			word := regexp.MustCompile(`(^|[^\pL\d])` + regexp.QuoteMeta(value) + `($|[^\pL\d])`)
			text = word.ReplaceAllString(text, "${1}"+Hidden+"${2}")
		}
	}
	return h.release.Redact(text)
}

// Message is Text for a finding's sentences, whose own words stay. A Secret may hold a file in which
// "memory" is a value, and hiding that word would garble the sentence and give the value away.
func (h Hider) Message(text string) string {
	if h.Text(text) == text {
		return text
	}
	var done, rest strings.Builder
	for word := range strings.SplitAfterSeq(text, " ") {
		if ruleWords()[strings.TrimRight(word, " ,;")] && h.Text(word) != word {
			done.WriteString(h.Text(rest.String()) + word)
			rest.Reset()
		} else {
			rest.WriteString(word)
		}
	}
	return done.String() + h.Text(rest.String())
}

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
	return credentialLine.ReplaceAllStringFunc(h.Text(text), func(match string) string {
		parts := credentialLine.FindStringSubmatch(match)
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

func (h *Hider) add(value any, isSecret bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			_, isText := inner.(string)
			h.add(inner, !isReference(key) && (isSecret || isText && credentialKey.MatchString(key)))
		}
	case []any:
		for _, inner := range value {
			h.add(inner, isSecret)
		}
	case string:
		if !isSecret {
			return
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		for line := range strings.Lines(strings.ToValidUTF8(value, "\n")) {
			// YAML's message about an unknown alias leaves out its sign.
			if line = strings.TrimLeft(strings.TrimSpace(line), "*"); len(line) >= shortest {
				h.unrendered = append(h.unrendered, line, encoded)
			}
		}
	}
}

// secretsIn returns the data of a template's Secrets. It goes by the text, which may not parse.
func secretsIn(template string) (data []string) {
	for document := range strings.SplitSeq(template, "\n---") {
		if at := secretData.FindStringIndex(document); at != nil && secretKind.MatchString(document) {
			data = append(data, document[at[1]:])
		}
	}
	return data
}

func valueAt(value any, key []string) any {
	for _, step := range key {
		values, _ := value.(map[string]any)
		value = values[step]
	}
	return value
}
