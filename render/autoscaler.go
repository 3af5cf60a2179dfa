package render

import (
	"cmp"
	"strconv"
	"strings"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// Autoscaler is a HorizontalPodAutoscaler of any version, or a KEDA ScaledObject.
type Autoscaler struct {
	*Object
	// Spec is in autoscaling/v2 form. Metrics has the controller's default where none is given; a
	// KEDA trigger other than cpu and memory is an External metric named after its type.
	Spec autoscalingv2.HorizontalPodAutoscalerSpec
	// Target is the workload that it scales, or nil if that is not in the release.
	Target *Workload
	// HPAName names the HorizontalPodAutoscaler in the cluster.
	HPAName string
	// MinPath and MaxPath lead to the bounds, present or not.
	MinPath, MaxPath Path
	// TargetPaths lead to the target amount of each of Spec.Metrics; nil for the default metric.
	TargetPaths []Path
}

const (
	defaultUtilization = 80
	defaultKEDAMaximum = 100
)

func (r *Release) findAutoscalers() {
	workloads := make(map[ObjectID]*Workload, len(r.Workloads))
	for _, w := range r.Workloads {
		workloads[w.ObjectID] = w
		// The controller also finds a kind by its name in lower case.
		workloads[ObjectID{Kind: strings.ToLower(w.Kind), Namespace: w.Namespace, Name: w.Name}] = w
	}
	for _, o := range r.Objects {
		a := &Autoscaler{Object: o}
		switch kind := o.groupVersionKind(); {
		case kind.Group == "autoscaling" && kind.Kind == "HorizontalPodAutoscaler":
			a.readHPA(kind.Version)
		case kind.Group == "keda.sh" && kind.Kind == "ScaledObject":
			a.readScaledObject()
		default:
			continue
		}
		a.Target = workloads[ObjectID{Kind: a.Spec.ScaleTargetRef.Kind, Namespace: o.Namespace, Name: a.Spec.ScaleTargetRef.Name}]
		r.Autoscalers = append(r.Autoscalers, a)
	}
}

func (a *Autoscaler) readHPA(version string) {
	spec := Path{"spec"}
	a.HPAName, a.MinPath, a.MaxPath = a.Name, spec.Child("minReplicas"), spec.Child("maxReplicas")
	a.decodeAt(spec, &a.Spec)
	for i := range a.Spec.Metrics {
		a.TargetPaths = append(a.TargetPaths, a.readMetric(&a.Spec.Metrics[i], spec.Child("metrics").Index(i), version))
	}
	if len(a.Spec.Metrics) > 0 {
		return
	}
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.UtilizationMetricType, AverageUtilization: new(int32(defaultUtilization))}
	var path Path
	if version == "v1" {
		path = spec.Child("targetCPUUtilizationPercentage")
		a.decodeAt(path, target.AverageUtilization)
	}
	a.addMetric(resourceMetric(corev1.ResourceCPU, "", target), path)
}

// readMetric returns the path of a metric's target amount, and completes one in autoscaling/v2beta1 form.
func (a *Autoscaler) readMetric(metric *autoscalingv2.MetricSpec, at Path, version string) Path {
	var target *autoscalingv2.MetricTarget
	switch {
	case metric.Resource != nil:
		target, at = &metric.Resource.Target, at.Child("resource")
	case metric.ContainerResource != nil:
		target, at = &metric.ContainerResource.Target, at.Child("containerResource")
	case metric.Pods != nil:
		target, at = &metric.Pods.Target, at.Child("pods")
	case metric.Object != nil:
		target, at = &metric.Object.Target, at.Child("object")
	case metric.External != nil:
		target, at = &metric.External.Target, at.Child("external")
	default:
		return at
	}
	switch utilization := at.Child("targetAverageUtilization"); {
	case version == "v2beta1" && a.Node(utilization) != nil:
		target.Type = autoscalingv2.UtilizationMetricType
		a.decodeAt(utilization, &target.AverageUtilization)
		return utilization
	case version == "v2beta1":
		target.Type = autoscalingv2.AverageValueMetricType
		a.decodeAt(at.Child("targetAverageValue"), &target.AverageValue)
		return at.Child("targetAverageValue")
	case target.Type == autoscalingv2.AverageValueMetricType:
		return at.Child("target", "averageValue")
	case target.Type == autoscalingv2.ValueMetricType:
		return at.Child("target", "value")
	}
	return at.Child("target", "averageUtilization")
}

func (a *Autoscaler) readScaledObject() {
	spec := Path{"spec"}
	config := spec.Child("advanced", "horizontalPodAutoscalerConfig")
	a.HPAName = cmp.Or(yamlnode.Text(a.node, config.Child("name")...), "keda-hpa-"+a.Name)
	a.MinPath, a.MaxPath = spec.Child("minReplicaCount"), spec.Child("maxReplicaCount")
	a.Spec.MaxReplicas = defaultKEDAMaximum
	a.decodeAt(a.MinPath, &a.Spec.MinReplicas)
	a.decodeAt(a.MaxPath, &a.Spec.MaxReplicas)
	a.decodeAt(config.Child("behavior"), &a.Spec.Behavior)
	a.decodeAt(spec.Child("scaleTargetRef"), &a.Spec.ScaleTargetRef)
	a.Spec.ScaleTargetRef.Kind = cmp.Or(a.Spec.ScaleTargetRef.Kind, "Deployment")
	if triggers := a.Node(spec.Child("triggers")); triggers != nil {
		for i := range triggers.Content {
			a.readTrigger(spec.Child("triggers").Index(i))
		}
	}
}

func (a *Autoscaler) readTrigger(at Path) {
	text := func(steps ...string) string { return yamlnode.Text(a.node, at.Child(steps...)...) }
	name := corev1.ResourceName(text("type"))
	if name != corev1.ResourceCPU && name != corev1.ResourceMemory {
		external := &autoscalingv2.ExternalMetricSource{Metric: autoscalingv2.MetricIdentifier{Name: string(name)}}
		a.addMetric(autoscalingv2.MetricSpec{Type: autoscalingv2.ExternalMetricSourceType, External: external}, at)
		return
	}
	value := text("metadata", "value")
	target := autoscalingv2.MetricTarget{Type: autoscalingv2.MetricTargetType(cmp.Or(text("metricType"), text("metadata", "type")))}
	if percent, err := strconv.ParseInt(value, 10, 32); err == nil && target.Type == autoscalingv2.UtilizationMetricType {
		target.AverageUtilization = new(int32(percent))
	} else if amount, err := resource.ParseQuantity(value); err == nil {
		target.Type, target.AverageValue = autoscalingv2.AverageValueMetricType, &amount
	}
	a.addMetric(resourceMetric(name, text("metadata", "containerName"), target), at.Child("metadata", "value"))
}

func (a *Autoscaler) addMetric(metric autoscalingv2.MetricSpec, target Path) {
	a.Spec.Metrics, a.TargetPaths = append(a.Spec.Metrics, metric), append(a.TargetPaths, target)
}

func resourceMetric(name corev1.ResourceName, container string, target autoscalingv2.MetricTarget) autoscalingv2.MetricSpec {
	if container != "" {
		return autoscalingv2.MetricSpec{
			Type:              autoscalingv2.ContainerResourceMetricSourceType,
			ContainerResource: &autoscalingv2.ContainerResourceMetricSource{Name: name, Container: container, Target: target},
		}
	}
	return autoscalingv2.MetricSpec{
		Type: autoscalingv2.ResourceMetricSourceType, Resource: &autoscalingv2.ResourceMetricSource{Name: name, Target: target},
	}
}
