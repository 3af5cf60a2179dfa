package rules

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Heap is the most memory that a container's JVM, Node.js or Go runtime is told it may fill.
type Heap struct {
	// Flag is the setting as written, such as "-Xmx1g" or "GOMEMLIMIT=900MiB".
	Flag string
	// Bytes is its size. It is 0 for a setting that follows the memory limit, which Percent then gives.
	Bytes   int64
	Percent float64

	// maxPercent is the largest share of the limit that leaves this runtime room for its other memory.
	maxPercent float64
	source     setting
	line       int
}

const (
	heapMaxPercent = 90
	// GOMEMLIMIT covers the runtime's stacks and metadata too, so it needs less room.
	goMaxPercent = 95
)

// LeastLimit is the smallest memory limit that heap-above-limit accepts. It is 0 where Bytes is.
func (h Heap) LeastLimit() int64 {
	return int64(math.Ceil(float64(h.Bytes) * 100 / cmp.Or(h.maxPercent, heapMaxPercent)))
}

// setting is a text that a container is started with, and the field that holds it.
type setting struct {
	text   string
	object *render.Object
	field  render.Path
}

// optionPrecedence ranks the variables that runtimes read by themselves against the command line, which
// is 1. A start script puts any other variable on the command line, in an order that cannot be known.
var optionPrecedence = map[string]int{"JAVA_TOOL_OPTIONS": -2, "JDK_JAVA_OPTIONS": -1, "NODE_OPTIONS": -1, "_JAVA_OPTIONS": 2}

// HeapOf finds the heap size that a container sets with -Xmx, MaxRAMPercentage, --max-old-space-size or
// GOMEMLIMIT: in its command, its arguments, or its environment, the release's ConfigMaps included.
func HeapOf(release *render.Release, workload *render.Workload, container *render.Container) (Heap, bool) {
	var best Heap
	var bestRank int
	consider := func(heap Heap, rank int) {
		// A fixed size beats a share of the limit wherever it stands.
		order := cmp.Or(cmp.Compare(min(heap.Bytes, 1), min(best.Bytes, 1)), cmp.Compare(rank, bestRank),
			cmp.Compare(heap.Bytes, best.Bytes), cmp.Compare(heap.Percent, best.Percent))
		if heap.Flag != "" && (best.Flag == "" || order > 0) {
			best, bestRank = heap, rank
		}
	}
	env := environment(release, workload, container)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		if name == "GOMEMLIMIT" {
			consider(goMemoryLimit(env[name]), 0)
		} else {
			consider(lastHeapFlag([]setting{env[name]}, env), optionPrecedence[name])
		}
	}
	var words []setting
	for i, word := range container.Command {
		words = append(words, setting{word, workload.Object, container.Path.Child("command").Index(i)})
	}
	for i, word := range container.Args {
		words = append(words, setting{word, workload.Object, container.Path.Child("args").Index(i)})
	}
	consider(lastHeapFlag(words, env), 1)
	return best, best.Flag != ""
}

// environment returns the container's variables whose values the release itself holds.
func environment(release *render.Release, workload *render.Workload, container *render.Container) map[string]setting {
	configMap := func(name string) (*render.Object, map[string]string) {
		if object := release.Find(render.ObjectID{Kind: "ConfigMap", Namespace: workload.Namespace, Name: name}); object != nil {
			if typed, ok := object.Typed.(*corev1.ConfigMap); ok {
				return object, typed.Data
			}
		}
		return nil, nil
	}
	env := map[string]setting{}
	for _, source := range container.EnvFrom {
		if source.ConfigMapRef != nil {
			object, data := configMap(source.ConfigMapRef.Name)
			for key, text := range data {
				env[source.Prefix+key] = setting{text, object, render.Path{"data", key}}
			}
		}
	}
	for i, variable := range container.Env {
		delete(env, variable.Name)
		if variable.ValueFrom == nil {
			env[variable.Name] = setting{variable.Value, workload.Object, container.Path.Child("env", strconv.Itoa(i), "value")}
		} else if ref := variable.ValueFrom.ConfigMapKeyRef; ref != nil {
			object, data := configMap(ref.Name)
			if text, ok := data[ref.Key]; ok {
				env[variable.Name] = setting{text, object, render.Path{"data", ref.Key}}
			}
		}
	}
	return env
}

var (
	heapFlag = regexp.MustCompile(`^(?:(?:-J)?(?:-Xmx|-XX:MaxHeapSize=)(\d+)([kKmMgGtT]?)` +
		`|--max[-_]old[-_]space[-_]size=(\d+)` +
		`|(?:(?:-J)?-XX:MaxRAMPercentage|--max-old-space-size-percentage)=(\d+(?:\.\d*)?))$`)
	goLimit   = regexp.MustCompile(`^(\d+)(?:B|([KMGT])iB)?$`)
	reference = regexp.MustCompile(`\$(?:\(\w+\)|\{\w+\})`)
)

// lastHeapFlag returns the flag that a runtime would heed among the settings: the last size, or else the last share.
func lastHeapFlag(settings []setting, env map[string]setting) Heap {
	var last Heap
	for _, s := range settings {
		if !strings.Contains(s.text, "-X") && !strings.Contains(s.text, "--max") {
			continue
		}
		for number, line := range strings.Split(s.text, "\n") {
			for _, word := range shellWords(expand(line, env)) {
				if heap := parseHeapFlag(word); heap.Bytes > 0 || (heap.Percent > 0 && last.Bytes == 0) {
					heap.source, heap.line = s, number
					last = heap
				}
			}
		}
	}
	return last
}

// expand fills in $(NAME) and ${NAME} where the value is short enough to be a size, as in -Xmx$(HEAP).
func expand(line string, env map[string]setting) string {
	return reference.ReplaceAllStringFunc(line, func(ref string) string {
		if value, ok := env[ref[2:len(ref)-1]]; ok && len(value.text) <= len("9223372036854775807") {
			return value.text
		}
		return ref
	})
}

// shellWords splits a line of options or of a script, up to a comment. It drops the NAME= of an assignment.
func shellWords(line string) []string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\"'\\;,", r) })
	for i, word := range words {
		if word[0] == '#' {
			return words[:i]
		}
		if _, value, ok := strings.Cut(word, "=-"); ok {
			words[i] = "-" + value
		}
	}
	return words
}

func parseHeapFlag(word string) Heap {
	heap := Heap{Flag: word, maxPercent: heapMaxPercent}
	switch match := heapFlag.FindStringSubmatch(word); {
	case match == nil:
		return Heap{}
	case match[1] != "":
		heap.Bytes = binarySize(match[1], match[2])
	case match[3] != "":
		heap.Bytes = binarySize(match[3], "M")
	default:
		if percent, err := strconv.ParseFloat(match[4], 64); err == nil {
			heap.Percent = percent
		}
	}
	return heap
}

func goMemoryLimit(s setting) Heap {
	match := goLimit.FindStringSubmatch(s.text)
	if match == nil || binarySize(match[1], match[2]) == 0 {
		return Heap{}
	}
	return Heap{Flag: "GOMEMLIMIT=" + s.text, Bytes: binarySize(match[1], match[2]), maxPercent: goMaxPercent, source: s}
}

// binarySize is digits times the unit K, M, G or T. It is 0 from a pebibyte up, which is a way to write "no limit".
func binarySize(digits, unit string) int64 {
	shift := 0
	if unit != "" {
		shift = 10 * (1 + strings.Index("KMGT", strings.ToUpper(unit)))
	}
	size, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || size >= 1<<(50-shift) {
		return 0
	}
	return size << shift
}
