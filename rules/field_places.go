package rules

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// rightPlacesFor lists where a field of that name may stand: one level below, up to two above, or elsewhere in a workload.
func (p *pass) rightPlacesFor(object *render.Object, fault render.FieldFault) []string {
	parent, name := splitKey(fault.Path)
	var places []string
	for _, sibling := range fault.Known {
		isAmount := (sibling == "requests" || sibling == "limits") && (name == "cpu" || name == "memory")
		if isAmount || p.hasField(object, parent.Child(sibling), name) {
			places = append(places, parent.Child(sibling).String())
		}
	}
	for length := len(parent) - 1; length >= max(len(parent)-2, 1); length-- {
		if p.hasField(object, parent[:length], name) {
			return []string{parent[:length].String()}
		}
	}
	if len(places) == 0 || len(places) > 2 {
		return p.rightPlaceInWorkload(p.workloads[object], fault.Path)
	}
	return places
}

// rightPlaceInWorkload tries the levels that people mix up: the Job's, the pod's and the container's.
func (p *pass) rightPlaceInWorkload(workload *render.Workload, field render.Path) []string {
	if workload == nil || len(field) < 2 || len(workload.Containers) == 0 {
		return nil
	}
	parent, name := splitKey(field)
	_, block := splitKey(parent)
	container := workload.Containers[len(workload.Containers)-1].Path
	places := []render.Path{workload.PodPath.Child(block), container.Child(block)}
	if block == "spec" {
		places = []render.Path{workload.JobPath, workload.PodPath, container}
	}
	for _, place := range places {
		if len(place) > 0 && p.hasField(workload.Object, place, name) {
			return []string{place.String()}
		}
	}
	return nil
}

// hasField reports whether the kind has a field of that name in what stands at a path of the object.
func (p *pass) hasField(object *render.Object, path render.Path, name string) bool {
	return typeAt(object, path.Child(name)) != nil || p.custom(object).schema.At(path.Child(name)) != nil
}

// mayHold is hasField, but also true for a map of any keys, such as labels.
func (p *pass) mayHold(object *render.Object, path render.Path, name string) bool {
	holder := typeAt(object, path)
	return holder != nil && holder.Kind() == reflect.Map || p.hasField(object, path, name)
}

func typeAt(object *render.Object, path render.Path) reflect.Type {
	current := reflect.TypeOf(object.Typed)
	for _, step := range path {
		current = fieldType(current, step)
	}
	return current
}

func fieldType(holder reflect.Type, name string) reflect.Type {
	if holder == nil {
		return nil
	}
	switch holder.Kind() {
	case reflect.Pointer:
		return fieldType(holder.Elem(), name)
	case reflect.Slice:
		if _, err := strconv.Atoi(name); err == nil {
			return holder.Elem()
		}
	case reflect.Struct:
		for field := range holder.Fields() {
			tag, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if tag == name {
				return field.Type
			}
			if field.Anonymous && tag == "" {
				if inner := fieldType(field.Type, name); inner != nil {
					return inner
				}
			}
		}
	}
	return nil
}
