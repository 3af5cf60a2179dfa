package patch

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// route is how a knob reaches a slot: the slot's value is slope × the knob's number + offset.
type route struct {
	knob          *knob
	slope, offset float64
	// verbatim is true if the template prints the knob as it is, and derived if it computes with it.
	// With neither, it adds a unit.
	verbatim, derived bool
	// reach counts the slots that the knob reached in the probe that found it.
	reach int
}

// place is a slot of one target.
type place struct {
	target *target
	slot   slot
}

// probe renders with a sentinel at each knob.
func (s *search) probe(knobs []*knob) map[*target]reading {
	s.assignSentinels(knobs)
	settings := make([]setting, len(knobs))
	for i, k := range knobs {
		settings[i] = setting{k, k.spell(float64(k.sentinel))}
	}
	return s.view(s.chart.Probe(s.overlay(settings)))
}

var digits = regexp.MustCompile(`^\d+`)

func leadingNumber(text string) int {
	n, _ := strconv.Atoi(digits.FindString(text))
	return n
}

// assignSentinels gives each knob a number that stands nowhere else. Counts are small, since charts
// loop over them; sizes lie close together, so that no multiple of one is another.
func (s *search) assignSentinels(knobs []*knob) {
	if s.used == nil {
		s.used = map[int]bool{}
		for _, t := range s.targets {
			for _, a := range t.now {
				s.used[leadingNumber(a.text)] = true
			}
		}
	}
	next := map[bool]int{true: 13, false: 30011}
	for _, k := range slices.SortedStableFunc(slices.Values(knobs), func(a, b *knob) int { return cmp.Compare(a.order, b.order) }) {
		for k.sentinel == 0 {
			if n := next[k.scaling]; !s.used[n] {
				k.sentinel, s.used[n] = n, true
			}
			next[k.scaling]++
		}
	}
}

// trace says which of the knobs reached each slot in a probe.
func (s *search) trace(view map[*target]reading, knobs []*knob) map[*target]map[slot]route {
	bySentinel := make(map[int]*knob, len(knobs))
	for _, k := range knobs {
		bySentinel[k.sentinel] = k
	}
	found := map[*target]map[slot]route{}
	reach := map[*knob]int{}
	for t, seen := range view {
		routes := map[slot]route{}
		for at, a := range seen {
			if k := bySentinel[leadingNumber(a.text)]; k != nil && !seen.keeps(t.now, at) {
				if r, ok := directRoute(k, a); ok {
					routes[at] = r
				}
			}
		}
		direct := maps.Clone(routes)
		for at, a := range seen {
			if routes[at].knob == nil && a.valid() && !seen.keeps(t.now, at) {
				if k := s.sourceOf(t, at, direct, bySentinel); k != nil {
					if r := derivedRoute(t, at, k, a); r.slope > 0 {
						routes[at] = r
					}
				}
			}
		}
		for _, r := range routes {
			reach[r.knob]++
		}
		found[t] = routes
	}
	for _, routes := range found {
		for at, r := range routes {
			r.reach = reach[r.knob]
			routes[at] = r
		}
	}
	return found
}

func directRoute(k *knob, seen amount) (route, bool) {
	if added, ok := strings.CutPrefix(seen.text, k.sentinelText()); ok && added != "" && k.unit != "" && !k.quoted {
		// The key was unset, so its unit was a guess, and the template adds its own.
		k.unit = ""
		seen = parseAmount(k.sentinelText() + added)
	}
	return route{knob: k, slope: seen.value / float64(k.sentinel), verbatim: seen.text == k.sentinelText()}, seen.valid()
}

// sourceOf guesses the knob behind a slot that moved without showing a sentinel: that of the other
// side of the same resource, or one that the slot's own action reads.
func (s *search) sourceOf(t *target, at slot, direct map[slot]route, probed map[int]*knob) *knob {
	if known := t.routes[at]; known.derived && probed[known.knob.sentinel] == known.knob {
		return known.knob
	}
	for _, other := range []slot{{requests, at.name}, {limits, at.name}} {
		if k := direct[other].knob; k != nil {
			return k
		}
	}
	if at == maxReplicas && direct[minReplicas].knob != nil {
		return direct[minReplicas].knob
	}
	for _, k := range s.hints[place{t, at}] {
		if probed[k.sentinel] == k {
			return k
		}
	}
	return nil
}

// derivedRoute draws a line through the present render and the probe.
func derivedRoute(t *target, at slot, k *knob, seen amount) route {
	r := route{knob: k, derived: true, slope: seen.value / float64(k.sentinel)}
	if number, ok := k.number(); ok && t.now[at].value > 0 && number != float64(k.sentinel) {
		r.slope = (seen.value - t.now[at].value) / (float64(k.sentinel) - number)
		r.offset = t.now[at].value - r.slope*number
	}
	return r
}
