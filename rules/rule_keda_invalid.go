package rules

import (
	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "keda-invalid",
		Severity: Error,
		Summary:  "a ScaledObject has triggers or a fallback that KEDA refuses",
		Explanation: "CPU and memory can be measured only while pods run. A ScaledObject with no other trigger therefore " +
			"needs a `minReplicaCount` of at least 1, and cannot have a `fallback`.\n\n" +
			"Each such trigger needs a `metricType` of `Utilization` or `AverageValue`, and the names of triggers must " +
			"differ.\n\n" +
			"KEDA 2.18 removed a trigger's `metadata.type`. That is a warning when you check for a Kubernetes before 1.31, " +
			"which runs an older KEDA.",
		Bad:   "minReplicaCount: 0\ntriggers:\n  - type: cpu",
		Good:  "minReplicaCount: 1\ntriggers:\n  - type: cpu",
		check: checkScaledObjects,
	})
}

func checkScaledObjects(p *pass) {
	spec := render.Path{"spec"}
	for _, scaler := range p.Autoscalers {
		if !isKEDA(scaler) {
			continue
		}
		reject := p.rejecter(scaler.Object, "KEDA rejects this ScaledObject")
		triggers, names := itemsAt(scaler.Object, spec.Child("triggers")), map[string]bool{}
		onlyUsage := len(triggers) > 0
		for _, trigger := range triggers {
			kind, name := textAt(scaler.Object, trigger.Child("type")), textAt(scaler.Object, trigger.Child("name"))
			isUsage := kind == "cpu" || kind == "memory"
			if onlyUsage = onlyUsage && isUsage; isUsage {
				p.checkUsageTrigger(scaler.Object, trigger, kind)
			}
			if cached := trigger.Child("useCachedMetrics"); (isUsage || kind == "cron") && scaler.Value(cached) == true {
				reject(cached, "a %s trigger cannot have useCachedMetrics", kind)
			}
			if name != "" && names[name] {
				reject(trigger.Child("name"), "two triggers are named %s", name)
			}
			names[name] = true
		}
		if least := writtenOrUnset(scaler.Object, scaler.MinPath); onlyUsage && (least == "0" || scaler.Value(scaler.MinPath) == nil) {
			reject(scaler.MinPath, "minReplicaCount is %s, and must be at least 1 with only cpu or memory triggers", least)
		}
		if fallback := spec.Child("fallback"); onlyUsage && scaler.Value(fallback) != nil && scaler.Value(spec.Child("advanced", "scalingModifiers")) == nil {
			p.report(p.atName(scaler.Object, fallback, "fallback needs a trigger other than cpu or memory").help("KEDA rejects this ScaledObject; remove the fallback"))
		}
	}
}

func (p *pass) checkUsageTrigger(object *render.Object, trigger render.Path, kind string) {
	const effect = "KEDA makes no autoscaler of this ScaledObject"
	const oldestForKEDA218 = 31
	old, field := trigger.Child("metadata", "type"), trigger.Child("metricType")
	switch metricType := textAt(object, field); {
	case textAt(object, old) != "":
		finding := p.atName(object, old, "KEDA 2.18 removed metadata.type from the %s trigger", kind).help("%s; write metricType beside the trigger's type", effect)
		if !p.since(oldestForKEDA218) {
			finding = finding.as(Warning)
		}
		p.report(finding)
	case metricType != "Utilization" && metricType != "AverageValue":
		p.report(p.at(object, field, "the %s trigger's metricType is %s, and must be Utilization or AverageValue", kind, writtenOrUnset(object, field)).help(effect))
	}
}
