package history_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

var window = history.Options{Window: (until - start) * time.Second, Until: time.Unix(until, 0)}

func TestPrometheus(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	testenv.WriteBlocks(t, data, fillCluster)
	store := testenv.ServeBlocks(t, data)
	testStore(t, store.URL)
	t.Run("a selector with dots", func(t *testing.T) { testDottedSelector(t, store.URL) })
	t.Run("commands", func(t *testing.T) { testCommands(t, store.URL) })
	t.Run("a fault is never no data", func(t *testing.T) { testEveryQueryCounts(t, store.URL) })
	t.Run("queries do not grow with pods", func(t *testing.T) { testQueryCount(t, store.URL) })
	whole := readBusy(t, store.URL)
	store.Stop()
	t.Run("split at a limit", func(t *testing.T) {
		testSplitting(t, testenv.ServeBlocks(t, data, "--query.max-samples=3500").URL, whole)
	})
}

func TestVictoriaMetrics(t *testing.T) {
	t.Parallel()
	store := testenv.VictoriaMetrics(t, func(m *testenv.Metrics) { fillCluster(m); fillCollectors(m, dotted) })
	testStore(t, store.URL)
	t.Run("OpenTelemetry with dots", func(t *testing.T) { testCollectors(t, store.URL, dotted) })
	t.Run("split at a limit", func(t *testing.T) {
		limited := testenv.VictoriaMetrics(t, fillCluster, "-search.maxPointsPerTimeseries=60")
		testSplitting(t, limited.URL, readBusy(t, store.URL))
	})
	t.Run("an answer that fails part-way", func(t *testing.T) { testPartWay(t) })
}

func testStore(t *testing.T, url string) {
	t.Run("usage", func(t *testing.T) { testUsage(t, url) })
	t.Run("start-up", func(t *testing.T) { testStartup(t, url) })
	t.Run("state", func(t *testing.T) { testState(t, url) })
	t.Run("OOM kills", func(t *testing.T) { testKills(t, url) })
	t.Run("evidence", func(t *testing.T) { testEvidence(t, url) })
	t.Run("clusters", func(t *testing.T) { testClusters(t, url) })
	t.Run("OpenTelemetry", func(t *testing.T) { testCollectors(t, url, underscored) })
	t.Run("doctor", func(t *testing.T) { testDoctor(t, url) })
	t.Run("no data", func(t *testing.T) { testNoData(t, url) })
}

// targets takes namespace/Kind/name. Each has an autoscaler of its own name.
func targets(names ...string) []history.Target {
	var all []history.Target
	for _, name := range names {
		parts := strings.SplitN(name, "/", 3)
		id := render.ObjectID{Namespace: parts[0], Kind: parts[1], Name: parts[2]}
		all = append(all, history.Target{Workload: id, Controller: id, HPAName: id.Name})
	}
	return all
}

func read(t testing.TB, url string, names ...string) *history.History {
	t.Helper()
	h, err := history.Read(t.Context(), history.Server{URL: url}, targets(names...), window)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func readOne(t *testing.T, url, name string) history.Workload {
	t.Helper()
	h := read(t, url, name)
	if len(h.Workloads) != 1 {
		t.Fatalf("%s has no usage", name)
	}
	return h.Workloads[0]
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 0.01*want) {
		t.Errorf("%s is %.4g, want %.4g", what, got, want)
	}
}

// present are a series' values without its gaps.
func present(series history.Series) (values []float64) {
	for _, value := range series {
		if !math.IsNaN(float64(value)) {
			values = append(values, float64(value))
		}
	}
	return values
}

func highest(series history.Series) float64 { return slices.Max(append(present(series), 0)) }

func sum(series history.Series) (total float64) {
	for _, value := range present(series) {
		total += value
	}
	return total
}

func at(series history.Series, moment int64) float64 {
	if series == nil {
		return math.NaN()
	}
	return float64(series[(moment-start)/minute])
}

func testUsage(t *testing.T, url string) {
	const all = (until - start) / minute
	for name, want := range map[string]struct {
		p95, mebibytes, podMinutes, coreMinutes float64
		runs                                    int
	}{
		"bare/Deployment/api":         {0.2, 200, all, 0.2 * all, 0},
		"bare/Deployment/api-worker":  {2, 2000, all, 2 * all, 0},
		"bare/DaemonSet/api-db":       {3, 3000, all, 3 * all, 0},
		"bare/Deployment/" + longName: {0.4, 400, all, 0.4 * all, 0},
		"bare/StatefulSet/db":         {0.5, 150, 2 * all, 0.75 * all, 0},
		"bare/Deployment/doubled":     {0.2, 100, all, 0.2 * all, 0},
		"bare/Deployment/restarted":   {0.5, 500, all, 0.5 * all, 0},
		"bare/Deployment/turns":       {0.5, 100, all - 1, 0.5 * (all - 1), 0},
		"bare/Deployment/rolled":      {0.3, 700, all, 0.3 * all, 0},
		"bare/Deployment/gappy":       {0.1, 100, all / 2, 0.1 * all / 2, 0},
		"bare/CronJob/short":          {1, 400, 14, 14, 14},
		"bare/CronJob/once":           {0.75, 50, 14.0 / 3, 14.0 / 4, 14},
		"bare/Job/migrate":            {0.5, 80, 15, 7.5, 2},
		"sparse/Deployment/slow":      {0.4, 300, all, 0.4 * all, 0},
		"dense/Deployment/spiky":      {0.1, 900, 180, 18 + 1.9*50/60, 0},
		"owned/Rollout/canary":        {0.3, 300, all, 0.3 * all, 0},
		"owned/Deployment/adopter":    {0.3, 300, all, 0.3 * all, 0},
		"owned/Deployment/halved":     {0.3, 300, all, 0.3 * all, 0},
		"owned/PodSet/broker":         {0.3, 300, all, 0.3 * all, 0},
		"owned/Pod/alone":             {0.3, 300, all, 0.3 * all, 0},
		"owned/CronJob/nightly":       {1, 100, 60, 60, 3},
	} {
		t.Run(name, func(t *testing.T) {
			workload := readOne(t, url, name)
			c := workload.Containers[0]
			near(t, "the CPU p95", c.CPUP95, want.p95)
			near(t, "the memory peak", highest(c.MemoryPeak)/mi, want.mebibytes)
			near(t, "the running time", sum(c.Running), want.podMinutes)
			near(t, "the CPU time", sum(c.CPUTotal), want.coreMinutes)
			near(t, "the number of runs", float64(workload.Runs), float64(want.runs))
			if want.podMinutes >= all-1 {
				near(t, "the busiest replica's rate", highest(c.CPUBusiest), want.p95)
				near(t, "the minutes with memory", float64(len(present(c.MemoryPeak))), all)
			}
		})
	}
	if containers := readOne(t, url, "bare/StatefulSet/db").Containers; len(containers) != 2 || containers[1].Name != "mesh-proxy" {
		t.Errorf("found %d containers, want app and the injected mesh-proxy", len(containers))
	}
	if containers := readOne(t, url, "bare/Deployment/doubled").Containers; len(containers) != 1 {
		t.Errorf("found %d containers: the pod's cgroup and its pause container are none", len(containers))
	}
	near(t, "the coverage around a gap", read(t, url, "bare/Deployment/gappy").Coverage(), 0.5)
}

func testStartup(t *testing.T, url string) {
	for name, want := range map[string]float64{
		"dense/Deployment/spiky": 2, "bare/CronJob/once": 0.75, "bare/Deployment/api": 0, "bare/Deployment/gappy": 0,
	} {
		near(t, name+"'s start-up CPU", readOne(t, url, name).Containers[0].StartupCPU, want)
	}
	near(t, "the start-up delay", readOne(t, url, "state/Deployment/web").StartupDelay.Seconds(), 42)
}

func testState(t *testing.T, url string) {
	const early, late = start + 10*minute, start + 13*hour
	web := readOne(t, url, "state/Deployment/web")
	app, proxy := web.Containers[0], web.Containers[1]
	near(t, "the request while a larger pod ran", at(app.CPURequest, early), 4)
	near(t, "the request after it finished", at(app.CPURequest, late), 0.125)
	near(t, "the CPU limit", at(app.CPULimit, late), 0.25)
	near(t, "the sidecar's request", at(proxy.MemoryRequest, late), 64*mi)
	near(t, "the throttled share", at(app.Throttled, late), 0.7)
	near(t, "the minutes with throttling", float64(len(present(app.Throttled))), (until-start)/minute)
	near(t, "the early replicas", at(web.Replicas, early), 2)
	near(t, "the late replicas", at(web.Replicas, late), 5)
	near(t, "the maximum", at(web.MaxReplicas, late), 5)
	if app.MemoryLimit != nil || proxy.Throttled != nil {
		t.Error("found a limit or throttling where there is none")
	}

	old := readOne(t, url, "state/Deployment/old")
	if old.Containers[0].Throttled != nil {
		t.Error("periods without a count of the throttled ones pass for no throttling")
	}
	near(t, "v1's request", at(old.Containers[0].CPURequest, late), 0.5)
	near(t, "v1's limit", at(old.Containers[0].MemoryLimit, late), 512*mi)
	near(t, "v1's replicas", at(old.Replicas, late), 3)
}

func testKills(t *testing.T, url string) {
	kill := func(hours int64, mebibytes float64) history.OOMKill {
		return history.OOMKill{Time: time.Unix(start+hours*hour, 0).UTC(), Limit: mebibytes * mi}
	}
	for name, want := range map[string][]history.OOMKill{
		"state/StatefulSet/cache": {kill(1, 256), kill(3, 256)},
		"state/Deployment/old":    {kill(4, 512)},
		"state/Job/import":        {kill(6, 128)},
		"state/Deployment/stale":  nil,
	} {
		if got := readOne(t, url, name).Containers[0].OOMKills; !slices.Equal(got, want) {
			t.Errorf("%s: got kills %v, want %v", name, got, want)
		}
	}
}

func testClusters(t *testing.T, url string) {
	for _, test := range []struct {
		target, selector, refusal string
		cores                     float64
	}{
		{target: "fleet/Deployment/web", refusal: `cluster is "prod", "staging"`},
		{target: "fleet/Deployment/hub", refusal: `cluster is "", "spoke"`},
		{target: "fleet/StatefulSet/db", refusal: "these labels differ: site"},
		{target: "fleet/StatefulSet/idless", refusal: "these labels differ: site"},
		{target: "fleet/Deployment/zoned", refusal: `location is "us-east1", "us-west1"`},
		{target: "fleet/Deployment/web", selector: "cluster=staging", cores: 2},
		{target: "fleet/Deployment/web", selector: `{cluster=~"prod|staging"}`, cores: 3},
		{target: "fleet/StatefulSet/db", selector: "site='east'", cores: 1},
	} {
		options := window
		options.Selector = test.selector
		h, err := history.Read(t.Context(), history.Server{URL: url}, targets(test.target), options)
		switch {
		case test.refusal != "" && (err == nil || !strings.Contains(err.Error(), test.refusal)):
			t.Errorf("%s: got %v, want a refusal with %q", test.target, err, test.refusal)
		case test.refusal == "" && err != nil:
			t.Errorf("%s: %v", test.selector, err)
		case test.refusal == "":
			near(t, "the demand with "+test.selector, highest(h.Workloads[0].Containers[0].CPUTotal), test.cores)
		}
	}
}

func testNoData(t *testing.T, url string) {
	for name, want := range map[string]string{
		"bare/Deployment/shop-worker":         "There is usage for Deployment/api-worker, ",
		"default/Deployment/slow":             "There is usage for Deployment/slow in namespace sparse. Check --namespace.",
		"default/Deployment/unheard-of":       "There is usage in these namespaces: bare, clinic, dense, evidence, fleet, owned, sparse, state.",
		"owned/Deployment/canary":             "There is usage for Rollout/canary, ",
		`bare/Deployment/.*`:                  "Found no usage for pods of Deployment/.* in namespace bare from 2026-01-14T10:00:00Z to 2026-01-15T00:00:00Z.",
		`bare"} or up{a="\/Deployment/api`:    "There is usage for Deployment/api in namespace bare",
		`bare/Deployment/api|"}) or vector(1`: "Found no usage",
	} {
		h := read(t, url, name)
		if len(h.Workloads) > 0 || len(h.Missing) != 1 {
			t.Errorf("%s: found usage", name)
		} else if got := h.Explain(h.Missing[0]); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q in it", name, got, want)
		}
	}
}
