package recommend

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules/capacity"
	"github.com/chartfit/chartfit/rules/memory"
)

// member is one container of a workload while it is advised on.
type member struct {
	workload *workload
	name     string
	role     render.Role
	// rendered is nil for an injected sidecar, unless that is a proxy whose resources the pod's annotations set.
	rendered *render.Container
	isProxy  bool
	// seen is what the history shows, and past is that with any growth. Both are nil without data.
	seen, past *history.Container
	// declared are its resources as written, before any default.
	declared corev1.ResourceRequirements
	override Override

	pools      []memory.Pool
	foreign    map[size.Field]foreignAmount
	vpa        *render.VerticalAutoscaler
	coverage   history.MetricCoverage
	spread     *podSpread
	blindSpots []blindSpot

	input  size.Container
	advice size.Advice
	// pinned is the CPU request that a patch gave in place of the one asked for, as with a shared key; zero if it gave that one.
	pinned float64
	// refused is what a patch said of the advice that led to pinned, and unpinned is that advice.
	refused  patch.Outcome
	unpinned size.Advice
}

func (a *adviser) addMembers(w *workload, plan *capacity.Plan) {
	pod := capacity.Admitted(a.release, a.facts.Cluster, w.Workload)
	for _, container := range w.Containers {
		m := a.addMember(w, container.Container, container.Role)
		m.rendered, m.pools = container, memory.Pools(a.release, w.Workload, container, a.policy.MemorySettings)
		// Pod-level resources set the class by themselves.
		m.input.Guaranteed = pod.Spec.Resources == nil && capacity.QOS(pod) == corev1.PodQOSGuaranteed
		m.input.Pools = sumPools(m.pools)
		a.bound(m, plan)
		a.leaveToVPA(m)
		a.assess(m, resourcesOf(pod, container.Name))
	}
	for _, observed := range a.facts.Observed {
		if observed.Workload != w.ObjectID {
			continue
		}
		for _, injected := range observed.Injected {
			m := a.addMember(w, &injected, render.Sidecar)
			if proxy := containerOf(w.Workload, m.name); proxy != nil {
				m.rendered, m.isProxy, m.declared = proxy, true, proxy.Resources
				a.bound(m, plan)
				m.leaveToMesh(injected.Resources)
				a.leaveToVPA(m)
			}
			a.assess(m, m.declared)
		}
	}
}

func (a *adviser) addMember(w *workload, container *corev1.Container, role render.Role) *member {
	m := &member{
		workload: w, name: container.Name, role: role, declared: container.Resources, foreign: map[size.Field]foreignAmount{},
		override: a.policy.forContainer(w.Name, container.Name),
	}
	m.input.Profile = sizeProfiles[m.override.Profile]
	if w.past != nil {
		m.seen, m.past = containerIn(a.seen, w.ObjectID, m.name), containerIn(a.past, w.ObjectID, m.name)
	}
	w.members = append(w.members, m)
	return m
}

// assess works out what the history shows of a container and what it cannot, and so how far each amount may move.
func (a *adviser) assess(m *member, admitted corev1.ResourceRequirements) {
	m.setCurrent(&m.input, admitted)
	if m.past != nil {
		m.coverage = m.past.Coverage()
		if m.role != render.Init {
			m.spread = a.spreadOf(m.workload.Kind, m.past)
		}
		m.input.Usage = a.readUsage(m)
	}
	if m.input.Usage.Enough() {
		for _, spot := range a.findBlindSpots(m) {
			m.addBlindSpot(spot)
		}
		a.widenLimit(m)
		m.allowForProbe()
	}
	m.input.Restraints = slices.Concat(m.input.Restraints, m.controlRestraints(), m.ownerRestraints())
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
		return size.RaiseAfterKill(input)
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
	write := func(name corev1.ResourceName, ownsRequest bool, unit size.Unit, current size.Amounts, request, limit float64) {
		newLimit := !size.Same(limit, current.Limit)
		if newLimit {
			resources.Limits = with(resources.Limits, name, unit.Text(limit))
		}
		// A request that is not written follows the limit.
		if _, isWritten := resources.Requests[name]; !size.Same(request, current.Request) || (newLimit && ownsRequest && !isWritten && request > 0) {
			resources.Requests = with(resources.Requests, name, unit.Text(request))
		}
	}
	write(corev1.ResourceCPU, !m.isForeign(size.CPURequest), size.CPU, m.input.CPU.Current, advice.CPURequest.Amount, advice.CPULimit.Amount)
	write(corev1.ResourceMemory, !m.isForeign(size.MemoryRequest), size.Memory, m.input.Memory.Current, advice.MemoryRequest.Amount, advice.MemoryLimit.Amount)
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
		m.workload.scaler.stopTuning("Container " + m.name + " has no CPU request and cannot be given one through values, so the autoscaler cannot work out a utilization.")
	default:
		if m.pinned == 0 {
			m.refused, m.unpinned = outcome, m.advice
		}
		m.pinned, m.workload.stale = got, true
	}
}
