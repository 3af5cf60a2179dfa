package patch

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render/lazy"
)

// addedCPULimitRatio is how many times the request a CPU limit is, where the chart forces one on us. It throttles no usual burst.
const addedCPULimitRatio = 4

// addCPULimits tries refused containers again with a CPU limit. Some charts cannot do without one once
// there are limits at all: they print an empty one or a small default, or their schema demands it.
func (s *search) addCPULimits(proven proof) proof {
	request, limit := slot{requests, cpu}, slot{limits, cpu}
	before := map[*target]target{}
	for _, t := range s.targets {
		if hasLimit := t.want[limit].value > 0; t.refused != nil && t.want[request].value > 0 && !hasLimit && t.formulas[limit].key != nil {
			before[t] = *t
			t.want = maps.Clone(t.want)
			t.want[limit] = parseAmount(resource.NewMilliQuantity(int64(roundUp(1000*addedCPULimitRatio*t.want[request].value)), resource.DecimalSI).String())
		}
	}
	if len(before) == 0 {
		return proven
	}
	for _, t := range s.targets {
		t.refused = nil
	}
	proven = s.prove(s.plan())
	view := s.view(proven.patched)
	for t, was := range before {
		if view[t].keeps(t.now, limit) {
			t.want = was.want
			if view[t].equal(t.now) {
				t.refused = was.refused
			}
		} else {
			t.notes = append(t.notes, fmt.Sprintf("the chart cannot do without a cpu limit here, so it gets one of %d times the request", addedCPULimitRatio))
		}
	}
	return proven
}

// keepUnits writes amounts in the units that their keys have now, if the chart computes something
// else from them: a heap size of `trimSuffix "Mi"` comes to nothing for 2Gi.
func (s *search) keepUnits(proven proof) proof {
	computed := func(p proof) []SideEffect {
		return slices.DeleteFunc(s.sideEffects(p.patched), func(effect SideEffect) bool { return digest().MatchString(effect.After) })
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

var digest = lazy.Regexp(`^[0-9a-f]{32,}$`)
