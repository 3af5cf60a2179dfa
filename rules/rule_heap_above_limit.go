package rules

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func init() {
	register(Rule{
		ID:       "heap-above-limit",
		Severity: Warning,
		Summary:  "a heap size leaves no room under the memory limit",
		Explanation: "A runtime lets its heap grow to the size that it is given, and needs memory beside the heap. If the " +
			"two pass the limit, the container is OOM-killed, often only under load.\n\n" +
			"It reads `-Xmx`, `MaxRAMPercentage`, `--max-old-space-size`, `GOMEMLIMIT` and `DOTNET_GCHeapHardLimit` from the " +
			"command, the arguments and the environment, the release's ConfigMaps and Secrets included. It fires above 90% of the limit, " +
			"or 95% for Go. It is a note for an init container that runs to completion, which may only share the environment.",
		Bad:                 "javaOptions: -Xmx1g\nresources:\n  limits:\n    memory: 1Gi",
		Good:                "javaOptions: -XX:MaxRAMPercentage=75\nresources:\n  limits:\n    memory: 1Gi",
		UsesClusterDefaults: true,
		check:               checkHeaps,
	})
}

func checkHeaps(p *pass) {
	for _, view := range p.admittedPods() {
		for _, block := range view.containers {
			limit := view.ceiling([]*resourceBlock{block}, corev1.ResourceMemory)
			if limit == nil {
				continue
			}
			heap, found := HeapOf(p.Release, view.Workload, block.container)
			if !found || (heap.LeastLimit() <= limit.Value() && heap.Percent <= heap.pool.MostPercent) || block.hasWrongUnit(corev1.ResourceMemory) {
				continue
			}
			p.report(p.heapFinding(view, block, heap, limit))
		}
	}
}

func (p *pass) heapFinding(view *podView, block *resourceBlock, heap Heap, limit *resource.Quantity) Finding {
	verb := "leaves no room under"
	if heap.Bytes > limit.Value() {
		verb = "is above"
	}
	finding := p.from(heap.pool.Origin(), view.Object, heap.pool.Field, "%s %s the memory limit %s", heap.Flag, verb, limit)
	finding.Container = block.container.Name
	if heap.pool.Object != view.Object {
		finding.Field = block.container.Path
	}
	if block.runsToCompletion() {
		finding.Severity = Note
	}
	bound := block
	if !block.has(limitSide, corev1.ResourceMemory) {
		bound = view.level
	}
	finding = finding.related(bound.origin(limitSide, corev1.ResourceMemory))
	if heap.Bytes == 0 {
		return finding.help("the runtime needs memory beside its heap, so the container is OOM-killed as the heap fills; about 75%% is safe")
	}
	return finding.help("the container is OOM-killed as the heap fills; raise the limit to at least %dMi, or lower the heap to about three quarters of it",
		(heap.LeastLimit()+1<<20-1)>>20)
}
