package recommend

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// heavyStart is a time to start that only a program which loads or replays much data is given.
const heavyStart = 5 * time.Minute

// unseenStart is where no pod started within the window, and the patch will restart them all. A probe kills one
// that a lower CPU limit has slowed, and a store that replays its log may need several times its usual memory.
func (m *member) unseenStart() []blindSpot {
	if m.input.Usage.Runs > 0 || m.input.Usage.StartupCPU > 0 {
		return nil
	}
	keep := func(why string, fields ...size.Field) []blindSpot {
		return []blindSpot{{
			kind: "unseen-start", confidence: High, what: "what it needs to start: no pod started in the window", remedy: "Restart one pod, and run again.",
			keeps: fields, allowsFirstLimit: true, reason: "no start was seen, and " + why,
		}}
	}
	probe := m.killingProbe()
	// Only these CPU limits are ever lowered: that of a Guaranteed pod, and one that lint would call overcommitted.
	maySlow := probe != nil && (m.input.Guaranteed || m.input.CPU.Current.Limit > m.input.CPU.OvercommitFloor)
	switch {
	case probe != nil && timeToStart(probe) >= heavyStart:
		return keep("its probe expects a heavy one", limitFields...)
	case m.storesData() && maySlow:
		return keep("it may have its stored data to load", limitFields...)
	case m.storesData():
		return keep("it may have its stored data to load", size.MemoryLimit)
	case maySlow:
		return keep("a probe kills a slow one", size.CPULimit)
	}
	return nil
}

// mayNeedMoreToStart reports whether a start that was not seen may take more memory than any that was used.
func (m *member) mayNeedMoreToStart() bool {
	return slices.ContainsFunc(m.unseenStart(), func(spot blindSpot) bool { return slices.Contains(spot.keeps, size.MemoryLimit) })
}

// allowForProbe keeps enough CPU to do the work of a start in half the time that a probe allows.
// A scrape spreads a short burst over its whole interval, so the highest rate alone would be too little.
func (m *member) allowForProbe() {
	probe := m.killingProbe()
	if probe == nil {
		return
	}
	cores, allowed := 2*m.past.WarmupWork/timeToStart(probe).Seconds(), timeToStart(probe)
	if cores = min(cores, cmp.Or(m.input.CPU.Current.Limit, cores)); cores > m.input.CPU.LeastLimit.Amount {
		m.input.CPU.LeastLimit = size.Bound{Amount: cores, Reason: fmt.Sprintf("lets it start well within the %.0f s that its probe allows", allowed.Seconds())}
	}
}

// killingProbe is the probe that restarts a container which is slow to start, or nil.
func (m *member) killingProbe() *corev1.Probe {
	if m.rendered == nil {
		return nil
	}
	return cmp.Or(m.rendered.StartupProbe, m.rendered.LivenessProbe)
}

func timeToStart(probe *corev1.Probe) time.Duration {
	const defaultPeriod, defaultFailures = 10, 3
	tries := float64(cmp.Or(probe.PeriodSeconds, defaultPeriod)) * float64(cmp.Or(probe.FailureThreshold, defaultFailures))
	return time.Duration(max(1, min(float64(probe.InitialDelaySeconds)+tries, day.Seconds()))) * time.Second
}

// briefInit keeps an init container's limits: a scrape or two seldom catch its peak, and no pod starts if it is killed.
// One with the app's own resources likely shares the app's key, and would hold the app back, so it is not kept,
// and widenLimit gives it room instead.
func (m *member) briefInit() []blindSpot {
	isSame := func(c corev1.Container) bool { return equality.Semantic.DeepEqual(c.Resources, m.declared) }
	if m.role != render.Init || slices.ContainsFunc(m.workload.Pod.Spec.Containers, isSame) {
		return nil
	}
	return []blindSpot{{
		kind: "brief-runs", confidence: High, keeps: limitFields, allowsFirstLimit: true,
		what: "the peak of an init container, which is scraped only a few times", reason: "its peak may fall between scrapes, and a limit reserves nothing",
	}}
}

// appPeak is the highest memory of any of a pod's main containers.
func (a *adviser) appPeak(w *workload) (peak float64) {
	for _, container := range w.Pod.Spec.Containers {
		if past := containerIn(a.past, w.ObjectID, container.Name); past != nil {
			peak = max(peak, stats.Max(past.MemoryPeak))
		}
	}
	return peak
}
