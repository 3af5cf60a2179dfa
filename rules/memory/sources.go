package memory

import (
	"maps"
	"path"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// source is a text that a container is started with, and the field that holds it.
type source struct {
	text   string
	object *render.Object
	field  render.Path
	// isLimit is true for a variable that the kubelet sets to the memory limit. Its text is that of a nominalLimit.
	isLimit bool
}

const nominalLimit = gibibyte

// reader reads one container's settings.
type reader struct {
	release   *render.Release
	workload  *render.Workload
	container *render.Container
	env       map[string]source
	// added are the user's forms, by plainName.
	added map[string]form
}

func (r *reader) configMap(name string) (*render.Object, map[string]string) {
	if object := r.release.Find(render.ObjectID{Kind: "ConfigMap", Namespace: r.workload.Namespace, Name: name}); object != nil {
		if typed, ok := object.Typed.(*corev1.ConfigMap); ok {
			return object, typed.Data
		}
	}
	return nil, nil
}

// secret has the entries of one of the release's Secrets.
func (r *reader) secret(name string) map[string]source {
	object := r.release.Find(render.ObjectID{Kind: "Secret", Namespace: r.workload.Namespace, Name: name})
	if object == nil {
		return nil
	}
	entries := map[string]source{}
	if typed, ok := object.Typed.(*corev1.Secret); ok {
		for key, data := range typed.Data {
			entries[key] = source{text: string(data), object: object, field: render.Path{"data", key}}
		}
		for key, text := range typed.StringData {
			entries[key] = source{text: text, object: object, field: render.Path{"stringData", key}}
		}
	}
	return entries
}

func (s source) isSecret() bool { return s.object != nil && s.object.Kind == "Secret" }

// environment has the container's variables. One whose value the release does not hold has no text.
func (r *reader) environment() map[string]source {
	env := map[string]source{}
	for _, from := range r.container.EnvFrom {
		if from.ConfigMapRef != nil {
			object, data := r.configMap(from.ConfigMapRef.Name)
			for key, text := range data {
				env[from.Prefix+key] = source{text: text, object: object, field: render.Path{"data", key}}
			}
		}
		if from.SecretRef != nil {
			for key, entry := range r.secret(from.SecretRef.Name) {
				env[from.Prefix+key] = entry
			}
		}
	}
	for i, variable := range r.container.Env {
		s := source{text: variable.Value, object: r.workload.Object, field: r.container.Path.Child("env", strconv.Itoa(i), "value")}
		switch from := variable.ValueFrom; {
		case from == nil:
		case from.ConfigMapKeyRef != nil:
			object, data := r.configMap(from.ConfigMapKeyRef.Name)
			s = source{text: data[from.ConfigMapKeyRef.Key], object: object, field: render.Path{"data", from.ConfigMapKeyRef.Key}}
		case from.SecretKeyRef != nil:
			s = r.secret(from.SecretKeyRef.Name)[from.SecretKeyRef.Key]
		case from.ResourceFieldRef != nil && from.ResourceFieldRef.Resource == "limits.memory":
			s.text, s.isLimit = strconv.FormatInt(nominalLimit/max(1, from.ResourceFieldRef.Divisor.Value()), 10), true
		}
		env[variable.Name] = s
	}
	return env
}

func (r *reader) commandLine() []source {
	var line []source
	add := func(field string, texts []string) {
		for i, text := range texts {
			line = append(line, source{text: text, object: r.workload.Object, field: r.container.Path.Child(field).Index(i)})
		}
	}
	add("command", r.container.Command)
	add("args", r.container.Args)
	return line
}

// mounts are the container's. An init container often copies a file into a volume that it shares
// with the container, so what that one mounts counts too.
func (r *reader) mounts() []corev1.VolumeMount {
	mounts := slices.Clone(r.container.VolumeMounts)
	for _, other := range r.workload.Containers {
		if other.Role == render.Init && slices.ContainsFunc(other.VolumeMounts, r.sharesVolume) {
			mounts = append(mounts, other.VolumeMounts...)
		}
	}
	return mounts
}

// files lists what the container mounts of the release's ConfigMaps.
func (r *reader) files() []source {
	var files []source
	for _, mount := range r.mounts() {
		add := func(name string, items []corev1.KeyToPath) {
			object, data := r.configMap(name)
			for _, key := range slices.Sorted(maps.Keys(data)) {
				if isMounted(key, items, mount.SubPath) {
					files = append(files, source{text: data[key], object: object, field: render.Path{"data", key}})
				}
			}
		}
		volume := r.volume(mount.Name)
		if volume.ConfigMap != nil {
			add(volume.ConfigMap.Name, volume.ConfigMap.Items)
		}
		if volume.Projected != nil {
			for _, part := range volume.Projected.Sources {
				if part.ConfigMap != nil {
					add(part.ConfigMap.Name, part.ConfigMap.Items)
				}
			}
		}
	}
	return files
}

func (r *reader) volume(name string) corev1.Volume {
	for _, volume := range r.workload.Pod.Spec.Volumes {
		if volume.Name == name {
			return volume
		}
	}
	return corev1.Volume{}
}

func (r *reader) sharesVolume(mount corev1.VolumeMount) bool {
	return r.volume(mount.Name).ConfigMap == nil &&
		slices.ContainsFunc(r.container.VolumeMounts, func(own corev1.VolumeMount) bool { return own.Name == mount.Name })
}

func isMounted(key string, items []corev1.KeyToPath, subPath string) bool {
	if len(items) == 0 {
		return subPath == "" || subPath == key
	}
	return slices.ContainsFunc(items, func(item corev1.KeyToPath) bool {
		return item.Key == key && (subPath == "" || subPath == item.Path || subPath == path.Dir(item.Path))
	})
}
