package rules

import (
	"cmp"
	"math"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/memory"
)

// Heap is the most memory that a container's JVM, Node.js, .NET or Go runtime is told it may fill.
type Heap struct {
	// Flag is the setting as written, such as "-Xmx1g" or "GOMEMLIMIT=900MiB".
	Flag string
	// Bytes is its size. It is 0 for a setting that follows the memory limit, which Percent then gives.
	Bytes   int64
	Percent float64

	pool memory.Pool
}

// LeastLimit is the smallest memory limit that heap-above-limit accepts. It is 0 where Bytes is.
func (h Heap) LeastLimit() int64 {
	const usualPercent = 90
	return int64(math.Ceil(float64(h.Bytes) * 100 / cmp.Or(h.pool.MostPercent, usualPercent)))
}

// HeapOf finds the heap size that a container sets in its command, its arguments or its environment,
// the release's ConfigMaps and Secrets included. Package memory finds the other kinds of setting too.
func HeapOf(release *render.Release, workload *render.Workload, container *render.Container) (Heap, bool) {
	pool, found := memory.WrittenHeap(release, workload, container)
	return Heap{Flag: pool.Text, Bytes: pool.Bytes, Percent: pool.Percent, pool: pool}, found
}
