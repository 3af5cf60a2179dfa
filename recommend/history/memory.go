package history

import (
	"context"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
)

// readMemory keeps the highest sample of each slot. Taking the highest also makes duplicate scrapes,
// and a stopped instance beside its successor, harmless.
func (r *reader) readMemory(ctx context.Context, s span) error {
	answer, err := r.memorySamples(ctx, r.widen(s))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, series := range answer {
		if replica := r.replicaOf(series.Labels); replica != nil {
			replica.ran(series.Samples[0].Time, series.Samples[len(series.Samples)-1].Time)
			r.raiseGauge(&replica.container.MemoryPeak, s, series.Samples)
			for _, sample := range series.Samples {
				if s.holds(sample.Time) {
					replica.sizes.add(float32(sample.Value), 1)
				}
			}
		}
	}
	return err
}

// memorySamples has the server find each slot's peak where a slot holds several samples.
func (r *reader) memorySamples(ctx context.Context, s span) ([]promapi.Series, error) {
	containers := r.containers()
	if r.densest > 0.6*float64(r.step) {
		return r.raw(ctx, containers, memoryMetric, s)
	}
	return r.coarse(ctx, containers, "max_over_time("+containers.over(memoryMetric, r.step)+")", s, r.step)
}

func (r *reader) readRSS(ctx context.Context, s span) error {
	return r.readMemoryPart(ctx, s, rssMetric, func(c *containerUsage) *Series { return &c.MemoryRSS })
}

func (r *reader) readCache(ctx context.Context, s span) error {
	return r.readMemoryPart(ctx, s, "container_memory_cache", func(c *containerUsage) *Series { return &c.MemoryCache })
}

// readMemoryPart takes coarse steps, since a part only says what the working set is made of.
func (r *reader) readMemoryPart(ctx context.Context, s span, metric string, field func(*containerUsage) *Series) error {
	of, step := r.containers(), r.whole(10*minute)
	answer, err := r.coarse(ctx, of, of.byContainer("max_over_time("+of.over(metric, step)+")"), s, step)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, series := range answer {
		if replica := r.replicaOf(series.Labels); replica != nil {
			r.raiseInSteps(replica, field(replica.container), series.Samples, s, step)
		}
	}
	return err
}

// capRSS keeps a step's highest RSS out of its slots with a smaller working set, so that an excluded peak leaves no trace.
func (c *Container) capRSS() {
	for slot := range min(len(c.MemoryRSS), len(c.MemoryPeak)) {
		c.MemoryRSS[slot] = min(c.MemoryRSS[slot], c.MemoryPeak[slot])
	}
}
