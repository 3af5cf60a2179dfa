package patch

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// proof is a set of changes, and the render that shows them to be right.
type proof struct {
	changes []*change
	overlay map[string]any
	patched *render.Release
	view    map[*target]reading
}

// refusal says why a render proves nothing. blamed has the changes known to be at fault, if any are.
type refusal struct {
	err    error
	blamed map[*change]error
}

// prove returns as many of the changes as pass together.
func (s *search) prove(changes []*change) proof {
	s.retries = 0
	unchanged := proof{overlay: map[string]any{}, patched: s.release, view: s.view(s.release)}
	return s.extend(unchanged, changes)
}

// extend adds to a proof what it can of more.
func (s *search) extend(proven proof, more []*change) proof {
	for len(more) > 0 {
		next, refused := s.attempt(slices.Concat(proven.changes, more))
		if refused == nil {
			return next
		}
		if !s.mayRetry() {
			for _, c := range more {
				c.refuse(cmp.Or(refused.blamed[c], refused.err))
			}
			break
		}
		if !slices.ContainsFunc(more, func(c *change) bool { return refused.blamed[c] != nil }) {
			if half := len(more) / 2; half > 0 {
				return s.extend(s.extend(proven, more[:half]), more[half:])
			}
			refused.blamed = map[*change]error{more[0]: refused.err}
		}
		more = slices.DeleteFunc(slices.Clone(more), func(c *change) bool {
			why := refused.blamed[c]
			if why == nil {
				return false
			}
			c.firstRefusal = cmp.Or(c.firstRefusal, why)
			if !errors.As(why, new(unaccepted)) && c.respell() {
				return false
			}
			c.refuse(c.firstRefusal)
			return true
		})
	}
	return proven
}

// keepUnits writes amounts in the units that their keys have now, if the chart computes something
// else from them: a heap size of `trimSuffix "Mi"` comes to nothing for 2Gi.
func (s *search) keepUnits(proven proof) proof {
	computed := func(p proof) []SideEffect {
		return slices.DeleteFunc(s.sideEffects(p.patched), func(effect SideEffect) bool { return digest.MatchString(effect.After) })
	}
	effects := computed(proven)
	if len(effects) == 0 {
		return proven
	}
	var respelt []*change
	for _, c := range proven.changes {
		again := *c
		again.spelling = max(c.spelling, inOwnUnit)
		again.solve()
		respelt = append(respelt, &again)
	}
	if slices.EqualFunc(respelt, proven.changes, func(a, b *change) bool { return slices.Equal(a.settings, b.settings) }) {
		return proven
	}
	other, refused := s.attempt(respelt)
	if refused != nil || slices.EqualFunc(effects, computed(other), func(a, b SideEffect) bool { return a.After == b.After }) {
		return proven
	}
	return other
}

var digest = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// respell moves on to the next spelling that gives other values, and reports whether there is one.
func (c *change) respell() bool {
	for tried := c.settings; c.spelling < inQuotes; {
		c.spelling++
		if c.solve() && !slices.Equal(c.settings, tried) {
			return true
		}
	}
	return false
}

// unaccepted is an objection to the amounts themselves, which no other spelling would lift.
type unaccepted struct{ error }

func (s *search) attempt(changes []*change) (proof, *refusal) {
	var settings []setting
	owners := map[*target]*change{}
	for _, c := range changes {
		settings = append(settings, c.settings...)
		for _, t := range c.targets {
			owners[t] = c
		}
	}
	p := proof{changes: changes, overlay: s.overlay(settings)}
	p.patched = s.chart.RenderWith(p.overlay)
	if err := newDamage(s.release, p.patched); err != nil {
		return p, &refusal{err: err, blamed: blameBySchema(changes, p.patched.Failures)}
	}
	p.view = s.view(p.patched)
	refused := &refusal{blamed: map[*change]error{}}
	for _, t := range s.targets {
		expected := t.now
		if owners[t] != nil {
			expected = owners[t].expected[t]
		}
		if err := t.verify(p.view[t], expected, owners[t]); err != nil {
			refused.err = cmp.Or(refused.err, err)
			refused.blamed[owners[t]] = cmp.Or(refused.blamed[owners[t]], err)
		}
	}
	if refused.err != nil {
		return p, refused
	}
	if s.accept != nil {
		if err := s.accept(p.patched); err != nil {
			return p, &refusal{err: unaccepted{err}}
		}
	}
	return p, nil
}

// blameBySchema finds the changes whose very keys the schema names, which spares a search by halves.
func blameBySchema(changes []*change, failures []render.Failure) map[*change]error {
	byKey := map[string]error{}
	for _, failure := range failures {
		if key, _, _ := strings.Cut(failure.Message, " "); failure.Kind == render.FailedSchema {
			byKey[key] = refusedBy(failure)
		}
	}
	blamed := map[*change]error{}
	for _, c := range changes {
		for _, set := range c.settings {
			blamed[c] = cmp.Or(blamed[c], byKey[set.knob.key.String()])
		}
	}
	return blamed
}

func refusedBy(failure render.Failure) error {
	if failure.Kind == render.FailedSchema {
		return fmt.Errorf("the chart's schema refuses it: %s", failure.Message)
	}
	return fmt.Errorf("the chart does not render with it: %s", failure.Message)
}

// newDamage finds a failure, a lost object or a faulty field that the release did not have before.
func newDamage(before, after *render.Release) error {
	for _, failure := range after.Failures {
		if !slices.ContainsFunc(before.Failures, func(old render.Failure) bool { return old.Message == failure.Message }) {
			return refusedBy(failure)
		}
	}
	twins := pairObjects(before, after)
	for _, object := range before.Objects {
		twin := twins[object]
		if twin == nil {
			return fmt.Errorf("it would remove %s", object.ObjectID)
		}
		for _, fault := range twin.Faults {
			if !slices.ContainsFunc(object.Faults, func(old render.FieldFault) bool { return old.Kind == fault.Kind && slices.Equal(old.Path, fault.Path) }) {
				return fmt.Errorf("it would break %s of %s", fault.Path, object.ObjectID)
			}
		}
	}
	return nil
}

// verify compares a target as rendered with what its change, if it has one, was to make of it.
func (t *target) verify(got, expected reading, c *change) error {
	if got == nil {
		return fmt.Errorf("it would remove %s", t)
	}
	for _, at := range expected.slots() {
		have, ok := got[at]
		if !ok {
			return fmt.Errorf("%s would lose its %s", t, at)
		}
		if !have.same(expected[at]) && !(c.derives(t, at) && at.covers(have.value, t.least(at))) {
			return fmt.Errorf("the %s of %s would be rendered as %q", at, t, have.text)
		}
	}
	for _, at := range got.slots() {
		_, foreseen := expected[at]
		if !foreseen && (c == nil || !got[at].valid() || !t.yields()) {
			return fmt.Errorf("%s would get a %s of %q", t, at, got[at].text)
		}
		if _, had := t.now[at]; at.isOtherResource() && !got.keeps(t.now, at) && !t.yields() && (had || !t.finishes()) {
			return unaccepted{fmt.Errorf("it would change the %s of %s", at, t)}
		}
		upper, bounded := map[slot]slot{{requests, at.name}: {limits, at.name}, minReplicas: maxReplicas}[at]
		if bound, ok := got[upper]; bounded && ok && !upper.covers(bound.value, got[at].value) && !(got.keeps(t.now, at) && got.keeps(t.now, upper)) {
			return unaccepted{fmt.Errorf("the %s of %s, %s, would be above its %s, %s", at, t, got[at].text, upper, bound.text)}
		}
	}
	return nil
}

// derives reports whether the template computes the slot, so that its value is only known roughly beforehand.
func (c *change) derives(t *target, at slot) bool {
	return c != nil && slices.ContainsFunc(c.knobs, func(k *knob) bool {
		return slices.ContainsFunc(c.feeds[k], func(f feed) bool { return f.target == t && f.slot == at && f.derived })
	})
}

// least is the amount that a slot may not fall short of.
func (t *target) least(at slot) float64 {
	switch {
	case t.want != nil:
		return t.want[at].value
	case t.yields():
		return 0
	}
	return t.now[at].value
}
