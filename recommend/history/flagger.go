package history

import (
	"maps"
	"slices"
	"strings"
)

// primary is the target as Flagger copies it.
func (t Target) primary() Target {
	t.Controller = t.controller()
	t.Controller.Name += flaggerSuffix
	if t.HPAName != "" {
		t.HPAName += flaggerSuffix
	}
	return t
}

// addPrimaries also reads each workload that is named like Flagger's copy of a target. The Canary may be in another release.
func (r *reader) addPrimaries() {
	pods := slices.DeleteFunc(slices.Collect(maps.Keys(r.survey.pods)), func(pod podKey) bool { return !strings.Contains(pod.name, flaggerSuffix+"-") })
	for _, original := range r.workloads {
		target := original.primary()
		id := target.Controller
		hasPods := slices.ContainsFunc(pods, func(pod podKey) bool {
			return pod.namespace == id.Namespace && strings.HasPrefix(pod.name, id.Name+"-")
		})
		if hasPods && r.byController[id] == nil && (id.Kind == "Deployment" || id.Kind == "DaemonSet") {
			original.flaggerCopy = newWorkloadUsage(target)
			original.flaggerCopy.isFlaggerCopy = true
			r.workloads, r.byController[id] = append(r.workloads, original.flaggerCopy), original.flaggerCopy
		}
	}
}

// takesLoad reports whether a copy has the original's containers, and whether the original has mostly been scaled to zero beside it.
func (g grid) takesLoad(primary, original *Workload) bool {
	for _, c := range original.Containers {
		if !slices.ContainsFunc(primary.Containers, func(other Container) bool { return other.Name == c.Name }) {
			return false
		}
	}
	alone, beside := 0, 0
	for slot := range g.slots() {
		switch {
		case primary.ranIn(slot) && original.ranIn(slot):
			beside++
		case primary.ranIn(slot):
			alone++
		case original.ranIn(slot):
			alone, beside = 0, 0 // before Flagger came, or after it went
		}
	}
	return alone > beside
}

// isUsageOf reports whether this is the usage of a target, or of Flagger's copy of it.
func (w Workload) isUsageOf(t Target) bool { return w.same(t) || w.same(t.primary()) }
