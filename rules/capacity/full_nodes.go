package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// fullNodesAnswers gives one answer for each set of nodes that several releases overfill at rest.
// Which of their pods are left out is chance, so a workload there has an answer of its own only if it would not fit alone either.
func (p *Plan) fullNodesAnswers() (answers []Answer, explained map[*unit]bool) {
	if !p.isSum() {
		return nil, nil
	}
	explained = map[*unit]bool{}
	missing := func(u *unit) int64 { return u.rest - sum(p.layoutAtRest().placed[u.index]) }
	bare := sync.OnceValue(func() *layout { return p.arrange(make(scenario, len(p.units))) })
	for _, u := range p.units {
		if explained[u] || u.isDaemonSet() || missing(u) <= 0 || !p.schedulable(u) {
			continue
		}
		limit := p.schedulingLimitOf(u)
		if limit == nil || limit.scarce() == "" {
			continue
		}
		name, rivals := limit.scarce(), slices.DeleteFunc(p.rivals(u), func(rival *unit) bool { return explained[rival] })
		takes := func(u *unit) float64 { return float64(u.rest) * footprint(u.requests)[name] }
		taken, pods := parts{}, int64(0)
		for _, rival := range rivals {
			if pods += missing(rival); takes(rival) > 0 {
				taken[rival.member] += takes(rival)
			}
		}
		if len(taken) < 2 {
			continue
		}
		var crowdedOut *unit
		for _, rival := range rivals {
			explained[rival] = true
			missingAlone := int64(0)
			if missing(rival) > 0 && !rival.isDaemonSet() {
				missingAlone = max(0, rival.rest-sum(bare().capacity(rival, rival.requests)))
			}
			if own := p.schedulingLimitOf(rival); missingAlone > 0 && own != nil && !rival.member.unselected {
				answers = append(answers, p.pendingAnswer(own))
			} else if missing(rival) > missingAlone {
				crowdedOut = cmp.Or(crowdedOut, rival)
			}
		}
		if crowdedOut == nil {
			continue
		}
		if own := p.schedulingLimitOf(crowdedOut); own != nil && own.scarce() == name {
			limit = own
		}
		top := largestOf(rivals, func(u *unit) (*member, float64) { return u.member, taken[u.member] }).member
		rivals = slices.DeleteFunc(rivals, func(u *unit) bool { return u.member != top })
		answers = append(answers, p.fullNodesAnswer(limit, name, taken, pods, largestOf(rivals, func(u *unit) (*member, float64) { return top, takes(u) })))
	}
	return answers, explained
}

// rivals are the workloads, u among them, that have pods at rest and may use one of its nodes.
func (p *Plan) rivals(u *unit) []*unit {
	nodes := u.eligible()
	return slices.DeleteFunc(slices.Clone(p.units), func(other *unit) bool {
		return other.rest == 0 || !p.schedulable(other) || !slices.ContainsFunc(nodes, func(i int) bool { return other.barred[i] == nil })
	})
}

func (p *Plan) fullNodesAnswer(limit *schedulingLimit, name corev1.ResourceName, taken parts, pods int64, largest *unit) Answer {
	answer := Answer{
		Topic: TopicPending, Severity: Warning, Object: largest.ObjectID,
		Summary: fmt.Sprintf("at rest %s together leave %s without a node: too little %s is left",
			listed(taken.labels()), counted(pods, "pod"), resourcename.Spoken(name)),
		Details: []string{taken.sentence(requestsOf(name), name)},
		Help:    "only lower requests, in any of these releases, or more nodes will help",
		Causes:  written(largest.restField(), largest.amountField("requests", name)),
	}
	if name == corev1.ResourcePods {
		answer.Summary = fmt.Sprintf("at rest %s together leave %s without a node: the nodes hold no more pods", listed(taken.labels()), counted(pods, "pod"))
		answer.Help, answer.Causes = "run fewer pods, or add nodes", written(largest.restField(), Field{largest.Object, largest.PodPath})
		return answer
	}
	if request := limit.requestThatFits(name); request > 0 {
		answer.Help += fmt.Sprintf("; there is room for %s of %s if each requests %s %s or less",
			counted(limit.wanted, "pod"), limit.ObjectID, show(name, request), resourcename.Spoken(name))
	}
	shortage := p.explainShortage(limit, name)
	answer.Details = append(answer.Details, fmt.Sprintf("%s is one that finds no room.", limit.ObjectID))
	answer.Details = append(answer.Details, shortage...)
	return answer
}

func requestsOf(name corev1.ResourceName) string {
	if name == corev1.ResourcePods {
		return "pods"
	}
	return resourcename.Spoken(name) + " requests"
}
