package hpa

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

// dailyLoad swings between 2 and 6 cores, with noise from minute to minute.
func dailyLoad(seed uint64, noise float64) Load {
	random := rand.New(rand.NewPCG(seed, 0))
	load := Load{Step: time.Minute, Demand: make([]float32, 3*1440)}
	for minute := range load.Demand {
		load.Demand[minute] = float32((4 + 2*math.Sin(2*math.Pi*float64(minute)/1440)) * math.Exp(noise*random.NormFloat64()))
	}
	return load
}

func pod(load Load, cores float64) Settings {
	return Settings{Min: 2, Max: 100, Cores: cores, GiB: 0.25, Metrics: []Metric{{Usage: load.Demand, Request: cores, Utilization: 50}}}
}

func problem(load Load, pods ...Settings) Problem {
	return Problem{Load: load, Profile: Balanced, GiBPrice: 0.125, Pods: pods, LeastMin: 2}
}

func TestTunedSettingsHoldOnOtherDays(t *testing.T) {
	lastCost := 0.0
	for _, noise := range []float64{0, 0.1, 0.3} {
		load, later := dailyLoad(1, noise), dailyLoad(2, noise)
		tuned := Tune(problem(load, pod(load, 0.5))).Settings
		tuned.Metrics[0].Usage = later.Demand
		outcome := Replay(later, tuned)
		cost := tuned.Cost(outcome, 0.125)
		if outcome.OverloadedShare() > 0.01 || cost <= lastCost {
			t.Errorf("noise %g: overloaded %.3f at a cost of %.1f, after %.1f for less noise", noise, outcome.OverloadedShare(), cost, lastCost)
		}
		lastCost = cost
	}
}

func TestSearchFindsWhatTryingEverythingFinds(t *testing.T) {
	load := dailyLoad(3, 0.2)
	offer := pod(load, 1)
	stressed := trial{load: load, scale: Balanced.stress, giveUp: math.MaxInt}
	least := math.Inf(1)
	for target := lowestTarget; target <= Balanced.highestTarget; target += targetStep {
		for offer.Min = 2; offer.Min <= 12; offer.Min++ {
			offer.Metrics[0].Utilization = target
			if outcome := stressed.run(offer); outcome.Overloaded <= Balanced.allowance(load) {
				least = min(least, offer.Cost(outcome, 0.125))
			}
		}
	}
	found := Tune(problem(load, pod(load, 1)))
	if cost := found.Cost(stressed.run(found.Settings), 0.125); cost > 1.001*least {
		t.Errorf("found a cost of %.3f, but %.3f is possible", cost, least)
	}
}

func TestDearMemoryFavoursLargePods(t *testing.T) {
	load := dailyLoad(1, 0)
	for price, want := range map[float64]int{0.001: 1, 2: 0} {
		p := problem(load, pod(load, 2), pod(load, 0.25))
		if p.GiBPrice = price; Tune(p).Pod != want {
			t.Errorf("at %g cores a GiB, it does not choose pod %d", price, want)
		}
	}
}

func TestTheMaximumRisesForASurgeAndNeverFalls(t *testing.T) {
	load := dailyLoad(1, 0)
	for current, want := range map[int]int{4: 22, 100: 100} { // 1.5 × 6 cores at 85% of 500m
		offer := pod(load, 0.5)
		offer.Max = current
		if got := Tune(problem(load, offer)).Max; got != want {
			t.Errorf("a maximum of %d becomes %d, want %d", current, got, want)
		}
	}
}

func TestAnOversizedPodIsNotFilledFurther(t *testing.T) {
	load := dailyLoad(1, 0)
	offer := pod(load, 4)
	offer.Min = 6
	p := problem(load, offer)
	p.MostWork = 1.25
	if got := Tune(p); got.Target() > 50 || got.Min < 6 {
		t.Errorf("got a target of %d and a minimum of %d", got.Target(), got.Min)
	}
}

func TestWhereNothingHoldsItSaysSo(t *testing.T) {
	load := dailyLoad(1, 0)
	offer := pod(load, 0.5)
	offer.Max = 6
	p := problem(load, offer)
	p.FixedMax, p.Current = true, &offer
	if got := Tune(p); got.Holds || got.Pod != -1 || got.Max != 6 {
		t.Errorf("holds is %t, the pod %d and the maximum %d", got.Holds, got.Pod, got.Max)
	}
}
