package recommend_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

// warmingCluster runs a program whose new pods burn 1.5 cores for two minutes, and are ready after the
// first. The autoscaler sees the second.
func warmingCluster(release *render.Release, demand history.Series) (past *history.History, overloaded float64) {
	const burn = 1.5
	spec, request := release.Autoscalers[0].Spec, release.Workloads[0].Containers[0].Resources.Requests.Cpu().AsApproximateFloat64()
	target := float64(*spec.Metrics[0].Resource.Target.AverageUtilization) / 100
	bounded := func(pods float64) float64 {
		return min(max(pods, float64(*spec.MinReplicas)), float64(spec.MaxReplicas))
	}
	pods, warmup := bounded(math.Ceil(float64(demand[0])/request/target)), level(0)
	var asked []float64
	var warming float64
	replicas := series(func(minute int) float64 {
		ready, desired := pods, pods
		if float64(demand[minute]) > ready*request {
			overloaded += 1.0 / minutes
		}
		if ratio := (float64(demand[minute]) + burn*warming) / (ready * request * target); math.Abs(ratio-1) > 0.1 {
			desired = math.Ceil(ratio * ready)
		}
		asked = append(asked, desired)
		pods = bounded(slices.Max(asked[max(0, minute-4):]))
		added := max(0, pods-ready)
		warmup[minute], warming = float32(burn*(warming+added)), added
		return ready
	})
	app := spread("app", series(func(minute int) float64 { return float64(demand[minute] + warmup[minute]) }), replicas, 200)
	app.CPUWarmup, app.WarmupWork, app.StartupCPU = warmup, 120*burn, burn
	app.CPUSettled = spread("app", demand, replicas, 200).CPUBusiest
	past = webUsed(app)
	past.Workloads[0].StartupDelay = time.Minute
	return past, overloaded
}

func TestAdviceForAProgramThatWarmsUpSettles(t *testing.T) {
	for _, values := range []string{scaledValues("1", 60, 3, 30), scaledValues("250m", 80, 2, 60), scaledValues("4", 40, 2, 10)} {
		var patches []string
		for round := range uint64(6) {
			chart := load(t, values, scaledWeb(cpuMetric))
			past, overloaded := warmingCluster(chart.Render(), daily(4, 0.05, round))
			report := advise(t, chart, past, recommend.Options{})
			if len(report.Patch) > 0 {
				patches, values = append(patches, fmt.Sprint(round, report.Patch)), applied(t, values, report)
			}
			if round > 0 && overloaded > 0.01 || round > 1 && len(report.Patch) > 0 {
				t.Errorf("round %d is overloaded %.1f%% of the time, after %q", round, 100*overloaded, patches)
			}
		}
		t.Log(patches)
	}
}
