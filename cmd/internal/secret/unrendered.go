package secret

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	secretKind   = lazy.Regexp(`^\s*["']?Secret\b`)
	secretData   = lazy.Regexp(`(?m)^(?:data|stringData):`)
	literalEntry = lazy.Regexp(`(?m)^ +[\w.-]+: +["']?([^\s"'{|>#][^\r\n"'{]*)`)
	valuesRead   = lazy.Regexp(`\.Values((?:\.\w+)+)`)
)

// found collects values to hide.
type found []string

func unrenderedValues(release *render.Release) []string {
	var f found
	f.addMisspelt(release)
	if len(release.Objects) == 0 {
		f.add(release.Values, false)
		eachSecretTemplate(release, func(data string, reads []render.Path) {
			for _, key := range reads {
				f.add(key.Lookup(release.Values), true)
			}
			for _, entry := range literalEntry().FindAllStringSubmatch(data, -1) {
				f.add(entry[1], true)
			}
		})
	}
	for _, member := range release.Charts { // a chart's name is public, and often the default user's
		f = slices.DeleteFunc(f, func(value string) bool { return value == member.Name })
	}
	slices.SortFunc(f, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(f)
}

func (f *found) add(value any, isSecret bool) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			_, isText := inner.(string)
			f.add(inner, !isReference(key) && (isSecret || isText && credentialKey().MatchString(key)))
		}
	case []any:
		for _, inner := range value {
			f.add(inner, isSecret)
		}
	case string:
		if !isSecret {
			return
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(value))
		for line := range strings.Lines(strings.ToValidUTF8(value, "\n")) {
			// YAML's message about an unknown alias leaves out its sign.
			if line = strings.TrimLeft(strings.TrimSpace(line), "*"); len(line) >= shortest {
				*f = append(*f, line, encoded)
			}
		}
	}
}

// addMisspelt adds what is set under a misspelling of a Secret's key, where it reaches no Secret.
func (f *found) addMisspelt(release *render.Release) {
	secretKeys := map[string][]string{} // by their parent
	eachSecretTemplate(release, func(_ string, reads []render.Path) {
		for _, key := range reads {
			parent := key[:len(key)-1].String()
			secretKeys[parent] = append(secretKeys[parent], key[len(key)-1])
		}
	})
	var visit func(values any, at render.Path)
	visit = func(values any, at render.Path) {
		const deepest = 24 // a template can make the values contain themselves
		table, _ := values.(map[string]any)
		for name, value := range table {
			text, isText := value.(string)
			if _, isMap := value.(map[string]any); isMap && len(at) < deepest {
				visit(value, at.Child(name))
			}
			if !isText || len(text) < shortest || credentialKey().MatchString(name) {
				continue
			}
			read := secretKeys[at.String()]
			if slices.Contains(read, name) {
				continue
			}
			misspells := func(meant string) bool { return isMisspelling(name, meant) }
			for other, theirs := range table {
				if theirs, _ := theirs.(string); misspells(other) && (credentialKey().MatchString(other) || release.Redact(theirs) != theirs) {
					f.add(text, !isReference(other))
				}
			}
			f.add(text, slices.ContainsFunc(read, misspells) || slices.ContainsFunc(credentialWords, misspells))
		}
	}
	visit(release.Values, nil)
}

var credentialWords = []string{"password", "passphrase", "secretKey", "accessKey", "privateKey"}

// isMisspelling reports whether two names differ only by case, one letter, or two swapped letters.
func isMisspelling(a, b string) bool {
	if a == b || len(a) > len(b)+1 || len(b) > len(a)+1 {
		return false
	}
	a, b = strings.ToLower(a), strings.ToLower(b)
	distance := levenshtein.ComputeDistance(a, b)
	return distance <= 1 || distance == 2 && bytes.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b))))
}

// declaresSecret finds the key first, since an expression is slow on the whole of a long template.
func declaresSecret(document string) bool {
	rest, found := strings.CutPrefix(document, "kind:")
	for !found || !secretKind().MatchString(rest) {
		if _, rest, found = strings.Cut(rest, "\nkind:"); !found {
			return false
		}
	}
	return true
}

// eachSecretTemplate visits the data of each Secret in a template, with the values keys that it names.
// It goes by the text, which may not parse.
func eachSecretTemplate(release *render.Release, visit func(data string, reads []render.Path)) {
	for _, member := range release.Charts {
		for _, template := range member.Templates {
			for document := range strings.SplitSeq(template.Text, "\n---") {
				if !declaresSecret(document) {
					continue
				}
				at := secretData().FindStringIndex(document)
				if at == nil {
					continue
				}
				var reads []render.Path
				for _, read := range valuesRead().FindAllStringSubmatch(document[at[1]:], -1) {
					reads = append(reads, member.Scope.Child(strings.Split(read[1][1:], ".")...))
				}
				visit(document[at[1]:], reads)
			}
		}
	}
}
