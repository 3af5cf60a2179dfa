package rules

import (
	"slices"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/chartfit/chartfit/render"
)

func kindOf(object *render.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
}

// textAt is the scalar at a field as it is rendered, or "" if there is none.
func textAt(object *render.Object, field render.Path) string {
	if node := object.Node(field); node != nil && !isNullNode(node) {
		return node.Value
	}
	return ""
}

// itemsAt lists the paths of the items of a list.
func itemsAt(object *render.Object, field render.Path) []render.Path {
	list, _ := object.Value(field).([]any)
	return indexes(field, len(list))
}

// indexes lists the paths of the first count items of a list.
func indexes(field render.Path, count int) (items []render.Path) {
	for i := range count {
		items = append(items, field.Index(i))
	}
	return items
}

func isArgoHook(object *render.Object) bool {
	return textAt(object, render.Path{"metadata", "annotations", "argocd.argoproj.io/hook"}) != ""
}

func writtenOrUnset(object *render.Object, path render.Path) string {
	if node := object.Node(path); node != nil && !isNullNode(node) {
		return node.Value
	}
	return "not set"
}

// isConfigMap excludes custom resources of the same kind name.
func isConfigMap(object *render.Object) bool {
	return object.Kind == "ConfigMap" && object.APIVersion == "v1"
}

// hasUnknownFieldIn reports whether a map has a field that does not belong there, and so may be something else at the wrong depth.
func hasUnknownFieldIn(object *render.Object, field render.Path) bool {
	return slices.ContainsFunc(object.Faults, func(fault render.FieldFault) bool {
		return fault.Kind == render.UnknownField && len(fault.Path) == len(field)+1 && fault.Path.HasPrefix(field)
	})
}

// faultHides reports whether a field looks unset only because it has the wrong type, or is misspelt,
// or stands at the wrong depth. The rules about fields report those.
func faultHides(object *render.Object, field render.Path) bool {
	return slices.ContainsFunc(object.Faults, func(fault render.FieldFault) bool {
		if fault.Kind != render.UnknownField {
			return fault.Kind != render.DuplicateField && field.HasPrefix(fault.Path)
		}
		parent, key := fault.Path[:len(fault.Path)-1], fault.Path[len(fault.Path)-1]
		inItem := len(parent) > 2 && field.HasPrefix(parent)
		return object.Node(field) == nil && (inItem || levenshtein.ComputeDistance(key, field[len(field)-1]) <= 2)
	})
}

// faults lists an object's faults of one kind, unless invisible characters have garbled its structure.
func (p *pass) faults(object *render.Object, kind render.FaultKind) []render.FieldFault {
	faults := slices.DeleteFunc(slices.Concat(object.Faults, p.custom(object).Faults), func(fault render.FieldFault) bool {
		return fault.Kind != kind || isParserError(object, fault.Path)
	})
	if len(faults) > 0 && p.isGarbledByInvisibleChars(object) {
		return nil
	}
	return faults
}
