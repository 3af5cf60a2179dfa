package recommend

import (
	"fmt"
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

const (
	// scaleInRatio is the share of its target under which a metric must fall before the controller acts.
	scaleInRatio = 0.9
	// countBlock is long enough that a rollout's extra pods do not pass for scaling.
	countBlock = 30 * time.Minute
)

// checkScaleIn finds a memory target that a pod never falls under. Most programs keep their memory when
// their load falls, and then every pod that the autoscaler adds is there for good.
func (s *scaler) checkScaleIn(rm replayedMetric, target autoscalingv2.MetricTarget) {
	current := scalingOf(s.Spec)
	if s.main == nil || !s.main.input.Usage.Enough() || current.MinReplicas >= current.MaxReplicas {
		return
	}
	var perPod [][]float32
	for _, m := range rm.members {
		if m.past != nil {
			perPod = append(perPod, m.past.MemoryPeak)
		}
	}
	var aim float64
	if request, complete := s.sum(rm.members, rm.container == "", corev1.ResourceMemory, currentRequests); target.AverageUtilization != nil && complete {
		aim = request * float64(*target.AverageUtilization) / 100
	} else if target.AverageValue != nil {
		aim = target.AverageValue.AsApproximateFloat64()
	}
	quiet := stats.Sorted(stats.Add(perPod...)).Quantile(0.05)
	pods, fell := s.lastCount()
	if aim <= 0 || fell || quiet < scaleInRatio*aim {
		return
	}
	s.stuck = true
	effect := "a pod that it adds will stay"
	if pods > float64(current.MinReplicas) {
		effect = fmt.Sprintf("it stays at %.0f replicas whatever the load", pods)
		for _, m := range rm.members {
			m.input.MemoryStays = true
		}
	}
	s.notes = append(s.notes, fmt.Sprintf("It can never scale in: even at its quietest a pod holds %s, against a memory target of %s, so %s. %s",
		size.Memory.Text(quiet), size.Memory.Text(aim), effect, freeingMemory(target)))
}

func freeingMemory(target autoscalingv2.MetricTarget) string {
	if target.AverageUtilization == nil {
		return "A higher target frees it, and so does removing the memory metric."
	}
	return "A higher memory request frees it, and so does removing the memory metric."
}

// lastCount is the replicas at the end of the history, and whether their number ever fell.
func (s *scaler) lastCount() (pods float64, fell bool) {
	counts := stats.Blocks(s.replicas, int(countBlock/s.step), stats.Median)
	for _, count := range slices.DeleteFunc(counts, func(count float32) bool { return !stats.Known(count) }) {
		next := math.Round(float64(count))
		pods, fell = next, fell || next < pods
	}
	return pods, fell
}
