package capacity_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/rules/capacity"
)

func TestPodsAtEachStage(t *testing.T) {
	web := func(spec string) string { return workload("Deployment", "web", spec, app("1")) }
	rollout := func(strategy string) string {
		return strings.Replace(workload("Rollout", "web", "replicas: 4, strategy: {"+strategy+"}", app("1")), "apps/v1", "argoproj.io/v1alpha1", 1)
	}
	for _, test := range []struct {
		name, want string
		objects    []string
	}{
		{"surge rounds up", "5 5 7", []string{web("replicas: 5")}},
		{"no replicas", "0 0 0", []string{web("replicas: 0, strategy: {rollingUpdate: {maxSurge: 2}}")}},
		{"recreate", "5 5 5", []string{web("replicas: 5, strategy: {type: Recreate}")}},
		{"surge at the maximum", "2 10 15", []string{web("strategy: {rollingUpdate: {maxSurge: 50%}}"), hpa("web", 2, 10)}},
		{"StatefulSet", "3 3 3", []string{workload("StatefulSet", "db", "replicas: 3", app("1"))}},
		{"blue-green", "4 4 8", []string{rollout("blueGreen: {activeService: web}")}},
		{"canary", "4 4 6", []string{rollout("canary: {maxSurge: 2}")}},
		{"completions bound parallelism", "0 0 3", []string{job("j", "", "parallelism: 9, completions: 3", app("1"))}},
		{"suspended", "0 0 0", []string{job("j", "", "suspend: true", app("1"))}},
		{"test hooks do not count", "0 0 0", []string{job("j", "test", "", app("1"))}},
		{"hooks run one at a time", "0 0 3", []string{job("a", "pre-upgrade", "parallelism: 2", app("1")), job("b", "pre-upgrade", "parallelism: 3", app("1"))}},
		{"a pre-upgrade hook ends before the surge", "4 4 6", []string{web("replicas: 4"), job("j", "pre-upgrade", "parallelism: 2", app("1"))}},
		{"a post-upgrade hook meets the surge", "4 4 7", []string{web("replicas: 4"), job("j", "post-upgrade", "parallelism: 2", app("1"))}},
		{"overlap up to the deadline", "0 0 12", []string{cronJob("c", `schedule: "*/10 * * * *"`, "parallelism: 2, activeDeadlineSeconds: 3600")}},
		{"overlap forbidden", "0 0 1", []string{cronJob("c", `schedule: "* * * * *", concurrencyPolicy: Forbid`, "")}},
		{"a nightly run", "0 0 1", []string{cronJob("c", `schedule: "@daily"`, "")}},
		{"a schedule that does not parse", "0 0 1", []string{cronJob("c", `schedule: "TZ=UTC"`, "")}},
	} {
		total := reportOf(releaseOf(t, test.objects...), nil).Total
		pods := fmt.Sprint(total.Rest.Pods, total.Maximum.Pods, total.Rollout.Pods)
		cores := fmt.Sprint(total.Rest.Requests["cpu"], total.Maximum.Requests["cpu"], total.Rollout.Requests["cpu"])
		if pods != test.want || cores != test.want {
			t.Errorf("%s: %s pods and %s cores, want %s of each", test.name, pods, cores, test.want)
		}
	}
}

func TestDaemonSetCountsEachEligibleNode(t *testing.T) {
	cluster := clusterOf(t, node("a", "disk: ssd", ""), node("b", "", "unschedulable: true"),
		node("c", "disk: ssd", "taints: [{key: db, effect: NoSchedule}]"), node("d", "", "taints: [{key: spot, effect: PreferNoSchedule}]"))
	for placement, want := range map[string]int64{"": 3, "nodeSelector: {disk: ssd}": 1, "tolerations: [{operator: Exists}]": 4, "nodeSelector: {disk: none}": 0} {
		report := reportOf(releaseOf(t, workload("DaemonSet", "agent", "", app("1")+", "+placement)), cluster)
		if got := report.Total.Rest.Pods; got != want || problems(report.Answers) != "" {
			t.Errorf("%q: %d pods, want %d; %s", placement, got, want, problems(report.Answers))
		}
	}
}

func TestAdmitted(t *testing.T) {
	const bare, podLevel = "containers: [{name: app}]", "resources: {limits: {cpu: 2}}, containers: [{name: app}]"
	for _, test := range []struct{ name, version, pod, item, want string }{
		{"nothing", "", bare, "", "0/0 BestEffort"},
		{"request from limit", "", "containers: [{name: app, resources: {limits: {cpu: 1, memory: 1Gi}}}]", "defaultRequest: {cpu: 100m}", "1/1 Guaranteed"},
		{"a lone max", "", bare, "max: {cpu: 2}", "2/2 Burstable"},
		{"a lone min", "", bare, "min: {cpu: 50m}", "0.05/0 Burstable"},
		{"default before min", "", bare, "min: {cpu: 50m}, default: {cpu: 1}", "1/1 Burstable"},
		{"rounded up", "", app("0.0001"), "", "0.001/0 Burstable"},
		{"largest init container", "", app("1") + ", initContainers: [{name: i, resources: {requests: {cpu: 3}}}]", "", "3/0 Burstable"},
		{"a sidecar adds", "", app("1") + ", initContainers: [{name: i, restartPolicy: Always, resources: {requests: {cpu: 3}}}]", "", "4/0 Burstable"},
		{"before pod-level resources", "1.33.0", podLevel, "", "0/0 BestEffort"},
		{"pod-level, before LimitRanges", "1.34.0", podLevel, "defaultRequest: {cpu: 100m}", "2/2 Burstable"},
		{"pod-level, after LimitRanges", "1.37.0", podLevel, "defaultRequest: {cpu: 100m}", "0.1/2 Burstable"},
		{"pod-level limit from its request", "1.37.0", "resources: {requests: {cpu: 2}}, " + bare, "default: {cpu: 1}", "2/2 Burstable"},
	} {
		release := releaseFor(t, test.version, workload("Deployment", "web", "", test.pod), limitRange("type: Container, "+test.item))
		written := release.Workloads[0].Pod.String()
		w := reportOf(release, nil).Workloads[0]
		if got := fmt.Sprintf("%v/%v %s", w.Pod.Requests["cpu"], w.Pod.Limits["cpu"], w.QOS); got != test.want {
			t.Errorf("%s: %s, want %s", test.name, got, test.want)
		}
		if release.Workloads[0].Pod.String() != written {
			t.Errorf("%s: the rendered pod was changed", test.name)
		}
	}
}

func TestQuotas(t *testing.T) {
	set := func(pod string) string { return workload("StatefulSet", "db", "replicas: 2", pod) }
	own := func(name, containers string) string { return pod(name, "StatefulSet", "db", containers, "Running") }
	const (
		service = "{apiVersion: v1, kind: Service, metadata: {name: s}, spec: {type: LoadBalancer, ports: [{port: 1}, {port: 2}]}}"
		claims  = "replicas: 3, volumeClaimTemplates: [{spec: {storageClassName: fast, resources: {requests: {storage: 10Gi}}}}]"
		meshed  = "containers: [{name: app, resources: {requests: {cpu: 1}}}, {name: proxy, resources: {requests: {cpu: 500m}}}]"
		high    = "scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}"
	)
	for _, test := range []struct {
		name, want       string
		release, cluster []string
	}{
		{"exactly full", "", []string{set(app("1")), quota("cpu: 2", "")}, nil},
		{"a thousandth over", "error: at rest the release needs 2.002 of cpu", []string{set(app("1001m")), quota("cpu: 2", "")}, nil},
		{"over by less than is shown", "allows 2Gi, which is 2Mi too little", []string{set(app("1, memory: 1025Mi")), quota("memory: 2Gi", "")}, nil},
		{"out of scope", "", []string{set(app("1")), quota("pods: 0", "scopes: [BestEffort]")}, nil},
		{"another priority", "", []string{set(app("1")), quota("pods: 0", high)}, nil},
		{"in scope", "needs 2 of pods", []string{set(app("1") + ", priorityClassName: high"), quota("pods: 1", high)}, nil},
		{"GPUs", "needs 2 of requests.nvidia.com/gpu", []string{set("containers: [{name: app, resources: {limits: {nvidia.com/gpu: 1}}}]"), quota("requests.nvidia.com/gpu: 1", "")}, nil},
		{"node ports", "needs 2 of services.nodeports", []string{service, quota("services.nodeports: 1", "")}, nil},
		{"object counts", "needs 1 of count/statefulsets.apps", []string{set(app("1")), quota("count/statefulsets.apps: 0", "")}, nil},
		{"claims of a class", "needs 30Gi of fast.storageclass", []string{workload("StatefulSet", "db", claims, app("1")), quota("fast.storageclass.storage.k8s.io/requests.storage: 25Gi", "")}, nil},
		{"a hook beside the release", "error: Job/j cannot start", []string{set(app("1")), job("j", "pre-upgrade", "", app("1")), quota("cpu: 2", "")}, nil},
		{"a hook before the release", "", []string{set(app("1")), job("j", "pre-install", "", app("2"))}, []string{quota("cpu: 2", "")}},
		{"a hook before the chart's quota", "", []string{job("j", "pre-install", "", app("3")), quota("cpu: 2", "")}, nil},
		{"the chart raises the quota", "", []string{set(app("1")), quota("cpu: 2", "")}, []string{quota("cpu: 1", "")}},
		{"a line that it does not use", "", []string{set(app("1"))}, []string{usedQuota("services: 1", "services: 5")}},
		{"its own pods", "", []string{set(app("1"))}, []string{usedQuota("cpu: 2", "cpu: 2"), own("db-0", app("1")), own("db-1", app("1"))}},
		{"its own objects", "", []string{set(app("1")), service}, []string{usedQuota("services: 1", "services: 1"), own("db-0", app("1"))}},
		{"others' objects", "has 0 left of 1", []string{set(app("1")), service}, []string{usedQuota("services: 1", "services: 1")}},
		{"others' pods under a new quota", "has 1 left of 2", []string{set(app("1")), quota("cpu: 2", "")}, []string{pod("x", "Job", "x", app("1"), "Pending")}},
		{"others' finished pods", "", []string{set(app("1")), quota("cpu: 2, pods: 2", "")}, []string{pod("x", "Job", "x", app("1"), "Succeeded")}},
		{"which are still objects", "has 1 left of 2", []string{set(app("1")), quota("count/pods: 2", "")}, []string{pod("x", "Job", "x", app("1"), "Failed")}},
		{"an injected sidecar", "needs 3 of cpu", []string{set(app("1"))}, []string{usedQuota("cpu: 2", "cpu: 1500m"), own("db-0", meshed)}},
		{"a renamed container", "", []string{set(app("1"))}, []string{usedQuota("cpu: 2", "cpu: 1"), own("db-0", strings.Replace(app("1"), "app", "old", 1))}},
	} {
		var cluster *capacity.Cluster
		if test.cluster != nil {
			cluster = clusterOf(t, test.cluster...)
		}
		got := problems(reportOf(releaseOf(t, test.release...), cluster).Answers)
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestNodes(t *testing.T) {
	set := func(replicas int, pod string) string {
		return workload("StatefulSet", "db", fmt.Sprint("replicas: ", replicas), pod)
	}
	apart := func(key string) string {
		return app("10m") + ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: " + key + ", labelSelector: {matchLabels: {app: db}}}]}}"
	}
	scaled := func(name string) []string {
		return []string{workload("Deployment", name, "strategy: {type: Recreate}", app("1")), hpa(name, 1, 5)}
	}
	for _, test := range []struct {
		name, want    string
		release, pods []string
	}{
		{"exactly full", "", []string{set(4, app("2"))}, nil},
		{"enough in all, but not on one node", "Pending at replica 3 of 3", []string{set(3, app("2500m"))}, nil},
		{"its own pods", "", []string{set(2, app("4"))}, []string{pod("db-0", "StatefulSet", "db", "nodeName: a, "+app("4"), "Running")}},
		{"finished pods", "", []string{set(2, app("4"))}, []string{pod("x", "Job", "x", "nodeName: a, "+app("4"), "Succeeded")}},
		{"a DaemonSet goes first", "Pending at replica 3 of 4", []string{set(4, app("2")), workload("DaemonSet", "agent", "", app("100m"))}, nil},
		{"a DaemonSet on a full node", "Pending on 1 of its 2 nodes", []string{workload("DaemonSet", "agent", "", app("1"))}, []string{pod("x", "Job", "x", "nodeName: a, "+app("4"), "Running")}},
		{"pods for each node", "2 Too many pods", []string{set(221, app("1m"))}, nil},
		{"one for each node", "replica 3 of 3", []string{set(3, apart("kubernetes.io/hostname"))}, nil},
		{"one for each zone", "replica 2 of 3", []string{set(3, apart("zone"))}, nil},
		{"autoscalers together", "no node for 2 pods", append(scaled("web"), scaled("api")...), nil},
		{"too large", "error: StatefulSet/db fits no node", []string{set(1, app("5"))}, nil},
		{"too large, but off", "", []string{set(0, app("5"))}, nil},
		{"what a node written by hand leaves out", "", []string{set(1, "nodeSelector: {kubernetes.io/os: linux}, "+app("1, ephemeral-storage: 1Gi"))}, nil},
		{"no GPU", "no node that it may use has any", []string{set(1, "containers: [{name: app, resources: {limits: {nvidia.com/gpu: 1}}}]")}, nil},
		{"absurd replicas", "replica 9 of 2,000,000,000", []string{set(2e9, app("1"))}, nil},
	} {
		cluster := clusterOf(t, append(test.pods, node("a", "zone: x", ""), node("b", "zone: x", ""))...)
		got := problems(reportOf(releaseOf(t, test.release...), cluster).Answers)
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestCronJobsShareACeiling(t *testing.T) {
	const spec = `concurrencyPolicy: Forbid, successfulJobsHistoryLimit: 900, schedule: `
	release := releaseOf(t, cronJob("slow", spec+`"*/4 * * * *"`, ""), cronJob("fast", spec+`"* * * * *"`, "completions: 2"))
	answers := capacity.NewPlan(release, capacity.Options{MaxPods: 900}).PileupAnswers()
	// Together they leave nine pods every four minutes.
	requireWords(t, answers[1], "CronJob/fast reaches the ceiling of 900 pods after 6.7 hours", "shares")
}

func TestTheReleaseItselfMeetsTheCeiling(t *testing.T) {
	release := releaseOf(t, job("j", "", "parallelism: 2, completions: 10", app("1")))
	cluster := clusterOf(t, pod("x", "Job", "x", app("1"), "Succeeded"))
	for ceiling, want := range map[int]string{
		11: "",
		10: "warning: during a rollout the release has 10 pods, finished ones included, but the ceiling of 10 pods has room for 9",
	} {
		report := capacity.NewPlan(release, capacity.Options{Cluster: cluster, MaxPods: ceiling}).Report(capacity.Prices{})
		if got := problems(report.Answers); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBounds(t *testing.T) {
	const containers = "containers: [{name: app, resources: {requests: {cpu: 500m}}}, {name: side, resources: {requests: {cpu: 100m}}}], " +
		"initContainers: [{name: init, resources: {requests: {cpu: 100m}}}]"
	nodes := clusterOf(t, node("a", "", ""))
	for _, test := range []struct{ name, container, object, want string }{
		{"node", "app", "", "0 to 3.9 by the size of node a"},
		{"an init container runs alone", "init", "", "0 to 4 by the size of node a"},
		{"container range", "app", limitRange("type: Container, min: {cpu: 50m}, max: {cpu: 2}"), "0.05 to 2 by LimitRange r"},
		{"pod range", "app", limitRange("type: Pod, max: {cpu: 2}"), "0 to 1.9 by LimitRange r"},
		{"quota, with the surge", "app", quota("requests.cpu: 3", ""), "0 to 0.9 by requests.cpu of quota q"},
		{"quota that is exceeded", "app", quota("requests.cpu: 1", ""), "0 to 0.5 by requests.cpu of quota q"},
	} {
		release := releaseOf(t, workload("Deployment", "web", "replicas: 2", containers), test.object)
		b := capacity.NewPlan(release, capacity.Options{Cluster: nodes}).Bounds(release.Workloads[0], test.container, corev1.ResourceCPU)
		if got := fmt.Sprintf("%v to %v by %s", b.MinRequest.Amount, b.MaxRequest.Amount, b.MaxRequest.Source); got != test.want {
			t.Errorf("%s: %s, want %s", test.name, got, test.want)
		}
	}
}

func TestBudget(t *testing.T) {
	report := func(most int) *capacity.Report {
		release := releaseOf(t, workload("Deployment", "web", "", app("100m")), hpa("web", 2, most))
		return capacity.NewPlan(release, capacity.Options{}).Report(capacity.Prices{Core: 20, Currency: "$"})
	}
	before, after := report(10), report(13)
	for budget, want := range map[capacity.Budget]string{
		{}: "",
		{CPU: "300m", Pods: "3", Cost: "6", Memory: "0"}: "",
		{CPU: "30%"}:   "",
		{CPU: "25%"}:   "error: the change is over the CPU budget: at full scale it adds 300m, and may add 25% (250m)",
		{Pods: "2"}:    "error: the change is over the pod budget: at full scale it adds 3, and may add 2",
		{Cost: "5.99"}: "error: the change is over the cost budget: at full scale it adds $6.00, and may add $5.99",
	} {
		change, err := capacity.Compare(before, after, budget)
		if err != nil {
			t.Fatal(err)
		}
		if got := problems(change.Answers); got != want {
			t.Errorf("%+v: got %q, want %q", budget, got, want)
		}
	}
	if err := (capacity.Budget{Memory: "4 GB"}).Validate(); err == nil {
		t.Error("4 GB was accepted")
	}
}
