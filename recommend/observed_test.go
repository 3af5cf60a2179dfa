package recommend_test

import (
	"math"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func TestAnInjectedSidecarCountsAgainstTheQuota(t *testing.T) {
	release, err := render.Manifests("all.yaml", []byte(`
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  template: {spec: {containers: [{name: app, resources: {requests: {cpu: 500m}}}]}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: 1100m}}}
`), render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	gap := float32(math.NaN())
	container := func(name string, running ...float32) history.Container {
		return history.Container{Name: name, Running: running, CPUTotal: history.Series{0.2, 0.6, 0.2, gap}, CPURequest: history.Series{0.05, 0.1, gap, gap}}
	}
	usage := &history.History{Workloads: []history.Workload{{
		Target: history.Targets(release)[0],
		Containers: []history.Container{
			container("app", 2, 3, 2, gap), container("proxy", 2, 3, 2, gap),
			{Name: "proxy-init", Running: history.Series{gap, 0.1, 0.1, gap}}, {Name: "removed", Running: history.Series{2, 3, gap, gap}},
		},
	}}}

	observed := recommend.Observe(release, usage)
	if got := observed[0]; len(got.Injected) != 1 || got.Replicas != 3 || math.Abs(got.CPU-0.4) > 1e-6 {
		t.Errorf("got %+v, want the proxy alone, and 3 pods of 0.4 cores at the busiest", got)
	}
	exceeded := func(facts rules.Facts) string {
		for _, finding := range rules.Check(release, facts) {
			if finding.Rule == "quota-exceeded" {
				return finding.Message
			}
		}
		return ""
	}
	if got := exceeded(rules.Facts{}); got != "" {
		t.Errorf("without history: %s", got)
	}
	if got := exceeded(rules.Facts{Observed: observed}); !strings.Contains(got, "needs 1.2 of requests.cpu") {
		t.Errorf("with history: %q", got)
	}
}
