package recommend

import (
	"math"
	"slices"
	"time"

	autoscalingv2 "k8s.io/api/autoscaling/v2"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// scalesToZero reports whether the autoscaler may remove the last pod. KEDA's minimum is zero unless it is given.
func scalesToZero(s *render.Autoscaler) bool {
	if s.Spec.MinReplicas != nil && *s.Spec.MinReplicas == 0 {
		return true
	}
	hasEvents := slices.ContainsFunc(s.Spec.Metrics, func(metric autoscalingv2.MetricSpec) bool { return metric.External != nil })
	return s.Kind == "ScaledObject" && hasEvents && (s.Spec.MinReplicas == nil || s.Node(render.Path{"spec", "idleReplicaCount"}) != nil)
}

// readReplicas takes the autoscaler's own record of its pods, or else counts those with usage. Without
// the record, time with no usage is time at zero only where the autoscaler can go there.
func (s *scaler) readReplicas(past *history.History) {
	running := s.main.past.Running
	s.replicas = s.workload.past.Replicas
	if s.hasRecord = stats.Count(s.replicas) > 0; !s.hasRecord {
		s.replicas = running
		if first := slices.IndexFunc(running, stats.Known); first >= 0 && scalesToZero(s.Autoscaler) {
			s.replicas = slices.Clone(running)
			for slot := first; slot < len(running); slot++ {
				if !stats.Known(running[slot]) && !isExcluded(past, slot) {
					s.replicas[slot] = 0
				}
			}
		}
	}
	zeros := 0
	for slot, pods := range s.replicas {
		if pods == 0 && !stats.Known(stats.At(running, slot)) {
			zeros++
		}
	}
	s.atZero = float64(zeros) / float64(max(1, zeros+stats.Count(running)))
}

func isExcluded(past *history.History, slot int) bool {
	return slices.ContainsFunc(past.Excluded, func(s history.Stretch) bool { return s.From.Before(past.Time(slot+1)) && s.To.After(past.Time(slot)) })
}

// externalFloor is the replicas of each slot in which there were more than CPU can explain.
func (s *scaler) externalFloor() []float32 {
	cpu := s.settings(s.Spec, currentRequests).Metrics[0]
	floor := slices.Clone(s.replicas)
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
	for slot, pods := range s.replicas {
		if !(pods > float32(current.MaxReplicas)-0.5) {
			continue
		}
		// Of an external metric, the replica count is all that shows.
		if len(s.external) > 0 || slices.ContainsFunc(metrics, func(m hpa.Metric) bool { return m.Exceeded(slot, int(current.MaxReplicas)) }) {
			slots++
		}
	}
	if span := time.Duration(slots) * step; span >= 30*time.Minute && slots*100 >= stats.Count(s.replicas) {
		return span
	}
	return 0
}
