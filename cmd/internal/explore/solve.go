package explore

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/sample"
	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
)

// boldness is how far from the given values a solver may go. Bolder changes can hide the faults that milder ones show.
type boldness int

const (
	switchesOn boldness = iota // turn on declared switches, and pick among the words that the chart names
	emptyKeys                  // also fill declared keys that are empty
	anyChange                  // also turn switches off, empty a text, set undeclared keys and change the Kubernetes version
)

// oldestMinor is the oldest Kubernetes 1.x for which branches are opened. Branches for older ones are dead code to most charts.
const oldestMinor = 23

// solver adds settings to a scenario until conditions hold, without undoing those that held before.
type solver struct {
	*scenario
	samples  *sample.Maker
	boldness boldness
	// bans are the combinations that are known to stop the render.
	bans [][]setting
	// pinned has, for each key that a condition relies on, the number of that condition.
	pinned  map[*survey.Key]int
	pins    []*survey.Key
	attempt int
}

func (e *explorer) newSolver(settings ...setting) *solver {
	s := &solver{scenario: newScenario(settings...), samples: e.samples, boldness: anyChange, pinned: map[*survey.Key]int{}}
	for _, each := range settings {
		s.pin(each.key)
	}
	return s
}

type demand struct {
	*survey.Condition
	truth bool
}

// satisfy makes all the demands hold, or changes nothing.
func (s *solver) satisfy(demands ...demand) bool {
	s.attempt++
	return s.tentatively(func() bool {
		return s.meet(demands) && !slices.ContainsFunc(demands, func(d demand) bool { return s.holds(d.Condition) == verdictOf(!d.truth) })
	})
}

func (s *solver) tentatively(try func() bool) bool {
	settings, pins := len(s.settings), len(s.pins)
	if try() {
		return true
	}
	s.truncate(settings)
	for _, key := range s.pins[pins:] {
		delete(s.pinned, key)
	}
	s.pins = s.pins[:pins]
	return false
}

// meet leaves the demands that offer a choice until the others have narrowed it.
func (s *solver) meet(demands []demand) bool {
	var choices []demand
	var plain func(d demand) bool
	plain = func(d demand) bool {
		switch d.Op {
		case survey.Always, survey.Never, survey.Unknown:
			return s.holds(d.Condition) != verdictOf(!d.truth)
		case survey.Not:
			return plain(demand{d.Left, !d.truth})
		case survey.And, survey.Or:
			if d.truth == (d.Op == survey.And) {
				return plain(demand{d.Left, d.truth}) && plain(demand{d.Right, d.truth})
			}
			choices = append(choices, d)
			return true
		}
		return s.pass(d)
	}
	return !slices.ContainsFunc(demands, func(d demand) bool { return !plain(d) }) &&
		!slices.ContainsFunc(choices, func(d demand) bool { return !s.choose(d) })
}

func (s *solver) choose(d demand) bool {
	sides := []*survey.Condition{d.Left, d.Right}
	if wanted := verdictOf(d.truth); s.holds(d.Left) != wanted && (s.holds(d.Right) == wanted || d.Left.Op == survey.Unknown) {
		slices.Reverse(sides)
	}
	return slices.ContainsFunc(sides, func(side *survey.Condition) bool {
		return s.tentatively(func() bool { return s.meet([]demand{{side, d.truth}}) })
	})
}

// pass makes the test of one key come out as demanded.
func (s *solver) pass(d demand) bool {
	if s.holds(d.Condition) == verdictOf(d.truth) {
		s.pin(d.Key)
		return true
	}
	for _, candidate := range s.candidates(d) {
		if passes(d.Condition, candidate.Value) == d.truth && s.set(candidate) {
			return true
		}
	}
	return false
}

func (s *solver) pin(key *survey.Key) {
	if _, ok := s.pinned[key]; !ok {
		s.pinned[key], s.pins = s.attempt, append(s.pins, key)
	}
}

func (s *solver) set(next setting) bool {
	key := next.key
	// Within one condition a sample may give way to another that is just as true.
	if attempt, ok := s.pinned[key]; ok && (attempt != s.attempt || s.isSet(key) != isTrue(next.Value)) || boldnessOf(next) > s.boldness {
		return false
	}
	for above := key; above.Parent != nil; above = above.Parent {
		value, _ := s.value(above.Parent)
		_, isPinned := s.pinned[above.Parent]
		if isItem := above == above.Parent.Item; !s.isSet(above.Parent) && (isPinned || isItem) || !isItem && survey.ShapeOf(value)&^survey.Map != 0 {
			return false
		}
	}
	for _, child := range key.Children() {
		if _, isPinned := s.pinned[child]; isPinned && s.isSet(child) != isTrue(child.In(next.Value)) {
			return false
		}
	}
	s.add(next)
	if slices.ContainsFunc(s.bans, s.includes) {
		s.truncate(len(s.settings) - 1)
		return false
	}
	s.pin(key)
	return true
}

func (s *scenario) includes(settings []setting) bool {
	return !slices.ContainsFunc(settings, func(each setting) bool {
		i, ok := s.latest[each.key]
		return !ok || !reflect.DeepEqual(s.settings[i].Value, each.Value)
	})
}

func boldnessOf(s setting) boldness {
	switch {
	case !isTrue(s.Value) || s.key.Input == survey.KubeVersion || !isOffered(s.key):
		return anyChange
	case s.madeUp || !s.key.Declared:
		return emptyKeys
	}
	return switchesOn
}

// isOffered reports whether the values declare a key, or an empty map that is there to hold it.
func isOffered(key *survey.Key) bool {
	above := key
	for !above.Declared {
		above = above.Parent
	}
	return above == key || !isTrue(above.Given)
}

// candidates lists the values that might make a test come out as demanded, the likeliest first.
func (s *solver) candidates(d demand) (found []setting) {
	key := d.Key
	named := func(values ...any) {
		for _, value := range values {
			found = append(found, setting{key: key, Sample: sample.Sample{Value: value}})
		}
	}
	madeUp := func(made sample.Sample) {
		if !isTrue(key.Given) {
			found = append(found, setting{key, made, survey.ShapeOf(made.Value) != survey.Boolean})
		}
	}
	current, inSample := s.value(key)
	switch shape := survey.ShapeOf(current); {
	case key.Input == survey.KubeVersion:
		given := version.MustParseGeneric(key.Given.(string))
		for minor := given.Minor(); minor >= oldestMinor; minor-- {
			named(fmt.Sprintf("1.%d.0", minor))
		}
	case key.Input == survey.API && isBuiltIn(key.Name()) && !isStable(key.Name()):
		// It has been removed, or is off in most clusters.
	case key.Input != survey.Value:
		named(true)
	case key.Parent == nil:
	case shape == survey.Boolean && (current == true || survey.ShapeOf(s.samples.For(key).Value) == shape):
		named(current != true)
	case d.Op == survey.Satisfies:
	case d.Op == survey.Above:
		named(d.Constant.(float64)+1, d.Constant)
	case d.Op == survey.HasShape && d.truth:
		madeUp(s.samples.For(key))
		madeUp(s.samples.As(key, d.Constant.(survey.Shape)))
	case d.Op == survey.HasShape:
		madeUp(s.samples.As(key, survey.Map))
	case (d.Op == survey.Equals || d.Op == survey.Contains) && d.truth:
		named(d.Constant)
	case d.Op == survey.Equals || d.Op == survey.Contains:
		madeUp(s.samples.For(key))
		named(s.samples.Choices(key)...)
	case d.truth:
		madeUp(s.samples.For(key))
	case shape == survey.Text:
		named("")
	case inSample && key.InItem:
		named(nil)
	}
	return found
}

func isBuiltIn(api string) bool {
	group, _, _ := strings.Cut(api, "/")
	return group == "v1" || scheme.Scheme.IsGroupRegistered(group)
}

func isStable(api string) bool {
	return !strings.Contains(api, "beta") && !strings.Contains(api, "alpha")
}
