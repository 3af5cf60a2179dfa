package hpa

import (
	"fmt"
	"math"
	"slices"

	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// Profile says how much doubt about the coming days is paid for.
type Profile struct {
	// Settings must hold the history with its demand multiplied by stress, with no more than budget of it overloaded.
	stress, budget float64
	// highestTarget leaves room for the tolerance, within which the controller does not act.
	highestTarget int
}

// The profiles.
var (
	Lean     = Profile{stress: 1.05, budget: 0.007, highestTarget: 90}
	Balanced = Profile{stress: 1.1, budget: 0.005, highestTarget: 85}
	Safe     = Profile{stress: 1.3, budget: 0.002, highestTarget: 75}
)

const (
	lowestTarget = 30
	targetStep   = 5
	// Current settings stay if they hold within keepBudget times the budget, at up to keepCost times the least cost.
	keepBudget = 1.25
	keepCost   = 1.1
	// Another pod size or target must be this much cheaper than the preferred one.
	worthAnEdit = 0.98
	// The maximum must hold surge times the highest demand at the target. Where
	// the other settings stay, one that holds tightSurge times it stays too.
	surge      = 1.5
	tightSurge = 1.1
	// Full scale may grow this much before the maximum is lowered.
	fullScaleGrowth = 1.25
)

// Problem is what may be chosen.
type Problem struct {
	Load    Load
	Profile Profile
	// GiBPrice is in cores.
	GiBPrice float64
	// Current is what stays if it is near enough to the best; nil if it cannot stay.
	Current *Settings
	// Pods are the current autoscaler with each pod size on offer, the preferred ones first.
	// The first of their metrics is the CPU metric whose target is chosen.
	Pods []Settings
	// FixedTarget, FixedMin and FixedMax keep those settings as they are in Pods.
	FixedTarget, FixedMin, FixedMax bool
	// LeastMin is the lowest minimum on offer.
	LeastMin int
	// HighestTarget replaces the profile's, if it is lower and not zero.
	HighestTarget int
	// FullScale is the cores that the current maximum reserves. Larger pods get a lower maximum, so
	// that this does not multiply. Zero is no bound.
	FullScale float64
	// Bursty says that the peaks are over before pods can start. The maximum need then hold them only within
	// the pods' requests, and not at a low target.
	Bursty bool
	// MostWork is the most CPU that a pod may be meant to use. Zero is no bound.
	MostWork float64
}

// Solution is the chosen settings.
type Solution struct {
	Settings
	// Pod is the index of the chosen pod size, or -1 if the current settings stay, but perhaps for their maximum.
	Pod int
	// Holds is false if nothing on offer holds the load.
	Holds bool
}

// Target is the utilization target of the first metric.
func (s Settings) Target() int { return s.Metrics[0].Utilization }

// Cost is what the pods reserve on average, in cores.
func (s Settings) Cost(outcome Outcome, gibPrice float64) float64 {
	return outcome.MeanPods * (s.Cores + gibPrice*s.GiB)
}

// Criterion completes "the cheapest that".
func (p Profile) Criterion() string {
	return fmt.Sprintf("is overloaded under %g%% of the time at %g × the demand", 100*p.budget, p.stress)
}

// allowance is how many steps of a load may be overloaded. The best of many settings was partly lucky,
// and more so on a short history, so the budget is cut by one and a half standard errors.
func (p Profile) allowance(load Load) int {
	steps := p.budget * float64(stats.Count(load.Demand))
	return int(max(0, steps-1.5*math.Sqrt(steps)))
}

// Keeps reports whether settings fared well enough on the history to be left as they are.
func (p Profile) Keeps(outcome Outcome) bool { return outcome.OverloadedShare() <= keepBudget*p.budget }

type tuner struct {
	Problem
	stressed trial
	// peak is the highest usage of the tuned metric, and peakDemand that of the whole pod.
	peak, peakDemand float64
}

type candidate struct {
	Solution
	cost float64
}

// Tune returns the cheapest settings that hold the load with room for days that it has not seen.
func Tune(problem Problem) Solution {
	if problem.HighestTarget > 0 {
		problem.Profile.highestTarget = min(problem.Profile.highestTarget, problem.HighestTarget)
	}
	t := tuner{
		Problem:  problem,
		stressed: trial{load: problem.Load, scale: problem.Profile.stress, giveUp: problem.Profile.allowance(problem.Load)},
		peak:     stats.Max(problem.Pods[0].Metrics[0].Usage), peakDemand: stats.Max(problem.Load.Demand),
	}
	best := candidate{cost: math.Inf(1)}
	for pod := range t.Pods {
		if found := t.search(pod, best.cost); found.cost < worthAnEdit*best.cost {
			best = found
		}
	}
	if !best.Holds {
		return t.leastOverloaded()
	}
	if current, ok := t.nearEnough(best.Settings); ok {
		return Solution{Settings: current, Pod: -1, Holds: true}
	}
	return t.withFewerEdits(best)
}

// withFewerEdits keeps the current target, and then the current minimum, where a change gains next to
// nothing. So a minimum that never binds stays: it is there for a day that the history does not hold.
func (t *tuner) withFewerEdits(best candidate) Solution {
	pod := t.Pods[best.Pod]
	try := func(target, minimum int) {
		settings := t.with(pod, target, minimum)
		if outcome := t.stressed.run(settings); outcome.Overloaded <= t.stressed.giveUp && worthAnEdit*settings.Cost(outcome, t.GiBPrice) <= best.cost {
			best.Settings = settings
		}
	}
	if pod.Target() != best.Target() && pod.Target() <= t.Profile.highestTarget {
		try(pod.Target(), best.Min)
	}
	if pod.Min != best.Min && pod.Min >= t.LeastMin {
		try(best.Target(), pod.Min)
	}
	return best.Solution
}

// search walks the edge between what holds and what does not: a higher target needs a minimum at least as high.
func (t *tuner) search(pod int, toBeat float64) candidate {
	best := candidate{cost: math.Inf(1)}
	minimums := t.minimums(t.Pods[pod])
	for _, target := range t.targets(t.Pods[pod]) {
		for ; len(minimums) > 0; minimums = minimums[1:] {
			settings := t.with(t.Pods[pod], target, minimums[0])
			if settings.Cost(Outcome{MeanPods: float64(settings.Min)}, t.GiBPrice) >= min(toBeat, best.cost) {
				return best
			}
			if outcome := t.stressed.run(settings); outcome.Overloaded <= t.stressed.giveUp {
				if cost := settings.Cost(outcome, t.GiBPrice); cost < best.cost {
					best = candidate{Solution{Settings: settings, Pod: pod, Holds: true}, cost}
				}
				break
			}
		}
	}
	return best
}

// oversized reports whether filling a pod would give it more than MostWork to do. Such a pod gets no
// higher target and no lower minimum: one filled part of the way would be filled further on each run.
func (t *tuner) oversized(pod Settings) bool {
	return t.MostWork > 0 && pod.usable()*float64(t.Profile.highestTarget)/100 > t.MostWork
}

func (t *tuner) targets(pod Settings) []int {
	current := pod.Target()
	if t.FixedTarget || current == 0 {
		return []int{current}
	}
	var targets []int
	for next := lowestTarget; next < max(lowestTarget, t.Profile.highestTarget)+targetStep; next += targetStep {
		if target := min(next, t.Profile.highestTarget); target <= current || !t.oversized(pod) {
			targets = append(targets, target)
		}
	}
	if len(targets) == 0 {
		return []int{current}
	}
	return targets
}

// minimums rise by about a seventh, up to the count that holds the highest demand without scaling.
func (t *tuner) minimums(pod Settings) []int {
	if t.FixedMin {
		return []int{pod.Min}
	}
	highest := math.Ceil(t.peakDemand * t.Profile.stress / pod.usable())
	if t.FixedMax {
		highest = min(highest, float64(pod.Max))
	}
	minimums := []int{t.LeastMin}
	if t.oversized(pod) {
		minimums[0] = max(t.LeastMin, pod.Min)
	}
	for count := minimums[0]; float64(count) < min(highest, math.MaxInt16); {
		count = min(count+max(1, count/7), int(highest))
		minimums = append(minimums, count)
	}
	return minimums
}

// with returns a pod's settings with that target and minimum, and a maximum that leaves room for a surge.
func (t *tuner) with(pod Settings, target, minimum int) Settings {
	pod.Metrics = slices.Clone(pod.Metrics)
	pod.Metrics[0].Utilization = target
	pod.Min = minimum
	if !t.FixedMax && t.FullScale > 0 && float64(pod.Max)*pod.Cores > fullScaleGrowth*t.FullScale {
		pod.Max = max(int(math.Ceil(t.FullScale/pod.Cores)), minimum+1)
	}
	return t.withRoom(pod, surge)
}

// withRoom raises a maximum that cannot hold the least multiple of the highest demand.
func (t *tuner) withRoom(settings Settings, least float64) Settings {
	if !t.FixedMax && settings.Max < max(settings.Min, t.podsFor(settings, least)) {
		settings.Max = max(settings.Min, t.podsFor(settings, surge))
	}
	return settings
}

// podsFor is how many pods hold a multiple of the highest demand at the target.
func (t *tuner) podsFor(settings Settings, multiple float64) int {
	perPod := settings.Metrics[0].AtTarget()
	if t.Bursty {
		perPod = max(perPod, settings.Metrics[0].Request)
	}
	if perPod <= 0 {
		return 0
	}
	return int(min(math.Ceil(multiple*t.peak/perPod), math.MaxInt16))
}

// SizedForSurge reports whether the maximum is no more than a surge needs.
func (s Settings) SizedForSurge() bool {
	return s.Max <= (&tuner{peak: stats.Max(s.Metrics[0].Usage)}).podsFor(s, surge)
}

// nearEnough returns the current settings, with a higher maximum if they need one, if the best is not worth a change.
func (t *tuner) nearEnough(best Settings) (Settings, bool) {
	if t.Current == nil {
		return Settings{}, false
	}
	current := t.withRoom(*t.Current, tightSurge)
	plain := trial{load: t.Load, scale: 1, giveUp: math.MaxInt}
	outcome := plain.run(current)
	return current, t.Profile.Keeps(outcome) && current.Cost(outcome, t.GiBPrice) <= keepCost*best.Cost(plain.run(best), t.GiBPrice)
}

// leastOverloaded is the answer where the settings that cannot change let nothing hold.
func (t *tuner) leastOverloaded() Solution {
	plain := trial{load: t.Load, scale: 1, giveUp: math.MaxInt}
	best, least := Solution{}, math.Inf(1)
	consider := func(settings Settings, pod int) {
		// Only a clear gain is worth a change.
		if share := plain.run(settings).OverloadedShare(); share < 0.8*least && least > t.Profile.budget {
			best, least = Solution{Settings: settings, Pod: pod, Holds: share <= 0.01}, share
		}
	}
	if t.Current != nil {
		consider(t.withRoom(*t.Current, tightSurge), -1)
	}
	for pod, settings := range t.Pods {
		for _, target := range slices.Backward(t.targets(settings)) {
			consider(t.with(settings, target, settings.Min), pod)
		}
	}
	return best
}
