package history

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
)

// mostEvents bounds the kills, restarts and revisions that a container adds to a recording.
const mostEvents = 1000

// workloadUsage gathers a Workload while it is read.
type workloadUsage struct {
	Workload
	containers    map[string]*containerUsage
	startupDelays []float64
	// jobs names the Jobs whose pods had usage.
	jobs map[string]bool
	// flaggerCopy is the workload named like Flagger's -primary copy of this one, or nil. That one is no target itself.
	flaggerCopy   *workloadUsage
	isFlaggerCopy bool
}

type containerUsage struct {
	Container
	replicas     []*replica
	startupRates []float64
	// starting is what starting replicas did, by slot.
	starting map[int]startingWork
}

type podKey struct{ namespace, name string }

func podOf(labels map[string]string) podKey { return podKey{labels["namespace"], labels["pod"]} }

func comparePods(a, b podKey) int {
	return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.name, b.name))
}

// pod is a pod of a target.
type pod struct {
	workload        *workloadUsage
	job, replicaSet string
	// node is where it was last seen, at nodeSeen.
	node     string
	nodeSeen float64
	replicas map[string]*replica
	// readyAfter is the least time that it took to become ready; zero if unknown.
	readyAfter float64
	// readyAt is when it was first ready; zero if unknown.
	readyAt float64
}

// replica is one container of one pod, through all its restarts.
type replica struct {
	pod       *pod
	podName   string
	container *containerUsage
	// first and last are the times between which it had usage; last is zero if it had none.
	first, last float64
	// starts are when each of its instances started, by cgroup id.
	starts map[string]float64
	// oom is what is known of its kills, by pod uid.
	oom map[string]*oomRecord
	// rates and sizes are its CPU and memory.
	rates, sizes histogram
	instances    map[string]*instance
	restarts     restartRecord
	// settings are its last requests and limits, by the container's series for each.
	settings map[*Series]promapi.Sample
}

func newWorkloadUsage(target Target) *workloadUsage {
	return &workloadUsage{Workload: Workload{Target: target}, containers: map[string]*containerUsage{}, jobs: map[string]bool{}}
}

func (t Target) controller() render.ObjectID { return cmp.Or(t.Controller, t.Workload) }

// replicaOf is the replica that a series describes, or nil if it belongs to no target.
func (r *reader) replicaOf(labels map[string]string) *replica {
	p, name := r.pods[podOf(labels)], labels["container"]
	if p == nil {
		return nil
	}
	if p.replicas[name] == nil {
		if !isValidName(name) {
			return nil
		}
		if p.workload.containers[name] == nil {
			p.workload.containers[name] = &containerUsage{Container: Container{Name: name}}
		}
		p.replicas[name] = &replica{pod: p, podName: labels["pod"], container: p.workload.containers[name], first: math.Inf(1)}
		p.workload.containers[name].replicas = append(p.workload.containers[name].replicas, p.replicas[name])
	}
	return p.replicas[name]
}

// ran notes that the replica had usage from first to last.
func (p *replica) ran(first, last float64) {
	p.first, p.last = min(p.first, first), max(p.last, last)
}

func (r *reader) result() *History {
	history := &History{
		Start: unixTime(r.start), End: unixTime(r.end), Step: time.Duration(r.step) * time.Second,
		Selector: r.selector.String(), Notes: r.notes,
	}
	r.gatherPods()
	for _, usage := range r.workloads {
		if usage.isFlaggerCopy {
			continue
		}
		workload := r.finish(usage)
		if usage.flaggerCopy != nil {
			if primary := r.finish(usage.flaggerCopy); r.takesLoad(&primary, &workload) {
				workload = primary
			}
		}
		if len(workload.Containers) > 0 {
			history.Workloads = append(history.Workloads, workload)
		} else {
			history.Missing = append(history.Missing, usage.Target)
		}
	}
	return history
}

// gatherPods adds what is known of each pod to its workload.
func (r *reader) gatherPods() {
	firstUsage := math.Inf(1)
	for _, p := range r.pods {
		for _, replica := range p.replicas {
			firstUsage = min(firstUsage, replica.first)
		}
	}
	for _, p := range r.pods {
		if p.readyAfter > 0 {
			p.workload.startupDelays = append(p.workload.startupDelays, p.readyAfter)
		}
		for _, replica := range p.replicas {
			if replica.last > float64(r.start) {
				p.workload.jobs[p.job] = true
			}
			for _, record := range replica.oom {
				replica.container.OOMKills = append(replica.container.OOMKills, record.kills(max(firstUsage, float64(r.start)))...)
			}
		}
	}
}

func (r *reader) finish(usage *workloadUsage) Workload {
	workload := usage.Workload
	for _, name := range slices.Sorted(maps.Keys(usage.containers)) {
		c := usage.containers[name]
		if c.Running == nil && c.MemoryPeak == nil {
			continue
		}
		r.finishContainer(c, usage.controller().Kind)
		workload.Containers = append(workload.Containers, c.Container)
	}
	workload.StartupDelay = time.Duration(median(usage.startupDelays)) * time.Second
	switch usage.controller().Kind {
	case "CronJob":
		workload.Runs = len(usage.jobs)
	case "Job":
		workload.Runs = r.stretches(&workload)
	}
	return workload
}

func (r *reader) finishContainer(c *containerUsage, kind string) {
	c.replicas = slices.DeleteFunc(c.replicas, func(p *replica) bool { return p.last <= float64(r.start) })
	slices.SortFunc(c.replicas, func(a, b *replica) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.podName, b.podName))
	})
	r.finishWarmup(c)
	for _, rates := range []Series{c.Running, c.CPUTotal, c.CPUBusiest, c.CPUWarmup, c.CPUSettled, c.Throttled} {
		rates.dropNoise()
	}
	c.capRSS()
	c.CPUP95 = pooled(c.replicas, cpuOf).quantile(0.95)
	c.StartupCPU = median(c.startupRates)
	slices.SortFunc(c.OOMKills, func(a, b OOMKill) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Limit, b.Limit)) })
	c.OOMKills, c.Restarts = latest(c.OOMKills), latest(r.restartsOf(c))
	c.KillsVisible = len(c.OOMKills) > 0 || c.killsVisible(isBatch(kind))
	c.Revisions, c.Ran = latest(r.revisionsOf(c)), r.ranOf(c)
	if !isBatch(kind) {
		c.Pods = r.podsOf(c, kind == "DaemonSet")
	}
}

func isBatch(kind string) bool { return kind == "Job" || kind == "CronJob" }

func latest[T any](events []T) []T { return events[max(0, len(events)-mostEvents):] }

// within turns Unix seconds into a time, moved into the window if it lies outside.
func (g grid) within(at float64) time.Time { return unixTime(min(max(int64(at), g.start), g.end)) }

// dropNoise rounds to 12 significant bits, or 0.03%. A scrape's timing is less exact than that, and
// the bits below would be half of a recording.
func (s Series) dropNoise() {
	const dropped = 1<<12 - 1
	for i, value := range s {
		s[i] = math.Float32frombits((math.Float32bits(value) + dropped/2) &^ dropped)
	}
}

// ranIn reports whether the container had any usage in a slot.
func (c *Container) ranIn(slot int) bool {
	return stats.Known(stats.At(c.Running, slot)) || stats.Known(stats.At(c.MemoryPeak, slot))
}

func (w *Workload) ranIn(slot int) bool {
	for i := range w.Containers {
		if w.Containers[i].ranIn(slot) {
			return true
		}
	}
	return false
}

// stretches counts the separate times at which a workload ran. A Job keeps its name from one
// release to the next, and a run may have many pods, so names cannot count its runs.
func (g grid) stretches(workload *Workload) int {
	count, last := 0, 0
	for slot := range g.slots() {
		if workload.ranIn(slot) {
			if count == 0 || int64(slot-last-1)*g.step > longestGap {
				count++
			}
			last = slot
		}
	}
	return count
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[len(values)/2]
}
