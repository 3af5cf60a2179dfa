package live

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render"
)

// Workload is a workload as the cluster has it.
type Workload struct {
	render.ObjectID
	// Replicas is nil for a kind that has none.
	Replicas *int32
	// Resources are by the containers' names.
	Resources map[string]corev1.ResourceRequirements

	object *unstructured.Unstructured
	pod    corev1.PodSpec
}

var (
	workloadKinds = []schema.GroupVersionKind{
		kindOf("apps", "Deployment"), kindOf("apps", "StatefulSet"), kindOf("apps", "DaemonSet"), kindOf("batch", "CronJob"), kindOf("argoproj.io", "Rollout"),
	}
	// targetFields lead to the workload that an object of each kind acts on.
	targetFields = map[schema.GroupVersionKind]string{
		kindOf("autoscaling", "HorizontalPodAutoscaler"): "scaleTargetRef", kindOf("keda.sh", "ScaledObject"): "scaleTargetRef",
		kindOf("autoscaling.k8s.io", "VerticalPodAutoscaler"): "targetRef",
	}
)

// Workloads lists those of a namespace, or of all if that is empty.
func (c *Cluster) Workloads(namespace string) (workloads []Workload, err error) {
	for _, kind := range workloadKinds {
		if _, err := c.read(request{kind: kind, namespace: namespace, ifForbidden: "those that run there are not seen"}, func(object *unstructured.Unstructured) {
			workloads = append(workloads, newWorkload(object))
		}); err != nil {
			return nil, err
		}
	}
	return workloads, nil
}

func newWorkload(object *unstructured.Unstructured) Workload {
	var typed struct {
		Spec struct {
			Replicas    *int32                 `json:"replicas"`
			Template    corev1.PodTemplateSpec `json:"template"`
			JobTemplate struct {
				Spec struct {
					Template corev1.PodTemplateSpec `json:"template"`
				} `json:"spec"`
			} `json:"jobTemplate"`
		} `json:"spec"`
	}
	_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &typed) // the server has validated it
	w := Workload{ObjectID: idOf(object), Replicas: typed.Spec.Replicas, Resources: map[string]corev1.ResourceRequirements{}, object: object, pod: typed.Spec.Template.Spec}
	if w.Kind == "CronJob" {
		w.pod = typed.Spec.JobTemplate.Spec.Template.Spec
	}
	for _, container := range slices.Concat(w.pod.InitContainers, w.pod.Containers) {
		w.Resources[container.Name] = container.Resources
	}
	return w
}

func idOf(object *unstructured.Unstructured) render.ObjectID {
	return render.ObjectID{Kind: object.GetKind(), Namespace: object.GetNamespace(), Name: object.GetName()}
}

// Application is the workloads of one name that no Helm release owns, as manifests.
type Application struct {
	Name, Namespace string
	Manifests       []byte
}

// Unowned gathers the workloads that none of the releases installed, with what scales and configures them. wanted picks by name.
func (c *Cluster) Unowned(namespace string, releases []*Stored, wanted func(name string) bool) ([]Application, error) {
	workloads, err := c.Workloads(namespace)
	if err != nil {
		return nil, err
	}
	installed := installedBy(releases)
	workloads = slices.DeleteFunc(workloads, func(w Workload) bool {
		return installed[w.ObjectID] || isCoveredByOwner(w, installed) || !wanted(applicationOf(w))
	})
	if len(workloads) == 0 {
		return nil, nil
	}
	scalers, err := c.scalers(namespace)
	if err != nil {
		return nil, err
	}
	objects := map[[2]string][]*unstructured.Unstructured{}
	for _, w := range workloads {
		key := [2]string{w.Namespace, applicationOf(w)}
		objects[key] = append(append(objects[key], w.object), scalers[w.ObjectID]...)
		if slices.ContainsFunc(scalers[w.ObjectID], func(o *unstructured.Unstructured) bool { return o.GetKind() != "VerticalPodAutoscaler" }) {
			unstructured.RemoveNestedField(w.object.Object, "spec", "replicas") // the autoscaler wrote it
		}
		for _, name := range configMapsOf(w.pod) {
			r := request{kind: kindOf("", "ConfigMap"), namespace: w.Namespace, name: name, ifForbidden: "memory that is configured in one is not seen"}
			if _, err := c.read(r, func(object *unstructured.Unstructured) { objects[key] = append(objects[key], object) }); err != nil {
				return nil, err
			}
		}
	}
	var applications []Application
	for _, key := range slices.SortedFunc(maps.Keys(objects), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		applications = append(applications, Application{Namespace: key[0], Name: key[1], Manifests: asManifests(objects[key])})
	}
	return applications, nil
}

func installedBy(releases []*Stored) map[render.ObjectID]bool {
	installed := map[render.ObjectID]bool{}
	for _, release := range releases {
		for documents := utilyaml.NewYAMLToJSONDecoder(strings.NewReader(release.Manifest)); ; {
			var object metav1.PartialObjectMetadata
			if documents.Decode(&object) != nil {
				break
			}
			installed[render.ObjectID{Kind: object.Kind, Namespace: cmp.Or(object.Namespace, release.Namespace), Name: object.Name}] = true
		}
	}
	return installed
}

// isCoveredByOwner reports whether a release's own advice covers a workload that an operator made for it.
func isCoveredByOwner(w Workload, installed map[render.ObjectID]bool) bool {
	owner := metav1.GetControllerOf(w.object)
	return owner != nil && installed[render.ObjectID{Kind: owner.Kind, Namespace: w.Namespace, Name: owner.Name}] &&
		(strings.HasPrefix(owner.APIVersion, "monitoring.coreos.com/") || strings.HasPrefix(owner.APIVersion, "flagger.app/"))
}

// applicationOf names a workload after its Argo CD Application, its instance label, or else itself.
func applicationOf(w Workload) string {
	tracked, _, _ := strings.Cut(w.object.GetAnnotations()["argocd.argoproj.io/tracking-id"], ":")
	return cmp.Or(tracked[strings.LastIndexByte(tracked, '_')+1:], w.object.GetLabels()["app.kubernetes.io/instance"], w.Name)
}

// scalers are by the workloads that they act on. An HPA that KEDA made is left to its ScaledObject.
func (c *Cluster) scalers(namespace string) (map[render.ObjectID][]*unstructured.Unstructured, error) {
	byTarget := map[render.ObjectID][]*unstructured.Unstructured{}
	for _, kind := range slices.SortedFunc(maps.Keys(targetFields), func(a, b schema.GroupVersionKind) int { return cmp.Compare(a.Kind, b.Kind) }) {
		_, err := c.read(request{kind: kind, namespace: namespace, ifForbidden: "workloads are sized as if they had none"}, func(object *unstructured.Unstructured) {
			target, _, _ := unstructured.NestedStringMap(object.Object, "spec", targetFields[kind])
			if owner := metav1.GetControllerOf(object); owner == nil || owner.Kind != "ScaledObject" {
				id := render.ObjectID{Kind: cmp.Or(target["kind"], "Deployment"), Namespace: object.GetNamespace(), Name: target["name"]}
				byTarget[id] = append(byTarget[id], object)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return byTarget, nil
}

func configMapsOf(pod corev1.PodSpec) (names []string) {
	for _, volume := range pod.Volumes {
		if volume.ConfigMap != nil {
			names = append(names, volume.ConfigMap.Name)
		}
		if volume.Projected != nil {
			for _, source := range volume.Projected.Sources {
				if source.ConfigMap != nil {
					names = append(names, source.ConfigMap.Name)
				}
			}
		}
	}
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for _, source := range container.EnvFrom {
			if source.ConfigMapRef != nil {
				names = append(names, source.ConfigMapRef.Name)
			}
		}
		for _, variable := range container.Env {
			if variable.ValueFrom != nil && variable.ValueFrom.ConfigMapKeyRef != nil {
				names = append(names, variable.ValueFrom.ConfigMapKeyRef.Name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// asManifests prints each object once, as someone would have written it.
func asManifests(objects []*unstructured.Unstructured) []byte {
	var documents [][]byte
	seen := map[render.ObjectID]bool{}
	for _, object := range objects {
		if seen[idOf(object)] {
			continue
		}
		seen[idOf(object)] = true
		dropBookkeeping(object)
		delete(object.Object, "status")
		for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences"} {
			unstructured.RemoveNestedField(object.Object, "metadata", field)
		}
		text, _ := yaml.Marshal(object.Object) // it came as JSON
		documents = append(documents, text)
	}
	return bytes.Join(documents, []byte("---\n"))
}
