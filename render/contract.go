package render

import (
	"text/template/parse"

	"go.yaml.in/yaml/v3"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Chart is a loaded chart with its options, ready to render any number of times.
type Chart struct{}

// Load reads a chart folder or archive. It returns an error only where the caller's input is at
// fault: no such chart or values file, a malformed flag. Faults of the chart are in Release.Failures.
func Load(path string, options Options) (*Chart, error) { panic("unimplemented") }

// Render renders the chart.
func (c *Chart) Render() *Release { return c.RenderWith(nil) }

// RenderWith renders the chart as if overlay were one more -f file after the others, so --set flags still win.
func (c *Chart) RenderWith(overlay map[string]any) *Release { panic("unimplemented") }

// Probe is RenderWith without the schema check, for trying values that need not be valid.
func (c *Chart) Probe(overlay map[string]any) *Release { panic("unimplemented") }

// Manifests reads objects that are already rendered. Places are lines of data, in a file called
// name; Object.Template comes from "# Source:" comments.
func Manifests(name string, data []byte, options Options) (*Release, error) { panic("unimplemented") }

// Redact hides the values of the release's Secrets wherever they stand in text.
func (r *Release) Redact(text string) string { panic("unimplemented") }

// KeyOrigin finds where a values key was set last: Location is its value, and Template is empty.
func (r *Release) KeyOrigin(key Path) (Origin, bool) { panic("unimplemented") }

// Location is a place in a file. Lines and columns count from 1, and columns count characters.
type Location struct {
	// File is relative to the working directory. Inside an archive it continues below the archive's name.
	File   string
	Line   int
	Column int
	Width  int    // characters to underline
	Text   string // the whole line
}

// Source is a template, a values file or a Chart.yaml.
type Source struct {
	Path string
	// Text is UTF-8 without a BOM, whatever the file's encoding. Line ends are the file's own.
	Text string
	// Vendored is true below a charts/ folder, and Packaged inside an archive.
	Vendored, Packaged bool
}

// At locates the bytes Text[start:end].
func (s *Source) At(start, end int) Location { panic("unimplemented") }

// AtNode locates a node of Document.
func (s *Source) AtNode(node *yaml.Node) Location { panic("unimplemented") }

// Document is the top node of a YAML source's first document, or nil if it is empty or invalid.
func (s *Source) Document() *yaml.Node { panic("unimplemented") }

// Trees are a template source's parse trees: its defines by name, and its body under "". They are
// nil if it does not parse. Sources with the same text share them, so callers must not change them.
func (s *Source) Trees() map[string]*parse.Tree { panic("unimplemented") }

// Origin says where a rendered field comes from.
type Origin struct {
	// Location is the place to edit: the values line that won, or else Template.
	Location Location
	// Template is the template or helper line that printed the field.
	Template Location
	// Key is the values key, from the root chart, that supplied it. It is nil if the template did.
	Key Path
	// Flag names the flag that set Key, such as "--set". Location is then Template.
	Flag string
	// Vendored is true if Location is inside a subchart, so that Key is better set in the parent.
	Vendored bool
}

// ObjectID identifies an object. Namespace is the release's where the object names none.
type ObjectID struct {
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (id ObjectID) String() string { return id.Kind + "/" + id.Name }

// Object is one rendered Kubernetes object.
type Object struct {
	ObjectID
	APIVersion string
	// Template is the name that Helm prints after "# Source:".
	Template string
	Text     string
	// Typed is the k8s.io/api value of a built-in kind, without the fields in Faults. It is nil for other kinds.
	Typed  runtime.Object
	Faults []FieldFault
	// Hooks and HookDeletePolicies are its helm.sh/hook annotations, split.
	Hooks, HookDeletePolicies []string
}

// IsTest reports whether only `helm test` creates the object.
func (o *Object) IsTest() bool { panic("unimplemented") }

// Node is the YAML at path, or nil. An empty path gives the whole object.
func (o *Object) Node(path Path) *yaml.Node { panic("unimplemented") }

// Origin locates the value at path. For a path that is absent it locates the nearest parent.
func (o *Object) Origin(path Path) Origin { panic("unimplemented") }

// NameOrigin locates the last key of path itself, for a field that is misspelt or should not be there.
func (o *Object) NameOrigin(path Path) Origin { panic("unimplemented") }

// LineOrigin locates one line, counted from 0, of the multi-line string at path.
func (o *Object) LineOrigin(path Path, line int) Origin { panic("unimplemented") }

// Fields lists the path of each scalar and each empty map or list, in order.
func (o *Object) Fields() []Path { panic("unimplemented") }

// Actions lists each run of a printing action or of a range over a map whose output reached the object, in helpers too.
func (o *Object) Actions() []Action { panic("unimplemented") }

// Action is one run of a template action.
type Action struct {
	Source *Source
	// Node is a *parse.ActionNode or a *parse.RangeNode of Source.Trees().
	Node parse.Node
	// Value is the result of its pipeline: nil for an unset value.
	Value any
	// Output is what it printed; for a range, what its body printed in all.
	Output string
}

// Span gives the bytes of Source.Text from the action's "{{" to its "}}".
func (a Action) Span() (start, end int) { panic("unimplemented") }

// Field is the field of the object in which the output starts.
func (a Action) Field() Path { panic("unimplemented") }

// Inputs are the values that the action's own pipeline names, set or not.
func (a Action) Inputs() []Input { panic("unimplemented") }

// Input is a values key that an action read.
type Input struct {
	Key   Path
	Value any
	IsSet bool
}

// FaultKind is a way in which a field does not fit its Kubernetes type.
type FaultKind int

// The kinds of field fault. Only DuplicateField is found in custom resources outside their resources blocks.
const (
	UnknownField FaultKind = iota
	WrongType
	DuplicateField
	InvalidQuantity // does not parse; a negative amount parses
)

// FieldFault is a field that the API server would reject or drop.
type FieldFault struct {
	Kind FaultKind
	Path Path
	// Value is the scalar as rendered.
	Value string
	// Got and Want name types for WrongType: "string", "number", "integer", "boolean", "list", "map" or "base64".
	Got, Want string
	// Known are the fields that may stand there, for UnknownField.
	Known []string
}

// DuplicateOrigins locates each occurrence of a key that stands more than once. The last one wins.
func (o *Object) DuplicateOrigins(path Path) []Origin { panic("unimplemented") }

// Workload is an object that runs pods.
type Workload struct {
	*Object
	// Pod is the pod template as rendered, with no defaults. PodPath leads to its spec.
	Pod     corev1.PodTemplateSpec
	PodPath Path
	// Containers are init containers, then regular ones.
	Containers []*Container
	// Replicas is nil where it is not set. ReplicasPath is nil for kinds that have no such field.
	Replicas     *int32
	ReplicasPath Path
	// Job is the spec of a Job, or of a CronJob's template, at JobPath.
	Job     *batchv1.JobSpec
	JobPath Path
	// Controller owns the pods in a cluster: the workload itself, or what an operator makes of it.
	Controller ObjectID
	// Custom is true for a custom resource, whose operator may add containers and defaults.
	Custom bool
}

// Role says when a container runs.
type Role string

// The roles of a container.
const (
	Regular Role = "regular"
	Init    Role = "init"    // runs to completion first
	Sidecar Role = "sidecar" // an init container with restartPolicy: Always
)

// Container is a container of a workload.
type Container struct {
	*corev1.Container // points into Workload.Pod
	Role              Role
	// Path leads to the container in its object, and ResourcesPath to its resources, present or not.
	Path, ResourcesPath Path
}

// Autoscaler is a HorizontalPodAutoscaler of any version, or a KEDA ScaledObject.
type Autoscaler struct {
	*Object
	// Spec is in autoscaling/v2 form. Metrics has the controller's default where none is given; a
	// KEDA trigger other than cpu and memory is an External metric named after its type.
	Spec autoscalingv2.HorizontalPodAutoscalerSpec
	// Target is the workload that it scales, or nil if that is not in the release.
	Target *Workload
	// HPAName names the HorizontalPodAutoscaler in the cluster.
	HPAName string
	// MinPath and MaxPath lead to the bounds, present or not.
	MinPath, MaxPath Path
	// TargetPaths lead to the target amount of each of Spec.Metrics; nil for the default metric.
	TargetPaths []Path
}

// CustomKind tells where a custom resource keeps its pods' resources. Paths are dotted, such as "spec.template".
type CustomKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// PodTemplate is the path of a pod template, if the kind has one.
	PodTemplate string `json:"podTemplate,omitempty"`
	// Resources maps container names to the paths of their resources blocks.
	Resources map[string]string `json:"resources,omitempty"`
	// Replicas is the path of the replica count.
	Replicas string `json:"replicas,omitempty"`
	// Controller is the kind that owns the pods, and NamePrefix goes before the resource's name to name it.
	Controller string `json:"controller,omitempty"`
	NamePrefix string `json:"namePrefix,omitempty"`
}
