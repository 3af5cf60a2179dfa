package capacity

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
)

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
