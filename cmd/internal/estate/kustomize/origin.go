package kustomize

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

// Object is a built object.
type Object struct {
	Value map[string]any
	// Origins are its resource or generator, then each patch that was applied to it, in order.
	Origins []Origin
	// Reads are the files that it is built from.
	Reads []string
}

// Origin is a place that writes an object, or a part of one.
type Origin struct {
	// Place has as its Key the path in the object that it writes: none for a resource or a merge patch.
	Place render.ValuesLayer
	// Node is what is written there. It is nil for a file that a generator takes whole.
	Node    *yaml.Node
	IsPatch bool
}

// Below narrows the origin to a path in the object. The Key of the result starts at that path, and
// its Node is nil if the origin does not write it yet. It fails if the origin is about another part.
func (o Origin) Below(path ...string) (Origin, bool) {
	key := o.Place.Key
	switch {
	case key.HasPrefix(path):
		o.Place.Key = key[len(path):]
		if len(o.Place.Key) == 0 {
			o.Place.Key = nil
		}
		return o, true
	case !render.Path(path).HasPrefix(key):
		return Origin{}, false
	}
	rest := render.Path(path[len(key):])
	_, o.Node = rest.Find(o.Node)
	o.Place.Key = nil
	if o.Place.InString {
		o.Place.Inside = o.Place.Inside.Child(rest...)
	} else {
		o.Place.At = o.Place.At.Child(rest...)
	}
	return o, true
}

// Writer returns the last origin that writes a path, narrowed to it.
func (o Object) Writer(path ...string) (Origin, bool) {
	for _, origin := range slices.Backward(o.Origins) {
		if below, ok := origin.Below(path...); ok && below.Place.Key == nil && (below.Node != nil || origin.Node == nil) {
			return below, true
		}
	}
	return Origin{}, false
}

// Text is the string at a path, or "".
func (o Object) Text(path ...string) string {
	text, _ := render.Path(path).Lookup(o.Value).(string)
	return text
}

// A mark is a field at the top of an object, where no selector or hash sees it. Generators can only set annotations.
const markPrefix = "chartfit-mark-"

func (b *Builder) newMark(origins ...Origin) int {
	b.marks = append(b.marks, origins)
	return len(b.marks) - 1
}

func markName(mark int) string { return markPrefix + strconv.Itoa(mark) }

// marksOf gives the marks of a built object, and may take them off.
func marksOf(value map[string]any, remove bool) map[int]bool {
	marks := map[int]bool{}
	annotations, _ := render.Path{"metadata", "annotations"}.Lookup(value).(map[string]any)
	for _, table := range []map[string]any{value, annotations} {
		for name := range table {
			if number, ok := strings.CutPrefix(name, markPrefix); ok {
				mark, _ := strconv.Atoi(number)
				marks[mark] = true
				if remove {
					delete(table, name)
				}
			}
		}
	}
	return marks
}

func (b *Builder) trace(top *plan, value map[string]any) Object {
	marks := marksOf(value, true)
	object := Object{Value: value}
	var order []int
	order, object.Reads = top.follow(marks)
	for _, mark := range order {
		for _, origin := range b.marks[mark] {
			object.Origins, object.Reads = append(object.Origins, origin), append(object.Reads, origin.Place.File)
		}
	}
	return object
}

// follow puts an object's marks in the order in which they were set, and lists the files that it passed through.
func (p *plan) follow(marks map[int]bool) (order []int, reads []string) {
	// Two overlays may bring in one base: the object came through the one that explains more.
	for mark := range marks {
		for _, resource := range p.holders[mark] {
			if below, files := resource.follow(marks); len(below) > len(order) {
				order, reads = below, files
			}
		}
	}
	own := func(list []int) {
		for _, mark := range list {
			if marks[mark] {
				order = append(order, mark)
			}
		}
	}
	own(p.objects)
	own(p.generators)
	for _, component := range p.components {
		below, files := component.follow(marks)
		order, reads = append(order, below...), append(reads, files...)
	}
	own(p.patches)
	return order, append(reads, p.own...)
}
