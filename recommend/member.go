package recommend

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// member is one container of a workload while it is advised on.
type member struct {
	workload *workload
	name     string
	role     render.Role
	// rendered is nil for an injected sidecar, and past is nil without data.
	rendered *render.Container
	past     *history.Container
	// declared are its resources as written, before any default.
	declared corev1.ResourceRequirements
	override Override
	heap     rules.Heap

	input  size.Container
	advice size.Advice
	// pinned is the CPU request that a patch gave in place of the one asked for.
	pinned float64
	// refused is what a patch said of the advice that led to pinned, and unpinned is that advice.
	refused  patch.Outcome
	unpinned size.Advice
}

func (a *adviser) addMembers(w *workload, plan *capacity.Plan) {
	pod := capacity.Admitted(a.release, a.facts.Cluster, w.Workload)
	for _, container := range w.Containers {
		m := a.addMember(w, container.Container, container.Role, resourcesOf(pod, container.Name))
		m.rendered = container
		// Pod-level resources set the class by themselves.
		m.input.Guaranteed = pod.Spec.Resources == nil && capacity.QOS(pod) == corev1.PodQOSGuaranteed
		m.heap, _ = rules.HeapOf(a.release, w.Workload, container)
		m.input.Heap = heapOf(m.heap)
		a.bound(m, plan)
	}
	for _, observed := range a.facts.Observed {
		if observed.Workload == w.ObjectID {
			for i := range observed.Injected {
				a.addMember(w, &observed.Injected[i], render.Sidecar, observed.Injected[i].Resources)
			}
		}
	}
}

func (a *adviser) addMember(w *workload, container *corev1.Container, role render.Role, admitted corev1.ResourceRequirements) *member {
	m := &member{workload: w, name: container.Name, role: role, declared: container.Resources, override: a.policy.forContainer(w.Name, container.Name)}
	m.input.Profile = sizeProfiles[m.override.Profile]
	m.input.CPU.Current, m.input.Memory.Current = amounts(admitted, corev1.ResourceCPU), amounts(admitted, corev1.ResourceMemory)
	w.members = append(w.members, m)
	if w.past == nil {
		return m
	}
	i := slices.IndexFunc(w.past.Containers, func(c history.Container) bool { return c.Name == m.name })
	if i < 0 {
		return m
	}
	m.past = &w.past.Containers[i]
	runs := w.past.Runs
	if role == render.Init {
		runs = stretches(m.past.MemoryPeak)
	}
	m.input.Usage = size.Summarize(m.past, a.past.Step, runs)
	return m
}

// stretches counts the unbroken stretches of data in a series.
func stretches(series []float32) int {
	count := 0
	for i, value := range series {
		if stats.Known(value) && (i == 0 || !stats.Known(series[i-1])) {
			count++
		}
	}
	return count
}

func resourcesOf(pod *corev1.Pod, name string) corev1.ResourceRequirements {
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if container.Name == name {
			return container.Resources
		}
	}
	return corev1.ResourceRequirements{}
}

func amounts(resources corev1.ResourceRequirements, name corev1.ResourceName) size.Amounts {
	request, limit := resources.Requests[name], resources.Limits[name]
	return size.Amounts{Request: max(0, request.AsApproximateFloat64()), Limit: max(0, limit.AsApproximateFloat64())}
}

func (m *member) injected() bool { return m.rendered == nil }

// advise sizes the container, with the CPU request that an autoscaler's tuning offers, if any.
func (m *member) advise(tuned size.Bound) size.Advice {
	input := m.input
	input.TunedCPU = tuned
	switch {
	case m.override.Keep:
		return size.Keep(input)
	case !input.Usage.Enough():
		return size.Rescue(input)
	}
	return size.Advise(input)
}

func (m *member) shouldChange() bool { return !sameAmounts(m.advice, size.Keep(m.input)) }

func sameAmounts(a, b size.Advice) bool {
	return size.Same(a.CPURequest.Amount, b.CPURequest.Amount) && size.Same(a.CPULimit.Amount, b.CPULimit.Amount) &&
		size.Same(a.MemoryRequest.Amount, b.MemoryRequest.Amount) && size.Same(a.MemoryLimit.Amount, b.MemoryLimit.Amount)
}

func (m *member) wanted() corev1.ResourceRequirements { return m.written(m.advice) }

// written is the declared block with the advice in it. What does not change stays as it is spelt, or left to a default.
func (m *member) written(advice size.Advice) corev1.ResourceRequirements {
	resources := *m.declared.DeepCopy()
	write := func(name corev1.ResourceName, unit size.Unit, current size.Amounts, request, limit float64) {
		newLimit := !size.Same(limit, current.Limit)
		if newLimit {
			resources.Limits = with(resources.Limits, name, unit.Text(limit))
		}
		// A request that is not written follows the limit.
		if _, isWritten := resources.Requests[name]; !size.Same(request, current.Request) || (newLimit && !isWritten && request > 0) {
			resources.Requests = with(resources.Requests, name, unit.Text(request))
		}
	}
	write(corev1.ResourceCPU, size.CPU, m.input.CPU.Current, advice.CPURequest.Amount, advice.CPULimit.Amount)
	write(corev1.ResourceMemory, size.Memory, m.input.Memory.Current, advice.MemoryRequest.Amount, advice.MemoryLimit.Amount)
	return resources
}

func with(list corev1.ResourceList, name corev1.ResourceName, amount string) corev1.ResourceList {
	if list == nil {
		list = corev1.ResourceList{}
	}
	list[name] = resource.MustParse(amount)
	return list
}

// learnRequest pins a CPU request that was chosen with an autoscaler's settings and did not come out as asked.
func (m *member) learnRequest(patched *render.Container, outcome patch.Outcome) {
	if scaler := m.workload.scaler; patched == nil || scaler == nil || scaler.load == nil || m.role == render.Init || !m.input.Usage.Enough() {
		return
	}
	cpu := amounts(patched.Resources, corev1.ResourceCPU)
	got := cmp.Or(cpu.Request, cpu.Limit, m.input.CPU.Current.Request)
	switch {
	case size.Same(got, m.advice.CPURequest.Amount), size.Same(got, m.pinned):
	case got == 0:
		m.workload.scaler.leave("Container " + m.name + " has no CPU request and cannot be given one through values, so the autoscaler cannot work out a utilization.")
	default:
		if m.pinned == 0 {
			m.refused, m.unpinned = outcome, m.advice
		}
		m.pinned, m.workload.stale = got, true
	}
}
