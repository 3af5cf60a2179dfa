package declared

import (
	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

// Split turns the values that a tool hands to Helm into layers, so that each key leads to the line that wrote it.
// The candidates are the places that may have, lowest first. Each scalar or list goes to the last one that writes
// its key, or else to rest, which then comes first and is read-only. A candidate that gets nothing stays, as a
// place to add keys. Merged, the layers' Values equal effective.
func (r *Repository) Split(effective map[string]any, candidates []render.ValuesLayer, rest render.ValuesLayer) []render.ValuesLayer {
	rest.ReadOnly = true
	layers := append([]render.ValuesLayer{rest}, candidates...)
	written, shares := make([]*yaml.Node, len(layers)), make([]map[string]any, len(layers))
	for i, layer := range layers {
		shares[i] = map[string]any{}
		if i > 0 {
			written[i] = r.Written(layer)
		}
	}
	Leaves(effective, func(key render.Path, value any) {
		owner := len(layers) - 1
		for ; owner > 0; owner-- {
			if top := layers[owner].Key; key.HasPrefix(top) {
				if _, node := key[len(top):].Find(written[owner]); node != nil {
					break
				}
			}
		}
		Set(shares[owner], key, value)
	})
	for i := range layers {
		layers[i].Values = Encode(shares[i])
	}
	if len(shares[0]) == 0 {
		return layers[1:]
	}
	return layers
}

// Written is the YAML that a layer's file holds for it, or nil.
func (r *Repository) Written(layer render.ValuesLayer) *yaml.Node {
	return r.WrittenIn(r.File(layer.File), layer)
}

// WrittenIn is Written for a file that is already at hand.
func (r *Repository) WrittenIn(file File, layer render.ValuesLayer) *yaml.Node {
	documents := file.Documents
	if layer.Document < 0 || layer.Document >= len(documents) {
		return nil
	}
	node := documents[layer.Document].Node(layer.At...)
	if node == nil || !layer.InString {
		return node
	}
	if inner := r.Parse(&render.Source{Path: layer.File, Text: node.Value}).Documents; len(inner) > 0 {
		return inner[0].Node(layer.Inside...)
	}
	return nil
}
