package recommend

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// offer is a pod as the search sees it. What is fixed has the value that a patch gave it.
func (s *scaler) offer(pod podAdvice) hpa.Settings {
	settings, bounded := s.settings(s.Spec, pod.requests), s.bounded(scalingOf(s.Spec))
	settings.Min, settings.Max, settings.Metrics[0].Utilization = int(bounded.MinReplicas), int(bounded.MaxReplicas), int(bounded.CPUUtilization)
	if s.fixedMin {
		settings.Min = int(s.advice.MinReplicas)
	}
	if s.fixedMax {
		settings.Max = int(s.advice.MaxReplicas)
	}
	if s.fixedTarget {
		settings.Metrics[0].Utilization = int(s.advice.CPUUtilization)
	}
	return settings
}

// tune chooses the CPU requests, the target and the replica bounds together.
func (s *scaler) tune(policy Policy) {
	free := slices.DeleteFunc(slices.Clone(s.pod), func(m *member) bool { return !s.isFree(m) })
	pods, current := s.podSizes(free)
	problem := hpa.Problem{
		Load: *s.load, Profile: hpaProfiles[s.main.override.Profile], GiBPrice: policy.GiBPrice,
		FixedTarget: s.fixedTarget, FixedMin: s.fixedMin, FixedMax: s.fixedMax, LeastMin: s.leastMin,
		HighestTarget: int(s.highestTarget.value), FullScale: s.fullScale(), Bursty: s.tooBursty, MostWork: s.mostWork(),
	}
	for _, pod := range pods {
		problem.Pods = append(problem.Pods, s.offer(pod))
	}
	if current != nil {
		problem.Current = new(s.offer(current))
	}
	solution := hpa.Tune(problem)
	chosen := current
	if solution.Pod >= 0 {
		chosen = pods[solution.Pod]
	}
	for m, advice := range chosen {
		m.advice = advice
	}
	s.advice.MinReplicas, s.advice.MaxReplicas = int32(solution.Min), int32(solution.Max)
	s.advice.CPUUtilization = int32(solution.Target())
	s.solution = solution
}

// allowForFewerPods keeps the memory limits where the tuned settings run far fewer pods than ever ran: the sessions and
// connections that each must then hold do not show in its CPU. It reports whether the pods must be sized again.
func (s *scaler) allowForFewerPods() bool {
	if s.load == nil || s.runsFewer {
		return false
	}
	const rarely = 0.02
	ran, planned := stats.Sorted(s.replicas).Quantile(rarely), stats.Sorted(hpa.Replay(*s.load, s.solution.Settings).Ready).Quantile(rarely)
	if s.runsFewer = ran >= 2*planned && ran >= planned+2; !s.runsFewer {
		return false
	}
	for _, m := range s.pod {
		if m.input.Usage.Enough() {
			m.addBlindSpot(blindSpot{
				kind: "fewer-replicas", confidence: Medium, keeps: []size.Field{size.MemoryLimit},
				what: fmt.Sprintf("how much memory a pod needs when fewer than %.0f share the load", ran), reason: "fewer replicas may each hold more",
				remedy: "If memory follows the number of connections, set minReplicas in an override.",
			})
		}
	}
	return true
}

// fullScale is the cores that the chart's maximum reserves; zero if a container has no request.
func (s *scaler) fullScale() float64 {
	if cores, complete := s.sum(s.pod, true, corev1.ResourceCPU, currentRequests); complete {
		return cores * float64(s.Spec.MaxReplicas)
	}
	return 0
}
