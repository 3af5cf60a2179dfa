package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// CustomKind tells where a custom resource keeps its pods' resources. Paths are dotted, such as "spec.template".
type CustomKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	// PodTemplate is the path of a pod template, if the kind has one.
	PodTemplate string `json:"podTemplate,omitempty"`
	// Resources maps container names to the paths of their resources blocks. A container exists if its block's parent does.
	Resources map[string]string `json:"resources,omitempty"`
	// Replicas is the path of the replica count.
	Replicas string `json:"replicas,omitempty"`
	// Controller is the kind that owns the pods, and NamePrefix goes before the resource's name to name it.
	Controller string `json:"controller,omitempty"`
	NamePrefix string `json:"namePrefix,omitempty"`
}

func monitoringKind(kind, prefix string, resources map[string]string) CustomKind {
	return CustomKind{
		Group: "monitoring.coreos.com", Kind: kind, Resources: resources,
		Replicas: "spec.replicas", Controller: "StatefulSet", NamePrefix: prefix,
	}
}

var builtInKinds = []CustomKind{
	monitoringKind("Prometheus", "prometheus-", map[string]string{"prometheus": "spec.resources", "thanos-sidecar": "spec.thanos.resources"}),
	monitoringKind("PrometheusAgent", "prom-agent-", map[string]string{"prometheus": "spec.resources"}),
	monitoringKind("Alertmanager", "alertmanager-", map[string]string{"alertmanager": "spec.resources"}),
	monitoringKind("ThanosRuler", "thanos-ruler-", map[string]string{"thanos-ruler": "spec.resources"}),
	{Group: "argoproj.io", Kind: "Rollout", PodTemplate: "spec.template", Replicas: "spec.replicas"},
}

func dotted(path string) Path { return strings.Split(path, ".") }

func customWorkload(o *Object, extra []CustomKind) *Workload {
	kinds, group := slices.Concat(extra, builtInKinds), o.groupVersionKind().Group
	i := slices.IndexFunc(kinds, func(k CustomKind) bool { return k.Kind == o.Kind && k.Group == group })
	if i < 0 {
		return nil
	}
	kind := kinds[i]
	w := &Workload{
		Object: o, Custom: true, PodPath: Path{"spec"},
		Controller: ObjectID{Kind: cmp.Or(kind.Controller, o.Kind), Namespace: o.Namespace, Name: kind.NamePrefix + o.Name},
	}
	if kind.Replicas != "" {
		w.ReplicasPath = dotted(kind.Replicas)
		o.decodeAt(w.ReplicasPath, &w.Replicas)
	}
	if kind.PodTemplate != "" {
		w.PodPath = dotted(kind.PodTemplate).Child("spec")
		o.Faults = append(o.Faults, o.decodeAt(dotted(kind.PodTemplate), &w.Pod)...)
	} else {
		w.decodePlacement()
	}
	var blocks []Path
	for _, name := range slices.Sorted(maps.Keys(kind.Resources)) {
		block := dotted(kind.Resources[name])
		if parent := o.Node(block[:len(block)-1]); yamlnode.IsNull(parent) || len(parent.Content) == 0 {
			continue
		}
		container := corev1.Container{Name: name}
		o.Faults = append(o.Faults, o.decodeAt(block, &container.Resources)...)
		w.Pod.Spec.Containers, blocks = append(w.Pod.Spec.Containers, container), append(blocks, block)
	}
	w.listContainers()
	for i, container := range w.Containers[len(w.Containers)-len(blocks):] {
		container.Path, container.ResourcesPath = blocks[i][:len(blocks[i])-1], blocks[i]
	}
	if len(w.Containers) == 0 {
		return nil
	}
	return w
}

// decodePlacement reads the scheduling fields that operators commonly copy from their spec to their pods.
func (w *Workload) decodePlacement() {
	pod := &w.Pod.Spec
	w.decodeAt(w.PodPath.Child("nodeSelector"), &pod.NodeSelector)
	w.decodeAt(w.PodPath.Child("affinity"), &pod.Affinity)
	w.decodeAt(w.PodPath.Child("tolerations"), &pod.Tolerations)
	w.decodeAt(w.PodPath.Child("priorityClassName"), &pod.PriorityClassName)
}
