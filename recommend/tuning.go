package recommend

import (
	"fmt"
	"slices"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// offer is a pod as the search sees it. What is fixed has the value that a patch gave it.
func (s *scaler) offer(pod sized) hpa.Settings {
	settings := s.settings(s.Spec, pod.requests)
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
		MostWork: size.MoreWork*s.work(s.load.Demand).Quantile(0.99) + triflingWork,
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

// leastMin is the lowest minimum that may be advised.
func (a *adviser) leastMin(s *scaler) int {
	current := int(s.advice.MinReplicas)
	if s.workload.Kind == "StatefulSet" {
		return max(current, 1) // its members may form a quorum
	}
	least := 1
	if current > 1 || stats.Sorted(s.replicas()).Quantile(0.05) > 1.5 {
		least = 2
	}
	// At a disruption budget's minimum, no node can be drained.
	for _, object := range a.release.Objects {
		budget, ok := object.Typed.(*policyv1.PodDisruptionBudget)
		if !ok || budget.Spec.MinAvailable == nil || object.Namespace != s.workload.Namespace {
			continue
		}
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil && selector.Matches(labels.Set(s.workload.Pod.Labels)) {
			least = max(least, min(current, int(budget.Spec.MinAvailable.IntVal)+1))
		}
	}
	return least
}

func (s *scaler) reasons() []Reason {
	if s.load == nil {
		return []Reason{}
	}
	current, solution := scalingOf(s.Spec), s.solution
	peak := fmt.Sprintf("%.2f cores", stats.Max(s.load.Demand))
	reason := func(field Field, changes, fixed bool) Reason {
		switch {
		case fixed && field != CPUUtilization && len(s.external) > 0:
			return Reason{field, "left alone for the metric " + s.external[0]}
		case field == MaxReplicas && s.quotaMax:
			return Reason{field, "a quota has no room for more"}
		case fixed:
			return Reason{field, "stays as the chart has it, so the rest is chosen for it"}
		case field == MaxReplicas && changes:
			return Reason{field, "holds a surge to 1.5 × the peak demand of " + peak}
		case field == MaxReplicas:
			return Reason{field, "leaves room above the peak demand of " + peak}
		case !solution.Holds:
			return Reason{field, "the least overloaded in the replay"}
		case field == MinReplicas && solution.Min == s.leastMin && s.leastMin > 1:
			return Reason{field, "the fewest that keep the workload available"}
		case changes:
			return Reason{field, "the cheapest in the replay that holds the demand with room to spare"}
		}
		return Reason{field, "holds the demand, near enough to the least cost"}
	}
	reasons := []Reason{
		reason(MinReplicas, s.advice.MinReplicas != current.MinReplicas, s.fixedMin),
		reason(MaxReplicas, s.advice.MaxReplicas != current.MaxReplicas, s.fixedMax),
	}
	if solution.Target() > 0 {
		reasons = slices.Insert(reasons, 0, reason(CPUUtilization, s.advice.CPUUtilization != current.CPUUtilization, s.fixedTarget))
	}
	return reasons
}
