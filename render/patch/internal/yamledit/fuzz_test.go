package yamledit

import (
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/valuetree"
)

// FuzzMerge holds Merge to refusing a text, or giving one that Helm reads as the overlay laid over it.
// It stands here, and not beside patch.Merge, because Helm and Kubernetes in the binary slow the fuzzer down.
func FuzzMerge(f *testing.F) {
	for _, seed := range [][2]string{
		{"a: {} # why\r\nb:\r\n    c: '1m'\r\n", "{a: {k: {l: 1}}, b: {c: 2m}}"},
		{"a: &x\n  k: 1\nb: *x\nc:\n  <<: [*x, {m: 2}]\n", "{a: {k: 2}, c: {m: 3}}"},
		{"a: &x [&y 1]\nb: *y\n", "a: 1"},
		{"a: |+\n  k: 1\n\nb: >-\n  text\n", `{a: "k: 2\n\n", b: other}`},
		{"a:\n- name: x # one\n-   name: y\n", "a: [{name: x, k: 1}, {name: z}]"},
		{"%YAML 1.1\n---\na: !!str 1\n...\n---\na: 2\n", "{a: 3, b: 4}"},
		{"{\n\t\"a\": {\"b\": \"é\"}\n}", "a: {c: [1]}"},
		{"? a\n: 1\n? b\n", "{a: {k: 1}, c: 2}"},
		{"a: [b: 1, {c}]\r", "a: [{b: 1, d: 2}, {c: 3}]"},
		{"# nothing", "a: on"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, text, overlayText string) {
		var overlay map[string]any
		if yaml.Unmarshal([]byte(overlayText), &overlay) != nil || len(overlay) == 0 {
			return
		}
		var before, after any
		edited, err := MergeText(text, overlay)
		if err != nil || yaml.Unmarshal([]byte(text), &before) != nil {
			return
		}
		if err := yaml.Unmarshal([]byte(edited), &after); err != nil || !reflect.DeepEqual(merged(before, overlay), after) {
			t.Fatalf("%q became %q (%v)", text, edited, err)
		}
		if again, err := MergeText(edited, overlay); again != edited {
			t.Fatalf("a second run turned %q into %q (%v)", edited, again, err)
		}
	})
}

// FuzzMergeInto does the same for values at a path and in a string, where all else must stay too.
func FuzzMergeInto(f *testing.F) {
	f.Add("k: 1\nv:\n- a: {} # why\r\n  b: &x 1\nw: *x\n", "{a: {k: 1}, b: 2}", false)
	f.Add("x: &x {a: 1}\nv: [*x]\n", "a: 2", false)
	f.Add("v:\n- |+\n\n  a: 1 # why\n  \n  b: |\n    c\n\nw: 1\n", "{a: [1], b: \"d\\n\", c: 1}", true)
	f.Add("v:\n- |2-\n    a: ${A}\n    b: 1\n", "b: 2", true)
	f.Add("v: [\"a: 1\\nb: 2\"]", "a: {b: 1}", true)
	f.Add("v:\n- >\n  a: 1\n\n  b: 2\n", "a: 2", true)
	f.Fuzz(func(t *testing.T, text, overlayText string, inString bool) {
		var overlay map[string]any
		if yaml.Unmarshal([]byte(overlayText), &overlay) != nil || len(overlay) == 0 {
			return
		}
		layer := Layer{At: []string{"v", "0"}, InString: inString}
		edited, err := MergeInto(text, layer, overlay)
		if err != nil {
			return
		}
		// read gives the layer's values, and the document without them.
		read := func(text string) (values any, rest map[string]any) {
			if err := yaml.Unmarshal([]byte(text), &rest); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			values, _ = valuetree.Find(rest, layer.At)
			if inner, ok := values.(string); ok && inString {
				if values = nil; yaml.Unmarshal([]byte(inner), &values) != nil {
					t.Fatalf("%q holds invalid YAML", text)
				}
			}
			if list, ok := rest["v"].([]any); ok {
				list[0] = nil
				return values, rest
			}
			if rest["v"] == nil {
				rest = valuetree.Merge(rest, map[string]any{"v": map[string]any{}})
			}
			return values, valuetree.Merge(rest, map[string]any{"v": map[string]any{"0": nil}})
		}
		before, restBefore := read(text)
		after, restAfter := read(edited)
		if !reflect.DeepEqual(merged(before, overlay), after) || !reflect.DeepEqual(restBefore, restAfter) {
			t.Fatalf("%q became %q", text, edited)
		}
		if again, err := MergeInto(edited, layer, overlay); again != edited {
			t.Fatalf("a second run turned %q into %q (%v)", edited, again, err)
		}
	})
}
