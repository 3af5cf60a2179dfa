package rules

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// configMapUse is a place where a pod takes something from one of the release's ConfigMaps.
type configMapUse struct {
	object    *render.Object
	configMap *corev1.ConfigMap
	// field is the reference: a configMapRef, a configMapKeyRef or a volume's configMap.
	field    render.Path
	optional bool
	// volume names the volume, and is empty for env.
	volume string
	// keys are the entries that it names.
	keys []namedKey
}

type namedKey struct {
	name  string
	field render.Path
}

func (u configMapUse) allKeys() []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(u.configMap.Data)), maps.Keys(u.configMap.BinaryData))
	slices.Sort(keys)
	return keys
}

// configMapUses lists a workload's uses of ConfigMaps in the release, env first.
func (p *pass) configMapUses(workload *render.Workload) []configMapUse {
	var uses []configMapUse
	add := func(name string, optional *bool, use configMapUse) {
		use.object = p.Find(render.ObjectID{Kind: "ConfigMap", Namespace: workload.Namespace, Name: name})
		if use.object != nil && workload.Node(use.field) != nil {
			use.optional = optional != nil && *optional
			if use.configMap, _ = use.object.Typed.(*corev1.ConfigMap); use.configMap != nil {
				uses = append(uses, use)
			}
		}
	}
	for _, container := range workload.Containers {
		for i, from := range container.EnvFrom {
			if ref := from.ConfigMapRef; ref != nil {
				add(ref.Name, ref.Optional, configMapUse{field: container.Path.Child("envFrom").Index(i).Child("configMapRef")})
			}
		}
		for i, env := range container.Env {
			if env.ValueFrom != nil && env.ValueFrom.ConfigMapKeyRef != nil {
				ref, field := env.ValueFrom.ConfigMapKeyRef, container.Path.Child("env").Index(i).Child("valueFrom", "configMapKeyRef")
				add(ref.Name, ref.Optional, configMapUse{field: field, keys: []namedKey{{ref.Key, field.Child("key")}}})
			}
		}
	}
	for i, volume := range workload.Pod.Spec.Volumes {
		field := workload.PodPath.Child("volumes").Index(i)
		if ref := volume.ConfigMap; ref != nil {
			add(ref.Name, ref.Optional, volumeUse(volume.Name, field.Child("configMap"), ref.Items))
		}
		if volume.Projected == nil {
			continue
		}
		for j, source := range volume.Projected.Sources {
			if ref := source.ConfigMap; ref != nil {
				add(ref.Name, ref.Optional, volumeUse(volume.Name, field.Child("projected", "sources").Index(j).Child("configMap"), ref.Items))
			}
		}
	}
	return uses
}

func volumeUse(volume string, field render.Path, items []corev1.KeyToPath) configMapUse {
	use := configMapUse{field: field, volume: volume}
	for i, item := range items {
		use.keys = append(use.keys, namedKey{item.Key, field.Child("items").Index(i).Child("key")})
	}
	return use
}

// mountsOf yields each mount of a volume, with its field.
func mountsOf(workload *render.Workload, volume string) func(yield func(render.Path, corev1.VolumeMount) bool) {
	return func(yield func(render.Path, corev1.VolumeMount) bool) {
		for _, container := range workload.Containers {
			for i, mount := range container.VolumeMounts {
				if mount.Name == volume && !yield(container.Path.Child("volumeMounts").Index(i), mount) {
					return
				}
			}
		}
	}
}
