package recommend

import (
	"fmt"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// leastAtTarget is how long pods must have run at an autoscaler's target to show what that takes.
const leastAtTarget = time.Hour

// sizeForTarget sizes pods that scale by requests or a queue alone for the load that the target allows.
// A pod carries that load only while the autoscaler is above its minimum: at the minimum it may carry far less.
func (s *scaler) sizeForTarget() {
	current := scalingOf(s.Spec)
	i := slices.IndexFunc(s.external, func(name string) bool { return name != "cron" })
	if i < 0 || current.MinReplicas >= current.MaxReplicas {
		return
	}
	metric, atRest := s.external[i], float32(max(current.MinReplicas, 1))+0.5
	for _, m := range s.pod {
		if !m.input.Usage.Enough() {
			continue
		}
		busiest := m.past.CPUBusiest
		if m.past.CPUSettled != nil {
			busiest = m.past.CPUSettled
		}
		var atTarget []float32
		for slot, cores := range busiest {
			if s.scaledOut(slot, atRest) && stats.Known(cores) {
				atTarget = append(atTarget, cores)
			}
		}
		if time.Duration(len(atTarget))*s.step < leastAtTarget {
			m.addBlindSpot(blindSpot{
				kind: "below-target", confidence: Medium, keeps: []size.Field{size.CPURequest, size.CPULimit, size.MemoryLimit},
				what:   fmt.Sprintf("a pod at the target for %s: the autoscaler hardly left its minimum", metric),
				reason: "the target for " + metric + " allows a pod more load than it has had", remedy: "With a CPU metric beside it, the pods could be sized.",
			})
		} else if cores := stats.Sorted(atTarget).Quantile(0.9); cores > m.input.CPU.LeastRequest.Amount {
			m.input.CPU.LeastRequest = size.Bound{Amount: cores, Reason: fmt.Sprintf("what a pod used while the target for %s was reached", metric)}
		}
	}
}

// scaledOut reports whether more pods than atRest ran in a slot. A count of running pods is also above
// that during a rollout, so without the autoscaler's own record it must have lasted.
func (s *scaler) scaledOut(slot int, atRest float32) bool {
	const longestRollout = 10 * time.Minute
	earlier := slot
	if !s.hasRecord {
		earlier = max(0, slot-int(longestRollout/s.step))
	}
	return stats.At(s.replicas, slot) > atRest && stats.At(s.replicas, earlier) > atRest
}
