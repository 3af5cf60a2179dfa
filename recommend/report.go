package recommend

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Report is the advice for one release. It is plain data that survives encoding as JSON.
// CPU is in cores, memory in bytes, and shares run from 0 to 1.
type Report struct {
	Release   string  `json:"release"`
	Namespace string  `json:"namespace"`
	Profile   Profile `json:"profile"`
	// Start and End bound the window of history.
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
	// DataStart and DataEnd bound the part of it in which the release has usage.
	DataStart time.Time `json:"dataStart,omitzero"`
	DataEnd   time.Time `json:"dataEnd,omitzero"`
	// Synthetic is true if the history is made up, which any output must say.
	Synthetic bool `json:"synthetic"`

	// Containers and Autoscalers have a row for each one in the release, in its order.
	Containers  []Container  `json:"containers"`
	Autoscalers []Autoscaler `json:"autoscalers"`
	// Patch is the values overlay: empty, never nil, if nothing changes.
	Patch       map[string]any `json:"patch"`
	SideEffects []SideEffect   `json:"sideEffects"`
	// Missing lists the workloads that have no history.
	Missing []Missing `json:"missing"`
	// Reserved sums the requests of the containers that have history, averaged over the window, without and with Patch.
	Reserved Comparison[Reserved] `json:"reserved"`
	// Notes concern the release as a whole.
	Notes []string `json:"notes"`
}

// Status is the conclusion for one row.
type Status string

// The statuses.
const (
	Change        Status = "change" // the patch changes the row as rendered
	Keep          Status = "keep"
	NoData        Status = "no-data"
	TooLittleData Status = "too-little-data"
	NoValuesPath  Status = "no-values-path" // it should change, but that takes an edit by hand
)

// Confidence says how sure a row's advice is. It is empty where there is too little history for any.
type Confidence string

// The levels of confidence.
const (
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// Row is what the rows of containers and of autoscalers have in common.
type Row struct {
	// ObjectID is the container's workload, or the autoscaler.
	render.ObjectID
	Status     Status     `json:"status"`
	Confidence Confidence `json:"confidence,omitempty"`
	// Test is true for a Helm test, whose usage is not looked for.
	Test bool `json:"test,omitempty"`
	// Coverage is the share of the window that has data.
	Coverage float64 `json:"coverage"`
	// Reasons explain each number, kept or changed.
	Reasons []Reason `json:"reasons"`
	// Risks are what is going wrong now, the gravest first.
	Risks []Risk `json:"risks,omitempty"`
	// Notes are whole sentences.
	Notes []string `json:"notes"`
	// Keys are the values keys that the patch sets for the row, and SharedWith the other rows that they set.
	Keys       []string `json:"keys"`
	SharedWith []string `json:"sharedWith"`
	// TemplateEdit is set where some advice has no values key.
	TemplateEdit *TemplateEdit `json:"templateEdit,omitempty"`
}

// Field names a number that is advised on.
type Field string

// The fields of a container, then those of an autoscaler.
const (
	CPURequest     Field = "requests.cpu"
	CPULimit       Field = "limits.cpu"
	MemoryRequest  Field = "requests.memory"
	MemoryLimit    Field = "limits.memory"
	CPUUtilization Field = "cpuUtilization"
	MinReplicas    Field = "minReplicas"
	MaxReplicas    Field = "maxReplicas"
)

// Reason is a short phrase that explains one number.
type Reason struct {
	Field Field  `json:"field"`
	Text  string `json:"text"`
}

// Container is the advice for one container.
type Container struct {
	Row
	Container string      `json:"container"`
	Role      render.Role `json:"role"`
	// Injected is true for a sidecar that is in the history but not in the chart. Current is then
	// what the pod's annotations ask for, or without those, what the cluster gave it.
	Injected bool `json:"injected,omitempty"`
	// Usage is nil without data.
	Usage   *Usage                      `json:"usage,omitempty"`
	Current corev1.ResourceRequirements `json:"current"`
	// Proposed is the whole block as rendered with the patch for Change, the advice for NoValuesPath, and otherwise nil.
	Proposed *corev1.ResourceRequirements `json:"proposed,omitempty"`
	// Basis is nil without data, Spread without two pods to compare, Ran without kube-state-metrics, and LastResize without one in the window.
	Basis      *Basis  `json:"basis,omitempty"`
	Spread     *Spread `json:"spread,omitempty"`
	Ran        *Ran    `json:"ran,omitempty"`
	LastResize *Resize `json:"lastResize,omitempty"`
	// Evidence is nil without data. Its two sides are equal where nothing is proposed.
	Evidence *Comparison[ContainerEvidence] `json:"evidence,omitempty"`
	Plot     *UsagePlot                     `json:"plot,omitempty"`
}

// Usage is what one replica used while it ran.
type Usage struct {
	// CPUP95 is over all replicas. The other amounts are those of the busiest replica of each minute, which sizing uses.
	CPUP95         float64   `json:"cpuP95"`
	CPUBusiestP95  float64   `json:"cpuBusiestP95"`
	CPUPeak        float64   `json:"cpuPeak"`
	MemoryP95      int64     `json:"memoryP95"`
	MemoryPeak     int64     `json:"memoryPeak"`
	MemoryPeakTime time.Time `json:"memoryPeakTime,omitzero"`
	// RSSPeak is the peak without page cache; zero if unknown.
	RSSPeak int64 `json:"rssPeak,omitempty"`
	// Replicas is the mean number that ran, while any did.
	Replicas float64 `json:"replicas"`
	// Hours is how long there is data for.
	Hours float64 `json:"hours"`
	// Runs counts the runs of a Job, a CronJob or an init container.
	Runs     int `json:"runs,omitempty"`
	OOMKills int `json:"oomKills"`
	Restarts int `json:"restarts"`
	// Throttled is the mean share of CFS periods that were throttled.
	Throttled float64 `json:"throttled"`
}

// Comparison sets the current settings against the proposed ones, on the same history.
type Comparison[T any] struct {
	Current  T `json:"current"`
	Proposed T `json:"proposed"`
}

// Reserved is the requests of all replicas together, averaged over time.
type Reserved struct {
	Cores float64 `json:"cores"`
	GiB   float64 `json:"gib"`
}

// ContainerEvidence is how some requests and limits would have fared.
type ContainerEvidence struct {
	// CPUAboveRequest and MemoryAboveRequest are shares of the time. A missing request counts as zero.
	CPUAboveRequest    float64 `json:"cpuAboveRequest"`
	MemoryAboveRequest float64 `json:"memoryAboveRequest"`
	// DaysOverLimit counts the days on which memory went over the limit, or was killed at one no lower.
	DaysOverLimit int `json:"daysOverLimit"`
	Reserved
}

// Points are evenly spaced from the report's Start to its End. Each is the highest value of its
// stretch of time, or Gap. There are a few hundred at most.
type Points []float32

// Gap stands in Points where there is no data.
const Gap = -1

// UsagePlot is the usage of the busiest replica.
type UsagePlot struct {
	CPU      Points      `json:"cpu"`
	Memory   Points      `json:"memory"`
	OOMKills []time.Time `json:"oomKills"`
	// RSS is set where much of Memory is page cache.
	RSS       Points     `json:"rss,omitempty"`
	Revisions []Revision `json:"revisions,omitempty"`
}

// ReplayPlot is the CPU demand of all replicas together, and how the autoscaler answers it.
type ReplayPlot struct {
	Demand Points `json:"demand"`
	// Ran is the replicas that really ran.
	Ran Points `json:"ran"`
	// Capacity is the CPU that the ready pods request.
	Capacity Comparison[Points] `json:"capacity"`
	Replicas Comparison[Points] `json:"replicas"`
}

// TemplateEdit is a change to make by hand.
type TemplateEdit struct {
	Reason  string `json:"reason"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Snippet string `json:"snippet"`
	// Flag names the flag, such as "--set", that would mask a values file. Snippet is then the flag to pass instead.
	Flag string `json:"flag,omitempty"`
}

// SideEffect is another rendered field that the patch changes, such as a heap size.
type SideEffect struct {
	Object render.ObjectID `json:"object"`
	Field  string          `json:"field"`
	// Variable names the environment variable that the field sets, if it does.
	Variable string `json:"variable,omitempty"`
	Before   string `json:"before"`
	After    string `json:"after"`
}

// Missing is a workload that has no history.
type Missing struct {
	Workload render.ObjectID `json:"workload"`
	// Hint says what was looked for, which similar workloads and namespaces do have history, and which flag to check.
	Hint string `json:"hint"`
}
