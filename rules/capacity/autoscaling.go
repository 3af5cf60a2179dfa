package capacity

import (
	"fmt"
	"math"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// saturated is the share of a node's CPU in use at which another node should be on its way.
const saturated = 0.9

// of gives a measured resource in thousandths. The usage may be nil.
func (u *Usage) of(name corev1.ResourceName) (amount float64, known bool) {
	switch {
	case u != nil && name == corev1.ResourceCPU:
		return u.CPU * milliPerUnit, true
	case u != nil && name == corev1.ResourceMemory:
		return u.Memory * milliPerUnit, true
	}
	return 0, false
}

func (p *Plan) podUsage() map[string]*Usage {
	byName := map[string]*Usage{}
	for i, usage := range p.cluster.PodUsage {
		byName[usage.Namespace+"/"+usage.Name] = &p.cluster.PodUsage[i]
	}
	return byName
}

// demand is how many pods an autoscaler runs, and the CPU that each uses. Either is zero if unknown.
type demand struct {
	replicas int64
	cpu      float64
	// intro starts the sentence that tells of it.
	intro string
}

// demandOf prefers the HPA's own status, then pod metrics, then history, then a count of its pods.
func (p *Plan) demandOf(u *unit) demand {
	now := demand{replicas: int64(len(u.running)), intro: "It runs"}
	var used, measured float64
	usage := p.podUsage()
	for _, pod := range u.running {
		if amount, known := usage[pod.Namespace+"/"+pod.Name].of(corev1.ResourceCPU); known {
			used, measured = used+amount, measured+1
		}
	}
	now.cpu = used / max(1, measured)
	for _, status := range p.cluster.Autoscalers {
		if status.Namespace != u.autoscaler.Namespace || status.Name != u.autoscaler.HPAName || status.Replicas == 0 {
			continue
		}
		request := u.requests
		if len(u.running) > 0 {
			request = podRequests(u.running[0])
		}
		if now.replicas = status.Replicas; status.CPU > 0 {
			now.cpu = status.CPU * milliPerUnit
		} else if status.Utilization > 0 {
			now.cpu = request[corev1.ResourceCPU] * float64(status.Utilization) / 100
		}
	}
	if now.cpu == 0 && u.observed.Replicas > 0 {
		return demand{u.observed.Replicas, u.observed.CPU * milliPerUnit, "At its busiest in the history it ran"}
	}
	return now
}

// cpuTarget is the autoscaler's target for CPU utilization in percent, or 0.
func (u *unit) cpuTarget() float64 {
	for _, metric := range u.autoscaler.Spec.Metrics {
		if r := metric.Resource; r != nil && r.Name == corev1.ResourceCPU && r.Target.AverageUtilization != nil {
			return float64(*r.Target.AverageUtilization)
		}
	}
	return 0
}

// autoscalingAnswers say, for each autoscaled workload, when a cluster autoscaler would add a node.
// It adds one only for a Pending pod, and pods go Pending by their requests, however busy nodes are.
func (p *Plan) autoscalingAnswers() []Answer {
	if p.share != nil {
		return p.sharedAnswers(TopicAutoscaling)
	}
	var answers []Answer
	for _, u := range p.units {
		if u.autoscaler == nil || u.member.unselected || !p.schedulable(u) {
			continue
		}
		held := p.layoutAtRest().capacity(u, u.requests)
		fit, now := sum(held), p.demandOf(u)
		answer := Answer{
			Topic: TopicAutoscaling, Severity: Info, Object: u.ObjectID, Figures: Figures{Fit: &fit},
			Summary: fmt.Sprintf("%s would go Pending only at replica %s, past its maximum of %s, so a cluster autoscaler adds no node for it",
				u.ObjectID, number(fit+1), number(u.maximum)),
			Details: u.describeDemand(now),
		}
		if fit < u.maximum {
			answer.Summary = fmt.Sprintf("%s goes Pending at replica %s, and a cluster autoscaler adds no node before then", u.ObjectID, number(fit+1))
		}
		inTime, why := p.lastReplicaInTime(u, held, now)
		switch {
		case why != "":
			answer.Details = append(answer.Details, why)
			if inTime < min(fit, u.maximum) && now.replicas > 0 {
				answer.Severity, answer.Causes = Warning, []Field{u.amountField("requests", corev1.ResourceCPU)}
				p.adviseRequest(&answer, u, inTime, "nodes are added in time")
			}
		case now.replicas > u.rest && now.replicas < min(fit, u.maximum):
			answer.Details = append(answer.Details, "The cluster facts have no NodeMetrics to tell how busy its nodes are.")
			p.adviseRequest(&answer, u, now.replicas, "a node is added now, should they be too busy")
		case fit >= u.maximum:
			if request, fit := p.requestThatFills(u, u.maximum-1); fit > 0 {
				answer.Figures.CPURequest = request / milliPerUnit
				answer.Details = append(answer.Details, fmt.Sprintf("It would take a CPU request of %s for a pod to go Pending sooner.", show(corev1.ResourceCPU, request)))
			}
		}
		if fit >= u.maximum || answer.Help != "" {
			answers = append(answers, answer)
		}
	}
	return answers
}

func (u *unit) describeDemand(now demand) []string {
	request, target := u.requests[corev1.ResourceCPU], u.cpuTarget()
	if now.replicas == 0 {
		return nil
	}
	text := now.intro + " " + counted(now.replicas, "pod")
	if now.cpu > 0 && request > 0 {
		text += fmt.Sprintf(" at %s of a %s request", percent(now.cpu, request), show(corev1.ResourceCPU, request))
		const tolerance = 0.1
		if target > 0 && math.Abs(100*now.cpu/request/target-1) <= tolerance {
			text += fmt.Sprintf(", near enough to the %.0f%% target that the HPA holds", target)
		} else if target > 0 {
			text += fmt.Sprintf(", against a %.0f%% target", target)
		}
	}
	return []string{text + "."}
}

// lastReplicaInTime is the most pods that should find a node before one is added: where the busiest
// node saturates, as new pods spread evenly. Without node metrics there is no telling, and why is empty.
func (p *Plan) lastReplicaInTime(u *unit, held []int64, now demand) (replicas int64, why string) {
	var busy shareRange
	perNode := int64(unlimited)
	each := now.cpu
	if each == 0 {
		each = u.requests[corev1.ResourceCPU] * u.cpuTarget() / 100
	}
	for i, n := range p.nodes {
		if used, known := n.usage.of(corev1.ResourceCPU); known && held[i] > 0 && n.allocatable[corev1.ResourceCPU] > 0 {
			busy = append(busy, used/n.allocatable[corev1.ResourceCPU])
			perNode = min(perNode, howMany(saturated*n.allocatable[corev1.ResourceCPU]-used, each))
		}
	}
	if len(busy) == 0 || each == 0 {
		return 0, ""
	}
	replicas = now.replicas + perNode*int64(len(busy))
	text := fmt.Sprintf("Its nodes are %s busy, and none passes %s before its maximum.", busy, percent(saturated, 1))
	switch {
	case slices.Max(busy) >= saturated:
		text = fmt.Sprintf("Its nodes are %s busy, but the scheduler counts requests, not usage, and still sees room.", busy)
	case replicas < u.maximum:
		text = fmt.Sprintf("Its nodes are %s busy, and the busiest passes %s at about replica %s.", busy, percent(saturated, 1), number(replicas+1))
	}
	return replicas, text
}

// requestThatFills finds the least round CPU request with which no more than so many pods fit.
func (p *Plan) requestThatFills(u *unit, pods int64) (request float64, fit int64) {
	const step, most = 10, 1000 * milliPerUnit
	l := p.layoutAtRest()
	request = step * float64(sort.Search(most/step, func(steps int) bool {
		return l.fitWith(u, corev1.ResourceCPU, float64(steps)*step) <= pods
	}))
	return request, l.fitWith(u, corev1.ResourceCPU, request)
}

func (p *Plan) adviseRequest(answer *Answer, u *unit, inTime int64, effect string) {
	request, fit := p.requestThatFills(u, inTime)
	if fit == 0 {
		return
	}
	current := u.requests[corev1.ResourceCPU]
	answer.Figures.CPURequest = request / milliPerUnit
	answer.Help = fmt.Sprintf("with a CPU request of %s, pods go Pending at replica %s, so that %s", show(corev1.ResourceCPU, request), number(fit+1), effect)
	if target := u.cpuTarget(); target > 0 && current > 0 {
		answer.Figures.Utilization = u.targetWith(request)
		answer.Help += fmt.Sprintf("; set the target to %d%% with it, to scale at the same %s a pod",
			answer.Figures.Utilization, show(corev1.ResourceCPU, current*target/100))
	}
	if limit := u.limits[corev1.ResourceCPU]; limit > 0 && limit < request {
		answer.Help += "; raise the limit to match"
	}
}
