package rules

import (
	"cmp"
	"slices"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// Facts are what is known beyond the release. The zero value knows nothing and uses the default settings.
type Facts struct {
	// Only, unless it is nil, has the IDs of the rules to run.
	Only []string
	// Cluster is nil without cluster files.
	Cluster *capacity.Cluster
	// Verdicts are what the recommend package concluded from history.
	Verdicts []Verdict
	// Observed is what history adds to quota arithmetic: injected sidecars.
	Observed []capacity.Observed
	// Share is what the release has to do with others that share its quotas or nodes, if it was added up with any.
	Share    *capacity.Share
	Settings Settings
	// SkipFixes leaves out the fixes. Each is rendered before it is offered, which takes time.
	SkipFixes bool
	// SkipStatic leaves out what depends on the templates alone, for a chart that was checked with other values already.
	SkipStatic bool
}

// Check runs every rule and returns the findings in file order.
func Check(release *render.Release, facts Facts) []Finding {
	p := newPass(release, facts)
	all := All()
	for i := range all {
		if p.rule = &all[i]; !p.rule.WholeRun && (facts.Only == nil || slices.Contains(facts.Only, p.rule.ID)) {
			p.rule.check(p)
		}
	}
	findings := withCauses(mostSpecific(p.findings, all), all)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), cmp.Compare(a.Location.Line, b.Location.Line),
			cmp.Compare(a.Location.Column, b.Location.Column))
	})
	p.keepProvenFixes(findings)
	return findings
}

// mostSpecific drops each finding that another rule explains better.
func mostSpecific(findings []Finding, all []Rule) []Finding {
	type subject struct {
		rule, container, file string
		object                render.ObjectID
		line                  int
	}
	byContainer := func(rule string, f Finding) subject {
		return subject{rule: rule, object: f.Object, container: f.Container}
	}
	byLine := func(rule string, f Finding) subject {
		return subject{rule: rule, object: f.Object, container: f.Container, file: f.Location.File, line: f.Location.Line}
	}
	supersedes := map[string][]string{}
	for _, rule := range all {
		supersedes[rule.ID] = rule.supersedes
	}
	explained, explainedKeys := map[subject]bool{}, map[string][]render.Path{}
	for _, f := range findings {
		for _, rule := range supersedes[f.Rule] {
			// A finding about a template alone has no object.
			explained[byLine(rule, f)], explained[byLine(rule, Finding{Origin: f.Origin})] = true, true
			if f.Key != nil && f.Field == nil {
				explainedKeys[rule] = append(explainedKeys[rule], f.Key)
			}
			if f.Container != "" {
				explained[byContainer(rule, f)] = true
			}
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return explained[byLine(f.Rule, f)] || explained[byContainer(f.Rule, f)] ||
			f.Field == nil && slices.ContainsFunc(explainedKeys[f.Rule], f.Key.HasPrefix)
	})
}

// withCauses folds into each finding the one that names its cause, so that the error stands and says what to edit.
func withCauses(findings []Finding, all []Rule) []Finding {
	type subject struct {
		rule, field string
		object      render.ObjectID
		place       render.Location
	}
	about := func(rule string, f Finding) subject {
		if f.Field == nil {
			return subject{rule: rule, field: f.Flag, place: f.Location}
		}
		return subject{rule: rule, field: f.Field.String(), object: f.Object}
	}
	causes, bySubject := map[string][]string{}, map[subject]Finding{}
	for _, rule := range all {
		causes[rule.ID] = rule.causes
	}
	for _, f := range findings {
		bySubject[about(f.Rule, f)] = f
	}
	folded := map[subject]bool{}
	for i, f := range findings {
		for _, rule := range causes[f.Rule] {
			if cause, found := bySubject[about(rule, f)]; found {
				findings[i], folded[about(rule, f)] = f.causedBy(cause), true
			}
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool { return folded[about(f.Rule, f)] })
}
