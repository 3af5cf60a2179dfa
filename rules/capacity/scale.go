package capacity

import (
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/chartfit/chartfit/render"
)

// scale says how many pods a workload has.
type scale struct {
	rest, maximum int64
	// surge are the extra pods of a rollout at the maximum. It stalls if it may take no old pod down first.
	surge     int64
	stalls    bool
	surgePath render.Path

	// finishes is true for Jobs, CronJobs and hook pods, which the fields below describe.
	finishes bool
	// parallel pods of a run work at once, until completions have finished.
	parallel, completions int64
	// runs is how many runs may overlap.
	runs int64
	cron *cronJob
}

func scaleOf(u *unit) scale {
	if u.Job != nil || u.Kind == "Pod" && len(u.hook.names) > 0 {
		return batchScale(u)
	}
	if u.hook.skipped {
		return scale{}
	}
	s := scale{rest: max(0, int64(ptr.Deref(u.Replicas, 1))) * u.shards()}
	switch {
	case u.isDaemonSet() && len(u.barred) > 0:
		s.rest = int64(len(u.eligible()))
	case u.autoscaler != nil:
		s.rest = max(0, int64(ptr.Deref(u.autoscaler.Spec.MinReplicas, 1)))
		s.maximum = int64(u.autoscaler.Spec.MaxReplicas)
	}
	s.maximum = max(s.rest, s.maximum)
	if update, rolls := updateOf(u.Workload); rolls {
		s.surge = min(s.maximum, scaledPods(update.surge, s.maximum, true))
		s.stalls = s.surge > 0 && scaledPods(update.unavailable, s.maximum, u.isDaemonSet()) == 0
		s.surgePath = update.path
	}
	return s
}

// shards is how many StatefulSets the Prometheus operator makes of a resource, and 1 for any other workload.
func (u *unit) shards() int64 {
	const absurd = 10_000
	var shards int64
	if node := u.Node(render.Path{"spec", "shards"}); node != nil && strings.HasPrefix(u.APIVersion, "monitoring.coreos.com/") {
		shards, _ = strconv.ParseInt(node.Value, 10, 32)
	}
	return min(max(1, shards), absurd)
}

func batchScale(u *unit) scale {
	s := scale{finishes: true, parallel: 1, completions: 1, runs: 1}
	if u.Job == nil {
		return s
	}
	s.parallel = max(0, int64(ptr.Deref(u.Job.Parallelism, 1)))
	s.completions = max(0, int64(ptr.Deref(u.Job.Completions, int32(s.parallel))))
	s.parallel = min(s.parallel, s.completions)
	suspended := ptr.Deref(u.Job.Suspend, false)
	if cron, ok := u.Typed.(*batchv1.CronJob); ok {
		s.cron = newCronJob(&cron.Spec)
		s.runs = s.cron.overlap()
		suspended = suspended || ptr.Deref(cron.Spec.Suspend, false)
	}
	if suspended || s.parallel == 0 || u.hook.skipped {
		s.parallel, s.completions, s.runs = 0, 0, 0
	}
	return s
}

// update is a rolling update that starts new pods before old ones are gone.
type update struct {
	surge, unavailable intstr.IntOrString
	path               render.Path
}

func updateOf(w *render.Workload) (update, bool) {
	quarter := intstr.FromString("25%")
	switch typed := w.Typed.(type) {
	case *appsv1.Deployment:
		rolling := ptr.Deref(typed.Spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
		path := render.Path{"spec", "strategy", "rollingUpdate", "maxSurge"}
		return update{ptr.Deref(rolling.MaxSurge, quarter), ptr.Deref(rolling.MaxUnavailable, quarter), path},
			typed.Spec.Strategy.Type != appsv1.RecreateDeploymentStrategyType
	case *appsv1.DaemonSet:
		rolling := ptr.Deref(typed.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
		path := render.Path{"spec", "updateStrategy", "rollingUpdate", "maxSurge"}
		return update{ptr.Deref(rolling.MaxSurge, intstr.FromInt32(0)), ptr.Deref(rolling.MaxUnavailable, intstr.FromInt32(1)), path},
			typed.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType
	}
	if w.Kind != "Rollout" {
		return update{surge: quarter, unavailable: quarter}, w.Controller.Kind == "Deployment"
	}
	// Argo keeps the whole old version up for a blue-green switch, and for a canary that routes traffic.
	canary := render.Path{"spec", "strategy", "canary"}
	for _, path := range []render.Path{{"spec", "strategy", "blueGreen"}, canary.Child("trafficRouting")} {
		if w.Node(path) != nil {
			return update{surge: intstr.FromString("100%"), path: path}, true
		}
	}
	setting := func(name string) intstr.IntOrString {
		if node := w.Node(canary.Child(name)); node != nil {
			return intstr.Parse(node.Value)
		}
		return quarter
	}
	return update{setting("maxSurge"), setting("maxUnavailable"), canary.Child("maxSurge")}, true
}

// scaledPods resolves a number or a percentage of pods. One that the API server would refuse counts as none.
func scaledPods(amount intstr.IntOrString, of int64, roundUp bool) int64 {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&amount, int(of), roundUp)
	return max(0, int64(pods))
}

func (u *unit) atRest() load    { return u.steady(u.rest) }
func (u *unit) atMaximum() load { return u.steady(u.maximum) }

func (u *unit) steady(pods int64) load {
	if u.finishes {
		return load{}
	}
	return load{running: pods, owners: 1}
}

func (u *unit) inRollout() load {
	if u.finishes {
		return load{running: u.runs * u.parallel, finished: u.runs * (u.completions - u.parallel), owners: u.runs}
	}
	return load{running: u.maximum + u.surge, owners: 2}
}

// oneRun is a run of a Job as it ends, with some pods still at work.
func (u *unit) oneRun(running int64) load {
	return load{running: running, finished: u.completions - running, owners: 1}
}

func (u *unit) isDaemonSet() bool { return u.Controller.Kind == "DaemonSet" }
