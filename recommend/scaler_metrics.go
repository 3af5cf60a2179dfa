package recommend

import (
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// replayedMetric is a metric that the replay can follow.
type replayedMetric struct {
	// index is its place in Spec.Metrics.
	index    int
	resource corev1.ResourceName
	// container is empty for a metric of the whole pod.
	container string
	members   []*member
	usage     []float32
	perPod    bool
	// warmup is its members' share of what a pod's start costs.
	warmup float64
}

// resourceMetric unpacks a Resource or ContainerResource metric. The name is empty for any other.
func resourceMetric(metric autoscalingv2.MetricSpec) (name corev1.ResourceName, container string, target autoscalingv2.MetricTarget) {
	switch {
	case metric.Resource != nil:
		return metric.Resource.Name, "", metric.Resource.Target
	case metric.ContainerResource != nil:
		return metric.ContainerResource.Name, metric.ContainerResource.Container, metric.ContainerResource.Target
	}
	return "", "", target
}

func metricName(metric autoscalingv2.MetricSpec) string {
	switch {
	case metric.External != nil:
		return metric.External.Metric.Name
	case metric.Pods != nil:
		return metric.Pods.Metric.Name
	case metric.Object != nil:
		return metric.Object.Metric.Name
	}
	return string(metric.Type)
}

func (s *scaler) readMetrics() {
	for i, metric := range s.Spec.Metrics {
		name, container, target := resourceMetric(metric)
		if name != corev1.ResourceCPU && name != corev1.ResourceMemory {
			s.external = append(s.external, metricName(metric))
			continue
		}
		rm := replayedMetric{index: i, resource: name, container: container}
		rm.members = slices.DeleteFunc(slices.Clone(s.pod), func(m *member) bool { return container != "" && m.name != container })
		if name == corev1.ResourceCPU {
			rm.usage, rm.warmup = cpuOf(rm.members), warmupWork(rm.members)/max(warmupWork(s.pod), 1e-9)
		} else {
			s.checkScaleIn(rm, target)
			rm.readMemory(target)
		}
		s.metrics = append(s.metrics, rm)
	}
	rank := func(rm replayedMetric) int {
		switch _, _, target := resourceMetric(s.Spec.Metrics[rm.index]); {
		case rm.resource != corev1.ResourceCPU:
			return 2
		case target.AverageUtilization == nil:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(s.metrics, func(x, y replayedMetric) int { return rank(x) - rank(y) })
	for _, name := range s.external {
		s.notes = append(s.notes, fmt.Sprintf("The metric %s is not in the history, so it is left alone, and so are the replica bounds.", name))
	}
}

// readMemory takes memory to stay with its pod, unless the history shows the autoscaler holding it at the target.
func (rm *replayedMetric) readMemory(target autoscalingv2.MetricTarget) {
	rm.perPod = true
	var perPod, total [][]float32
	for _, m := range rm.members {
		if target.AverageUtilization != nil {
			m.input.MemoryTarget = float64(*target.AverageUtilization) / 100
		}
		if m.past == nil {
			continue
		}
		rm.perPod = rm.perPod && !m.input.SteeredByMemory()
		all := slices.Clone(m.past.MemoryPeak)
		for slot := range all {
			all[slot] *= stats.At(m.past.Running, slot)
		}
		perPod, total = append(perPod, m.past.MemoryPeak), append(total, all)
	}
	if rm.usage = stats.Add(total...); rm.perPod {
		rm.usage = stats.Add(perPod...)
	}
}

func cpuOf(members []*member) []float32 {
	var all [][]float32
	for _, m := range members {
		if m.past != nil {
			all = append(all, m.demand())
		}
	}
	return stats.Add(all...)
}

func warmupWork(members []*member) (work float64) {
	for _, m := range members {
		if m.past != nil {
			work += m.past.WarmupWork
		}
	}
	return work
}

// loadOf is what some containers of one workload ask of an autoscaler.
func (a *adviser) loadOf(pod []*member) hpa.Load {
	load := hpa.Load{Step: a.past.Step, Demand: cpuOf(pod), StartupDelay: pod[0].workload.past.StartupDelay}
	rate := 0.0
	for _, m := range pod {
		if m.past != nil && m.past.WarmupWork > 0 {
			rate += m.past.StartupCPU
		}
	}
	load.Warmup = load.WarmupSteps(warmupWork(pod), rate)
	return load
}

// demand is the CPU that all replicas used other than to start, plus up to half as much again where they were heavily throttled.
func (m *member) demand() []float32 {
	throttled := m.input.Usage.Throttling.Share > 0
	if !throttled && m.past.CPUWarmup == nil {
		return m.past.CPUTotal
	}
	demand := slices.Clone(m.past.CPUTotal)
	for slot := range demand {
		if warmup := stats.At(m.past.CPUWarmup, slot); warmup > 0 {
			demand[slot] = max(0, demand[slot]-warmup)
		}
		if share := stats.At(m.past.Throttled, slot); throttled && share > 0 {
			demand[slot] *= 1 + min(share, 0.5)
		}
	}
	return demand
}
