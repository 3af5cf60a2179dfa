package declared

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// cipherPrefix starts each value that SOPS has encrypted.
const cipherPrefix = "ENC[AES256_GCM,"

// HoldsCiphertext reports whether a text may hold a value that SOPS has encrypted.
func HoldsCiphertext(text string) bool { return strings.Contains(text, cipherPrefix) }

// IsCiphertext reports whether SOPS has encrypted a value.
func IsCiphertext(text string) bool { return strings.HasPrefix(text, cipherPrefix) }

// Encrypted reports whether SOPS has encrypted one of the file's documents.
func (f File) Encrypted() bool { return slices.ContainsFunc(f.Documents, Document.Encrypted) }

// Encrypted reports whether SOPS has encrypted the document. A chart's own `sops` key has no checksum.
func (d Document) Encrypted() bool { return strings.HasPrefix(d.Text("sops", "mac"), "ENC[") }

// ReplaceEncrypted gives each of a release's layers that SOPS has encrypted the values of the file that
// the user supplies for it, or else placeholders. Nothing is ever decrypted.
func (r *Repository) ReplaceEncrypted(release *Release) {
	for i, layer := range release.Render.Layers {
		if layer.Values == "" {
			if source, err := r.source(layer.File); err != nil || !HoldsCiphertext(source.Text) {
				continue
			}
		} else if !HoldsCiphertext(layer.Values) {
			continue
		}
		plain, placeholder, err := r.Unencrypted(layer, release.Environment)
		if err != nil {
			release.Skipped = cmp.Or(release.Skipped, err.Error())
			continue
		}
		release.Render.Layers = slices.Clone(release.Render.Layers)
		release.Render.Layers[i] = plain
		if placeholder != nil {
			release.AddPlaceholder(*placeholder)
		}
	}
}

// Unencrypted is ReplaceEncrypted for one layer. The placeholder is nil if none was needed.
func (r *Repository) Unencrypted(layer render.ValuesLayer, environment string) (render.ValuesLayer, *Placeholder, error) {
	var value any
	if layer.Values == "" {
		value = render.NodeValue(r.Written(layer))
	} else if documents := r.Parse(&render.Source{Path: layer.File, Text: layer.Values}).Documents; len(documents) > 0 {
		value = render.NodeValue(documents[0].Top)
	}
	values, _ := value.(map[string]any)
	placeholder := &Placeholder{Source: r.FromRoot(layer.File)}
	masked, found := maskCiphertext(values, nil, placeholder)
	if text, _ := value.(string); !found && !IsCiphertext(text) {
		return layer, nil, nil
	}
	layer.ReadOnly = true
	if file, ok := r.Supplied(environment, layer.File, placeholder.Source); ok {
		if file.Err != nil {
			return layer, nil, file.Err
		}
		if plain, isMap := render.NodeValue(r.WrittenIn(file, layer)).(map[string]any); isMap && !file.Encrypted() {
			layer.Values = Encode(plain)
			return layer, nil, nil
		}
		return layer, nil, fmt.Errorf("%s is not a decrypted copy of %s", file.Path, layer.File)
	}
	values, _ = masked.(map[string]any)
	if _, hasChecksum := render.Path([]string{"sops", "mac"}).Lookup(values).(string); hasChecksum {
		delete(values, "sops")
	}
	// SOPS stores a file that it does not take for YAML as one value.
	if _, isBlob := values["data"].(string); !found || isBlob && len(values) == 1 {
		values, placeholder.Whole = map[string]any{}, true
	}
	layer.Values = Encode(values)
	return layer, placeholder, nil
}

// maskCiphertext copies a value with a stand-in of the right type for each encrypted scalar.
func maskCiphertext(value any, at render.Path, placeholder *Placeholder) (masked any, found bool) {
	switch value := value.(type) {
	case map[string]any:
		table := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			child, below := maskCiphertext(value[name], at.Child(name), placeholder)
			table[name], found = child, found || below
		}
		return table, found
	case []any:
		list := make([]any, 0, len(value))
		for _, item := range value {
			if text, _ := item.(string); IsCiphertext(text) && strings.HasSuffix(text, "type:comment]") {
				continue
			}
			child, below := maskCiphertext(item, at.Index(len(list)), placeholder)
			list, found = append(list, child), found || below
		}
		return list, found
	case string:
		switch {
		case !IsCiphertext(value):
			return value, false
		case strings.HasSuffix(value, "type:bool]"):
			masked = false
		case strings.HasSuffix(value, "type:int]"), strings.HasSuffix(value, "type:float]"):
			masked = 1
		default:
			return PlaceholderText, true
		}
		placeholder.Guesses = append(placeholder.Guesses, Guess{at, fmt.Sprint(masked)})
		return masked, true
	}
	return value, false
}
