package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// PendingAnswers say at which replica a workload's pods go Pending, because requests have filled the nodes.
func (p *Plan) PendingAnswers() []Answer {
	if p.share != nil {
		return p.sharedAnswers(TopicPending)
	}
	if len(p.nodes) == 0 {
		return nil
	}
	answers, explained := p.fullNodesAnswers()
	for _, u := range p.units {
		if explained[u] || u.member.unselected {
			continue
		}
		if s := p.schedulingLimitOf(u); s != nil && p.schedulable(u) {
			answers = append(answers, p.pendingAnswer(s))
		}
	}
	if len(answers) == 0 {
		return p.pendingTogether()
	}
	return answers
}

func (p *Plan) pendingAnswer(s *schedulingLimit) Answer {
	var reasons []string
	for i := range p.nodes {
		for _, refused := range s.refusals(i) {
			if !s.isDaemonSet() || s.barred[i] == nil {
				reasons = append(reasons, refused.reason)
			}
		}
	}
	answer := Answer{
		Topic: TopicPending, Severity: Warning, Object: s.ObjectID, Figures: Figures{Fit: &s.fit},
		Summary: fmt.Sprintf("%s%s goes Pending at replica %s of %s: %s",
			s.when, s.ObjectID, number(s.fit+1), number(s.wanted), schedulerSays(len(p.nodes), reasons)),
		Help:   "run fewer pods, or add nodes",
		Causes: written(s.count, Field{s.Object, s.PodPath}),
	}
	if s.isDaemonSet() {
		answer.Summary = fmt.Sprintf("%s goes Pending on %s of its %s: %s", s.ObjectID, number(s.wanted-s.fit), counted(s.wanted, "node"), tally(reasons))
	}
	if name := s.scarce(); name != "" && name != corev1.ResourcePods {
		answer.Details = p.explainShortage(s, name)
		answer.Help = p.shortageHelp(s, name)
		answer.Causes = written(s.count, s.amountField("requests", name))
		if s.fit == 0 {
			slices.Reverse(answer.Causes)
		}
	}
	if s.stalls && s.fit == s.maximum {
		answer.Details = append(answer.Details, "The rollout stalls, since no old pod may go before a new one is ready.")
	}
	if s.pod.Spec.PriorityClassName != "" {
		answer.Details = append(answer.Details, "Its priority class may let it evict other pods instead.")
	}
	return answer
}

func (p *Plan) shortageHelp(s *schedulingLimit, name corev1.ResourceName) string {
	help := "only lower requests or more nodes will help, and lower limits will not"
	if s.autoscaler != nil && s.rest <= s.fit && s.fit < s.maximum {
		if inTime, why := p.lastReplicaInTime(s.unit, s.held, p.demandOf(s.unit)); why != "" && inTime < s.fit && name == corev1.ResourceCPU {
			return "add nodes, or have a cluster autoscaler add them; these are too busy before then, so a lower request would only crowd them"
		}
		help = "a cluster autoscaler adds a node at that point; without one, " + help
	}
	if request := s.requestThatFits(name); request > 0 {
		help += fmt.Sprintf("; there is room for %s if the pod requests %s %s or less", number(s.wanted), show(name, request), resourcename.Spoken(name))
	}
	return help
}

// shareRange is the range of some shares.
type shareRange []float64

func (s shareRange) String() string {
	low, high := decimal(100*slices.Min(s), 0), decimal(100*slices.Max(s), 0)
	if low == high {
		return high + "%"
	}
	return low + " to " + high + "%"
}

func (p *Plan) explainShortage(s *schedulingLimit, name corev1.ResourceName) []string {
	var requested, limited, busy shareRange
	var full []*node
	most := 0.0
	for _, i := range s.eligible() {
		n := p.nodes[i]
		if !slices.Contains(s.lacks(i), name) || n.allocatable[name] == 0 || len(s.refusals(i)) == 0 {
			continue
		}
		full, most = append(full, n), max(most, s.left(i, name))
		requested = append(requested, 1-s.left(i, name)/n.allocatable[name])
		limited = append(limited, n.sum(podLimits)[name]/n.allocatable[name])
		if used, known := n.usage.of(name); known {
			busy = append(busy, used/n.allocatable[name])
		}
	}
	if len(full) == 0 {
		return nil
	}
	details := []string{fmt.Sprintf("The pod requests %s %s. By then %s of the %s on %s is requested, and none has more than %s left.",
		show(name, s.requests[name]), resourcename.Spoken(name), requested, resourcename.Spoken(name), counted(int64(len(full)), "node"), show(name, most))}
	counts := "The scheduler counts requests alone, however idle a node is"
	if len(busy) > 0 {
		counts = fmt.Sprintf("The scheduler counts requests alone: it does not matter that these nodes are %s busy", busy)
	}
	if slices.Max(limited) > 1 {
		counts += fmt.Sprintf(", and limits of up to %s play no part", percent(slices.Max(limited), 1))
	}
	details = append(details, counts+".")
	if holders := p.largestHolders(full, name); len(holders) > 0 {
		details = append(details, fmt.Sprintf("Of the other workloads there, most is requested by %s.", listed(holders)))
	}
	return details
}

// largestHolders names the workloads outside the release that request most on some nodes.
func (p *Plan) largestHolders(nodes []*node, name corev1.ResourceName) []string {
	const shown = 3
	requested, used, usage := map[string]float64{}, map[string]float64{}, p.podUsage()
	for _, n := range nodes {
		for _, pod := range n.pods {
			if amount := podRequests(pod)[name]; amount > 0 && p.own[pod] == nil {
				holder := pod.Namespace + "/" + possibleControllers(pod)[0].Name
				requested[holder] += amount
				if amount, known := usage[pod.Namespace+"/"+pod.Name].of(name); known {
					used[holder] += amount
				}
			}
		}
	}
	holders := slices.SortedFunc(maps.Keys(requested), func(a, b string) int {
		return cmp.Or(cmp.Compare(requested[b], requested[a]), cmp.Compare(a, b))
	})
	holders = holders[:min(shown, len(holders))]
	for i, holder := range holders {
		share := show(name, requested[holder]) + " " + resourcename.Spoken(name)
		if amount, known := used[holder]; known {
			share += ", using " + show(name, amount)
		}
		holders[i] = fmt.Sprintf("%s (%s)", holder, share)
	}
	return holders
}

// pendingTogether finds autoscalers that each fit alone, but not all at once.
func (p *Plan) pendingTogether() []Answer {
	growing := slices.DeleteFunc(slices.Clone(p.units), func(u *unit) bool { return u.maximum == u.rest || !p.schedulable(u) })
	if len(growing) < 2 {
		return nil
	}
	l, missing := p.arrange(p.atMaximum()), int64(0)
	var names []string
	for _, u := range growing {
		missing, names = missing+u.maximum-sum(l.placed[u.index]), append(names, u.ObjectID.String())
	}
	if missing == 0 {
		return nil
	}
	shares := map[*unit]float64{}
	for _, u := range growing {
		shares[u] = float64(u.maximum-u.rest) / float64(sum(p.layoutAtRest().capacity(u, u.requests)))
	}
	largest := largestOf(growing, func(u *unit) (*member, float64) { return u.member, shares[u] })
	return []Answer{{
		Topic: TopicPending, Severity: Warning, Object: largest.ObjectID,
		Summary: fmt.Sprintf("with %s at full scale together, there is no node for %s", listed(names), counted(missing, "pod")),
		Help:    "each fits alone; lower their requests or a maxReplicas, or add nodes",
		Causes:  []Field{largest.maximumField()},
	}}
}

// fitsNodesAnswer is the good news, if there is no bad news about nodes.
func (p *Plan) fitsNodesAnswer() []Answer {
	if len(p.nodes) == 0 || len(p.units) == 0 || len(p.UnschedulableAnswers())+len(p.PendingAnswers()) > 0 ||
		p.share != nil && p.share.NodesFull {
		return nil
	}
	answer := Answer{Topic: TopicPending, Severity: Info, Summary: "each workload finds room on the nodes, even during a rollout"}
	for _, u := range p.units {
		if i := slices.IndexFunc(u.running, isUnplaced); i >= 0 {
			answer.Details = append(answer.Details, fmt.Sprintf("Yet pod %s of %s is Pending in the cluster. If it has these requests, they are not the cause: "+
				"`kubectl describe pod` may name a volume, a topology spread or an affinity to other pods.", u.running[i].Name, u.ObjectID))
		}
	}
	return []Answer{answer}
}

func isUnplaced(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodPending && pod.Spec.NodeName == ""
}
