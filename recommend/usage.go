package recommend

import (
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

const day = 24 * time.Hour

// readUsage reduces a container's history to what sizing needs.
func (a *adviser) readUsage(m *member) size.Usage {
	runs := m.workload.past.Runs
	if m.role == render.Init {
		runs = countStretches(m.past.MemoryPeak)
	}
	past := *m.past
	if runs == 0 {
		past.CPUBusiest = a.replicaCPU(m)
	}
	usage := a.summarize(m, &past, runs)
	if resident := m.residentMemory(); resident != nil && usage.Memory.Quantile(0.99) > muchCache*stats.Sorted(resident).Quantile(0.99) {
		past.MemoryPeak = resident
		usage.Resident = new(a.summarize(m, &past, runs))
	}
	usage.CPUOneAway = a.cpuOneAway(m)
	usage.AtLimit = m.past.MemoryRSS == nil && runs == 0 && a.survivesAtLimit(m)
	return usage
}

func (a *adviser) summarize(m *member, past *history.Container, runs int) size.Usage {
	usage := size.Summarize(past, a.past.Step, runs)
	usage.PeakTime = timeText(a.past.Time(usage.PeakSlot))
	if past.Ran != nil {
		if throttling, found := size.NewThrottling(past, a.past.Slot(past.Ran.Since)); found && throttling.Limit >= usage.Throttling.Limit {
			usage.Throttling = throttling
		}
	}
	if runs == 0 {
		a.addRevisions(&usage, past)
	}
	if m.spread != nil && m.workload.Kind == "DaemonSet" {
		usage.TypicalCPU, usage.TypicalMemory = m.spread.typicalCPU, m.spread.typicalMemory
	}
	return usage
}

// replicaCPU is what the busiest replica will have to do: without the cost of starting, and with
// its share of the work of any replicas that ran and that the release does not render.
func (a *adviser) replicaCPU(m *member) history.Series {
	cpu := slices.Clone(m.past.CPUBusiest)
	replicas := float32(a.fixedReplicas(m.workload))
	for slot := range cpu {
		if settled := stats.At(m.past.CPUSettled, slot); stats.Known(settled) {
			cpu[slot] = settled
		}
		if replicas > 0 && m.workload.sharesLoad() && stats.At(m.past.Running, slot) > replicas {
			work := stats.At(m.past.CPUTotal, slot) - float32(slotOrZero(m.past.CPUWarmup, slot))
			if work/replicas > cpu[slot] {
				cpu[slot] = work / replicas
			}
		}
	}
	return cpu
}

// cpuOneAway spreads the p95 of the total demand over all of a fixed count of replicas but one.
func (a *adviser) cpuOneAway(m *member) float64 {
	replicas := a.fixedReplicas(m.workload)
	if replicas < 2 || !m.workload.sharesLoad() || m.role == render.Init {
		return 0
	}
	return stats.Sorted(m.past.CPUTotal).Quantile(0.95) / float64(replicas-1)
}

// fixedReplicas is the count that a workload renders. It is zero if there is none, or if an autoscaler sets it.
func (a *adviser) fixedReplicas(w *workload) int {
	if w.Replicas == nil || a.hasAutoscaler(w) || w.scaledElsewhere {
		return 0
	}
	return int(*w.Replicas)
}

// muchCache is the least ratio of the working set to resident memory that is worth telling apart.
const muchCache = 1.1

// residentMemory is the working set without the page cache that the kernel can drop. It is nil where that cannot be told.
func (m *member) residentMemory() history.Series {
	if m.past.MemoryRSS == nil || m.mountsMemory() {
		return nil
	}
	var shared float32
	for _, pool := range m.pools {
		if pool.Shared {
			shared += float32(pool.Bytes)
		}
	}
	resident := slices.Clone(m.past.MemoryPeak)
	for slot, workingSet := range resident {
		rss := stats.At(m.past.MemoryRSS, slot)
		if withKernel := workingSet - stats.At(m.past.MemoryCache, slot); withKernel > rss {
			rss = withKernel
		}
		if rss > 0 && rss+shared < workingSet { // zero is a runtime that does not report it
			resident[slot] = rss + shared
		}
	}
	return resident
}

// mountsMemory reports whether the container has a volume in memory, whose files count as cache and cannot be dropped.
func (m *member) mountsMemory() bool {
	return m.rendered != nil && slices.ContainsFunc(m.workload.Pod.Spec.Volumes, func(v corev1.Volume) bool {
		return v.EmptyDir != nil && v.EmptyDir.Medium == corev1.StorageMediumMemory &&
			slices.ContainsFunc(m.rendered.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == v.Name })
	})
}

// storesData reports whether the container writes to a persistent volume.
func (m *member) storesData() bool {
	if m.rendered == nil {
		return false
	}
	claims := map[string]bool{}
	for _, volume := range m.workload.Pod.Spec.Volumes {
		claims[volume.Name] = volume.PersistentVolumeClaim != nil
	}
	if set, ok := m.workload.Typed.(*appsv1.StatefulSet); ok {
		for _, claim := range set.Spec.VolumeClaimTemplates {
			claims[claim.Name] = true
		}
	}
	return slices.ContainsFunc(m.rendered.VolumeMounts, func(mount corev1.VolumeMount) bool { return claims[mount.Name] && !mount.ReadOnly })
}

// survivesAtLimit reports whether memory touched its limit on most days, and was never killed for it.
func (a *adviser) survivesAtLimit(m *member) bool {
	if !m.past.KillsVisible || len(m.past.OOMKills) > 0 || m.mountsMemory() {
		return false
	}
	fullness := slices.Clone(m.past.MemoryPeak)
	for slot := range fullness {
		fullness[slot] /= stats.At(m.past.MemoryLimit, slot)
	}
	days := stats.Blocks(fullness, int(day/a.past.Step), stats.Max)
	return stats.Count(days) >= 3 && stats.Median(days) >= 0.99
}

// countStretches counts the unbroken stretches of data in a series.
func countStretches(series []float32) int {
	count := 0
	for i, value := range series {
		if stats.Known(value) && (i == 0 || !stats.Known(series[i-1])) {
			count++
		}
	}
	return count
}

// extent is the first slot with data and the one after the last; both are zero if there is none.
func extent(series []float32) (from, to int) {
	to = len(series)
	for to > 0 && !stats.Known(series[to-1]) {
		to--
	}
	return max(0, slices.IndexFunc(series, stats.Known)), to
}
