package apiserver_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	cpu       = corev1.ResourceCPU
	memory    = corev1.ResourceMemory
	disk      = corev1.ResourceEphemeralStorage
	gpu       = corev1.ResourceName("example.com/gpu")
	hugePages = corev1.ResourceName("hugepages-2Mi")
)

// ladders hold few amounts, so that sums and bounds often meet exactly.
var ladders = map[corev1.ResourceName][]string{
	cpu:       {"50m", "100m", "200m", "0.25", "500m", "1", "2", "4"},
	memory:    {"64Mi", "128M", "128Mi", "256Mi", "0.5Gi", "1Gi", "2Gi", "4Gi"},
	disk:      {"64Mi", "128M", "128Mi", "256Mi", "0.5Gi", "1Gi", "2Gi", "4Gi"},
	gpu:       {"1", "1", "1", "2", "2", "2", "4", "8"},
	hugePages: {"2Mi", "2Mi", "4Mi", "4Mi", "8Mi", "8Mi", "16Mi", "32Mi"},
}

// generator makes one scenario: mostly sound, with at most one fault put in on purpose.
type generator struct {
	*rand.Rand
	*scenario
}

// generate gives each index its own stream, so that one scenario can be made again alone.
func generate(seed uint64, index int) *scenario {
	g := &generator{rand.New(rand.NewPCG(seed, uint64(index))), &scenario{namespace: fmt.Sprint("case-", index)}}
	// Faults are taken in turn, so that each is used whatever the seed.
	switch turn := index / 10; index % 10 {
	case 0:
		g.addAutoscaler(nil)
	case 1:
		g.addAutoscaler(autoscalerFaults[turn%len(autoscalerFaults)])
	case 2:
		g.addWorkload("web", podFaults[turn%len(podFaults)])
		g.addPolicies(20, 0)
	case 3:
		g.addWorkload("web", nil)
		policyFaults[turn%len(policyFaults)](g)
	case 4, 5:
		g.addWorkload("web", nil)
		g.addPolicies(100, 0)
	case 6, 7:
		g.addWorkload("web", nil)
		g.addPolicies(15, 100)
	default:
		g.addWorkload("web", nil)
		if g.chance(50) {
			g.addWorkload("worker", nil)
		}
		g.addPolicies(30, 50)
	}
	return g.scenario
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func oneOf[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// rung picks from a resource's ladder, between two positions.
func (g *generator) rung(name corev1.ResourceName, low, high int) resource.Quantity {
	return amount(oneOf(g, ladders[name][low:high+1]...))
}

func amount(text string) resource.Quantity { return resource.MustParse(text) }

// amounts reads pairs such as "cpu=1 memory=1Gi".
func amounts(pairs string) corev1.ResourceList {
	list := corev1.ResourceList{}
	for pair := range strings.FieldsSeq(pairs) {
		name, text, _ := strings.Cut(pair, "=")
		list[corev1.ResourceName(name)] = amount(text)
	}
	return list
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func (g *generator) addWorkload(name string, fault podFault) {
	spec := g.podSpec()
	if fault != nil {
		fault(g, &spec)
	}
	labels := map[string]string{"app": name}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec}
	selector, replicas := &metav1.LabelSelector{MatchLabels: labels}, new(oneOf[int32](g, 1, 1, 2, 3))
	var workload object
	switch {
	// Only the first may be a Job. Two that do not fit together take turns, which needs a kubelet to show.
	case spec.ActiveDeadlineSeconds != nil && g.chance(50) && len(g.objects) == 0:
		template.Spec.RestartPolicy = corev1.RestartPolicyNever
		workload = &batchv1.Job{ObjectMeta: named(name), Spec: batchv1.JobSpec{Template: template}}
	case spec.ActiveDeadlineSeconds != nil || g.chance(35):
		workload = &corev1.Pod{ObjectMeta: named(name), Spec: spec}
	case g.chance(75):
		workload = &appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{Replicas: replicas, Selector: selector, Template: template}}
	default:
		workload = &appsv1.StatefulSet{ObjectMeta: named(name), Spec: appsv1.StatefulSetSpec{Replicas: replicas, Selector: selector, Template: template}}
	}
	g.objects = append(g.objects, workload)
}

func (g *generator) podSpec() corev1.PodSpec {
	var spec corev1.PodSpec
	thoroughness := oneOf(g, 0, 50, 80, 100, 100, 100)
	container := func(name string) corev1.Container {
		return corev1.Container{Name: name, Image: "app:1", Resources: g.containerResources(thoroughness)}
	}
	for i := range oneOf(g, 1, 1, 2, 3) {
		spec.Containers = append(spec.Containers, container(fmt.Sprint("app-", i)))
	}
	for i := range oneOf(g, 0, 0, 1, 2, 3) {
		spec.InitContainers = append(spec.InitContainers, container(fmt.Sprint("init-", i)))
		if g.chance(50) {
			spec.InitContainers[i].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
	}
	if g.chance(25) {
		spec.Resources = g.podLevelResources()
	}
	if g.chance(25) {
		spec.ActiveDeadlineSeconds = new(int64(600))
	}
	if g.chance(10) {
		term := corev1.PodAffinityTerm{TopologyKey: "zone", Namespaces: []string{"other"}}
		spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}}}
	}
	spec.PriorityClassName = oneOf(g, "", "", priorityClasses[0], priorityClasses[1])
	return spec
}

var priorityClasses = []string{"batch", "serving"}

// containerResources sets each of CPU and memory, on each side, with a chance of percent.
func (g *generator) containerResources(percent int) corev1.ResourceRequirements {
	r := corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, name := range []corev1.ResourceName{cpu, memory, disk} {
		if name == disk {
			percent /= 5
		}
		if g.chance(percent) {
			r.Requests[name] = g.rung(name, 0, 3)
		}
		if g.chance(percent) {
			r.Limits[name] = g.rung(name, 3, 5)
		}
	}
	for _, name := range []corev1.ResourceName{gpu, hugePages} {
		if g.chance(8) && len(r.Limits) > 0 {
			if r.Limits[name] = g.rung(name, 0, 4); g.chance(50) {
				r.Requests[name] = r.Limits[name]
			}
		}
	}
	return r
}

func (g *generator) podLevelResources() *corev1.ResourceRequirements {
	r := &corev1.ResourceRequirements{Requests: corev1.ResourceList{}, Limits: corev1.ResourceList{}}
	for _, name := range []corev1.ResourceName{cpu, memory} {
		if g.chance(45) {
			r.Requests[name] = g.rung(name, 4, 6)
		}
		if g.chance(60) {
			r.Limits[name] = oneOf(g, g.rung(name, 4, 7), g.rung(name, 6, 7))
		}
	}
	if g.chance(15) {
		r.Limits[hugePages] = g.rung(hugePages, 2, 7)
	}
	return r
}

type podFault func(*generator, *corev1.PodSpec)

// inContainer gives any one container these resources.
func inContainer(requests, limits string) podFault {
	return func(g *generator, spec *corev1.PodSpec) {
		containers := spec.Containers
		if len(spec.InitContainers) > 0 && g.chance(50) {
			containers = spec.InitContainers
		}
		spec.Resources = nil
		containers[g.IntN(len(containers))].Resources = corev1.ResourceRequirements{Requests: amounts(requests), Limits: amounts(limits)}
	}
}

// inPod gives the pod these resources, and two containers that each have the last argument's limits.
func inPod(requests, limits, containerLimits string) podFault {
	return func(_ *generator, spec *corev1.PodSpec) {
		spec.Resources = &corev1.ResourceRequirements{Requests: amounts(requests), Limits: amounts(limits)}
		each := corev1.ResourceRequirements{Limits: amounts(containerLimits)}
		spec.InitContainers, spec.Containers = nil, []corev1.Container{{Name: "a", Image: "app:1", Resources: each}, {Name: "b", Image: "app:1", Resources: each}}
	}
}

// spelt writes a memory limit as one of these JSON values.
func spelt(values ...string) podFault {
	return func(g *generator, spec *corev1.PodSpec) {
		inContainer("memory=1Mi", "memory=12345Mi")(g, spec)
		g.rewrites = []string{`"12345Mi"`, oneOf(g, values...)}
	}
}

func claiming(names ...string) podFault {
	return func(_ *generator, spec *corev1.PodSpec) {
		spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "device", ResourceClaimName: new("device")}}
		for _, name := range names {
			spec.Containers[0].Resources.Claims = append(spec.Containers[0].Resources.Claims, corev1.ResourceClaim{Name: name})
		}
	}
}

// podFaults hold near misses too, which the server admits.
var podFaults = []podFault{
	spelt(`"256MB"`, `"2 Gi"`, `"1gi"`, `"1K"`, `""`, `"1,5Gi"`),
	spelt(`"1e9"`, `"+1Gi"`, `1073741824`, `1.073741824e+09`, `".5Gi"`, `"1.Gi"`, `" 1Gi "`),
	spelt(`null`, `0`, `"100m"`),
	inContainer("cpu=-1", ""),
	inContainer("", "memory=-1Mi"),
	inContainer("cpu=501m", "cpu=0.5"),
	inContainer("memory=1Gi", "memory=1G"),
	inContainer("ephemeral-storage=2Gi", "ephemeral-storage=1Gi"),
	inContainer("cpu=0.0009", "cpu=0.0001"),
	inContainer("cpu=0", "cpu=0 memory=0"),
	inContainer("", "ephemeral_storage=1Gi"),
	inContainer("gpu=1", "gpu=1"),
	inContainer("storage=1Gi", ""),
	inContainer("", "requests.example.com/gpu=1"),
	inContainer("", "example.com/a/b=1"),
	inContainer("kubernetes.io/batch-cpu=500m", ""),
	inContainer("example.com/gpu=1", ""),
	inContainer("example.com/gpu=1", "example.com/gpu=2"),
	inContainer("", "example.com/gpu=0.5"),
	inContainer("cpu=1 hugepages-2Mi=2Mi", ""),
	inContainer("cpu=1 hugepages-2Mi=2Mi", "hugepages-2Mi=4Mi"),
	inContainer("cpu=1", "hugepages-2Mi=3Mi"),
	inContainer("cpu=1", "hugepages-large=2Mi"),
	inContainer("", "hugepages-2Mi=2Mi"),
	inPod("cpu=2", "cpu=1", ""),
	inPod("cpu=-1", "", ""),
	inPod("cpu=999m", "", "cpu=500m"),
	inPod("cpu=1", "", "cpu=500m"),
	inPod("", "memory=1Gi", "memory=513Mi"),
	inPod("", "memory=1Gi ephemeral-storage=1Gi", ""),
	inPod("", "cpu=1 example.com/gpu=1", ""),
	inPod("", "cpu=1 hugepages-2Mi=2Mi", "cpu=100m hugepages-2Mi=2Mi"),
	inPod("cpu=1 hugepages-2Mi=4Mi", "", "cpu=100m hugepages-2Mi=2Mi"),
	inPod("", "hugepages-2Mi=4Mi", "cpu=100m"),
	func(g *generator, spec *corev1.PodSpec) {
		inPod("", "memory=1Gi", "")(g, spec)
		spec.Containers[0].Resources = corev1.ResourceRequirements{Requests: amounts("memory=1Mi"), Limits: amounts("memory=2Gi")}
	},
	func(g *generator, spec *corev1.PodSpec) {
		inPod("cpu=1", "", "")(g, spec)
		spec.OS = &corev1.PodOS{Name: corev1.Windows}
	},
	func(g *generator, spec *corev1.PodSpec) {
		inPod("cpu=1", "", "")(g, spec)
		claiming()(g, spec)
		spec.Resources.Claims = []corev1.ResourceClaim{{Name: "device"}}
	},
	claiming("device"),
	claiming("other"),
	claiming("device", "device"),
	func(_ *generator, spec *corev1.PodSpec) {
		dir := &corev1.EmptyDirVolumeSource{SizeLimit: new(amount("-1Gi"))}
		spec.Volumes = []corev1.Volume{{Name: "cache", VolumeSource: corev1.VolumeSource{EmptyDir: dir}}}
	},
}
