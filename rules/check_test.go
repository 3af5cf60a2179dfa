package rules_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func ExampleCheck() {
	chart, err := render.Load("../charts-testdata/rules/request-above-limit/bad", render.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, finding := range rules.Check(chart.Render(), rules.Facts{}) {
		fmt.Printf("%s:%d: %s[%s]: %s\n", filepath.Base(finding.Location.File), finding.Location.Line, finding.Severity, finding.Rule, finding.Message)
	}
	// Output:
	// values.yaml:2: warning[request-missing]: container app has no CPU request
	// values.yaml:3: error[request-above-limit]: memory request 512Mi is above its limit 256Mi
}

func TestOneFaultGivesOneFinding(t *testing.T) {
	for folder, want := range map[string]string{
		"hpa-request-missing/bad":              "hpa-request-missing memory-limit-missing",
		"quota-needs-resources/bad":            "quota-needs-resources",
		"limit-overcommit/good-slip":           "request-missing memory-limit-missing quantity-suspicious",
		"request-above-limit/bad-unit":         "request-missing request-above-limit",
		"limitrange-violated/bad-request-only": "request-missing limitrange-violated",
		"request-above-limit/bad-unset":        "request-above-limit request-above-limit",
		"values-schema/bad-misspelt":           "values-schema",
		"field-duplicate/bad-no-separator":     "field-duplicate",
		"memory-limit-missing/good-misspelt":   "field-unknown",
	} {
		count := map[string]int{}
		for _, finding := range readFixture(t, filepath.Join(fixturesRoot, folder)).lint(t) {
			count[finding.Rule]++
		}
		for rule := range strings.FieldsSeq(want) {
			count[rule]--
		}
		for rule, extra := range count {
			if extra != 0 {
				t.Errorf("%s: %+d findings of %s, want exactly: %s", folder, extra, rule, want)
			}
		}
	}
}

// manyWorkloads draws several findings from each of its copies.
const manyWorkloads = `
{{- range $i, $app := .Values.apps }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: app-{{ $i }}}
data: {JAVA_OPTS: -Xmx1g}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: app-{{ $i }}}
spec:
  replicas: 2
  selector: {matchLabels: {app: app-{{ $i }}}}
  template:
    metadata: {labels: {app: app-{{ $i }}}}
    spec:
      containers:
        - name: app
          image: app:1
          envFrom: [{configMapRef: {name: app-{{ $i }}}}]
          resources: {{- toYaml $app.resources | nindent 12 }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: app-{{ $i }}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: app-{{ $i }}}
  maxReplicas: 4
{{- end }}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: team}
spec: {hard: {limits.memory: 10Gi}}
`

// BenchmarkCheck shows that the time for each workload stays level as a release grows.
func BenchmarkCheck(b *testing.B) {
	dir := b.TempDir()
	for name, text := range map[string]string{
		"Chart.yaml":         "apiVersion: v2\nname: many\nversion: 0.1.0\n",
		"templates/all.yaml": manyWorkloads,
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	for _, copies := range []int{200, 2000} {
		b.Run(fmt.Sprint(copies), func(b *testing.B) {
			values := []byte("apps:\n")
			for i := range copies {
				values = fmt.Appendf(values, "  a%d: {resources: {limits: {memory: 1Gi}}}\n", i)
			}
			if err := os.WriteFile(filepath.Join(dir, "values.yaml"), values, 0o600); err != nil {
				b.Fatal(err)
			}
			chart, err := render.Load(dir, render.Options{})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				b.StopTimer()
				release := chart.Render() // anew each time, since a release keeps the origins that were asked for
				b.StartTimer()
				if findings := rules.Check(release, rules.Facts{}); len(findings) < copies {
					b.Fatalf("only %d findings", len(findings))
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*copies), "µs/workload")
		})
	}
}
