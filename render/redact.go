package render

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chartfit/chartfit/render/internal/valuetree"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

const hidden = "[hidden]"

// Shorter texts stand everywhere, so hiding them would garble messages and give them away besides.
const minSecret, minSecretPart = 4, 8

// Redact hides the values of the release's Secrets wherever they stand in text as whole words.
func (r *Release) Redact(text string) string {
	for _, secret := range r.secrets.get(r.findSecrets) {
		text = hideWord(text, secret)
	}
	return text
}

// RedactValue hides one more value as Redact does: as a whole word, and however YAML or JSON escapes it.
func RedactValue(text, value string) string {
	for _, spelling := range escapedForms(value) {
		text = hideWord(text, spelling)
	}
	return text
}

func hideWord(text, word string) string {
	for at := indexWord(text, word, 0); at >= 0; at = indexWord(text, word, at+len(hidden)) {
		text = text[:at] + hidden + text[at+len(word):]
	}
	return text
}

// indexWord finds a word, from an offset on, where no letter or digit touches it.
func indexWord(text, word string, from int) int {
	for word != "" {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		before, _ := utf8.DecodeLastRuneInString(text[:from+at])
		after, _ := utf8.DecodeRuneInString(text[from+at+len(word):])
		if !isWordPart(before) && !isWordPart(after) {
			return from + at
		}
		from += at + len(word)
	}
	return -1
}

// escapedForms lists a text as it can stand between quotes or in a URL, and then as it is.
func escapedForms(text string) []string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || !isWordPart(r) && r != '-' && r != '_' && r != '.' }) {
		return []string{text}
	}
	asJSON, _ := json.Marshal(text) // a string always encodes
	forms := []string{strconv.QuoteToASCII(text), string(asJSON), strconv.Quote(text)}
	for i, quoted := range forms {
		forms[i] = quoted[1 : len(quoted)-1]
	}
	return append(forms, url.QueryEscape(text), strings.ReplaceAll(text, "'", "''"), text)
}

// addValuesIn adds the values that a template built into a Secret's content, as a password into a
// connection string. One that another object shows as well, such as a host or a size, is no secret.
func (r *Release) addValuesIn(secrets map[string]bool, content string) {
	valuetree.Walk(r.Values, nil, func(_ Path, value any) {
		if _, isSwitch := value.(bool); isSwitch {
			return
		}
		for _, text := range printings(value) {
			if len(text) < minSecret || secrets[text] {
				continue
			}
			inContent := func(spelling string) bool { return indexWord(content, spelling, 0) >= 0 }
			isShown := func(o *Object) bool { return o.Kind != "Secret" && indexWord(o.Text, text, 0) >= 0 }
			if slices.ContainsFunc(escapedForms(text), inContent) && !slices.ContainsFunc(r.Objects, isShown) {
				secrets[text] = true
			}
		}
	})
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// findSecrets lists the texts to hide, longest first.
func (r *Release) findSecrets() []string {
	secrets := map[string]bool{}
	var content strings.Builder
	for _, object := range r.Objects {
		if object.Kind != "Secret" {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			for _, value := range yamlnode.Entries(object.Node(Path{field})) {
				addSecret(secrets, value.Value)
				content.WriteString(value.Value + "\n")
				if decoded, err := base64.StdEncoding.DecodeString(value.Value); err == nil && field == "data" {
					addSecret(secrets, string(decoded))
					content.WriteString(string(decoded) + "\n")
				}
			}
		}
	}
	if content.Len() > 0 {
		r.addValuesIn(secrets, content.String())
	}
	for _, secret := range slices.Collect(maps.Keys(secrets)) {
		for _, spelling := range escapedForms(secret) {
			secrets[spelling] = true
		}
	}
	// Names are public, and a Secret often repeats one as a user or database name.
	for _, public := range []string{"true", "false", "null", r.Name, r.Namespace} {
		delete(secrets, public)
	}
	for _, object := range r.Objects {
		delete(secrets, object.Name)
	}
	for _, member := range r.Charts {
		delete(secrets, member.Name)
	}
	return slices.SortedFunc(maps.Keys(secrets), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
}

var passwordSetting = lazy.Regexp(`(?i)(?:password|passwd|pwd|secret|token|(?:api|access|account)[_-]?key)=([^;&\s"']{4,})`)

// addSecret adds a value and, since it may be a file or a URL built from several values, its parts.
func addSecret(secrets map[string]bool, value string) {
	if value = strings.TrimSpace(value); len(value) >= minSecret {
		secrets[value] = true
	}
	for _, setting := range passwordSetting().FindAllStringSubmatch(value, -1) {
		secrets[setting[1]] = true
	}
	for line := range strings.Lines(value) {
		part := strings.TrimSpace(line)
		if _, rest, ok := strings.Cut(part, "://"); ok {
			user, _, _ := strings.Cut(rest, "@")
			if _, password, ok := strings.Cut(user, ":"); ok && user != rest && len(password) >= minSecret {
				secrets[password] = true
			}
		}
		if at := strings.IndexAny(strings.TrimRight(part, "="), ":="); at >= 0 {
			part = part[at+1:]
		}
		if part = strings.Trim(part, ` "',`); len(part) >= minSecretPart {
			secrets[part] = true
		}
	}
}
