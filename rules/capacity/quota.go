package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// QuotaAnswers say whether the release fits its quotas: at rest, for each Job, at full scale and
// during a rollout. A quota that is too small at one stage is not reported again for a later one.
func (p *Plan) QuotaAnswers() []Answer {
	if p.share != nil {
		return p.sharedAnswers(TopicQuota)
	}
	if len(p.quotas) == 0 {
		return nil
	}
	var answers []Answer
	rest, maximum, rollout := p.atRest(), p.atMaximum(), p.inRollout()
	refused, throttled := map[*quotaUsage]bool{}, map[*quotaUsage]bool{}
	for _, q := range p.quotas {
		found := p.overruns(q, stage{Error, "at rest", nil, []scenario{rest}, (*unit).restField})
		if len(found) == 0 {
			found = p.blockedJobs(q)
		}
		answers, refused[q] = append(answers, found...), len(found) > 0
	}
	for _, u := range p.units {
		if u.parallel < 2 {
			continue
		}
		if rooms := p.rooms(u); len(rooms) > 0 && !refused[rooms[0].quotaUsage] {
			answers = append(answers, jobAnswer(u, rooms))
			for _, r := range rooms {
				throttled[r.quotaUsage] = throttled[r.quotaUsage] || r.pods < u.parallel
			}
		}
	}
	for _, q := range p.quotas {
		if refused[q] {
			continue
		}
		found := p.overruns(q, stage{Warning, "at full scale", rest, []scenario{maximum}, (*unit).maximumField})
		if len(found) == 0 && !throttled[q] {
			found = p.overruns(q, stage{Warning, "during a rollout", maximum, rollout, (*unit).rolloutField})
		}
		if len(found) == 0 && !throttled[q] {
			found = fitsAnswer(q, rollout)
		}
		answers = append(answers, found...)
	}
	return answers
}

// stage is a state of the release to hold against a quota.
type stage struct {
	severity Severity
	when     string
	// from is the state before it, which fits.
	from      scenario
	scenarios []scenario
	count     func(*unit) Field
}

// overrun is a line that is exceeded, with its largest cause.
type overrun struct {
	line  corev1.ResourceName
	at    scenario
	total float64
	cause charge
}

// overruns gives one answer for each object that is the largest cause of some exceeded line.
func (p *Plan) overruns(q *quotaUsage, s stage) []Answer {
	var over []overrun
	for _, line := range q.lines {
		at := q.worst(line, s.scenarios)
		if cause := q.largest(line, s.from, at); q.exceeded(line, at) && (cause.unit == nil || q.applies(cause.unit)) {
			over = append(over, overrun{line, at, q.total(line, at), cause})
		}
	}
	slices.SortStableFunc(over, func(a, b overrun) int {
		return cmp.Compare(q.available(a.line)/a.total, q.available(b.line)/b.total)
	})
	var answers []Answer
	for len(over) > 0 {
		first := over[0]
		answer := p.overrunAnswer(q, s, first)
		for _, other := range over[1:] {
			if other.cause.object == first.cause.object {
				answer.Details = append(answer.Details, fmt.Sprintf("%s is exceeded too: %s against %s.",
					other.line, show(other.line, other.total), show(other.line, q.available(other.line))))
			}
		}
		answers = append(answers, answer)
		over = slices.DeleteFunc(over, func(o overrun) bool { return o.cause.object == first.cause.object })
	}
	return answers
}

func (p *Plan) overrunAnswer(q *quotaUsage, s stage, o overrun) Answer {
	who, taken := "the release needs", q.parts(o.line, o.at)
	if len(taken) > 1 {
		who = listed(taken.labels()) + " need"
	}
	answer := Answer{
		Topic: TopicQuota, Severity: s.severity, Object: o.cause.object.ObjectID,
		Summary: fmt.Sprintf("%s %s %s of %s, but %s", s.when, who, show(o.line, o.total), o.line, q.allows(o.line)),
		Help:    "ask for less, or raise the quota",
		Figures: Figures{Line: o.line, Needed: o.total / milliPerUnit},
	}
	if room := q.available(o.line); show(o.line, o.total) == show(o.line, room) { // rounding hides the difference
		answer.Summary += fmt.Sprintf(", which is %s too little", show(o.line, o.total-room))
	}
	u := o.cause.unit
	if u == nil || q.perPod[u.index][o.line] == 0 {
		answer.Causes = []Field{objectField(o.cause.object, o.line)}
	} else {
		each, pods := q.perPod[u.index][o.line], o.at[u.index].running
		fit := howMany(q.available(o.line)-o.total+q.amount(o.cause.account, o.line, o.at), each)
		answer.Details = []string{fmt.Sprintf("%s has %s%s, and there is room for %s.", u.ObjectID, counted(pods, "pod"), u.takes(o.line, each), number(fit))}
		answer.Figures.Fit = &fit
		answer.Causes = written(s.count(u), u.lineField(q, o.line))
		if pods < 2 || fit == 0 && len(taken) == 1 && isPodLine(o.line) && o.line != corev1.ResourcePods && o.line != countPods {
			slices.Reverse(answer.Causes)
		}
		answer.Help = fmt.Sprintf("the API server refuses the pods that do not fit; %s, or raise the quota", lessOf(o.line))
		if s.from != nil && !u.finishes && pods > u.maximum {
			answer.Help = u.surgeHelp(fit) + ", or raise the quota"
		}
	}
	if len(taken) > 1 {
		answer.Details = slices.Insert(answer.Details, 0, taken.sentence(string(o.line), o.line))
	}
	if q.source != nil && q.sourceMember != o.cause.member {
		answer.Details = append(answer.Details, fmt.Sprintf("The quota comes from release %s.", q.sourceMember.label))
	}
	answer.Causes = append(answer.Causes, q.field(o.line)...)
	answer.Details = append(answer.Details, p.assumptions(q, o.line, u)...)
	return answer
}

func (u *unit) surgeHelp(fit int64) string {
	if u.stalls && fit <= u.maximum {
		return "the rollout stalls, since no new pod fits and no old one may go first; set maxSurge: 0 and maxUnavailable: 1"
	}
	return fmt.Sprintf("the rollout slows down while it waits for room; lower maxSurge to %d", max(0, fit-u.maximum))
}

func fitsAnswer(q *quotaUsage, rollout []scenario) []Answer {
	var tightest corev1.ResourceName
	var most float64
	for _, line := range q.lines {
		if total := q.total(line, q.worst(line, rollout)); total > 0 && (total+q.others[line])/max(1, q.hard[line]) > most {
			tightest, most = line, (total+q.others[line])/max(1, q.hard[line])
		}
	}
	if tightest == "" {
		return nil
	}
	who := "the release fits"
	if q.isShared() {
		who = "the releases in namespace " + q.Namespace + " fit"
	}
	return []Answer{{
		Topic: TopicQuota, Severity: Info, Object: render.ObjectID{Kind: "ResourceQuota", Namespace: q.Namespace, Name: q.Name},
		Summary: fmt.Sprintf("%s quota %s even during a rollout; its tightest line is %s, at %s", who, q.Name, tightest, percent(most, 1)),
	}}
}

func (q *quotaUsage) isShared() bool {
	return slices.ContainsFunc(q.accounts, func(a account) bool { return a.member != q.accounts[0].member })
}

func (q *quotaUsage) allows(line corev1.ResourceName) string {
	if q.others[line] > 0 {
		return fmt.Sprintf("quota %s has %s left of %s", q.Name, show(line, q.available(line)), show(line, q.hard[line]))
	}
	return fmt.Sprintf("quota %s allows %s", q.Name, show(line, q.hard[line]))
}

// assumptions name what the sum takes on trust.
func (p *Plan) assumptions(q *quotaUsage, line corev1.ResourceName, u *unit) []string {
	var assumptions []string
	if u != nil && len(u.injected) > 0 && isPodLine(line) {
		assumptions = append(assumptions, fmt.Sprintf("That includes %s, which its pods have in the cluster but not in the chart.", listed(u.injected)))
	}
	if q.others[line] > 0 && len(p.cluster.Pods) == 0 {
		assumptions = append(assumptions, "The cluster facts list no pods, so a release that is already installed is counted twice.")
	}
	return assumptions
}

func (u *unit) takes(line corev1.ResourceName, each float64) string {
	if line == corev1.ResourcePods || line == countPods {
		return ""
	}
	return " at " + show(line, each) + " each"
}

func lessOf(line corev1.ResourceName) string {
	if block, name := splitLine(line); block != "" {
		return fmt.Sprintf("lower the %s %s", resourcename.Spoken(name), strings.TrimSuffix(block, "s"))
	}
	return "ask for less"
}

func (q *quotaUsage) field(line corev1.ResourceName) []Field {
	if q.source == nil {
		return nil
	}
	return []Field{{q.source, render.Path{"spec", "hard", string(line)}}}
}

// lineField is the field that decides what one pod is charged on a line.
func (u *unit) lineField(q *quotaUsage, line corev1.ResourceName) Field {
	if block, name := splitLine(line); block != "" {
		return u.amountField(block, name)
	}
	field, most := Field{u.Object, render.Path{"kind"}}, 0.0
	if count := u.restField(); count.present() {
		field = count
	}
	for _, claim := range claimTemplates(u.Workload) {
		if amount := claimCharges(&q.ResourceQuota, claim.annotations, claim.spec)[line]; amount > most && isStorage(line) {
			field, most = Field{u.Object, claim.path.Child("resources", "requests", "storage")}, amount
		}
	}
	return field
}

func objectField(object *render.Object, line corev1.ResourceName) Field {
	switch {
	case isStorage(line):
		return Field{object, render.Path{"spec", "resources", "requests", "storage"}}
	case line == corev1.ResourceServicesLoadBalancers || line == corev1.ResourceServicesNodePorts:
		return Field{object, render.Path{"spec", "type"}}
	}
	return Field{object, render.Path{"kind"}}
}

func isStorage(line corev1.ResourceName) bool {
	return strings.HasSuffix(string(line), string(corev1.ResourceRequestsStorage))
}
