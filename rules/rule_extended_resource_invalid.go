package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "extended-resource-invalid",
		Severity: Error,
		Summary:  "a GPU or huge-page request is fractional, has no limit, or differs from its limit",
		Explanation: "Devices and huge pages cannot be shared or overcommitted. Set only the limit, in whole devices or " +
			"pages: the request then takes the same value.\n\n" +
			"Huge pages also need a CPU or memory amount beside them.",
		Bad:     "requests:\n  nvidia.com/gpu: 1\nlimits:\n  nvidia.com/gpu: 2",
		Good:    "limits:\n  nvidia.com/gpu: 2",
		Refused: true,
		check:   func(p *pass) { p.validatePods(p.checkExtendedResources) },
	})
}

func (p *pass) checkExtendedResources(view *podView) {
	for _, block := range view.blocks() {
		names := namesIn(block.Requests, block.Limits)
		for _, name := range names {
			if !mayOvercommit(name) && isContainerResource(name) && !block.unreadable(requestSide, name) {
				p.checkExtendedResource(block, name)
			}
		}
		huge := slices.IndexFunc(names, resourcename.IsHugePages)
		computes := func(name corev1.ResourceName) bool {
			return slices.Contains(names, name) || block.unreadable(requestSide, name)
		}
		if huge >= 0 && !slices.ContainsFunc(cpuAndMemory, computes) {
			p.report(p.at(view.Object, block.field(requestSide, names[huge]), "%s is set without CPU or memory", names[huge]).
				help("the API server rejects this pod; add a CPU or memory request beside it"))
		}
	}
}

func (p *pass) checkExtendedResource(block *resourceBlock, name corev1.ResourceName) {
	if block.container == nil && !resourcehelper.IsSupportedPodLevelResource(name) {
		return // resource-name-invalid
	}
	object := block.workload.Object
	for _, side := range []side{limitSide, requestSide} {
		amount := block.amount(side, name)
		switch {
		case amount.Sign() < 0:
			return // quantity-invalid
		case resourcename.IsHugePages(name) && amount.Value()%hugePageSize(name) != 0:
			p.report(p.at(object, block.field(side, name), "%s %s %s is not a whole number of pages", name, side.noun(), block.text(side, name)).
				help("the API server rejects this pod; the amount is in bytes, and must be a multiple of the page size"))
			return
		case !resourcename.IsHugePages(name) && amount.MilliValue()%1000 != 0:
			p.report(p.at(object, block.field(side, name), "%s %s %s is not a whole number", name, side.noun(), block.text(side, name)).
				help("the API server rejects this pod; a container gets whole devices"))
			return
		}
	}
	switch {
	case !block.has(requestSide, name):
	case !block.has(limitSide, name):
		p.report(p.at(object, block.field(requestSide, name), "%s has a request but no limit", name).
			help("the API server rejects this pod; move the amount to limits, and the request takes the same value"))
	case !block.amount(requestSide, name).Equal(*block.amount(limitSide, name)):
		p.report(p.at(object, block.field(requestSide, name), "%s request %s differs from its limit %s",
			name, block.text(requestSide, name), block.text(limitSide, name)).
			related(block.origin(limitSide, name)).
			help("the API server rejects this pod; make them equal, or set only the limit"))
	}
}
