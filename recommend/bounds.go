package recommend

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

const byOverride = "the override"

// bound gives a member the bounds that hold whatever the rest of the release does. The cluster's
// maximums depend on the rest, so fit adds those.
func (a *adviser) bound(m *member, plan *capacity.Plan) {
	settings := a.facts.Settings.WithDefaults()
	set := func(r *size.Resource, name corev1.ResourceName, least, most string) capacity.Bounds {
		bounds := plan.Bounds(m.workload.Workload, m.name, name)
		r.LeastRequest, r.LeastLimit, r.MostRatio = boundOf(bounds.MinRequest), boundOf(bounds.MinLimit), boundOf(bounds.MaxRatio)
		if amountOf(least) > r.LeastRequest.Amount {
			r.LeastRequest = size.Bound{Amount: amountOf(least), Reason: byOverride}
		}
		for _, bound := range []*size.Bound{&r.LeastRequest, &r.LeastLimit} {
			bound.Reason = "the minimum set by " + bound.Reason
		}
		r.MostRequest = size.Bound{Amount: amountOf(most), Reason: byOverride}
		r.MostLimit = r.MostRequest
		a.capped = a.capped || bounds.MaxRequest.Source != "" || bounds.MaxLimit.Source != ""
		return bounds
	}
	cpu, memory := &m.input.CPU, &m.input.Memory
	set(memory, corev1.ResourceMemory, m.override.MinMemory, m.override.MaxMemory)
	if needs := set(cpu, corev1.ResourceCPU, m.override.MinCPU, m.override.MaxCPU).NeedsLimit; needs != "" {
		m.input.NeedsCPULimit = needs + " needs one"
	} else if a.policy.CPULimits || settings.RequireCPULimit {
		m.input.NeedsCPULimit = "the policy asks for one"
	}
	cpu.Overcommit, cpu.OvercommitFloor = settings.MaxCPURatio, amountOf(settings.CPUFloor)
	memory.Overcommit, memory.OvercommitFloor = settings.MaxMemoryRatio, amountOf(settings.MemoryFloor)
}

func boundOf(bound capacity.Bound) size.Bound {
	if bound.Source == "" {
		return size.Bound{}
	}
	// To size, zero is no bound at all.
	return size.Bound{Amount: max(bound.Amount, 1e-9), Reason: bound.Source}
}

// fit caps the containers that the cluster has no room for. All that shrinks does so first, and
// what is then spare goes to those that grow, the most modest first.
func (a *adviser) fit() {
	draft := a.draft()
	members := slices.DeleteFunc(a.charted(), func(m *member) bool { return m.past == nil || m.override.Keep })
	for _, m := range members {
		draft.set(m, m.written(lesser(m.advice, size.Keep(m.input))))
	}
	slices.SortStableFunc(members, func(x, y *member) int { return cmp.Compare(a.growth(x), a.growth(y)) })
	plan := a.plan(draft.release)
	for _, m := range members {
		tuned := size.Bound{}
		if s := m.workload.scaler; s != nil && s.load != nil {
			tuned = size.Bound{Amount: m.advice.CPURequest.Amount, Reason: m.advice.CPURequest.Reason}
		}
		m.limitTo(plan, draft.workloads[m.workload])
		if capped := m.advise(tuned); !sameAmounts(capped, m.advice) {
			m.advice, m.workload.stale = capped, true
		}
		if a.growth(m) > 0 {
			draft.set(m, m.wanted())
			plan = a.plan(draft.release)
		}
	}
}

func (m *member) limitTo(plan *capacity.Plan, drafted *render.Workload) {
	lower := func(bound *size.Bound, to capacity.Bound) {
		if most := boundOf(to); most.Amount > 0 && (bound.Amount == 0 || most.Amount < bound.Amount) {
			*bound = most
		}
	}
	for name, r := range map[corev1.ResourceName]*size.Resource{corev1.ResourceCPU: &m.input.CPU, corev1.ResourceMemory: &m.input.Memory} {
		bounds := plan.Bounds(drafted, m.name, name)
		lower(&r.MostRequest, bounds.MaxRequest)
		lower(&r.MostLimit, bounds.MaxLimit)
	}
}

// growth prices what the advice adds to a container's requests and limits.
func (a *adviser) growth(m *member) float64 {
	cpu, memory := m.input.CPU.Current, m.input.Memory.Current
	cores := max(0, m.advice.CPURequest.Amount-cpu.Request) + max(0, m.advice.CPULimit.Amount-cpu.Limit)
	bytes := max(0, m.advice.MemoryRequest.Amount-memory.Request) + max(0, m.advice.MemoryLimit.Amount-memory.Limit)
	return cores + a.policy.GiBPrice*bytes/size.GiB
}

func lesser(a, b size.Advice) size.Advice {
	least := func(x, y size.Choice) size.Choice { return size.Choice{Amount: min(x.Amount, y.Amount)} }
	return size.Advice{
		CPURequest: least(a.CPURequest, b.CPURequest), CPULimit: least(a.CPULimit, b.CPULimit),
		MemoryRequest: least(a.MemoryRequest, b.MemoryRequest), MemoryLimit: least(a.MemoryLimit, b.MemoryLimit),
	}
}

// draft is a copy of the release whose pods can be changed, with the advised replica bounds.
type draft struct {
	release   *render.Release
	workloads map[*workload]*render.Workload
}

func (a *adviser) draft() draft {
	release := &render.Release{Name: a.release.Name, Namespace: a.release.Namespace, KubeVersion: a.release.KubeVersion, Objects: a.release.Objects}
	d := draft{release: release, workloads: map[*workload]*render.Workload{}}
	for _, w := range a.workloads {
		copied := *w.Workload
		copied.Pod = *w.Pod.DeepCopy()
		release.Workloads, d.workloads[w] = append(release.Workloads, &copied), &copied
	}
	for _, s := range a.scalers {
		copied := *s.Autoscaler
		copied.Target = d.workloads[s.workload]
		copied.Spec.MinReplicas, copied.Spec.MaxReplicas = new(s.advice.MinReplicas), s.advice.MaxReplicas
		release.Autoscalers = append(release.Autoscalers, &copied)
	}
	return d
}

func (d draft) set(m *member, resources corev1.ResourceRequirements) {
	spec := &d.workloads[m.workload].Pod.Spec
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			if containers[i].Name == m.name {
				containers[i].Resources = resources
			}
		}
	}
}
