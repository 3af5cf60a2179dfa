package recommend

import (
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// findBlindSpots lists what the history cannot show of a container that has enough of it to be sized.
func (a *adviser) findBlindSpots(m *member) []blindSpot {
	return slices.Concat(
		a.missingTime(m), m.missingMetrics(), m.zeroMemory(), m.unscrapedPods(), m.cappedDemand(), a.youngRevision(m), a.rareRuns(m), m.unseenStart(),
		a.unfilledPools(m), m.pageCache(), m.idleness(), a.crashLoop(m), a.busySpell(m), a.rolledBack(m),
		a.unsteadiness(m), a.loneSpike(m), a.moreReplicas(m), m.unseenAutoscaler(), a.recentRaise(m),
	)
}

// staleAfter is longer than a weekend, for which an environment may be switched off.
const staleAfter = 3 * day

func (a *adviser) missingTime(m *member) []blindSpot {
	var spots []blindSpot
	usage := m.input.Usage
	if fullness := usage.Fullness(); fullness < 1 && !m.lacksMemory() {
		spot := blindSpot{kind: "short-history", confidence: Medium, what: "a whole week: it holds " + capacity.FormatDuration(min(usage.Span, usage.MemorySpan))}
		if usage.Runs > 0 {
			spot.what = fmt.Sprintf("how much its runs vary: it holds %d of them", usage.Runs)
		}
		if fullness < 0.4 {
			spot.confidence = Low
		}
		// A short --window is the user's choice of a typical time. A workload that began inside the window may not have met its weekly peak.
		if from, _ := extent(m.past.CPUBusiest); usage.Runs == 0 && a.past.Time(from).Sub(a.past.Start) > day && a.past.End.Sub(a.past.Time(from)) < size.FullSpan {
			spot.keeps, spot.reason = limitFields, "it has not yet run for a week"
		}
		spots = append(spots, spot)
	}
	whole := containerIn(a.whole, m.workload.ObjectID, m.name)
	_, cpuEnd := extent(whole.CPUBusiest)
	_, memoryEnd := extent(whole.MemoryPeak)
	if last := a.past.Time(min(cpuEnd, memoryEnd)); usage.Runs == 0 && a.past.End.Sub(last) > staleAfter && !a.mayScaleToZero(m.workload) {
		spots = append(spots, blindSpot{
			kind: "stale-history", confidence: Low, keeps: allFields,
			what: "what it uses now: its usage ends on " + timeText(last), reason: "its history ended days ago",
		})
	}
	return spots
}

func (m *member) showsKills() bool { return m.past.KillsVisible || len(m.past.OOMKills) > 0 }

// lacksMemory is true where the memory metric is missing for most of the time that the container ran.
func (m *member) lacksMemory() bool {
	usage := m.input.Usage
	return (usage.Runs == 0 && usage.MemorySpan < size.LeastSpan) || (m.coverage.Memory < 0.5 && usage.MemorySpan < size.FullSpan)
}

// mostlyCovered is the coverage below which a metric counts as having gaps.
const mostlyCovered = 0.9

const askDoctor = "`chartfit doctor` says how to get them."

func (m *member) missingMetrics() []blindSpot {
	var spots []blindSpot
	if what := fmt.Sprintf("its memory for %.0f%% of the time that it ran", min(99.4, 100*(1-m.coverage.Memory))); m.lacksMemory() {
		spots = append(spots, blindSpot{
			kind: "memory-gaps", confidence: Low, keeps: memoryFields,
			what: what, reason: "there is " + capacity.FormatDuration(m.input.Usage.MemorySpan) + " of memory history",
		})
	} else if m.coverage.Memory < mostlyCovered && m.input.Usage.Runs == 0 {
		spots = append(spots, blindSpot{kind: "memory-gaps", confidence: Medium, what: what})
	}
	if m.coverage.CPU < mostlyCovered && m.input.Usage.Runs == 0 {
		spots = append(spots, blindSpot{kind: "cpu-gaps", confidence: Medium, what: fmt.Sprintf("its CPU for %.0f%% of the time that it ran", 100*(1-m.coverage.CPU))})
	}
	if !m.showsKills() {
		spot := blindSpot{kind: "oom-kills", confidence: Medium, what: "OOM kills: it lacks the restart and termination metrics", remedy: askDoctor}
		if restarts := len(m.past.Restarts); restarts > 0 {
			spot.keeps, spot.reason = []size.Field{size.MemoryLimit}, "its restarts may have been OOM kills"
			spot.allowsFirstLimit = true // without one, no limit can have killed it
			spot.remedy = "It restarted " + size.Times(restarts) + ", so its memory limit is not lowered. " + askDoctor
		}
		spots = append(spots, spot)
	}
	if m.ranWithCPULimit() && m.coverage.Throttling < 0.5 && m.input.Usage.Runs == 0 {
		spots = append(spots, blindSpot{kind: "throttling", confidence: Medium, what: "whether its CPU limit throttles it: it lacks the container_cpu_cfs metrics", remedy: askDoctor})
	}
	return spots
}

// zeroMemory is where the metric is there and measures nothing, as under some sandboxed runtimes or without the memory cgroup.
func (m *member) zeroMemory() []blindSpot {
	if m.input.Usage.Memory.Quantile(1) > 0 || m.lacksMemory() {
		return nil
	}
	return []blindSpot{{
		kind: "memory-gaps", confidence: Low, keeps: memoryFields,
		what: "its memory: the metric reads zero throughout", reason: "its memory was not measured",
	}}
}

// unscrapedPods is where the HPA counted many more pods than have usage, so that the total demand is too low.
func (m *member) unscrapedPods() []blindSpot {
	const leastScraped = 0.75
	var scraped, counted float64
	for slot, pods := range m.workload.past.Replicas {
		if running := stats.At(m.past.Running, slot); stats.Known(pods) && stats.Known(running) {
			scraped, counted = scraped+float64(running), counted+float64(pods)
		}
	}
	if m.role == render.Init || scraped >= leastScraped*counted {
		return nil
	}
	return []blindSpot{{
		kind: "unscraped-pods", confidence: Medium, keeps: []size.Field{size.CPURequest}, reason: "some of its pods have no usage in the history",
		what:   fmt.Sprintf("its total demand: it has usage for %.0f%% of the pods that the HPA counted", 100*scraped/counted),
		remedy: "Check that every node is scraped, and that no pods are Pending.",
	}}
}

func (m *member) ranWithCPULimit() bool {
	if m.past.Ran != nil {
		return m.past.Ran.CPULimit > 0 && m.coverage.Resources > 0 && stats.Count(m.past.CPULimit) > stats.Count(m.past.Running)/2
	}
	return m.input.CPU.Current.Limit > 0
}

// someThrottling is the share of periods from which bursts are seen to reach the CPU limit.
const someThrottling = 0.01

// cappedDemand is where a limit cut usage short, so that the history holds only a lower bound.
func (m *member) cappedDemand() []blindSpot {
	var spots []blindSpot
	usage := m.input.Usage
	if usage.OOMKills > 0 {
		kills := size.Times(usage.OOMKills)
		if usage.KilledAt > 0 {
			kills += " at a limit of " + size.Memory.Plain(usage.KilledAt)
		}
		spots = append(spots, blindSpot{
			kind: "killed", confidence: Medium, keeps: []size.Field{size.MemoryLimit}, allowsFirstLimit: true,
			what: "how much memory it wanted: it was OOM-killed " + kills, reason: "it was OOM-killed",
		})
	}
	switch throttling, share := usage.Throttling, stats.Mean(m.past.Throttled); {
	case throttling.Share > 0:
		spot := blindSpot{
			kind: "throttled", confidence: Medium, keeps: []size.Field{size.CPULimit}, reason: "it was throttled",
			what: fmt.Sprintf("how much CPU it wanted: when busy, it was throttled in %.0f%% of periods", 100*throttling.Share),
		}
		if throttling.Before > 0 {
			spot.remedy = "That began when its CPU limit became " + size.CPU.Plain(throttling.Limit) + "."
		}
		spots = append(spots, spot)
	case share >= someThrottling && m.input.CPU.Current.Limit > 0:
		spots = append(spots, blindSpot{
			kind: "throttled", confidence: High, keeps: []size.Field{size.CPULimit}, reason: "its bursts already reach it",
			what: fmt.Sprintf("how high its short bursts of CPU go: it was throttled in %.0f%% of periods", 100*share),
		})
	}
	if usage.Trend.Leak {
		spots = append(spots, blindSpot{
			kind: "leak", confidence: Medium, keeps: []size.Field{size.MemoryLimit}, allowsFirstLimit: true,
			what: "where its memory would stop growing", reason: "it leaks, and would be killed sooner",
		})
	}
	return spots
}

// pageCache is where the working set says more about the limit than about the container.
func (m *member) pageCache() []blindSpot {
	usage := m.input.Usage
	if usage.AtLimit {
		return []blindSpot{{
			kind: "page-cache", confidence: Medium, what: "how much of its memory is page cache: it lacks container_memory_rss",
			remedy: "It reaches its limit on most days without being killed, as page cache does, so the limit is not raised.",
		}}
	}
	spot := blindSpot{kind: "page-cache", confidence: High, what: "how much page cache it needs", reason: "page cache fills it, and less may slow its reads"}
	needed, peak := usage.NeededPeak(), usage.Memory.Quantile(1)
	if peak > 1.25*needed {
		spot.remedy = fmt.Sprintf("The kernel can drop that cache, so nothing is raised for it. Without it, the peak is %s.", size.Memory.Plain(needed))
	}
	limit, cache := stats.Median(m.past.MemoryLimit), stats.Median(m.past.MemoryCache)
	isFull := limit > 0 && stats.Median(m.past.MemoryRSS)+cache >= 0.9*limit
	// The active part of a full cache shrinks with the limit, which would then fall on every run.
	isActive := peak > 1.5*needed && peak >= limit/3
	// What is written and then read once, as a broker's log is, never counts as active.
	holdsData := m.storesData() && cache >= limit/4
	if isFull && (isActive || holdsData) {
		spot.keeps = []size.Field{size.MemoryLimit}
	} else if spot.remedy == "" {
		return nil
	}
	return []blindSpot{spot}
}
