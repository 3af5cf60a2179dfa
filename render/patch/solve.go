package patch

import (
	"fmt"
	"maps"
	"math"
	"slices"
)

// spelling is a way to write a key's value.
type spelling int

const (
	asQuantity   spelling = iota // as Kubernetes writes it, in a string
	inOwnUnit                    // in the unit and type that the key has now, if that loses nothing
	inWholeUnits                 // the same, rounded up to a whole number, which a schema may demand
	withMargin                   // one more, for a template that rounds down
	inQuotes                     // a bare number as a string, which a schema made from a default of "" demands
)

// demand is the least that a slot must get; for a utilization target, the most.
type demand struct {
	keyUse
	amount
}

// solve gives each key the one value that is enough for all that it sets. It reports whether anything changes.
func (c *change) solve() bool {
	c.settings, c.expected = nil, map[*target]reading{}
	for _, t := range c.targets {
		c.expected[t], t.notes = maps.Clone(t.now), nil
	}
	// Requests come first, since a limit must also be enough for the request that its container gets.
	for _, forLimits := range []bool{false, true} {
		for _, k := range c.keys {
			onlyLimits := !slices.ContainsFunc(c.uses[k], func(use keyUse) bool { return use.slot.group != limits })
			if onlyLimits == forLimits {
				c.solveKey(k)
			}
		}
	}
	return len(c.settings) > 0 && slices.ContainsFunc(c.targets, func(t *target) bool { return !c.expected[t].equal(t.now) })
}

func (c *change) solveKey(k *valuesKey) {
	uses := c.uses[k]
	if at := slices.IndexFunc(uses, keyUse.wouldCapUnmeasured); at >= 0 && !slices.ContainsFunc(uses, keyUse.hasValue) {
		c.addNote(uses, "%s stays unset: it would also put a first %s on %s, which has no history", k.path, uses[at].slot, uses[at].target)
		return
	}
	demands := c.demands(uses)
	if len(demands) == 0 {
		return
	}
	binding := demands[0]
	for _, d := range demands[1:] {
		if !d.slot.covers(binding.number(), d.number()) {
			binding = d
		}
	}
	value, number := c.write(k, binding)
	if !k.holds(value) {
		c.settings = append(c.settings, setting{k, value})
	}
	for _, use := range uses {
		got := amount{use.slope*number + use.offset, plainText(value)}
		if !use.verbatim {
			got.text = fmt.Sprint(got.value)
		}
		c.expected[use.target][use.slot] = got
		c.explain(k, use, got, binding)
	}
}

func (use keyUse) hasValue() bool {
	_, ok := use.target.now[use.slot]
	return ok
}

// wouldCapUnmeasured is true where a service with no history would get its first limit, which is a cut.
// For a Job or a sidecar, explain only warns: a Job may never have a history, and a sidecar gets a
// limit that is enough for a main container.
func (use keyUse) wouldCapUnmeasured() bool {
	return use.slot.group == limits && !use.hasValue() && use.target.want == nil && use.target.isService()
}

func (c *change) demands(uses []keyUse) []demand {
	// A soft demand, such as that of an init container with no history, counts only where there is no firm one.
	var firm, soft []demand
	setsService := slices.ContainsFunc(uses, func(use keyUse) bool { return use.target.isService() })
	for _, use := range uses {
		t := use.target
		need, ok := t.want[use.slot]
		if t.want == nil {
			need, ok = t.now[use.slot]
			if !ok && use.slot.group == requests {
				need, ok = t.now[slot{limits, use.slot.name}] // a missing request is the limit
			}
		}
		if ok && need.valid() {
			if (t.want == nil && t.takesAnyValue()) || (setsService && t.takesAnyRequest(use.slot)) {
				soft = append(soft, demand{use, need})
			} else {
				firm = append(firm, demand{use, need})
			}
		}
	}
	if len(firm) == 0 {
		firm = soft
	}
	for _, use := range uses {
		if request, ok := c.expected[use.target][slot{requests, use.slot.name}]; ok && use.slot.group == limits && len(firm) > 0 && request.valid() {
			if !slices.ContainsFunc(uses, func(other keyUse) bool { return other.target == use.target && other.slot.group == requests }) {
				firm = append(firm, demand{use, request})
			}
		}
	}
	return firm
}

// number is the key's value, in its own unit, that just meets the demand.
func (d demand) number() float64 { return (d.value - d.offset) / d.slope }

// write spells the value that meets a demand, and gives it as a number in the key's own unit too.
func (c *change) write(k *valuesKey, d demand) (any, float64) {
	number := d.number()
	verbatim := !slices.ContainsFunc(c.uses[k], func(use keyUse) bool { return !use.verbatim })
	if now, ok := k.number(); ok && near(now, number) {
		return k.current, now
	}
	fitsOwnUnit := !k.isUnset() && (k.unit == "" || near(number, math.Round(number)))
	if verbatim && !k.scaling && (c.spelling == asQuantity || (c.spelling == inOwnUnit && !fitsOwnUnit) || d.slot.isOtherResource()) {
		return d.text, number
	}
	steps := 1.0 // in each unit
	if now, _ := k.number(); c.spelling < inWholeUnits && (verbatim || now != math.Trunc(now)) {
		steps = 1000
	}
	number = math.Max(roundUp(number*steps), float64(btoi(d.value > 0))) / steps
	if c.spelling == withMargin && !verbatim {
		number++
	}
	if c.spelling == inQuotes && k.isUnset() {
		return plainText(k.spell(number)), number
	}
	return k.spell(number), number
}

// explain notes why a slot gets something else than was wanted for it.
func (c *change) explain(k *valuesKey, use keyUse, got amount, binding demand) {
	t, other := use.target, binding.target
	if t.want == nil && !t.takesAnyValue() && use.slot.group == limits && !use.hasValue() {
		c.addNote(c.uses[k], "%s also puts a first %s on %s, which has no history: check that it is enough", k.path, use.slot, t)
	}
	wanted, ok := t.want[use.slot]
	if !ok || wanted.same(got) || binding.keyUse == use {
		return
	}
	own := []keyUse{use}
	switch {
	case other == t:
		c.addNote(own, "the chart sets both the %s and the %s from %s, which is sized for the %[2]s", use.slot, binding.slot, k.path)
	case t.takesAnyRequest(use.slot) && got.value < wanted.value:
		c.addNote(own, "%s is sized for %s, which runs all the time; give this container a key of its own if it needs more", k.path, other)
	case other.limitsOnly && binding.slot.group == limits:
		c.addNote(own, "%s stays at %s for %s, which shares it", k.path, binding.text, other)
	case other.want == nil && other.container != nil:
		c.addNote(own, "%s does not shrink: it also sets %s, which has no history", k.path, other)
	default:
		c.addNote(own, "%s is shared, and %s needs a %s of %s", k.path, other, binding.slot, binding.text)
	}
}

func (c *change) addNote(uses []keyUse, format string, arguments ...any) {
	note := fmt.Sprintf(format, arguments...)
	for _, use := range uses {
		if !slices.Contains(use.target.notes, note) {
			use.target.notes = append(use.target.notes, note)
		}
	}
}

// roundUp is math.Ceil that forgives the noise of floating point.
func roundUp(n float64) float64 { return math.Ceil(n - 1e-6) }
