package recommend

import (
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// isFree reports whether the search may choose a container's CPU request. Throttled usage is not
// the demand, so such a container is sized by itself.
func (s *scaler) isFree(m *member) bool {
	return !m.injected() && m.input.Usage.Enough() && !m.override.Keep && m.pinned == 0 &&
		m.input.Usage.Throttling.Share == 0 && s.podLevel.Cpu().IsZero()
}

// work is what one replica did of some demand.
func (s *scaler) work(demand []float32) stats.Distribution { return stats.Sorted(s.perReplica(demand)) }

func (s *scaler) perReplica(demand []float32) []float32 {
	work := slices.Clone(demand)
	for slot := range work {
		work[slot] /= max(1, stats.At(s.main.past.Running, slot))
	}
	return work
}

const (
	mostPodSizes = 5
	podSizeRatio = 0.75
	// Beyond this many pods on average, smaller ones follow the demand no better.
	finestSplit = 10
	// negligibleWork is CPU that any pod can be given on top of what it has done.
	negligibleWork = 0.02
	// Pods are not made smaller than this many cores: a probe or a start would then drive the autoscaler.
	smallestScaled = 0.05
	// Work that lasts less than half of this is a burst that the autoscaler had yet to answer.
	sustainedFor = 20 * time.Minute
)

// podSizes returns the pods on offer, the preferred ones first, and the current one if it may stay.
func (s *scaler) podSizes(free []*member) (pods []podAdvice, current podAdvice) {
	current = s.podWith(free, func(m *member) size.Bound {
		return size.Bound{Amount: m.input.CPU.Current.Request, Reason: "near enough to the cheapest in the autoscaler's replay"}
	})
	if len(free) == 0 {
		return []podAdvice{current}, current
	}
	now, complete := s.sum(free, false, corev1.ResourceCPU, currentRequests)
	demand := cpuOf(free)
	smallest, largest, reason := s.podRange(demand, now, complete)
	if least := s.leastFreeCores(free); least > smallest {
		smallest, largest = least, max(least, largest)
		complete = complete && (now > least || size.Same(now, least))
		if !complete {
			largest, reason = least, "the least at which a node is added before its busy nodes saturate"
		}
	}
	if !s.wasSplit() && now < smallest && !size.Same(now, smallest) {
		complete = false
	}
	if !complete {
		current = nil
	} else if smallest <= now || size.Same(smallest, now) {
		pods = append(pods, current)
	}
	ratio := min(podSizeRatio, math.Pow(smallest/largest, 1.0/(mostPodSizes-1)))
	for cores := largest; cores >= smallest*0.999; cores *= ratio {
		if !complete || now < smallest || math.Abs(cores-now) > 0.1*now {
			pods = append(pods, s.podWith(free, func(m *member) size.Bound {
				share := stats.Sum(m.demand()) / max(stats.Sum(demand), 1e-9)
				return size.Bound{Amount: size.CPU.Up(cores * share), Reason: reason}
			}))
		}
	}
	return pods, current
}

// podRange bounds the cores of the pods on offer. Now is those of the current one, complete if each container has a request.
func (s *scaler) podRange(demand []float32, now float64, complete bool) (smallest, largest float64, reason string) {
	work := s.work(demand)
	busy := work.Quantile(0.99)
	largest = size.MoreWork * busy
	if complete && busy <= now {
		// Each run would otherwise find that pods do more than before, and grow them again.
		largest = min(largest, now)
	} else if complete {
		sustained := stats.Blocks(s.perReplica(demand), int(sustainedFor/s.step), stats.Median)
		if largest = size.MoreWork * stats.Sorted(sustained).Quantile(0.99); largest < size.MoreWork*now {
			largest = now
		}
	}
	largest = min(largest, s.oneThread(demand))
	smallest = work.Quantile(0.95)
	if s.wasSplit() {
		smallest = min(stats.Mean(demand)/finestSplit, work.Quantile(0.5))
	}
	least := smallestScaled
	if complete {
		least = min(least, now)
		if needsOwnNode(s.workload.Pod.Spec) {
			least = now // smaller pods would be more of them, and there may be no nodes for those
		}
	}
	if largest < least {
		return least, least, "the least at which a probe or a start does not drive the autoscaler"
	}
	smallest = max(smallest, least)
	return smallest, max(largest, smallest), "the cheapest pod for the total demand, which the autoscaler spreads"
}

// oneThread is how much of some demand a pod does when its app uses one core. It is infinite if the app is seen to use more.
// An app with one thread never reaches a target above that, so its autoscaler would add no pod however slow it got.
func (s *scaler) oneThread(demand []float32) float64 {
	const withHelperThreads = 1.2
	if s.app == nil || s.work(s.app.demand()).Quantile(0.99) > withHelperThreads {
		return math.Inf(1)
	}
	return max(1, stats.Sum(demand)/max(stats.Sum(s.app.demand()), 1e-9))
}

// mostWork is the most CPU that a pod may be meant to use.
func (s *scaler) mostWork() float64 {
	const withinTolerance = 0.9
	return min(size.MoreWork*s.work(s.load.Demand).Quantile(0.99)+negligibleWork, withinTolerance*s.oneThread(s.load.Demand))
}

// needsOwnNode reports whether a host port or a required anti-affinity keeps a workload's pods apart.
func needsOwnNode(pod corev1.PodSpec) bool {
	for _, container := range pod.Containers {
		if slices.ContainsFunc(container.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 || pod.HostNetwork }) {
			return true
		}
	}
	return pod.Affinity != nil && pod.Affinity.PodAntiAffinity != nil && len(pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0
}

// leastFreeCores is the free containers' part of what busy nodes need a pod to request. It goes with
// their target, so it is zero where the target cannot follow.
func (s *scaler) leastFreeCores(free []*member) float64 {
	if s.leastCores == 0 || s.fixedTarget && s.advice.CPUUtilization > s.highestTarget.value {
		return 0
	}
	rest := slices.DeleteFunc(slices.Clone(s.pod), func(m *member) bool { return slices.Contains(free, m) })
	cores, _ := s.sum(rest, false, corev1.ResourceCPU, s.podWith(nil, nil).requests)
	return s.leastCores - cores
}

// wasSplit reports whether the history shows that the work can be shared between replicas.
func (s *scaler) wasSplit() bool { return stats.Median(s.main.past.Running) >= 1.5 }

func (s *scaler) podWith(free []*member, cores func(*member) size.Bound) podAdvice {
	pod := podAdvice{}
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
