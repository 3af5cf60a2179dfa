package recommend

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/rules/capacity"
)

const byOverride = "the override"

// bound gives a member the bounds that hold whatever the rest of the release does. The cluster's
// maximums depend on the rest, so fitContainers adds those.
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
