package rules_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

// FuzzTemplateFindings checks that any template draws findings with a place, and with edits that fit its text.
func FuzzTemplateFindings(f *testing.F) {
	folder := filepath.Join(fixturesRoot, "template-error", "good")
	file := filepath.ToSlash(filepath.Join(folder, "templates", "configmap.yaml"))
	seeds, _ := filepath.Glob(filepath.Join(fixturesRoot, "[tifc]*", "bad*", "templates", "configmap.yaml"))
	for _, seed := range seeds {
		data, err := os.ReadFile(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	needsWorker := regexp.MustCompile(`repeat|until|tpl|\d{4}`)
	f.Fuzz(func(t *testing.T, template []byte) {
		if needsWorker.Match(template) {
			return
		}
		chart, err := render.Load(folder, render.Options{Contents: map[string][]byte{file: template}})
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range rules.Check(chart.Render(), rules.Facts{}) {
			if finding.Location.File == "" || finding.Location.Line < 1 {
				t.Errorf("%s has no place", finding.Message)
			}
			for _, fix := range finding.Fixes {
				if len(fix.Edits) > 0 && fix.Edits[0].File == file {
					if _, err := patch.Apply(template, fix.Edits); err != nil {
						t.Errorf("%s: %v", finding.Message, err)
					}
				}
			}
		}
	})
}
