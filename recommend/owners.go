package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
)

// foreignAmount is an amount that something other than the release's values sets.
type foreignAmount struct {
	// ran is what the pods have; zero if unknown or unset.
	ran    float64
	reason string
}

func amountIn(resources history.Resources, field size.Field) float64 {
	return [...]float64{
		size.CPURequest: resources.CPURequest, size.CPULimit: resources.CPULimit,
		size.MemoryRequest: resources.MemoryRequest, size.MemoryLimit: resources.MemoryLimit,
	}[field]
}

func resourcesIn(written corev1.ResourceRequirements) history.Resources {
	cpu, memory := amounts(written, corev1.ResourceCPU), amounts(written, corev1.ResourceMemory)
	return history.Resources{CPURequest: cpu.Request, CPULimit: cpu.Limit, MemoryRequest: memory.Request, MemoryLimit: memory.Limit}
}

// setCurrent gives the input the amounts that the container is admitted with, or where another owns them, runs with.
func (m *member) setCurrent(input *size.Container, admitted corev1.ResourceRequirements) {
	of := func(field size.Field) float64 {
		return cmp.Or(m.foreign[field].ran, amountIn(resourcesIn(admitted), field))
	}
	input.CPU.Current = size.Amounts{Request: of(size.CPURequest), Limit: of(size.CPULimit)}
	input.Memory.Current = size.Amounts{Request: of(size.MemoryRequest), Limit: of(size.MemoryLimit)}
}

func (m *member) isForeign(field size.Field) bool { return m.foreign[field].reason != "" }

func (m *member) ownerRestraints() []size.Restraint {
	var restraints []size.Restraint
	for _, field := range allFields {
		if m.isForeign(field) {
			restraints = append(restraints, size.Restraint{Fields: []size.Field{field}, NoRaise: true, Binding: true, Reason: m.foreign[field].reason})
		}
	}
	return restraints
}

// leaveToMesh marks the amounts of a proxy that have no annotation. Observed are those that it ran with.
func (m *member) leaveToMesh(observed corev1.ResourceRequirements) {
	for _, field := range allFields {
		if amountIn(resourcesIn(m.declared), field) == 0 {
			annotation := render.ProxyAnnotation(m.name, string(fieldNames[field]))
			m.foreign[field] = foreignAmount{amountIn(resourcesIn(observed), field), "left to the mesh, since the pod has no " + annotation}
		}
	}
}

var resourcePairs = []struct {
	name           corev1.ResourceName
	unit           size.Unit
	request, limit size.Field
}{{corev1.ResourceCPU, size.CPU, size.CPURequest, size.CPULimit}, {corev1.ResourceMemory, size.Memory, size.MemoryRequest, size.MemoryLimit}}

// leaveToVPA marks the amounts that a VerticalPodAutoscaler sets. It sets none of an init container.
func (a *adviser) leaveToVPA(m *member) {
	i := slices.IndexFunc(a.vertical, func(v render.VerticalAutoscaler) bool {
		return v.Target == m.workload.ObjectID || (m.workload.past != nil && v.Target == m.workload.past.Controller)
	})
	if i < 0 || m.role == render.Init {
		return
	}
	var ran history.Resources
	if m.past != nil && m.past.Ran != nil {
		ran = m.past.Ran.Resources
	}
	for n, pair := range resourcePairs {
		request, limit := a.vertical[i].Controls(m.name, pair.name)
		for field, owned := range map[size.Field]bool{pair.request: request, pair.limit: limit} {
			if owned {
				m.foreign[field], m.vpa = foreignAmount{amountIn(ran, field), "left to " + a.vertical[i].String()}, &a.vertical[i]
			}
		}
		// The pod is first admitted with the request that the release writes.
		if r, written := []*size.Resource{&m.input.CPU, &m.input.Memory}[n], amounts(m.declared, pair.name).Request; request && !limit && written > r.LeastLimit.Amount {
			r.LeastLimit = size.Bound{Amount: written, Reason: "equal to the request"}
		}
	}
}

func (m *member) ownerNotes() []string {
	var notes []string
	if past := m.workload.past; past != nil && past.Controller.Name != "" && past.Controller != m.workload.Controller && m.role == render.Regular {
		notes = append(notes, fmt.Sprintf("Its usage is that of %s, the copy to which Flagger gives the load.", past.Controller))
	}
	if m.vpa == nil {
		return notes
	}
	var owned []string
	free := m.input
	free.Restraints, free.Guaranteed, free.CPU.Current, free.Memory.Current = nil, false, size.Amounts{}, size.Amounts{}
	advice := size.Advise(free)
	for i, pair := range resourcePairs {
		if request, _ := m.vpa.Controls(m.name, pair.name); request {
			owned = append(owned, []string{"CPU", "memory"}[i])
			if m.input.Usage.Enough() {
				needs := []float64{advice.CPURequest.Amount, advice.MemoryRequest.Amount}
				peaks := []float64{m.input.Usage.CPU.Quantile(0.99), max(m.input.Usage.NeededPeak(), m.input.Usage.KilledAt)}
				notes = append(notes, m.boundNotes(pair.name, pair.unit, needs[i], max(needs[i], peaks[i]))...)
			}
		}
	}
	return slices.Insert(notes, 0, fmt.Sprintf("%s sets its %s, so the patch leaves that to the VPA.", m.vpa, strings.Join(owned, " and ")))
}

// boundNotes judge a VPA's minAllowed and maxAllowed for one resource, by the request and the peak that usage gives.
func (m *member) boundNotes(name corev1.ResourceName, unit size.Unit, request, peak float64) []string {
	least, most := unit.Text(unit.Up(request/2)), unit.Text(unit.Up(2*peak))
	bound := func(key string) (float64, string) {
		if policy := m.vpa.PolicyPath(m.name); policy != nil {
			if field := policy.Child(key, string(name)); m.vpa.Node(field) != nil {
				return amountOf(m.vpa.Node(field).Value), originText(m.vpa.Origin(field))
			}
		}
		return 0, ""
	}
	var notes []string
	if amount, where := bound("minAllowed"); amount > 1.5*request {
		notes = append(notes, fmt.Sprintf("The VPA's minAllowed.%s of %s is above the %s that it needs: lower it to %s %s.", name, unit.Text(amount), unit.Text(request), least, where))
	}
	switch amount, where := bound("maxAllowed"); {
	case amount == 0:
		notes = append(notes, fmt.Sprintf("The VPA has no maxAllowed.%s, so it may ask for more than a node has: %s would hold twice the peak.", name, most))
	case amount < peak:
		notes = append(notes, fmt.Sprintf("The VPA's maxAllowed.%s of %s is below the %s that it needs: raise it to %s %s.", name, unit.Text(amount), unit.Text(peak), most, where))
	}
	return notes
}
