package patch

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// sideEffects lists what differs in the patched release, besides the slots themselves.
func (s *search) sideEffects(patched *render.Release) []SideEffect {
	if patched == s.release {
		return nil
	}
	intended := map[*render.Object][]render.Path{}
	for _, t := range s.targets {
		if t.container != nil {
			intended[t.object] = append(intended[t.object], t.container.ResourcesPath)
			continue
		}
		for _, at := range t.want.slots() {
			intended[t.object] = append(intended[t.object], t.field(at))
		}
	}
	var effects []SideEffect
	twins := pairObjects(s.release, patched)
	paired := map[*render.Object]bool{}
	for _, before := range s.release.Objects {
		after := twins[before]
		paired[after] = true
		if before.Text == after.Text {
			continue
		}
		seen := map[string]bool{}
		for _, field := range slices.Concat(before.Fields(), after.Fields()) {
			if name := field.String(); !seen[name] && !slices.ContainsFunc(intended[before], field.HasPrefix) {
				seen[name] = true
				if was, is := textAt(before, field), textAt(after, field); was != is {
					effects = append(effects, s.sideEffect(patched, before, field, was, is))
				}
			}
		}
	}
	for _, object := range patched.Objects {
		if !paired[object] {
			effects = append(effects, SideEffect{Object: object.ObjectID, Field: render.Path{"metadata", "name"}, After: object.Name})
		}
	}
	return effects
}

func (s *search) sideEffect(patched *render.Release, object *render.Object, field render.Path, was, is string) SideEffect {
	effect := SideEffect{Object: object.ObjectID, Field: field, Before: "(hidden)", After: "(hidden)"}
	if object.Kind != "Secret" || field[0] == "metadata" {
		was, is = s.release.Redact(was), patched.Redact(is)
		effect.Before, effect.After = linesOnlyIn(was, is), linesOnlyIn(is, was)
	}
	if n := len(field); n > 2 && field[n-3] == "env" && field[n-1] == "value" {
		effect.Variable = textAt(object, field[:n-1].Child("name"))
	}
	return effect
}

func textAt(object *render.Object, field render.Path) string {
	if node := object.Node(field); node != nil {
		return node.Value
	}
	return ""
}

// linesOnlyIn cuts an embedded file down to what changed.
func linesOnlyIn(text, other string) string {
	common := map[string]bool{}
	for line := range strings.SplitSeq(other, "\n") {
		common[line] = true
	}
	var own []string
	for line := range strings.SplitSeq(text, "\n") {
		if !common[line] {
			own = append(own, strings.TrimSpace(line))
		}
	}
	return strings.Join(own, "\n")
}
