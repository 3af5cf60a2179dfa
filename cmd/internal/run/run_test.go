package run

import (
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/recommend"
)

func start(t *testing.T, query estate.Query, files string, uses ...string) *Runner {
	t.Helper()
	testenv.EnterFiles(t, testenv.WebChart+files)
	if len(uses) > 0 {
		if err := testenv.WriteSteadyRecording("usage.history", uses...); err != nil {
			t.Fatal(err)
		}
		query.History.Given.Recording = "usage.history"
	}
	r, err := Start(t.Context(), query, Options{Notice: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

const faulty = `
-- broken.yaml --
resources: [
-- apps.yaml --
apps: {mail: }
-- .chartfit.yaml --
releases:
  - {name: cart, chart: web}
  - {name: syntax, chart: web, values: [broken.yaml]}
  - {name: file, chart: web, values: [absent.yaml]}
  - {name: chart, chart: absent}
  - {name: typo, chart: web, values: [{file: apps.yaml, at: apps.mial}]}
  - {name: mail, chart: web, values: [{file: apps.yaml, at: apps.mail}, {file: apps.yaml, at: apps.other, optional: true}]}
`

func TestAReleaseThatFailsStopsNoOther(t *testing.T) {
	r := start(t, estate.Query{}, faulty, "default/cart=0.1,100", "default/mail=0.1,100")
	result, err := r.Lint()
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"syntax": "not valid YAML", "file": "absent.yaml", "chart": "no chart at absent", "typo": "apps.yaml has no apps.mial"}
	for _, f := range result.Findings {
		if name := f.Releases[0].Name; f.Severity == "error" && strings.Contains(f.Message, want[name]) && want[name] != "" {
			delete(want, name)
		} else if f.Severity == "error" {
			t.Errorf("%s: %s", name, f.Message)
		}
	}
	if len(want) > 0 {
		t.Errorf("no error names %v", want)
	}
	advised, failed, err := r.Recommend()
	if err != nil || len(advised) != 2 || len(failed) != 4 {
		t.Errorf("%d have advice and %d failed: %v", len(advised), len(failed), err)
	}
}

const twoClusters = `
-- .chartfit.yaml --
releases:
  - {name: cart, chart: web, environment: prod}
  - {name: cart, chart: web, environment: staging}
`

func TestOneHistoryDoesNotServeTwoEnvironments(t *testing.T) {
	stagingFails := strings.Replace(twoClusters, "staging}", "staging, values: [{inline: {replicas: '['}}]}", 1)
	for _, files := range []string{twoClusters, stagingFails} {
		_, _, err := start(t, estate.Query{}, files, "default/cart=0.01,100").Recommend()
		if err == nil || !strings.Contains(err.Error(), "cannot tell whose it is") {
			t.Errorf("got %v with%s", err, files)
		}
	}
}

func TestEachEnvironmentHasItsPartOfARecording(t *testing.T) {
	advised, _, err := start(t, estate.Query{}, twoClusters, "prod:default/cart=0.8,900", "staging:default/cart=0.01,100").Recommend()
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []int64{900 << 20, 100 << 20} {
		if got := advised[i].Report.Containers[0].Usage.MemoryPeak; got != want {
			t.Errorf("%s has a peak of %d", advised[i].Release, got)
		}
	}
	_, _, err = start(t, estate.Query{Environments: []string{"prod"}}, twoClusters, "staging:default/cart=0.01,100").Recommend()
	if err == nil || !strings.Contains(err.Error(), `none of the environment "prod"`) {
		t.Errorf("got %v", err)
	}
}

func TestThePatchHeedsTheConfiguredRules(t *testing.T) {
	const cluster = `
-- cluster.yaml --
apiVersion: v1
kind: Node
metadata: {name: a}
status: {allocatable: {cpu: "3", memory: 64Gi, pods: "110"}, conditions: [{type: Ready, status: "True"}]}
-- .chartfit.yaml --
releases: [{name: cart, chart: web, cluster: [cluster.yaml]}]
`
	for level, fits := range map[string]bool{"warning": false, "error": true} {
		advised, _, err := start(t, estate.Query{}, cluster+"rules: {cluster-full: "+level+"}\n", "default/cart=2,900").Recommend()
		if err != nil {
			t.Fatal(err)
		}
		row := advised[0].Report.Containers[0]
		if got := row.Status != recommend.Change || row.Proposed.Requests.Cpu().MilliValue() <= 1500; got != fits {
			t.Errorf("with cluster-full as %s, it proposes %v", level, row.Proposed)
		}
	}
}
