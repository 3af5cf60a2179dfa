package render

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/version"
)

// Release is what a chart renders to, with the sources that it came from.
type Release struct {
	Name        string
	Namespace   string
	KubeVersion *version.Version
	// Path is the chart's path as given to Load.
	Path string
	// ArgoCD is that of the Options.
	ArgoCD *ArgoCD

	// Objects are in Helm's install order, hooks last. There are none after a failure that stops the render.
	Objects     []*Object
	Workloads   []*Workload
	Autoscalers []*Autoscaler

	// Failures say why Helm would refuse the chart.
	Failures []Failure
	// SkippedRefs names the first schema reference that leaves the chart and was not followed, and counts the rest.
	SkippedRefs []Failure

	// Charts are the chart and its subcharts, parents first. Like the fields below, they outlive a failed render.
	Charts []*Member
	// ValuesFiles has a source for each of Options.Layers and then each -f file. Layers matches it by index.
	ValuesFiles []*Source
	Layers      []ValuesLayer
	// Flags are the --set flags, in the order that Helm applies them.
	Flags []SetFlag
	// Values are the merged values that the templates saw. Callers must not change them.
	Values map[string]any
	// Lookups are the calls of the lookup function. With their answers in Options.Lookup, a render may make more.
	Lookups []LookupCall

	// drafted are the only templates that ran, if it is a draft.
	drafted []*Source
	// chart and overlay are what it was rendered from.
	chart   *Chart
	overlay map[string]any
	// run is nil for manifests that came rendered.
	run     *run
	byID    cached[map[ObjectID]*Object]
	secrets cached[[]string]
}

// Find returns the object with that identity, or nil.
func (r *Release) Find(id ObjectID) *Object {
	return r.byID.get(func() map[ObjectID]*Object {
		byID := make(map[ObjectID]*Object, len(r.Objects))
		for _, object := range slices.Backward(r.Objects) {
			byID[object.ObjectID] = object
		}
		return byID
	})[id]
}
