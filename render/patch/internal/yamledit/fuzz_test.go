package yamledit

import (
	"reflect"
	"testing"

	"sigs.k8s.io/yaml"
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
	edit := func(text string, overlay any) (string, error) {
		splices, err := Merge(text, overlay)
		if err != nil {
			return "", err
		}
		return Apply(text, splices)
	}
	f.Fuzz(func(t *testing.T, text, overlayText string) {
		var overlay map[string]any
		if yaml.Unmarshal([]byte(overlayText), &overlay) != nil || len(overlay) == 0 {
			return
		}
		var before, after any
		edited, err := edit(text, overlay)
		if err != nil || yaml.Unmarshal([]byte(text), &before) != nil {
			return
		}
		if err := yaml.Unmarshal([]byte(edited), &after); err != nil || !reflect.DeepEqual(merged(before, overlay), after) {
			t.Fatalf("%q became %q (%v)", text, edited, err)
		}
		if again, err := edit(edited, overlay); again != edited {
			t.Fatalf("a second run turned %q into %q (%v)", edited, again, err)
		}
	})
}
