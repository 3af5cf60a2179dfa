package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
)

const (
	minutesPerDay        = int(day / loadStep)
	learnDays, laterDays = 8, 7
	// Each load is scaled to this mean, and each pod uses this much memory.
	meanCores, podBytes = 4, 200 * mebibyte
	mostOverloaded      = 0.01
)

// setup is an HPA on CPU and its pod.
type setup struct {
	cores, bytes        float64
	target, least, most int
	// bursty is set where the advice calls the load too bursty for an HPA.
	bursty bool
}

var untuned = setup{cores: 0.5, bytes: 256 * mebibyte, target: 70, least: 2, most: 200}

const autoscaler = `---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: %s}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}
  minReplicas: %d
  maxReplicas: %d
  metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: %d}}}]
`

// pods returns the ready pods of each minute. It is a plain model apart from the product's, so that
// the tuner is not its own judge. It acts once a minute, and a new pod is ready a minute later.
func (s setup) pods(load []float64) []float64 {
	bounded := func(count float64) float64 { return min(max(count, float64(s.least)), float64(s.most)) }
	pods := []float64{bounded(math.Ceil(100 * load[0] / s.cores / float64(s.target)))}
	asked := []float64{pods[0]}
	for minute, demand := range load {
		now := pods[minute]
		desired := now
		if ratio := math.Floor(100*demand/(now*s.cores)) / float64(s.target); ratio < 0.9 || ratio > 1.1 {
			desired = math.Ceil(ratio * now)
		}
		asked = append(asked, desired)
		pods = append(pods, bounded(min(slices.Max(asked[max(0, len(asked)-5):]), max(2*now, 4))))
	}
	return pods[:len(load)]
}

// outcome is the mean cost in cores, with a GiB at an eighth of a core, and the share of minutes overloaded.
func (s setup) outcome(load []float64) (cost, overloaded float64) {
	pods := s.pods(load)
	for minute, demand := range load {
		if demand > pods[minute]*s.cores {
			overloaded++
		}
	}
	return mean(pods) * (s.cores + s.bytes/gibibyte/8), overloaded / float64(len(load))
}

// hindsight is the cost of the cheapest target and minimum that hold a load, for the untuned pod; +Inf if none does.
func hindsight(load []float64) float64 {
	best, s := math.Inf(1), untuned
	for s.target = 30; s.target <= 90; s.target += 5 {
		for _, s.least = range []int{2, 4, 8, 12, 16} {
			if cost, overloaded := s.outcome(load); overloaded <= mostOverloaded {
				best = min(best, cost)
			}
		}
	}
	return best
}

// historyOf is what the untuned setup would have recorded of a load.
func historyOf(load []float64) history.Container {
	var c history.Container
	for minute, pods := range untuned.pods(load) {
		c.Running, c.MemoryPeak = append(c.Running, float32(pods)), append(c.MemoryPeak, podBytes)
		c.CPUTotal, c.CPUBusiest = append(c.CPUTotal, float32(load[minute])), append(c.CPUBusiest, float32(load[minute]/pods))
	}
	return c
}

func tune(past []history.Container, policy recommend.Policy) ([]setup, error) {
	report, err := advise(past, loadStep, policy, func(name string) string {
		resources := fmt.Sprintf("{requests: {cpu: %g, memory: %.0f}}", untuned.cores, untuned.bytes)
		return fmt.Sprintf(deployment, name, resources) + fmt.Sprintf(autoscaler, name, untuned.least, untuned.most, untuned.target)
	})
	if err != nil {
		return nil, err
	}
	setups := make([]setup, len(past))
	for i, row := range report.Autoscalers {
		scaling, requests := cmp.Or(row.Proposed, &row.Current), cmp.Or(report.Containers[i].Proposed, &report.Containers[i].Current).Requests
		setups[i] = setup{
			cores: requests.Cpu().AsApproximateFloat64(), bytes: requests.Memory().AsApproximateFloat64(),
			target: int(scaling.CPUUtilization), least: int(scaling.MinReplicas), most: int(scaling.MaxReplicas), bursty: row.TooBursty,
		}
	}
	return setups, nil
}

func scoreScaling(w io.Writer, source string, traces []trace, policy recommend.Policy) error {
	var past []history.Container
	var future [][]float64
	for _, t := range traces {
		load, split := known(t.columns[0]), learnDays*minutesPerDay
		if len(load) < split+minutesPerDay || !(mean(load[:split]) > 0) {
			return fmt.Errorf("%s/%s: a load trace needs %d days of one-minute samples above zero", source, t.name, learnDays+1)
		}
		scale := meanCores / mean(load[:split])
		for i := range load {
			load[i] *= scale
		}
		past, future = append(past, historyOf(load[:split])), append(future, load[split:min(len(load), split+laterDays*minutesPerDay)])
	}
	tuned, err := tune(past, policy)
	if err != nil {
		return err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %d load curves, tuned on %d days and replayed on the next %d\n\n", source, len(traces), learnDays, laterDays)
	printHeader(&text, "Curve", "Request", "Target", "Replicas", "Called bursty", "Cost", "Overloaded", "Untuned cost", "Untuned overloaded", "Cost in hindsight")
	var toUntuned, toHindsight []float64
	held, heldUntuned := 0, 0
	for i, s := range tuned {
		cost, overloaded := s.outcome(future[i])
		untunedCost, untunedOverloaded := untuned.outcome(future[i])
		held, heldUntuned, toUntuned = held+holds(overloaded), heldUntuned+holds(untunedOverloaded), append(toUntuned, cost/untunedCost)
		bestText := "none holds"
		if best := hindsight(future[i]); !math.IsInf(best, 1) {
			toHindsight, bestText = append(toHindsight, cost/best), fmt.Sprintf("%.1f", best)
		}
		printRow(&text, traces[i].name, fmt.Sprintf("%.0fm", 1000*s.cores), fmt.Sprint(s.target, "%"), fmt.Sprint(s.least, " to ", s.most),
			map[bool]string{true: "yes", false: "no"}[s.bursty],
			fmt.Sprintf("%.1f", cost), percent(overloaded), fmt.Sprintf("%.1f", untunedCost), percent(untunedOverloaded), bestText)
	}
	fmt.Fprintf(&text, "\n%d of %d curves hold (untuned: %d). Against untuned, the cost is %s.\n", held, len(tuned), heldUntuned, spread(toUntuned))
	if len(toHindsight) > 0 {
		fmt.Fprintf(&text, "Against hindsight, on the %d that it can hold, the cost is %s.\n", len(toHindsight), spread(toHindsight))
	}
	_, err = fmt.Fprintln(w, text.String())
	return err
}

func spread(ratios []float64) string {
	return fmt.Sprintf("%.2f times in the median, from %.2f to %.2f", median(ratios), slices.Min(ratios), slices.Max(ratios))
}

func holds(overloaded float64) int {
	if overloaded > mostOverloaded {
		return 0
	}
	return 1
}
