package patch

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

// sideEffects lists what differs in the patched release, besides the slots themselves.
func (s *search) sideEffects(patched *render.Release) []SideEffect {
	if patched == s.release {
		return nil
	}
	intended := map[*render.Object][]render.Path{}
	for _, t := range s.targets {
		if t.isProxy {
			continue // to those who compare renders, an annotation is like any other field
		}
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
		if after == nil {
			effects = append(effects, SideEffect{Object: before.ObjectID, Field: render.Path{"metadata", "name"}, Before: before.Name})
			continue
		}
		if before.Text == after.Text {
			continue
		}
		for _, d := range differences(before.Node(nil), after.Node(nil), nil) {
			if !slices.ContainsFunc(intended[before], d.field.HasPrefix) {
				effects = append(effects, s.sideEffect(patched, before, d))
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

func (s *search) sideEffect(patched *render.Release, object *render.Object, d difference) SideEffect {
	effect := SideEffect{Object: object.ObjectID, Field: d.field, Before: hidden, After: hidden, Variable: d.variable}
	if object.Kind != "Secret" || d.field[0] == "metadata" {
		was, is := s.release.Redact(d.was), patched.Redact(d.is)
		effect.Before, effect.After = linesOnlyIn(was, is), linesOnlyIn(is, was)
	}
	return effect
}

const hidden = "[hidden]"

// difference is a scalar that is not the same in two renders. Where it is absent it is empty.
type difference struct {
	field    render.Path
	was, is  string
	variable string
}

func differences(before, after *yaml.Node, at render.Path) []difference {
	was, is := members(before), members(after)
	if len(was)+len(is) == 0 {
		if d := (difference{field: at, was: scalarOf(before), is: scalarOf(after)}); d.was != d.is {
			return []difference{d}
		}
		return nil
	}
	var found []difference
	compare := func(m member, old, now *yaml.Node) {
		below := differences(old, now, at.Child(m.step))
		if len(at) > 0 && at[len(at)-1] == "env" {
			below = slices.DeleteFunc(below, func(d difference) bool { return len(d.field) == len(at)+2 && d.field[len(at)+1] == "name" })
			for i := range below {
				below[i].variable = m.name
			}
		}
		found = append(found, below...)
	}
	unmatched := map[string][]*yaml.Node{}
	for _, m := range was {
		unmatched[m.name] = append(unmatched[m.name], m.node)
	}
	for _, m := range is {
		var old *yaml.Node
		if namesakes := unmatched[m.name]; len(namesakes) > 0 {
			old, unmatched[m.name] = namesakes[0], namesakes[1:]
		}
		compare(m, old, m.node)
	}
	for _, m := range was {
		if slices.Contains(unmatched[m.name], m.node) {
			compare(m, m.node, nil)
		}
	}
	return found
}

// member is an entry of a map or an item of a list. An item goes by its name, or its text up to an amount, so that a
// new variable or argument does not make all those after it look changed.
type member struct {
	name, step string
	node       *yaml.Node
}

func members(node *yaml.Node) []member {
	if node == nil {
		return nil
	}
	var found []member
	for i, inner := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			name := inner.Value
			if amount := strings.IndexAny(name, "=0123456789"); amount >= 0 {
				name = name[:amount]
			}
			for _, field := range members(inner) {
				if field.name == "name" {
					name = field.node.Value
				}
			}
			found = append(found, member{name, strconv.Itoa(i), inner})
		case i%2 == 1:
			found = append(found, member{node.Content[i-1].Value, node.Content[i-1].Value, inner})
		}
	}
	return found
}

func scalarOf(node *yaml.Node) string {
	if node == nil {
		return ""
	}
	return node.Value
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
