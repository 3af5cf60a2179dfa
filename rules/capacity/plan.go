package capacity

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Options are what is known beyond the release. The zero value knows nothing.
type Options struct {
	Cluster  *Cluster
	Observed []Observed
	// MaxPods is a ceiling on all the cluster's pods, finished ones included.
	MaxPods int
}

// Observed is what usage history tells of one workload.
type Observed struct {
	Workload render.ObjectID
	// Injected are containers that its pods had and the chart lacks.
	Injected []corev1.Container
	// Replicas is how many pods ran when it was busiest, and CPU the cores that each used then.
	Replicas int64
	CPU      float64
}

// Plan is a release set against a cluster. Its methods must not be called concurrently.
type Plan struct {
	release *render.Release
	cluster *Cluster
	maxPods int64
	units   []*unit
	// own marks the cluster's pods that the release replaces, so that they are not counted twice.
	own     map[*corev1.Pod]*unit
	ledgers []*ledger
	hosts   []*host
	settled *layout // the nodes with the release at rest, once asked for
}

// unit is a workload with all that is worked out about it.
type unit struct {
	*render.Workload
	index int
	// pod is admitted, and has the injected containers.
	pod              *corev1.Pod
	injected         []string
	requests, limits vector
	autoscaler       *render.Autoscaler
	observed         Observed
	// running are its pods in the cluster files; finished counts those that are over.
	running  []*corev1.Pod
	finished int64
	// barred says, for each of the plan's hosts, why the pod may not use it, or is nil where it may.
	barred []*refusal
	scale
}

// NewPlan works out what the release asks of the cluster.
func NewPlan(release *render.Release, options Options) *Plan {
	p := &Plan{release: release, cluster: cmp.Or(options.Cluster, &Cluster{}), maxPods: int64(options.MaxPods)}
	for i, workload := range release.Workloads {
		u := &unit{Workload: workload, index: i, pod: Admitted(release, options.Cluster, workload)}
		if j := slices.IndexFunc(options.Observed, func(o Observed) bool { return o.Workload == workload.ObjectID }); j >= 0 {
			u.observed = options.Observed[j]
		}
		for _, autoscaler := range release.Autoscalers {
			if autoscaler.Target == workload && u.autoscaler == nil {
				u.autoscaler = autoscaler
			}
		}
		p.units = append(p.units, u)
	}
	p.findOwnPods()
	p.findHosts()
	for _, u := range p.units {
		u.inject()
		u.requests, u.limits = podRequests(u.pod), podLimits(u.pod)
		u.barred = p.refusals(u)
		u.scale = scaleOf(u)
	}
	for _, quota := range allQuotas(release, options.Cluster) {
		if l := p.newLedger(quota); l != nil {
			p.ledgers = append(p.ledgers, l)
		}
	}
	return p
}

func (p *Plan) unitOf(workload *render.Workload) *unit {
	return p.units[slices.Index(p.release.Workloads, workload)]
}

// load is what one workload has in the cluster at some moment.
type load struct {
	running int64
	// finished pods hold no CPU or memory, but are still objects.
	finished int64
	// owners are the ReplicaSets of a Deployment, or the Jobs of a CronJob.
	owners int64
}

// moment has a load for each unit.
type moment []load

func (p *Plan) moment(of func(*unit) load) moment {
	m := make(moment, len(p.units))
	for i, u := range p.units {
		m[i] = of(u)
	}
	return m
}

func (p *Plan) atRest() moment    { return p.moment((*unit).atRest) }
func (p *Plan) atMaximum() moment { return p.moment((*unit).atMaximum) }

// inRollout lists the moments that may be the worst of a rollout. Helm runs hooks one at a time,
// and only those that follow an upgrade or a rollback meet the surge.
func (p *Plan) inRollout() []moment {
	with := func(hook *unit) moment {
		return p.moment(func(u *unit) load {
			switch {
			case u == hook:
				return u.inRollout()
			case u.isHook(), hook != nil && hook.beforeInstall():
				return load{}
			case hook != nil && !hook.meetsSurge() && !u.finishes:
				return u.atMaximum()
			}
			return u.inRollout()
		})
	}
	moments := []moment{with(nil)}
	for _, u := range p.units {
		if u.isHook() && !u.IsTest() {
			moments = append(moments, with(u))
		}
	}
	return moments
}

// beside is the moment at which u has some load, and the rest of the release is at rest.
func (p *Plan) beside(u *unit, l load) moment {
	m := p.atRest()
	if u.beforeInstall() {
		clear(m)
	}
	m[u.index] = l
	return m
}
