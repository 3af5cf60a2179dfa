package history

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
)

// oomRecord is the evidence of one container's kills. "OOMKilled" is a state that stays, not an
// event, so a kill is a restart in that state, or the state's first appearance.
type oomRecord struct {
	restarts []killEvent
	first    killEvent
}

type killEvent struct {
	time, limit float64
	// count is the restart count that it brought. Two kube-state-metrics replicas report the same one.
	count float64
}

// oomSamples are one container's samples, of all scrapers together.
type oomSamples struct{ restarts, lastKilled, killed, limits []promapi.Sample }

// replicaKey tells the pods of one name apart, as a StatefulSet has them.
type replicaKey struct {
	replica *replica
	uid     string
}

var oomKilled = matcher{"reason", "=", "OOMKilled"}

// readOOMKills finds the pods that were ever in that state, and then reads the raw samples of only those.
func (r *reader) readOOMKills(ctx context.Context, s span) error {
	for _, family := range containerFamilies {
		ever := func(metric string) string {
			return r.state.by("max", "max_over_time("+r.ofTargets(r.state).with(oomKilled).over(family+metric, s.seconds())+")", "namespace", "pod") + " > 0"
		}
		var pods []string
		query := ever("_status_last_terminated_reason") + " or " + ever("_status_terminated_reason")
		err := r.summary(ctx, r.state, query, s, func(labels map[string]string, _ float64) {
			if r.pods[podOf(labels)] != nil {
				pods = append(pods, labels["pod"])
			}
		})
		if err == nil && len(pods) > 0 {
			err = r.readKillsOf(ctx, family, r.state.with(r.namespaces, startingWith("pod", pods)), s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readKillsOf(ctx context.Context, family string, pods scope, s span) error {
	found := map[replicaKey]*oomSamples{}
	limits := func(o *oomSamples) *[]promapi.Sample { return &o.limits }
	for _, source := range []struct {
		metric string
		of     scope
		field  func(*oomSamples) *[]promapi.Sample
	}{
		{"_status_last_terminated_reason", pods.with(oomKilled), func(o *oomSamples) *[]promapi.Sample { return &o.lastKilled }},
		{"_status_terminated_reason", pods.with(oomKilled), func(o *oomSamples) *[]promapi.Sample { return &o.killed }},
		{"_status_restarts_total", pods, func(o *oomSamples) *[]promapi.Sample { return &o.restarts }},
		{"_resource_limits", pods.with(matcher{"resource", "=", "memory"}), limits},
		{"_resource_limits_memory_bytes", pods, limits},
	} {
		answer, err := r.raw(ctx, source.of, family+source.metric, r.widen(s))
		if err != nil {
			return err
		}
		r.mutex.Lock()
		for _, series := range answer {
			if key := (replicaKey{r.replicaOf(series.Labels), series.Labels["uid"]}); key.replica != nil {
				found[key] = cmp.Or(found[key], &oomSamples{})
				field := source.field(found[key])
				*field = append(*field, series.Samples...)
			}
		}
		r.mutex.Unlock()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for key, samples := range found {
		if key.replica.oom == nil {
			key.replica.oom = map[string]*oomRecord{}
		}
		key.replica.oom[key.uid] = cmp.Or(key.replica.oom[key.uid], &oomRecord{})
		key.replica.oom[key.uid].add(samples, s)
	}
	return nil
}

func (o *oomRecord) add(samples *oomSamples, s span) {
	isZero := func(sample promapi.Sample) bool { return sample.Value == 0 } // v1 lists every reason
	lastKilled, killed := slices.DeleteFunc(samples.lastKilled, isZero), slices.DeleteFunc(samples.killed, isZero)
	for _, merged := range [][]promapi.Sample{lastKilled, killed, samples.restarts, samples.limits} {
		slices.SortFunc(merged, compareSamples)
	}
	limitAt := func(time float64) float64 {
		if len(samples.limits) == 0 {
			return 0
		}
		return samples.limits[max(0, firstAfter(samples.limits, time)-1)].Value
	}
	for _, state := range [][]promapi.Sample{lastKilled, killed} {
		if len(state) > 0 && (o.first.time == 0 || state[0].Time < o.first.time) {
			o.first = killEvent{time: state[0].Time, limit: limitAt(state[0].Time)}
		}
	}
	for i := 1; i < len(samples.restarts); i++ {
		before, after := samples.restarts[i-1], samples.restarts[i]
		if after.Value <= before.Value || after.Time <= float64(s.start) || after.Time > float64(s.end) {
			continue
		}
		// The scrape that shows the restart also shows its reason.
		if next := firstAfter(lastKilled, after.Time-1); next < len(lastKilled) && lastKilled[next].Time < after.Time+1 {
			o.restarts = append(o.restarts, killEvent{after.Time, limitAt(before.Time), after.Value})
		}
	}
}

func compareSamples(a, b promapi.Sample) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Value, b.Value))
}

func firstAfter(samples []promapi.Sample, time float64) int {
	return sort.Search(len(samples), func(i int) bool { return samples[i].Time > time })
}

// kills lists each kill once. A state that was there when the history began is from an earlier kill.
func (o *oomRecord) kills(historyStart float64) []OOMKill {
	slices.SortFunc(o.restarts, func(a, b killEvent) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.count, b.count)) })
	var kills []OOMKill
	firstIsNew := o.first.time > historyStart+longestGap
	seen := map[float64]float64{}
	for _, restart := range o.restarts {
		if restart.time-seen[restart.count] > longestGap {
			kills = append(kills, OOMKill{unixTime(int64(restart.time)), restart.limit})
		}
		seen[restart.count] = restart.time
		firstIsNew = firstIsNew && math.Abs(restart.time-o.first.time) > longestGap
	}
	if firstIsNew {
		kills = append(kills, OOMKill{unixTime(int64(o.first.time)), o.first.limit})
	}
	return kills
}
