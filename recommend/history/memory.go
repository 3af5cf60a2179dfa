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
		}
	}
	return err
}

// memorySamples has the server find each slot's peak where a slot holds several samples.
func (r *reader) memorySamples(ctx context.Context, s span) ([]promapi.Series, error) {
	containers := r.ofTargets.with(containersOnly...)
	if r.densest > 0.6*float64(r.step) {
		return r.raw(ctx, memoryMetric, containers, s)
	}
	return r.coarse(ctx, "max_over_time("+containers.over(memoryMetric, r.step)+")", s, r.step)
}
