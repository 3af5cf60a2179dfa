package capacity_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

func named(t testing.TB, name string, documents ...string) *render.Release {
	t.Helper()
	release, err := render.Manifests(name+".yaml", []byte(strings.Join(documents, "\n---\n")), render.Options{})
	if err != nil {
		t.Fatal(err)
	}
	release.Name = name
	return release
}

// service is a release of one Deployment, with pods of one core and no surge.
func service(t testing.TB, name string, replicas int) *render.Release {
	return named(t, name, workload("Deployment", name, fmt.Sprintf("replicas: %d, strategy: {type: Recreate}", replicas), app("1")))
}

func throughJSON[T any](t *testing.T, value T) (copied T) {
	t.Helper()
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &copied)
	}
	if err != nil {
		t.Fatal(err)
	}
	return copied
}

// addedUp gives the report of each release with its share. Those whose name begins with "other" are unselected.
func addedUp(t *testing.T, cluster *capacity.Cluster, releases ...*render.Release) map[string]*capacity.Report {
	t.Helper()
	var demands []*capacity.Demand
	for _, release := range releases {
		demand := capacity.DemandOf(release, nil, nil)
		demand.Unselected = strings.HasPrefix(release.Name, "other")
		demands = append(demands, demand)
	}
	sum, err := capacity.AddUp(throughJSON(t, demands), capacity.Options{Cluster: cluster})
	if err != nil {
		t.Fatal(err)
	}
	reports := map[string]*capacity.Report{}
	for i, share := range throughJSON(t, sum).Shares {
		if share != nil {
			reports[releases[i].Name] = capacity.NewPlan(releases[i], capacity.Options{Cluster: cluster, Share: share}).Report(capacity.Prices{})
		}
	}
	return reports
}

func requireProblems(t *testing.T, reports map[string]*capacity.Report, wanted map[string]string) {
	t.Helper()
	for name, report := range reports {
		if got := problems(report.Answers); got != wanted[name] {
			t.Errorf("%s has %q, want %q", name, got, wanted[name])
		}
	}
}

func runningPods(name string, count int) (pods []string) {
	for i := range count {
		pods = append(pods, pod(fmt.Sprint(name, "-", i), "ReplicaSet", name+"-abc", "nodeName: a, "+app("1"), "Running"))
	}
	return pods
}

func TestSumOverAQuotaIsOneAnswerAtTheLargestPart(t *testing.T) {
	reports := addedUp(t, clusterOf(t, quota("requests.cpu: 5", "")), service(t, "cart", 2), service(t, "search", 3), service(t, "mail", 1))
	requireProblems(t, reports, map[string]string{"search": "error: at rest search, cart and mail need 6 of requests.cpu, but quota q allows 5"})
	answer := answerTo(t, reports["search"], capacity.TopicQuota)
	requireWords(t, answer, "By release, in requests.cpu: search 3, cart 2, mail 1.", "there is room for 2")
	if answer.Location.File != "search.yaml" || reports["cart"].Quotas[0].Lines[0].Others != 4 {
		t.Errorf("at %v, and cart sees %+v", answer.Location, reports["cart"].Quotas)
	}
}

func TestSumIsReportedInASelectedRelease(t *testing.T) {
	reports := addedUp(t, clusterOf(t, quota("requests.cpu: 5", "")), service(t, "other", 5), service(t, "cart", 1))
	requireProblems(t, reports, map[string]string{"cart": "error: at rest other and cart need 6 of requests.cpu, but quota q allows 5"})
}

func TestSumCountsRunningPodsOnce(t *testing.T) {
	cluster := clusterOf(t, append(append(runningPods("cart", 1), runningPods("mail", 3)...), usedQuota("requests.cpu: 4", "requests.cpu: 4"), node("a", "", ""))...)
	cart, mail := service(t, "cart", 3), service(t, "mail", 1)
	if problems(reportOf(cart, cluster).Answers) == "" {
		t.Fatal("cart alone should not fit beside the pods that mail has now")
	}
	requireProblems(t, addedUp(t, cluster, cart, mail), nil)
}

func TestPoliciesOfOneReleaseGovernAnother(t *testing.T) {
	platform := named(t, "other", quota("requests.cpu: 5", ""), limitRange("type: Container, defaultRequest: {cpu: 2}"))
	bare := named(t, "cart", workload("Deployment", "cart", "replicas: 3", "containers: [{name: app}]"))
	reports := addedUp(t, nil, platform, bare)
	requireWords(t, answerTo(t, reports["cart"], capacity.TopicQuota), "error: at rest the release needs 6 of requests.cpu", "The quota comes from release other.")
	if needed := answerTo(t, reports["cart"], capacity.TopicQuota).Figures.Needed; needed != 6 {
		t.Errorf("the figures say that it needs %g cores, not 6", needed)
	}
}

func TestLoweredQuotaIsReportedAtTheQuota(t *testing.T) {
	reports := addedUp(t, nil, named(t, "platform", quota("requests.cpu: 3", "")), service(t, "other-a", 2), service(t, "other-b", 2))
	requireProblems(t, reports, map[string]string{"platform": "error: at rest other-a and other-b need 4 of requests.cpu, but quota q allows 3"})
}

func TestReleasesRollOutOneAtATime(t *testing.T) {
	rolling := func(name, surge string) *render.Release {
		return named(t, name, workload("Deployment", name, "replicas: 2, strategy: {rollingUpdate: {maxSurge: "+surge+"}}", app("1")))
	}
	cluster := clusterOf(t, quota("requests.cpu: 5", ""))
	requireProblems(t, addedUp(t, cluster, rolling("cart", "1"), rolling("mail", "1")), nil)
	requireProblems(t, addedUp(t, cluster, rolling("cart", "1"), rolling("mail", "2")),
		map[string]string{"mail": "warning: during a rollout mail and cart need 6 of requests.cpu, but quota q allows 5"})
}

func TestPreInstallHookMeetsTheOtherReleases(t *testing.T) {
	reports := addedUp(t, clusterOf(t, quota("requests.cpu: 5", "")), service(t, "mail", 4), named(t, "cart", job("setup", "pre-install", "", app("2"))))
	requireProblems(t, reports, map[string]string{"cart": "error: Job/setup cannot start: it needs 2 of requests.cpu, but quota q allows 5, and the other workloads take 4"})
}

func TestSumOverTheNodesIsOneAnswer(t *testing.T) {
	cluster := clusterOf(t, node("a", "", ""), node("b", "", ""), node("db", "pool: db", "taints: [{key: db, effect: NoSchedule}]"))
	database := named(t, "db", workload("StatefulSet", "db", "replicas: 4", "nodeSelector: {pool: db}, tolerations: [{key: db}], "+app("1")))
	reports := addedUp(t, cluster, service(t, "search", 5), service(t, "cart", 3), service(t, "mail", 3), service(t, "auth", 1), database)
	requireProblems(t, reports, map[string]string{"search": "warning: at rest search, cart, mail and auth together leave 4 pods without a node: too little CPU is left"})
	if len(reports["cart"].Answers) > 0 {
		t.Errorf("cart is told %+v", reports["cart"].Answers)
	}
	requireWords(t, answerTo(t, reports["search"], capacity.TopicPending), "By release, in CPU requests: search 5, cart 3, mail 3, auth 1.")
}

func TestSumOverTheNodesGivesARequestThatFits(t *testing.T) {
	reports := addedUp(t, clusterOf(t, node("a", "", "")), service(t, "search", 3), service(t, "cart", 2))
	requireWords(t, answerTo(t, reports["search"], capacity.TopicPending), "there is room for 2 pods of Deployment/cart if each requests 500m CPU or less")
}

func TestReleaseThatDoesNotFitAloneIsBlamedAlone(t *testing.T) {
	cluster := clusterOf(t, node("a", "", ""), pod("big-0", "StatefulSet", "big", "nodeName: a, "+app("3300m"), "Running"))
	reports := addedUp(t, cluster, service(t, "web", 2), named(t, "redis", workload("StatefulSet", "redis", "replicas: 1", app("100m"))))
	requireWords(t, answerTo(t, reports["web"], capacity.TopicPending), "there is room for 2 if the pod requests 300m CPU or less")
	if got := problems(reports["web"].Answers) + problems(reports["redis"].Answers); !strings.HasPrefix(got, "warning: Deployment/web goes Pending at replica 1 of 2") || strings.Contains(got, "redis") {
		t.Error(got)
	}
}

func TestSumOfOneIsThePlan(t *testing.T) {
	for chart, file := range map[string]string{"store": "cluster.yaml", "checkout": "cluster-idle.yaml", "api": "cluster-busy.yaml", "import": "cluster.yaml", "sync": "cluster.yaml"} {
		release, cluster := exampleRelease(t, chart), exampleCluster(t, file)
		if alone, summed := throughJSON(t, reportOf(release, cluster)), throughJSON(t, addedUp(t, cluster, release)[chart]); !reflect.DeepEqual(alone, summed) {
			t.Errorf("%s alone:\n%+v\nadded up:\n%+v", chart, alone, summed)
		}
	}
}

func TestDemandLeavesOutSecrets(t *testing.T) {
	demand := capacity.DemandOf(named(t, "cart", "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {key: hunter2}}"), nil, nil)
	if strings.Contains(demand.Manifests, "hunter2") || !strings.Contains(demand.Manifests, "Secret") {
		t.Error(demand.Manifests)
	}
}

func TestBudgetAppliesToReleasesTogether(t *testing.T) {
	together := func(replicas int) *capacity.Report {
		return capacity.Together(reportOf(service(t, "cart", replicas), nil), reportOf(service(t, "mail", replicas), nil))
	}
	change, err := capacity.Compare(together(1), together(3), capacity.Budget{CPU: "3"})
	if err != nil || problems(change.Answers) != "error: the change is over the CPU budget: at rest it adds 4, and may add 3" || change.After.Rollout.Pods != 6 {
		t.Errorf("%+v, %v", change, err)
	}
}

func TestNodesSaved(t *testing.T) {
	const apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname}]}}, "
	cluster := func(spec string, pools ...string) *capacity.Cluster {
		var objects []string
		for i, pool := range pools {
			on := fmt.Sprintf("nodeName: n%d, ", i)
			objects = append(objects, node(fmt.Sprint("n", i), "pool: "+pool, ""),
				pod(fmt.Sprint("web-", i), "ReplicaSet", "web-abc", on+spec+app("3"), "Running"), pod(fmt.Sprint("agent-", i), "DaemonSet", "agent", on+app("1"), "Running"))
		}
		return clusterOf(t, objects...)
	}
	size := func(cpu string, replicas float64) capacity.PodSize {
		return capacity.PodSize{Requests: map[string]corev1.ResourceList{"app": {"cpu": resource.MustParse(cpu)}}, Replicas: replicas}
	}
	same := []string{"a", "a", "a", "a"}
	for name, c := range map[string]struct {
		cluster *capacity.Cluster
		after   capacity.PodSize
		want    int
	}{
		"a DaemonSet takes its part": {cluster("", same...), size("1", 4), 2},
		"too little to pair up":      {cluster("", same...), size("1600m", 4), 4},
		"anti-affinity":              {cluster(apart, same...), size("100m", 4), 4},
		"pools":                      {cluster("nodeSelector: {pool: a}, ", "a", "b", "c", "c"), size("100m", 4), 3},
		"more replicas":              {cluster("", same...), size("3", 6), 6},
		"no pods in the file":        {clusterOf(t, node("a", "", "")), size("1", 4), 1},
	} {
		web := capacity.Resize{Workload: render.ObjectID{Kind: "Deployment", Namespace: "default", Name: "web"}, Before: size("3", 4), After: c.after}
		if got := c.cluster.NodesSaved([]capacity.Resize{web}); got.Before != 4 || got.After != c.want {
			t.Errorf("%s: %+v, want 4 and %d", name, got, c.want)
		}
	}
}

func BenchmarkAddUp(b *testing.B) {
	for _, count := range []int{200, 2000} {
		objects := []string{quota("requests.cpu: 100000, pods: 100000", "")}
		var demands []*capacity.Demand
		for i := range count {
			demands = append(demands, capacity.DemandOf(service(b, fmt.Sprint("s", i), 1), nil, nil))
			if i%4 == 0 {
				objects = append(objects, node(fmt.Sprint("n", i), "", ""))
			}
		}
		cluster := &capacity.Cluster{}
		if err := cluster.Add("cluster.yaml", []byte(strings.Join(objects, "\n---\n"))); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(count, " releases"), func(b *testing.B) {
			for b.Loop() {
				if _, err := capacity.AddUp(demands, capacity.Options{Cluster: cluster}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
