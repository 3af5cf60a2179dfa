package patch

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

func (s *search) outcomes(p proof, asked []*target) []Outcome {
	byTarget := map[*target]*Outcome{}
	for t, twin := range s.pairTargets(p.patched) {
		byTarget[t] = &Outcome{
			Changed: !twin.now.equal(t.now), Container: twin.container, Autoscaler: twin.autoscaler,
			Notes: t.notes, Unreachable: s.templateEdit(t, twin.now),
		}
	}
	for _, c := range p.changes {
		for _, set := range c.settings {
			noteSharing(byTarget, set.key, c.uses[set.key])
		}
	}
	outcomes := make([]Outcome, len(asked))
	for i, t := range asked {
		outcomes[i] = *byTarget[t]
	}
	return outcomes
}

func noteSharing(outcomes map[*target]*Outcome, k *valuesKey, uses []keyUse) {
	names := make([]string, len(uses))
	for i, use := range uses {
		names[i] = use.target.String()
	}
	for _, use := range uses {
		outcome := outcomes[use.target]
		for _, key := range []render.Path{k.needsSwitch, k.overlayPath()} {
			if key != nil && !slices.ContainsFunc(outcome.Keys, func(known render.Path) bool { return slices.Equal(known, key) }) {
				outcome.Keys = append(outcome.Keys, key)
			}
		}
		for i, other := range uses {
			if other.target != use.target {
				outcome.SharedWith = append(outcome.SharedWith, names[i])
			}
		}
		slices.Sort(outcome.SharedWith)
		outcome.SharedWith = slices.Compact(outcome.SharedWith)
	}
}

// templateEdit says what to do by hand about the wanted changes that the overlay leaves open, or is nil if there are none.
func (s *search) templateEdit(t *target, got reading) *TemplateEdit {
	open := t.changesWithoutKey()
	if t.refused != nil {
		open = t.wantedChanges()
	}
	open = slices.DeleteFunc(open, func(at slot) bool { return got.keeps(t.want, at) })
	if len(open) == 0 {
		return nil
	}
	if edit := s.flagEdit(t, open); edit != nil {
		return edit
	}
	edit := &TemplateEdit{Location: t.object.Origin(t.field(open[0])).Template, Snippet: t.snippet(open)}
	switch garbled := slices.IndexFunc(t.now.slots(), func(at slot) bool { return !t.now[at].valid() && t.now[at].text != "" && slices.Contains(open, at) }); {
	case garbled >= 0:
		at := t.now.slots()[garbled]
		edit.Location = t.object.Origin(t.field(at)).Location
		edit.Reason = fmt.Sprintf("the %s is %q, which is not a quantity; if another tool fills it in, change it there", at, s.release.Redact(t.now[at].text))
	case t.refused != nil:
		edit.Reason = s.release.Redact(t.refused.Error())
	case t.dependentKey != nil:
		edit.Reason = fmt.Sprintf("the template reads %s only if some other key is set", t.dependentKey.path)
		return edit
	case t.container != nil && len(t.formulas) == 0:
		edit.Reason = "no values key sets this container's resources"
	default:
		edit.Reason = "no values key sets the " + listSlots(open)
	}
	if t.blocked && len(t.formulas) > 0 {
		edit.Reason += ", and the rest alone would not be enough"
	}
	return edit
}

// flagEdit explains slots that a --set flag decides, whatever a values file says.
func (s *search) flagEdit(t *target, open []slot) *TemplateEdit {
	var edit *TemplateEdit
	var keys, flags []string
	for _, at := range open {
		field := t.field(at)
		origin := t.object.Origin(field)
		key, flag, value := origin.Key, origin.Flag, t.want[at].text
		if t.object.Node(field) == nil {
			if flag, origin.Key = s.clearingFlag(t); flag != "" {
				key = origin.Key.Child(at.group, at.name)
			}
		} else if given := parseAmount(plainText(key.Lookup(s.release.Values))); given.valid() && !given.same(t.now[at]) && t.now[at].value > 0 {
			value = plainText(roundUp(given.value * t.want[at].value / t.now[at].value)) // the template adds a unit
		}
		if flag == "" {
			continue
		}
		if edit == nil {
			edit = &TemplateEdit{Location: origin.Template, Flag: flag}
		}
		if flag = "--set"; t.container != nil && value == t.want[at].text {
			flag = "--set-string"
		}
		keys, flags = append(keys, origin.Key.String()), append(flags, fmt.Sprintf("%s %s=%s", flag, key, value))
	}
	if edit != nil {
		edit.Reason = fmt.Sprintf("%s sets %s, and would mask any values file", edit.Flag, strings.Join(slices.Compact(keys), " and "))
		edit.Snippet = strings.Join(flags, " ")
	}
	return edit
}

// clearingFlag finds a flag such as --set resources=null, which leaves no field to trace.
func (s *search) clearingFlag(t *target) (string, render.Path) {
	if t.container == nil || len(t.formulas) > 0 || len(s.release.Flags) == 0 {
		return "", nil
	}
	read := inputsAt(t.object.Actions(), func(render.Path) bool { return true })
	for _, ref := range s.references() {
		if ref.absolute && ref.file == path.Base(t.object.Template) {
			read = append(read, ref.scope.Child(ref.path...))
		}
	}
	for _, flag := range s.release.Flags {
		for _, key := range flag.Keys {
			if roleByName(key) == blockRole && slices.ContainsFunc(read, func(other render.Path) bool { return slices.Equal(key, other) }) {
				return flag.Name, key
			}
		}
	}
	return "", nil
}

func listSlots(slots []slot) string {
	names := make([]string, len(slots))
	for i, at := range slots {
		names[i] = at.String()
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return names[0]
}

// snippet is the YAML that the template should print: a container's whole block, or an autoscaler's open fields.
func (t *target) snippet(open []slot) string {
	var lines []string
	if t.container != nil && !t.isProxy {
		block := t.container.ResourcesPath
		lines = append(lines, block[len(block)-1]+":")
		group := ""
		for _, at := range t.want.slots() {
			if at.group != group {
				group = at.group
				lines = append(lines, "  "+group+":")
			}
			lines = append(lines, fmt.Sprintf("    %s: %s", at.name, t.want[at].text))
		}
		return strings.Join(lines, "\n")
	}
	for _, at := range open {
		field, value := t.field(at), t.want[at].text
		switch name := field[len(field)-1]; {
		case name == "spec":
			lines = append(lines, "metrics:", "  - type: Resource", "    resource:", "      name: "+at.name,
				"      target:", "        type: Utilization", "        averageUtilization: "+value)
		case name == "value", t.isProxy: // KEDA and annotations take strings
			lines = append(lines, fmt.Sprintf("%s: %q", name, value))
		default:
			lines = append(lines, name+": "+value)
		}
	}
	return strings.Join(lines, "\n")
}
