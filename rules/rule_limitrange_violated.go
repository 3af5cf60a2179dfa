package rules

import (
	"fmt"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "limitrange-violated",
		Severity: Error,
		Summary:  "a container, pod or volume claim breaks a LimitRange's minimum, maximum or ratio",
		Explanation: "The workload installs, and then none of its pods is created: the reason shows only in its events.\n\n" +
			"Amounts are judged after the LimitRange's defaults, where a lone `max` is also the default limit. LimitRanges " +
			"come from the chart and from `--cluster`.",
		Bad:                "# templates/limitrange.yaml\n- type: Container\n  max:\n    memory: 1Gi\n# values.yaml\nlimits:\n  memory: 2Gi",
		Good:               "limits:\n  memory: 1Gi",
		Refused:            true,
		MostlyNeedsCluster: true,
		check:              checkLimitRanges,
	})
}

// aboveRangeMaximum reports whether no limit could make a container's request acceptable.
func (p *pass) aboveRangeMaximum(view *podView, block *resourceBlock, name corev1.ResourceName) bool {
	return slices.ContainsFunc(p.rangeItems(view.Object, corev1.LimitTypeContainer), func(item rangeItem) bool {
		return listed(item.Max, name) && block.amount(requestSide, name).Cmp(item.Max[name]) > 0
	})
}

// breach is how one resource breaks a rangeItem.
type breach struct {
	side  side
	unset bool
	// bound is the item's key, and complaint follows the amount in a sentence.
	bound, complaint string
}

// breach returns nil if the amounts are within the item's bounds.
func (item rangeItem) breach(resources corev1.ResourceRequirements, name corev1.ResourceName) *breach {
	if most, bounded := item.Max[name]; bounded {
		for _, side := range []side{limitSide, requestSide} {
			if amount, set := side.of(resources)[name]; amount.Cmp(most) > 0 || (!set && side == limitSide) {
				return &breach{side, !set, "max", "is above the maximum " + most.String()}
			}
		}
	}
	if least, bounded := item.Min[name]; bounded {
		for _, side := range bothSides {
			if amount, set := side.of(resources)[name]; (set && amount.Cmp(least) < 0) || (!set && side == requestSide) {
				return &breach{side, !set, "min", "is below the minimum " + least.String()}
			}
		}
	}
	if most, bounded := item.MaxLimitRequestRatio[name]; bounded {
		request, limit := resources.Requests[name], resources.Limits[name]
		if request.IsZero() {
			return &breach{side: requestSide, unset: true, bound: "maxLimitRequestRatio"}
		}
		if limit.IsZero() {
			return &breach{side: limitSide, unset: true, bound: "maxLimitRequestRatio"}
		}
		// In floating point and in this order, as the API server computes it.
		if ratio := thousandths(limit) / thousandths(request); ratio*1000 > thousandths(most) {
			return &breach{limitSide, false, "maxLimitRequestRatio",
				fmt.Sprintf("is %v times its request %s, above the ratio %v", math.Ceil(ratio*100)/100, &request, thousandths(most)/1000)}
		}
	}
	return nil
}

func thousandths(quantity resource.Quantity) float64 {
	if quantity.CmpInt64(resource.MaxMilliValue) > 0 {
		return quantity.AsApproximateFloat64() * 1000
	}
	return float64(quantity.MilliValue())
}

func checkLimitRanges(p *pass) {
	for _, view := range p.admittedPods() {
		for _, item := range p.rangeItems(view.Object, corev1.LimitTypeContainer) {
			for _, block := range view.containers {
				p.checkContainerRange(view, block, item)
			}
		}
		for _, item := range p.rangeItems(view.Object, corev1.LimitTypePod) {
			p.checkPodRange(view, item)
		}
	}
	for _, object := range p.Objects {
		switch typed := object.Typed.(type) {
		case *corev1.PersistentVolumeClaim:
			p.checkClaimRange(object, nil, typed.Spec)
		case *appsv1.StatefulSet:
			for i, claim := range typed.Spec.VolumeClaimTemplates {
				p.checkClaimRange(object, render.Path{"spec", "volumeClaimTemplates"}.Index(i), claim.Spec)
			}
		}
	}
}

func (p *pass) checkContainerRange(view *podView, block *resourceBlock, item rangeItem) {
	for _, name := range namesIn(item.Min, item.Max, item.MaxLimitRequestRatio) {
		broken := item.breach(block.ResourceRequirements, name)
		if broken == nil || block.unreadable(requestSide, name) || block.amount(broken.side, name).Sign() < 0 {
			continue
		}
		subject := fmt.Sprintf("%s %s %s%s", resourcename.Spoken(name), broken.side.noun(), block.text(broken.side, name), block.defaultNote(broken.side, name))
		finding := p.rangeFinding(view.Object, block.field(broken.side, name), subject, item, name, broken)
		if broken.unset {
			finding.Severity = view.unsetSeverity()
		}
		if broken.bound == "maxLimitRequestRatio" || (broken.bound == "max" && block.amount(requestSide, name).Cmp(item.Max[name]) > 0) {
			finding = finding.related(block.origin(requestSide, name))
		}
		p.report(finding)
	}
}

func (p *pass) checkPodRange(view *podView, item rangeItem) {
	total := corev1.ResourceRequirements{
		Requests: resourcehelper.AggregateContainerRequests(view.pod, resourcehelper.PodResourcesOptions{}),
		Limits:   resourcehelper.AggregateContainerLimits(view.pod, resourcehelper.PodResourcesOptions{}),
	}
	for _, side := range bothSides {
		for _, name := range cpuAndMemory {
			if view.level.has(side, name) {
				side.of(total)[name] = *view.level.amount(side, name)
			}
		}
	}
	for _, name := range namesIn(item.Min, item.Max, item.MaxLimitRequestRatio) {
		broken := item.breach(total, name)
		if broken == nil || len(view.containers) == 0 || view.anyUnreadable(requestSide, name) {
			continue
		}
		cause := view.largest(broken.side, name)
		if view.level.wrote(broken.side, name) {
			cause = view.level
		}
		subject := fmt.Sprintf("the pod's total %s %s %s", resourcename.Spoken(name), broken.side.noun(), new(broken.side.of(total)[name]))
		finding := p.rangeFinding(view.Object, cause.field(broken.side, name), subject, item, name, broken)
		if view.unsetSeverity() != Error && (broken.unset || broken.bound != "max") {
			finding.Severity = Warning
		}
		p.report(finding)
	}
}

func (p *pass) checkClaimRange(object *render.Object, claim render.Path, spec corev1.PersistentVolumeClaimSpec) {
	size, set := spec.Resources.Requests[corev1.ResourceStorage]
	if !set {
		return
	}
	asked := corev1.ResourceRequirements{Requests: spec.Resources.Requests, Limits: spec.Resources.Requests}
	for _, item := range p.rangeItems(object, corev1.LimitTypePersistentVolumeClaim) {
		if broken := item.breach(asked, corev1.ResourceStorage); broken != nil {
			path := claim.Child("spec", "resources", "requests", "storage")
			p.report(p.rangeFinding(object, path, "storage request "+size.String(), item, corev1.ResourceStorage, broken))
		}
	}
}

func (p *pass) rangeFinding(object *render.Object, field render.Path, subject string, item rangeItem, name corev1.ResourceName, broken *breach) Finding {
	finding := p.at(object, field, "%s %s of LimitRange %s", subject, broken.complaint, item.owner.Name)
	if broken.unset {
		finding.Message = fmt.Sprintf("no %s %s is set, which the %s for each %s in LimitRange %s needs",
			resourcename.Spoken(name), broken.side.noun(), broken.bound, item.Type, item.owner.Name)
	}
	if own := p.Find(item.owner); own != nil {
		finding = finding.related(own.Origin(render.Path{"spec", "limits"}.Index(item.index).Child(broken.bound, string(name))))
	}
	refused := "pod"
	if item.Type == corev1.LimitTypePersistentVolumeClaim {
		refused = "claim"
	}
	return finding.help("the API server refuses to create this %s; set an amount that the LimitRange allows, or widen the LimitRange", refused)
}
