package recommend

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

const (
	// A daily cycle is strong where the busiest hour has this many times the demand of the quietest.
	strongCycle = 2
	// leastSaving is the share of the cost that makes an autoscaler worth a mention.
	leastSaving = 0.15
)

// autoscalerSaving says what an HPA would save a Deployment with fixed replicas and a strong daily cycle, or returns "".
func (a *adviser) autoscalerSaving(w *workload) string {
	pod := slices.DeleteFunc(slices.Clone(w.members), func(m *member) bool { return m.role == render.Init || !m.input.Usage.Enough() })
	if w.scaler != nil || w.scaledElsewhere || w.Kind != "Deployment" || len(pod) == 0 || pod[0].input.Usage.Span < 2*day {
		return ""
	}
	replicas := int(math.Round(stats.Median(pod[0].past.Running)))
	demand := cpuOf(pod)
	if replicas < 3 || !hasDailyCycle(demand, a.past.Step) {
		return ""
	}
	offer := hpa.Settings{Max: replicas}
	for _, m := range pod {
		offer.Cores += m.advice.CPURequest.Amount
		offer.GiB += m.advice.MemoryRequest.Amount / size.GiB
	}
	if offer.Cores == 0 {
		return ""
	}
	offer.Metrics = []hpa.Metric{{Usage: demand, Warmup: 1, Request: offer.Cores, Utilization: 100}}
	load, policy := a.loadOf(pod), pod[0].override
	best := hpa.Tune(hpa.Problem{
		Load: load, Profile: hpaProfiles[policy.Profile], GiBPrice: a.policy.GiBPrice, Pods: []hpa.Settings{offer},
		LeastMin: max(2, int(policy.MinReplicas)), HighestTarget: int(policy.MaxTarget),
	})
	saved := float64(replicas) - hpa.Replay(load, best.Settings).MeanPods
	if !best.Holds || saved < leastSaving*float64(replicas) {
		return ""
	}
	return fmt.Sprintf("Its load has a strong daily cycle. In place of %d fixed replicas, an HPA of %d to %d at %d%% CPU would reserve %.0f%% less: %.1f cores and %.1f GiB.",
		replicas, best.Min, best.Max, best.Target(), 100*saved/float64(replicas), saved*offer.Cores, saved*offer.GiB)
}

// hasDailyCycle compares the hours of the day, each by its median over the days.
func hasDailyCycle(demand []float32, step time.Duration) bool {
	var byHour [24][]float32
	for hour, mean := range stats.Blocks(demand, int(time.Hour/step), stats.Mean) {
		byHour[hour%24] = append(byHour[hour%24], mean)
	}
	quietest, busiest := math.Inf(1), 0.0
	for _, days := range byHour {
		quietest, busiest = min(quietest, stats.Median(days)), max(busiest, stats.Median(days))
	}
	return busiest > strongCycle*quietest
}
