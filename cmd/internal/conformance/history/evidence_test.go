package history_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/recommend/history"
)

const (
	restartsMetric = "kube_pod_container_status_restarts_total"
	rollout        = start + 8*hour
	rollback       = start + 11*hour
)

func moment(seconds int64) time.Time { return time.Unix(seconds, 0).UTC() }

func (c cluster) fillEvidence() {
	c.fillRollouts()
	c.fillRestarts()
	c.fillCopies()
	c.fillSlowStart()
	for node := range 3 {
		for serial, scrapes := range []testenv.Scrapes{between(always.From, rollout), between(rollout, until)} {
			load := []float64{0.04, 0.05, 0.9}[node]
			c.steady(testenv.GeneratedName("agent-", 2*node+serial), scrapes, load, 1000*load, "node", fmt.Sprint("node-", node))
		}
	}

	cached := c.app(podOf("cached", 0))
	c.Container(cached, always, constant(0.1), func(at int64) float64 {
		if at == start+hour {
			return 3000 * mi
		}
		return 1000 * mi
	})
	c.Series("container_memory_rss", cached, between(start+7*hour, until), constant(100*mi))
	c.Series("container_memory_cache", cached, always, constant(1200*mi))

	for processor := range int64(4) {
		c.Series("container_cpu_usage_seconds_total", c.app(podOf("split", 0)).With("id", "/split", "cpu", fmt.Sprintf("cpu%02d", processor)),
			always, func(at int64) float64 { return float64(at-always.From) / 4 })
	}
	c.Series("container_memory_working_set_bytes", c.app(podOf("split", 0)), always, constant(100*mi))

	c.steady("any-name", always, 0.3, 300)
	c.state("kube_pod_owner", testenv.Labels{"pod": "any-name", "owner_kind": "replicaset", "owner_name": "lower-1"}, always, constant(1))
	c.state("kube_replicaset_owner", testenv.Labels{"replicaset": "lower-1", "owner_kind": "deployment", "owner_name": "lower"}, always, constant(1))
}

// fillRollouts has a Deployment that is resized and rolled back, and a StatefulSet that gets a new image.
func (c cluster) fillRollouts() {
	for i, run := range []struct {
		replicaSet     string
		from, to       int64
		cores, request float64
		pods           int
	}{
		{"web-5c6b7d8f9", always.From, rollout + 10*minute, 0.2, 1, 2},
		{"web" + revision, rollout, rollback + 10*minute, 0.4, 0.5, 2},
		{"web-5c6b7d8f9", rollback, until, 0.2, 1, 3},
	} {
		for serial := range run.pods {
			app, life := c.app(testenv.GeneratedName(run.replicaSet+"-", 3*i+serial)), between(run.from, run.to)
			c.Container(app.With("image", "web:"+run.replicaSet[4:6]), life, stepAt(run.from+2*minute+1, 2, run.cores), constant(run.cores*1000*mi))
			c.state("kube_pod_container_resource_requests", app.With("resource", "cpu"), life, constant(run.request))
			c.state(restartsMetric, app, life, constant(0))
		}
	}
	c.steady("db-0", between(always.From, rollout), 0.5, 100, "image", "db:1")
	c.steady("db-0", between(rollout, until), 0.5, 100, "image", "db:2")
}

// fillCopies has a canary that Flagger runs for an hour, and a workload that merely has a namesake.
func (c cluster) fillCopies() {
	c.steady(podOf("flagged", 0), between(rollout, rollout+hour), 0.1, 100)
	c.steady(podOf("namesake", 0), always, 0.1, 100)
	for _, name := range []string{"flagged-primary", "namesake-primary"} {
		c.steady(podOf(name, 0), always, 0.9, 900)
	}
}

// fillSlowStart has a pod that takes 20 minutes of two cores to get ready, across the end of a slice, and one that waited that long for a node.
func (c cluster) fillSlowStart() {
	const began, took = start + 12*hour - 15*minute, 20 * minute
	for name, created := range map[string]int64{"warming": began, "waited": began - took} {
		c.steady(podOf(name, 0), always, 0.2, 100)
		app, life := c.app(podOf(name, 1)).With("id", "/"+name), between(began, until)
		c.Container(app, life, stepAt(began+took+1, 2, 0.2), constant(100*mi))
		c.Series("container_start_time_seconds", app, life, constant(began))
		c.state("kube_pod_created", testenv.Labels{"pod": podOf(name, 1)}, life, constant(float64(created)))
		c.state("kube_pod_status_ready_time", testenv.Labels{"pod": podOf(name, 1)}, life, constant(float64(created+took)))
	}
}

func (c cluster) fillRestarts() {
	twice := func(at int64) float64 { return stepAt(start+hour, 5, 6)(at) + stepAt(start+13*hour, 0, 1)(at) }
	for _, name := range []string{"explained", "unexplained"} {
		c.steady(podOf(name, 0), always, 0.1, 100)
		c.state(restartsMetric, c.app(podOf(name, 0)), always, twice)
	}
	c.state("kube_pod_container_status_last_terminated_reason", c.app(podOf("explained", 0)).With("reason", "Error"), always, constant(1))

	// The first new instance is a restart, and the second a new pod of the same name.
	for i, from := range []int64{always.From, start + hour, start + 2*hour} {
		id := fmt.Sprintf("/kubepods/pod%032d/%d", i/2, i)
		c.steady("queue-0", between(from, []int64{start + hour, start + 2*hour, until}[i]), 0.1, 100, "id", id)
	}
	unnamed := c.app(podOf("unnamed", 0))
	c.Series("container_memory_working_set_bytes", unnamed, always, constant(100*mi))
	c.Series("container_cpu_usage_seconds_total", unnamed, always, func(at int64) float64 { return float64((at - always.From) % (10 * hour)) })
}

func testEvidence(t *testing.T, url string) {
	h := read(t, url, "evidence/Deployment/web", "evidence/StatefulSet/db", "evidence/DaemonSet/agent", "evidence/Deployment/cached",
		"evidence/Deployment/split", "evidence/Deployment/lower", "evidence/Deployment/explained", "evidence/Deployment/unexplained",
		"evidence/StatefulSet/queue", "evidence/Deployment/unnamed", "evidence/Deployment/web",
		"evidence/Deployment/flagged", "evidence/Deployment/namesake", "evidence/Deployment/warming", "evidence/Deployment/waited")
	if len(h.Missing) > 0 {
		t.Fatalf("no usage for %v", h.Missing)
	}
	containers := map[string]*history.Container{}
	for _, w := range h.Workloads {
		containers[w.Workload.Name] = &w.Containers[0]
	}
	t.Run("revisions", func(t *testing.T) { testRevisions(t, h, containers["web"], containers["db"]) })
	t.Run("warm-up", func(t *testing.T) { testWarmup(t, containers["web"]) })
	t.Run("restarts", func(t *testing.T) { testRestarts(t, containers) })
	t.Run("memory", func(t *testing.T) { testMemoryParts(t, h, containers["cached"]) })
	near(t, "the sum of four processors", containers["split"].CPUP95, 1)
	near(t, "the CPU of Flagger's copy", containers["flagged"].CPUP95, 0.9)
	near(t, "the CPU beside a namesake", containers["namesake"].CPUP95, 0.1)
	near(t, "the settled CPU of a slow starter", highest(containers["warming"].CPUSettled), 0.2)
	near(t, "the settled CPU of a pod that was ready at once", highest(containers["waited"].CPUSettled), 2)

	pods := containers["agent"].Pods
	if len(pods) != 3 || pods[2].Node != "node-2" || !pods[2].Start.Equal(moment(start)) || !pods[2].End.Equal(moment(until)) {
		t.Fatalf("want a replica for each node over the whole window, got %+v", pods)
	}
	near(t, "the quiet node's CPU", pods[0].CPUMean, 0.04)
	near(t, "the busy node's CPU", pods[2].CPUP95, 0.9)
	near(t, "the busy node's memory", pods[2].MemoryPeak, 900*mi)
}

func testRevisions(t *testing.T, h *history.History, web, db *history.Container) {
	want := []history.Revision{
		{ReplicaSet: "web-5c6b7d8f9", Image: "web:5c", Start: moment(start), End: moment(rollout + 10*minute)},
		{ReplicaSet: "web" + revision, Image: "web:7d", Start: moment(rollout), End: moment(rollback + 10*minute)},
		{ReplicaSet: "web-5c6b7d8f9", Image: "web:5c", Start: moment(rollback), End: moment(until)},
	}
	if diff := cmp.Diff(want, web.Revisions); diff != "" {
		t.Error(diff)
	}
	if running, _ := db.RunningRevision(); running != (history.Revision{Image: "db:2", Start: moment(rollout), End: moment(until)}) {
		t.Errorf("the StatefulSet runs %+v", running)
	}
	near(t, "the peak before the rollout", highest(web.MemoryPeak[:h.Slot(moment(rollout-minute))]), 200*mi)

	ran := web.Ran
	if ran == nil || ran.CPURequest != 1 || ran.Replicas != 3 || ran.Since.Sub(moment(rollback)).Abs() > time.Minute || ran.Before == nil || ran.Before.CPURequest != 0.5 {
		t.Errorf("ran %+v, want 3 replicas of 1 core since the rollback, after 500m", ran)
	}
	if db.Ran != nil {
		t.Errorf("ran %+v without kube-state-metrics", db.Ran)
	}
}

// testWarmup: two pods start beside pods at 0.2 cores and three beside pods at 0.4, each with 2 cores for two minutes.
func testWarmup(t *testing.T, web *history.Container) {
	near(t, "the warm-up of two new pods", at(web.CPUWarmup, rollout), 2*(2-0.2))
	near(t, "the warm-up of three", at(web.CPUWarmup, rollback+minute), 3*(2-0.4))
	near(t, "the warm-up later on", at(web.CPUWarmup, rollback+hour), 0)
	near(t, "the busiest settled replica", highest(web.CPUSettled), 0.4)
	near(t, "the cost of a start", web.WarmupWork, (2*(1.8*120+0.2*180)+3*1.6*120)/5)
}

func testRestarts(t *testing.T, containers map[string]*history.Container) {
	for name, want := range map[string]struct {
		restarts []time.Time
		visible  bool
	}{
		"web":         {nil, true},
		"explained":   {[]time.Time{moment(start + hour), moment(start + 13*hour)}, true},
		"unexplained": {[]time.Time{moment(start + hour), moment(start + 13*hour)}, false},
		"db":          {nil, false},
		"queue":       {[]time.Time{moment(start + hour)}, false},
		"unnamed":     {[]time.Time{moment(always.From + 10*hour)}, false},
	} {
		if c := containers[name]; !slices.Equal(c.Restarts, want.restarts) || c.KillsVisible != want.visible {
			t.Errorf("%s: restarts %v and kills visible %v, want %v", name, c.Restarts, c.KillsVisible, want)
		}
	}
}

func testMemoryParts(t *testing.T, h *history.History, cached *history.Container) {
	near(t, "the RSS", highest(cached.MemoryRSS), 100*mi)
	near(t, "the cache", highest(cached.MemoryCache), 1200*mi)
	if got := cached.Coverage(); got.CPU != 1 || got.Memory != 1 || math.Abs(got.RSS-0.5) > 0.02 || got.Throttling != 0 || got.Resources != 0 {
		t.Errorf("the coverage is %+v", got)
	}
	rest := h.Without(history.Stretch{From: moment(start + hour - minute), To: moment(start + hour)}).Workloads[3].Containers[0]
	near(t, "the peak without the spike", highest(rest.MemoryPeak), 1000*mi)
	near(t, "the pod's peak without it", rest.Pods[0].MemoryPeak, 1000*mi)
	near(t, "the peak of the history that it was taken from", cached.Pods[0].MemoryPeak, 3000*mi)
}
