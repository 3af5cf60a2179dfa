// Package history reads what a release's containers used, from Prometheus or from a recording.
package history

import (
	"slices"
	"time"

	"github.com/chartfit/chartfit/render"
)

// Target is a workload to look for.
type Target struct {
	Workload render.ObjectID
	// Controller owns its pods in the cluster.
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
}

// OOMKill is one kill for lack of memory.
type OOMKill struct {
	Time time.Time
	// Limit is the memory limit that killed; zero if unknown.
	Limit float64
}

// Targets lists the workloads of a release, without its test pods.
func Targets(release *render.Release) []Target {
	hpaNames := map[*render.Workload]string{}
	for _, autoscaler := range release.Autoscalers {
		if hpaNames[autoscaler.Target] == "" {
			hpaNames[autoscaler.Target] = autoscaler.HPAName
		}
	}
	var targets []Target
	for _, workload := range release.Workloads {
		if !workload.IsTest() {
			targets = append(targets, Target{Workload: workload.ObjectID, Controller: workload.Controller, HPAName: hpaNames[workload]})
		}
	}
	return targets
}

// Coverage is the share of the window in which any container had usage.
func (h *History) Coverage() float64 {
	slots, covered := int(h.End.Sub(h.Start)/h.Step), 0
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
