package render

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/release"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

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
	// Text is its YAML document, without a final line end.
	Text string
	// Typed is the k8s.io/api value of a built-in kind, without the fields in Faults. It is nil for other kinds.
	Typed  runtime.Object
	Faults []FieldFault
	// Hooks and HookDeletePolicies are its helm.sh/hook annotations, split.
	Hooks, HookDeletePolicies []string

	document *document
	node     *yaml.Node
	actions  cached[[]Action]
	// postRendered is nil unless the post-renderer changed the object.
	postRendered *postRendered
}

// objects returns the document's object, or the items of a List.
func (d *document) objects(top *yaml.Node) (objects []*Object) {
	_, items := yamlnode.Child(top, "items")
	if !strings.HasSuffix(yamlnode.Text(top, "kind"), "List") || items == nil {
		return []*Object{d.object(top, strings.TrimSuffix(d.body.Text, "\n"))}
	}
	for _, item := range items.Content {
		if text, err := yaml.Marshal(yamlnode.Value(item)); err == nil && item.Kind == yaml.MappingNode {
			objects = append(objects, d.object(item, strings.TrimSuffix(string(text), "\n")))
		}
	}
	return objects
}

func (d *document) object(node *yaml.Node, text string) *Object {
	annotation := func(name string) []string {
		list := strings.ToLower(yamlnode.Text(node, "metadata", "annotations", name))
		return strings.Fields(strings.ReplaceAll(list, ",", " "))
	}
	o := &Object{
		ObjectID: ObjectID{
			Kind:      yamlnode.Text(node, "kind"),
			Namespace: cmp.Or(yamlnode.Text(node, "metadata", "namespace"), d.release.Namespace),
			Name:      cmp.Or(yamlnode.Text(node, "metadata", "name"), yamlnode.Text(node, "metadata", "generateName")),
		},
		APIVersion: yamlnode.Text(node, "apiVersion"), Template: d.template, Text: text,
		Hooks: annotation(release.HookAnnotation), HookDeletePolicies: annotation(release.HookDeleteAnnotation),
		document: d, node: node,
	}
	o.findDuplicates(node, nil)
	// Helm adds CustomResourceDefinitions to the scheme. They are large, and run no pods.
	if kind := o.groupVersionKind(); kind.Group != "apiextensions.k8s.io" {
		if typed, err := scheme.Scheme.New(successor(kind)); err == nil {
			o.Faults = append(o.Faults, decode(node, reflect.ValueOf(typed).Elem(), nil)...)
			o.Typed = typed
		}
	}
	if o.Typed == nil {
		o.Faults = append(o.Faults, o.decodeAt(Path{"metadata"}, &metav1.ObjectMeta{})...)
	}
	return o
}

func (o *Object) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(o.APIVersion, o.Kind)
}

// successor reads a workload of a beta API, which old charts still print, as one of the API that replaced it.
func successor(kind schema.GroupVersionKind) schema.GroupVersionKind {
	switch {
	case !strings.Contains(kind.Version, "beta"):
	case kind.Group == "batch":
		kind.Version = "v1"
	case kind.Group == "apps", kind.Group == "extensions" && slices.Contains([]string{"Deployment", "DaemonSet", "ReplicaSet"}, kind.Kind):
		kind.Group, kind.Version = "apps", "v1"
	}
	return kind
}

var (
	testHooks    = []string{"test", "test-success"}
	releaseHooks = []string{
		"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete",
	}
)

// hasUnknownHook reports whether Helm leaves the object out, as it does Helm 2's crd-install hooks.
func (o *Object) hasUnknownHook() bool {
	return slices.ContainsFunc(o.Hooks, func(hook string) bool {
		return !slices.Contains(testHooks, hook) && !slices.Contains(releaseHooks, hook)
	})
}

// IsTest reports whether only `helm test` creates the object.
func (o *Object) IsTest() bool {
	return len(o.Hooks) > 0 && !slices.ContainsFunc(o.Hooks, func(hook string) bool { return !slices.Contains(testHooks, hook) })
}

// Node is the YAML at path, or nil. An empty path gives the whole object.
func (o *Object) Node(path Path) *yaml.Node {
	_, node := yamlnode.Find(o.node, path)
	return node
}

// Value is what stands at path as the API server gets it: a map[string]any, a []any, a scalar, or nil.
func (o *Object) Value(path Path) any {
	if node := o.Node(path); node != nil {
		return yamlnode.Value(node)
	}
	return nil
}

// Fields lists the path of each scalar and each empty map or list, in order.
func (o *Object) Fields() (fields []Path) {
	var visit func(node *yaml.Node, path Path)
	visit = func(node *yaml.Node, path Path) {
		switch node = yamlnode.Resolve(node); {
		case len(node.Content) == 0:
			fields = append(fields, path)
		case node.Kind == yaml.SequenceNode:
			for i, item := range node.Content {
				visit(item, path.Index(i))
			}
		default:
			for _, entry := range winningEntries(node) {
				visit(entry.value, path.Child(entry.key))
			}
		}
	}
	visit(o.node, nil)
	return fields
}
