package explore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func check(release *render.Release, only []string, _ bool) []rules.Finding {
	return rules.Check(release, rules.Facts{Only: only})
}

func exploreFolder(t testing.TB, folder string) Result {
	chart, err := render.Load(folder, render.Options{KubeVersion: "1.33.0"})
	if err != nil {
		t.Fatal(err)
	}
	plain := chart.Render()
	return Run(chart, plain, check(plain, nil, false), check)
}

// summary has a line for each finding, in which a sample that is a map or a list is shortened.
func summary(result Result) string {
	var text strings.Builder
	for _, f := range result.Findings {
		fmt.Fprintf(&text, "%s %s:%d with", f.Rule, filepath.Base(f.Location.File), f.Location.Line)
		for _, setting := range f.Trial.Settings {
			_, flag := setting.Flag()
			if at := strings.IndexAny(flag, "{["); at >= 0 {
				flag = flag[:at+1] + "…"
			}
			text.WriteString(" " + flag)
		}
		for _, other := range append(f.Trial.APIVersions, f.Trial.KubeVersion, map[bool]string{true: "upgrade"}[f.Trial.IsUpgrade]) {
			text.WriteString(strings.TrimSuffix(" "+other, " "))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%d of %d branches%s\n", result.Reached, result.Branches, map[bool]string{true: ", unfinished"}[result.Unfinished != ""])
	return text.String()
}

// Each archive in testdata is a chart, and its file "want" is the summary.
func TestCharts(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			folder := t.TempDir()
			archive.Files = append(archive.Files, txtar.File{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n")})
			if err := txtar.Write(archive, folder); err != nil {
				t.Fatal(err)
			}
			want, _ := os.ReadFile(filepath.Join(folder, "want"))
			for range 2 { // the result is the same on every run
				if diff := cmp.Diff(string(want), summary(exploreFolder(t, folder))); diff != "" {
					t.Fatal(diff)
				}
			}
		})
	}
}

func TestLeastFindsJustWhatIsNeeded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all, wanted, guess []setting
		for range rapid.IntRange(0, 40).Draw(t, "settings") {
			s := setting{key: &survey.Key{}}
			if all = append(all, s); rapid.IntRange(0, 7).Draw(t, "needed") == 0 {
				wanted = append(wanted, s)
			}
			if rapid.Bool().Draw(t, "guessed") {
				guess = append(guess, s)
			}
		}
		got := least(all, func(settings []setting) bool { return newScenario(settings...).includes(wanted) }, guess)
		if !slices.Equal(got, wanted) {
			t.Fatalf("got %d settings, want the %d that are needed", len(got), len(wanted))
		}
	})
}

func TestListedRulesExist(t *testing.T) {
	for _, id := range slices.Concat(valueRules, contentRules, misplacements) {
		if _, ok := rules.Lookup(id); !ok {
			t.Errorf("there is no rule %s", id)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		exploreFolder(b, "../../../charts-testdata/shop")
	}
}
