package rules

import (
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
)

// resourceBlock is the resources of a container or of a whole pod, at its view's stage.
type resourceBlock struct {
	corev1.ResourceRequirements
	workload *render.Workload
	// container is nil at pod level.
	container *render.Container
	path      render.Path
	written   corev1.ResourceRequirements
}

// side is one of the two lists of a block.
type side string

const (
	requestSide side = "requests"
	limitSide   side = "limits"
)

var (
	bothSides    = []side{requestSide, limitSide}
	cpuAndMemory = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory}
)

func (s side) noun() string { return strings.TrimSuffix(string(s), "s") }

func (s side) of(resources corev1.ResourceRequirements) corev1.ResourceList {
	if s == requestSide {
		return resources.Requests
	}
	return resources.Limits
}

func (b *resourceBlock) runsToCompletion() bool {
	return b.container != nil && b.container.Role == render.Init
}

// amount is zero for what is unset, and in a nil block.
func (b *resourceBlock) amount(side side, name corev1.ResourceName) *resource.Quantity {
	if b == nil {
		return &resource.Quantity{}
	}
	return new(side.of(b.ResourceRequirements)[name])
}

func (b *resourceBlock) has(side side, name corev1.ResourceName) bool {
	return b != nil && listed(side.of(b.ResourceRequirements), name)
}

// wrote reports whether the chart itself sets the amount, and no default.
func (b *resourceBlock) wrote(side side, name corev1.ResourceName) bool {
	return b != nil && listed(side.of(b.written), name)
}

// field is where the amount stands, or would stand. A request that is copied from the limit stands there.
func (b *resourceBlock) field(side side, name corev1.ResourceName) render.Path {
	if !b.wrote(side, name) && b.wrote(limitSide, name) {
		side = limitSide
	}
	return b.path.Child(string(side), string(name))
}

func (b *resourceBlock) origin(side side, name corev1.ResourceName) render.Origin {
	return b.workload.Origin(b.field(side, name))
}

// text spells the amount as the chart does, so that 1000 does not turn into 1k.
func (b *resourceBlock) text(side side, name corev1.ResourceName) string {
	if node := b.workload.Node(b.field(side, name)); node != nil && !b.isBlank(side, name) && (b.container != nil || b.wrote(side, name)) {
		return node.Value
	}
	return b.amount(side, name).String()
}

// isBlank reports whether the chart prints the key with no value or only a unit, which the API server reads as 0.
func (b *resourceBlock) isBlank(side side, name corev1.ResourceName) bool {
	node := b.workload.Node(b.field(side, name))
	return node != nil && !strings.ContainsAny(node.Value, "0123456789")
}

// unreadable reports whether the chart tried to set the amount and failed, which another rule reports.
func (b *resourceBlock) unreadable(side side, name corev1.ResourceName) bool {
	for _, side := range bothSides {
		for written := range side.of(b.written) {
			if written != name && meantResource(written) == name {
				return true
			}
		}
	}
	own, limit := b.path.Child(string(side), string(name)), b.path.Child(string(limitSide), string(name))
	return slices.ContainsFunc(b.workload.Faults, func(fault render.FieldFault) bool {
		switch fault.Kind {
		case render.DuplicateField:
			return false
		case render.UnknownField:
			return fault.Path.HasPrefix(b.path) || b.isMisplacedPart(fault.Path)
		default:
			return own.HasPrefix(fault.Path) || limit.HasPrefix(fault.Path)
		}
	})
}

// isMisplacedPart reports whether an unknown field is a part of this block that is misspelt or wrongly indented.
func (b *resourceBlock) isMisplacedPart(unknown render.Path) bool {
	key := strings.ToLower(unknown[len(unknown)-1])
	if !slices.Contains([]string{"cpu", "memory"}, key) && !slices.ContainsFunc([]string{"resources", "requests", "limits"},
		func(known string) bool { return levenshtein.ComputeDistance(key, known) <= 2 }) {
		return false
	}
	for _, container := range b.workload.Containers {
		if unknown.HasPrefix(container.Path) {
			return container == b.container
		}
	}
	return true
}

// overwritten reports whether a key of the block appears twice, so that what is missing may be in the lost one.
func (b *resourceBlock) overwritten(side side) bool {
	return slices.ContainsFunc(b.workload.Faults, func(fault render.FieldFault) bool {
		return fault.Kind == render.DuplicateField && b.path.Child(string(side)).HasPrefix(fault.Path)
	})
}

func listed(list corev1.ResourceList, name corev1.ResourceName) bool {
	_, found := list[name]
	return found
}

// namesIn returns the resources of all the lists, sorted.
func namesIn(lists ...corev1.ResourceList) []corev1.ResourceName {
	var names []corev1.ResourceName
	for _, list := range lists {
		names = slices.AppendSeq(names, maps.Keys(list))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
