package rules

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "request-above-limit",
		Severity: Error,
		Summary:  "a request is above its limit, or containers need more than their pod's own resources",
		Explanation: "The API server rejects such a pod.\n\nIt happens most often when one values file raises a request and " +
			"another still holds the limit. " +
			"A limit that a LimitRange fills in counts too, and a limit left `null` is 0.\n\n" +
			"With pod-level `resources`, the containers' requests together must fit in the pod's, and no container's limit " +
			"may be above the pod's.",
		Bad:                 "requests:\n  memory: 512Mi\nlimits:\n  memory: 256Mi",
		Good:                "requests:\n  memory: 512Mi\nlimits:\n  memory: 512Mi",
		Refused:             true,
		UsesClusterDefaults: true,
		causes:              []string{"value-undefined"},
		check: func(p *pass) {
			p.validatePods(func(view *podView) {
				before := len(p.findings)
				for _, block := range view.containers {
					p.checkRequestsUnderLimits(view, block)
				}
				if view.level != nil && len(p.findings) == before {
					p.checkPodLevel(view)
				}
			})
		},
	})
}

// isInverted reports whether a request is above its limit, for a resource where they may differ at all.
func (b *resourceBlock) isInverted(name corev1.ResourceName) bool {
	limit := b.amount(limitSide, name)
	return b.has(limitSide, name) && limit.Sign() >= 0 && b.amount(requestSide, name).Cmp(*limit) > 0 &&
		mayOvercommit(name) && isContainerResource(name) && !b.unreadable(requestSide, name)
}

func (p *pass) checkRequestsUnderLimits(view *podView, block *resourceBlock) {
	for _, name := range namesIn(block.Requests) {
		if !block.isInverted(name) {
			continue
		}
		if block.wrote(limitSide, name) {
			p.report(p.inversion(block, name))
		} else if block.container != nil && !p.aboveRangeMaximum(view, block, name) {
			finding := p.at(view.Object, block.field(requestSide, name), "%s request %s is above the limit %s that a LimitRange gives by default",
				resourcename.Spoken(name), block.text(requestSide, name), block.text(limitSide, name))
			p.report(finding.help("the API server rejects this pod; set a %s limit of at least the request", resourcename.Spoken(name)))
		}
	}
}

// inversion blames the side that is surely wrong, and else the one that was set last.
func (p *pass) inversion(block *resourceBlock, name corev1.ResourceName) Finding {
	blame := func(wrong, other side) Finding {
		return p.at(block.workload.Object, block.field(wrong, name), "%s request %s is above its limit %s",
			resourcename.Spoken(name), block.text(requestSide, name), block.text(limitSide, name)).related(block.origin(other, name))
	}
	if block.isBlank(limitSide, name) {
		return blame(limitSide, requestSide).help("the limit is printed with no value, which the API server reads as 0; give it one, or leave the key out")
	}
	for _, sides := range [][2]side{{limitSide, requestSide}, {requestSide, limitSide}} {
		if wrong := block.wrongUnit(sides[0], name); wrong != nil {
			return p.withSpellingFixes(blame(sides[0], sides[1]), wrong.text, wrong.meant).
				help("%s means %s; %s", wrong.text, wrong.means, wrong.advice())
		}
	}
	const advice = "the API server rejects this pod; raise the limit or lower the request"
	if p.precedence(block.origin(limitSide, name)) > p.precedence(block.origin(requestSide, name)) {
		return blame(limitSide, requestSide).help(advice)
	}
	return blame(requestSide, limitSide).help(advice)
}

func (p *pass) checkPodLevel(view *podView) {
	level := view.level
	p.checkRequestsUnderPodLevel(view)
	limits := resourcehelper.AggregateContainerLimits(view.pod, resourcehelper.PodResourcesOptions{})
	for _, name := range namesIn(level.Limits) {
		shared := level.amount(limitSide, name)
		if shared.Sign() < 0 || !resourcehelper.IsSupportedPodLevelResource(name) {
			continue
		}
		if sum := limits[name]; resourcename.IsHugePages(name) && sum.Cmp(*shared) > 0 {
			p.report(p.sumAbovePodLevel(view, name, limitSide, &sum, limitSide))
			continue
		}
		for _, block := range view.containers {
			if block.container.Role == render.Regular && block.amount(limitSide, name).Cmp(*shared) > 0 {
				p.report(p.at(view.Object, block.field(limitSide, name), "%s limit %s%s is above the pod's limit %s",
					resourcename.Spoken(name), block.text(limitSide, name), block.defaultNote(limitSide, name), level.text(limitSide, name)).
					related(level.origin(limitSide, name)).
					help("the API server rejects this pod; raise the pod's limit or lower the container's"))
			}
		}
	}
}

func (p *pass) checkRequestsUnderPodLevel(view *podView) {
	level := view.level
	requests := resourcehelper.AggregateContainerRequests(view.pod, resourcehelper.PodResourcesOptions{})
	for _, name := range namesIn(level.Requests) {
		sum, shared := requests[name], level.amount(requestSide, name)
		switch {
		case shared.Sign() < 0 || !resourcehelper.IsSupportedPodLevelResource(name):
		case level.isInverted(name) && level.wrote(requestSide, name):
			p.report(p.inversion(level, name))
		case level.isInverted(name):
			p.report(p.sumAbovePodLevel(view, name, requestSide, &sum, limitSide))
		case sum.Cmp(*shared) > 0 && !resourcename.IsHugePages(name), sum.Cmp(*shared) > 0 && !level.has(limitSide, name):
			p.report(p.sumAbovePodLevel(view, name, requestSide, &sum, requestSide))
		}
	}
}

func (p *pass) sumAbovePodLevel(view *podView, name corev1.ResourceName, summed side, sum *resource.Quantity, bound side) Finding {
	largest := view.largest(summed, name)
	return p.at(view.Object, largest.field(summed, name), "the containers' %s %s add up to %s%s, above the pod's %s %s",
		resourcename.Spoken(name), summed, sum, largest.defaultNote(summed, name), bound.noun(), view.level.text(bound, name)).
		related(view.level.origin(bound, name)).
		help("the API server rejects this pod; raise the pod's %s or lower the containers' %s", bound.noun(), summed)
}

// defaultNote marks an amount that the chart does not hold.
func (b *resourceBlock) defaultNote(side side, name corev1.ResourceName) string {
	if b.container == nil || b.wrote(side, name) || b.wrote(limitSide, name) {
		return ""
	}
	return " (from a LimitRange's default)"
}
