package history

import (
	"math"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// settingStep is how often requests and limits are read.
const settingStep = 30 * minute

func (p *replica) noteSetting(series *Series, last promapi.Sample) {
	if p.settings == nil {
		p.settings = map[*Series]promapi.Sample{}
	}
	if last.Time > p.settings[series].Time {
		p.settings[series] = last
	}
}

// resources gathers a container's four settings, as exactly as a series holds them.
func (c *Container) resources(value func(*Series) float32) Resources {
	cores := func(series *Series) float64 { return math.Round(float64(value(series))*1000) / 1000 }
	return Resources{cores(&c.CPURequest), cores(&c.CPULimit), float64(value(&c.MemoryRequest)), float64(value(&c.MemoryLimit))}
}

func (c *Container) resourcesIn(slot int) Resources {
	return c.resources(func(series *Series) float32 {
		if *series == nil || !stats.Known((*series)[slot]) {
			return 0
		}
		return (*series)[slot]
	})
}

// lastResources leaves out a setting that only an earlier pod of the same name had.
func (p *replica) lastResources() Resources {
	last := 0.0
	for _, sample := range p.settings {
		last = max(last, sample.Time)
	}
	return p.container.resources(func(series *Series) float32 {
		if p.settings[series].Time < last {
			return 0
		}
		return float32(p.settings[series].Value)
	})
}

// newestReplica is the one that began last among those that ran last.
func (r *reader) newestReplica(c *containerUsage) (newest *replica) {
	last := 0.0
	for _, replica := range c.replicas {
		last = max(last, replica.last)
	}
	for _, replica := range c.replicas {
		// A pod with no settings is known to have none only if the store has them for others.
		isKnown := len(replica.settings) > 0 || r.hasSettings && replica.restarts.hasCounter
		if isKnown && replica.last >= last-r.sparsest-float64(r.step) {
			newest = replica
		}
	}
	return newest
}

func (r *reader) ranOf(c *containerUsage) *Ran {
	newest := r.newestReplica(c)
	if newest == nil {
		return nil
	}
	ran := &Ran{Resources: newest.lastResources(), Replicas: r.replicasAtEnd(c), Since: r.within(newest.first)}
	// changed is the last slot with other settings. Settings are read in coarse steps, so the old ones are taken from a step before it.
	changed := -1
	for slot := r.slots() - 1; slot >= 0 && (changed < 0 || int64(changed-slot)*r.step <= settingStep); slot-- {
		had := c.resourcesIn(slot)
		switch {
		case had == Resources{}:
		case had != ran.Resources:
			changed, ran.Before = max(changed, slot), &had
		case changed < 0:
			ran.Since = unixTime(r.start + int64(slot)*r.step)
		}
	}
	return ran
}

// replicasAtEnd looks at the last slot that every running replica's scrapes can have covered.
func (r *reader) replicasAtEnd(c *containerUsage) int {
	slot := max(0, r.slot(float64(r.end)-r.sparsest)-1)
	if c.Running == nil || !stats.Known(c.Running[slot]) {
		return 0
	}
	return int(math.Round(float64(c.Running[slot])))
}
