package history

import (
	"maps"
	"slices"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

const (
	// A container counts as starting for startupLength, or until afterReady after its pod is ready if that is later.
	startupLength = 5 * minute
	afterReady    = 2 * minute
	slowStart     = startupLength - afterReady
	// warmupNoise is how far above its peers a starting replica may be by chance.
	warmupNoise = 1.2
)

// startingWork is the work of the replicas that were starting in a slot, and for how long they were not yet ready.
type startingWork struct {
	work
	unready float64
}

// startupRate is the highest rate in a series' first minutes. It is false if the instance did not start there.
func startupRate(samples []promapi.Sample, fromStart bool) (rate float64, started bool) {
	first := samples[0]
	for i := 1; i < len(samples) && samples[i-1].Time < first.Time+startupLength; i++ {
		if between, ok := rateBetween(samples[i-1], samples[i]); ok {
			rate = max(rate, between)
		}
	}
	// A series also begins after a gap and where retention ends, but then its counter is far along.
	return toMillionths(rate), rate > 0 && (fromStart || first.Value <= rate*startupLength)
}

// readyTime is when a container that began at start could serve.
func (p *pod) readyTime(start float64) float64 {
	if p.readyAfter > slowStart && start <= p.readyAt && p.readyAt <= start+longestStartup {
		return p.readyAt
	}
	return start + min(p.readyAfter, slowStart)
}

// addWarmup counts a replica's work in a slot as that of a starting replica or of a settled one.
func (g grid) addWarmup(replica *replica, slot int, w work, starts []float64) {
	c := replica.container
	if isBatch(replica.pod.workload.controller().Kind) {
		return
	}
	from, to := float64(g.start+int64(slot)*g.step), float64(g.start+int64(slot+1)*g.step)
	for _, start := range starts {
		if ready := replica.pod.readyTime(start); start < to && from < max(start+startupLength, ready+afterReady) {
			if c.starting == nil {
				c.starting = map[int]startingWork{}
			}
			sum := c.starting[slot]
			unready := min(w.seconds, max(0, ready-max(from, start)))
			c.starting[slot] = startingWork{work{sum.used + w.used, sum.seconds + w.seconds}, sum.unready + unready}
			return
		}
	}
	g.raise(&c.CPUSettled, slot, slot+1, w.used/w.seconds)
}

// finishWarmup takes what starting replicas used beyond a settled replica's load as the cost of starting.
func (g grid) finishWarmup(c *containerUsage) {
	step, total := float64(g.step), 0.0
	settledRate := func(slot int) (float64, bool) {
		running := float64(c.Running[slot]) - c.starting[slot].seconds/step
		return max(0, float64(c.CPUTotal[slot])-c.starting[slot].used/step) / running, running >= 0.5
	}
	for _, slot := range slices.Sorted(maps.Keys(c.starting)) {
		starting := c.starting[slot]
		rate, found := settledRate(slot)
		serving := starting.seconds - starting.unready
		// Where all start at once, their load is what they used once they had settled.
		for later := slot + 1; !found && later < g.slots() && int64(later-slot)*g.step <= g.whole(longestStartup); later++ {
			rate, found = settledRate(later)
			serving = starting.seconds
		}
		if load := rate * serving; found && starting.used > warmupNoise*load {
			g.raise(&c.CPUWarmup, slot, slot+1, (starting.used-load)/step)
			total += starting.used - load
		}
	}
	if c.CPUWarmup == nil {
		c.CPUSettled = nil
		return
	}
	for slot, running := range c.Running {
		if stats.Known(running) {
			g.raise(&c.CPUWarmup, slot, slot+1, 0)
		}
	}
	c.WarmupWork = float64(int64(1000*total/float64(max(1, len(c.startupRates))))) / 1000
}
