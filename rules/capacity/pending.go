package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

// PendingAnswers say at which replica a workload's pods go Pending, because requests have filled the nodes.
func (p *Plan) PendingAnswers() []Answer {
	if len(p.hosts) == 0 {
		return nil
	}
	var answers []Answer
	for _, u := range p.units {
		if j := p.jamOf(u); j != nil && p.schedulable(u) {
			answers = append(answers, p.pendingAnswer(j))
		}
	}
	if len(answers) == 0 {
		return p.pendingTogether()
	}
	return answers
}

// jam is the nodes at the point where they take no more of a workload's pods, with the rest of the release at rest.
type jam struct {
	*unit
	layout *layout
	// held is how many each node took, and fit their sum.
	held []int64
	fit  int64
	// wanted is how many it has at the first stage that does not fit, which when describes.
	wanted int64
	when   string
	count  Field
}

// jamOf returns nil if all the unit's pods fit at every stage.
func (p *Plan) jamOf(u *unit) *jam {
	j := &jam{unit: u, layout: p.layoutAtRest(), count: u.restField()}
	j.held = j.layout.capacity(u, u.requests)
	if u.isDaemonSet() {
		j.held = j.layout.placed[u.index]
	}
	switch j.fit = sum(j.held); {
	case j.fit < u.parallel:
		j.wanted = u.parallel
	case j.fit < u.rest:
		j.wanted = u.rest
	case j.fit < u.maximum:
		j.wanted, j.when, j.count = u.maximum, "on the way to full scale, ", u.maximumField()
	case j.fit < u.maximum+u.surge && !u.isDaemonSet():
		j.wanted, j.when, j.count = u.maximum+u.surge, "during a rollout, ", u.rolloutField()
	default:
		return nil
	}
	return j
}

// left is what a node has of a resource once it holds all that it can of the workload.
func (j *jam) left(host int, name corev1.ResourceName) float64 {
	return j.layout.left(j.unit, host, name) - float64(j.held[host])*footprint(j.requests)[name]
}

func (j *jam) lacks(host int) []corev1.ResourceName {
	needs := footprint(j.requests)
	return slices.DeleteFunc(needs.names(), func(name corev1.ResourceName) bool {
		return needs[name] == 0 || j.left(host, name) >= needs[name]
	})
}

// refusals says why a node takes no more.
func (j *jam) refusals(host int) []refusal {
	switch {
	case j.barred[host] != nil:
		return []refusal{*j.barred[host]}
	case j.isDaemonSet() && j.held[host] > 0:
		return nil
	}
	var refusals []refusal
	for _, name := range j.lacks(host) {
		refused := refusal{"Too many pods", "Too many pods"}
		if name != corev1.ResourcePods {
			refused.reason = "Insufficient " + string(name)
			refused.detail = fmt.Sprintf("%s: %s left", refused.reason, show(name, max(0, j.left(host, name))))
		}
		refusals = append(refusals, refused)
	}
	if len(refusals) == 0 {
		return []refusal{{"ruled out by its own anti-affinity or host port", "anti-affinity or host port"}}
	}
	return refusals
}

// scarce is the resource that most nodes lack, or "" if they lack none.
func (j *jam) scarce() corev1.ResourceName {
	short := vector{"": 0}
	for _, i := range j.eligible() {
		for _, name := range j.lacks(i) {
			short[name]++
		}
	}
	return slices.MaxFunc(short.names(), func(a, b corev1.ResourceName) int { return cmp.Compare(short[a], short[b]) })
}

func (p *Plan) pendingAnswer(j *jam) Answer {
	var reasons []string
	for i := range p.hosts {
		for _, refused := range j.refusals(i) {
			if !j.isDaemonSet() || j.barred[i] == nil {
				reasons = append(reasons, refused.reason)
			}
		}
	}
	answer := Answer{
		Topic: TopicPending, Severity: Warning, Object: j.ObjectID, Figures: Figures{Fit: &j.fit},
		Summary: fmt.Sprintf("%s%s goes Pending at replica %s of %s: %s",
			j.when, j.ObjectID, number(j.fit+1), number(j.wanted), schedulerSays(len(p.hosts), reasons)),
		Help:   "run fewer pods, or add nodes",
		Causes: written(j.count, Field{j.Object, j.PodPath}),
	}
	if j.isDaemonSet() {
		answer.Summary = fmt.Sprintf("%s goes Pending on %s of its %s: %s", j.ObjectID, number(j.wanted-j.fit), counted(j.wanted, "node"), tally(reasons))
	}
	if name := j.scarce(); name != "" && name != corev1.ResourcePods {
		answer.Details = p.explainShortage(j, name)
		answer.Help = "only lower requests or more nodes will help, and lower limits will not"
		if request := j.requestThatFits(name); request > 0 {
			answer.Help += fmt.Sprintf("; there is room for %s if the pod requests %s %s or less", number(j.wanted), show(name, request), spoken(name))
		}
		answer.Causes = written(j.count, j.amountField("requests", name))
		if j.fit == 0 {
			slices.Reverse(answer.Causes)
		}
	}
	if j.stalls && j.fit == j.maximum {
		answer.Details = append(answer.Details, "The rollout stalls, since no old pod may go before a new one is ready.")
	}
	if j.pod.Spec.PriorityClassName != "" {
		answer.Details = append(answer.Details, "Its priority class may let it evict other pods instead.")
	}
	return answer
}

// spread is the range of some shares.
type spread []float64

func (s spread) String() string {
	low, high := decimal(100*slices.Min(s), 0), decimal(100*slices.Max(s), 0)
	if low == high {
		return high + "%"
	}
	return low + " to " + high + "%"
}

func (p *Plan) explainShortage(j *jam, name corev1.ResourceName) []string {
	var requested, limited, busy spread
	var full []*host
	most := 0.0
	for _, i := range j.eligible() {
		h := p.hosts[i]
		if !slices.Contains(j.lacks(i), name) || h.allocatable[name] == 0 || len(j.refusals(i)) == 0 {
			continue
		}
		full, most = append(full, h), max(most, j.left(i, name))
		requested = append(requested, 1-j.left(i, name)/h.allocatable[name])
		limited = append(limited, h.sum(podLimits)[name]/h.allocatable[name])
		if used, known := h.usage.of(name); known {
			busy = append(busy, used/h.allocatable[name])
		}
	}
	if len(full) == 0 {
		return nil
	}
	details := []string{fmt.Sprintf("The pod requests %s %s. By then %s of the %s on %s is requested, and none has more than %s left.",
		show(name, j.requests[name]), spoken(name), requested, spoken(name), counted(int64(len(full)), "node"), show(name, most))}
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
func (p *Plan) largestHolders(hosts []*host, name corev1.ResourceName) []string {
	const shown = 3
	requested, used, usage := map[string]float64{}, map[string]float64{}, p.podUsage()
	for _, h := range hosts {
		for _, pod := range h.pods {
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
		holders[i] = fmt.Sprintf("%s (%s)", holder, show(name, requested[holder]))
		if amount, known := used[holder]; known {
			holders[i] = fmt.Sprintf("%s (%s, using %s)", holder, show(name, requested[holder]), show(name, amount))
		}
	}
	return holders
}

// requestThatFits is the largest round request with which all the wanted pods fit, or 0 if none helps.
func (j *jam) requestThatFits(name corev1.ResourceName) float64 {
	step := map[corev1.ResourceName]float64{corev1.ResourceCPU: 10, corev1.ResourceMemory: (1 << 20) * one}[name]
	if step == 0 {
		return 0
	}
	tooLarge := sort.Search(int(min(math.Ceil(j.requests[name]/step), unlimited)), func(steps int) bool {
		return j.layout.fitWith(j.unit, name, float64(steps)*step) < j.wanted
	})
	return float64(max(0, tooLarge-1)) * step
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
	largest := slices.MaxFunc(growing, func(a, b *unit) int {
		share := func(u *unit) float64 {
			return float64(u.maximum-u.rest) / float64(sum(p.layoutAtRest().capacity(u, u.requests)))
		}
		return cmp.Compare(share(a), share(b))
	})
	return []Answer{{
		Topic: TopicPending, Severity: Warning, Object: largest.ObjectID,
		Summary: fmt.Sprintf("with %s at full scale together, there is no node for %s", listed(names), counted(missing, "pod")),
		Help:    "each fits alone; lower their requests or a maxReplicas, or add nodes",
		Causes:  []Field{largest.maximumField()},
	}}
}
