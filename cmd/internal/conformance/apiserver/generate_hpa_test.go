package apiserver_test

import (
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	v2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
)

type autoscalerFault func(*generator, *v2.HorizontalPodAutoscalerSpec)

func (g *generator) addAutoscaler(fault autoscalerFault) {
	least := oneOf[int32](g, 1, 2, 5)
	spec := v2.HorizontalPodAutoscalerSpec{
		ScaleTargetRef: oneOf(g,
			v2.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"},
			v2.CrossVersionObjectReference{APIVersion: "example.com/v1", Kind: "Cache", Name: "web"},
			v2.CrossVersionObjectReference{APIVersion: "v1", Kind: "ReplicationController", Name: "web"}),
		MinReplicas: oneOf(g, nil, &least, &least),
		MaxReplicas: least + oneOf[int32](g, 0, 1, 100),
	}
	if fault == nil && g.chance(20) {
		g.objects = append(g.objects, &autoscalingv1.HorizontalPodAutoscaler{ObjectMeta: named("web"), Spec: autoscalingv1.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscalingv1.CrossVersionObjectReference(spec.ScaleTargetRef),
			MinReplicas:    spec.MinReplicas, MaxReplicas: oneOf[int32](g, 4, 5, 10),
			TargetCPUUtilizationPercentage: oneOf(g, nil, new(int32(0)), new(int32(1)), new(int32(250))),
		}})
		return
	}
	for range g.IntN(4) {
		spec.Metrics = append(spec.Metrics, g.metric())
	}
	if g.chance(50) {
		spec.Behavior = &v2.HorizontalPodAutoscalerBehavior{ScaleUp: g.scalingRules(), ScaleDown: oneOf(g, nil, g.scalingRules())}
	}
	if fault != nil {
		fault(g, &spec)
	}
	g.objects = append(g.objects, &v2.HorizontalPodAutoscaler{ObjectMeta: named("web"), Spec: spec})
}

func utilization(percent int32) v2.MetricTarget {
	return v2.MetricTarget{Type: v2.UtilizationMetricType, AverageUtilization: &percent}
}

func average(text string) v2.MetricTarget {
	return v2.MetricTarget{Type: v2.AverageValueMetricType, AverageValue: new(amount(text))}
}

func total(text string) v2.MetricTarget {
	return v2.MetricTarget{Type: v2.ValueMetricType, Value: new(amount(text))}
}

func resourceMetric(name corev1.ResourceName, target v2.MetricTarget) v2.MetricSpec {
	return v2.MetricSpec{Type: v2.ResourceMetricSourceType, Resource: &v2.ResourceMetricSource{Name: name, Target: target}}
}

func containerMetric(name corev1.ResourceName, container string, target v2.MetricTarget) v2.MetricSpec {
	source := &v2.ContainerResourceMetricSource{Name: name, Container: container, Target: target}
	return v2.MetricSpec{Type: v2.ContainerResourceMetricSourceType, ContainerResource: source}
}

func podsMetric(name string, target v2.MetricTarget) v2.MetricSpec {
	return v2.MetricSpec{Type: v2.PodsMetricSourceType, Pods: &v2.PodsMetricSource{Metric: v2.MetricIdentifier{Name: name}, Target: target}}
}

func objectMetric(kind string, target v2.MetricTarget) v2.MetricSpec {
	return v2.MetricSpec{Type: v2.ObjectMetricSourceType, Object: &v2.ObjectMetricSource{
		DescribedObject: v2.CrossVersionObjectReference{Kind: kind, Name: "web"}, Metric: v2.MetricIdentifier{Name: "hits"}, Target: target,
	}}
}

func externalMetric(name string, target v2.MetricTarget) v2.MetricSpec {
	return v2.MetricSpec{Type: v2.ExternalMetricSourceType, External: &v2.ExternalMetricSource{Metric: v2.MetricIdentifier{Name: name}, Target: target}}
}

func (g *generator) metric() v2.MetricSpec {
	usage, count := oneOf(g, utilization(1), utilization(70), utilization(300), average("100m")), oneOf(g, total("10"), average("1m"))
	if g.chance(10) { // any mix of a type and amounts
		usage = v2.MetricTarget{
			Type:  oneOf(g, v2.UtilizationMetricType, v2.ValueMetricType, v2.AverageValueMetricType),
			Value: oneOf(g, nil, total("1").Value), AverageValue: oneOf(g, nil, total("1").Value), AverageUtilization: oneOf(g, nil, new(int32(50))),
		}
		count = usage
	}
	return oneOf(g, resourceMetric(oneOf(g, cpu, memory, "anything"), usage), containerMetric(oneOf(g, cpu, memory, gpu), "app", usage),
		podsMetric("hits", average("5")), objectMetric("Service", count), externalMetric("queue", count))
}

func (g *generator) scalingRules() *v2.HPAScalingRules {
	rules := &v2.HPAScalingRules{
		StabilizationWindowSeconds: oneOf(g, nil, new(int32(0)), new(int32(3600))),
		SelectPolicy:               oneOf(g, nil, new(v2.MinChangePolicySelect), new(v2.DisabledPolicySelect)),
		Tolerance:                  oneOf(g, nil, nil, new(amount("0.05"))),
	}
	for range g.IntN(3) {
		rules.Policies = append(rules.Policies, v2.HPAScalingPolicy{
			Type: oneOf(g, v2.PodsScalingPolicy, v2.PercentScalingPolicy), Value: oneOf[int32](g, 1, 900), PeriodSeconds: oneOf[int32](g, 1, 1800),
		})
	}
	return rules
}

func withBounds(least, most int32, metrics ...v2.MetricSpec) autoscalerFault {
	return func(_ *generator, spec *v2.HorizontalPodAutoscalerSpec) {
		spec.MinReplicas, spec.MaxReplicas, spec.Metrics = &least, most, metrics
	}
}

func withTarget(apiVersion, kind, name string) autoscalerFault {
	return func(_ *generator, spec *v2.HorizontalPodAutoscalerSpec) {
		spec.ScaleTargetRef = v2.CrossVersionObjectReference{APIVersion: apiVersion, Kind: kind, Name: name}
	}
}

func withMetric(metric v2.MetricSpec) autoscalerFault {
	return func(_ *generator, spec *v2.HorizontalPodAutoscalerSpec) { spec.Metrics = append(spec.Metrics, metric) }
}

func withRules(rules v2.HPAScalingRules) autoscalerFault {
	return func(g *generator, spec *v2.HorizontalPodAutoscalerSpec) {
		spec.Behavior = oneOf(g, &v2.HorizontalPodAutoscalerBehavior{ScaleUp: &rules}, &v2.HorizontalPodAutoscalerBehavior{ScaleDown: &rules})
	}
}

func withPolicy(kind v2.HPAScalingPolicyType, value, period int32) autoscalerFault {
	return withRules(v2.HPAScalingRules{Policies: []v2.HPAScalingPolicy{{Type: kind, Value: value, PeriodSeconds: period}}})
}

var autoscalerFaults = []autoscalerFault{
	withBounds(3, 2),
	withBounds(1, 0),
	withBounds(-1, 2),
	withBounds(0, 2),
	withBounds(0, 2, externalMetric("queue", total("1"))),
	withTarget("apps/v1", "", "web"),
	withTarget("apps/v1", "Deployment", ""),
	withTarget("apps/v1", "Deployment", "shop/web"),
	withTarget("", "Deployment", "web"),
	withTarget("apps/v1/beta", "Deployment", "web"),
	withMetric(v2.MetricSpec{Type: "CPU", Resource: resourceMetric(cpu, utilization(50)).Resource}),
	withMetric(v2.MetricSpec{Type: v2.ResourceMetricSourceType}),
	withMetric(v2.MetricSpec{Type: v2.PodsMetricSourceType, Pods: podsMetric("hits", average("1")).Pods, Resource: resourceMetric(cpu, utilization(50)).Resource}),
	withMetric(resourceMetric("", utilization(50))),
	withMetric(resourceMetric(cpu, utilization(0))),
	withMetric(resourceMetric(cpu, average("0"))),
	withMetric(resourceMetric(cpu, total("1"))),
	withMetric(resourceMetric(cpu, v2.MetricTarget{Type: "Percent", AverageUtilization: new(int32(50))})),
	withMetric(resourceMetric(cpu, v2.MetricTarget{Type: v2.UtilizationMetricType, AverageUtilization: new(int32(50)), AverageValue: new(amount("1"))})),
	withMetric(containerMetric("mem", "app", utilization(50))),
	withMetric(containerMetric(cpu, "", utilization(50))),
	withMetric(containerMetric(cpu, "App_1", utilization(50))),
	withMetric(podsMetric("", average("1"))),
	withMetric(podsMetric("hits", total("1"))),
	withMetric(objectMetric("", total("1"))),
	withMetric(objectMetric("Service", utilization(50))),
	withMetric(externalMetric("100%", total("1"))),
	withMetric(externalMetric("queue", total("-1"))),
	withMetric(externalMetric("queue", utilization(50))),
	withMetric(externalMetric("queue", v2.MetricTarget{Type: v2.ValueMetricType, Value: new(amount("1")), AverageValue: new(amount("1"))})),
	withRules(v2.HPAScalingRules{StabilizationWindowSeconds: new(int32(-1))}),
	withRules(v2.HPAScalingRules{StabilizationWindowSeconds: new(int32(3601))}),
	withRules(v2.HPAScalingRules{SelectPolicy: new(v2.ScalingPolicySelect("max"))}),
	withRules(v2.HPAScalingRules{Tolerance: new(amount("-0.1"))}),
	withPolicy("Replicas", 1, 60),
	withPolicy(v2.PodsScalingPolicy, 0, 60),
	withPolicy(v2.PodsScalingPolicy, 1, 0),
	withPolicy(v2.PodsScalingPolicy, 1, 1801),
	func(g *generator, spec *v2.HorizontalPodAutoscalerSpec) {
		withPolicy("None", 0, 0)(g, spec)
		g.rewrites = []string{`{"type":"None","value":0,"periodSeconds":0}`, ""}
	},
}
