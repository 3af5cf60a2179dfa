package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// instanceLabels change when a container restarts. The other labels say who scraped it.
var instanceLabels = map[string]bool{"id": true, "name": true, "image": true}

// cpuSeries is the counter of one container instance, as one scraper saw it.
type cpuSeries struct {
	promapi.Series
	scraper string
}

// work is the CPU time that was used in a slot, and for how long the container ran in it.
type work struct{ used, seconds float64 }

// readCPU takes differences of raw counters, since servers disagree on rate() at restarts, for short
// Jobs and on sparse scrapes.
func (r *reader) readCPU(ctx context.Context, s span) error {
	answer, err := r.raw(ctx, r.containers(), cpuMetric, r.widen(s))
	if err != nil {
		return err
	}
	all := cpuSeriesOf(answer)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var replicas []*replica
	byReplica := map[*replica][]cpuSeries{}
	for _, series := range all {
		if replica := r.replicaOf(series.Labels); replica != nil {
			if byReplica[replica] == nil {
				replicas = append(replicas, replica)
			}
			byReplica[replica] = append(byReplica[replica], series)
		}
	}
	from, to := r.bounds(s)
	best, scraped := make([]work, to-from), make([]work, to-from)
	for _, replica := range replicas {
		if err := r.refuseDuplicatePod(byReplica[replica]); err != nil {
			return err
		}
		r.addReplica(replica, byReplica[replica], s, best, scraped)
	}
	return nil
}

// cpuSeriesOf sorts an answer by scraper, and then by time.
func cpuSeriesOf(answer []promapi.Series) []cpuSeries {
	answer = addProcessors(answer)
	all := make([]cpuSeries, len(answer))
	for i, series := range answer {
		all[i] = cpuSeries{series, scraperOf(series.Labels)}
		if instanceID(series.Labels) == "" {
			all[i].Samples = withoutStopped(series.Samples)
		}
	}
	// A fixed order gives the same sums on every run.
	slices.SortFunc(all, func(a, b cpuSeries) int {
		return cmp.Or(cmp.Compare(a.scraper, b.scraper), cmp.Compare(a.Samples[0].Time, b.Samples[0].Time))
	})
	return all
}

// addProcessors sums a counter that cAdvisor gives for each processor, as it does under cgroup v1 with percpu metrics on.
func addProcessors(answer []promapi.Series) []promapi.Series {
	var whole []promapi.Series
	byInstance := map[string]int{}
	for _, series := range answer {
		if !strings.HasPrefix(series.Labels["cpu"], "cpu") {
			whole = append(whole, series)
			continue
		}
		series.Labels["cpu"] = "all"
		key := scraperOf(series.Labels) + instanceID(series.Labels)
		if i, found := byInstance[key]; found {
			whole[i].Samples = addSamples(whole[i].Samples, series.Samples)
		} else {
			byInstance[key], whole = len(whole), append(whole, series)
		}
	}
	return whole
}

// addSamples adds the values of equal times. A processor has no series until it has been used.
func addSamples(a, b []promapi.Sample) []promapi.Sample {
	sum := make([]promapi.Sample, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].Time < b[0].Time:
			sum, a = append(sum, a[0]), a[1:]
		case a[0].Time > b[0].Time:
			sum, b = append(sum, b[0]), b[1:]
		default:
			sum, a, b = append(sum, promapi.Sample{Time: a[0].Time, Value: a[0].Value + b[0].Value}), a[1:], b[1:]
		}
	}
	return append(append(sum, a...), b...)
}

// withoutStopped is for a store that drops the labels which tell instances apart. There a stopped instance, for
// as long as cAdvisor lists it, takes turns with its successor, and each turn would count its whole life again.
func withoutStopped(samples []promapi.Sample) []promapi.Sample {
	kept, stopped := samples[:1], promapi.Sample{Value: -1}
	for _, sample := range samples[1:] {
		if sample.Value == stopped.Value && sample.Time-stopped.Time <= longestGap {
			continue
		}
		if last := kept[len(kept)-1]; sample.Value < last.Value {
			stopped = last
		}
		kept = append(kept, sample)
	}
	return kept
}

func scraperOf(labels map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		if !instanceLabels[name] {
			text.WriteString(name + "\x00" + labels[name] + "\x00")
		}
	}
	return text.String()
}

// addReplica adds up a replica's instances for each scraper, and keeps in each slot the scraper that
// saw most of it. best and scraped are the slots of s, empty before and after.
func (r *reader) addReplica(replica *replica, all []cpuSeries, s span, best, scraped []work) {
	from, to := len(best), 0 // the slots that were touched
	var starts []float64
	for i, series := range all {
		r.noteInterval(series.Samples)
		samples, fromStart := withStart(retime(series.Samples), replica.starts[series.Labels["id"]])
		first, last := samples[0].Time, samples[len(samples)-1].Time
		if rate, started := startupRate(samples, fromStart); started {
			starts = append(starts, first)
			if s.holds(first) {
				replica.container.startupRates = append(replica.container.startupRates, rate)
			}
		} else if start := replica.starts[series.Labels["id"]]; start > 0 && start < first {
			starts = append(starts, start) // a slow start reaches into the next slice
		}
		replica.ran(first, last)
		replica.noteInstance(series.Labels, samples, s)
		from = min(from, max(0, int((first-float64(s.start))/float64(r.step))))
		to = max(to, min(len(best), int((last-float64(s.start))/float64(r.step))+1))
		r.spread(samples, s, scraped)
		if i+1 < len(all) && all[i+1].scraper == series.scraper {
			continue
		}
		for slot := from; slot < to; slot++ {
			// A stopped instance can linger beside its successor, using nothing.
			seen := work{scraped[slot].used, min(scraped[slot].seconds, float64(r.step))}
			if seen.seconds > best[slot].seconds+0.001 || best[slot].used == 0 && seen.used > 0 {
				best[slot] = seen
			}
			scraped[slot] = work{}
		}
	}
	offset, _ := r.bounds(s)
	for slot := from; slot < to; slot++ {
		if best[slot].seconds > 0 {
			r.addWork(replica, offset+slot, best[slot])
			r.addWarmup(replica, offset+slot, best[slot], starts)
		}
		best[slot] = work{}
	}
}

// withStart puts the counter's zero before its first sample. Without that, a Job that was scraped
// once has no rate, and a burst at start-up is missed.
func withStart(samples []promapi.Sample, start float64) (all []promapi.Sample, fromStart bool) {
	const tooShort = 5 // start times are whole seconds
	age := samples[0].Time - start
	if age < tooShort || age > longestGap {
		return samples, age >= 0 && age < tooShort
	}
	return append([]promapi.Sample{{Time: start}}, samples...), true
}

// rateBetween is false across a gap, and across a restart that reset the counter.
func rateBetween(a, b promapi.Sample) (float64, bool) {
	return (b.Value - a.Value) / (b.Time - a.Time), b.Time-a.Time <= longestGap && b.Value >= a.Value
}

// spread shares out the work between each two samples over the slots of s.
func (g grid) spread(samples []promapi.Sample, s span, slots []work) {
	start, step := float64(s.start), float64(g.step)
	for i := 1; i < len(samples); i++ {
		rate, ok := rateBetween(samples[i-1], samples[i])
		if !ok {
			continue
		}
		from, to := max(samples[i-1].Time-start, 0), samples[i].Time-start
		for slot := int(from / step); from < to && slot < len(slots); slot++ {
			next := min(to, float64(slot+1)*step)
			slots[slot].used += rate * (next - from)
			slots[slot].seconds += next - from
			from = next
		}
	}
}

func (g grid) addWork(replica *replica, slot int, w work) {
	c := replica.container
	if c.Running == nil {
		c.Running, c.CPUTotal, c.CPUBusiest = g.emptySeries(), g.emptySeries(), g.emptySeries()
	}
	if !stats.Known(c.Running[slot]) {
		c.Running[slot], c.CPUTotal[slot], c.CPUBusiest[slot] = 0, 0, 0
	}
	rate := float32(w.used / w.seconds)
	c.Running[slot] += float32(w.seconds / float64(g.step))
	c.CPUTotal[slot] += float32(w.used / float64(g.step))
	c.CPUBusiest[slot] = max(c.CPUBusiest[slot], rate)
	replica.rates.add(rate, w.seconds)
}

// noteInterval learns the scrape interval from the middle of a series' first gaps.
func (r *reader) noteInterval(samples []promapi.Sample) {
	var gaps []float64
	for i := 1; i < min(len(samples), 10); i++ {
		if gap := samples[i].Time - samples[i-1].Time; gap <= longestGap {
			gaps = append(gaps, gap)
		}
	}
	if interval := median(gaps); interval > 0 {
		r.densest, r.sparsest = min(cmp.Or(r.densest, interval), interval), max(r.sparsest, interval)
	}
}
