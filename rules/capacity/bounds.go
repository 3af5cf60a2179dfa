package capacity

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
)

// Bounds are the least and the most that a container may ask for of CPU or memory, while the rest
// of the release stays as it is. Quotas and nodes never put a maximum below what it has now.
type Bounds struct {
	MinRequest, MaxRequest Bound
	MinLimit, MaxLimit     Bound
	// MaxRatio is how many times its request the limit may be.
	MaxRatio Bound
	// NeedsLimit names the quota or LimitRange that refuses the container without a limit, if one does.
	NeedsLimit string
}

// Bound is an amount in cores or bytes. Where nothing sets it, Source is empty and Amount is 0 for
// a minimum and +Inf for a maximum.
type Bound struct {
	Amount float64
	// Source completes "set by", as in "LimitRange defaults".
	Source string
}

func (b *Bound) atMost(thousandths float64, source string) {
	if thousandths/milliPerUnit < b.Amount {
		*b = Bound{thousandths / milliPerUnit, source}
	}
}

func (b *Bound) atLeast(thousandths float64, source string) {
	if thousandths/milliPerUnit > b.Amount {
		*b = Bound{thousandths / milliPerUnit, source}
	}
}

// Bounds works out what LimitRanges, quotas, pod-level resources and node size allow a container
// of one of the release's workloads. One of another render is matched by name, and one that the release lacks has no bounds.
func (p *Plan) Bounds(workload *render.Workload, container string, name corev1.ResourceName) Bounds {
	none := Bound{Amount: math.Inf(1)}
	b := Bounds{MaxRequest: none, MaxLimit: none, MaxRatio: none}
	u := p.unitOf(workload)
	if u == nil {
		return b
	}
	request, limit := u.partOf(container, name)
	for _, limitRange := range LimitRanges(u.member.Release, p.cluster, u.Namespace) {
		for _, item := range limitRange.Spec.Limits {
			b.obey(item, "LimitRange "+limitRange.Name, name, request, limit)
		}
	}
	if own := u.pod.Spec.Resources; own != nil {
		if written := u.Pod.Spec.Resources; has(written.Requests, name) || has(own.Limits, name) {
			total := filled(written.Requests, own.Limits)[name]
			b.MaxRequest.atMost(thousandths(total)-request.beside, "the pod's own resources")
		}
		if total, set := own.Limits[name]; set {
			b.MaxLimit.atMost(thousandths(total), "the pod's own resources")
		}
	}
	p.boundByNodes(&b, u, name, request)
	p.boundByQuotas(&b, u, name, request, limit)
	return b
}

// part is a container's amount, and what the containers that run beside it add.
type part struct{ own, beside float64 }

func (u *unit) partOf(container string, name corev1.ResourceName) (request, limit part) {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: slices.Clone(u.pod.Spec.InitContainers), Containers: slices.Clone(u.pod.Spec.Containers), Overhead: u.pod.Spec.Overhead,
	}}
	c := containerNamed(pod, container)
	if c == nil {
		return request, limit
	}
	request.own, limit.own = thousandths(c.Resources.Requests[name]), thousandths(c.Resources.Limits[name])
	// Made larger than any other, the container is sure to be in the pod's sum, whatever its role.
	large := *resource.NewQuantity(1<<42, resource.BinarySI)
	c.Resources = corev1.ResourceRequirements{Requests: corev1.ResourceList{name: large}, Limits: corev1.ResourceList{name: large}}
	request.beside, limit.beside = podRequests(pod)[name]-thousandths(large), podLimits(pod)[name]-thousandths(large)
	return request, limit
}

func (b *Bounds) obey(item corev1.LimitRangeItem, source string, name corev1.ResourceName, request, limit part) {
	switch item.Type {
	case corev1.LimitTypeContainer:
		request.beside, limit.beside = 0, 0
	case corev1.LimitTypePod:
	default:
		return
	}
	if least, set := item.Min[name]; set {
		b.MinRequest.atLeast(thousandths(least)-request.beside, source)
		b.MinLimit.atLeast(thousandths(least)-limit.beside, source)
	}
	if most, set := item.Max[name]; set {
		b.MaxRequest.atMost(thousandths(most)-request.beside, source)
		b.MaxLimit.atMost(thousandths(most)-limit.beside, source)
	}
	if ratio, set := item.MaxLimitRequestRatio[name]; set {
		b.MaxRatio.atMost(thousandths(ratio), source)
	}
	if limit.own+limit.beside == 0 && (has(item.Max, name) || has(item.MaxLimitRequestRatio, name)) {
		b.NeedsLimit = source
	}
}

// boundByNodes keeps the pod within its largest node, or a DaemonSet's within its smallest.
func (p *Plan) boundByNodes(b *Bounds, u *unit, name corev1.ResourceName, request part) {
	var bound *node
	for _, i := range u.eligible() {
		if n := p.nodes[i]; bound == nil || (n.allocatable[name] > bound.allocatable[name]) != u.isDaemonSet() {
			bound = n
		}
	}
	if bound != nil {
		b.MaxRequest.atMost(max(request.own, bound.allocatable[name]-request.beside), "the size of node "+bound.Name)
	}
}

func (p *Plan) boundByQuotas(b *Bounds, u *unit, name corev1.ResourceName, request, limit part) {
	for _, q := range p.quotas {
		for _, line := range q.lines {
			block, summed := splitLine(line)
			if summed != name || !governsPod(&q.ResourceQuota, u.pod) {
				continue
			}
			spare, pods := p.spare(q, line, u)
			bound, mine := &b.MaxRequest, request
			if block == "limits" {
				bound, mine = &b.MaxLimit, limit
				if u.pod.Spec.Resources == nil {
					b.NeedsLimit = "quota " + q.Name
				}
			}
			most := q.perPod[u.index][line] + math.Floor(spare/float64(pods)) - mine.beside
			bound.atMost(max(mine.own, most), fmt.Sprintf("%s of quota %s", line, q.Name))
		}
	}
}

// spare is what a line has left at the latest stage of the release that fits it, and the pods that u has then.
func (p *Plan) spare(q *quotaUsage, line corev1.ResourceName, u *unit) (amount float64, pods int64) {
	stages := []scenario{p.atMaximum(), p.atRest()}
	if u.finishes {
		stages = []scenario{p.beside(u, u.oneRun(u.parallel)), p.beside(u, u.oneRun(1))}
	}
	if rollout := slices.DeleteFunc(p.inRollout(), func(state scenario) bool { return state[u.index].running == 0 }); len(rollout) > 0 {
		stages = slices.Insert(stages, 0, q.worst(line, rollout))
	}
	for _, state := range stages {
		if !q.exceeded(line, state) {
			return q.available(line) - q.total(line, state), max(1, state[u.index].running)
		}
	}
	return 0, max(1, u.rest)
}
