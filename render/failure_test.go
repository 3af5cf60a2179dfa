package render

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFailuresNameTheLine(t *testing.T) {
	const helpers = "-- templates/_h.tpl --\n{{ define \"need\" }}\n{{ required \"set x\" .Values.x }}{{ end }}\n" +
		"{{ define \"deep\" }}{{ .Values.a.b }}{{ end }}\n{{ define \"loop\" }}{{ include \"loop\" . }}{{ end }}\n" +
		"{{ define \"two\" }}a: 1\nb: 2{{ end }}\n{{ define \"broken\" }}a: 1\nb: c: d{{ end }}\n"
	template := func(text string) string { return helpers + "-- templates/a.yaml --\nkind: Thing\n" + text + "\n" }
	for name, test := range map[string]struct {
		archive     string
		kind        FailureKind
		at, message string
	}{
		"extra end":          {template("a: 1\n{{ end }}"), FailedParse, "templates/a.yaml:3", "unexpected {{end}}"},
		"missing end":        {template("{{ if true }}"), FailedParse, "templates/a.yaml:2", "unexpected EOF"},
		"unknown function":   {template("\na: {{ nope 1 }}"), FailedParse, "templates/a.yaml:3", `function "nope" not defined`},
		"unknown in unused":  {template("{{ define \"unused\" }}\n{{ nope }}{{ end }}"), FailedParse, "templates/a.yaml:3", `function "nope" not defined`},
		"missing define":     {template(`a: {{ include "nope" . }}`), FailedExecution, "templates/a.yaml:2:4", `no template "nope"`},
		"fail":               {template(`a: {{ fail "stop" }}`), FailedExecution, "templates/a.yaml:2:4", "stop"},
		"required in helper": {template(`a: {{ include "need" . }}`), FailedExecution, "templates/_h.tpl:2:1", "set x"},
		"nil in helper":      {template(`a: {{ include "deep" . }}`), FailedExecution, "templates/_h.tpl:3:20", ".Values.a.b: nil pointer"},
		"nil in tpl":         {template(`a: {{ tpl "{{ .Values.a.b }}" . }}`), FailedExecution, "templates/a.yaml:2:4", "in the text given to tpl"},
		"recursion":          {template(`a: {{ include "loop" . }}`), FailedExecution, "templates/_h.tpl:4:20", `"loop" includes itself`},
		"eaten newline":      {template("data:\n  {{- \"key\" }}: a: b"), FailedYAML, "templates/a.yaml:3:3", "mapping values are not allowed"},
		"bad indentation":    {template("a:\n    b: 1\n  c: 2"), FailedYAML, "templates/a.yaml:4:3", "did not find expected key"},
		"missing nindent":    {template(`spec: {{ include "two" . }}`), FailedYAML, "templates/a.yaml:2:7", "mapping values"},
		"fault in a helper":  {template(`spec: {{ include "broken" . | nindent 2 }}`), FailedYAML, "templates/_h.tpl:8:1", "mapping values"},
		"open quote":         {template("a: \"open\nb: 1\nc: 2"), FailedYAML, "templates/a.yaml:2", "unexpected end"},
		"map as annotation":  {template("metadata:\n  annotations:\n    a: {b: c}"), FailedYAML, "templates/a.yaml:4", "metadata.annotations.a cannot be a map"},
		"own alias":          {template("a: &a [*a]"), FailedYAML, "templates/a.yaml", "aliases"},
		"values":             {"-- values.yaml --\na: 1\nb:\n\tc: 2\n", FailedValues, "values.yaml:3", "cannot start any token"},
		"values not a map":   {"-- values.yaml --\n- a\n", FailedValues, "values.yaml:1", "must be a map"},
		"template in values": {"-- values.yaml --\na: 1\nb: {{ .Release.Name }}\n", FailedValues, "values.yaml:2", "unquoted"},
		"no version":         {"-- Chart.yaml --\napiVersion: v2\nname: app\n", FailedLoad, "Chart.yaml:1", "version is required"},
		"Kubernetes version": {"-- Chart.yaml --\n" + chartYAML("app") + "kubeVersion: <1.20\n", FailedLoad, "Chart.yaml:4:14", "requires Kubernetes <1.20"},
		"dependency":         {"-- Chart.yaml --\n" + chartYAML("app") + "dependencies:\n  - name: db\n", FailedDependency, "Chart.yaml:5:11", "db"},
		"subchart not a map": {"-- values.yaml --\ndb: 3\n-- charts/db/Chart.yaml --\n" + chartYAML("db"), FailedLoad, "values.yaml:1:5", "must be a map"},
	} {
		t.Run(name, func(t *testing.T) {
			layOut(t, test.archive)
			release := load(t, ".", Options{}).Render()
			wantFailure(t, release, test.kind, test.at, test.message)
			if len(release.Objects) > 0 || len(release.Charts) == 0 {
				t.Errorf("want sources and no objects, got %d charts and %d objects", len(release.Charts), len(release.Objects))
			}
		})
	}
}

func TestInvalidYAMLShowsRenderedLinesButNoSecret(t *testing.T) {
	layOut(t, "-- templates/a.yaml --\nkind: Secret\nstringData:\n  password: {{ \"swordfish: x\" }}\n")
	failure := wantFailure(t, load(t, ".", Options{}).Render(), FailedYAML, "templates/a.yaml:3:13", "")
	if want := []string{"    1 | kind: Secret", "    2 | stringData:", ">   3 |   password: [hidden]"}; !slices.Equal(failure.Rendered, want) {
		t.Errorf("got %q", failure.Rendered)
	}
}

func TestLoadRefusesTheCallersMistakes(t *testing.T) {
	layOut(t, "-- empty/x --\n-- v.yaml --\n")
	for want, call := range map[string]struct {
		path    string
		options Options
	}{
		"no such file or folder":        {"absent", Options{}},
		"has no Chart.yaml":             {"empty", Options{}},
		"values files with -f":          {"v.yaml", Options{}},
		"the values file absent.yaml":   {".", Options{ValuesFiles: []string{"absent.yaml"}}},
		"--set a: key \"a\" has no":     {".", Options{Set: []string{"a"}}},
		"--set a: what follows a comma": {".", Options{Set: []string{"a=sword,fish"}}},
		"cannot read absent":            {".", Options{SetFile: []string{"a=absent"}}},
		"is not a Kubernetes version":   {".", Options{KubeVersion: "new"}},
		`"Shop!" is not a release name`: {".", Options{Release: "Shop!"}},
	} {
		if _, err := Load(call.path, call.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	t.Run("output", func(t *testing.T) {
		layOut(t, "-- templates/a.yaml --\n{{ range until 100000 }}# line\n{{ end }}")
		wantFailure(t, load(t, ".", Options{Limits: Limits{OutputBytes: 1 << 16}}).Render(), FailedExecution, "templates/a.yaml", "output limit")
	})
	t.Run("aliases", func(t *testing.T) {
		layOut(t, "-- values.yaml --\na: &a "+strings.Repeat("x", 1<<20)+"\nb: ["+strings.Repeat("*a,", 5000)+"]\n")
		wantFailure(t, load(t, ".", Options{}).Render(), FailedLoad, "values.yaml", "unpacked size limit")
	})
	nested := func(t *testing.T) {
		t.Helper()
		layOut(t, "")
		archive := pack(t, "Chart.yaml", chartYAML("c"))
		for range 3 {
			archive = pack(t, "Chart.yaml", chartYAML("c"), "pad", strings.Repeat("x", 400<<10), "charts/c.tgz", archive)
		}
		write(t, "charts/c.tgz", archive)
	}
	t.Run("size over nested archives", func(t *testing.T) {
		nested(t)
		wantFailure(t, load(t, ".", Options{Limits: Limits{UnpackedBytes: 1 << 20}}).Render(), FailedLoad, "charts/c.tgz/charts/c.tgz/charts/c.tgz", "limit of 1 MiB")
	})
	t.Run("nesting", func(t *testing.T) {
		nested(t)
		wantFailure(t, load(t, ".", Options{Limits: Limits{Nesting: 1}}).Render(), FailedLoad, "charts/c.tgz/charts/c.tgz", "nesting limit of 1")
	})
}

func TestSymlinks(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	write(t, outside, "private")
	for name, test := range map[string]struct{ link, target, failure string }{
		"inside the repository": {"link", "../common.txt", ""},
		"outside":               {"link", outside, "outside the repository"},
		"folder outside":        {"link", filepath.Dir(outside), "outside the repository"},
		"ignore file outside":   {".helmignore", outside, "outside the repository"},
		"cycle":                 {"link", ".", "back to a folder"},
		"dangling":              {"link", "absent", "cannot be read"},
	} {
		t.Run(name, func(t *testing.T) {
			layOut(t, "-- common.txt --\nshared\n-- app/Chart.yaml --\n"+chartYAML("app")+"-- app/templates/a.yaml --\nkind: {{ .Files.Get \"link\" }}\n")
			if err := os.Symlink(test.target, filepath.Join("app", test.link)); err != nil {
				t.Skip(err)
			}
			release := load(t, "app", Options{Repository: "."}).Render()
			if test.failure == "" && (len(release.Objects) != 1 || release.Objects[0].Kind != "shared") {
				t.Errorf("the link was not followed: %+v", release.Failures)
			}
			if test.failure != "" && (len(release.Failures) != 1 || !strings.Contains(release.Failures[0].Message, test.failure)) {
				t.Errorf("got %+v", release.Failures)
			}
		})
	}
}

func TestSchema(t *testing.T) {
	t.Run("a reference inside the chart is followed", func(t *testing.T) {
		layOut(t, `
-- values.yaml --
db: {size: big}
-- charts/db/Chart.yaml --
`+chartYAML("db")+`-- charts/db/values.schema.json --
{"$id": "https://example.com/db.json", "properties": {"size": {"$ref": "schemas/types.json#/$defs/size"}}}
-- charts/db/schemas/types.json --
{"$defs": {"size": {"type": "integer"}}}
-- templates/a.yaml --
kind: Thing
`)
		chart := load(t, ".", Options{})
		release := chart.Render()
		wantFailure(t, release, FailedSchema, "values.yaml:1:12", "db.size breaks values.schema.json: got string, want integer")
		if len(release.Objects) != 1 || len(chart.Probe(nil).Failures) > 0 {
			t.Error("the objects should render all the same, and a probe should skip the schema")
		}
	})
	t.Run("no other is", func(t *testing.T) {
		server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the schema reached the network") }))
		defer server.Close()
		outside := filepath.Join(t.TempDir(), "outside.json")
		write(t, outside, "false")
		for _, ref := range []string{server.URL + "/s.json#/a", "file://" + filepath.ToSlash(outside), "../outside.json"} {
			release := rendered(t, "-- values.schema.json --\n{\"allOf\": [\n{\"$ref\": \""+ref+"\"}]}\n", Options{})
			if len(release.SkippedRefs) != 1 || place(release.SkippedRefs[0].Location) != "values.schema.json:2:11" {
				t.Errorf("%s: got %+v", ref, release.SkippedRefs)
			}
		}
	})
}
