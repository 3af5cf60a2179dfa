package patch

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

// keyFormula is how a key reaches a slot: the slot's value is slope × the key's number + offset.
type keyFormula struct {
	key           *valuesKey
	slope, offset float64
	// verbatim is true if the template prints the key as it is, and derived if it computes with it.
	// With neither, it adds a unit.
	verbatim, derived bool
	// slotCount counts the slots that the key reached in the probe that found it.
	slotCount int
}

// place is a slot of one target.
type place struct {
	target *target
	slot   slot
}

// probe renders with a sentinel at each key: a number that is unique, so that it shows where the key is printed.
func (s *search) probe(keys []*valuesKey) map[*target]reading {
	s.assignSentinels(keys)
	settings := make([]setting, len(keys))
	for i, k := range keys {
		settings[i] = setting{k, k.spell(float64(k.sentinel))}
	}
	return s.view(s.chart.Probe(s.overlay(settings)))
}

var digits = lazy.Regexp(`^\d+`)

func leadingNumber(text string) int {
	n, _ := strconv.Atoi(digits().FindString(text))
	return n
}

// assignSentinels gives each key a number that stands nowhere else. Counts are small, since charts
// loop over them; sizes lie close together, so that no multiple of one is another.
func (s *search) assignSentinels(keys []*valuesKey) {
	if s.used == nil {
		s.used = map[int]bool{}
		for _, t := range s.targets {
			for _, a := range t.now {
				s.used[leadingNumber(a.text)] = true
			}
		}
	}
	next := map[bool]int{true: 13, false: 30011}
	for _, k := range slices.SortedStableFunc(slices.Values(keys), func(a, b *valuesKey) int { return cmp.Compare(a.order, b.order) }) {
		for k.sentinel == 0 {
			if n := next[k.scaling]; !s.used[n] {
				k.sentinel, s.used[n] = n, true
			}
			next[k.scaling]++
		}
	}
}

// trace says which of the keys reached each slot in a probe.
func (s *search) trace(view map[*target]reading, keys []*valuesKey) map[*target]map[slot]keyFormula {
	bySentinel := make(map[int]*valuesKey, len(keys))
	for _, k := range keys {
		bySentinel[k.sentinel] = k
	}
	found := map[*target]map[slot]keyFormula{}
	slotCounts := map[*valuesKey]int{}
	for t, seen := range view {
		formulas := map[slot]keyFormula{}
		for at, a := range seen {
			if k := bySentinel[leadingNumber(a.text)]; k != nil && !seen.keeps(t.now, at) {
				if formula, ok := directFormula(k, a); ok {
					formulas[at] = formula
				}
			}
		}
		direct := maps.Clone(formulas)
		for at, a := range seen {
			if formulas[at].key == nil && a.valid() && !seen.keeps(t.now, at) {
				if k := s.sourceOf(t, at, direct, bySentinel); k != nil {
					if formula := derivedFormula(t, at, k, a); formula.slope > 0 {
						formulas[at] = formula
					}
				}
			}
		}
		for _, formula := range formulas {
			slotCounts[formula.key]++
		}
		found[t] = formulas
	}
	for _, formulas := range found {
		for at, formula := range formulas {
			formula.slotCount = slotCounts[formula.key]
			formulas[at] = formula
		}
	}
	return found
}

func directFormula(k *valuesKey, seen amount) (keyFormula, bool) {
	if added, ok := strings.CutPrefix(seen.text, k.sentinelText()); ok && added != "" && k.unit != "" && !k.quoted {
		// The key was unset, so its unit was a guess, and the template adds its own.
		k.unit = ""
		seen = parseAmount(k.sentinelText() + added)
	}
	return keyFormula{key: k, slope: seen.value / float64(k.sentinel), verbatim: seen.text == k.sentinelText()}, seen.valid()
}

// sourceOf guesses the key behind a slot that moved without showing a sentinel: that of the other
// side of the same resource, or one that the slot's own action reads.
func (s *search) sourceOf(t *target, at slot, direct map[slot]keyFormula, probed map[int]*valuesKey) *valuesKey {
	if known := t.formulas[at]; known.derived && probed[known.key.sentinel] == known.key {
		return known.key
	}
	for _, other := range []slot{{requests, at.name}, {limits, at.name}} {
		if k := direct[other].key; k != nil {
			return k
		}
	}
	if at == maxReplicas && direct[minReplicas].key != nil {
		return direct[minReplicas].key
	}
	for _, k := range s.hints[place{t, at}] {
		if probed[k.sentinel] == k {
			return k
		}
	}
	return nil
}

// derivedFormula fits a straight line through two points: the slot as it is now, and in the probe.
func derivedFormula(t *target, at slot, k *valuesKey, seen amount) keyFormula {
	formula := keyFormula{key: k, derived: true, slope: seen.value / float64(k.sentinel)}
	if number, ok := k.number(); ok && t.now[at].value > 0 && number != float64(k.sentinel) {
		formula.slope = (seen.value - t.now[at].value) / (float64(k.sentinel) - number)
		formula.offset = t.now[at].value - formula.slope*number
	}
	return formula
}
