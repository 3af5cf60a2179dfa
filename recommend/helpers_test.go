package recommend_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

const (
	mebibyte = 1 << 20
	days     = 3
	minutes  = days * 24 * 60
)

var start = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// deployment is a template with one container, called app. More is added to the pod's spec.
func deployment(name, resources, more string) string {
	return fmt.Sprintf(`---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s}
spec:
  selector: {matchLabels: {app: %[1]s}}
  template:
    metadata: {labels: {app: %[1]s}}
    spec:
      containers:
        - name: app
          image: app
          resources: %s
%s
`, name, resources, more)
}

func fromValues(key string) string { return "{{ toJson .Values." + key + " }}" }

func load(t testing.TB, values, templates string) *render.Chart {
	t.Helper()
	folder := t.TempDir()
	if err := os.Mkdir(filepath.Join(folder, "templates"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n", "values.yaml": values, "templates/all.yaml": templates} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	chart, err := render.Load(folder, render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if failures := chart.Render().Failures; len(failures) > 0 {
		t.Fatal(failures)
	}
	return chart
}

func series(value func(minute int) float64) history.Series {
	values := make(history.Series, minutes)
	for minute := range values {
		values[minute] = float32(value(minute))
	}
	return values
}

func level(value float64) history.Series { return series(func(int) float64 { return value }) }

// daily swings by half around a mean, with some noise.
func daily(mean, noise float64, seed uint64) history.Series {
	random := rand.New(rand.NewPCG(seed, 0))
	return series(func(minute int) float64 {
		return mean * (1 + 0.5*math.Sin(2*math.Pi*float64(minute)/1440)) * math.Exp(noise*random.NormFloat64())
	})
}

// spread is a container whose replicas share a demand evenly.
func spread(name string, demand, replicas history.Series, mebibytes float64) history.Container {
	c := history.Container{Name: name, Running: replicas, CPUTotal: demand}
	c.CPUBusiest = series(func(minute int) float64 { return float64(demand[minute] / replicas[minute]) })
	c.MemoryPeak = series(func(minute int) float64 { return float64(0*demand[minute]) + mebibytes*mebibyte })
	c.CPUP95 = stats.Sorted(c.CPUBusiest).Quantile(0.95)
	return c
}

// steady is one replica at one level.
func steady(name string, cores, mebibytes float64) history.Container {
	return spread(name, level(cores), level(1), mebibytes)
}

// during is a steady container that ran only in some minutes.
func during(cores, mebibytes float64, runs func(minute int) bool) history.Container {
	replicas := series(func(minute int) float64 {
		if runs(minute) {
			return 1
		}
		return math.NaN()
	})
	return spread("app", series(func(minute int) float64 { return cores * float64(replicas[minute]) }), replicas, mebibytes)
}

func used(kind, name string, containers ...history.Container) history.Workload {
	return history.Workload{Target: history.Target{Workload: render.ObjectID{Kind: kind, Namespace: "default", Name: name}}, Containers: containers}
}

func pastOf(workloads ...history.Workload) *history.History {
	return &history.History{Start: start, End: start.Add(minutes * time.Minute), Step: time.Minute, Workloads: workloads}
}

func webUsed(containers ...history.Container) *history.History {
	return pastOf(used("Deployment", "web", containers...))
}

func withCluster(t *testing.T, objects string) recommend.Options {
	t.Helper()
	var options recommend.Options
	options.Facts.Cluster = &capacity.Cluster{}
	if err := options.Facts.Cluster.Add("cluster.yaml", []byte(objects)); err != nil {
		t.Fatal(err)
	}
	return options
}

func advise(t testing.TB, chart *render.Chart, past *history.History, options recommend.Options) *recommend.Report {
	t.Helper()
	report, err := recommend.Recommend(chart, chart.Render(), past, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// summary is a row's status and proposal, as "change CPU request/limit memory request/limit".
func summary(row recommend.Container) string {
	if row.Proposed == nil {
		return string(row.Status)
	}
	pair := func(name corev1.ResourceName) string {
		request, limit := row.Proposed.Requests[name], row.Proposed.Limits[name]
		return request.String() + "/" + limit.String()
	}
	return fmt.Sprintf("%s %s %s", row.Status, pair(corev1.ResourceCPU), pair(corev1.ResourceMemory))
}

func wantRows(t *testing.T, report *recommend.Report, want ...string) {
	t.Helper()
	var got []string
	for _, row := range report.Containers {
		got = append(got, summary(row))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
		for _, row := range report.Containers {
			t.Log(row.Reasons, row.Notes, row.TemplateEdit)
		}
	}
}

func wantSaid(t *testing.T, row recommend.Row, text string) {
	t.Helper()
	if said := fmt.Sprint(row.Reasons, row.Notes, row.TemplateEdit); !strings.Contains(said, text) {
		t.Errorf("%s does not say %q: %s", row.ObjectID, text, said)
	}
}
