package memory

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Pool is memory that a program may fill.
type Pool struct {
	// Text is the setting as written, such as "-Xmx1g", or a phrase such as "the JVM's default heap".
	Text string
	// Bytes is its size. It is 0 for a pool that follows the memory limit, which Percent then gives.
	Bytes   int64
	Percent float64
	// SetAside is a part of the limit that Percent does not count.
	SetAside int64
	// MostPercent is the largest share of the limit that leaves room beside the pool. A new limit is Room times its size.
	MostPercent, Room float64
	// Soft is true where the size covers all of the program's memory, and is one that it tries to stay under.
	// Fills is true if it collects no garbage until it gets there.
	Soft, Fills bool
	// Shared is true for shared memory, which the kernel counts as page cache.
	Shared bool
	// Threshold is true where the size covers all of the program's memory, and it refuses work near it.
	Threshold bool
	// Extra is true for the most that buffers or files may take on top of the rest. It is often never meant to be reached.
	Extra bool
	// Object and Field hold the setting. They are nil for a default and for a volume.
	Object *render.Object
	Field  render.Path

	form    form
	written pair
	rank    int
	isJVM   bool
}

// LeastLimit is the smallest memory limit that leaves room beside the pool. It is 0 where Bytes is.
func (p Pool) LeastLimit() int64 { return int64(math.Ceil(float64(p.Bytes) * 100 / p.MostPercent)) }

// Origin is where the setting comes from. The pool must have an Object.
// The lines of a Secret come without their text, which may hold more than the setting.
func (p Pool) Origin() (origin render.Origin) {
	if strings.Contains(p.written.source.text, "\n") {
		origin = p.Object.LineOrigin(p.Field, p.written.line)
	} else {
		origin = p.Object.Origin(p.Field)
	}
	if p.written.source.isSecret() {
		origin.Location.Text, origin.Template.Text = "", ""
	}
	return origin
}

// TextFor is the setting of a pool of fixed size, written for another size.
func (p Pool) TextFor(bytes float64) string {
	return p.written.name + p.written.gap + p.form.write(bytes, p.written.value)
}

// UsualPercent is a share of the limit that suits most JVMs' heaps.
const UsualPercent = 75

// TextForUsualPercent is the setting that gives a JVM's smaller heap that share. It is empty for any other pool.
func (p Pool) TextForUsualPercent() string {
	if p.Bytes == 0 && p.Percent < UsualPercent && p.isJVM {
		return fmt.Sprint("-XX:MaxRAMPercentage=", UsualPercent)
	}
	return ""
}

// Ranks say which of two settings a program uses. A start script puts a variable on the command line,
// in an order that cannot be known, unless it is one that the runtime reads by itself.
const (
	fileRank        = -3
	commandLineRank = 1
)

var variableRanks = map[string]int{"JAVA_TOOL_OPTIONS": -2, "JDK_JAVA_OPTIONS": -1, "NODE_OPTIONS": -1, "_JAVA_OPTIONS": 2}

// Pools finds what a container sets in its command, its arguments, its environment and the files that it
// mounts from the release's ConfigMaps, and the defaults of what it does not set. Each program has one pool,
// and so has each volume in memory that has a size.
func Pools(release *render.Release, workload *render.Workload, container *render.Container, added []Setting) []Pool {
	r := newReader(release, workload, container, added)
	pools := r.startOptions()
	for _, file := range r.files() {
		pools = append(pools, r.lastOfEach(fileRank, r.pairs("", file))...)
	}
	pools = oneForEach(slices.DeleteFunc(pools, func(p Pool) bool { return !r.isMeantFor(p) }), outranks)
	if slices.ContainsFunc(pools, func(p Pool) bool { return p.form.heap && p.Bytes > 0 }) {
		pools = slices.DeleteFunc(pools, func(p Pool) bool { return p.form.program == initialHeap })
	}
	if byDefault, found := r.defaultSize(); found && !slices.ContainsFunc(pools, func(p Pool) bool { return p.form.sharesPool(byDefault.program) }) {
		pools = append(pools, Pool{
			Text: byDefault.text, Percent: byDefault.percent, SetAside: byDefault.setAside,
			MostPercent: byDefault.mostPercent, Room: byDefault.room, Threshold: byDefault.threshold, isJVM: byDefault.isJVM,
		})
	}
	return append(pools, r.memoryVolumes()...)
}

// memoryVolumes are those that the container can write to. Their files count towards its limit.
func (r *reader) memoryVolumes() []Pool {
	var pools []Pool
	for _, volume := range r.workload.Pod.Spec.Volumes {
		writes := func(mount corev1.VolumeMount) bool { return mount.Name == volume.Name && !mount.ReadOnly }
		if dir := volume.EmptyDir; dir != nil && dir.Medium == corev1.StorageMediumMemory && dir.SizeLimit != nil && slices.ContainsFunc(r.container.VolumeMounts, writes) {
			pools = append(pools, Pool{
				Text: fmt.Sprintf("the %s of volume %s", dir.SizeLimit, volume.Name), Bytes: dir.SizeLimit.Value(), MostPercent: 100, Room: 1, Extra: true,
			})
		}
	}
	return pools
}

// WrittenHeap finds the heap that a container's command line or environment spells out.
func WrittenHeap(release *render.Release, workload *render.Workload, container *render.Container) (Pool, bool) {
	pools := slices.DeleteFunc(newReader(release, workload, container, nil).startOptions(), func(p Pool) bool {
		return !p.form.heap || p.written.source.isLimit
	})
	if pools = oneForEach(pools, outranks); len(pools) > 0 {
		return pools[0], true
	}
	return Pool{}, false
}

func newReader(release *render.Release, workload *render.Workload, container *render.Container, added []Setting) *reader {
	r := &reader{release: release, workload: workload, container: container, added: map[string]form{}}
	r.env = r.environment()
	for _, s := range added {
		if room := cmp.Or(s.Room, 1.25); strings.Contains(container.Image, s.Image) {
			r.added[plainName(s.Name)] = form{program: &program{mostPercent: max(90, 100/room), room: room, image: s.Image}, unit: s.unit()}
		}
	}
	return r
}

func (r *reader) startOptions() []Pool {
	var pools []Pool
	for _, name := range slices.Sorted(maps.Keys(r.env)) {
		// Most variables hold no size, and parsing them all is slow. A size has a decimal or hex digit, or comes from a $(reference).
		if variable := r.env[name]; strings.ContainsAny(variable.text, "123456789ABCDEF$") {
			pools = append(pools, r.lastOfEach(variableRanks[name], r.pairs(name+"=", variable))...)
		}
	}
	return append(pools, r.lastOfEach(commandLineRank, r.pairs("", r.commandLine()...))...)
}

func (r *reader) formOf(name string) (form, bool) {
	f, found := r.added[plainName(name)]
	if !found {
		f, found = table[plainName(name)]
	}
	return f, found
}

// lastOfEach returns what each program would use of one run of words: the last size, or else the last share.
func (r *reader) lastOfEach(rank int, pairs []pair) []Pool {
	var pools []Pool
	for _, p := range pairs {
		f, found := r.formOf(p.name)
		if !found {
			continue
		}
		pool := Pool{
			Text: p.name + p.gap + p.value, MostPercent: f.mostPercent, Room: f.room, Shared: f.shared, Threshold: f.threshold, Extra: f.extra,
			Soft: f.soft, Fills: f.soft && strings.EqualFold(r.env["GOGC"].text, "off"),
			Object: p.source.object, Field: p.source.field, form: f, written: p, rank: rank, isJVM: strings.Contains(p.name, "-XX:"),
		}
		switch size := f.read(p.value); {
		case f.percent:
			pool.Percent = size
		case p.source.isLimit:
			pool.Text, pool.Percent = p.name, 100*size/nominalLimit
		default:
			pool.Bytes = int64(size)
		}
		if pool.Bytes > 0 || pool.Percent > 0 {
			pools = append(pools, pool)
		}
	}
	return oneForEach(pools, func(later, earlier Pool) bool { return later.Bytes > 0 || earlier.Bytes == 0 })
}

// outranks prefers a fixed size to a share of the limit wherever it stands, and of two with one rank the larger.
func outranks(a, b Pool) bool {
	return cmp.Or(cmp.Compare(min(a.Bytes, 1), min(b.Bytes, 1)), cmp.Compare(a.rank, b.rank),
		cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Percent, b.Percent)) > 0
}

// sharesPool is true of any two runtimes too: one container has one heap, whatever variables it shares with others.
func (p *program) sharesPool(other *program) bool { return p == other || (p.heap && other.heap) }

func oneForEach(pools []Pool, replaces func(later, earlier Pool) bool) []Pool {
	var kept []Pool
	for _, pool := range pools {
		i := slices.IndexFunc(kept, func(k Pool) bool { return k.form.sharesPool(pool.form.program) })
		if i < 0 {
			kept = append(kept, pool)
		} else if replaces(pool, kept[i]) {
			kept[i] = pool
		}
	}
	return kept
}

// isMeantFor reports whether a setting is meant for this container. Files and variables are often shared by a
// whole pod, so they go to the container that looks like the program, or else to any that is no companion.
func (r *reader) isMeantFor(pool Pool) bool {
	f, c := pool.form, r.container
	switch {
	case f.ambiguous:
		return f.runsIn(c) && strings.HasPrefix(pool.written.name, "-")
	case f.runsIn(c), f.image != "", f.known == nil && pool.rank != fileRank:
		return true
	}
	return c.Role == render.Regular && !isCompanion(c) && !slices.ContainsFunc(r.workload.Containers, f.runsIn)
}

func (p *program) runsIn(c *render.Container) bool {
	return p.known != nil && c.Role != render.Init && !isCompanion(c) &&
		(p.known().MatchString(imageName(c)+" "+c.Name) || (len(c.Command) > 0 && p.known().MatchString(c.Command[0])))
}

func isCompanion(c *render.Container) bool {
	name, _, _ := strings.Cut(imageName(c), ":")
	return companion().MatchString(name + " " + c.Name)
}

// imageName is the last part of the image's path, with its tag.
func imageName(c *render.Container) string {
	image, _, _ := strings.Cut(c.Image, "@")
	return strings.ToLower(path.Base(image))
}

func (r *reader) defaultSize() (defaultSize, bool) {
	var words []string
	for _, p := range r.pairs("", r.commandLine()...) {
		words = append(words, path.Base(p.value))
	}
	words = append(words, strings.Join(words, " "))
	anyMatch := func(pattern func() *regexp.Regexp, texts ...string) bool {
		return pattern != nil && slices.ContainsFunc(texts, pattern().MatchString)
	}
	variables := slices.Collect(maps.Keys(r.env))
	for _, byDefault := range defaultSizes {
		// An init container often borrows the image for a script.
		if (r.container.Role != render.Init && anyMatch(byDefault.image, imageName(r.container))) || anyMatch(byDefault.command, words...) || anyMatch(byDefault.variable, variables...) {
			return byDefault, true
		}
	}
	return defaultSize{}, false
}
