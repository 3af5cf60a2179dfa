package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// ClusterReport explains a cluster as its files have it, with no release. It is plain data.
type ClusterReport struct {
	// Namespaces are what the pods that have not finished reserve, the most CPU first.
	Namespaces []NamespaceReport `json:"namespaces"`
	Prices     Prices            `json:"prices,omitzero"`
	// Quotas have all that is used as Others.
	Quotas  []QuotaReport `json:"quotas"`
	Nodes   []NodeReport  `json:"nodes"`
	Answers []Answer      `json:"answers"`
	Notes   []string      `json:"notes"`
}

// NamespaceReport is what the pods of one namespace reserve.
type NamespaceReport struct {
	Name string `json:"name"`
	Reserved
	FinishedPods int64 `json:"finishedPods"`
}

// Explain reports on the cluster alone. Of the options it reads Cluster and MaxPods. A namespace, unless empty, leaves out the
// workloads and quotas of all others. It lists the pods of the nodes that are named, and of those that stand out.
func Explain(options Options, prices Prices, namespace string, nodes ...string) *ClusterReport {
	p := newPlan(nil, Options{Cluster: options.Cluster, MaxPods: options.MaxPods})
	r := &ClusterReport{Namespaces: p.cluster.namespaceReports(prices), Prices: prices, Quotas: []QuotaReport{}, Notes: []string{}}
	r.Nodes, r.Answers = p.nodeReports(nodes, nil)
	isLeftOut := func(name string) bool { return namespace != "" && name != namespace }
	r.Namespaces = slices.DeleteFunc(r.Namespaces, func(n NamespaceReport) bool { return isLeftOut(n.Name) })
	finished := p.cluster.finishedPods()
	for _, quota := range p.cluster.Quotas {
		if isLeftOut(quota.Namespace) {
			continue
		}
		q := &quotaUsage{ResourceQuota: quota, hard: vectorOf(quota.Spec.Hard)}
		q.lines, q.others = q.hard.names(), p.chargedToOthers(q)
		p.quotas, r.Answers = append(p.quotas, q), append(r.Answers, q.nearlyFullAnswer()...)
		r.Notes = append(r.Notes, finishedPodNote(&quota, finished[quota.Namespace])...)
	}
	r.Quotas = p.quotaReports(p.inRollout())
	ofPods := slices.DeleteFunc(append(p.unplacedAnswers(), p.finishedAnswers()...), func(a Answer) bool { return isLeftOut(a.Object.Namespace) })
	r.Answers = append([]Answer{}, slices.Concat(ofPods, p.podCeilingAnswer(), r.Answers)...)
	SortAnswers(r.Answers)
	if namespace != "" {
		if len(r.Namespaces) == 0 {
			r.Notes = append(r.Notes, fmt.Sprintf("No pod of namespace %s was found.", namespace))
		}
		r.Notes = append(r.Notes, fmt.Sprintf("Namespaces other than %s are left out, but their pods count on the nodes.", namespace))
	}
	return r
}

func (c *Cluster) namespaceReports(prices Prices) []NamespaceReport {
	units, finished := map[string][]*unit{}, c.finishedPods()
	for name := range finished {
		units[name] = nil
	}
	for i := range c.Pods {
		if pod := &c.Pods[i]; !isFinished(pod) {
			units[pod.Namespace] = append(units[pod.Namespace], &unit{pod: pod, requests: podRequests(pod), limits: podLimits(pod)})
		}
	}
	reports := []NamespaceReport{}
	for _, name := range slices.Sorted(maps.Keys(units)) {
		each := slices.Repeat(scenario{{running: 1}}, len(units[name]))
		reports = append(reports, NamespaceReport{name, reservedBy(prices, units[name], each), finished[name]})
	}
	slices.SortStableFunc(reports, func(a, b NamespaceReport) int {
		return cmp.Compare(b.Requests[corev1.ResourceCPU], a.Requests[corev1.ResourceCPU])
	})
	return reports
}

// nearlyFull is the share of a quota or a ceiling at which it is worth a warning.
const nearlyFull = 0.9

func (q *quotaUsage) nearlyFullAnswer() []Answer {
	var full []string
	for _, line := range q.lines {
		if q.hard[line] > 0 && q.others[line] >= nearlyFull*q.hard[line] {
			full = append(full, fmt.Sprintf("%s of %s %s", show(line, q.available(line)), show(line, q.hard[line]), line))
		}
	}
	if len(full) == 0 {
		return nil
	}
	return []Answer{{
		Topic: TopicQuota, Severity: Warning, Object: render.ObjectID{Kind: "ResourceQuota", Namespace: q.Namespace, Name: q.Name},
		Summary: fmt.Sprintf("quota %s in namespace %s has only %s left", q.Name, q.Namespace, listed(full)),
		Help:    "the API server refuses what does not fit, the extra pods of a rollout too",
	}}
}

// podsByController groups some of the cluster's pods, the largest group first.
func (c *Cluster) podsByController(keep func(*corev1.Pod) bool) ([]render.ObjectID, map[render.ObjectID][]*corev1.Pod) {
	var ids []render.ObjectID
	groups := map[render.ObjectID][]*corev1.Pod{}
	for i := range c.Pods {
		if pod := &c.Pods[i]; keep(pod) {
			id := possibleControllers(pod)[0]
			if groups[id] == nil {
				ids = append(ids, id)
			}
			groups[id] = append(groups[id], pod)
		}
	}
	slices.SortStableFunc(ids, func(a, b render.ObjectID) int { return len(groups[b]) - len(groups[a]) })
	return ids, groups
}

// unplacedAnswers say why pods have no node.
func (p *Plan) unplacedAnswers() []Answer {
	var answers []Answer
	ids, groups := p.cluster.podsByController(isUnplaced)
	var free []vector
	if len(ids) > 0 && len(p.nodes) > 0 {
		free = p.layoutAtRest().free
	}
	for _, id := range ids {
		answer := Answer{
			Topic: TopicPending, Severity: Warning, Object: id,
			Summary: fmt.Sprintf("%s in namespace %s has %s with no node", id, id.Namespace, counted(int64(len(groups[id])), "Pending pod")),
		}
		if len(free) > 0 {
			answer.Details, answer.Help = p.whyUnplaced(groups[id][0], free)
		}
		answers = append(answers, answer)
	}
	return answers
}

// whyUnplaced holds a pod against the nodes, each of which has that much free.
func (p *Plan) whyUnplaced(pod *corev1.Pod, free []vector) (details []string, help string) {
	u := &unit{Workload: &render.Workload{}, pod: pod} // a stored pod has its implied tolerations already
	u.barred = p.refusals(u)
	needs, reasons, roomy := footprint(podRequests(pod)), u.barredReasons(), int64(0)
	for _, i := range u.eligible() {
		lacking := slices.DeleteFunc(needs.names(), func(name corev1.ResourceName) bool { return needs[name] == 0 || free[i][name] >= needs[name] })
		for _, name := range lacking {
			reasons = append(reasons, "with too little "+resourcename.Spoken(name))
		}
		if len(lacking) == 0 {
			roomy++
		}
	}
	requests := fmt.Sprintf("A pod requests %s CPU and %s memory", show(corev1.ResourceCPU, needs[corev1.ResourceCPU]), show(corev1.ResourceMemory, needs[corev1.ResourceMemory]))
	switch {
	case len(u.eligible()) == 0:
		return []string{fmt.Sprintf("It may use no node: %s.", tally(reasons))}, "correct its node selector, affinity or tolerations, or add a node that it may use"
	case roomy == 0:
		return []string{fmt.Sprintf("%s, and no node that it may use has that much left: %s.", requests, tally(reasons))}, "only lower requests or more nodes will help"
	}
	return []string{fmt.Sprintf("%s, which is free on %s that it may use.", requests, counted(roomy, "node"))},
		"its requests are not the cause; `kubectl describe pod` may name a volume, a host port, a pod affinity or a topology spread"
}

func (p *Plan) finishedAnswers() []Answer {
	var answers []Answer
	ids, groups := p.cluster.podsByController(isFinished)
	for _, id := range ids {
		if len(groups[id]) < pilePods {
			break
		}
		answer := Answer{
			Topic: TopicPileup, Severity: Warning, Object: id,
			Summary: fmt.Sprintf("%s in namespace %s has %s", id, id.Namespace, counted(int64(len(groups[id])), "finished pod")),
			Details: []string{"They hold no CPU or memory, but count against a ceiling on pods until they are deleted."},
		}
		if orphans := slices.DeleteFunc(groups[id], func(pod *corev1.Pod) bool { return len(pod.OwnerReferences) > 0 }); len(orphans) > 0 {
			answer.Details = append(answer.Details, fmt.Sprintf("%s outlived their Jobs and have no owner, so no history limit or TTL will delete them.", number(int64(len(orphans)))))
		}
		answers = append(answers, answer)
	}
	return answers
}

func (p *Plan) podCeilingAnswer() []Answer {
	if p.maxPods == 0 {
		return nil
	}
	pods := int64(len(p.cluster.Pods))
	answer := Answer{
		Topic: TopicPileup, Severity: Info,
		Summary: fmt.Sprintf("the cluster has %s, finished ones included, and room for %s more under its ceiling of %s",
			counted(pods, "pod"), number(max(0, p.maxPods-pods)), number(p.maxPods)),
	}
	if float64(pods) >= nearlyFull*float64(p.maxPods) {
		answer.Severity = Warning
	}
	return []Answer{answer}
}
