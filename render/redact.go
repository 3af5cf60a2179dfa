package render

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

const hidden = "[hidden]"

// Shorter texts stand everywhere, so hiding them would garble messages and give them away besides.
const minSecret, minSecretPart = 4, 8

// Redact hides the values of the release's Secrets wherever they stand in text as whole words.
func (r *Release) Redact(text string) string {
	for _, secret := range r.secrets.get(r.findSecrets) {
		for from := 0; ; {
			at := strings.Index(text[from:], secret)
			if at < 0 {
				break
			}
			start, end := from+at, from+at+len(secret)
			before, _ := utf8.DecodeLastRuneInString(text[:start])
			after, _ := utf8.DecodeRuneInString(text[end:])
			if from = end; !isWordPart(before) && !isWordPart(after) {
				text, from = text[:start]+hidden+text[end:], start+len(hidden)
			}
		}
	}
	return text
}

func isWordPart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// findSecrets lists the texts to hide, longest first.
func (r *Release) findSecrets() []string {
	secrets := map[string]bool{}
	for _, object := range r.Objects {
		if object.Kind != "Secret" {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			for _, value := range yamlnode.Entries(object.Node(Path{field})) {
				addSecret(secrets, value.Value)
				if decoded, err := base64.StdEncoding.DecodeString(value.Value); err == nil && field == "data" {
					addSecret(secrets, string(decoded))
				}
			}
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

// addSecret adds a value and, since it may be a file or a URL built from several values, its parts.
func addSecret(secrets map[string]bool, value string) {
	if value = strings.TrimSpace(value); len(value) >= minSecret {
		secrets[value] = true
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
