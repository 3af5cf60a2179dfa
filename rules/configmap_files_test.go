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
						got = append(got, entriesOf(t, fix.Snippet))
					}
				}
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("entries (-want +got):\n%s", diff)
			}
		})
	}
}

// entriesOf renders a snippet as the data of a ConfigMap, which must draw no finding.
func entriesOf(t *testing.T, snippet string) map[string]string {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(filepath.Join(fixturesRoot, "template-error", "good"))); err != nil {
		t.Fatal(err)
	}
	template := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n" + snippet + "\n"
	if err := os.WriteFile(filepath.Join(folder, "templates", "configmap.yaml"), []byte(template), 0o644); err != nil {
		t.Fatal(err)
	}
	chart, err := render.Load(folder, render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	release := chart.Render()
	if findings := rules.Check(release, rules.Facts{}); len(findings) > 0 {
		t.Fatalf("%s\n\ndraws %s", snippet, findings[0].Message)
	}
	entries := release.Objects[0].Typed.(*corev1.ConfigMap).Data
	for name, text := range entries {
		entries[name] = strings.TrimSuffix(text, "\n")
	}
	return entries
}
