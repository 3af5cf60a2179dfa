package patch_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

// fixture is the head of a chart in testdata. Containers are named workload/container.
type fixture struct {
	Set        []string                                `json:"set"`
	Containers map[string]*corev1.ResourceRequirements `json:"containers"`
	Scalers    map[string]struct {
		Min, Max    *int32
		Utilization map[int]int32
	} `json:"scalers"`
	// Refuse is text that the caller's own test does not accept in any object.
	Refuse string `json:"refuse"`

	Overlay map[string]any `json:"overlay"`
	Says    []string       `json:"says"`
}

func loadChart(t testing.TB, archive *txtar.Archive, options render.Options) *render.Chart {
	t.Helper()
	dir := t.TempDir()
	files := append([]txtar.File{{Name: "Chart.yaml", Data: []byte("apiVersion: v2\nname: app\nversion: 1.0.0\n")}}, archive.Files...)
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, expand(file.Data), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	chart, err := render.Load(dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

func TestReplaceShowsARemovedObject(t *testing.T) {
	const template = "{{- if not .Values.off }}\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n{{- end }}\n"
	chart := loadChart(t, &txtar.Archive{Files: []txtar.File{{Name: "templates/a.yaml", Data: []byte(template)}}}, render.Options{})
	result, err := patch.Replace(chart, chart.Render(), patch.Request{}, &patch.Result{}, map[string]any{"off": true})
	if err != nil {
		t.Fatal(err)
	}
	if effects := result.SideEffects; len(effects) != 1 || effects[0].Before != "settings" || effects[0].After != "" {
		t.Errorf("got %+v, want the ConfigMap's removal", effects)
	}
}

// expand turns a line "@KIND NAME" into the top of a workload, down to its pod's spec, or of an autoscaler.
func expand(template []byte) []byte {
	var text strings.Builder
	for line := range strings.Lines(string(template)) {
		kind, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch kind {
		case "@Deployment":
			line = "---\napiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: " + name + "\nspec:\n template:\n  spec:\n"
		case "@Job":
			line = "---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  name: " + name + "\nspec:\n template:\n  spec:\n"
		case "@HPA":
			line = "---\napiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata:\n  name: " + name + "\nspec:\n"
		}
		text.WriteString(line)
	}
	return []byte(text.String())
}

// request lists everything in the release, and names each entry.
func (f fixture) request(release *render.Release) (request patch.Request, names []string) {
	for _, workload := range release.Workloads {
		for _, container := range workload.Containers {
			name := workload.Name + "/" + container.Name
			request.Containers = append(request.Containers, patch.ContainerWant{Workload: workload.ObjectID, Container: container.Name, Resources: f.Containers[name]})
			names = append(names, name)
		}
	}
	for _, autoscaler := range release.Autoscalers {
		want := f.Scalers[autoscaler.Name]
		request.Autoscalers = append(request.Autoscalers, patch.AutoscalerWant{Autoscaler: autoscaler.ObjectID, MinReplicas: want.Min, MaxReplicas: want.Max, Utilization: want.Utilization})
		names = append(names, autoscaler.Name)
	}
	request.Accept = func(patched *render.Release) error {
		if f.Refuse != "" && slices.ContainsFunc(patched.Objects, func(o *render.Object) bool { return strings.Contains(o.Text, f.Refuse) }) {
			return errors.New("not " + f.Refuse)
		}
		return nil
	}
	return request, names
}

// says puts into words all of a result but its overlay.
func says(result *patch.Result, names []string) []string {
	var lines []string
	for i, outcome := range slices.Concat(result.Containers, result.Autoscalers) {
		if len(outcome.SharedWith) > 0 {
			lines = append(lines, names[i]+" shares with "+strings.Join(outcome.SharedWith, ", "))
		}
		for _, note := range outcome.Notes {
			lines = append(lines, names[i]+": "+note)
		}
		if edit := outcome.Unreachable; edit != nil {
			reason, _, _ := strings.Cut(edit.Reason, "refuses it: ") // the rest is the validator's
			lines = append(lines, fmt.Sprintf("%s: %s | %s | %s", names[i], reason, strings.TrimSpace(edit.Location.Text), strings.Join(strings.Fields(edit.Snippet), " ")))
		}
	}
	for _, effect := range result.SideEffects {
		lines = append(lines, fmt.Sprintf("%s %s%s: %.12s -> %.12s", effect.Object, effect.Field, effect.Variable, effect.Before, effect.After))
	}
	return lines
}

func TestFind(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			f := fixture{Overlay: map[string]any{}}
			if err := yaml.UnmarshalStrict(archive.Comment, &f); err != nil {
				t.Fatal(err)
			}
			result, names := f.find(t, loadChart(t, archive, render.Options{Set: f.Set}))
			overlay, _ := yaml.Marshal(result.Overlay)
			if diff := cmp.Diff(f.Overlay, values(t, string(overlay))); diff != "" {
				t.Errorf("overlay (-want +got):\n%s", diff)
			}
			if got := says(result, names); !slices.Equal(f.Says, got) {
				t.Errorf("says:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(f.Says, "\n"))
			}

			applied := filepath.Join(t.TempDir(), "applied.yaml")
			if err := os.WriteFile(applied, overlay, 0o644); err != nil {
				t.Fatal(err)
			}
			again, _ := f.find(t, loadChart(t, archive, render.Options{Set: f.Set, ValuesFiles: []string{applied}}))
			if len(again.Overlay) > 0 {
				t.Errorf("a second run proposes %v", again.Overlay)
			}
		})
	}
}

func (f fixture) find(t testing.TB, chart *render.Chart) (*patch.Result, []string) {
	t.Helper()
	release := chart.Render()
	if len(release.Failures) > 0 {
		t.Fatal(release.Failures)
	}
	request, names := f.request(release)
	result, err := patch.Find(chart, release, request)
	if err != nil {
		t.Fatal(err)
	}
	return result, names
}

// fleet is a chart of n workloads in one range, and a wanted change for each. Half of them have no resources
// key, and for the others the schema refuses the usual spelling, "2".
func fleet(t testing.TB, n int, options render.Options) (*render.Chart, fixture) {
	text := `-- templates/all.yaml --
{{- range $name, $w := .Values.workloads }}
@Deployment {{ $name }}
    containers:
    - name: app
      image: {{ $w.tag }}
      {{- with $w.resources }}
      resources: {{ toJson . }}
      {{- end }}
{{- end }}
-- values.schema.json --
{"properties": {"workloads": {"additionalProperties": {"properties": {"resources": {"properties": {"requests": {"properties": {
  "cpu": {"type": "string", "pattern": "m$"}}}}}}}}}}
-- values.yaml --
workloads:
`
	f := fixture{Containers: map[string]*corev1.ResourceRequirements{}}
	for i := range n {
		text += fmt.Sprintf("  w%d: {tag: x%s}\n", i, strings.Repeat(", resources: {requests: {cpu: 1m}}", i%2))
		want := &corev1.ResourceRequirements{}
		if err := yaml.Unmarshal(fmt.Appendf(nil, "requests: {cpu: %dm}", []int{1 + i, 2000}[i%2]), want); err != nil {
			t.Fatal(err)
		}
		f.Containers[fmt.Sprintf("w%d/app", i)] = want
	}
	return loadChart(t, txtar.Parse([]byte(text)), options), f
}

func TestRendersDoNotGrowWithWorkloads(t *testing.T) {
	renders := map[int]int{}
	for _, n := range []int{4, 40} { // a render names at most 20 keys that the schema refuses
		chart, f := fleet(t, n, render.Options{Progress: func(file string) {
			if file == "" {
				renders[n]++
			}
		}})
		result, _ := f.find(t, chart)
		if slices.ContainsFunc(result.Containers, func(o patch.Outcome) bool { return !o.Changed }) {
			t.Errorf("not all of %d workloads were patched: %v", n, result.Overlay)
		}
	}
	if renders[4] == 0 || renders[40] != renders[4] {
		t.Errorf("renders by number of workloads: %v", renders)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, n := range []int{3, 30, 300} {
		b.Run(fmt.Sprint(n, "workloads"), func(b *testing.B) {
			chart, f := fleet(b, n, render.Options{})
			for b.Loop() {
				f.find(b, chart)
			}
		})
	}
}

func TestFindRefusesWhatIsNotInTheRelease(t *testing.T) {
	chart, _ := fleet(t, 1, render.Options{})
	release := chart.Render()
	_, err := patch.Find(chart, release, patch.Request{Containers: []patch.ContainerWant{{Workload: release.Workloads[0].ObjectID, Container: "other"}}})
	if want := `the release has no container "other" in Deployment/w0`; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
