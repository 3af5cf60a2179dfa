package capacity_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/chartfit/chartfit/rules/capacity"
)

func TestHowManyOfAJobsPodsRunAtOnce(t *testing.T) {
	answer := answerTo(t, reportOf(exampleRelease(t, "import"), nil), capacity.TopicQuota)
	if *answer.Figures.Fit != 8 || answer.Figures.Line != "limits.cpu" {
		t.Errorf("%d run at once, bound by %s; want 8, by limits.cpu", *answer.Figures.Fit, answer.Figures.Line)
	}
	requireWords(t, answer, "warning", "runs only 8 of its 66 pods at once", "10 by requests.cpu", "12 by limits.memory",
		"Finished pods do not count for CPU or memory", "9 waves")

	answer = answerTo(t, reportOf(exampleRelease(t, "import", "parallelism=8"), nil), capacity.TopicQuota)
	requireWords(t, answer, "info", "runs all its 8 pods at once")
}

func TestWhenFinishedPodsReachTheCeiling(t *testing.T) {
	for name, options := range map[string]capacity.Options{
		"max pods": {MaxPods: 1500},
		"quota":    {Cluster: clusterOf(t, quota("count/pods: 1500", ""))},
	} {
		t.Run(name, func(t *testing.T) {
			ask := func(set ...string) capacity.Answer {
				return answerTo(t, capacity.NewPlan(exampleRelease(t, "sync", set...), options).Report(capacity.Prices{}), capacity.TopicPileup)
			}
			answer := ask()
			if want := int64(1500 * 2 * 60); answer.Figures.Seconds != want {
				t.Errorf("reached after %d s, want %d", answer.Figures.Seconds, want)
			}
			requireWords(t, answer, "warning", "ceiling of 1,500 pods", "after 2.1 days", "every 2 minutes")
			requireWords(t, ask("schedule=* * * * *"), "after 25 hours")
			requireWords(t, ask("ttlSeconds=600"), "info", "never reaches", "keeps 5 finished pods", "The TTL of 10 minutes")
			requireWords(t, ask("historyLimit=3"), "info", "keeps 3 finished pods")
			requireWords(t, ask("historyLimit=1000"), "warning", "1,000 finished pods", "stays under the ceiling")
		})
	}
}

func TestOnlyALikelyOrLargePileIsAWarning(t *testing.T) {
	stuck := func(n int) (pods []string) {
		for i := range n {
			pods = append(pods, pod(fmt.Sprint("tick-", i), "Job", fmt.Sprint("tick-", 29000000+i), app("1"), "Pending"))
		}
		return pods
	}
	const usual = `schedule: "*/5 * * * *"`
	for _, c := range []struct {
		spec    string
		options capacity.Options
		words   []string
	}{
		{usual, capacity.Options{MaxPods: 1500}, []string{"info", "288 unfinished pods", "keeps 3 finished pods, and stays under the ceiling of 1,500"}},
		{usual, capacity.Options{MaxPods: 100}, []string{"warning", "would pass the ceiling of 100 pods"}},
		{usual, capacity.Options{Cluster: clusterOf(t, stuck(2)...)}, []string{"info"}},
		{usual, capacity.Options{Cluster: clusterOf(t, stuck(3)...)}, []string{"warning", "has 3 unfinished pods of it already"}},
		{`schedule: "@daily", failedJobsHistoryLimit: 10`, capacity.Options{}, []string{"info", "70 finished pods"}},
		{`schedule: "@daily", failedJobsHistoryLimit: 100`, capacity.Options{}, []string{"warning", "700 finished pods"}},
	} {
		report := capacity.NewPlan(releaseOf(t, cronJob("tick", c.spec, "")), c.options).Report(capacity.Prices{})
		requireWords(t, answerTo(t, report, capacity.TopicPileup), c.words...)
	}
}

func TestAPendingPodThatHasRoomIsPointedOut(t *testing.T) {
	cluster := clusterOf(t, node("a", "", ""), pod("web-1", "ReplicaSet", "web-5d8f7c9b6", app("1"), "Pending"))
	report := reportOf(releaseOf(t, workload("Deployment", "web", "", app("1"))), cluster)
	requireWords(t, answerTo(t, report, capacity.TopicPending), "finds room", "pod web-1 of Deployment/web is Pending")
}

func TestWhyIdleNodesRefuseAPod(t *testing.T) {
	cluster := exampleCluster(t, "cluster-idle.yaml")
	report := reportOf(exampleRelease(t, "checkout"), cluster)
	requireWords(t, answerTo(t, report, capacity.TopicPending), "0/12 nodes are available: 5 had taints, 7 Insufficient cpu",
		"10 to 20% busy", "92 to 99% of the CPU", "192%", "only lower requests", "300m CPU or less", "search/query (18 CPU)")
	for _, node := range report.Nodes {
		if len(node.Refusals) != 1 {
			t.Fatalf("%s has the refusals %v, want one", node.Name, node.Refusals)
		}
		got := fmt.Sprintf("%.0f%% %.0f%% %s", 100*node.Requests["cpu"]/node.Allocatable["cpu"], 100*node.Limits["cpu"]/node.Allocatable["cpu"], node.Refusals[0].Reason)
		want := map[string]string{"worker-1": "99% 192% Insufficient cpu: 40m left", "db-1": "0% 0% taint dedicated=db:NoSchedule"}[node.Name]
		if want != "" && got != want {
			t.Errorf("%s: %s, want %s", node.Name, got, want)
		}
	}

	metrics := `{"kind": "PodMetrics", "metadata": {"namespace": "search", "name": "indexer-6b7d5f8c4-x2k4p"}, "containers": [{"usage": {"cpu": "750000000n"}}]}`
	if err := cluster.Add("usage.json", []byte(metrics)); err != nil {
		t.Fatal(err)
	}
	requireWords(t, answerTo(t, reportOf(exampleRelease(t, "checkout"), cluster), capacity.TopicPending), "search/indexer (3.88 CPU, using 750m)")

	if got := problems(reportOf(exampleRelease(t, "checkout", "resources.limits.cpu=500m"), cluster).Answers); got == "" {
		t.Error("a lower limit helped")
	}
	advised := exampleRelease(t, "checkout", "resources.requests.cpu=300m")
	requireWords(t, answerTo(t, reportOf(advised, cluster), capacity.TopicPending), "during a rollout", "replica 4 of 4")
}

func TestWhenAnAutoscalerMakesTheClusterAddNodes(t *testing.T) {
	cluster := exampleCluster(t, "cluster-busy.yaml")
	answer := answerTo(t, reportOf(exampleRelease(t, "api"), cluster), capacity.TopicAutoscaling)
	// Each of the four nodes has 3720m beside other pods: 37 pods of 100m, and 17 of 210m.
	requireWords(t, answer, "warning", "only at replica 149", "71 pods at 68% of a 100m request", "70% target that the HPA holds", "95% busy",
		"CPU request of 210m", "Pending at replica 69", "target to 33%")

	advised := exampleRelease(t, "api", fmt.Sprintf("resources.requests.cpu=%.0fm", 1000*answer.Figures.CPURequest))
	requireWords(t, answerTo(t, reportOf(advised, cluster), capacity.TopicPending), "goes Pending at replica 69")

	pending := answerTo(t, reportOf(exampleRelease(t, "api", "maxReplicas=200"), cluster), capacity.TopicPending)
	requireWords(t, pending, "replica 149 of 200", "a lower request would only crowd them")

	t.Run("without metrics", func(t *testing.T) {
		cluster.NodeUsage, cluster.Autoscalers = nil, nil
		release := exampleRelease(t, "api")
		requireWords(t, answerTo(t, reportOf(release, cluster), capacity.TopicAutoscaling), "info", "only at replica 149", "It runs 71 pods.", "210m")

		observed := []capacity.Observed{{Workload: release.Workloads[0].ObjectID, Replicas: 80, CPU: 0.09}}
		report := capacity.NewPlan(release, capacity.Options{Cluster: cluster, Observed: observed}).Report(capacity.Prices{})
		requireWords(t, answerTo(t, report, capacity.TopicAutoscaling), "it ran 80 pods at 90% of a 100m request, against a 70% target", "180m")
	})
}

func TestWhatMakesUpANodesLimits(t *testing.T) {
	report := reportOf(exampleRelease(t, "checkout"), exampleCluster(t, "cluster-limits.yaml"))
	requireWords(t, answerTo(t, report, capacity.TopicNodeLimits), "add up to 1,781%", "regular containers make up 87%",
		"Init container wait-for-db of pod billing/ledger-", "`cpu: 1200` is probably a slip for `1200m`")
	node, sum := report.Nodes[0], 0.0
	for _, pod := range node.Pods {
		sum += pod.Limits["cpu"]
	}
	if len(node.Pods) != 5 || node.Pods[0].Limits["cpu"] != 1200 || math.Abs(sum-node.Limits["cpu"]) > 1e-9 {
		t.Errorf("want the five unfinished pods, the largest first, adding up to %v; got %+v", node.Limits["cpu"], node.Pods)
	}
}
