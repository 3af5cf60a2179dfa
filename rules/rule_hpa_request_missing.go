package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "hpa-request-missing",
		Severity: Error,
		Summary:  "an autoscaler has a utilization target, and a container has no request to measure it by",
		Explanation: "If one container of the pod has no request, a sidecar included, the HPA shows `<unknown>` and never " +
			"scales on that metric. Set the request, or measure only the main container with a `ContainerResource` metric.",
		Bad:        "# templates/hpa.yaml\ntarget:\n  type: Utilization\n  averageUtilization: 70\n# values.yaml\nresources: {}",
		Good:       "resources:\n  requests:\n    cpu: 100m",
		supersedes: []string{"request-missing"},
		check:      func(p *pass) { p.eachScaledPod(p.checkScaledRequests) },
	})
}

func (p *pass) checkScaledRequests(scaler *render.Autoscaler, view *podView) {
	missing := map[*resourceBlock][]corev1.ResourceName{}
	targets := map[*resourceBlock][]render.Origin{}
	for _, metric := range usageMetrics(scaler) {
		if !metric.byUtilization() || !slices.Contains(cpuAndMemory, metric.name) {
			continue
		}
		_, lacking := metric.requested(view)
		for _, block := range lacking {
			unreadable := block.unreadable(requestSide, metric.name) || (view.level != nil && view.level.unreadable(requestSide, metric.name))
			if !unreadable && !slices.Contains(missing[block], metric.name) {
				missing[block] = append(missing[block], metric.name)
				targets[block] = append(targets[block], scaler.Origin(targetField(scaler, metric.index)))
			}
		}
	}
	for _, block := range view.blocks() {
		names := missing[block]
		if len(names) == 0 {
			continue
		}
		slices.Sort(names)
		subject, advice := "the pod", "set the request"
		if block.container != nil {
			subject = "container " + block.container.Name
		}
		if len(view.running()) > 1 {
			advice += ", or measure only the main container with a ContainerResource metric"
		}
		p.report(p.at(view.Object, block.field(requestSide, names[0]), "%s has no %s request, so %s cannot compute utilization",
			subject, joinedWithOr(names), scaler.ObjectID).related(targets[block]...).as(view.unsetSeverity()).
			help("it never scales on that metric; %s", advice))
	}
}
