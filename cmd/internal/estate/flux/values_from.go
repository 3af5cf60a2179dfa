package flux

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// addReference adds an entry of valuesFrom.
func (r valuesReader) addReference(from valuesReference, index int, inline map[string]any) error {
	key, to := cmp.Or(from.ValuesKey, "values.yaml"), reference{Kind: from.Kind, Name: from.Name}
	if from.Kind != "ConfigMap" && from.Kind != "Secret" {
		return declared.Faultf("valuesFrom takes a ConfigMap or a Secret, not %q", from.Kind)
	}
	data, err := r.data(r.owner, to, key)
	r.release.Reads = append(r.release.Reads, data.reads()...)
	if err != nil {
		return err
	}
	text, known := data.entries[key]
	if data.entries == nil {
		if renamed := r.generatedAs(to); renamed != "" && !from.Optional {
			return declared.Faultf("valuesFrom names %s, which kustomize renames to %s; set disableNameSuffixHash, or give kustomize a nameReference for valuesFrom", to, renamed)
		}
	} else if !known && from.Optional {
		return nil
	} else if !known && from.Kind == "ConfigMap" { // a controller may fill in a Secret
		return declared.Faultf("valuesFrom wants the key %s, which %s lacks", key, to)
	}
	layer := r.dataPlace(data, key, index)
	if !known || declared.IsCiphertext(text) {
		r.release.AddPlaceholder(declared.Placeholder{Source: data.name, Whole: from.TargetPath == ""})
		if from.TargetPath == "" {
			return nil
		}
		text, layer = declared.PlaceholderText, r.entryPlace(index)
	}
	if data.object != nil {
		for _, source := range data.object.variables.sourcesIn(entriesOf(data.object.unsubstituted)[key]) {
			r.release.AddPlaceholder(declared.Placeholder{Source: source})
		}
	}
	if from.TargetPath != "" {
		return r.addTargetPath(layer, from, text, inline)
	}
	file := r.repo.Parse(&render.Source{Path: fmt.Sprintf("%s in %s", key, to), Text: text})
	if !r.isWrittenAs(layer, text) {
		layer.Values = text + "\n"
		if file.Err != nil {
			return declared.Fault(file.Err)
		}
		r.guessDefaults(data, key, file)
	}
	r.add(layer)
	return nil
}

// guessDefaults marks the keys of a ConfigMap's values that took the default of a variable that may be set outside git.
func (r valuesReader) guessDefaults(data data, key string, substituted declared.File) {
	if data.object == nil || len(substituted.Documents) == 0 {
		return
	}
	if before := r.repo.Parse(&render.Source{Text: entriesOf(data.object.unsubstituted)[key]}).Documents; len(before) > 0 {
		r.notePlaceholders(data.object.variables, render.NodeValue(before[0].Top), render.NodeValue(substituted.Documents[0].Top))
	}
}

var hashSuffix = lazy.Regexp(`^-[2456789bcdfghkmt]{10}$`)

// generatedAs gives the name, with its hash, of a generated object that the same Kustomization applies.
func (r valuesReader) generatedAs(to reference) (name string) {
	for id, o := range r.objects {
		if suffix, ok := strings.CutPrefix(id.Name, to.Name); ok && id.Kind == to.Kind && o.parent == r.owner.parent && hashSuffix().MatchString(suffix) {
			name = max(name, id.Name)
		}
	}
	return name
}

// entryPlace is the read-only place of an entry of valuesFrom.
func (r valuesReader) entryPlace(index int) render.ValuesLayer {
	origin, _ := r.owner.Writer("spec", "valuesFrom")
	if origin.Place.File == "" {
		return render.ValuesLayer{File: r.release.At.File, ReadOnly: true, At: render.Path{"spec", "valuesFrom"}, Line: r.release.At.Line}
	}
	origin, _ = origin.Below(fmt.Sprint(index), "name")
	origin.Place.ReadOnly = true
	return origin.Place
}

// dataPlace finds where an entry of a ConfigMap or Secret is written.
func (r valuesReader) dataPlace(data data, key string, index int) render.ValuesLayer {
	if data.object == nil { // a supplied file may hold secrets, so no line of it is shown
		return r.entryPlace(index)
	}
	origin, ok := data.object.Writer("stringData", key)
	if !ok {
		origin, ok = data.object.Writer("data", key)
		origin.Place.ReadOnly = origin.Place.ReadOnly || origin.Node != nil && data.object.Text("kind") == "Secret"
	}
	switch place := origin.Place; {
	case !ok:
		return r.entryPlace(index)
	case origin.Node == nil || place.ReadOnly:
		return place
	case place.InString: // a string in a string
		place.ReadOnly = true
		return place
	default:
		place.InString = true
		return place
	}
}

// isWrittenAs reports whether a layer's file holds just that text, so that the render can read it there.
func (r valuesReader) isWrittenAs(layer render.ValuesLayer, text string) bool {
	if layer.ReadOnly {
		return false
	}
	if !layer.InString {
		source := r.repo.File(layer.File).Source
		return source != nil && source.Text == strings.TrimPrefix(text, "\ufeff")
	}
	layer.InString = false
	node := r.repo.Written(layer)
	return node != nil && node.Value == text
}

var escapeLiteral = strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`)

// addTargetPath adds an entry of valuesFrom that acts as --set.
func (r valuesReader) addTargetPath(layer render.ValuesLayer, from valuesReference, text string, inline map[string]any) error {
	value, asString := text, from.Literal
	if from.Literal {
		value = escapeLiteral.Replace(text)
	} else if len(text) > 1 && text[0] == text[len(text)-1] && strings.ContainsAny(text[:1], `'"`) {
		value, asString = strings.Trim(text, `'"`), true
	}
	values, keys, err := render.ParseSet(from.TargetPath+"="+value, asString)
	if err != nil || len(keys) == 0 { // the error may quote a secret
		return declared.Faultf("Helm's --set cannot read what %s/%s has for the targetPath %s", from.Kind, from.Name, from.TargetPath)
	}
	layer.Values = declared.Encode(values)
	if len(keys) == 1 {
		layer.Key = keys[0]
	}
	layer.ReadOnly = layer.ReadOnly || !layer.InString || len(layer.Inside) > 0 || len(keys) > 1
	layer.InString = layer.InString && layer.ReadOnly && len(layer.Inside) > 0
	// Flux's manual lets a targetPath win over the inline values, and its code does not.
	for _, key := range keys {
		if own := key.Lookup(inline); own != nil && fmt.Sprint(own) != fmt.Sprint(key.Lookup(values)) {
			r.release.AddPlaceholder(declared.Placeholder{Source: from.Kind + "/" + from.Name, Guesses: []declared.Guess{{Key: key, Value: fmt.Sprint(own)}}})
		}
	}
	r.add(layer)
	return nil
}
