package apiserver_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// TestCapacityAgreesWithTheScheduler fills node pools at random and reads them through the real
// kubectl. The real scheduler must then place exactly as many pods as the plan has room for.
func TestCapacityAgreesWithTheScheduler(t *testing.T) {
	const pools = 40
	scheduler, kubectlPath := testenv.Program(t, "kube-scheduler"), testenv.Program(t, "kubectl")
	s := startServer(t)
	kubeconfig := s.writeKubeconfig(t)
	kubectl := func(args ...string) []byte {
		output, err := exec.CommandContext(t.Context(), kubectlPath, append(args, "--kubeconfig", kubeconfig, "--cache-dir", t.TempDir())...).Output()
		must(t, err)
		return output
	}
	maker := poolMaker{t, s, rand.New(rand.NewPCG(1, 2))}
	var templates []corev1.PodTemplateSpec
	for i := range pools {
		templates = append(templates, maker.pool(fmt.Sprint("pool", i)))
	}
	cluster := &capacity.Cluster{}
	must(t, cluster.Add("kubectl's output", kubectl("get", "nodes,resourcequotas,limitranges,pods", "-A", "-o", "yaml")))

	predicted, total := map[string]int64{}, int64(0)
	var report *capacity.Report
	for _, template := range templates {
		report = reportOn(t, template, s.version, cluster)
		fit := int64(0) // of a pod that is unschedulable
		if i := slices.IndexFunc(report.Answers, func(a capacity.Answer) bool { return a.Topic == capacity.TopicPending }); i >= 0 {
			fit = *report.Answers[i].Figures.Fit
		}
		predicted[template.Name], total = fit, total+fit
		for i := range fit + 1 {
			pod := corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
			pod.Name = fmt.Sprintf("%s-%d", pod.Name, i)
			maker.write(http.MethodPost, "/api/v1/namespaces/default/pods", pod)
		}
	}
	compareWithDescribe(t, report.Nodes, string(kubectl("describe", "nodes", "--selector", "pool in (pool0,pool1,pool2,pool3,pool4)")))

	start(t, scheduler, "--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000", "--kube-api-burst=1000")
	placed := s.awaitScheduling(t)
	for _, template := range templates {
		if got, want := predicted[template.Name], placed[template.Name]; got != want {
			t.Errorf("%s: the plan has room for %d pods, and the scheduler placed %d", template.Name, got, want)
		}
	}
	if total < pools {
		t.Errorf("only %d pods had room, which proves little", total)
	}
	t.Logf("%d pods in %d pools of %d nodes in all", total, pools, len(cluster.Nodes))
}

func (s *server) writeKubeconfig(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, os.WriteFile(path, fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "Config", "current-context": "test",
		"clusters": [{"name": "test", "cluster": {"server": %q, "certificate-authority": %q}}],
		"users": [{"name": "test", "user": {"token": %q}}],
		"contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}`, s.url, s.certificateFile, s.token), 0o600))
	return path
}

// awaitScheduling counts the placed pods by their app label, once each pod is placed or refused.
func (s *server) awaitScheduling(t *testing.T) (placed map[string]int64) {
	t.Helper()
	eventually(t, "the scheduler has tried each pod", func() bool {
		_, body, err := s.send(http.MethodGet, "/api/v1/namespaces/default/pods", nil)
		must(t, err)
		var pods corev1.PodList
		must(t, json.Unmarshal(body, &pods))
		placed = map[string]int64{}
		for _, pod := range pods.Items {
			if pod.Spec.NodeName != "" {
				placed[pod.Labels["app"]]++
			} else if len(pod.Status.Conditions) == 0 {
				return false
			}
		}
		return true
	})
	return placed
}

func reportOn(t *testing.T, template corev1.PodTemplateSpec, kubeVersion string, cluster *capacity.Cluster) *capacity.Report {
	t.Helper()
	manifest, err := json.Marshal(appsv1.StatefulSet{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "StatefulSet"},
		ObjectMeta: template.ObjectMeta,
		Spec:       appsv1.StatefulSetSpec{Replicas: new(int32(1000)), Template: template},
	})
	must(t, err)
	release, err := render.Manifests("set.json", manifest, render.Options{KubeVersion: kubeVersion})
	must(t, err)
	return capacity.NewPlan(release, capacity.Options{Cluster: cluster}).Report(capacity.Prices{})
}

var describedSums = regexp.MustCompile(`(?s)(?:^|\n)Name: +(\S+).*?Allocated resources:.*?cpu +(\S+) \S+ +(\S+) \S+\s+memory +(\S+) \S+ +(\S+)`)

func compareWithDescribe(t *testing.T, nodes []capacity.NodeReport, described string) {
	t.Helper()
	matches := describedSums.FindAllStringSubmatch(described, -1)
	if len(matches) == 0 {
		t.Fatalf("found no sums in:\n%s", described)
	}
	for _, match := range matches {
		node := nodes[slices.IndexFunc(nodes, func(node capacity.NodeReport) bool { return node.Name == match[1] })]
		for i, got := range []float64{node.Requests["cpu"], node.Limits["cpu"], node.Requests["memory"], node.Limits["memory"]} {
			if want := resource.MustParse(match[2+i]); math.Abs(got-want.AsApproximateFloat64()) > 1e-6 {
				t.Errorf("%s: a sum is %v, but kubectl describes %v", node.Name, got, match[2:])
			}
		}
	}
}

// poolMaker creates nodes, and the pods that are on them already.
type poolMaker struct {
	t *testing.T
	s *server
	*rand.Rand
}

func (m poolMaker) write(method, path string, object any) {
	m.t.Helper()
	body, err := json.Marshal(object)
	must(m.t, err)
	refusal, err := m.s.submit(method, path, body)
	must(m.t, err)
	if refusal != "" {
		m.t.Fatal(refusal)
	}
}

func (m poolMaker) oneOf(words string) string {
	choices := strings.Fields(words)
	return choices[m.IntN(len(choices))]
}

func (m poolMaker) amount(choices string) resource.Quantity {
	return resource.MustParse(m.oneOf(choices))
}

const testGPU = "example.com/gpu"

// pool returns a pod that may use only the pool's nodes.
func (m poolMaker) pool(name string) corev1.PodTemplateSpec {
	for i := range 2 + m.IntN(3) {
		m.node(name, fmt.Sprintf("%s-%d", name, i))
	}
	labels := map[string]string{"app": name}
	spec := m.podSpec()
	spec.NodeSelector, spec.Affinity = map[string]string{"pool": name}, &corev1.Affinity{}
	if m.IntN(2) == 0 {
		spec.Tolerations = []corev1.Toleration{{Key: m.oneOf("team " + corev1.TaintNodeUnschedulable), Operator: corev1.TolerationOpExists}}
	}
	switch m.IntN(10) {
	case 0:
		spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
	case 1:
		spec.Containers[0].Resources.Limits[testGPU] = resource.MustParse("1")
	case 2, 3:
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{
			{TopologyKey: m.oneOf("zone " + corev1.LabelHostname), LabelSelector: &metav1.LabelSelector{MatchLabels: labels}},
		}}
	case 4, 5:
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{
				{Key: "zone", Operator: corev1.NodeSelectorOperator(m.oneOf("In NotIn")), Values: []string{"a"}},
			}}},
		}}
	}
	return corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Spec: spec}
}

func (m poolMaker) node(pool, name string) {
	size := corev1.ResourceList{"cpu": m.amount("1930m 3920m 8"), "memory": m.amount("3Gi 7500Mi 16Gi"), "pods": m.amount("4 8 110"), testGPU: m.amount("0 2")}
	m.write(http.MethodPost, "/api/v1/nodes", corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"pool": pool, "zone": m.oneOf("a b"), corev1.LabelHostname: name}},
		Status:     corev1.NodeStatus{Capacity: size, Allocatable: size},
	})
	// The patch also lifts the taint that the server puts on each new node.
	taints := []corev1.Taint{{Key: "team", Effect: corev1.TaintEffect(m.oneOf("NoSchedule NoExecute PreferNoSchedule"))}}[:m.IntN(3)/2]
	m.write(http.MethodPatch, "/api/v1/nodes/"+name, map[string]any{"spec": map[string]any{"taints": taints, "unschedulable": m.IntN(8) == 0}})
	for i := range m.IntN(3) {
		pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d", name, i)}, Spec: m.podSpec()}
		pod.Spec.NodeName = name
		const pods = "/api/v1/namespaces/kube-system/pods"
		m.write(http.MethodPost, pods, pod)
		m.write(http.MethodPatch, pods+"/"+pod.Name+"/status", map[string]any{"status": map[string]string{"phase": m.oneOf("Running Running Succeeded Failed")}})
	}
}

func (m poolMaker) podSpec() corev1.PodSpec {
	container := func(name string) corev1.Container {
		resources := corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": m.amount("256Mi 700M 1Gi")}}
		if m.IntN(4) > 0 {
			resources.Requests = corev1.ResourceList{"cpu": m.amount("150m 490m 1")}
		}
		if m.IntN(2) == 0 {
			resources.Limits["cpu"] = m.amount("1 1500m")
		}
		return corev1.Container{Name: name, Image: "example.com/app:1", Resources: resources}
	}
	spec := corev1.PodSpec{Containers: []corev1.Container{container("app")}}
	for i := range m.IntN(3) {
		init := container(fmt.Sprint("init", i))
		if m.IntN(2) == 0 {
			init.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = append(spec.InitContainers, init)
	}
	return spec
}
