package recommend

import (
	"cmp"
	"slices"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// adviser holds a release while it is advised on.
type adviser struct {
	release *render.Release
	// whole is the history as given, seen is that without what is excluded, and past is seen with any growth. The advice is for past.
	whole, seen, past *history.History
	policy            Policy
	facts             rules.Facts

	// hasChart is false for rendered manifests, which have no values to patch.
	hasChart bool

	workloads []*workload
	scalers   []*scaler
	vertical  []render.VerticalAutoscaler
	// notes concern the release as a whole.
	notes       []string
	growthAsked bool
	// capped is true if a LimitRange, a quota or a node puts a maximum on any container.
	capped bool
}

// workload is a workload with its history.
type workload struct {
	*render.Workload
	// past is nil without data.
	past *history.Workload
	// members are the chart's containers, then the injected ones.
	members []*member
	// scaler is its first autoscaler, or nil.
	scaler *scaler
	// scaledElsewhere is set where something outside the release seems to set its replicas.
	scaledElsewhere bool
	// stale is set while its advice has to be made, or made again.
	stale bool
}

var (
	sizeProfiles = map[Profile]size.Profile{Lean: size.Lean, Balanced: size.Balanced, Safe: size.Safe}
	hpaProfiles  = map[Profile]hpa.Profile{Lean: hpa.Lean, Balanced: hpa.Balanced, Safe: hpa.Safe}
)

const defaultGiBPrice = 0.125

func newAdviser(release *render.Release, past *history.History, options Options) *adviser {
	a := &adviser{release: release, whole: past, facts: options.Facts, vertical: release.VerticalAutoscalers()}
	a.policy = options.Policy.forRelease(release.Name, options.Environment)
	a.seen = a.withoutExcluded(past)
	a.past = a.grown(a.seen)
	a.policy.Profile, a.policy.GiBPrice = cmp.Or(a.policy.Profile, Balanced), cmp.Or(a.policy.GiBPrice, defaultGiBPrice)
	a.facts.Verdicts, a.facts.Observed = nil, Observe(release, a.past)

	usage := map[render.ObjectID]*history.Workload{}
	for i := range a.past.Workloads {
		usage[a.past.Workloads[i].Workload] = &a.past.Workloads[i]
	}
	plan := a.plan(release)
	byObject := map[*render.Workload]*workload{}
	for _, rendered := range release.Workloads {
		w := &workload{Workload: rendered, past: usage[rendered.ObjectID], stale: true}
		w.scaledElsewhere = a.isScaledElsewhere(w)
		a.addMembers(w, plan)
		a.workloads, byObject[rendered] = append(a.workloads, w), w
	}
	for _, autoscaler := range release.Autoscalers {
		a.scalers = append(a.scalers, a.newScaler(autoscaler, byObject[autoscaler.Target]))
	}
	return a
}

func (a *adviser) plan(release *render.Release) *capacity.Plan {
	return capacity.NewPlan(release, capacity.Options{Cluster: a.facts.Cluster, Observed: a.facts.Observed})
}

// advise sizes each stale workload, then fits the release into the room that the cluster has.
func (a *adviser) advise() {
	a.adviseStale()
	a.fitMaximums()
	if a.capped {
		a.fitContainers()
		a.adviseStale()
	}
}

func (a *adviser) adviseStale() {
	for _, w := range a.workloads {
		if !w.stale {
			continue
		}
		a.adviseWorkload(w)
		if w.scaler != nil && w.scaler.allowForFewerPods() {
			a.adviseWorkload(w)
		}
	}
}

func (a *adviser) adviseWorkload(w *workload) {
	w.stale = false
	for _, m := range w.members {
		m.advice = m.advise(size.Bound{})
	}
	if w.scaler != nil && w.scaler.load != nil {
		w.scaler.tuneWithinControls(a.policy)
	}
}

// charted lists the containers whose resources the chart renders, in the order of a patch request.
func (a *adviser) charted() []*member {
	var members []*member
	for _, w := range a.workloads {
		members = append(members, w.members...)
	}
	return slices.DeleteFunc(members, (*member).injected)
}

func (a *adviser) request() patch.Request {
	var request patch.Request
	for _, m := range a.charted() {
		want := patch.ContainerWant{Workload: m.workload.ObjectID, Container: m.name, LimitsOnly: m.needsOnlyLimits()}
		if m.input.Usage.Enough() || m.override.Keep || m.shouldChange() || (m.role == render.Init && m.isOneOff() && len(m.declared.Limits) > 0) {
			want.Resources = new(m.wanted())
		}
		request.Containers = append(request.Containers, want)
	}
	for _, s := range a.scalers {
		request.Autoscalers = append(request.Autoscalers, s.want())
	}
	return request
}

// learn notes what a patch shows of the chart, and reports whether some advice must be made again.
func (a *adviser) learn(result *patch.Result) bool {
	patched := index(result.Patched)
	for i, m := range a.charted() {
		var container *render.Container
		rendered := patched.workloads[m.workload.ObjectID]
		if rendered != nil {
			container = containerOf(rendered, m.name)
		}
		a.learnPools(m, result.Patched, rendered, container)
		m.learnRequest(container, result.Containers[i])
	}
	for i, s := range a.scalers {
		s.learn(patched.autoscalers[s.ObjectID], result.Autoscalers[i])
	}
	return slices.ContainsFunc(a.workloads, func(w *workload) bool { return w.stale })
}

// indexed is a release whose workloads and autoscalers can be looked up.
type indexed struct {
	*render.Release
	workloads   map[render.ObjectID]*render.Workload
	autoscalers map[render.ObjectID]*render.Autoscaler
}

func index(release *render.Release) indexed {
	in := indexed{release, map[render.ObjectID]*render.Workload{}, map[render.ObjectID]*render.Autoscaler{}}
	for _, w := range release.Workloads {
		in.workloads[w.ObjectID] = w
	}
	for _, autoscaler := range release.Autoscalers {
		in.autoscalers[autoscaler.ObjectID] = autoscaler
	}
	return in
}

func containerOf(w *render.Workload, name string) *render.Container {
	for _, container := range slices.Concat(w.Containers, w.Proxies()) {
		if container.Name == name {
			return container
		}
	}
	return nil
}
