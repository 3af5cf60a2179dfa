// Package history reads what a release's containers used, from Prometheus or from a recording.
package history

import (
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// Target is a workload to look for.
type Target struct {
	Workload render.ObjectID
	// Controller owns its pods in the cluster. Under a Flagger Canary that is the workload's -primary copy.
	Controller render.ObjectID
	// HPAName is empty for a workload that has no autoscaler.
	HPAName string
}

// History is the usage of some workloads over one window.
type History struct {
	Start, End time.Time
	// Step is the length of each slot of every Series.
	Step time.Duration
	// Workloads holds the targets that had any usage.
	Workloads []Workload
	// Others are workloads that had usage and were not asked for: the likely meaning of a target that had none.
	Others []render.ObjectID
	// Missing holds the targets that were looked for and had no usage. Explain says more about each.
	Missing []Target
	// Namespaces are some that had usage. They are looked up only if a target had none.
	Namespaces []string
	// Selector holds the label matchers that narrowed every query.
	Selector string
	// Synthetic is true for made-up usage, which any output must say.
	Synthetic bool
	// Notes are sentences for the user about what could not be read.
	Notes []string
	// Excluded are the stretches that Without left out.
	Excluded []Stretch
}

// Series has one value for each Step from Start on: NaN where there was no data. A nil Series has no data at all.
// Equal series may share their memory, so callers must not change them.
type Series []float32

// Workload is the usage of one target.
type Workload struct {
	Target
	// Containers are those found in the history, which may include sidecars that the chart lacks.
	Containers []Container
	// Runs counts a Job's or CronJob's runs.
	Runs int
	// StartupDelay is how long a new pod usually took to become ready; zero if unknown.
	StartupDelay time.Duration
	// Replicas and MaxReplicas are the HPA's own record; nil without kube-state-metrics.
	Replicas, MaxReplicas Series
}

// Container is the usage of one container over all its replicas. CPU is in cores and memory in bytes.
type Container struct {
	Name string
	// Running is the mean number of replicas in each slot; a fraction where one ran for part of it.
	Running Series
	// CPUTotal is the mean demand of all replicas together; CPUBusiest is the highest rate of any one while it ran.
	CPUTotal, CPUBusiest Series
	// MemoryPeak is the highest working set of any replica.
	MemoryPeak Series
	// Throttled is the share of CFS periods that were throttled.
	Throttled Series
	// CPUP95 is the 95th percentile over all replicas' samples.
	CPUP95 float64
	// StartupCPU is a replica's typical highest rate in its first minutes; zero if no start was seen.
	StartupCPU float64
	OOMKills   []OOMKill
	// CPURequest, CPULimit, MemoryRequest and MemoryLimit are what unfinished pods had; nil without kube-state-metrics.
	// Each is the highest of any one replica that ran in the slot.
	CPURequest, CPULimit, MemoryRequest, MemoryLimit Series

	// MemoryRSS and MemoryCache are the highest anonymous memory and page cache of any replica, read in
	// steps of ten minutes. The cache includes shared memory and tmpfs, which the kernel cannot drop.
	MemoryRSS, MemoryCache Series
	// CPUWarmup is the part of CPUTotal that starting replicas used beyond their share of the load.
	// CPUSettled is CPUBusiest without starting replicas. Both are nil if no start cost anything.
	CPUWarmup, CPUSettled Series
	// WarmupWork is what a start costs on average, in core-seconds.
	WarmupWork float64
	// Restarts are the times at which it restarted inside its pod, for any reason, in order.
	Restarts []time.Time
	// KillsVisible is true if an OOM kill would have shown in OOMKills.
	KillsVisible bool
	// Revisions are in the order in which they began.
	Revisions []Revision
	// Pods has the usage of each replica, by name. It is empty for Jobs and CronJobs.
	Pods []PodUsage
	// Ran is nil without kube-state-metrics.
	Ran *Ran
}

// Revision is one ReplicaSet of a container or, where there are none, one image. A rollback is a new entry.
type Revision struct {
	ReplicaSet string
	Image      string
	// Start and End are its first and last usage within the window. They overlap during a rollout.
	Start time.Time
	End   time.Time
}

// PodUsage is one replica's usage over its life. A DaemonSet's pods on one node count as one replica.
type PodUsage struct {
	// Name is that of the latest pod. Node is empty if the store does not say.
	Name  string
	Node  string
	Start time.Time
	End   time.Time
	// The percentiles are over its slots, within 1%.
	CPUMean    float64
	CPUP95     float64
	MemoryP99  float64
	MemoryPeak float64
}

// Ran is what a container's newest pod had at the end of the window, or when it last ran.
type Ran struct {
	Resources
	// Replicas is how many ran at the end of the window.
	Replicas int
	// Since is when these Resources were first seen. Before is nil if the window shows no others.
	Since  time.Time
	Before *Resources
}

// Resources are a container's requests and limits; zero where it had none.
type Resources struct {
	CPURequest    float64
	CPULimit      float64
	MemoryRequest float64
	MemoryLimit   float64
}

// OOMKill is one kill for lack of memory.
type OOMKill struct {
	Time time.Time
	// Limit is the memory limit that killed; zero if unknown.
	Limit float64
}

// Coverage is the share of the window in which any container had usage.
func (h *History) Coverage() float64 {
	slots, covered := h.slots(), 0
	for slot := range slots {
		if slices.ContainsFunc(h.Workloads, func(w Workload) bool { return w.ranIn(slot) }) {
			covered++
		}
	}
	return float64(covered) / float64(slots)
}

// HasSelector reports whether the history was read with these label matchers, however they are quoted.
func (h *History) HasSelector(matchers string) bool {
	parsed, err := parseSelector(matchers)
	return err == nil && parsed.String() == h.Selector
}

func (h *History) slots() int { return int(h.End.Sub(h.Start) / max(h.Step, 1)) }

// Slot is the index of the first slot that ends after a time: from 0 to the length of a Series.
func (h *History) Slot(at time.Time) int {
	return min(max(0, int(at.Sub(h.Start)/max(h.Step, 1))), h.slots())
}

// Time is when a slot starts.
func (h *History) Time(slot int) time.Time { return h.Start.Add(time.Duration(slot) * h.Step) }

// MetricCoverage is the share of a container's running time for which each metric has data.
type MetricCoverage struct{ CPU, Memory, RSS, Throttling, Resources float64 }

// Coverage says how much of each metric there is. Throttling exists only under a CPU limit.
func (c *Container) Coverage() MetricCoverage {
	share := func(anyOf ...Series) float64 {
		var ran, covered float64
		for slot := range max(len(c.Running), len(c.MemoryPeak)) {
			if c.ranIn(slot) {
				ran++
				if slices.ContainsFunc(anyOf, func(s Series) bool { return stats.Known(stats.At(s, slot)) }) {
					covered++
				}
			}
		}
		return covered / max(ran, 1)
	}
	return MetricCoverage{
		CPU: share(c.Running), Memory: share(c.MemoryPeak), RSS: share(c.MemoryRSS), Throttling: share(c.Throttled),
		Resources: share(c.CPURequest, c.MemoryRequest, c.CPULimit, c.MemoryLimit),
	}
}

// RunningRevision is the newest of the revisions that ran last. It is false if none is known.
func (c *Container) RunningRevision() (running Revision, found bool) {
	var end time.Time
	for _, revision := range c.Revisions {
		if revision.End.After(end) {
			end = revision.End
		}
	}
	for _, revision := range c.Revisions {
		if end.Sub(revision.End) <= longestGap*time.Second {
			running, found = revision, true
		}
	}
	return running, found
}
