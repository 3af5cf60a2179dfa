package rules

import (
	"slices"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "hpa-conflict",
		Severity: Warning,
		Summary:  "two autoscalers steer one workload",
		Explanation: "Two HPAs on one workload both stop scaling, and a KEDA ScaledObject is an HPA too: put all the metrics " +
			"into one of them.\n\nA VerticalPodAutoscaler must not change the request by which an HPA measures utilization. " +
			"Such a VPA moves the HPA's target under it. Give each its own resource with `controlledResources`, or set " +
			"`updateMode: \"Off\"`.",
		Bad:   "updatePolicy:\n  updateMode: Recreate",
		Good:  "updatePolicy:\n  updateMode: Recreate\nresourcePolicy:\n  containerPolicies:\n    - containerName: \"*\"\n      controlledResources: [memory]",
		check: checkAutoscalerConflicts,
	})
}

func checkAutoscalerConflicts(p *pass) {
	ref := render.Path{"spec", "scaleTargetRef"}
	scalers := map[render.ObjectID][]*render.Autoscaler{}
	for _, scaler := range p.Autoscalers {
		target := scaleTarget(scaler)
		// KEDA can adopt an HPA by taking its name.
		if others := scalers[target]; len(others) > 0 && target.Name != "" && others[0].HPAName != scaler.HPAName {
			p.report(p.at(scaler.Object, ref.Child("name"), "%s and %s both scale %s", others[0].ObjectID, scaler.ObjectID, target).
				related(others[0].Origin(ref.Child("name"))).
				help("Kubernetes stops scaling a workload that two autoscalers select; keep one, and give it all the metrics"))
		}
		scalers[target] = append(scalers[target], scaler)
	}
	for _, vertical := range p.VerticalAutoscalers() {
		for _, scaler := range scalers[vertical.Target] {
			p.checkVerticalConflict(vertical, scaler)
		}
	}
}

func (p *pass) checkVerticalConflict(vertical render.VerticalAutoscaler, scaler *render.Autoscaler) {
	for _, metric := range usageMetrics(scaler) {
		contested, _ := vertical.Controls(metric.container, metric.name)
		if scaler.Target != nil && metric.container == "" {
			contested = slices.ContainsFunc(scaler.Target.Containers, func(container *render.Container) bool {
				controlled, _ := vertical.Controls(container.Name, metric.name)
				return container.Role != render.Init && controlled
			})
		}
		if contested && metric.byUtilization() {
			p.report(p.at(vertical.Object, render.Path{"spec", "updatePolicy", "updateMode"}, "%s and %s both control %s by %s",
				vertical.ObjectID, scaler.ObjectID, scaleTarget(scaler), resourcename.Spoken(metric.name)).
				related(scaler.Origin(targetField(scaler, metric.index))).
				help(`each new request changes the utilization that the other sees; leave %s out of controlledResources, or set updateMode: "Off"`, metric.name))
			return
		}
	}
}
