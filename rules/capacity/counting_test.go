package capacity_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/rules/capacity"
)

// finishedRuns are Completed pods of CronJob/sync. Metadata is a format that takes the run's minute.
func finishedRuns(count int, metadata string) (pods []string) {
	for i := range count {
		pods = append(pods, fmt.Sprintf("{kind: Pod, metadata: {"+metadata+"}, spec: {"+app("1")+"}, status: {phase: Succeeded}}", 29000000+i))
	}
	return pods
}

func TestPodsThatOutlivedTheirJobs(t *testing.T) {
	release := releaseOf(t, cronJob("sync", `schedule: "*/2 * * * *", concurrencyPolicy: Forbid`, ""))
	for why, metadata := range map[string]string{
		"1,490 outlived their Jobs and have no owner": "name: sync-%d-abcde",
		"no history limit or TTL will delete them":    "name: run-%[1]d, labels: {job-name: sync-%[1]d}",
		"has higher limits than the chart":            "name: run-%[1]d, ownerReferences: [{kind: Job, name: sync-%[1]d}]",
	} {
		pods := finishedRuns(1490, metadata)
		report := capacity.NewPlan(release, capacity.Options{Cluster: clusterOf(t, append(pods, quota("requests.cpu: 4", ""))...), MaxPods: 1500}).Report(capacity.Prices{})
		requireWords(t, answerTo(t, report, capacity.TopicPileup), why, "room for 10 more",
			"warning: CronJob/sync has 1,490 finished pods in the cluster that its history limits do not explain, and reaches the ceiling of 1,500 pods in 20 minutes")
		if notes := strings.Join(report.Notes, " "); !strings.Contains(notes, "1,490 finished pods. Finished pods use none of the CPU or memory of quota q.") {
			t.Errorf("the notes are %s", notes)
		}
		underQuota := reportOf(release, clusterOf(t, append(pods, usedQuota("count/pods: 1500", "count/pods: 1490"))...))
		requireWords(t, answerTo(t, underQuota, capacity.TopicPileup), "(count/pods of quota q) in 20 minutes")
	}
	kept := clusterOf(t, finishedRuns(3, "name: run-%[1]d, ownerReferences: [{kind: Job, name: sync-%[1]d}]")...)
	if found := problems(capacity.NewPlan(release, capacity.Options{Cluster: kept, MaxPods: 20}).Report(capacity.Prices{}).Answers); found != "" {
		t.Errorf("the pods that it keeps draw %s", found)
	}
}

func TestKubernetesCollectsFinishedPods(t *testing.T) {
	release := releaseOf(t, cronJob("sync", `schedule: "* * * * *", concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 50000`, ""))
	report := capacity.NewPlan(release, capacity.Options{MaxPods: 20000}).Report(capacity.Prices{})
	requireWords(t, answerTo(t, report, capacity.TopicPileup), "piles up 12,500 finished pods in 8.7 days", "deletes the oldest", "stays under the ceiling of 20,000")
}

func TestWhatAWorkloadCountsFor(t *testing.T) {
	argo := func(name, phase, wave string) string {
		return strings.Replace(job(name, "x", "", app("2")), "helm.sh/hook: x", fmt.Sprintf("argocd.argoproj.io/hook: %s, argocd.argoproj.io/sync-wave: %q", phase, wave), 1)
	}
	web := workload("Deployment", "web", "replicas: 1", app("1"))
	for name, c := range map[string]struct {
		documents []string
		cores     float64
	}{
		"PreSync and PostSync meet no surge": {[]string{web, argo("a", "PreSync", "0"), argo("b", "PostSync", "0")}, 3},
		"a wave runs together":               {[]string{web, argo("a", "PreSync", "1"), argo("b", "PreSync", "1"), argo("c", "PreSync", "2")}, 5},
		"Sync meets the surge":               {[]string{web, argo("a", "Sync", "0")}, 4},
		"Skip":                               {[]string{web, argo("a", "Skip", "0")}, 2},
		"shards":                             {[]string{"{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: p}, spec: {replicas: 2, shards: 3, resources: {requests: {cpu: 1}}}}"}, 6},
		"overhead": {[]string{
			"{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata, overhead: {podFixed: {cpu: 250m}}}",
			workload("StatefulSet", "db", "replicas: 2", "runtimeClassName: kata, "+app("1")),
		}, 2.5},
	} {
		if got := reportOf(releaseOf(t, c.documents...), nil).Total.Rollout.Requests["cpu"]; got != c.cores {
			t.Errorf("%s: %v cores, want %v", name, got, c.cores)
		}
	}
}

func TestPodInTheMiddleOfAResize(t *testing.T) {
	for reason, want := range map[string]float64{"Infeasible": 1, "Deferred": 3} {
		status := "Running, conditions: [{type: PodResizePending, reason: " + reason + "}], containerStatuses: [{name: app, resources: {requests: {cpu: 1}}}]"
		cluster := clusterOf(t, node("a", "", ""), pod("web", "ReplicaSet", "web-abc", "nodeName: a, "+app("3"), status))
		if got := capacity.Explain(capacity.Options{Cluster: cluster}, capacity.Prices{}, "").Nodes[0].Requests["cpu"]; got != want {
			t.Errorf("%s: %v cores, want %v", reason, got, want)
		}
	}
}

func TestStaticPodsKeepTheirName(t *testing.T) {
	cluster := clusterOf(t, node("a", "", ""), pod("etcd-a", "Node", "a", "nodeName: a, "+app("3"), "Running"))
	requireWords(t, answerTo(t, reportOf(service(t, "web", 2), cluster), capacity.TopicPending), "default/etcd (3 CPU)")
}

func TestBoundsOfAnotherRender(t *testing.T) {
	plan := capacity.NewPlan(service(t, "web", 2), capacity.Options{Cluster: clusterOf(t, quota("requests.cpu: 5", ""))})
	if got := plan.Bounds(service(t, "web", 2).Workloads[0], "app", "cpu").MaxRequest.Amount; got != 2.5 {
		t.Errorf("its namesake may have %v", got)
	}
	if got := plan.Bounds(service(t, "mail", 2).Workloads[0], "app", "cpu").MaxRequest.Amount; !math.IsInf(got, 1) {
		t.Errorf("a stranger may have %v", got)
	}
}

func TestClusterAlone(t *testing.T) {
	cluster := clusterOf(t, append(append(runningPods("web", 3), finishedRuns(60, "name: sync-%d-abcde")...),
		node("a", "", ""), usedQuota("requests.cpu: 5", "requests.cpu: 5"), pod("big-1", "StatefulSet", "big", app("2"), "Pending"))...)
	report := capacity.Explain(capacity.Options{Cluster: cluster, MaxPods: 70}, capacity.Prices{Core: 10}, "")
	want := `warning: StatefulSet/big in namespace default has 1 Pending pod with no node
warning: CronJob/sync in namespace default has 60 finished pods
warning: the cluster has 64 pods, finished ones included, and room for 6 more under its ceiling of 70
warning: quota q in namespace default has only 0 of 5 requests.cpu left`
	if got := problems(report.Answers); got != want {
		t.Errorf("got:\n%s", got)
	}
	requireWords(t, report.Answers[0], "no node that it may use has that much left: 1 with too little CPU")
	if namespace := report.Namespaces[0]; namespace.Pods != 4 || namespace.FinishedPods != 60 || namespace.MonthlyCost != 50 {
		t.Errorf("%+v", namespace)
	}
}

func TestClusterAloneInOneNamespace(t *testing.T) {
	cluster := clusterOf(t, append(runningPods("web", 3), node("a", "", ""), usedQuota("requests.cpu: 5", "requests.cpu: 5"),
		pod("big-1", "StatefulSet", "big", app("2"), "Pending"), pod("cart-1", "StatefulSet", "cart", app("2"), "Pending"))...)
	for i := range cluster.Pods {
		if cluster.Pods[i].Name == "cart-1" {
			cluster.Pods[i].Namespace = "shop"
		}
	}
	report := capacity.Explain(capacity.Options{Cluster: cluster}, capacity.Prices{}, "shop")
	if got := problems(report.Answers); got != "warning: StatefulSet/cart in namespace shop has 1 Pending pod with no node" || len(report.Namespaces) != 1 || len(report.Quotas) != 0 {
		t.Errorf("got %s in %+v", got, report)
	}
	requireWords(t, report.Answers[0], "1 with too little CPU")
}

func TestAPendingPodIsHeldOnlyAgainstNodesThatItMayUse(t *testing.T) {
	const (
		tolerant = "tolerations: [{key: db, operator: Exists}], "
		affinity = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [db]}]}]}}}, "
	)
	for placement, want := range map[string]string{
		"":                            "no node that it may use has that much left: 1 had taints, 1 with too little CPU",
		tolerant:                      "free on 1 node that it may use",
		tolerant + affinity:           "free on 1 node that it may use",
		affinity:                      "may use no node: 1 did not match the node selector or affinity, 1 had taints",
		"nodeSelector: {pool: gpu}, ": "may use no node",
	} {
		cluster := clusterOf(t, node("full", "", ""), node("idle", "pool: db", "taints: [{key: db, effect: NoSchedule}]"),
			pod("old-0", "StatefulSet", "old", "nodeName: full, "+app("3"), "Running"), pod("new-0", "StatefulSet", "new", placement+app("2"), "Pending"))
		requireWords(t, capacity.Explain(capacity.Options{Cluster: cluster}, capacity.Prices{}, "").Answers[0], want)
	}
}
