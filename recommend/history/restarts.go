package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/render/lazy"
)

// restartRecord is the evidence of one replica's restarts.
type restartRecord struct {
	// hasCounter, hasReason and hasExit say that kube-state-metrics gave its restart count, why it last
	// restarted, and why it finished.
	hasCounter, hasReason, hasExit bool
	// counted holds when each restart count was first seen.
	counted map[restartCount]float64
	// resets are when a CPU counter that names no instance fell.
	resets []float64
}

type restartCount struct {
	uid   string
	count float64
}

// readRestarts narrows the pods down in steps, so that raw samples are read only where the count moved.
func (r *reader) readRestarts(ctx context.Context, s span) error {
	seconds := s.seconds() + r.whole(longestGap)
	highest := func(of scope, metric string) string {
		return of.byContainer("max_over_time(" + of.over(metric, seconds) + ")")
	}
	for _, family := range containerFamilies {
		counter, targets := family+"_status_restarts_total", r.ofTargets(r.state)
		_, err := r.markReplicas(ctx, highest(targets, family+"_status_terminated_reason"), s, func(record *restartRecord) { record.hasExit = true })
		if err != nil {
			return err
		}
		ever, err := r.markReplicas(ctx, highest(targets, counter), s, func(record *restartRecord) { record.hasCounter = true })
		if err != nil {
			return err
		}
		if ever == nil {
			continue
		}
		// OpenTelemetry begins a new series at each restart, so the lowest count is that of all a replica's series.
		lowest := ever.by("min", "min_over_time("+ever.over(counter, seconds)+")", "namespace", "pod", "container")
		moved, err := r.markReplicas(ctx, highest(*ever, counter)+" - "+lowest, s, func(*restartRecord) {})
		if err != nil {
			return err
		}
		if moved == nil {
			continue
		}
		reasons := highest(moved.with(matcher{"reason", "!=", ""}), family+"_status_last_terminated_reason")
		if _, err = r.markReplicas(ctx, reasons, s, func(record *restartRecord) { record.hasReason = true }); err != nil {
			return err
		}
		if err := r.readRestartTimes(ctx, counter, *moved, s); err != nil {
			return err
		}
	}
	return nil
}

// markReplicas marks each replica that a query has a value for. It selects the pods whose value is above zero, or gives nil.
func (r *reader) markReplicas(ctx context.Context, query string, s span, mark func(*restartRecord)) (*scope, error) {
	var pods []string
	err := r.summary(ctx, r.state, query, s, func(labels map[string]string, value float64) {
		if replica := r.replicaOf(labels); replica != nil {
			if mark(&replica.restarts); value > 0 {
				pods = append(pods, replica.podName)
			}
		}
	})
	if len(pods) == 0 {
		return nil, err
	}
	selected := r.state.with(r.namespaces, startingWith("pod", pods))
	return &selected, err
}

func (r *reader) readRestartTimes(ctx context.Context, counter string, pods scope, s span) error {
	answer, err := r.raw(ctx, pods, counter, r.widen(s))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	counts := map[replicaKey][]promapi.Sample{}
	for _, series := range answer {
		if key := (replicaKey{r.replicaOf(series.Labels), series.Labels["uid"]}); key.replica != nil {
			counts[key] = append(counts[key], series.Samples...)
		}
	}
	for key, samples := range counts {
		slices.SortFunc(samples, compareSamples)
		key.replica.restarts.addCounts(key.uid, samples, s)
	}
	return err
}

// addCounts keeps each count once, though two replicas of kube-state-metrics report it.
func (record *restartRecord) addCounts(uid string, samples []promapi.Sample, s span) {
	const mostAtOnce = 10 // the kubelet's back-off allows no more between two scrapes
	for i := 1; i < len(samples); i++ {
		before, after := samples[i-1], samples[i]
		if !s.holds(after.Time) {
			continue
		}
		for back := range int(min(after.Value-before.Value, mostAtOnce)) {
			if record.counted == nil {
				record.counted = map[restartCount]float64{}
			}
			key := restartCount{uid, after.Value - float64(back)}
			record.counted[key] = min(cmp.Or(record.counted[key], after.Time), after.Time)
		}
	}
}

func (r *reader) restartsOf(c *containerUsage) []time.Time {
	var times []float64
	for _, replica := range c.replicas {
		for _, at := range replica.restarts.counted {
			times = append(times, at)
		}
		if !replica.restarts.hasCounter {
			times = append(times, replica.restartsInUsage(r.sparsest)...)
		}
	}
	slices.Sort(times)
	return convert(slices.DeleteFunc(times, func(at float64) bool { return !r.holds(at) }), r.within)
}

// podUID finds a pod's uid in its containers' cgroup paths.
var podUID = lazy.Regexp(`pod[0-9a-f_-]{32,}`)

// restartsInUsage takes each later instance in one pod for a restart. A StatefulSet's new pod has the old
// one's name, but another uid or image.
func (p *replica) restartsInUsage(scrapeInterval float64) (times []float64) {
	instances := slices.DeleteFunc(p.workedInstances(), func(i *instance) bool { return i.id == "" })
	for i := 1; i < len(instances); i++ {
		old, next := instances[i-1], instances[i]
		if next.id != old.id && next.image == old.image && podUID().FindString(next.id) == podUID().FindString(old.id) && next.last > old.last-longestGap {
			times = append(times, next.first)
		}
	}
	if len(instances) > 0 {
		return times
	}
	// Each scraper sees the same reset.
	for _, at := range slices.Sorted(slices.Values(p.restarts.resets)) {
		if len(times) == 0 || at-times[len(times)-1] >= scrapeInterval {
			times = append(times, at)
		}
	}
	return times
}

// killsVisible needs the restart count for nearly all of the running time, and a reason wherever it moved.
// A Job's container is not restarted, so there it needs the reason for which pods finished.
func (c *containerUsage) killsVisible(batch bool) bool {
	if batch {
		return slices.ContainsFunc(c.replicas, func(p *replica) bool { return p.restarts.hasExit })
	}
	var ran, watched float64
	for _, p := range c.replicas {
		if len(p.restarts.counted) > 0 && !p.restarts.hasReason {
			return false
		}
		if ran += p.last - p.first; p.restarts.hasCounter {
			watched += p.last - p.first
		}
	}
	return watched > 0 && watched >= 0.9*ran
}
