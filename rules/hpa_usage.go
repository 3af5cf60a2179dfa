package rules

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "hpa-request-missing",
		Severity: Error,
		Summary:  "an autoscaler has a utilization target, and a container has no request to measure it by",
		Explanation: "Utilization is usage divided by the request. If one container of the pod has no request, a sidecar " +
			"included, the HPA shows `<unknown>` and never scales on that metric.\n\n" +
			"Set the request, or measure only the main container with a `ContainerResource` metric.",
		Bad:        "# templates/hpa.yaml\ntarget:\n  type: Utilization\n  averageUtilization: 70\n# values.yaml\nresources: {}",
		Good:       "resources:\n  requests:\n    cpu: 100m",
		supersedes: []string{"request-missing"},
		check:      func(p *pass) { p.eachScaledPod(p.checkScaledRequests) },
	})
	register(Rule{
		ID:       "hpa-target-unreachable",
		Severity: Error,
		Summary:  "the limits stop usage before it reaches the autoscaler's target",
		Explanation: "An HPA adds pods only once usage is 10% above its target, which is its tolerance. If every container " +
			"has a limit, and 1.1 × target × the requests reaches the limits, the pods are throttled or killed first. With " +
			"requests equal to limits, any target from 91% up does this.\n\n" +
			"It is a warning if another metric can still add pods.",
		Bad:   "targetCPU: 95\nresources:\n  requests:\n    cpu: 500m\n  limits:\n    cpu: 500m",
		Good:  "targetCPU: 75\nresources:\n  requests:\n    cpu: 500m\n  limits:\n    cpu: 500m",
		check: func(p *pass) { p.eachScaledPod(p.checkTargetsReachable) },
	})
}

// eachScaledPod visits each autoscaler whose workload is in the release.
func (p *pass) eachScaledPod(visit func(*render.Autoscaler, *podView)) {
	views := make(map[*render.Workload]*podView, len(p.Workloads))
	for _, view := range p.admittedPods() {
		views[view.Workload] = view
	}
	for _, scaler := range p.Autoscalers {
		if view := views[scaler.Target]; view != nil && len(view.running()) > 0 {
			visit(scaler, view)
		}
	}
}

// requested is what the controller divides usage by, and the containers whose lack of a request stops it.
func (m usageMetric) requested(view *podView) (sum resource.Quantity, lacking []*resourceBlock) {
	measured := m.measured(view)
	if m.container == "" && resourcehelper.IsPodLevelRequestsSet(view.pod) {
		sum = resourcehelper.PodRequests(view.pod, resourcehelper.PodResourcesOptions{})[m.name]
		if sum.IsZero() {
			lacking = []*resourceBlock{view.level}
		}
		return sum, lacking
	}
	for _, block := range measured {
		sum.Add(*block.amount(requestSide, m.name))
		if !block.has(requestSide, m.name) {
			lacking = append(lacking, block)
		}
	}
	if sum.IsZero() && len(lacking) == 0 {
		lacking = measured
	}
	return sum, lacking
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
			garbled := block.garbled(requestSide, metric.name) || (view.level != nil && view.level.garbled(requestSide, metric.name))
			if !garbled && !slices.Contains(missing[block], metric.name) {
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
			subject, spokenAny(names), scaler.ObjectID).related(targets[block]...).as(view.unsetSeverity()).
			help("it never scales on that metric; %s", advice))
	}
}

func (p *pass) checkTargetsReachable(scaler *render.Autoscaler, view *podView) {
	if least := scaler.Spec.MinReplicas; least != nil && *least >= scaler.Spec.MaxReplicas {
		return // it is not meant to scale
	}
	var findings []Finding
	for _, metric := range usageMetrics(scaler) {
		if finding, unreachable := p.unreachableTarget(scaler, view, metric); unreachable {
			findings = append(findings, finding)
		}
	}
	for _, finding := range findings {
		if finding.Severity = view.unsetSeverity(); len(findings) < len(scaler.Spec.Metrics) {
			finding.Severity = Warning
		}
		p.report(finding)
	}
}

func (p *pass) unreachableTarget(scaler *render.Autoscaler, view *podView, metric usageMetric) (Finding, bool) {
	measured, name := metric.measured(view), metric.name
	limit := view.ceiling(measured, name)
	if len(measured) == 0 || limit == nil || view.unclear(requestSide, name) ||
		slices.ContainsFunc(measured, func(b *resourceBlock) bool { return b.hasSlip(name) || b.isInverted(name) }) {
		return Finding{}, false
	}
	margin := 1.1
	if behavior := scaler.Spec.Behavior; behavior != nil && behavior.ScaleUp != nil && behavior.ScaleUp.Tolerance != nil && p.since(toleranceSince) {
		margin = 1 + behavior.ScaleUp.Tolerance.AsApproximateFloat64()
	}
	const roundingError = 1e-9
	highest := limit.AsApproximateFloat64() / margin * (1 - roundingError)
	var target, advice string
	switch request, lacking := metric.requested(view); {
	case isKEDA(scaler) && !metric.byUtilization() && scaler.Node(render.Path{"spec", "triggers"}.Index(metric.index).Child("metricType")) == nil:
		return Finding{}, false // the value may be a percentage
	case metric.target.AverageValue != nil && metric.target.AverageValue.AsApproximateFloat64() >= highest:
		target, advice = metric.target.AverageValue.String(), "lower the target well below the limit"
	case metric.byUtilization() && len(lacking) == 0 && float64(*metric.target.AverageUtilization)/100*request.AsApproximateFloat64() >= highest:
		target = fmt.Sprintf("%d%% of the request %s", *metric.target.AverageUtilization, &request)
		advice = fmt.Sprintf("lower the target well below %.0f%%", math.Ceil(highest/request.AsApproximateFloat64()*100))
	default:
		return Finding{}, false
	}
	bound := view.largest(limitSide, name)
	if view.level.has(limitSide, name) {
		bound = view.level
	} else if len(measured) == 1 {
		bound = measured[0]
	}
	return p.at(scaler.Object, targetField(scaler, metric.index), "the %s target, %s, is out of reach under the limit %s", resourcename.Spoken(name), target, limit).
		related(bound.origin(limitSide, name)).
		help("pods are added only when usage is %.0f%% above the target, which the limit prevents; %s, or raise the limit", (margin-1)*100, advice), true
}
