package verdict

import (
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
)

// readers are the releases that read each layer of values.
type readers map[string][]Checked

func readersByLayer(all []Checked) readers {
	byLayer := readers{}
	for _, checked := range all {
		for _, layer := range checked.Render.Layers {
			id := estate.LayerID(layer)
			byLayer[id] = append(byLayer[id], checked)
		}
	}
	return byLayer
}

// useKeyOf reports whether a finding calls a key unused that another reader of its layer uses, or may use.
func (r readers) useKeyOf(f Finding) bool {
	if f.Rule != unusedRule || f.Layer == "" {
		return false
	}
	isSameKey := func(other Finding) bool {
		return other.Rule == unusedRule && other.Layer == f.Layer && f.Key.HasPrefix(other.Key)
	}
	return slices.ContainsFunc(r[f.Layer], func(reader Checked) bool {
		return !reader.Library && !slices.ContainsFunc(reader.Findings, isSameKey)
	})
}

// LayersWithUnusedKeys names the layers whose other readers must be checked too, and passed as Scope.Others.
func LayersWithUnusedKeys(all []Checked) map[string]bool {
	layers := map[string]bool{}
	for _, checked := range all {
		for _, f := range checked.Findings {
			if f.Rule == unusedRule && f.Layer != "" {
				layers[f.Layer] = true
			}
		}
	}
	return layers
}
