package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// ledger is one quota's account of the release.
type ledger struct {
	corev1.ResourceQuota
	// source is the quota in the chart, or nil if it is the cluster's alone.
	source *render.Object
	// comesLate is true if it does not exist yet while pre-install hooks run.
	comesLate bool
	lines     []corev1.ResourceName
	// others is what is charged to it that is not the release's.
	hard, others vector
	accounts     []account
	// perPod is what each pod of a unit is charged, with its volume claims.
	perPod []vector
}

// account is an object of the release that the quota charges.
type account struct {
	object  *render.Object
	unit    *unit // nil unless it is a workload
	charges vector
}

// charge is an account's part of one line at some moment.
type charge struct {
	account
	amount float64
}

// newLedger returns nil for the quota of a namespace in which the release has nothing.
func (p *Plan) newLedger(quota corev1.ResourceQuota) *ledger {
	l := &ledger{ResourceQuota: quota, hard: vectorOf(quota.Spec.Hard), perPod: make([]vector, len(p.units))}
	l.lines = l.hard.names()
	units := map[*render.Object]*unit{}
	for _, u := range p.units {
		if u.Namespace != quota.Namespace {
			continue
		}
		units[u.Object], l.perPod[u.index] = u, vector{}
		if governsPod(&quota, u.pod) {
			l.perPod[u.index] = podCharges(u.pod)
		}
		for _, claim := range claimTemplates(u.Workload) {
			l.perPod[u.index].add(claimCharges(&quota, claim.annotations, claim.spec), 1)
		}
	}
	for _, object := range p.release.Objects {
		if object.Namespace != quota.Namespace || object.IsTest() && units[object] == nil {
			continue
		}
		l.accounts = append(l.accounts, account{object, units[object], objectCharges(&quota, object)})
		if object.Kind == "ResourceQuota" && object.Name == quota.Name {
			l.source = object
			l.comesLate = len(object.Hooks) == 0 && quota.Status.Used == nil
		}
	}
	if len(l.accounts) == 0 {
		return nil
	}
	l.others = p.chargedToOthers(l)
	return l
}

// chargedToOthers takes the release's own part out of what the quota says is used.
func (p *Plan) chargedToOthers(l *ledger) vector {
	own, others, installed := vector{}, vector{}, false
	for i := range p.cluster.Pods {
		pod := &p.cluster.Pods[i]
		if pod.Namespace != l.Namespace {
			continue
		}
		sum, scoped := others, *pod
		if u := p.own[pod]; u != nil {
			sum, installed, scoped.Spec.Affinity = own, true, u.pod.Spec.Affinity
		}
		if governsPod(&l.ResourceQuota, &scoped) {
			sum.add(podCharges(pod), 1)
		}
	}
	// Cluster files list only pods. Where the release has some, its other objects are there too.
	present := p.moment(func(u *unit) load { return u.steady(int64(len(u.running))) })
	for line, used := range vectorOf(l.Status.Used) {
		if installed && !isPodLine(line) {
			own[line] = l.total(line, present)
		}
		others[line] = max(0, used-own[line])
	}
	return others
}

func (l *ledger) amount(a account, line corev1.ResourceName, m moment) float64 {
	if a.unit == nil {
		return a.charges[line]
	}
	at := m[a.unit.index]
	if a.unit.isHook() && at.running == 0 {
		return 0
	}
	pods := at.running
	if at.finished > 0 && (line == countPods || !isPodLine(line)) { // they keep their volume claims too
		pods += at.finished
	}
	amount := a.charges[line] + float64(pods)*l.perPod[a.unit.index][line]
	if len(a.charges) > 0 && (line == countReplicaSets && a.unit.Kind == "Deployment" || line == countJobs && a.unit.cron != nil) {
		amount += float64(at.owners) * one
	}
	return amount
}

// total is what the release is charged on a line.
func (l *ledger) total(line corev1.ResourceName, m moment) float64 {
	sum := 0.0
	for _, a := range l.accounts {
		sum += l.amount(a, line, m)
	}
	return sum
}

// worst picks the moment at which a line is highest.
func (l *ledger) worst(line corev1.ResourceName, moments []moment) moment {
	return slices.MaxFunc(moments, func(a, b moment) int { return cmp.Compare(l.total(line, a), l.total(line, b)) })
}

// available is how much of a line the release may have.
func (l *ledger) available(line corev1.ResourceName) float64 {
	return max(0, l.hard[line]-l.others[line])
}

func (l *ledger) exceeded(line corev1.ResourceName, m moment) bool {
	return l.total(line, m) > l.available(line)
}

// largest is the account whose charge grows most from one moment, which may be nil, to another.
func (l *ledger) largest(line corev1.ResourceName, from, to moment) charge {
	var top charge
	for _, a := range l.accounts {
		growth := l.amount(a, line, to)
		if from != nil {
			growth -= l.amount(a, line, from)
		}
		if top.object == nil || growth > top.amount {
			top = charge{a, growth}
		}
	}
	return top
}

func (l *ledger) applies(u *unit) bool { return !l.comesLate || !u.beforeInstall() }

// room is how many pods of a unit one line of a quota allows, with the rest of the release at rest.
type room struct {
	*ledger
	line corev1.ResourceName
	pods int64
}

// rooms lists each line that charges the unit's pods, the tightest first.
func (p *Plan) rooms(u *unit) []room {
	var rooms []room
	for _, l := range p.ledgers {
		without := p.beside(u, load{})
		for _, line := range l.lines {
			if each := l.perPod[u.index][line]; each > 0 && l.applies(u) {
				rooms = append(rooms, room{l, line, howMany(l.available(line)-l.total(line, without), each)})
			}
		}
	}
	slices.SortStableFunc(rooms, func(a, b room) int { return cmp.Compare(a.pods, b.pods) })
	return rooms
}
