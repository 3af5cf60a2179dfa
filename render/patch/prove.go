package patch

import (
	"cmp"
	"errors"
	"slices"

	"github.com/chartfit/chartfit/render"
)

// proof is a set of changes, and the render that shows them to be right.
type proof struct {
	changes []*change
	overlay map[string]any
	patched *render.Release
}

// refusal says why a render proves nothing. blamed has the changes known to be at fault, if any are.
type refusal struct {
	err    error
	blamed map[*change]error
}

// prove returns as many of the changes as pass together.
func (s *search) prove(changes []*change) proof {
	s.retries = 0
	return s.extend(proof{overlay: map[string]any{}, patched: s.release}, changes)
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
			if !errors.As(why, new(amountRefused)) && c.respell() {
				return len(c.settings) == 0 // spelt as the chart demands, the values may be those that it has
			}
			c.refuse(c.firstRefusal)
			return true
		})
	}
	return proven
}

// respell moves on to the next spelling that gives other values, and reports whether there is one.
func (c *change) respell() bool {
	for tried := c.settings; c.spelling < inQuotes; {
		c.spelling++
		if changes := c.solve(); len(c.settings) == 0 || (changes && !slices.Equal(c.settings, tried)) {
			return true
		}
	}
	return false
}

// amountRefused is an objection to the amounts themselves, which no other spelling would lift.
type amountRefused struct{ error }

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
	view := s.view(p.patched)
	refused := &refusal{blamed: map[*change]error{}}
	for _, t := range s.targets {
		expected := t.now
		if owners[t] != nil {
			expected = owners[t].expected[t]
		}
		if err := t.verify(view[t], expected, owners[t]); err != nil {
			refused.err = cmp.Or(refused.err, err)
			refused.blamed[owners[t]] = cmp.Or(refused.blamed[owners[t]], err)
		}
	}
	if refused.err != nil {
		return p, refused
	}
	if s.accept != nil {
		if err := s.accept(p.patched); err != nil {
			return p, &refusal{err: amountRefused{err}}
		}
	}
	return p, nil
}

// blameBySchema finds the changes whose very keys the schema names, which spares a search by halves.
func blameBySchema(changes []*change, failures []render.Failure) map[*change]error {
	byKey := map[string]error{}
	for _, failure := range failures {
		if failure.Kind == render.FailedSchema {
			byKey[failure.Key.String()] = refusedBy(failure)
		}
	}
	blamed := map[*change]error{}
	for _, c := range changes {
		for _, set := range c.settings {
			blamed[c] = cmp.Or(blamed[c], byKey[set.key.path.String()])
		}
	}
	return blamed
}
