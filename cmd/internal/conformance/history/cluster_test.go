// Package history_test reads made-up cluster metrics from a real Prometheus and a real VictoriaMetrics.
package history_test

import (
	"fmt"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

const (
	minute = 60
	hour   = 60 * minute
	mi     = 1 << 20

	// The window holds more than one of the reader's slices.
	until = 1768435200 // 2026-01-15T00:00:00Z
	start = until - 14*hour

	revision = "-7d9f8b6c5d"
)

var (
	constant = testenv.Constant
	always   = testenv.Scrapes{From: start - 20*minute, To: until, Every: minute}
	longName = "a-name-of-such-length-that-its-pods-lose-part-of-the-hash"[:53]
)

func between(from, to int64) testenv.Scrapes {
	return testenv.Scrapes{From: from, To: to, Every: minute}
}

func stepAt(moment int64, before, after float64) func(int64) float64 {
	return func(at int64) float64 {
		if at < moment {
			return before
		}
		return after
	}
}

// cluster writes one namespace's metrics.
type cluster struct {
	*testenv.Metrics
	namespace string
}

func (c cluster) app(pod string) testenv.Labels {
	return testenv.Labels{"namespace": c.namespace, "pod": pod, "container": "app"}
}

// podOf names a Deployment's pod.
func podOf(deployment string, serial int) string {
	return testenv.GeneratedName(deployment+revision+"-", serial)
}

func (c cluster) steady(pod string, scrapes testenv.Scrapes, cores, mebibytes float64, labels ...string) {
	c.Container(c.app(pod).With("job", "kubelet").With(labels...), scrapes, constant(cores), constant(mebibytes*mi))
}

// state writes a series as two replicas of kube-state-metrics do.
func (c cluster) state(metric string, labels testenv.Labels, scrapes testenv.Scrapes, value func(int64) float64) {
	for i, instance := range []string{"a", "b"} {
		shifted := testenv.Scrapes{From: scrapes.From + int64(17*i), To: scrapes.To, Every: scrapes.Every}
		c.Series(metric, labels.With("namespace", c.namespace, "instance", instance), shifted, value)
	}
}

// own writes a chain of owners, from a pod upwards. Each link is Kind/name.
func (c cluster) own(scrapes testenv.Scrapes, chain ...string) {
	scrapes.Every = 5 * minute
	for i := 1; i < len(chain); i++ {
		kind, name, _ := strings.Cut(chain[i-1], "/")
		ownerKind, ownerName, _ := strings.Cut(chain[i], "/")
		label := map[string]string{"Pod": "pod", "ReplicaSet": "replicaset", "Job": "job_name"}[kind]
		c.state("kube_"+strings.ToLower(kind)+"_owner",
			testenv.Labels{label: name, "owner_kind": ownerKind, "owner_name": ownerName, "owner_is_controller": "true"}, scrapes, constant(1))
	}
}

func fillCluster(m *testenv.Metrics) {
	cluster{m, "bare"}.fillWithoutState()
	cluster{m, "sparse"}.steady(podOf("slow", 0), testenv.Scrapes{From: start - 7*minute - 11, To: until, Every: 5 * minute}, 0.4, 300)
	cluster{m, "dense"}.fillDense()
	cluster{m, "owned"}.fillOwners()
	cluster{m, "state"}.fillSettings()
	cluster{m, "state"}.fillKills()
	cluster{m, "evidence"}.fillEvidence()
	cluster{m, "fleet"}.fillFleet()
	fillCollectors(m, underscored)
	fillClinic(m)
}

func (c cluster) fillWithoutState() {
	c.steady(podOf("api", 0), always, 0.2, 200)
	c.steady(podOf("api-worker", 0), always, 2, 2000)
	c.steady(testenv.GeneratedName("api-db-", 0), always, 3, 3000)
	c.steady(podOf(longName, 0), always, 0.4, 400)
	c.steady("db-0", always, 0.5, 100)
	c.steady("db-1", always, 0.25, 150)
	c.steady("db-0", always, 0.05, 60, "container", "mesh-proxy")

	doubled := podOf("doubled", 0)
	for i, job := range []string{"kubelet", "cadvisor"} {
		scrapes := between(always.From+int64(7*i), until)
		c.steady(doubled, scrapes, 0.2, 100, "job", job, "id", "/pod/app")
		c.steady(doubled, scrapes, 0.21, 101, "job", job, "id", "/pod", "container", "")
		c.steady(doubled, scrapes, 0.01, 1, "job", job, "id", "/pod/pause", "container", "POD")
	}
	c.steady(doubled, always, 0, 1, "id", "/pod/leaked")
	c.steady(doubled, always, 0.2, 100, "job", "kubelet-resource", "id", "")

	for from := int64(start + 5); from < until; from += 2 * hour {
		// The stopped instance is still listed for four minutes.
		c.Container(c.app(podOf("restarted", 0)), between(from, min(from+2*hour+4*minute, until)),
			stepAt(from+2*hour+1, 0.5, 0), constant(500*mi))
	}
	// Without ids, the stopped instance and its successor take turns in one series.
	c.Series("container_memory_working_set_bytes", c.app(podOf("turns", 0)), always, constant(100*mi))
	c.Series("container_cpu_usage_seconds_total", c.app(podOf("turns", 0)), always, func(at int64) float64 {
		if restart := int64(start + hour); at > restart && at != restart+2*minute {
			return 0.5 * float64(at-restart)
		}
		return 0.5 * float64(min(at, start+hour)-always.From)
	})
	c.steady(testenv.GeneratedName("rolled-5c6b7d8f9-", 0), between(always.From, start+3*hour), 0.3, 700)
	c.steady(podOf("rolled", 0), between(start+3*hour, until), 0.3, 650)

	c.steady(podOf("gappy", 0), between(always.From, start+2*hour), 0.1, 100)
	c.Series("container_cpu_usage_seconds_total", c.app(podOf("gappy", 1)), between(start+9*hour, until),
		func(at int64) float64 { return 1e5 + 0.1*float64(at-start) })
	c.Series("container_memory_working_set_bytes", c.app(podOf("gappy", 1)), between(start+9*hour, until), constant(100*mi))

	for run := int64(start); run < until; run += hour {
		c.steady(testenv.GeneratedName(fmt.Sprintf("short-%d-", run/minute), 0), between(run+13, run+73), 1, 400)

		once := c.app(testenv.GeneratedName(fmt.Sprintf("once-%d-", run/minute), 0)).With("id", fmt.Sprint("/", run))
		c.Series("container_start_time_seconds", once, between(run+30, run+30), constant(float64(run+10)))
		c.Series("container_cpu_usage_seconds_total", once, between(run+30, run+30), constant(15))
		c.Series("container_memory_working_set_bytes", once, between(run+30, run+30), constant(50*mi))
	}
	for i, run := range []int64{start + hour, start + hour, start + 5*hour} {
		c.steady(testenv.GeneratedName("migrate-", i), between(run, run+5*minute), 0.5, 80)
	}
}

func (c cluster) fillDense() {
	c.Container(c.app(podOf("spiky", 0)), testenv.Scrapes{From: start + 11*hour + 3, To: until, Every: 10},
		stepAt(start+11*hour+minute, 2, 0.1), func(at int64) float64 {
			if at == start+12*hour+23 {
				return 900 * mi
			}
			return 200 * mi
		})
}

func (c cluster) fillOwners() {
	for pod, owners := range map[string][]string{
		podOf("canary", 0): {"ReplicaSet/canary" + revision, "Rollout/canary"},
		"odd-name":         {"ReplicaSet/any-name", "Deployment/adopter"},
		podOf("halved", 0): {"ReplicaSet/halved" + revision},
		"broker-kafka-0":   {"PodSet/broker"},
		"alone":            {"<none>/<none>"},
	} {
		c.steady(pod, always, 0.3, 300)
		c.own(always, append([]string{"Pod/" + pod}, owners...)...)
	}
	impostor := podOf("halved", 1)
	c.steady(impostor, always, 5, 5000)
	c.own(always, "Pod/"+impostor, "DaemonSet/halved"+revision)
	for run := range int64(3) {
		job, scrapes := fmt.Sprint("by-hand-", run), between(start+(run+1)*hour, start+(run+1)*hour+10*minute)
		for serial := range 2 {
			c.steady(testenv.GeneratedName(job+"-", serial), scrapes, 1, 100)
			c.own(scrapes, "Pod/"+testenv.GeneratedName(job+"-", serial), "Job/"+job)
		}
		c.own(scrapes, "Job/"+job, "CronJob/nightly")
	}
}

func (c cluster) fillSettings() {
	setting := func(labels testenv.Labels, metric, resource string, value float64) {
		c.state(metric, labels.With("resource", resource), always, constant(value))
	}
	web := c.app(podOf("web", 0))
	c.steady(web["pod"], always, 0.19, 100)
	c.steady(web["pod"], always, 0.05, 60, "container", "proxy")
	setting(web, "kube_pod_container_resource_requests", "cpu", 0.125)
	setting(web, "kube_pod_container_resource_limits", "cpu", 0.25)
	setting(web.With("container", "proxy"), "kube_pod_init_container_resource_requests", "memory", 64*mi)
	for metric, perSecond := range map[string]float64{"container_cpu_cfs_periods_total": 10, "container_cpu_cfs_throttled_periods_total": 7} {
		for _, job := range []string{"kubelet", "cadvisor"} {
			c.Series(metric, web.With("job", job), always, func(at int64) float64 { return perSecond * float64(at-always.From) })
		}
	}
	c.state("kube_pod_created", testenv.Labels{"pod": web["pod"]}, always, constant(start-hour))
	c.state("kube_pod_status_ready_time", testenv.Labels{"pod": web["pod"]}, always, constant(start-hour+42))
	c.state("kube_horizontalpodautoscaler_status_current_replicas", testenv.Labels{"horizontalpodautoscaler": "web"}, always, stepAt(start+hour, 2, 5))
	c.state("kube_horizontalpodautoscaler_spec_max_replicas", testenv.Labels{"horizontalpodautoscaler": "web"}, always, constant(5))

	finished := c.app(podOf("web", 1))
	c.steady(finished["pod"], between(always.From, start+hour), 0.19, 100)
	setting(finished, "kube_pod_container_resource_requests", "cpu", 4)

	old := c.app(podOf("old", 0))
	c.steady(old["pod"], always, 0.1, 100)
	setting(old, "kube_pod_container_resource_requests_cpu_cores", "", 0.5)
	setting(old, "kube_pod_container_resource_limits_memory_bytes", "", 512*mi)
	c.Series("container_cpu_cfs_periods_total", old, always, func(at int64) float64 { return 10 * float64(at-always.From) })
	c.state("kube_hpa_status_current_replicas", testenv.Labels{"hpa": "old"}, always, constant(3))
	c.state("kube_pod_container_status_last_terminated_reason", old.With("reason", "OOMKilled"), always, stepAt(start+4*hour, 0, 1))
	c.state("kube_pod_container_status_restarts_total", old, always, stepAt(start+4*hour, 0, 1))
}

func (c cluster) fillKills() {
	const (
		restarts = "kube_pod_container_status_restarts_total"
		reason   = "kube_pod_container_status_last_terminated_reason"
		limits   = "kube_pod_container_resource_limits"
	)
	// Killed twice and then crashed; then made anew under the same name, with a higher limit.
	c.steady("cache-0", always, 0.1, 200)
	first, replaced := c.app("cache-0").With("uid", "1"), int64(start+3*hour+10*minute)
	c.state(restarts, first, between(always.From, replaced), func(at int64) float64 {
		return stepAt(start+hour, 0, 1)(at) + stepAt(start+3*hour, 0, 1)(at) + stepAt(start+3*hour+4*minute, 0, 1)(at)
	})
	c.state(reason, first.With("reason", "OOMKilled"), between(start+hour, start+3*hour+4*minute-1), constant(1))
	c.state(limits, first.With("resource", "memory"), between(always.From, replaced), constant(256*mi))
	c.state(limits, first.With("resource", "memory", "uid", "2"), between(replaced, until), constant(512*mi))

	stale := c.app(podOf("stale", 0))
	c.steady(stale["pod"], always, 0.1, 200)
	c.state(restarts, stale, always, constant(3))
	c.state(reason, stale.With("reason", "OOMKilled"), always, constant(1))

	// Its second pod is killed before cAdvisor sees it, and never restarts.
	c.steady(testenv.GeneratedName("import-", 0), between(start+hour, start+2*hour), 1, 100)
	unseen, listed := c.app(testenv.GeneratedName("import-", 1)), between(start+6*hour, until)
	c.own(listed, "Pod/"+unseen["pod"], "Job/import")
	c.state("kube_pod_container_status_terminated_reason", unseen.With("reason", "OOMKilled"), listed, constant(1))
	c.state(limits, unseen.With("resource", "memory"), listed, constant(128*mi))
}

func (c cluster) fillFleet() {
	recent := between(until-hour, until)
	c.steady(podOf("web", 0), recent, 1, 100, "cluster", "prod")
	c.steady(podOf("web", 1), recent, 2, 200, "cluster", "staging")
	c.steady(podOf("hub", 0), recent, 1, 100)
	c.steady(podOf("hub", 1), recent, 1, 100, "cluster", "spoke")
	c.steady("db-0", recent, 1, 100, "site", "east")
	c.steady("db-0", recent, 2, 200, "site", "west")
	c.steady(podOf("zoned", 0), recent, 1, 100, "cluster", "prod", "location", "us-east1")
	c.steady(podOf("zoned", 1), recent, 1, 100, "cluster", "prod", "location", "us-west1")
	c.steady("idless-0", recent, 1, 100, "id", "", "site", "east")
	c.steady("idless-0", between(until-9*hour, until), 1, 100, "id", "", "site", "west")
}
