package patch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/render"
)

// change is a set of knobs with everything that they feed. It is made, or left out, as one.
type change struct {
	knobs   []*knob
	targets []*target
	feeds   map[*knob][]feed
	// spelling is how the values are written; a chart that refuses one may take the next.
	spelling spelling
	// settings, and what they must bring about, come from solve.
	settings []setting
	expected map[*target]reading
	// firstRefusal is why the proof refused the first spelling.
	firstRefusal error
}

// feed is a slot that a knob sets when only the chosen knobs are set.
type feed struct {
	target *target
	slot   slot
	route
}

// wiring is what the chosen knobs do.
type wiring struct {
	knobs []*knob
	feeds map[*knob][]feed
	// touches also has the targets that a knob would have reached, had they not been given their own.
	touches map[*knob][]*target
}

// plan chooses the knobs to set, and groups them into independent changes.
func (s *search) plan() []*change {
	s.retries = 0
	for {
		var wishers []*target
		for _, t := range s.targets {
			t.blocked = t.fallsShort()
			if !t.blocked && len(t.wishes()) > len(t.unrouted()) {
				wishers = append(wishers, t)
			}
		}
		if w := s.wire(wishers); !w.dropDeadRoutes(wishers) {
			return slices.DeleteFunc(s.group(w), func(c *change) bool { return !c.solve() })
		}
	}
}

// dropDeadRoutes forgets the keys that worked in discovery only because another was set too, and
// reports whether there were any.
func (w wiring) dropDeadRoutes(wishers []*target) (dropped bool) {
	fed := map[place]bool{}
	for _, feeds := range w.feeds {
		for _, f := range feeds {
			fed[place{f.target, f.slot}] = true
		}
	}
	for _, t := range wishers {
		for _, wish := range t.wishes() {
			if k := t.routes[wish].knob; k != nil && !fed[place{t, wish}] {
				delete(t.routes, wish)
				t.dead, dropped = cmp.Or(t.dead, k), true
			}
		}
	}
	return dropped
}

// fallsShort reports whether a container would be left with less than it needs, or lose its
// Guaranteed class, if only the wishes that have a key were granted.
func (t *target) fallsShort() bool {
	return t.container != nil && slices.ContainsFunc(t.unrouted(), func(s slot) bool {
		request, limit := slot{requests, s.name}, slot{limits, s.name}
		guaranteed := t.now[request].same(t.now[limit]) && t.want[request].same(t.want[limit])
		torn := guaranteed && (t.routes[request].knob == nil) != (t.routes[limit].knob == nil)
		return torn || !s.covers(t.now[s].value, t.want[s].value)
	})
}

// wire probes the knobs of the wishes alone. Where that disturbs a slot that should stay, as when
// one field switches a preset off, it adds that slot's knob and probes again.
func (s *search) wire(wishers []*target) wiring {
	w := wiring{touches: map[*knob][]*target{}}
	for _, t := range wishers {
		for _, wish := range t.wishes() {
			w.add(t.routes[wish].knob, t)
		}
	}
	for len(w.knobs) > 0 {
		view := s.probe(w.knobs)
		if len(view) == 0 {
			return s.wireApart(wishers)
		}
		found, before := s.trace(view, w.knobs), len(w.knobs)
		w.feeds = map[*knob][]feed{}
		for _, t := range s.targets {
			for _, at := range view[t].slots() {
				if r := found[t][at]; r.knob != nil {
					w.feeds[r.knob] = append(w.feeds[r.knob], feed{t, at, r})
					w.add(r.knob, t)
				}
			}
			for _, at := range t.now.slots() {
				if view[t] != nil && !view[t].keeps(t.now, at) {
					w.add(s.restorer(t, at, found[t]), t)
				}
			}
			s.noteLapses(t, view[t], found[t])
		}
		if len(w.knobs) == before || !s.mayRetry() {
			break
		}
	}
	return w
}

// noteLapses marks the knobs of the slots that a probe has lost.
func (s *search) noteLapses(t *target, seen reading, landed map[slot]route) {
	for at := range t.now {
		if _, kept := seen[at]; !kept && seen != nil {
			if k := s.restorer(t, at, landed); k != nil {
				k.lapses = true
			}
		}
	}
}

// wireApart copes with a chart that refuses a sentinel beside a real value, such as a request above
// its limit. What discovery saw then stands in, and the proof has the last word.
func (s *search) wireApart(wishers []*target) wiring {
	w := wiring{touches: map[*knob][]*target{}, feeds: map[*knob][]feed{}}
	for _, t := range wishers {
		for _, at := range t.want.slots() {
			w.add(s.restorer(t, at, t.routes), t)
		}
	}
	for _, t := range s.targets {
		for _, at := range slices.Concat(sizeSlots, t.now.slots()) {
			r := t.routes[at]
			if w.touches[r.knob] != nil && !slices.Contains(w.feeds[r.knob], feed{t, at, r}) {
				w.feeds[r.knob] = append(w.feeds[r.knob], feed{t, at, r})
				w.add(r.knob, t)
			}
		}
	}
	return w
}

func (w *wiring) add(k *knob, t *target) {
	if k == nil {
		return
	}
	if w.touches[k] == nil {
		w.knobs = append(w.knobs, k)
	}
	if !slices.Contains(w.touches[k], t) {
		w.touches[k] = append(w.touches[k], t)
	}
}

// restorer is the knob that would hold a slot in place: its own, or a new one in the block that displaced it.
func (s *search) restorer(t *target, at slot, landed map[slot]route) *knob {
	if own := t.routes[at].knob; own != nil || landed[at].knob != nil {
		return own
	}
	for _, size := range sizeSlots {
		k := landed[size].knob
		if k == nil || k.key[len(k.key)-1] != size.name {
			continue
		}
		parent := k.key[:len(k.key)-1]
		switch {
		case size.group == at.group:
			return s.sibling(k, parent.Child(at.name))
		case len(parent) > 0 && parent[len(parent)-1] == size.group:
			return s.sibling(k, parent[:len(parent)-1].Child(at.group, at.name))
		}
	}
	return nil
}

func (s *search) sibling(of *knob, key render.Path) *knob {
	if of.textDepth > 0 {
		return s.textKnob(key, of.textDepth)
	}
	return s.knobAt(key, "", false)
}

// group splits the wiring into changes that have no knob and no target in common.
func (s *search) group(w wiring) []*change {
	knobsOf := map[*target][]*knob{}
	for _, k := range w.knobs {
		for _, t := range w.touches[k] {
			knobsOf[t] = append(knobsOf[t], k)
		}
	}
	var changes []*change
	left := maps.Clone(w.touches)
	for _, first := range s.targets {
		c := &change{feeds: w.feeds}
		for queue := []*target{first}; len(queue) > 0; queue = queue[1:] {
			t := queue[0]
			if knobsOf[t] == nil {
				continue
			}
			c.targets = append(c.targets, t)
			for _, k := range knobsOf[t] {
				if left[k] != nil && len(w.feeds[k]) > 0 {
					c.knobs = append(c.knobs, k)
				}
				queue = append(queue, left[k]...)
				delete(left, k)
			}
			delete(knobsOf, t)
		}
		if len(c.knobs) > 0 {
			changes = append(changes, c)
		}
	}
	return changes
}

func (c *change) refuse(why error) {
	for _, t := range c.targets {
		t.refused, t.notes = why, nil
	}
}
