package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// quotaUsage is what the plan's releases take of one quota.
type quotaUsage struct {
	corev1.ResourceQuota
	// source is the quota in the chart, or nil if it is the cluster's alone.
	source       *render.Object
	sourceMember *member
	// createdAfterHooks is true if it does not exist yet while pre-install hooks run.
	createdAfterHooks bool
	lines             []corev1.ResourceName
	// others is what is charged to it that is not the release's.
	hard, others vector
	accounts     []account
	// perPod is what each pod of a unit is charged, with its volume claims.
	perPod []vector
}

// account is an object of the release that the quota charges.
type account struct {
	member  *member
	object  *render.Object
	unit    *unit // nil unless it is a workload
	charges vector
}

// charge is an account's part of one line in some scenario.
type charge struct {
	account
	amount float64
}

// newQuotaUsage returns nil for the quota of a namespace in which the release has nothing.
func (p *Plan) newQuotaUsage(quota corev1.ResourceQuota) *quotaUsage {
	q := &quotaUsage{ResourceQuota: quota, hard: vectorOf(quota.Spec.Hard), perPod: make([]vector, len(p.units))}
	q.lines = q.hard.names()
	units := map[*render.Object]*unit{}
	for _, u := range p.units {
		if u.Namespace != quota.Namespace {
			continue
		}
		units[u.Object], q.perPod[u.index] = u, vector{}
		if governsPod(&quota, u.pod) {
			q.perPod[u.index] = podCharges(u.pod)
		}
		for _, claim := range claimTemplates(u.Workload) {
			q.perPod[u.index].add(claimCharges(&quota, claim.annotations, claim.spec), 1)
		}
	}
	for _, m := range p.members {
		for _, object := range m.Objects {
			if object.Namespace != quota.Namespace || object.IsTest() && units[object] == nil {
				continue
			}
			q.accounts = append(q.accounts, account{m, object, units[object], objectCharges(&quota, object)})
			if object.Kind == "ResourceQuota" && object.Name == quota.Name {
				q.source, q.sourceMember = object, m
				q.createdAfterHooks = len(object.Hooks) == 0 && quota.Status.Used == nil
			}
		}
	}
	if len(q.accounts) == 0 {
		return nil
	}
	q.others = p.chargedToOthers(q)
	if p.share != nil {
		q.others = p.share.chargedToOthers(q)
	}
	return q
}

// chargedToOthers takes the release's own part out of what the quota says is used.
func (p *Plan) chargedToOthers(q *quotaUsage) vector {
	own, others, installed := vector{}, vector{}, map[*member]bool{}
	for i := range p.cluster.Pods {
		pod := &p.cluster.Pods[i]
		if pod.Namespace != q.Namespace {
			continue
		}
		sum, scoped := others, *pod
		if u := p.own[pod]; u != nil {
			sum, installed[u.member], scoped.Spec.Affinity = own, true, u.pod.Spec.Affinity
		}
		if governsPod(&q.ResourceQuota, &scoped) {
			sum.add(podCharges(pod), 1)
		}
	}
	// Cluster files list only pods. Where the release has some, its other objects are there too.
	present := p.scenario(func(u *unit) load { return u.steady(int64(len(u.running))) })
	for line, used := range vectorOf(q.Status.Used) {
		for _, a := range q.accounts {
			if installed[a.member] && !isPodLine(line) {
				own[line] += q.amount(a, line, present)
			}
		}
		others[line] = max(0, used-own[line])
	}
	return others
}

func (q *quotaUsage) amount(a account, line corev1.ResourceName, state scenario) float64 {
	if a.unit == nil {
		return a.charges[line]
	}
	return q.amountAt(a, line, state[a.unit.index])
}

// amountAt is what a workload is charged with some load.
func (q *quotaUsage) amountAt(a account, line corev1.ResourceName, at load) float64 {
	if a.unit.isHook() && at.running == 0 {
		return 0
	}
	pods := at.running
	if at.finished > 0 && (line == countPods || !isPodLine(line)) { // they keep their volume claims too
		pods += at.finished
	}
	amount := a.charges[line] + float64(pods)*q.perPod[a.unit.index][line]
	if len(a.charges) > 0 && (line == countReplicaSets && a.unit.Kind == "Deployment" || line == countJobs && a.unit.cron != nil) {
		amount += float64(at.owners) * milliPerUnit
	}
	return amount
}

// total is what the release is charged on a line.
func (q *quotaUsage) total(line corev1.ResourceName, state scenario) float64 {
	sum := 0.0
	for _, a := range q.accounts {
		sum += q.amount(a, line, state)
	}
	return sum
}

// worst picks the scenario in which a line is highest.
func (q *quotaUsage) worst(line corev1.ResourceName, scenarios []scenario) scenario {
	return slices.MaxFunc(scenarios, func(a, b scenario) int { return cmp.Compare(q.total(line, a), q.total(line, b)) })
}

// available is how much of a line the release may have.
func (q *quotaUsage) available(line corev1.ResourceName) float64 {
	return max(0, q.hard[line]-q.others[line])
}

func (q *quotaUsage) exceeded(line corev1.ResourceName, state scenario) bool {
	return q.total(line, state) > q.available(line)
}

// largest is the account whose charge grows most from one scenario, which may be nil, to another,
// in the release whose charges grow most.
func (q *quotaUsage) largest(line corev1.ResourceName, from, to scenario) charge {
	charges, byMember := make([]charge, len(q.accounts)), map[*member]float64{}
	for i, a := range q.accounts {
		charges[i] = charge{a, q.amount(a, line, to)}
		if from != nil {
			charges[i].amount -= q.amount(a, line, from)
		}
		byMember[a.member] += charges[i].amount
	}
	top := largestOf(charges, func(c charge) (*member, float64) { return c.member, byMember[c.member] }).member
	charges = slices.DeleteFunc(charges, func(c charge) bool { return c.member != top })
	return slices.MaxFunc(charges, func(a, b charge) int { return cmp.Compare(a.amount, b.amount) })
}

// parts is what each release takes of a line.
func (q *quotaUsage) parts(line corev1.ResourceName, state scenario) parts {
	taken := parts{}
	for _, a := range q.accounts {
		if amount := q.amount(a, line, state); amount > 0 {
			taken[a.member] += amount
		}
	}
	return taken
}

func (q *quotaUsage) applies(u *unit) bool {
	return !q.createdAfterHooks || !u.beforeInstall() || u.member != q.sourceMember
}

// room is how many pods of a unit one line of a quota allows, with the rest of the release at rest.
type room struct {
	*quotaUsage
	line corev1.ResourceName
	pods int64
}

// rooms lists each line that charges the unit's pods, the tightest first.
func (p *Plan) rooms(u *unit) []room {
	var rooms []room
	without := p.beside(u, load{})
	for _, q := range p.quotas {
		for _, line := range q.lines {
			if each := q.perPod[u.index][line]; each > 0 && q.applies(u) {
				rooms = append(rooms, room{q, line, howMany(q.available(line)-q.total(line, without), each)})
			}
		}
	}
	slices.SortStableFunc(rooms, func(a, b room) int { return cmp.Compare(a.pods, b.pods) })
	return rooms
}
