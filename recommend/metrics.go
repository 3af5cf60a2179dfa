package recommend

import (
	"fmt"
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// gauge is a metric that the replay can follow.
type gauge struct {
	// index is its place in Spec.Metrics.
	index    int
	resource corev1.ResourceName
	// container is empty for a metric of the whole pod.
	container string
	members   []*member
	usage     []float32
	perPod    bool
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
		g := gauge{index: i, resource: name, container: container}
		g.members = slices.DeleteFunc(slices.Clone(s.pod), func(m *member) bool { return container != "" && m.name != container })
		if name == corev1.ResourceCPU {
			g.usage = cpuOf(g.members)
		} else {
			g.readMemory(target)
		}
		s.gauges = append(s.gauges, g)
	}
	rank := func(g gauge) int {
		switch _, _, target := resourceMetric(s.Spec.Metrics[g.index]); {
		case g.resource != corev1.ResourceCPU:
			return 2
		case target.AverageUtilization == nil:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(s.gauges, func(x, y gauge) int { return rank(x) - rank(y) })
	for _, name := range s.external {
		s.notes = append(s.notes, fmt.Sprintf("The metric %s is not in the history, so it is left alone, and so are the replica bounds.", name))
	}
}

// readMemory takes memory to stay with its pod, unless the history shows the autoscaler holding it at the target.
func (g *gauge) readMemory(target autoscalingv2.MetricTarget) {
	g.perPod = true
	var perPod, total [][]float32
	for _, m := range g.members {
		if target.AverageUtilization != nil {
			m.input.MemoryTarget = float64(*target.AverageUtilization) / 100
		}
		if m.past == nil {
			continue
		}
		g.perPod = g.perPod && !m.input.SteeredByMemory()
		all := slices.Clone(m.past.MemoryPeak)
		for slot := range all {
			all[slot] *= stats.At(m.past.Running, slot)
		}
		perPod, total = append(perPod, m.past.MemoryPeak), append(total, all)
	}
	if g.usage = stats.Add(total...); g.perPod {
		g.usage = stats.Add(perPod...)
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

// demand is the CPU that all replicas used, plus up to half as much again where they were heavily throttled.
func (m *member) demand() []float32 {
	if m.input.Usage.Throttling.Share == 0 {
		return m.past.CPUTotal
	}
	demand := slices.Clone(m.past.CPUTotal)
	for slot := range demand {
		if share := stats.At(m.past.Throttled, slot); share > 0 {
			demand[slot] *= 1 + min(share, 0.5)
		}
	}
	return demand
}

// replicas is how many pods ran: the autoscaler's own record, or else a count of those with usage.
func (s *scaler) replicas() []float32 {
	if recorded := s.workload.past.Replicas; stats.Count(recorded) > 0 {
		return recorded
	}
	return s.main.past.Running
}

// externalFloor is the replicas of each slot in which there were more than CPU can explain.
func (s *scaler) externalFloor() []float32 {
	cpu := s.settings(s.Spec, currentRequests).Metrics[0]
	floor := slices.Clone(s.replicas())
	for slot, pods := range floor {
		if float64(stats.At(cpu.Usage, slot)) >= 0.8*float64(pods)*cpu.AtTarget() && cpu.Request > 0 {
			floor[slot] = 0
		} else {
			floor[slot] = float32(math.Round(float64(pods)))
		}
	}
	return floor
}

// timeAtMaximum is how long the workload had the chart's most replicas and needed more, or zero if that was only brief.
func (s *scaler) timeAtMaximum(step time.Duration) time.Duration {
	current := scalingOf(s.Spec)
	if s.main == nil || current.MinReplicas >= current.MaxReplicas {
		return 0
	}
	metrics := s.settings(s.Spec, currentRequests).Metrics
	slots := 0
	for slot, pods := range s.replicas() {
		if !(pods > float32(current.MaxReplicas)-0.5) {
			continue
		}
		// Of an external metric, the replica count is all that shows.
		if len(s.external) > 0 || slices.ContainsFunc(metrics, func(m hpa.Metric) bool { return m.Exceeded(slot, int(current.MaxReplicas)) }) {
			slots++
		}
	}
	if span := time.Duration(slots) * step; span >= 30*time.Minute && slots*100 >= stats.Count(s.replicas()) {
		return span
	}
	return 0
}
