package render

import "k8s.io/apimachinery/pkg/util/version"

// Release is what a chart renders to, with the sources that it came from.
type Release struct {
	Name        string
	Namespace   string
	KubeVersion *version.Version
	// Path is the chart's path as given to Load.
	Path string

	// Objects are in Helm's install order, hooks last. There are none after a failure that stops the render.
	Objects     []*Object
	Workloads   []*Workload
	Autoscalers []*Autoscaler

	// Failures say why Helm would refuse the chart.
	Failures []Failure
	// SkippedRefs are schema references that leave the chart and were not followed.
	SkippedRefs []Failure

	// Charts are the chart and its subcharts, parents first. Like the fields below, they outlive a failed render.
	Charts []*Member
	// ValuesFiles are the -f files, in order.
	ValuesFiles []*Source
	// Flags are the --set flags, in the order that Helm applies them.
	Flags []SetFlag
	// Values are the merged values that the templates saw. Callers must not change them.
	Values map[string]any
}

// Member is one chart of a release: the root, or a subchart under one name or alias.
type Member struct {
	Name string
	// Scope is where its .Values lie in the root's values: empty for the root.
	Scope   Path
	Enabled bool
	Library bool
	// Metadata is Chart.yaml. Values is values.yaml, nil if there is none.
	Metadata, Values *Source
	Templates        []*Source
	// Files are what .Files holds, by name.
	Files map[string][]byte
	// DependencyKeys are the keys, from the root, that Chart.yaml reads: conditions, tags and import-values.
	DependencyKeys []Path
}

// SetFlag is one --set, --set-string, --set-json or --set-file.
type SetFlag struct {
	Name string // such as "--set"
	Keys []Path // the leaves that it sets
}

// FailureKind is the stage at which Helm would refuse a chart.
type FailureKind int

// The kinds of failure.
const (
	FailedLoad       FailureKind = iota // a file is missing, unreadable, outside the repository or past a limit
	FailedValues                        // a values file is not valid YAML
	FailedDependency                    // charts/ lacks a dependency
	FailedSchema                        // values break values.schema.json; the objects are rendered all the same
	FailedParse                         // a template does not parse
	FailedExecution                     // a template stopped: required, fail, a nil pointer, a limit
	FailedYAML                          // a template printed invalid YAML
)

// Failure is one reason that a chart does not render.
type Failure struct {
	Kind     FailureKind
	Message  string
	Location Location
	Related  []Location
	// Rendered are the lines around invalid YAML, numbered and ready to show.
	Rendered []string
}

// Find returns the object with that identity, or nil.
func (r *Release) Find(id ObjectID) *Object {
	for _, object := range r.Objects {
		if object.ObjectID == id {
			return object
		}
	}
	return nil
}
