package render

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// KeySchema returns the types and the values that the root chart's values.schema.json allows for a
// key, where it says. The step "0" leads to the items of a list or the entries of a map.
func (r *Release) KeySchema(key Path) (types []string, allowed []any) {
	if len(r.Charts) == 0 || r.Charts[0].bundle.schemaFile == nil {
		return nil, nil
	}
	b := r.Charts[0].bundle
	schemas := alternatives(nil, b.schema.get(b.compileSchema).schema)
	for _, step := range key {
		var below []*jsonschema.Schema
		for _, schema := range schemas {
			below = alternatives(below, schema.Properties[step])
			for _, each := range []any{schema.Items, schema.Items2020, schema.AdditionalProperties} {
				if each, ok := each.(*jsonschema.Schema); ok && step == "0" {
					below = alternatives(below, each)
				}
			}
		}
		schemas = below
	}
	named := map[string]bool{}
	for _, schema := range schemas {
		if schema.Types != nil {
			for _, name := range schema.Types.ToStrings() {
				named[name] = true
			}
		}
		if schema.Enum != nil {
			allowed = append(allowed, schema.Enum.Values...)
		}
	}
	// The validator keeps numbers as text.
	text, _ := json.Marshal(allowed)
	_ = json.Unmarshal(text, &allowed)
	return slices.Sorted(maps.Keys(named)), allowed
}

// alternatives adds a schema, and those that it refers to or chooses among.
func alternatives(found []*jsonschema.Schema, schema *jsonschema.Schema) []*jsonschema.Schema {
	if schema == nil || slices.Contains(found, schema) {
		return found
	}
	found = append(found, schema)
	for _, other := range slices.Concat([]*jsonschema.Schema{schema.Ref}, schema.AllOf, schema.AnyOf, schema.OneOf) {
		found = alternatives(found, other)
	}
	return found
}
