package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

const (
	hour  = 60 // in slots
	day   = 24 * hour
	slots = 14 * day
	mi    = 1 << 20
)

// start is a Thursday.
var start = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// shopHistory makes up two weeks of the chart, as installed with values-prod.yaml.
func shopHistory() *history.History {
	random := rand.New(rand.NewPCG(2026, 1))
	visits := shopVisits(random)
	return &history.History{
		Start: start, End: start.Add(slots * time.Minute), Step: time.Minute, Synthetic: true,
		Workloads: []history.Workload{web(random, visits), worker(random, visits), report(random)},
	}
}

// shopVisits is about 1 on a weekday evening. It has a lunch hour, busier weekends and one newsletter.
func shopVisits(random *rand.Rand) []float64 {
	bump := func(x, centre, width float64) float64 { return math.Exp(-math.Pow((x-centre)/width, 2)) }
	visits := make([]float64, slots)
	drift := 0.0
	for slot := range visits {
		clock := float64(slot%day) / hour
		level := 0.2 + 0.5*bump(clock, 12.5, 3.5) + 0.8*(bump(clock, 19.5, 2.5)+bump(clock, -4.5, 2.5))
		if weekday := timeOf(slot).Weekday(); weekday == time.Saturday || weekday == time.Sunday {
			level += 0.25 * bump(clock, 15, 4)
		}
		level += 0.6 * bump(float64(slot), 7*day+10*hour, 25)
		drift = 0.97*drift + 0.012*random.NormFloat64()
		visits[slot] = level * (1 + drift + 0.015*random.NormFloat64())
	}
	return visits
}

// web is oversized: it has several times the memory that it uses, and its HPA keeps its pods half idle.
func web(random *rand.Rand, visits []float64) history.Workload {
	const request, target, least, most = 0.5, 0.5, 3, 30
	c := newUsage("web", settings{cpuRequest: request, memoryRequest: 1024 * mi, memoryLimit: 1024 * mi})
	c.StartupCPU = 0.45
	workload := history.Workload{Target: targetOf("Deployment", "shop-web"), StartupDelay: 25 * time.Second}
	workload.HPAName = "shop-web"
	pods, desired := float64(least), make([]float64, 5)
	for slot, level := range visits {
		demand := 3 * level
		c.set(slot, pods, demand/pods, (235+60*level+4*random.Float64())*mi)
		workload.Replicas, workload.MaxReplicas = append(workload.Replicas, float32(pods)), append(workload.MaxReplicas, most)

		desired[slot%len(desired)] = pods
		if ratio := demand / (pods * request * target); math.Abs(ratio-1) > 0.1 {
			desired[slot%len(desired)] = math.Ceil(ratio * pods)
		}
		pods = min(max(slices.Max(desired), least), most)
	}
	workload.Containers = []history.Container{c.finish()}
	return workload
}

// worker is undersized: it is throttled in the daytime, and three imports run it out of memory.
func worker(random *rand.Rand, visits []float64) history.Workload {
	const cpuLimit, memoryLimit, importLength = 0.25, 384 * mi, 20
	c := newUsage("worker", settings{cpuRequest: 0.1, cpuLimit: cpuLimit, memoryRequest: 256 * mi, memoryLimit: memoryLimit})
	c.StartupCPU = 0.2
	kills := []int{2*day + 19*hour, 7*day + 10*hour + 30, 10*day + 20*hour}
	for slot, level := range visits {
		demand, memory := 0.04+0.28*level, (240+50*level+4*random.Float64())*mi
		for _, kill := range kills {
			if left := kill - slot; left > 0 && left <= importLength {
				memory += (memoryLimit - memory) * (1 - float64(left)/importLength)
			}
		}
		c.set(slot, 2, min(demand, 0.98*cpuLimit), memory)
		c.Throttled = append(c.Throttled, roundTo(min(max(1.2*(demand/cpuLimit-0.7), 0), 0.9), 1.0/32))
	}
	for _, kill := range kills {
		c.OOMKills = append(c.OOMKills, history.OOMKill{Time: timeOf(kill), Limit: memoryLimit})
	}
	return history.Workload{Target: targetOf("Deployment", "shop-worker"), StartupDelay: 5 * time.Second, Containers: []history.Container{c.finish()}}
}

// report runs for a quarter of an hour each night, in a fraction of what it reserves.
func report(random *rand.Rand) history.Workload {
	c := newUsage("report", settings{cpuRequest: 2, memoryRequest: 4096 * mi, memoryLimit: 4096 * mi})
	workload := history.Workload{Target: targetOf("CronJob", "shop-report")}
	for begin := 2 * hour; begin < slots; begin += day {
		workload.Runs++
		length, peak := 12+random.IntN(6), 620+120*random.Float64()
		for i := range length {
			c.set(begin+i, 1, 0.7+0.2*random.Float64(), peak*min(1, float64(i+1)/5)*mi)
		}
	}
	workload.Containers = []history.Container{c.finish()}
	return workload
}

func targetOf(kind, name string) history.Target {
	id := render.ObjectID{Kind: kind, Namespace: "default", Name: name}
	return history.Target{Workload: id, Controller: id}
}

func timeOf(slot int) time.Time { return start.Add(time.Duration(slot) * time.Minute) }
