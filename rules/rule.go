// Package rules checks a rendered release against Kubernetes' own validation and against common
// mistakes. It does no I/O.
package rules

import (
	"cmp"
	"slices"
)

// Rule is one check with its manual entry. The manual and `chartfit explain` are made from these fields.
type Rule struct {
	ID string
	// Severity is the usual one; a finding may carry another.
	Severity Severity
	// Summary says when it fires, as a clause: it has no capital or full stop of its own.
	Summary string
	// Explanation says why it matters and what to do, in Markdown paragraphs.
	Explanation string
	// Bad and Good are excerpts of the rule's charts in charts-testdata/rules.
	Bad, Good string
	// NeedsCluster and NeedsHistory mark rules that are skipped without those facts.
	NeedsCluster, NeedsHistory bool

	// supersedes names the less specific rules whose findings about the same container, or on the same line, this one replaces.
	supersedes []string
	// causes names the rules whose finding about the same field says why this one's arose. The two become one.
	causes []string
	check  func(*pass)
}

var registry []Rule

// register adds a rule. Each rule's file calls it from init.
func register(rule Rule) { registry = append(registry, rule) }

// All returns the rules, sorted by ID.
func All() []Rule {
	return slices.SortedFunc(slices.Values(registry), func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
}
