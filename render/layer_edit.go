package render

import (
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"
)

// expandedAfter gives the Values of a layer once its file has other contents. The tool that expanded
// them cannot be run from here, so what the edit changes in the file is carried over to them.
func (c *Chart) expandedAfter(layer ValuesLayer, contents []byte) (string, error) {
	original, err := c.readUserFile(layer.File)
	if err != nil {
		return "", err
	}
	var expanded any
	if err := sigsyaml.Unmarshal([]byte(layer.Values), &expanded); err != nil {
		return "", err
	}
	var written [2]map[string]any
	for i, data := range [][]byte{original, contents} {
		source := &Source{Path: layer.File, Text: MaskActions(DecodeText(data)), part: &filePart{spans: map[*yaml.Node]span{}}}
		var failure *Failure
		if written[i], failure = (&layerReader{ValuesLayer: layer, source: source, chart: c}).readWritten(); failure != nil {
			return "", errors.New(failure.Message)
		}
	}
	text, err := json.Marshal(carryOver(expanded, written[0], written[1]))
	return string(text), err
}

// carryOver makes in expanded the changes that lead from before to after.
func carryOver(expanded, before, after any) any {
	if reflect.DeepEqual(before, after) {
		return expanded
	}
	switch after := after.(type) {
	case []any:
		items, _ := expanded.([]any)
		if old, _ := before.([]any); len(old) == len(after) && len(items) == len(after) {
			for i := range items {
				items[i] = carryOver(items[i], old[i], after[i])
			}
			return items
		}
	case map[string]any:
		table, isMap := expanded.(map[string]any)
		old, _ := before.(map[string]any)
		if !isMap {
			break
		}
		changed := maps.Clone(table)
		removed := slices.DeleteFunc(slices.Sorted(maps.Keys(old)), func(key string) bool { _, stays := after[key]; return stays })
		for _, key := range removed {
			delete(changed, key)
		}
		for key, value := range after {
			from := key
			if _, existed := old[key]; !existed && len(removed) == 1 {
				from = removed[0] // it was renamed
			}
			if was, existed := old[from]; !existed {
				changed[key] = value
			} else if _, has := table[from]; has {
				changed[key] = carryOver(table[from], was, value)
			}
		}
		return changed
	}
	return after
}
