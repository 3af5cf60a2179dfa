package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Sum is the releases of one cluster added up, as plain data.
type Sum struct {
	// Shares has an entry for each demand: nil for those that are unselected.
	Shares []*Share
	// Quotas and Nodes are as in a Report, for all the releases together.
	Quotas []QuotaReport
	Nodes  []NodeReport
	// Answers are those that belong to no one release.
	Answers []Answer
	Notes   []string
}

// AddUp sets releases that share a cluster against its quotas and nodes, and against the quotas and
// LimitRanges that they install. The pods that they already have there are not counted twice. Of the
// options it reads Cluster and MaxPods. It lists the pods of the nodes that are named.
func AddUp(demands []*Demand, options Options, nodes ...string) (*Sum, error) {
	members := make([]*member, len(demands))
	for i, demand := range demands {
		var err error
		if members[i], err = demand.member(); err != nil {
			return nil, err
		}
	}
	qualifyNamesakes(members)
	p := newPlan(members, Options{Cluster: options.Cluster, MaxPods: options.MaxPods})
	rollout, pending := p.inRollout(), p.PendingAnswers()
	s := &Sum{Quotas: p.quotaReports(rollout), Notes: p.finishedPodNotes()}
	s.Nodes, s.Answers = p.nodeReports(nodes, nil)
	shares := p.newShares(len(pending) > 0)
	general := p.distribute(slices.Concat(p.QuotaAnswers(), p.PileupAnswers(), pending, p.autoscalingAnswers()), shares)
	if len(pending) == 0 {
		general = append(general, p.fitsNodesAnswer()...)
	}
	s.Answers = slices.Concat(p.maxPodsAnswer(rollout), general, s.Answers)
	for _, m := range members {
		s.Shares = append(s.Shares, shares[m])
	}
	return s, nil
}

// qualifyNamesakes puts the namespace before a name that several releases have.
func qualifyNamesakes(members []*member) {
	counts := map[string]int{}
	for _, m := range members {
		counts[m.label]++
	}
	for _, m := range members {
		if counts[m.label] > 1 {
			m.label = m.Namespace + "/" + m.label
		}
	}
}

func (p *Plan) newShares(nodesFull bool) map[*member]*Share {
	shares := map[*member]*Share{}
	for _, m := range p.members {
		if !m.unselected {
			shares[m] = &Share{Others: map[string]map[corev1.ResourceName]float64{}, Excess: map[string]float64{}, NodesFull: nodesFull}
		}
	}
	p.sharePolicies(shares)
	rest := p.atRest()
	for _, q := range p.quotas {
		residents, totals, taken := parts{}, maps.Clone(q.others), map[corev1.ResourceName]parts{}
		for _, a := range q.accounts {
			residents[a.member] = 0
		}
		for _, line := range q.lines {
			taken[line] = q.parts(line, rest)
			totals[line] += q.total(line, rest)
		}
		labels := residents.labels()
		for m := range residents {
			share := shares[m]
			if share == nil {
				continue
			}
			others := vector{}
			for _, line := range q.lines {
				others[line] = totals[line] - taken[line][m]
				if excess := totals[line] - q.hard[line]; excess > 0 {
					share.Excess[fmt.Sprintf("%s of quota %s", line, quotaKey(&q.ResourceQuota))] = excess
				}
			}
			share.Others[quotaKey(&q.ResourceQuota)] = others
			if len(labels) > 1 {
				share.Notes = append(share.Notes, fmt.Sprintf("Releases %s share quota %s, and are counted as the repository declares them.", listed(labels), q.Name))
			}
		}
	}
	return shares
}

// sharePolicies tells each release of the quotas and LimitRanges that others install where it has objects.
func (p *Plan) sharePolicies(shares map[*member]*Share) {
	residents := map[string]map[*member]bool{}
	for m := range shares {
		for _, object := range m.Objects {
			if residents[object.Namespace] == nil {
				residents[object.Namespace] = map[*member]bool{}
			}
			residents[object.Namespace][m] = true
		}
	}
	for _, source := range p.members {
		policies := policiesOf(source.Release)
		for _, quota := range policies.Quotas {
			for m := range residents[quota.Namespace] {
				if m != source {
					shares[m].Policies.Quotas = append(shares[m].Policies.Quotas, quota)
				}
			}
		}
		for _, limitRange := range policies.LimitRanges {
			for m := range residents[limitRange.Namespace] {
				if m != source {
					shares[m].Policies.LimitRanges = append(shares[m].Policies.LimitRanges, limitRange)
				}
			}
		}
	}
}

// distribute gives each answer to the release that it is about, and returns those about none.
// What is said of a quota goes to each release under it too.
func (p *Plan) distribute(answers []Answer, shares map[*member]*Share) (general []Answer) {
	owners, units := map[*render.Object]*member{}, map[render.ObjectID]*unit{}
	for _, m := range p.members {
		for _, object := range m.Objects {
			owners[object] = m
		}
	}
	for _, u := range p.units {
		units[u.ObjectID] = u
	}
	pending := map[*member][]*unit{}
	for _, answer := range answers {
		var owner *member
		switch u := units[answer.Object]; {
		case len(answer.Causes) > 0:
			// A release that only installs the quota gets the answer if none under it is selected.
			first := slices.IndexFunc(answer.Causes, func(cause Field) bool { return !owners[cause.Object].unselected })
			owner = owners[answer.Causes[max(0, first)].Object]
		case u != nil:
			owner = u.member
		default:
			general = append(general, answer)
			for _, share := range shares {
				if share.Others[answer.Object.Namespace+"/"+answer.Object.Name] != nil {
					share.Answers = append(share.Answers, SharedAnswer{Answer: answer})
				}
			}
		}
		if shares[owner] == nil {
			continue
		}
		shared := SharedAnswer{Answer: answer}
		shared.Causes = nil
		for _, cause := range answer.Causes {
			if owners[cause.Object] == owner {
				shared.Fields = append(shared.Fields, SharedField{cause.Object.ObjectID, cause.Path})
			}
		}
		shares[owner].Answers = append(shares[owner].Answers, shared)
		if u := units[answer.Object]; u != nil && u.member == owner && answer.Topic == TopicPending {
			pending[owner] = append(pending[owner], u)
		}
	}
	for m, units := range pending {
		shares[m].Refusals = p.refusalsByNode(units)
	}
	return general
}

// parts is what each release takes of something.
type parts map[*member]float64

func (t parts) largestFirst() []*member {
	return slices.SortedFunc(maps.Keys(t), func(a, b *member) int { return cmp.Or(cmp.Compare(t[b], t[a]), cmp.Compare(a.label, b.label)) })
}

func (t parts) labels() []string {
	var labels []string
	for _, m := range t.largestFirst() {
		labels = append(labels, m.label)
	}
	return labels
}

// sentence gives the largest parts one by one, and the rest together. What names the resource to the reader.
func (t parts) sentence(what string, name corev1.ResourceName) string {
	const most = 10
	var items []string
	members, rest := t.largestFirst(), 0.0
	for i, m := range members {
		if i < most {
			items = append(items, m.label+" "+show(name, t[m]))
		} else {
			rest += t[m]
		}
	}
	if more := len(members) - most; more > 0 {
		items = append(items, fmt.Sprintf("and %d more with %s", more, show(name, rest)))
	}
	return "By release, in " + what + ": " + strings.Join(items, ", ") + "."
}
