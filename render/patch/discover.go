package patch

import "slices"

// discover finds a key for each slot that it can. Each round tries less likely keys, and runs only
// while a wanted change has no key, or only one that others share.
func (s *search) discover() {
	if len(s.lackingOwnKey()) == 0 {
		return
	}
	references := s.references()
	likeliest := s.namedCandidates(references, needsOf(s.lackingOwnKey()))
	for i, c := range likeliest {
		likeliest[i] = slices.DeleteFunc(c, (*valuesKey).isSecondChoice)
	}
	s.probeNew(likeliest)
	if targets := s.lackingOwnKey(); len(targets) > 0 {
		lost := slices.DeleteFunc(slices.Clone(targets), func(t *target) bool { return len(t.changesWithoutKey()) == 0 })
		s.probeNew(slices.Concat(s.namedCandidates(references, needsOf(targets)), s.tracedCandidates(lost)))
	}
	if targets := s.lackingOwnKey(); len(targets) > 0 {
		s.probeNew(s.guessedCandidates(references, targets))
	}
	if targets := s.lackingOwnKey(); needsOf(targets).sizes {
		s.probeNew(slices.Concat(s.textCandidates(), s.overrideCandidates()))
	}
	if slices.ContainsFunc(s.targets, func(t *target) bool { return slices.Contains(t.changesWithoutKey(), slot{utilization, cpu}) }) {
		s.probeNew(s.metricsCandidates())
	}
	s.trySwitches(references)
}

// trySwitches turns on, one at a time, the switches that may keep a container's resources from being printed.
func (s *search) trySwitches(references []reference) {
	const mostSwitches = 20
	lost := func(t *target) bool { return t.container != nil && len(t.changesWithoutKey()) > 0 }
	if !slices.ContainsFunc(s.targets, lost) {
		return
	}
	switches := s.resourceSwitches()
	for _, key := range switches[:min(len(switches), mostSwitches)] {
		if !slices.ContainsFunc(s.targets, lost) {
			break
		}
		known := s.usedKeys()
		s.trialSwitch = key
		s.probeNew(s.namedCandidates(references, needs{sizes: true}))
		s.trialSwitch = nil
		for k := range s.usedKeys() {
			if !known[k] {
				k.needsSwitch = key
			}
		}
	}
}

func (s *search) usedKeys() map[*valuesKey]bool {
	used := map[*valuesKey]bool{}
	for _, t := range s.targets {
		for _, formula := range t.formulas {
			used[formula.key] = true
		}
	}
	return used
}

// lackingOwnKey lists the targets with a wanted change that has no key of its own.
func (s *search) lackingOwnKey() []*target {
	users := map[*valuesKey]int{}
	for _, t := range s.targets {
		for _, formula := range t.formulas {
			users[formula.key] += btoi(!t.takesAnyValue())
		}
	}
	return slices.DeleteFunc(slices.Clone(s.targets), func(t *target) bool {
		return !slices.ContainsFunc(t.wantedChanges(), func(wanted slot) bool {
			k := t.formulas[wanted].key
			return k == nil || users[k] > 1
		})
	})
}

// isSecondChoice is true of a key that holds a template, since the key which that names may do, and
// of an unset flat key, which is often an old one that overrides the usual block.
func (k *valuesKey) isSecondChoice() bool {
	inBlock := len(k.path) > 1 && (k.path[len(k.path)-2] == requests || k.path[len(k.path)-2] == limits)
	return isTemplate(k.current) || (k.isUnset() && !inBlock && !k.scaling)
}

// probeNew probes the candidates that have no formula yet.
func (s *search) probeNew(candidates []candidate) {
	skip := s.usedKeys()
	var fresh []candidate
	for _, c := range candidates {
		c = slices.DeleteFunc(slices.Clone(c), func(k *valuesKey) bool { return skip[k] })
		for _, k := range c {
			skip[k] = true
		}
		if len(c) > 0 {
			fresh = append(fresh, c)
		}
	}
	s.retries = 0
	s.narrow(fresh)
}

// narrow probes candidates together, and in halves if the chart refuses them or drops a target.
func (s *search) narrow(candidates []candidate) {
	if len(candidates) == 0 {
		return
	}
	keys := slices.Concat(candidates...)
	view := s.probe(keys)
	s.adopt(s.trace(view, keys))
	missing := slices.ContainsFunc(s.targets, func(t *target) bool { return view[t] == nil && len(t.changesWithoutKey()) > 0 })
	if missing && len(candidates) > 1 && s.mayRetry() && s.mayRetry() {
		s.narrow(candidates[:len(candidates)/2])
		s.narrow(candidates[len(candidates)/2:])
	}
}

// adopt keeps, for each slot, the formula that is shared with the fewest others.
func (s *search) adopt(found map[*target]map[slot]keyFormula) {
	for t, formulas := range found {
		for at, formula := range formulas {
			old, known := t.formulas[at]
			if !known || (formula.slotCount < old.slotCount && s.trialSwitch == nil) {
				t.formulas[at] = formula
			}
		}
	}
}
