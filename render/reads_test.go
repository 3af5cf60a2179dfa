package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/render"
)

func readsOf(t testing.TB, template, values string) render.Reads {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"Chart.yaml":                        "{apiVersion: v2, name: shop, version: 1.0.0}",
		"values.yaml":                       values,
		"templates/main.yaml":               template,
		"charts/cache/Chart.yaml":           "{apiVersion: v2, name: cache, version: 1.0.0}",
		"charts/cache/templates/main.yaml":  "# {{ .Values.size }} {{ (.Values.global).region }}",
		"charts/lib/Chart.yaml":             "{apiVersion: v2, name: lib, version: 1.0.0, type: library}",
		"charts/lib/templates/_helpers.tpl": libraryHelpers,
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	chart, err := render.Load(folder, render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return chart.Render().Reads()
}

const libraryHelpers = `
{{- define "lib.image" }}{{ .image.tag }}{{ .context.Values.registry }}{{ end }}
{{- define "lib.key" }}{{ printf "%s.password" . }}{{ end }}
{{- define "lib.get" }}
  {{- $at := .context.Values }}
  {{- range splitList "." .key }}{{ $at = index $at . }}{{ end }}
  {{- $at }}
{{- end }}
{{- define "lib.tree" }}{{ .name }}{{ range .children }}{{ include "lib.tree" . }}{{ end }}{{ end }}
{{- define "lib.uncalled" }}{{ .Values.uncalled }}{{ end }}`

func TestReads(t *testing.T) {
	for _, test := range []struct{ name, template, values, read, unread string }{
		{"field", `{{ .Values.a.b }}`, "", "a.b a.b.c", "a.c b uncalled"},
		{"both branches", `{{ if false }}{{ .Values.a }}{{ else if .Values.b }}{{ .Values.c }}{{ end }}`, "", "a b b.x c", "d"},
		{"with", `{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ end }}`, "", "a.b c", "a.c b"},
		{"variable", `{{ $v := .Values.a }}{{ if .Values.z }}{{ $v = .Values.b }}{{ end }}{{ $v.x }}`, "", "a.x b.x", "a.y b.y"},
		{"range", `{{ range $k, $v := .Values.a }}{{ $v.x }}{{ .y }}{{ end }}`, "", "a.one.x a.0.y", "a.one.z"},
		{"range over keys", `{{ range $k, $v := .Values.a }}{{ $k }}{{ end }}`, "", "a.one.x", "b"},
		{"toYaml", `{{ toYaml .Values.a }}`, "", "a.x.y", "b"},
		{"all of it", `{{ toYaml .Values }}`, "", "a b.c", ""},
		{"the whole context", `{{ toJson $ }}`, "", "a b.c", ""},
		{"index", `{{ index .Values "a-b" "c" }}{{ index .Values.d .Values.e "f" }}`, "", "a-b.c d.any.f e", "a-b.d d.any.g"},
		{"get and its kin", `{{ get .Values.a "x" }}{{ dig "y" "z" 0 .Values.a }}{{ hasKey .Values.a "k" }}{{ pluck "p" .Values.a | first }}`,
			"", "a.x a.y.z a.k a.p", "a.q a.y.q"},
		{"pick and omit", `{{ pick .Values.a "x" | toYaml }}{{ omit .Values.b "x" | toYaml }}`, "", "a.x.y b.y", "a.y"},
		{"default and merge", `{{ (default .Values.a .Values.b).x }}{{ (merge (dict) .Values.c .Values.d).y }}`, "", "a.x b.x c.y d.y", "a.y d.x"},
		{"merge in place", `{{ $_ := mergeOverwrite .Values.a .Values.b }}{{ .Values.a.x }}`, "", "a.x b.x", "a.y"},
		{"set through an alias", `{{ $d := dict }}{{ $e := $d }}{{ $_ := set $e "k" .Values.a }}{{ $d.k.x }}`, "", "a.x", "b"},
		{"context put aside", `{{ $d := dict }}{{ $e := $d }}{{ $_ := set $e "top" $ }}{{ $d.top.Values.a }}`, "", "a", "b"},
		{"dict argument", `{{ include "lib.image" (dict "image" .Values.a "context" $) }}`, "", "a.tag registry", "a.name"},
		{"list argument", `{{ define "h" }}{{ (index . 1).x }}{{ end }}{{ template "h" (list 1 .Values.a) }}`, "", "a.x", "a.y"},
		{"item of a list", `{{ $l := list $ .Values.a }}{{ index $l 1 }}{{ (first $l).Values.b }}`, "", "a.x b", "c"},
		{"helper that nothing calls", `{{ define "h" }}{{ . }}{{ .Values.a }}{{ end }}`, "", "a", "b"},
		{"names in a list", `{{ range list "a" "b" }}{{ (index $.Values .).x }}{{ end }}`, "", "a.x b.x", "c.x a.y"},
		{"dotted key", `{{ include "lib.get" (dict "key" (include "lib.key" "db") "context" $) }}`, "", "db.password", "db.user password"},
		{"computed dotted key", `{{ include "lib.get" (dict "key" .Values.k "context" $) }}`, "", "a.b.c.d.e.f", ""},
		{"break", `{{ $v := .Values.a }}{{ range list 1 2 }}{{ $v = $.Values.b }}{{ if $.Values.z }}{{ break }}{{ end }}{{ $v = $.Values.c }}{{ end }}{{ $v.x }}`,
			"", "b.x c.x", "d"},
		{"recursion", `{{ include "lib.tree" .Values.a }}`, "", "a.children.0.children.0.children.0.children.0.name", "b a.x"},
		{"computed helper", `{{ define "one" }}{{ .x }}{{ end }}{{ include .Values.which .Values.a }}`, "", "a.x which", ""},
		{"tpl", `{{ tpl .Values.a . }}`, `a: "{{ .Values.b.c }}"`, "a b.c", "b.d"},
		{"tpl with its own dot", `{{ tpl .Values.a (dict "db" .Values.b) }}`, `a: "{{ .db.host }}"`, "b.host", "b.port"},
		{"text that is not run", `{{ .Values.a }}`, `a: "{{ .Values.b }}"`, "a", "b"},
		{"subchart", ``, "", "cache.size global.region cache.global.region", "size cache.other global.other"},
		{"Subcharts", `{{ .Subcharts.cache.Values.port }}`, "", "cache.port", "port"},
		{"does not parse", `{{ if }}`, "", "a b.c", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			reads := readsOf(t, test.template, test.values)
			for key := range strings.FieldsSeq(test.read) {
				if reads.At(strings.Split(key, ".")...).None() {
					t.Errorf("%s is not read", key)
				}
			}
			for key := range strings.FieldsSeq(test.unread) {
				if !reads.At(strings.Split(key, ".")...).None() {
					t.Errorf("%s is read", key)
				}
			}
		})
	}
}

func TestReadsGivesUpOnTooMuchWork(t *testing.T) {
	// Each helper calls the next with two new arguments, behind a branch that Helm never takes.
	template := `{{ if false }}{{ include "h0" (list .Values.a) }}{{ end }}{{ define "h40" }}{{ end }}`
	for i := range 40 {
		template += fmt.Sprintf(`{{ define "h%d" }}{{ include "h%d" (list . "l") }}{{ include "h%[2]d" (list . "r") }}{{ end }}`, i, i+1)
	}
	if !readsOf(t, template, "").All() {
		t.Error("some keys count as unread")
	}
}

func ExampleRelease_Reads() {
	chart, err := render.Load("../charts-testdata/rules/value-unused/good", render.Options{})
	if err != nil {
		panic(err)
	}
	reads := chart.Render().Reads()
	fmt.Println(reads.At("logLevel").None(), reads.At("loglevel").None())
	// Output: false true
}
