package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/outline"
)

func init() {
	register(Rule{
		ID:       "value-swallowed",
		Severity: Warning,
		Summary:  "a template treats a 0 or false as if the value were not set",
		Explanation: "`default`, `or`, `if` and `with` treat `0` and `false` as empty. So `replicas: 0` becomes the default, " +
			"`default true` can never be switched off, and a loop with `if $value` drops each setting that is false. Test for " +
			"an unset value with `kindIs \"invalid\"` or `hasKey`.\n\n" +
			"A 0 in the chart's own values.yaml is taken to mean unset.\n\n" +
			"The rule also finds a `default` with its arguments swapped, and `kindIs \"int64\"` on a number from a values file, " +
			"which is always a `float64`.",
		Bad:            "# templates/deployment.yaml\nreplicas: {{ .Values.replicas | default 2 }}\n# extra-values.yaml\nreplicas: 0",
		Good:           "replicas: {{ if kindIs \"invalid\" .Values.replicas }}2{{ else }}{{ .Values.replicas }}{{ end }}",
		ReadsTemplates: true,
		check:          checkSwallowedValues,
	})
}

const testForUnset = "test for an unset value with `kindIs \"invalid\"`"

func checkSwallowedValues(p *pass) {
	for t, s := range p.valueStatements {
		p.checkDefaults(t, s)
		p.checkKindTests(t, s)
		if ref, isAlone := s.RefAt(s.Pipe); isAlone && s.IsCondition() {
			p.checkGuard(t, s, ref)
		}
	}
}

func isZeroOrFalse(value any) bool { return value == false || value == 0.0 || value == int64(0) }

// isOverride reports whether a key was set last by someone other than its chart's author, who may use 0 for "not set".
func (p *pass) isOverride(member *render.Member, key render.Path) bool {
	origin, found := p.KeyOrigin(member.Scope.Child(key...))
	return found && (member.Values == nil || origin.Flag != "" || origin.Location.File != member.Values.Path)
}

func (p *pass) checkDefaults(t outlined, s *outline.Statement) {
	for _, call := range s.Calls("default", "or", "coalesce") {
		if len(call.Args) != 2 || call.Name != "default" && !s.Prints() {
			continue
		}
		given, fallback := call.Args[0], call.Args[1]
		if call.Name == "default" {
			given, fallback = fallback, given
		}
		if ref, isKey := s.RefAt(fallback); isKey && isFilledConstant(given) && !p.SkipStatic && !t.isRepeat {
			p.report(p.withKey(t.at(call.Node, "%s is never used: `%s` has its arguments the wrong way round", ref.Key, call.Name), t.member.Scope.Child(ref.Key...)).
				help("%s is never empty, so it always wins; write `%s | default %[1]s`", given, ref.Node))
			continue
		}
		ref, isKey := s.RefAt(given)
		value, _ := t.evaluator.Value(s, given)
		instead, known := t.evaluator.Value(s, fallback)
		if !isKey || ref.IsItem || !known || !outline.IsTrue(instead) {
			continue
		}
		_, isConstant := fallback.(*parse.BoolNode)
		key := t.member.Scope.Child(ref.Key...)
		switch {
		case isConstant && (value == false || !p.SkipStatic && defaultAt(t.member, ref.Key) != nil):
			p.report(p.withKey(t.at(call.Node, "%s cannot be switched off: `%s` turns false into true", ref.Key, call.Name), key).help(testForUnset))
		// Of two switches, `or` means that either is enough.
		case isZeroOrFalse(value) && fmt.Sprint(instead) != fmt.Sprint(value) && (call.Name != "or" || value != false) && t.evaluator.Reaches(s) && p.isOverride(t.member, ref.Key):
			p.report(p.withKey(t.at(call.Node, "%s is set to %v, but `%s` replaces it with %v", ref.Key, value, call.Name, instead), key).help(testForUnset))
		}
	}
}

func isFilledConstant(word parse.Node) bool {
	if pipe, ok := word.(*parse.PipeNode); ok && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1 {
		word = pipe.Cmds[0].Args[0]
	}
	switch word := word.(type) {
	case *parse.StringNode:
		return word.Text != ""
	case *parse.NumberNode:
		return word.Float64 != 0
	case *parse.BoolNode:
		return word.True
	}
	return false
}

// zeroMatters are the fields for which 0 or false is not what Kubernetes assumes without them.
var zeroMatters = lazy.Regexp(`\b(replicas|minReplicaCount|idleReplicaCount|revisionHistoryLimit|backoffLimit|ttlSecondsAfterFinished|` +
	`(successful|failed)JobsHistoryLimit|terminationGracePeriodSeconds|maxUnavailable|maxSurge|minAvailable|runAsUser|runAsGroup|fsGroup|` +
	`stabilizationWindowSeconds|cooldownPeriod|automountServiceAccountToken|enableServiceLinks|allowPrivilegeEscalation|hostUsers): *$`)

func (p *pass) checkGuard(t outlined, s *outline.Statement, ref outline.Ref) {
	value := ref.Key.Lookup(t.evaluator.Values)
	keys := []render.Path{ref.Key}
	if table, isMap := value.(map[string]any); ref.IsItem && isMap {
		keys = nil
		for _, name := range slices.Sorted(maps.Keys(table)) {
			keys = append(keys, ref.Key.Child(name).Child(ref.Below...))
		}
	}
	at := slices.IndexFunc(keys, func(key render.Path) bool { return isZeroOrFalse(key.Lookup(t.evaluator.Values)) })
	if at < 0 || hasElse(s) || !t.evaluator.Reaches(s) {
		return
	}
	for _, inner := range s.Body {
		isSame := func(other outline.Ref) bool {
			return other.IsItem == ref.IsItem && slices.Equal(other.Key, ref.Key) && slices.Equal(other.Below, ref.Below)
		}
		if inner.Parent != s || !inner.Prints() || !slices.ContainsFunc(inner.Refs, isSame) {
			continue
		}
		key := keys[at]
		lineStart, _ := lineAround(t.Text, int(inner.Node.Position()))
		before, _, _ := strings.Cut(t.Text[lineStart:], "{{")
		// Where the chart's default is true, the program's own is likely to be.
		undoesDefault := key.Lookup(t.evaluator.Values) == false && defaultAt(t.member, key) != nil && defaultAt(t.member, key).Value == "true"
		isSetting := ref.IsItem && len(ref.Below) == 0
		if (isSetting || undoesDefault || zeroMatters().MatchString(before)) && p.isOverride(t.member, key) {
			finding := t.at(ref.Node, "%s is set to %v, but this condition leaves it out", key, key.Lookup(t.evaluator.Values))
			p.report(p.withKey(finding, t.member.Scope.Child(key...)).help("whatever reads it then takes its own default; %s", testForUnset))
		}
		return
	}
}

func hasElse(s *outline.Statement) bool {
	switch node := s.Node.(type) {
	case *parse.IfNode:
		return node.ElseList != nil
	case *parse.WithNode:
		return node.ElseList != nil
	}
	return false
}

func (p *pass) checkKindTests(t outlined, s *outline.Statement) {
	for _, call := range s.Calls("kindIs", "typeIs") {
		if len(call.Args) != 2 {
			continue
		}
		kind, _ := t.evaluator.Value(s, call.Args[0])
		value, _ := t.evaluator.Value(s, call.Args[1])
		ref, isKey := s.RefAt(call.Args[1])
		if _, isFloat := value.(float64); isKey && isFloat && (kind == "int" || kind == "int64") && t.evaluator.Reaches(s) && !strings.Contains(t.tree.Root.String(), `"float64"`) {
			finding := t.at(call.Node, "`%s %q` is false for %s: a number from a values file is a float64", call.Name, kind, ref.Key)
			p.report(p.withKey(finding, t.member.Scope.Child(ref.Key...)).help("only --set gives an int64; test for both, or %s", testForUnset))
		}
	}
}
