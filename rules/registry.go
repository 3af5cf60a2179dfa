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
	// Explanation is in Markdown paragraphs. The first says why it matters and what to do, and is also shown by itself.
	// The others give thresholds and exceptions.
	Explanation string
	// Bad and Good are excerpts of the rule's charts in charts-testdata/rules.
	Bad, Good string
	// NeedsCluster and NeedsHistory mark rules that are skipped without those facts.
	NeedsCluster, NeedsHistory bool
	// MostlyNeedsCluster marks a rule that runs without cluster facts, but has most to find with them.
	MostlyNeedsCluster bool
	// UsesClusterDefaults marks a rule to which a LimitRange's defaults or a quota in the cluster can add a finding.
	UsesClusterDefaults bool
	// CountsSidecars marks a rule that counts the injected sidecars that the history shows.
	CountsSidecars bool
	// AddsUp marks a rule that judges the sum of the releases that share a cluster, where Facts has a Share.
	AddsUp bool
	// StopsRender marks a rule whose error can mean that the chart did not render, so that its objects went unchecked.
	StopsRender bool
	// Refused marks a rule whose error means that the API server refuses the object, or its pods, however much room there is.
	Refused bool
	// ReadsTemplates marks a rule that judges a chart's templates and defaults as they are written, whether they run or not.
	ReadsTemplates bool
	// WholeRun marks a rule that judges a run of many releases. Check never reports it.
	WholeRun bool

	// supersedes names the less specific rules whose findings about the same container, line or key this one replaces.
	supersedes []string
	// causes names the rules whose finding about the same field says why this one's arose. The two become one.
	causes []string
	check  func(*pass)
}

var registry []Rule

// register adds a rule. Each rule's file, rule_ID.go, calls it from init.
func register(rule Rule) { registry = append(registry, rule) }

// All returns the rules, sorted by ID.
func All() []Rule {
	return slices.SortedFunc(slices.Values(registry), func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
}

// Lookup returns the rule with an ID, or the zero Rule if there is none.
func Lookup(id string) (Rule, bool) {
	i := slices.IndexFunc(registry, func(rule Rule) bool { return rule.ID == id })
	if i < 0 {
		return Rule{}, false
	}
	return registry[i], true
}
