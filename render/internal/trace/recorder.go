package trace

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"reflect"
	"slices"
	"text/template/parse"
)

// maxEvents bounds the log's memory. Files that run after it is full have no origins.
const maxEvents = 2 << 20

// ErrOutputLimit stops a render that prints more than Recorder.OutputLimit.
var ErrOutputLimit = errors.New("output limit")

// Recorder logs one render. The methods that rewritten templates call are File, Mark, Enter and Pass.
type Recorder struct {
	StandIns
	RealRandom  bool
	OutputLimit int64
	// Lenient makes a render go on past `fail` and `required`, and stop if it runs away.
	Lenient bool
	// OnFile is told Helm's name for each template file as it starts.
	OnFile func(name string)

	handle  map[string]any
	sites   map[int][]*site // by Template.serial
	defines map[string][]*part
	events  []event
	entered []entry
	loops   []*loop
	files   map[string]*file
	current *file
	printed int64
	refused bool
	values  map[uintptr][]string

	// makesCopies is true if a template names one of copyFunctions. The rest serves TraceCopies.
	makesCopies bool
	callers     []int // by event; -1 for none
	changes     map[uintptr][]change
	outputs     map[helperCall]*helperOutput
}

// event is one run of a site. Those that ran inside its pipeline stand right before it in the log.
type event struct {
	site  *site
	value any
	roots []any
	// text is what a printing action printed.
	text string
	// first is the index of the first event inside it, or its own.
	first int
}

type entry struct {
	site  *site
	first int
}

// loop is one run of a range.
type loop struct {
	event, rounds int
	// keys are those of a map, in the order of the rounds; they are sorted when first needed.
	keys []string
}

// iteration is the value of the event with which a round of a loop begins.
type iteration struct {
	loop   *loop
	number int
}

// file is the part of the log in which one template file ran.
type file struct {
	name       string
	begin, end int
	stream     *stream
	values     map[string]any
}

// Handle is what `lookup` must return for LookupAPIVersion.
func (r *Recorder) Handle() map[string]any {
	if r.handle == nil {
		r.handle = map[string]any{"r": r}
	}
	return r.handle
}

// File reports that a file's body starts, with the given dot.
func (r *Recorder) File(dot any) string {
	if len(r.entered) > 0 {
		return ""
	}
	template, _ := member(dot, "Template")
	name, _ := member(template, "Name")
	if name, ok := name.(string); ok && r.files[name] == nil {
		r.current = &file{name: name, begin: len(r.events), end: len(r.events)}
		r.files[name] = r.current
		values, _ := member(dot, "Values")
		r.current.values, _ = asMap(values)
		// Seeding by file keeps one file's random text the same when another's changes.
		seed := fnv.New64a()
		_, _ = seed.Write([]byte(name))
		r.random = rand.New(rand.NewPCG(seed.Sum64(), 0))
		r.OnFile(name)
	}
	return ""
}

// Mark reports a site that has no pipeline.
func (r *Recorder) Mark(id int) (string, error) {
	e := event{site: r.site(id), first: len(r.events)}
	switch last := len(r.loops) - 1; e.site.kind {
	case iterateSite:
		e.value = iteration{r.loops[last], r.loops[last].rounds}
		r.loops[last].rounds++
	case rangeEndSite:
		r.loops = r.loops[:last]
	}
	return "", r.log(e)
}

// Enter reports that a pipeline which nests is about to run.
func (r *Recorder) Enter(id int) int {
	r.entered = append(r.entered, entry{r.site(id), len(r.events)})
	return id
}

// Pass reports a pipeline's result, and hands it on. As a reflect.Value a struct field stays
// addressable, and so keeps its pointer methods: .Capabilities.KubeVersion prints through one.
func (r *Recorder) Pass(id int, result reflect.Value, roots ...any) (reflect.Value, error) {
	var value any
	if result.IsValid() {
		value = result.Interface()
	}
	e := event{site: r.site(id), value: value, roots: roots, first: len(r.events)}
	if e.site.nests {
		last := len(r.entered) - 1
		e.first, r.entered = r.entered[last].first, r.entered[:last]
	}
	if e.site.kind == printSite {
		e.text = printed(value)
		if result.CanAddr() {
			e.text = printed(result.Addr().Interface())
		}
	}
	if e.site.kind == rangeSite {
		r.loops = append(r.loops, &loop{event: len(r.events)})
	}
	if _, counts := value.([]int); counts {
		e.value = nil // from `until`: can be huge, and names no values
	}
	return result, r.log(e)
}

func (r *Recorder) site(id int) *site { return r.sites[id>>siteBits][id&(1<<siteBits-1)] }

func (r *Recorder) log(e event) error {
	r.append(e)
	if e.site.next != nil {
		r.append(event{site: e.site.next, first: len(r.events)})
	}
	if r.Overflowed() {
		return ErrOutputLimit
	}
	if r.RanAway() {
		return errRunaway
	}
	return nil
}

func (r *Recorder) append(e event) {
	outermost := len(r.entered) == 0
	if outermost {
		r.printed += int64(len(e.text))
		if text, ok := e.site.node.(*parse.TextNode); ok {
			r.printed += int64(len(text.Text))
		}
	}
	if len(r.events) < maxEvents {
		if len(r.events) == cap(r.events) {
			r.events = slices.Grow(r.events, len(r.events)) // append would grow it by only a quarter
		}
		r.events = append(r.events, e)
		if outermost && r.current != nil {
			r.current.end = len(r.events)
		}
	}
}

// Overflowed reports whether the render printed more than OutputLimit.
func (r *Recorder) Overflowed() bool { return r.printed > r.OutputLimit }

// Stopped tells where a failed render was: the file that was running, and its open actions, outermost first.
func (r *Recorder) Stopped() (name string, open []Place) {
	if r.current != nil {
		name = r.current.name
	}
	for _, entry := range r.entered {
		open = append(open, entry.site.place())
	}
	return name, open
}

// printed is what text/template prints for a value.
func printed(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case nil:
		return noValue
	case fmt.Stringer:
		return fmt.Sprint(value)
	}
	if v := reflect.Indirect(reflect.ValueOf(value)); v.IsValid() {
		value = v.Interface()
	}
	return fmt.Sprint(value)
}

// noValue is printed for an unset value. Helm deletes it from the finished text.
const noValue = "<no value>"
