package patch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/render"
)

// change is a set of keys with everything that they set. It is made, or left out, as one.
type change struct {
	keys    []*valuesKey
	targets []*target
	uses    map[*valuesKey][]keyUse
	// spelling is how the values are written; a chart that refuses one may take the next.
	spelling spelling
	// settings, and what they must bring about, come from solve.
	settings []setting
	expected map[*target]reading
	// firstRefusal is why the proof refused the first spelling.
	firstRefusal error
}

// keyUse is a slot that a key sets when only the chosen keys are set.
type keyUse struct {
	target *target
	slot   slot
	keyFormula
}

// chosenKeys are the keys that a patch will set, with what each of them reaches.
type chosenKeys struct {
	keys []*valuesKey
	uses map[*valuesKey][]keyUse
	// touches also has the targets that a key would have reached, had they not been given their own.
	touches map[*valuesKey][]*target
}

// plan chooses the keys to set, and groups them into independent changes.
func (s *search) plan() []*change {
	s.retries = 0
	for {
		var changing []*target
		for _, t := range s.targets {
			t.blocked = t.fallsShort()
			if !t.blocked && len(t.wantedChanges()) > len(t.changesWithoutKey()) {
				changing = append(changing, t)
			}
		}
		if chosen := s.findUses(changing); !chosen.dropDependentKeys(changing) {
			return slices.DeleteFunc(s.group(chosen), func(c *change) bool { return !c.solve() })
		}
	}
}

// dropDependentKeys forgets the keys that worked in discovery only because another was set too, and
// reports whether there were any.
func (chosen chosenKeys) dropDependentKeys(changing []*target) (dropped bool) {
	used := map[place]bool{}
	for _, uses := range chosen.uses {
		for _, use := range uses {
			used[place{use.target, use.slot}] = true
		}
	}
	for _, t := range changing {
		for _, wanted := range t.wantedChanges() {
			if k := t.formulas[wanted].key; k != nil && !used[place{t, wanted}] {
				delete(t.formulas, wanted)
				t.dependentKey, dropped = cmp.Or(t.dependentKey, k), true
			}
		}
	}
	return dropped
}

// fallsShort reports whether a container would be left with less than it needs, or lose its
// Guaranteed class, if only the wanted changes that have a key were granted.
func (t *target) fallsShort() bool {
	return t.container != nil && slices.ContainsFunc(t.changesWithoutKey(), func(s slot) bool {
		request, limit := slot{requests, s.name}, slot{limits, s.name}
		guaranteed := t.now[request].same(t.now[limit]) && t.want[request].same(t.want[limit])
		onlyOneSide := guaranteed && (t.formulas[request].key == nil) != (t.formulas[limit].key == nil)
		return onlyOneSide || !s.covers(t.now[s].value, t.want[s].value)
	})
}

// findUses probes the keys of the wanted changes alone. Where that disturbs a slot that should stay, as when
// one field switches a preset off, it adds that slot's key and probes again.
func (s *search) findUses(changing []*target) chosenKeys {
	chosen := chosenKeys{touches: map[*valuesKey][]*target{}}
	for _, t := range changing {
		for _, wanted := range t.wantedChanges() {
			chosen.add(t.formulas[wanted].key, t)
		}
	}
	for len(chosen.keys) > 0 {
		view := s.probe(chosen.keys)
		if len(view) == 0 {
			return s.usesFromDiscovery(changing)
		}
		found, before := s.trace(view, chosen.keys), len(chosen.keys)
		chosen.uses = map[*valuesKey][]keyUse{}
		for _, t := range s.targets {
			for _, at := range view[t].slots() {
				if formula := found[t][at]; formula.key != nil {
					chosen.uses[formula.key] = append(chosen.uses[formula.key], keyUse{t, at, formula})
					chosen.add(formula.key, t)
				}
			}
			for _, at := range t.now.slots() {
				if view[t] != nil && !view[t].keeps(t.now, at) {
					chosen.add(s.keyToRestore(t, at, found[t]), t)
				}
			}
			s.noteLostDefaults(t, view[t], found[t])
		}
		if len(chosen.keys) == before || !s.mayRetry() {
			break
		}
	}
	return chosen
}

// noteLostDefaults marks the keys of the slots that are in the release and not in a probe.
func (s *search) noteLostDefaults(t *target, seen reading, landed map[slot]keyFormula) {
	for at := range t.now {
		if _, kept := seen[at]; !kept && seen != nil {
			if k := s.keyToRestore(t, at, landed); k != nil {
				k.defaultLost = true
			}
		}
	}
}

// usesFromDiscovery copes with a chart that refuses a sentinel beside a real value, such as a request above
// its limit. What discovery saw then stands in, and the proof has the last word.
func (s *search) usesFromDiscovery(changing []*target) chosenKeys {
	chosen := chosenKeys{touches: map[*valuesKey][]*target{}, uses: map[*valuesKey][]keyUse{}}
	for _, t := range changing {
		for _, at := range t.want.slots() {
			chosen.add(s.keyToRestore(t, at, t.formulas), t)
		}
	}
	for _, t := range s.targets {
		for _, at := range slices.Concat(sizeSlots, t.now.slots()) {
			formula := t.formulas[at]
			if chosen.touches[formula.key] != nil && !slices.Contains(chosen.uses[formula.key], keyUse{t, at, formula}) {
				chosen.uses[formula.key] = append(chosen.uses[formula.key], keyUse{t, at, formula})
				chosen.add(formula.key, t)
			}
		}
	}
	return chosen
}

func (chosen *chosenKeys) add(k *valuesKey, t *target) {
	if k == nil {
		return
	}
	if chosen.touches[k] == nil {
		chosen.keys = append(chosen.keys, k)
	}
	if !slices.Contains(chosen.touches[k], t) {
		chosen.touches[k] = append(chosen.touches[k], t)
	}
}

// keyToRestore is the key that would hold a slot in place: its own, or a new one in the block that displaced it.
func (s *search) keyToRestore(t *target, at slot, landed map[slot]keyFormula) *valuesKey {
	if own := t.formulas[at].key; own != nil || landed[at].key != nil {
		return own
	}
	for _, size := range sizeSlots {
		k := landed[size].key
		if k == nil || k.path[len(k.path)-1] != size.name {
			continue
		}
		parent := k.path[:len(k.path)-1]
		switch {
		case size.group == at.group:
			return s.sibling(k, parent.Child(at.name))
		case len(parent) > 0 && parent[len(parent)-1] == size.group:
			return s.sibling(k, parent[:len(parent)-1].Child(at.group, at.name))
		}
	}
	return nil
}

func (s *search) sibling(of *valuesKey, key render.Path) *valuesKey {
	if of.textDepth > 0 {
		return s.textKey(key, of.textDepth)
	}
	return s.keyAt(key, "", false)
}

// group splits the key uses into changes that have no key and no target in common.
func (s *search) group(chosen chosenKeys) []*change {
	keysOf := map[*target][]*valuesKey{}
	for _, k := range chosen.keys {
		for _, t := range chosen.touches[k] {
			keysOf[t] = append(keysOf[t], k)
		}
	}
	var changes []*change
	left := maps.Clone(chosen.touches)
	for _, first := range s.targets {
		c := &change{uses: chosen.uses}
		for queue := []*target{first}; len(queue) > 0; queue = queue[1:] {
			t := queue[0]
			if keysOf[t] == nil {
				continue
			}
			c.targets = append(c.targets, t)
			for _, k := range keysOf[t] {
				if left[k] != nil && len(chosen.uses[k]) > 0 {
					c.keys = append(c.keys, k)
				}
				queue = append(queue, left[k]...)
				delete(left, k)
			}
			delete(keysOf, t)
		}
		if len(c.keys) > 0 {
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
