package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func TestTheWorkingTemplatesWork(t *testing.T) {
	const values = "files:\n  shop.conf: {cart.size: 20, cart.currency: EUR}\n  mail.conf: {smtp.host: relay}\n"
	want := []map[string]string{
		{"mail.conf": "smtp.host: relay", "shop.conf": "cart.currency: EUR\ncart.size: 20"},
		{"mail.conf": "smtp.host=relay", "shop.conf": "cart.currency=EUR\ncart.size=20"},
	}
	for _, fixture := range []string{
		"template-error/bad", "template-error/bad-extra-end", "configmap-keys-dropped/bad",
		"invisible-character/bad-files-template", "invisible-character/bad-files-values",
	} {
		t.Run(fixture, func(t *testing.T) {
			var got []map[string]string
			for _, finding := range readFixture(t, filepath.Join(fixturesRoot, fixture)).lint(t) {
				for _, fix := range finding.Fixes {
					if strings.HasPrefix(fix.Snippet, "data:") {
						got = append(got, entriesOf(t, fix.Snippet, values))
					}
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("entries (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTheWorkingTemplateKeepsATextAsItIs(t *testing.T) {
	const texts = "files:\n  \"1.10\": \"  indented\\nplain\\n\"\n"
	for values, want := range map[string]map[string]string{
		texts:                     {"1.10": "  indented\nplain"},
		texts + "  app: {a: b}\n": {"1.10": "  indented\nplain", "app": "a: b"},
	} {
		const broken = "data:\n  {{- range $name, $text := .Values.files }}\n  {{ $name }}: |\n    {{ $text }}\n  {{- end }}"
		findings := rules.Check(configMapRelease(t, broken, values), rules.Facts{})
		if len(findings) != 1 || len(findings[0].Fixes) == 0 {
			t.Fatalf("want one finding with a fix, got %v", findings)
		}
		fixes := findings[0].Fixes
		if diff := cmp.Diff(want, entriesOf(t, fixes[len(fixes)-1].Snippet, values)); diff != "" {
			t.Errorf("entries (-want +got):\n%s", diff)
		}
	}
}

// configMapRelease renders a snippet as the data of a ConfigMap.
func configMapRelease(t *testing.T, snippet, values string) *render.Release {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(fixturesRoot, "template-error", "good"))); err != nil {
		t.Fatal(err)
	}
	template := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n" + snippet + "\n"
	for name, text := range map[string]string{"templates/configmap.yaml": template, "values.yaml": values} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	chart, err := render.Load(folder, render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return chart.Render()
}

// entriesOf returns the data that a snippet renders, which must draw no finding.
func entriesOf(t *testing.T, snippet, values string) map[string]string {
	t.Helper()
	release := configMapRelease(t, snippet, values)
	if findings := rules.Check(release, rules.Facts{}); len(findings) > 0 {
		t.Fatalf("%s\n\ndraws %s", snippet, findings[0].Message)
	}
	entries := release.Objects[0].Typed.(*corev1.ConfigMap).Data
	for name, text := range entries {
		entries[name] = strings.TrimSuffix(text, "\n")
	}
	return entries
}
