package recommend

import (
	"cmp"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// requests gives each container's CPU and memory request, in one version of a pod.
type requests func(*member) (cores, bytes float64)

func currentRequests(m *member) (cores, bytes float64) {
	return m.input.CPU.Current.Request, m.input.Memory.Current.Request
}

// podAdvice is the advice for the containers of one version of a pod.
type podAdvice map[*member]size.Advice

func (pod podAdvice) requests(m *member) (cores, bytes float64) {
	return pod[m].CPURequest.Amount, pod[m].MemoryRequest.Amount
}

// sum adds a resource's requests over some containers. It is not complete if one of them has none.
func (s *scaler) sum(members []*member, wholePod bool, name corev1.ResourceName, of requests) (total float64, complete bool) {
	if own := s.podLevel[name]; wholePod && !own.IsZero() {
		return own.AsApproximateFloat64(), true
	}
	complete = true
	for _, m := range members {
		cores, bytes := of(m)
		if m.injected() {
			// The chart cannot change it. Where the history does not hold its requests, they are taken to fit its usage.
			cores = cmp.Or(m.input.CPU.Current.Request, m.advice.CPURequest.Amount)
			bytes = cmp.Or(m.input.Memory.Current.Request, m.advice.MemoryRequest.Amount)
		}
		amount := bytes
		if name == corev1.ResourceCPU {
			amount = cores
		}
		total, complete = total+amount, complete && (amount > 0 || m.injected())
	}
	return total, complete
}

// settings puts a version of the autoscaler and a version of its pod in the terms of the replay.
func (s *scaler) settings(spec autoscalingv2.HorizontalPodAutoscalerSpec, of requests) hpa.Settings {
	scaling := scalingOf(spec)
	settings := hpa.Settings{Min: int(scaling.MinReplicas), Max: int(scaling.MaxReplicas), Behavior: s.behaviorOf(spec)}
	settings.Cores, _ = s.sum(s.pod, true, corev1.ResourceCPU, of)
	settings.Spare = s.spare(settings.Cores, of)
	bytes, _ := s.sum(s.pod, true, corev1.ResourceMemory, of)
	settings.GiB = bytes / size.GiB
	for _, rm := range s.metrics {
		metric := hpa.Metric{Usage: rm.usage, PerPod: rm.perPod, Warmup: rm.warmup}
		if _, _, target := resourceMetric(spec.Metrics[rm.index]); target.AverageUtilization != nil {
			metric.Utilization = int(*target.AverageUtilization)
			if total, complete := s.sum(rm.members, rm.container == "", rm.resource, of); complete && metric.Utilization > 0 {
				metric.Request = total
			}
		} else if target.AverageValue != nil {
			metric.Request = target.AverageValue.AsApproximateFloat64()
		}
		settings.Metrics = append(settings.Metrics, metric)
	}
	return settings
}

// spare is what the pod requests beyond the demand at which the app reaches its own request.
func (s *scaler) spare(podCores float64, of requests) float64 {
	if s.appShare == 0 || !s.podLevel.Cpu().IsZero() {
		return 0
	}
	if cores, _ := of(s.app); cores > 0 {
		return max(0, podCores-cores/s.appShare)
	}
	return 0
}

func (s *scaler) findApp() {
	all := max(stats.Sum(cpuOf(s.pod)), 1e-9)
	for _, m := range s.pod {
		if m.past == nil || m.injected() || m.role != render.Regular {
			continue
		}
		if share := stats.Sum(m.demand()) / all; share > s.appShare {
			s.app, s.appShare = m, share
		}
	}
}

// toleranceSince is the first version whose API server keeps a behavior's tolerance.
var toleranceSince = version.MajorMinor(1, 35)

// behaviorOf is the behavior as the cluster stores it.
func (s *scaler) behaviorOf(spec autoscalingv2.HorizontalPodAutoscalerSpec) *autoscalingv2.HorizontalPodAutoscalerBehavior {
	if spec.Behavior == nil || s.kubeVersion == nil || s.kubeVersion.AtLeast(toleranceSince) {
		return spec.Behavior
	}
	behavior := spec.Behavior.DeepCopy()
	for _, rules := range []*autoscalingv2.HPAScalingRules{behavior.ScaleUp, behavior.ScaleDown} {
		if rules != nil {
			rules.Tolerance = nil
		}
	}
	return behavior
}
