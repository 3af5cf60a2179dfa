package rules

import (
	"slices"
	"strconv"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "hpa-range-invalid",
		Severity: Error,
		Summary:  "an autoscaler's minimum is above its maximum, or its spec is otherwise invalid",
		Explanation: "The API server rejects such a HorizontalPodAutoscaler.\n\nA minimum of 0 needs Kubernetes 1.37 and an " +
			"Object or External metric. " +
			"The rule checks the replica bounds, the reference to the workload, each metric and its target, and the windows " +
			"and policies under `behavior`. For a KEDA ScaledObject it checks the replica counts.",
		Bad:     "minReplicas: 12\nmaxReplicas: 10",
		Good:    "minReplicas: 2\nmaxReplicas: 10",
		Refused: true,
		check:   checkAutoscalerSpecs,
	})
}

// The Kubernetes 1.x releases that brought each by default.
const (
	referenceGroupSince = 34
	toleranceSince      = 35
	scaleToZeroSince    = 37
)

func isKEDA(scaler *render.Autoscaler) bool { return scaler.Kind == "ScaledObject" }

func checkAutoscalerSpecs(p *pass) {
	for _, scaler := range p.Autoscalers {
		p.checkReplicaBounds(scaler)
		if isKEDA(scaler) {
			continue
		}
		reject := p.rejecter(scaler.Object, "the API server rejects this HorizontalPodAutoscaler")
		target := scaler.Spec.ScaleTargetRef
		p.checkReference(target, render.Path{"spec", "scaleTargetRef"}, target.Kind != "ReplicationController", reject)
		for i := range scaler.Spec.Metrics {
			p.checkMetric(scaler, i, reject)
		}
		if behavior := scaler.Spec.Behavior; behavior != nil {
			p.checkScalingRules(behavior.ScaleUp, render.Path{"spec", "behavior", "scaleUp"}, reject)
			p.checkScalingRules(behavior.ScaleDown, render.Path{"spec", "behavior", "scaleDown"}, reject)
		}
	}
}

func (p *pass) checkReplicaBounds(scaler *render.Autoscaler) {
	advice := "the API server rejects this HorizontalPodAutoscaler"
	if isKEDA(scaler) {
		advice = "KEDA rejects this ScaledObject"
	}
	reject := p.rejecter(scaler.Object, advice)
	least, most := int32(1), scaler.Spec.MaxReplicas
	if scaler.Spec.MinReplicas != nil {
		least = *scaler.Spec.MinReplicas
	}
	minKey, maxKey := scaler.MinPath[len(scaler.MinPath)-1], scaler.MaxPath[len(scaler.MaxPath)-1]
	outside := func(metric autoscalingv2.MetricSpec) bool {
		return metric.Type == autoscalingv2.ObjectMetricSourceType || metric.Type == autoscalingv2.ExternalMetricSourceType
	}
	switch {
	case most < 1:
		reject(scaler.MaxPath, "%s is %s, and must be at least 1", maxKey, writtenOrUnset(scaler.Object, scaler.MaxPath))
	case least > most:
		blamed, other := scaler.MinPath, scaler.MaxPath
		if p.precedence(scaler.Origin(other)) > p.precedence(scaler.Origin(blamed)) {
			blamed, other = other, blamed
		}
		p.report(p.at(scaler.Object, blamed, "%s %d is above %s %d", minKey, least, maxKey, most).
			related(scaler.Origin(other)).help("%s; lower the minimum or raise the maximum", advice))
	case least < 0:
		reject(scaler.MinPath, "%s %d is negative", minKey, least)
	case isKEDA(scaler):
		checkIdleReplicas(scaler, reject)
	case least == 0 && !p.since(scaleToZeroSince):
		reject(scaler.MinPath, "%s is 0, and must be at least 1 before Kubernetes 1.%d", minKey, scaleToZeroSince)
	case least == 0 && !slices.ContainsFunc(scaler.Spec.Metrics, outside):
		reject(scaler.MinPath, "%s is 0, which needs an Object or External metric: with no pods there is no usage to wake them", minKey)
	}
}

func checkIdleReplicas(scaler *render.Autoscaler, reject rejecter) {
	path, least := render.Path{"spec", "idleReplicaCount"}, 0
	// KEDA counts a minimum of 0 as 1 here, but one that is not set as 0.
	if scaler.Spec.MinReplicas != nil {
		least = max(int(*scaler.Spec.MinReplicas), 1)
	}
	if idle, err := strconv.Atoi(writtenOrUnset(scaler.Object, path)); err == nil && idle >= least {
		reject(path, "idleReplicaCount %d must be below minReplicaCount, which is %s", idle, writtenOrUnset(scaler.Object, scaler.MinPath))
	}
}

func (p *pass) checkReference(ref autoscalingv2.CrossVersionObjectReference, path render.Path, needsGroup bool, reject rejecter) {
	owner := path[len(path)-1]
	checkPathSegment(ref.Kind, path.Child("kind"), reject)
	checkPathSegment(ref.Name, path.Child("name"), reject)
	if !p.since(referenceGroupSince) {
		return
	}
	if version, err := schema.ParseGroupVersion(ref.APIVersion); err != nil || (needsGroup && version.Group == "") {
		reject(path.Child("apiVersion"), "%s.apiVersion %q is not a group and version, such as apps/v1", owner, ref.APIVersion)
	}
}

// checkPathSegment checks a name that the controller puts into a URL.
func checkPathSegment(name string, field render.Path, reject rejecter) {
	if name == "" {
		reject(field, "%s is not set", field[len(field)-2:])
	} else if faults := content.IsPathSegmentName(name); len(faults) > 0 {
		reject(field, "%s %q %s", field[len(field)-2:], name, faults[0])
	}
}

func (p *pass) checkScalingRules(rules *autoscalingv2.HPAScalingRules, path render.Path, reject rejecter) {
	if rules == nil {
		return
	}
	const longestWindow, longestPeriod = 3600, 1800
	if window := rules.StabilizationWindowSeconds; window != nil && (*window < 0 || *window > longestWindow) {
		reject(path.Child("stabilizationWindowSeconds"), "stabilizationWindowSeconds %d is not between 0 and %d", *window, longestWindow)
	}
	if selected := rules.SelectPolicy; selected != nil && !slices.Contains([]string{"Max", "Min", "Disabled"}, string(*selected)) {
		reject(path.Child("selectPolicy"), "selectPolicy %q is not Max, Min or Disabled", *selected)
	}
	if rules.Tolerance != nil && rules.Tolerance.Sign() < 0 && p.since(toleranceSince) {
		reject(path.Child("tolerance"), "tolerance %s is negative", rules.Tolerance)
	}
	if rules.Policies != nil && len(rules.Policies) == 0 {
		reject(path.Child("policies"), "policies is an empty list: leave it out for the default ones")
	}
	for i, policy := range rules.Policies {
		path := path.Child("policies").Index(i)
		if policy.Type != autoscalingv2.PodsScalingPolicy && policy.Type != autoscalingv2.PercentScalingPolicy {
			reject(path.Child("type"), "policy type %q is not Pods or Percent", policy.Type)
		}
		if policy.Value < 1 {
			reject(path.Child("value"), "policy value %d is below 1", policy.Value)
		}
		if policy.PeriodSeconds < 1 || policy.PeriodSeconds > longestPeriod {
			reject(path.Child("periodSeconds"), "periodSeconds %d is not between 1 and %d", policy.PeriodSeconds, longestPeriod)
		}
	}
}
