package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// policies are the release cut down to its LimitRanges and quotas, so that looking them up for each
// pod does not take longer as the release grows.
type policies struct {
	// early lacks those that do not exist yet while pre-install hooks run.
	all, early render.Release
}

func newPolicies(release *render.Release) *policies {
	found := &policies{all: render.Release{KubeVersion: release.KubeVersion}, early: render.Release{KubeVersion: release.KubeVersion}}
	for _, object := range release.Objects {
		switch object.Typed.(type) {
		case *corev1.LimitRange, *corev1.ResourceQuota:
			found.all.Objects = append(found.all.Objects, object)
			if slices.Contains(object.Hooks, "pre-install") {
				found.early.Objects = append(found.early.Objects, object)
			}
		}
	}
	return found
}

// over returns the policies that exist when an object is created.
func (p *policies) over(object *render.Object) *render.Release {
	whileInstalled := func(hook string) bool { return hook != "pre-install" && hook != "post-delete" }
	if len(object.Hooks) > 0 && !slices.ContainsFunc(object.Hooks, whileInstalled) {
		return &p.early
	}
	return &p.all
}

// rangeItem is one item of a LimitRange.
type rangeItem struct {
	corev1.LimitRangeItem
	owner render.ObjectID
	index int
}

// rangeItems returns the items of one type that govern an object.
func (p *pass) rangeItems(object *render.Object, kind corev1.LimitType) []rangeItem {
	var items []rangeItem
	for _, limitRange := range capacity.LimitRanges(p.policies.over(object), p.Cluster, object.Namespace) {
		for i, item := range limitRange.Spec.Limits {
			if item.Type == kind {
				items = append(items, rangeItem{item, render.ObjectID{Kind: "LimitRange", Namespace: object.Namespace, Name: limitRange.Name}, i})
			}
		}
	}
	return items
}
