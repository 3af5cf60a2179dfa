package rules

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/outline"
)

func init() {
	register(Rule{
		ID:       "value-wrong-sibling",
		Severity: Warning,
		Summary:  "a template reads another component's key where its own is meant",
		Explanation: "A block that is copied from one component to another often keeps a key of the first.\n\n" +
			"The rule finds a condition that tests `a.heap` around lines that print only `b.heap`. It also finds a template " +
			"of `b` that reads `a.replicas`, while nothing reads the `b.replicas` that values.yaml offers.",
		Bad:            "{{- if .Values.api.heap }}\nWORKER_HEAP: {{ .Values.worker.heap | quote }}",
		Good:           "{{- if .Values.worker.heap }}\nWORKER_HEAP: {{ .Values.worker.heap | quote }}",
		ReadsTemplates: true,
		supersedes:     []string{"value-unused"},
		check:          checkSiblingKeys,
	})
}

// siblingStep finds the one step, before the last, in which two keys differ.
func siblingStep(a, b render.Path) (step int, found bool) {
	for step < min(len(a), len(b))-1 && a[step] == b[step] {
		step++
	}
	return step, len(a) == len(b) && step < len(a)-1 && slices.Equal(a[step+1:], b[step+1:]) && a[step] != "global" && b[step] != "global"
}

func checkSiblingKeys(p *pass) {
	unread := map[string][]unreadKey{}
	for _, u := range p.unreadKeys() {
		unread[u.name.Value] = append(unread[u.name.Value], u)
	}
	for t := range p.chartOutlines {
		var explained []render.Path
		for s, ref := range t.refs {
			if slices.ContainsFunc(explained, ref.Key.HasPrefix) {
				continue
			}
			if printed, found := p.guardedInstead(t, s, ref); found {
				explained = append(explained, printed.Key)
				p.report(p.wrongGuard(t, ref, printed))
				continue
			}
			for _, u := range unread[ref.Key[len(ref.Key)-1]] {
				if u.member == t.member && readsSiblingsKey(t, ref.Key, u.key) {
					explained = append(explained, ref.Key)
					step, _ := siblingStep(ref.Key, u.key)
					p.reportTogether(t.atEach(ref.Key, func(finding Finding) Finding {
						finding.Message = fmt.Sprintf("this template of %s reads %s, and nothing reads %s", u.key[step], ref.Key, u.key)
						return p.aboutUnread(finding, u).help("setting %s has no effect", u.key)
					}))
					break
				}
			}
		}
	}
}

// atEach makes a finding at each word that names a key.
func (t outlined) atEach(key render.Path, describe func(Finding) Finding) (findings []Finding) {
	for _, ref := range t.refs {
		if slices.Equal(ref.Key, key) {
			findings = append(findings, describe(t.at(ref.Node, "")))
		}
	}
	return findings
}

// wrongGuard stands at the one of two keys that belongs to the template less.
func (p *pass) wrongGuard(t outlined, tested, printed outline.Ref) Finding {
	blamed, other := tested, printed
	share := func(ref outline.Ref) int {
		if defaultAt(t.member, ref.Key) == nil || len(ref.Key) == 1 {
			return 0
		}
		step := 0
		for step < min(len(tested.Key), len(printed.Key))-1 && tested.Key[step] == printed.Key[step] {
			step++
		}
		return t.countRefs(ref.Key[:step+1])
	}
	if 2*share(printed) < share(tested) {
		blamed, other = printed, tested
	}
	finding := t.at(blamed.Node, "a condition tests %s, but its lines print %s", tested.Key, printed.Key).
		help("%s is ignored unless %s is set too; use %s in both", printed.Key, tested.Key, other.Key).related(t.at(other.Node, "").Origin)
	if key := t.member.Scope.Child(other.Key...); p.reads().At(key...).All() {
		return p.withKey(finding, key)
	}
	return finding
}

// guardedInstead finds the key of the same name that a condition's lines print in place of the one that it tests.
func (p *pass) guardedInstead(t outlined, s *outline.Statement, ref outline.Ref) (outline.Ref, bool) {
	if !s.IsCondition() {
		return outline.Ref{}, false
	}
	_, name := splitKey(ref.Key)
	for _, inner := range s.Body {
		// A key with a guard of its own is merely nested in this one.
		if inner.Parent != s || inner.IsCondition() {
			continue
		}
		for _, other := range inner.Refs {
			if _, otherName := splitKey(other.Key); otherName == name && !other.IsItem && !other.Indirect && !slices.Equal(other.Key, ref.Key) &&
				p.isWrongGuard(t, s, ref, other.Key) {
				return other, true
			}
		}
	}
	return outline.Ref{}, false
}

func (p *pass) isWrongGuard(t outlined, s *outline.Statement, tested outline.Ref, printed render.Path) bool {
	isSwitch := func(key render.Path) bool {
		node := defaultAt(t.member, key)
		return node != nil && node.ShortTag() == "!!bool"
	}
	name := printed[len(printed)-1]
	if name == "create" || strings.HasPrefix(name, "enable") || strings.HasSuffix(name, "Enabled") || isSwitch(tested.Key) && !isSwitch(printed) ||
		tested.Key[0] == "global" || printed[0] == "global" {
		return false
	}
	// A port, say, that is filled in by default can stand for its whole feature.
	if _, isSibling := siblingStep(tested.Key, printed); !isSibling && isFilled(defaultAt(t.member, tested.Key)) && isFilled(defaultAt(t.member, printed)) {
		return false
	}
	return s.Demands(tested) && !mentionsKey(s.Body, tested.Key) && !mentionsKey([]*outline.Statement{s}, printed) && !isTestedAround(s, printed) &&
		(p.offers(t.member, printed) || p.offers(t.member, tested.Key))
}

func isTestedAround(s *outline.Statement, key render.Path) bool {
	return s.Parent != nil && (mentionsKey([]*outline.Statement{s.Parent}, key) || isTestedAround(s.Parent, key))
}

// readsSiblingsKey reports whether a template reads a key of another component, though it belongs to the one that has its own.
func readsSiblingsKey(t outlined, read, own render.Path) bool {
	step, found := siblingStep(read, own)
	if !found || slices.Contains([]string{"enabled", "create"}, own[len(own)-1]) && len(own) == step+2 {
		return false
	}
	if !areAlike(defaultAt(t.member, own[:step+1]), defaultAt(t.member, read[:step+1])) {
		return false
	}
	ours, theirs := t.countRefs(own[:step+1]), t.countRefs(read[:step+1])
	if t.isAbout(own[step]) && !t.isAbout(read[step]) {
		return ours >= theirs || theirs <= 2
	}
	return !t.isAbout(read[step]) && ours > 2*theirs && isAmong(t, read, own[:step+1])
}

// areAlike reports whether two maps have at least half of the smaller one's keys in common, as two components do.
func areAlike(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return true
	}
	shared := 0
	for key := range entries(a) {
		if nodeBelow(b, render.Path{key.Value}) != nil {
			shared++
		}
	}
	return 2*shared >= min(len(a.Content), len(b.Content))/2
}

// isAmong reports whether each word that names a key stands between two that name keys of a component.
func isAmong(t outlined, key, component render.Path) bool {
	var keys []render.Path
	for _, ref := range t.refs {
		keys = append(keys, ref.Key)
	}
	keys = slices.CompactFunc(keys, slices.Equal)
	for i, other := range keys {
		if slices.Equal(other, key) && (i == 0 || i == len(keys)-1 || !keys[i-1].HasPrefix(component) || !keys[i+1].HasPrefix(component)) {
			return false
		}
	}
	return true
}
