package recommend

import (
	"math"
	"slices"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// sharesLoad is true for a kind whose replicas divide the work between them.
func (w *workload) sharesLoad() bool { return w.Kind == "Deployment" || w.Kind == "StatefulSet" }

// isFirstContainer is true for the container that is the app by convention.
func (w *workload) isFirstContainer(name string) bool {
	return len(w.Pod.Spec.Containers) > 0 && w.Pod.Spec.Containers[0].Name == name
}

func (a *adviser) hasAutoscaler(w *workload) bool {
	return slices.ContainsFunc(a.release.Autoscalers, func(s *render.Autoscaler) bool { return s.Target == w.Workload })
}

func (a *adviser) mayScaleToZero(w *workload) bool {
	return slices.ContainsFunc(a.release.Autoscalers, func(s *render.Autoscaler) bool { return s.Target == w.Workload && scalesToZero(s) })
}

// isScaledElsewhere reports whether an autoscaler outside the release seems to set the replicas. The release then
// either leaves the count out while several run, or renders one that is passed on most days.
func (a *adviser) isScaledElsewhere(w *workload) bool {
	if w.past == nil || !w.sharesLoad() || a.hasAutoscaler(w) || len(w.Pod.Spec.Containers) == 0 {
		return false
	}
	main := containerIn(a.seen, w.ObjectID, w.Pod.Spec.Containers[0].Name)
	if main == nil {
		return false
	}
	counts := stats.Blocks(main.Running, int(countBlock/a.past.Step), func(pods []float32) float64 { return math.Round(stats.Median(pods)) })
	if w.Replicas == nil && stats.Median(counts) > 1 {
		return true
	}
	rendered := 1.0
	if w.Replicas != nil {
		rendered = float64(*w.Replicas)
	}
	days := stats.Blocks(counts, int(day/countBlock), func(counts []float32) float64 {
		if sorted := stats.Sorted(counts); sorted.Quantile(1) > max(rendered, sorted.Quantile(0.25)) {
			return 1
		}
		return 0
	})
	return stats.Sum(days) >= 3 && stats.Mean(days) >= 0.5
}

// unseenAutoscaler keeps the requests, of which its target may be a share. Lower ones would send it to its maximum.
func (m *member) unseenAutoscaler() []blindSpot {
	if !m.workload.scaledElsewhere || m.role == render.Init {
		return nil
	}
	return []blindSpot{{
		kind: "unseen-autoscaler", confidence: Medium, keeps: []size.Field{size.CPURequest, size.MemoryRequest},
		what: "what sets its replicas: the release does not, so an autoscaler outside it may", reason: "an autoscaler outside the release may steer by it",
		remedy: "Put that autoscaler in the release, or else the number of replicas.",
	}}
}
