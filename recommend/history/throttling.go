package history

import (
	"cmp"
	"context"
	"slices"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
)

// readThrottling divides two rates over the same samples, so the ways in which servers extrapolate cancel out.
func (r *reader) readThrottling(ctx context.Context, s span) error {
	step := r.whole(5 * minute)
	// The range reaches back to the last sample before each step, and always holds two.
	reach := max(step+int64(r.sparsest), int64(2.2*r.sparsest))
	rates := func(metric string) ([]promapi.Series, error) {
		of := r.containers()
		return r.coarse(ctx, of, of.byContainer("rate("+of.over(metric, reach)+")"), s, step)
	}
	periods, err := rates("container_cpu_cfs_periods_total")
	if len(periods) == 0 {
		return err
	}
	throttled, err := rates("container_cpu_cfs_throttled_periods_total")
	if err != nil {
		return err
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	from, to := r.bounds(s)
	throttledSums := r.sumByContainer(throttled)
	for container, periodSums := range r.sumByContainer(periods) {
		for end, all := range periodSums {
			share, found := throttledSums[container][end]
			if !found {
				continue // cAdvisor gives both counters or neither, so this one was dropped
			}
			if all > 0 {
				share = min(1, share/all)
			}
			first, last := r.bounds(span{end - step, end})
			r.raiseWhileRunning(container, &container.Throttled, max(first, from), min(last, to), share)
		}
	}
	return nil
}

// sumByContainer adds up the replicas of each container, by time.
func (r *reader) sumByContainer(answer []promapi.Series) map[*containerUsage]map[int64]float64 {
	slices.SortFunc(answer, func(a, b promapi.Series) int { return cmp.Compare(a.Labels["pod"], b.Labels["pod"]) })
	sums := map[*containerUsage]map[int64]float64{}
	for _, series := range answer {
		replica := r.replicaOf(series.Labels)
		if replica == nil {
			continue
		}
		if sums[replica.container] == nil {
			sums[replica.container] = map[int64]float64{}
		}
		byTime := sums[replica.container]
		for _, sample := range series.Samples {
			byTime[int64(sample.Time)] += sample.Value
		}
	}
	return sums
}

// raiseWhileRunning is raise for the slots in which the container had usage.
func (g grid) raiseWhileRunning(c *containerUsage, series *Series, from, to int, value float64) {
	for slot := from; slot < to; slot++ {
		if (*series == nil || !((*series)[slot] >= float32(value))) && c.ranIn(slot) {
			g.raise(series, slot, slot+1, value)
		}
	}
}
