package rules_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

// findingOf lints a chart of these files, and returns the first finding of a rule.
func findingOf(t *testing.T, rule string, files map[string]string, options render.Options) rules.Finding {
	t.Helper()
	t.Chdir(t.TempDir())
	chart := fstest.MapFS{"Chart.yaml": {Data: []byte("{apiVersion: v2, name: shop, version: 1.0.0}")}}
	for name, text := range files {
		chart[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(".", chart); err != nil {
		t.Fatal(err)
	}
	loaded, err := render.Load(".", options)
	if err != nil {
		t.Fatal(err)
	}
	findings := rules.Check(loaded.Render(), rules.Facts{})
	for _, finding := range findings {
		if finding.Rule == rule {
			return finding
		}
	}
	t.Fatalf("no %s among %+v", rule, findings)
	return rules.Finding{}
}

// wantFixes compares what each fix makes of a template, which is tried with both kinds of line end.
func wantFixes(t *testing.T, rule string, files map[string]string, before string, after ...string) {
	t.Helper()
	for _, lineEnd := range []string{"\n", "\r\n"} {
		files["templates/faulty.yaml"] = strings.ReplaceAll(before, "\n", lineEnd)
		var got, want []string
		for _, fix := range findingOf(t, rule, files, render.Options{}).Fixes {
			text, err := patch.Apply([]byte(files["templates/faulty.yaml"]), fix.Edits)
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, string(text))
		}
		for _, text := range after {
			want = append(want, strings.ReplaceAll(text, "\n", lineEnd))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("line end %q (-want +got):\n%s", lineEnd, diff)
		}
	}
}

const configMapHead = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:"

func TestALoopIsRewrittenAndWhatStandsAroundItStays(t *testing.T) {
	const (
		opening = "\n  {{- range $name, $text := .Values.files }}"
		joined  = opening + "\n  {{- $name }}: |\n    {{- $text | nindent 4 }}"
		right   = opening + "\n  {{ $name | quote }}: |2\n    {{- $text | nindent 4 }}\n  {{- end }}"
		end     = "\n  {{- end }}"
		guarded = "{{- if .Values.files }}\n" + configMapHead
	)
	for name, c := range map[string]struct{ rule, before, after string }{
		"another entry":       {"template-error", configMapHead + joined + end + "\n  mode: fast\n", configMapHead + right + "\n  mode: fast\n"},
		"an outer if":         {"field-unknown", guarded + joined + end + "\n{{- end }}\n", guarded + right + "\n{{- end }}\n"},
		"an inner if":         {"field-unknown", configMapHead + "\n  {{- if true }}" + joined + end + end, configMapHead + "\n  {{- if true }}" + right + end},
		"an end too many":     {"template-error", guarded + joined + end + end + "\n{{- end }}\n", guarded + right + "\n{{- end }}\n"},
		"no end":              {"template-error", configMapHead + joined + "\n", configMapHead + right + "\n"},
		"no end, an outer if": {"template-error", guarded + joined + "\n{{- end }}\n", guarded + right + "\n{{- end }}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			wantFixes(t, c.rule, map[string]string{"values.yaml": "files: {a.txt: one, b.txt: two}"}, c.before, c.after)
		})
	}
}

func TestALoopIsIndentedLikeTheEntriesBelowIt(t *testing.T) {
	const loop = "\n    {{- range $name, $text := .Values.files }}\n    %s\n      {{- $text | nindent 6 }}\n    {{- end }}\n    mode: fast\n"
	files := map[string]string{"values.yaml": "files: {a.txt: one, b.txt: two}"}
	wantFixes(t, "template-error", files, configMapHead+fmt.Sprintf(loop, "{{- $name }}: |"), configMapHead+fmt.Sprintf(loop, "{{ $name | quote }}: |2"))
}

func TestKeysAreKeptInEachFormatThatSuitsTheFile(t *testing.T) {
	const (
		loop       = "\n      {{- range .Values.mail }}\n      {{ . }}\n      {{- end }}\n"
		asYAML     = "\n      {{- .Values.mail | toYaml | nindent 6 }}\n"
		properties = "\n      {{- range $key, $value := .Values.mail }}\n      {{ $key }}={{ $value }}\n      {{- end }}\n"
		head       = configMapHead + "\n  mail.conf: |"
	)
	wantFixes(t, "configmap-keys-dropped", map[string]string{"values.yaml": "mail: {host: relay}"}, head+loop, head+asYAML, head+properties)
	// As a property this number would be printed as 5e+06.
	wantFixes(t, "configmap-keys-dropped", map[string]string{"values.yaml": "mail: {size: 5000000}"}, head+loop, head+asYAML)
}

func TestAChecksumJoinsThePodsAnnotations(t *testing.T) {
	const (
		head     = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: shop\nspec:\n  selector: {matchLabels: {app: shop}}\n  template:\n    metadata:\n"
		key      = "      annotations:\n"
		checksum = key + "        checksum/settings: {{ include (print $.Template.BasePath \"/settings.yaml\") $ | sha256sum }}\n"
		with     = "      {{- with .Values.podAnnotations }}\n"
		given    = "        {{- toYaml . | nindent 8 }}\n      {{- end }}\n"
		tail     = "      labels: {app: shop}\n    spec:\n      containers:\n        - {name: app, image: shop, envFrom: [{configMapRef: {name: settings}}]}\n"
	)
	for name, c := range map[string]struct{ values, before, after string }{
		"none":              {"", "", checksum},
		"written":           {"", key + "        team: shop\n", checksum + "        team: shop\n"},
		"empty":             {"", "      annotations: {}\n", checksum},
		"optional, unset":   {"podAnnotations: {}", with + key + given, checksum + with + given},
		"optional, set":     {"podAnnotations: {team: shop}", with + key + given, checksum + with + given},
		"on the key's line": {"podAnnotations: {}", with + "      annotations: " + strings.TrimLeft(given, " "), checksum + with + given},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"values.yaml": c.values, "templates/settings.yaml": configMapHead + " {MODE: fast}"}
			wantFixes(t, "configmap-no-rollout", files, head+c.before+tail, head+c.after+tail)
		})
	}
	t.Run("in flow style", func(t *testing.T) {
		files := map[string]string{
			"templates/settings.yaml": configMapHead + " {MODE: fast}",
			"templates/shop.yaml":     strings.Replace(head+tail, "\n      labels: {app: shop}", " {labels: {app: shop}}", 1),
		}
		if finding := findingOf(t, "configmap-no-rollout", files, render.Options{}); finding.Fixes != nil || !strings.Contains(finding.Help, "add a checksum") {
			t.Errorf("got the help %q and the fixes %+v, want advice alone", finding.Help, finding.Fixes)
		}
	})
}

func TestAFixInAnExpandedLayerIsRendered(t *testing.T) {
	options := render.Options{Layers: []render.ValuesLayer{{File: "app.yaml", At: render.Path{"values"}, Values: "{databse: {host: db}}"}}}
	for template, isShown := range map[string]bool{
		`{{ with .Values.database }}{{ if ne .host "db" }}{{ fail "not expanded" }}{{ end }}{{ end }}`: true,
		`{{ with .Values.database }}{{ .host }}{{ fail "no longer supported" }}{{ end }}`:              false,
	} {
		files := map[string]string{"app.yaml": "values:\n  databse:\n    host: ${HOST}\n", "templates/a.yaml": configMapHead + " {}\n# " + template}
		if fixes := findingOf(t, "value-unused", files, options).Fixes; (len(fixes) > 0) != isShown {
			t.Errorf("%s: got the fixes %+v", template, fixes)
		}
	}
}
