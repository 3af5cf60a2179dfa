package recommend

import (
	"fmt"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// The blind spots here are of a history that may not be the container's normal life.

// A container that requests workCores, or has a mostly empty limit of workBytes, and never reached idleCores may not have been put to work yet.
const (
	idleCores = 0.005
	workCores = 0.1
	workBytes = 256 * size.MiB
)

func (m *member) idleness() []blindSpot {
	usage, cpu, memory := m.input.Usage, m.input.CPU.Current, m.input.Memory.Current
	// Without a limit, any request counts: the last run may have cut it, and must not be followed by a first limit.
	isMeantForWork := cpu.Request >= workCores || memory.Limit >= max(workBytes, 4*usage.Memory.Quantile(1)) || (memory.Limit == 0 && cpu.Request > 0)
	if usage.CPU.Quantile(1) >= idleCores || !isMeantForWork {
		return nil
	}
	return []blindSpot{{
		kind: "idle", confidence: Medium, keeps: limitFields, what: "what it needs at work: it was idle throughout", reason: "it has not been seen at work",
		remedy: "If it is a standby or waits for rare work, keep its requests too, with an override.",
	}}
}

// unsteadiness is where advice from one half of the history would have been wrong for the other, for no known reason.
func (a *adviser) unsteadiness(m *member) []blindSpot {
	usage := m.input.Usage
	if usage.Runs > 0 || usage.Fullness() < 1 || (usage.Revision != nil && usage.Revision.Established) || a.isAutoscaled(m.workload.ObjectID) {
		return nil
	}
	from, to := extent(m.past.CPUBusiest)
	halves := func(series []float32, share float64) (early, late float64) {
		return stats.Sorted(stats.Between(series, from, (from+to)/2)).Quantile(share), stats.Sorted(stats.Between(series, (from+to)/2, to)).Quantile(share)
	}
	differ := func(early, late, ratio, leastGap float64) bool {
		return min(early, late) > 0 && max(early, late) > ratio*min(early, late)+leastGap
	}
	what := "where its usage will settle: %s went from %s in its first half to %s in its second"
	if early, late := halves(m.past.MemoryPeak, 0.95); differ(early, late, 1.25, 24*size.MiB) && !usage.Trend.Leak {
		what = fmt.Sprintf(what, "the p95 of memory", size.Memory.Plain(early), size.Memory.Plain(late))
	} else if early, late := halves(m.past.CPUBusiest, 0.95); differ(early, late, 1.4, 0.02) {
		what = fmt.Sprintf(what, "the p95 of CPU", size.CPU.Plain(early), size.CPU.Plain(late))
	} else {
		return nil
	}
	return []blindSpot{{kind: "unsteady", confidence: Medium, what: what}}
}

// loneSpike is a memory peak, far above all else, that came once and was soon over.
func (a *adviser) loneSpike(m *member) []blindSpot {
	const longestSpike, margin = 6 * time.Hour, 10 * time.Minute
	usage, memory := m.input.Usage, m.past.MemoryPeak
	peak, reach := usage.Memory.Quantile(1), int(longestSpike/a.past.Step)
	rest := max(stats.Max(stats.Between(memory, 0, usage.PeakSlot-reach)), stats.Max(stats.Between(memory, usage.PeakSlot+reach, len(memory))))
	if usage.Runs > 0 || usage.Resident != nil || rest == 0 || peak < 1.5*rest+64*size.MiB || !(stats.Max(stats.Between(memory, len(memory)-int(margin/a.past.Step)-1, len(memory))) <= rest) {
		return nil
	}
	high := func(bytes float32) bool { return float64(bytes) > 1.1*rest }
	first, last := slices.IndexFunc(memory, high), len(memory)-1
	for !high(memory[last]) {
		last--
	}
	stretch := history.Stretch{From: a.past.Time(first).Add(-margin).UTC(), To: a.past.Time(last + 1).Add(margin).UTC()}
	return []blindSpot{{
		kind: "lone-spike", confidence: Medium,
		what:   fmt.Sprintf("whether its peak of %s on %s will come again: otherwise it stayed under %s", size.Memory.Plain(peak), usage.PeakTime, size.Memory.Plain(rest)),
		remedy: "The limit holds it. If it was an incident, pass --exclude " + stretch.String() + ".",
	}}
}

// moreReplicas is where fewer pods than ran will have to do the work.
func (a *adviser) moreReplicas(m *member) []blindSpot {
	rendered, ran := a.fixedReplicas(m.workload), a.steadyReplicas(m)
	if rendered == 0 || ran <= rendered || !m.workload.sharesLoad() {
		return nil
	}
	return []blindSpot{{
		kind: "fewer-replicas", confidence: Medium, what: fmt.Sprintf("how %d replicas cope with the work that %d do now", rendered, ran),
		keeps: []size.Field{size.MemoryLimit}, reason: "fewer replicas will each hold more",
		remedy: "CPU is sized for the replicas that the release renders.",
	}}
}

// crashLoop is where a container restarts too often to have done its work. One that never gets past its start shows
// nothing to size a first limit from. Any other gets one with room, from widenLimit.
func (a *adviser) crashLoop(m *member) []blindSpot {
	if !a.isCrashing(m) {
		return nil
	}
	return []blindSpot{{
		kind: "crash-loop", confidence: Low, keeps: allFields, reason: "it has not run for long at a time", allowsFirstLimit: a.timeBetweenRestarts(m) > heavyStart,
		what: "what it needs when it stays up: it restarted " + size.Times(len(m.past.Restarts)),
	}}
}

func (a *adviser) isCrashing(m *member) bool {
	const shortLife = 2 * time.Hour
	return m.input.Usage.Runs == 0 && len(m.past.Restarts) > 2 && a.timeBetweenRestarts(m) < shortLife
}

// timeBetweenRestarts is how long a replica ran on average. The container must have restarted.
func (a *adviser) timeBetweenRestarts(m *member) time.Duration {
	const manyRestarts = 100
	running, restarts := m.past.Running, m.past.Restarts
	// A history holds only the latest of very many restarts.
	if len(restarts) >= manyRestarts {
		running = stats.Between(running, a.past.Slot(restarts[0]), len(running))
	}
	return time.Duration(stats.Sum(running) * float64(a.past.Step) / float64(len(restarts)))
}

// busySpell is hours of work far above the percentile that sets the request: a failover, a sale, or load that has been drained.
func (a *adviser) busySpell(m *member) []blindSpot {
	const spell = 6 * time.Hour
	usage, cpu := m.input.Usage, m.past.CPUBusiest
	if usage.Runs > 0 || usage.TypicalCPU > 0 || a.isAutoscaled(m.workload.ObjectID) {
		return nil
	}
	if from, _ := a.runningSince(m.past); usage.Revision != nil && usage.Revision.Established {
		cpu = stats.Between(cpu, from, len(cpu))
	}
	slots := int(spell / a.past.Step)
	sustained := stats.Max(stats.Blocks(cpu, slots, func(block []float32) float64 {
		if stats.Count(block) < slots/2 {
			return 0
		}
		return stats.Median(block)
	}))
	usual := stats.Sorted(cpu).Quantile(0.93)
	if sustained < 4*usual+workCores {
		return nil
	}
	return []blindSpot{{
		kind: "busy-spell", confidence: Medium, keeps: cpuFields, reason: "it has had hours of far more work",
		what:   fmt.Sprintf("whether the load will return that kept it at %s for hours, against its usual %s", size.CPU.Plain(sustained), size.CPU.Plain(usual)),
		remedy: "If it will not, leave that time out with --exclude.",
	}}
}
