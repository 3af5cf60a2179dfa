package patch

import (
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/render"
)

func refusedBy(failure render.Failure) error {
	if failure.Kind == render.FailedSchema {
		return fmt.Errorf("the chart's schema refuses it: %s", failure.Message)
	}
	return fmt.Errorf("the chart does not render with it: %s", failure.Message)
}

// kindsLostOnRename lose their pods or their data if their name changes.
var kindsLostOnRename = []string{"Deployment", "StatefulSet", "DaemonSet", "PersistentVolumeClaim"}

// newDamage finds a failure, a lost object or a faulty field that the release did not have before.
func newDamage(before, after *render.Release) error {
	for _, failure := range after.Failures {
		if !slices.ContainsFunc(before.Failures, func(old render.Failure) bool { return old.Message == failure.Message }) {
			return refusedBy(failure)
		}
	}
	twins := pairObjects(before, after)
	for _, object := range before.Objects {
		twin := twins[object]
		if twin == nil {
			return fmt.Errorf("it would remove %s", object.ObjectID)
		}
		if twin.Name != object.Name && len(object.Hooks) == 0 && slices.Contains(kindsLostOnRename, object.Kind) {
			return amountRefused{fmt.Errorf("it would replace %s with one of another name", object.ObjectID)}
		}
		for _, fault := range twin.Faults {
			if !slices.ContainsFunc(object.Faults, func(old render.FieldFault) bool { return old.Kind == fault.Kind && slices.Equal(old.Path, fault.Path) }) {
				return fmt.Errorf("it would break %s of %s", fault.Path, object.ObjectID)
			}
		}
	}
	return nil
}

// verify compares a target as rendered with what its change, if it has one, was to make of it.
func (t *target) verify(got, expected reading, c *change) error {
	if got == nil {
		return fmt.Errorf("it would remove %s", t)
	}
	for _, at := range expected.slots() {
		have, ok := got[at]
		if !ok {
			return fmt.Errorf("%s would lose its %s", t, at)
		}
		if !have.same(expected[at]) && !(c.derives(t, at) && at.covers(have.value, t.least(at))) {
			return fmt.Errorf("the %s of %s would be rendered as %q", at, t, have.text)
		}
	}
	for _, at := range got.slots() {
		_, foreseen := expected[at]
		if !foreseen && (c == nil || !got[at].valid() || !t.takesAnyValue()) {
			return fmt.Errorf("%s would get a %s of %q", t, at, got[at].text)
		}
		if _, had := t.now[at]; at.isOtherResource() && !got.keeps(t.now, at) && !t.takesAnyValue() && (had || t.isService() || t.container.Role == render.Sidecar) {
			return amountRefused{fmt.Errorf("it would change the %s of %s", at, t)}
		}
		upper, bounded := map[slot]slot{{requests, at.name}: {limits, at.name}, minReplicas: maxReplicas}[at]
		if bound, ok := got[upper]; bounded && ok && !upper.covers(bound.value, got[at].value) && !(got.keeps(t.now, at) && got.keeps(t.now, upper)) {
			return amountRefused{fmt.Errorf("the %s of %s, %s, would be above its %s, %s", at, t, got[at].text, upper, bound.text)}
		}
	}
	return nil
}

// derives reports whether the template computes the slot, so that its value is only known roughly beforehand.
func (c *change) derives(t *target, at slot) bool {
	return c != nil && slices.ContainsFunc(c.keys, func(k *valuesKey) bool {
		return slices.ContainsFunc(c.uses[k], func(use keyUse) bool { return use.target == t && use.slot == at && use.derived })
	})
}

// least is the amount that a slot may not fall short of.
func (t *target) least(at slot) float64 {
	switch {
	case t.takesAnyRequest(at):
		return 0
	case t.want != nil:
		return t.want[at].value
	case t.takesAnyValue():
		return 0
	}
	return t.now[at].value
}
