package recommend

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// requests gives each container's CPU and memory request, in one version of a pod.
type requests func(*member) (cores, bytes float64)

func currentRequests(m *member) (cores, bytes float64) {
	return m.input.CPU.Current.Request, m.input.Memory.Current.Request
}

// sized is the advice for the containers of one version of a pod.
type sized map[*member]size.Advice

func (pod sized) requests(m *member) (cores, bytes float64) {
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
	settings := hpa.Settings{Min: int(scaling.MinReplicas), Max: int(scaling.MaxReplicas), Behavior: spec.Behavior}
	settings.Cores, _ = s.sum(s.pod, true, corev1.ResourceCPU, of)
	bytes, _ := s.sum(s.pod, true, corev1.ResourceMemory, of)
	settings.GiB = bytes / size.GiB
	for _, g := range s.gauges {
		metric := hpa.Metric{Usage: g.usage, PerPod: g.perPod}
		if _, _, target := resourceMetric(spec.Metrics[g.index]); target.AverageUtilization != nil {
			metric.Utilization = int(*target.AverageUtilization)
			if total, complete := s.sum(g.members, g.container == "", g.resource, of); complete && metric.Utilization > 0 {
				metric.Request = total
			}
		} else if target.AverageValue != nil {
			metric.Request = target.AverageValue.AsApproximateFloat64()
		}
		settings.Metrics = append(settings.Metrics, metric)
	}
	return settings
}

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
	s.holds = solution.Holds
	s.explain(solution)
}

// isFree reports whether the search may choose a container's CPU request. Throttled usage is not
// the demand, so such a container is sized by itself.
func (s *scaler) isFree(m *member) bool {
	return !m.injected() && m.input.Usage.Enough() && !m.override.Keep && m.pinned == 0 &&
		m.input.Usage.Throttling.Share == 0 && s.podLevel.Cpu().IsZero()
}

// work is what one replica did of some demand.
func (s *scaler) work(demand []float32) stats.Distribution {
	work := slices.Clone(demand)
	for slot := range work {
		work[slot] /= max(1, stats.At(s.main.past.Running, slot))
	}
	return stats.Sorted(work)
}

const (
	mostPodSizes = 5
	podSizeRatio = 0.75
	// Beyond this many pods on average, smaller ones follow the demand no better.
	finestSplit = 10
	// triflingWork is CPU that any pod can be given on top of what it has done.
	triflingWork = 0.02
)

// podSizes returns the pods on offer, the preferred ones first, and the current one if it may stay.
func (s *scaler) podSizes(free []*member) (pods []sized, current sized) {
	current = s.podWith(free, func(m *member) size.Bound {
		return size.Bound{Amount: m.input.CPU.Current.Request, Reason: "near enough to the cheapest in the autoscaler's replay"}
	})
	if len(free) == 0 {
		return []sized{current}, current
	}
	now, complete := s.sum(free, false, corev1.ResourceCPU, currentRequests)
	demand := cpuOf(free)
	work := s.work(demand)
	busy := work.Quantile(0.99)
	largest := size.MoreWork * busy
	if complete && busy <= now {
		// Each run would otherwise find that pods do more than before, and grow them again.
		largest = min(largest, now)
	}
	smallest := min(stats.Mean(demand)/finestSplit, work.Quantile(0.5))
	if stats.Median(s.main.past.Running) < 1.5 {
		// Nothing shows that this work can be split.
		smallest = work.Quantile(0.95)
		complete = complete && now >= smallest
	}
	largest = max(largest, smallest, size.CPU.Up(0))
	if !complete {
		current = nil
	} else if smallest <= now {
		pods = append(pods, s.podWith(free, func(m *member) size.Bound {
			return size.Bound{Amount: m.input.CPU.Current.Request, Reason: tunedReason}
		}))
	}
	ratio := min(podSizeRatio, math.Pow(max(smallest, size.CPU.Up(0))/largest, 1.0/(mostPodSizes-1)))
	for cores := largest; cores >= max(smallest, size.CPU.Up(0))*0.999; cores *= ratio {
		if !complete || now < smallest || math.Abs(cores-now) > 0.1*now {
			pods = append(pods, s.podWith(free, func(m *member) size.Bound {
				share := stats.Sum(m.past.CPUTotal) / max(stats.Sum(demand), 1e-9)
				return size.Bound{Amount: size.CPU.Up(cores * share), Reason: tunedReason}
			}))
		}
	}
	return pods, current
}

const tunedReason = "chosen with the autoscaler's settings, by replaying the total demand"

func (s *scaler) podWith(free []*member, cores func(*member) size.Bound) sized {
	pod := sized{}
	for _, m := range s.pod {
		switch {
		case slices.Contains(free, m):
			pod[m] = m.advise(cores(m))
		case m.pinned > 0:
			pod[m] = m.advise(size.Bound{Amount: m.pinned, Reason: "the autoscaler's settings are chosen for it"})
		default:
			pod[m] = m.advice
		}
	}
	return pod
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

func (s *scaler) explain(solution hpa.Solution) {
	chosen := "the cheapest in the replay that holds the demand with room to spare"
	switch {
	case !solution.Holds:
		chosen = "the least overloaded in the replay"
	case solution.Pod < 0:
		chosen = "holds the demand, near enough to the least cost"
	}
	const stays = "stays, so the rest is chosen for it"
	target, minimum := chosen, chosen
	maximum := fmt.Sprintf("leaves room above the peak demand of %.3g cores", stats.Max(s.load.Demand))
	if solution.Min == s.leastMin && s.leastMin > 1 && solution.Pod >= 0 {
		minimum = "the fewest that keep the workload available"
	}
	if solution.Max > int(s.Spec.MaxReplicas) {
		maximum = fmt.Sprintf("holds a surge to 1.5 × the peak demand of %.3g cores", stats.Max(s.load.Demand))
	}
	s.reasons = nil
	add := func(field Field, text string, fixed bool) {
		if fixed {
			text = stays
		}
		s.reasons = append(s.reasons, Reason{field, text})
	}
	if solution.Target() > 0 {
		add(CPUUtilization, target, s.fixedTarget)
	}
	add(MinReplicas, minimum, s.fixedMin)
	add(MaxReplicas, maximum, s.fixedMax)
}
