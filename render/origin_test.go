package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// describe gives an origin as "place key template-place".
func describe(origin Origin) string {
	if origin.Key == nil {
		return place(origin.Location)
	}
	return strings.Join(strings.Fields(fmt.Sprintln(place(origin.Location), origin.Flag, origin.Key, place(origin.Template))), " ")
}

func wantOrigins(t *testing.T, object *Object, want map[string]string) {
	t.Helper()
	for path, want := range want {
		if got := describe(object.Origin(dotted(path))); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}

func TestOriginFollowsValuesThroughTemplates(t *testing.T) {
	release := rendered(t, `
-- values.yaml --
plain: one
twin: one
megabytes: 256
block: {cpu: 1, nested: {memory: 1Gi}}
env: {A: same, B: same}
list:
  - {name: x, value: v}
  - {name: z, value: v}
snippet: |
  requests:
    cpu: 2
  limits:
    cpu: 2
big: 1000000
switch: true
-- templates/_helpers.tpl --
{{- define "literal" -}}
first: 1
second: {{ .Values.twin }}
{{- end }}
{{- define "print" }}{{ $text := toYaml .value }}{{ $text }}{{ end }}
-- templates/a.yaml --
kind: Thing
text: fixed
plain: {{ .Values.plain | quote }}
unit: "{{ .Values.megabytes }}Mi"
block: {{- toYaml .Values.block | nindent 2 }}
{{- $kept := .Values.twin }}
variable: {{ $kept }}
{{- with .Values.plain }}
dot: {{ . }}
{{- end }}
env:
{{- range $name, $value := .Values.env }}
  - {name: {{ $name }}, value: {{ $value }}}
{{- end }}
list:
  - {name: own, value: v}
  {{- toYaml .Values.list | nindent 2 }}
helper: {{- include (print "lit" "eral") . | nindent 2 }}
passed: {{- include "print" (dict "value" .Values.block) | nindent 2 }}
tpl: {{- tpl .Values.snippet . | nindent 2 }}
indexed: {{ index .Values "env" "B" }}
dug: {{ dig "nested" "memory" "none" .Values.block }}
fallback: {{ .Values.absent | default "one" }}
merged: {{ mergeOverwrite (dict "own" 1) (deepCopy .Values.block) | toJson }}
big: {{ int .Values.big }}
chosen: {{ ternary "a" "b" .Values.switch }}
name: {{ .Release.Name }}
`, Options{})
	wantOrigins(t, release.Objects[0], map[string]string{
		"text":                 "templates/a.yaml:2:7",
		"plain":                "values.yaml:1:8 plain templates/a.yaml:3:8",
		"unit":                 "values.yaml:3:12 megabytes templates/a.yaml:4:8",
		"block":                "values.yaml:4:1 block templates/a.yaml:5:8",
		"block.nested.memory":  "values.yaml:4:34 block.nested.memory templates/a.yaml:5:8",
		"block.nested.absent":  "values.yaml:4:17 block.nested templates/a.yaml:5:8",
		"variable":             "values.yaml:2:7 twin templates/a.yaml:7:11",
		"dot":                  "values.yaml:1:8 plain templates/a.yaml:9:6",
		"env.1.value":          "values.yaml:5:19 env.B templates/a.yaml:13:32",
		"list.0.value":         "templates/a.yaml:16:24",
		"list.1.value":         "values.yaml:7:22 list[0].value templates/a.yaml:17:3",
		"list.2.value":         "values.yaml:8:22 list[1].value templates/a.yaml:17:3",
		"helper.first":         "templates/_helpers.tpl:2:8",
		"helper.second":        "values.yaml:2:7 twin templates/_helpers.tpl:3:9",
		"passed.cpu":           "values.yaml:4:14 block.cpu templates/_helpers.tpl:5:50",
		"tpl.limits.cpu":       "values.yaml:13:10 snippet templates/a.yaml:20:6",
		"indexed":              "values.yaml:5:19 env.B templates/a.yaml:21:10",
		"dug":                  "values.yaml:4:34 block.nested.memory templates/a.yaml:22:6",
		"fallback":             "templates/a.yaml:23:11",
		"merged.nested.memory": "values.yaml:4:34 block.nested.memory templates/a.yaml:24:9",
		"merged.own":           "templates/a.yaml:24:9",
		"big":                  "values.yaml:14:6 big templates/a.yaml:25:6",
		"chosen":               "templates/a.yaml:26:9",
		"name":                 "templates/a.yaml:27:7",
	})
}

func TestOriginHasHelmsPrecedence(t *testing.T) {
	layOut(t, `
-- Chart.yaml --
apiVersion: v2
name: app
version: 1.0.0
dependencies:
  - {name: db, version: 1.0.0, alias: store}
-- values.yaml --
global: {zone: parent}
store: {a: parent, b: parent, c: parent, d: parent}
-- first.yaml --
store: {b: first, c: first, d: first}
-- last.yaml --
store: {c: last, d: last}
`)
	write(t, "charts/db-1.0.0.tgz", pack(t, "Chart.yaml", chartYAML("db"),
		"values.yaml", "own: sub\na: sub\nglobal: {zone: sub}\n",
		"templates/t.yaml", "kind: Thing\nall: {{- toYaml .Values | nindent 2 }}\nzone: {{ .Values.global.zone }}\n"))
	object := load(t, ".", Options{ValuesFiles: []string{"first.yaml", "last.yaml"}, Set: []string{"store.d=flag"}}).Render().Objects[0]
	const template = "charts/db-1.0.0.tgz/templates/t.yaml:2:6"
	wantOrigins(t, object, map[string]string{
		"all.own": "charts/db-1.0.0.tgz/values.yaml:1:6 store.own " + template,
		"all.a":   "values.yaml:2:12 store.a " + template,
		"all.b":   "first.yaml:1:12 store.b " + template,
		"all.c":   "last.yaml:1:12 store.c " + template,
		"all.d":   template + " --set store.d " + template,
		"zone":    "values.yaml:1:16 global.zone charts/db-1.0.0.tgz/templates/t.yaml:3:7",
	})
	if !object.Origin(dotted("all.own")).Vendored || object.Origin(dotted("all.a")).Vendored {
		t.Error("only a place inside the subchart is vendored")
	}
}

func TestOriginOfAbsentFields(t *testing.T) {
	release := rendered(t, `
-- values.yaml --
resources: {}
-- templates/a.yaml --
kind: Thing
containers:
  - name: guarded
    {{- with .Values.resources }}
    resources: {{ toJson . }}
    {{- end }}
  - name: bare
  - name: empty
    resources: {{ toYaml .Values.resources }}
  - name: undeclared
    {{- if .Values.other }}
    resources: {{ toJson .Values.other }}
    {{- end }}
`, Options{})
	wantOrigins(t, release.Objects[0], map[string]string{
		"containers.0.resources.requests": "values.yaml:1:1 resources templates/a.yaml:4:5",
		"containers.1.resources.requests": "templates/a.yaml:7:5",
		"containers.2.resources.requests": "values.yaml:1:1 resources templates/a.yaml:9:16",
		"containers.3.resources.requests": "templates/a.yaml:10:5 other templates/a.yaml:10:5",
		"containers.absent":               "templates/a.yaml:2:1",
	})
}

func TestOriginOfEmptyValuesInHelpers(t *testing.T) {
	release := rendered(t, `
-- values.yaml --
resources: {}
most: ""
-- templates/a.yaml --
{{- define "pod" }}
containers:
  - name: bare
  - name: guarded
    {{- with .Values.resources }}
    resources: {{ toJson . }}
    {{- end }}
most: {{ .Values.most }}
{{- end }}
kind: Thing
spec: {{- include "pod" . | nindent 2 }}
most: {{ .Values.most }}
`, Options{})
	wantOrigins(t, release.Objects[0], map[string]string{
		"spec.containers.0.resources": "templates/a.yaml:3:5",
		"spec.containers.1.resources": "values.yaml:1:1 resources templates/a.yaml:5:5",
		"spec.most":                   "values.yaml:2:7 most templates/a.yaml:8:7",
		"most":                        "values.yaml:2:7 most templates/a.yaml:12:7",
	})
}

func TestOriginInABranchThatATemplateSwitchesOn(t *testing.T) {
	release := rendered(t, `
-- values.yaml --
enabled: false
size: 3
-- templates/a.yaml --
{{- $_ := set .Values "enabled" true }}
kind: Thing
{{- if .Values.enabled }}
size: {{ .Values.size }}
{{- end }}
`, Options{})
	wantOrigins(t, release.Objects[0], map[string]string{"size": "values.yaml:2:7 size templates/a.yaml:4:7"})
}

func TestOriginsOfNamesLinesAndDuplicates(t *testing.T) {
	object := rendered(t, `
-- values.yaml --
block:
  limit: 1
file: |
  one
  two
-- templates/a.yaml --
kind: Thing
block: {{- toYaml .Values.block | nindent 2 }}
file: |
  head
  {{- .Values.file | nindent 2 }}
twice: 1
twice: 2
`, Options{}).Objects[0]
	duplicates := object.DuplicateOrigins(Path{"twice"})
	got := []string{
		describe(object.NameOrigin(dotted("block.limit"))), describe(object.LineOrigin(Path{"file"}, 0)),
		describe(object.LineOrigin(Path{"file"}, 2)), describe(duplicates[0]), describe(duplicates[1]),
	}
	want := []string{
		"values.yaml:2:3 block.limit templates/a.yaml:2:8", "templates/a.yaml:4:3",
		"values.yaml:5:3 file templates/a.yaml:5:3", "templates/a.yaml:6:1", "templates/a.yaml:7:1",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestValuesFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# größe\n名前: {ключ: 1, memory: 256Mi}\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\uFEFF" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16,
		"CR": strings.ReplaceAll(clean, "\n", "\r"), "pasted line separator": strings.Replace(clean, "\n", "\u2028\n", 1),
		"leading ---": "---\n名前: {ключ: 1, memory: 256Mi}\n",
		"JSON":        "{\"名前\":\n   {\"memory\":         \"256Mi\"}}",
		"merge key":   "\nbase: &share {memory: 256Mi}\n名前: {<<: *share}\n",
	} {
		t.Run(name, func(t *testing.T) {
			layOut(t, "-- templates/a.yaml --\nkind: Thing\nmemory: {{ .Values.名前.memory }}\n-- only comments.yaml --\n# nothing\n")
			write(t, "my values.yaml", text)
			object := load(t, ".", Options{ValuesFiles: []string{"my values.yaml", "only comments.yaml"}}).Render().Objects[0]
			at := object.Origin(Path{"memory"}).Location
			if got := object.Node(Path{"memory"}).Value + " " + place(at); got != "256Mi my values.yaml:2:23" || strings.Contains(at.Text, "\r") {
				t.Errorf("got %s in %q", got, at.Text)
			}
		})
	}
}

func TestActions(t *testing.T) {
	object := rendered(t, `
-- values.yaml --
db: {host: pg, port: 5432}
-- templates/a.yaml --
{{- define "data" }}
raw: {{ .Values.db }}
unset: {{ .Values.db.hostname }}
{{- end }}
kind: Other
name: {{ "elsewhere" }}
---
kind: Thing
# {{ "comment" }}
data: {{- include "data" . | indent 2 }}
file: |
  {{- range .Values.db }}
  {{ . }}
  {{- end }}
last: {{ .Values.absent }}
`, Options{}).Objects[1]
	var got []string
	for _, action := range object.Actions() {
		start, end := action.Span()
		line := fmt.Sprintf("%s in %s", action.Source.Text[start:end], action.Field())
		for _, input := range action.Inputs() {
			line += fmt.Sprintf(" %s:%t", input.Key, input.IsSet)
		}
		got = append(got, line)
	}
	want := []string{
		`{{ "comment" }} in `, `{{- include "data" . | indent 2 }} in data.raw`, "{{ .Values.db }} in data.raw db:true",
		"{{ .Values.db.hostname }} in data.unset db.hostname:false", "{{- range .Values.db }} in file db:true",
		"{{ . }} in file db.host:true", "{{ . }} in file db.port:true", "{{ .Values.absent }} in last absent:false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestManifestsAreLocatedInTheirOwnText(t *testing.T) {
	release, err := Manifests("stdin", []byte("---\r\nkind: A\r\n---\r\n# Source: app/templates/b.yaml\r\nkind: B\r\nspec:\r\n  size: 3\r\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	object := release.Objects[1]
	if got := object.Template + " " + describe(object.Origin(dotted("spec.size"))); got != "app/templates/b.yaml stdin:7:9" {
		t.Errorf("got %s", got)
	}
}
