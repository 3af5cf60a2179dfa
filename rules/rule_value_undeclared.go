package rules

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/outline"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "value-undeclared",
		Severity: Warning,
		Summary:  "a template reads a key that the values lack, and one with a similar name is meant",
		Explanation: "A key that is not set reads as empty, so a condition on a misspelt key is never true and its branch " +
			"never runs.\n\n" +
			"The rule looks at every branch, whether it runs or not. It fires when the values hold a key of nearly the same " +
			"name, or the same name one level up or down.\n\n" +
			"It also finds `.Values` inside `with` or `range`, where the dot is no longer the top-level context and " +
			"`$.Values` is needed. If the key is meant to be optional, show it in values.yaml, if only in a comment.",
		Bad:            "{{- if .Values.tracing.enabeld }}",
		Good:           "{{- if .Values.tracing.enabled }}",
		ReadsTemplates: true,
		supersedes:     []string{"value-unused"},
		check:          checkUndeclaredKeys,
	})
}

func checkUndeclaredKeys(p *pass) {
	for t := range p.chartOutlines {
		p.checkReboundDots(t)
		p.checkTopLevelFields(t)
		judged := map[string]bool{}
		for s, ref := range t.refs {
			if _, present := ref.Key.Get(t.evaluator.Values); present || ref.Key[0] == "global" || judged[ref.Key.String()] {
				continue
			}
			judged[ref.Key.String()] = true
			meant := p.meantKey(t, s, ref.Key)
			if meant == nil || p.offers(t.member, ref.Key) || isOldName(t, s, ref.Key, meant) || p.isMisspeltInValues(t.member, ref.Key, meant) {
				continue
			}
			finding := p.withKey(t.at(ref.Node, "the values have no %s; did you mean %s?", ref.Key, meant).
				help("a key that is not set reads as empty, so %s has no effect here", meant), t.member.Scope.Child(meant...))
			if below := p.reads().At(finding.Key...); !below.None() && !below.All() {
				finding.Key = nil // it does not explain why some keys of that map are unread
			}
			p.report(finding)
		}
	}
}

// isMisspeltInValues reports whether, of two spellings, that of values.yaml is the likelier typo, which value-unused reports:
// no template has it, and neither does the README.
func (p *pass) isMisspeltInValues(member *render.Member, read, declared render.Path) bool {
	return len(read) == len(declared) && p.reads().At(member.Scope.Child(declared...)...).None() && !isInReadme(member, declared)
}

// meantKey finds the key of a chart's values.yaml that an unset one was meant to be, or returns nil.
func (p *pass) meantKey(t outlined, s *outline.Statement, key render.Path) render.Path {
	known := 0
	for known < len(key) && defaultAt(t.member, key[:known+1]) != nil {
		known++
	}
	if known == len(key) {
		return nil
	}
	parent, rest := key[:known], key[known:]
	var siblings []string
	for name := range entries(defaultAt(t.member, parent)) {
		siblings = append(siblings, name.Value)
	}
	if near, ok := spelling.Typo(rest[0], siblings); ok && !areHTTPAndHTTPS(rest[0], near) {
		if meant := parent.Child(near).Child(rest[1:]...); defaultAt(t.member, meant) != nil {
			return meant
		}
	}
	if len(siblings) == 0 || slices.Contains(commonKeys, rest[len(rest)-1]) && len(rest) == 1 {
		return nil
	}
	var candidates []render.Path
	if known > 0 {
		candidates = append(candidates, parent[:known-1].Child(rest...))
	}
	for _, sibling := range siblings {
		if candidate := parent.Child(sibling); sibling != "global" && len(p.scopeOf(t.member.Scope.Child(candidate...).Child(""))) == len(t.member.Scope) {
			candidates = append(candidates, candidate.Child(rest...))
		}
	}
	return p.likeliestKey(t, s, key, slices.DeleteFunc(candidates, func(candidate render.Path) bool { return defaultAt(t.member, candidate) == nil }))
}

// commonKeys stand in so many maps that finding one at another depth says nothing.
var commonKeys = []string{"name", "enabled", "create", "type", "labels", "annotations", "namespace", "nameOverride", "fullnameOverride", "namespaceOverride"}

// likeliestKey picks, of the keys of the same name at other depths, the one whose parent the lines around a statement read.
func (p *pass) likeliestKey(t outlined, s *outline.Statement, key render.Path, candidates []render.Path) render.Path {
	const reach = 3
	at := slices.Index(t.statements, s)
	around := t.statements[max(at-reach, 0):min(at+reach+1, len(t.statements))]
	candidates = slices.DeleteFunc(candidates, func(candidate render.Path) bool {
		if len(candidate) < len(key) {
			// A key one level up is the one meant only if nothing reads it, or this template does. Even then, a key
			// that is tested and printed in the same block is more likely an option that values.yaml does not show.
			return !p.reads().At(t.member.Scope.Child(candidate...)...).None() && (!mentionsKey(t.statements, candidate) || mentionsKey(s.Body, key))
		}
		depth := 0
		for candidate[depth] == key[depth] && depth < len(key)-1 {
			depth++
		}
		return !mentionsKey(around, candidate[:depth+1])
	})
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// isOldName reports whether a template knows of both keys: it falls back from one to the other, or refuses the old one.
func isOldName(t outlined, s *outline.Statement, key, meant render.Path) bool {
	chain := s
	for chain.Parent != nil && chain.InElse {
		chain = chain.Parent
	}
	refuses := func(s *outline.Statement) bool { return len(s.Calls("fail")) > 0 }
	// A fallback excuses a key at another depth, but no typo in its spelling.
	isGuarded := len(key) != len(meant) && len(s.Calls("default", "coalesce", "hasKey")) > 0
	return isGuarded || mentionsKey([]*outline.Statement{s, chain}, meant) || mentionsKey(chain.Else, meant) || slices.ContainsFunc(s.Body, refuses) ||
		strings.Contains(strings.ToLower(t.name+t.Path), "deprecat") || strings.Contains(strings.ToLower(t.name), "validat") ||
		s.Parent != nil && mentionsKey([]*outline.Statement{s.Parent}, meant)
}

func (p *pass) checkReboundDots(t outlined) {
	var findings []Finding
	for _, s := range t.statements {
		for _, ref := range s.Refs {
			field, isField := ref.Node.(*parse.FieldNode)
			// A template can put the context into a value with set or merge.
			if !ref.Rebound || !isField || p.mayHoldContext(t, ref, field.Ident[0]) {
				continue
			}
			findings = append(findings, t.at(field, ".%s is out of reach inside `with` or `range`, where the dot is no longer the top-level context", field.Ident[0]).
				help("the render fails, or prints nothing, once this branch runs; start from $, which is always the top level"))
		}
	}
	p.reportTogether(findings)
}

// checkTopLevelFields finds a typo in the name of one of Helm's objects, as in .values.port or .Valuesport.
func (p *pass) checkTopLevelFields(t outlined) {
	for _, s := range t.statements {
		for _, word := range s.TopLevel {
			// A helper's dot may be anything, and a template can add to its own.
			if t.name != "" || slices.Contains(builtInObjects, word.Name) || strings.Contains(t.Text, strconv.Quote(word.Name)) {
				continue
			}
			meant, isTypo := spelling.Typo(word.Name, builtInObjects)
			if rest, isJoined := strings.CutPrefix(word.Name, "Values"); !isTypo && isJoined {
				meant = "Values." + rest
			} else if !isTypo && defaultAt(t.member, render.Path{word.Name}) != nil {
				meant = "Values." + word.Name
			}
			if meant != "" {
				p.report(t.at(word.Node, "Helm has no .%s; did you mean .%s?", word.Name, meant).help("it reads as empty, and a field of it stops the render"))
			}
		}
	}
}

func (p *pass) mayHoldContext(t outlined, ref outline.Ref, object string) bool {
	setsIt := func(s *outline.Statement) bool {
		return len(s.Calls("set", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite")) > 0
	}
	return strings.Contains(t.member.Values.Text, object+":") || slices.ContainsFunc(t.statements, func(s *outline.Statement) bool {
		return setsIt(s) && slices.ContainsFunc(s.Refs, func(other outline.Ref) bool { return other.Indirect && ref.Key.HasPrefix(other.Key) })
	})
}
