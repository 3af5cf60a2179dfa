package rules

import (
	"fmt"
	"slices"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/outline"
)

func init() {
	register(Rule{
		ID:       "switch-ineffective",
		Severity: Warning,
		Summary:  "values.yaml offers a switch that does not switch its feature",
		Explanation: "Either no template reads the switch, or it only takes something away.\n\nThe usual case is an " +
			"`autoscaling.enabled` that drops `replicas` in a chart with no autoscaler, which leaves the workload with one " +
			"pod. " +
			"The rule looks for an `enabled` or `create` key that is false while its feature is on all the same, and for one " +
			"whose neighbouring settings nothing reads.",
		Bad:            "# values.yaml\nautoscaling:\n  enabled: false\n  maxReplicas: 5",
		Good:           "# templates/hpa.yaml\n{{- if .Values.autoscaling.enabled }}",
		ReadsTemplates: true,
		supersedes:     []string{"value-unused"},
		check:          checkSwitches,
	})
}

func checkSwitches(p *pass) {
	var features []render.Path
	for _, u := range p.unreadKeys() {
		feature, name := splitKey(u.key)
		if len(feature) == 0 || !u.isTop {
			continue
		}
		if isSwitch(name, u.value) {
			// While it is on it says what happens, and value-unused notes it.
			if u.fromRoot().Lookup(p.Values) != true && p.lacksSwitch(u.member.Scope.Child(feature...)) {
				p.checkUnreadSwitch(u, feature)
			}
		} else if fromRoot := u.member.Scope.Child(feature...); !slices.ContainsFunc(features, func(known render.Path) bool { return slices.Equal(known, fromRoot) }) {
			features = append(features, fromRoot)
			p.checkOneSidedSwitch(u.member, feature)
		}
	}
}

func isSwitch(name string, value *yaml.Node) bool {
	return (name == "enabled" || name == "create") && value.ShortTag() == "!!bool"
}

// lacksSwitch reports whether templates read a feature's settings, but no switch. A map may have both switches, and go by one.
func (p *pass) lacksSwitch(feature render.Path) bool {
	read := p.reads().At(feature...).Names()
	return len(read) > 0 && !slices.Contains(read, "enabled") && !slices.Contains(read, "create")
}

// checkUnreadSwitch reports a switch whose feature's other settings are read.
func (p *pass) checkUnreadSwitch(u unreadKey, feature render.Path) {
	finding := inFile(u.member.Values.AtNode(u.name), fmt.Sprintf("no template reads the switch %s", u.key)).
		help("the other keys of %s apply whatever it says; test it in the templates, or remove it", feature)
	finding.Vendored = u.member.Values.Vendored
	if reader := p.firstReader(u.member, feature); reader.Location.File != "" {
		p.report(p.aboutUnread(finding, u).related(reader))
	}
}

// checkOneSidedSwitch reports a switch that is only ever negated, and is the only key of its feature that is read.
func (p *pass) checkOneSidedSwitch(member *render.Member, feature render.Path) {
	key := feature.Child("enabled")
	node := defaultAt(member, key)
	if node == nil || !slices.Equal(p.reads().At(member.Scope.Child(feature...)...).Names(), []string{"enabled"}) {
		return
	}
	finding := inFile(member.Values.AtNode(node), fmt.Sprintf("%s only leaves lines out, and no template reads the other keys of %s", key, feature)).
		help("the template that it should switch on is missing; add it, or remove the switch")
	finding.Key, finding.Vendored = member.Scope.Child(feature...), member.Values.Vendored
	for t := range p.chartOutlines {
		for s, ref := range t.refs {
			if t.member != member || !slices.Equal(ref.Key, key) {
				continue
			}
			isNegated := slices.ContainsFunc(s.Calls("not"), func(call outline.Call) bool {
				return slices.ContainsFunc(call.Args, func(word parse.Node) bool {
					negated, _ := s.RefAt(word)
					return negated.Node == ref.Node
				})
			})
			if branch, isIf := s.Node.(*parse.IfNode); !isNegated || !isIf || branch.ElseList != nil {
				return
			}
			finding = finding.related(t.at(ref.Node, "").Origin)
		}
	}
	if len(finding.Related) == 0 {
		return
	}
	for name := range entries(defaultAt(member, feature)) {
		if name.Value != "enabled" {
			finding = finding.related(render.Origin{Location: member.Values.AtNode(name)})
		}
	}
	p.report(finding)
}
