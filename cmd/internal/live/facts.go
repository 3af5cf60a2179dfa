package live

import (
	"bytes"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/chartfit/chartfit/render"
)

// Facts returns what `kubectl get nodes,resourcequotas,limitranges,pods,hpa -A -o json` prints. Where the
// user may not read the whole cluster, it holds what there is in those namespaces.
func (c *Cluster) Facts(namespaces []string) ([]byte, error) {
	var items [][]byte
	add := func(object *unstructured.Unstructured) {
		dropBookkeeping(object)
		if spec, ok := object.Object["spec"].(map[string]any); ok && object.GetKind() == "Pod" {
			delete(spec, "volumes")
			for _, list := range []string{"containers", "initContainers"} {
				containers, _ := spec[list].([]any)
				for _, container := range containers {
					for _, field := range []string{"env", "args", "command", "volumeMounts"} { // large, and may hold credentials
						delete(container.(map[string]any), field)
					}
				}
			}
		}
		text, _ := json.Marshal(object.Object) // it came as JSON
		items = append(items, text)
	}
	for _, r := range []request{
		{kind: kindOf("", "ResourceQuota"), ifForbidden: "quotas there are not checked"},
		{kind: kindOf("", "LimitRange"), ifForbidden: "its defaults and bounds are not checked"},
		{kind: kindOf("autoscaling", "HorizontalPodAutoscaler")},
	} {
		if _, err := c.readEverywhere(r, namespaces, add); err != nil {
			return nil, err
		}
	}
	allPods, err := c.readEverywhere(request{kind: kindOf("", "Pod"), ifForbidden: "what already runs there is not counted"}, namespaces, add)
	switch {
	case err != nil:
	case allPods:
		_, err = c.read(request{kind: kindOf("", "Node"), ifForbidden: "nothing is checked against the nodes"}, add)
	default: // the nodes would look emptier than they are
		c.notice("you may not list pods in the whole cluster, so nothing is checked against the nodes")
	}
	return slices.Concat([]byte(`{"apiVersion": "v1", "kind": "List", "items": [`+"\n"), bytes.Join(items, []byte(",\n")), []byte("\n]}\n")), err
}

// dropBookkeeping drops the managed fields, and the annotation in which kubectl repeats the whole object.
func dropBookkeeping(object *unstructured.Unstructured) {
	object.SetManagedFields(nil)
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// Lookup answers one call of a template's lookup function. A Secret comes with stand-ins for its values.
func (c *Cluster) Lookup(call render.LookupCall) (objects []map[string]any, err error) {
	_, err = c.read(request{
		kind: schema.FromAPIVersionAndKind(call.APIVersion, call.Kind), namespace: call.Namespace, name: call.Name, ifForbidden: "a template's lookup finds nothing there",
	}, func(object *unstructured.Unstructured) {
		dropBookkeeping(object)
		if object.GetKind() == "Secret" {
			render.HideSecretValues(object.Object)
		}
		objects = append(objects, object.Object)
	})
	return objects, err
}
