package memory

import (
	"maps"
	"slices"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	memoryName = lazy.Regexp(`cache|heap|buffer|(^|[-.]|max)mem`)
	// otherName is a size on disk, a time in minutes, or the resources of some other pod.
	otherName = lazy.Regexp(`disk|file|volume|ttl|time|[-.]age|interval|period|duration|expir|valid|cpu|request|^memory$`)
)

// leastUnlisted leaves out small sizes, and most times in minutes, which are written like mebibytes.
const leastUnlisted = 64 * mebibyte

// Unlisted finds the largest setting that is not in the table and yet looks like a size of memory, such as
// --index-cache-size=2GB. One above the container's memory limit is taken to be something else. Bytes is 0 for none.
func Unlisted(release *render.Release, workload *render.Workload, container *render.Container, added []Setting) (text string, bytes float64) {
	r := newReader(release, workload, container, added)
	pairs := r.pairs("", r.commandLine()...)
	for _, name := range slices.Sorted(maps.Keys(r.env)) {
		pairs = append(pairs, r.pairs(name+"=", r.env[name])...)
	}
	if container.Role == render.Regular && !isCompanion(container) {
		for _, file := range r.files() {
			pairs = append(pairs, r.pairs("", file)...)
		}
	}
	limit := container.Resources.Limits.Memory().AsApproximateFloat64()
	for _, p := range pairs {
		size := form{}.read(p.value) // 0 without a unit
		if size <= bytes || size < leastUnlisted || (limit > 0 && size > limit) || p.source.isLimit {
			continue
		}
		name := plainName(p.name)
		if _, listed := r.formOf(p.name); !listed && memoryName().MatchString(name) && !otherName().MatchString(name) {
			if text, bytes = p.name+p.gap+p.value, size; p.source.isSecret() {
				text = "a size in " + p.source.object.ObjectID.String()
			}
		}
	}
	return text, bytes
}
