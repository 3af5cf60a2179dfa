package memory

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	optionsVariable = lazy.Regexp(`(JAVA|JVM|CATALINA|NODE|HEAP)\w*_(OPTS|OPTIONS|ARGS|FLAGS)$`)
	// settingsName tells a volume of settings from one of passwords or certificates.
	settingsName     = lazy.Regexp(`(?i)conf|cnf`)
	configuredByFile = []*program{redis, postgres, mysql, mongo, rabbitMQ, collector}
)

// Unread names a likely place for a container's memory setting that cannot be read: a mounted Secret, or a
// Secret or ConfigMap that the release does not hold. It is empty if there is none.
func Unread(release *render.Release, workload *render.Workload, container *render.Container) string {
	r := newReader(release, workload, container, nil)
	for _, name := range slices.Sorted(maps.Keys(r.env)) {
		if _, isSetting := table[plainName(name)]; (isSetting || optionsVariable().MatchString(name)) && !r.canRead(name) {
			return "the variable " + name
		}
	}
	// Most such sources hold only passwords, so one counts only where it may size a heap.
	if name := r.missingEnvFrom(); name != "" && r.hasUnsizedHeap() {
		return "envFrom " + name
	}
	i := slices.IndexFunc(configuredByFile, func(p *program) bool { return p.runsIn(container) })
	// The command line wins over any file.
	if i < 0 || slices.ContainsFunc(r.startOptions(), func(p Pool) bool { return p.form.program == configuredByFile[i] }) {
		return ""
	}
	for _, mount := range r.mounts() {
		for _, name := range r.unreadSources(r.volume(mount.Name)) {
			if settingsName().MatchString(name + " " + mount.Name + " " + mount.MountPath) {
				return "the volume " + mount.Name
			}
		}
	}
	return ""
}

// missingEnvFrom names the first source of variables that the release lacks, or is empty.
func (r *reader) missingEnvFrom() string {
	for _, from := range r.container.EnvFrom {
		if from.ConfigMapRef != nil {
			if object, _ := r.configMap(from.ConfigMapRef.Name); object == nil {
				return from.ConfigMapRef.Name
			}
		} else if from.SecretRef != nil && r.secret(from.SecretRef.Name) == nil {
			return from.SecretRef.Name
		}
	}
	return ""
}

// hasUnsizedHeap reports whether the container is known to have a heap, and nothing in the release sizes it.
func (r *reader) hasUnsizedHeap() bool {
	byDefault, found := r.defaultSize()
	return found && byDefault.heap && !slices.ContainsFunc(r.startOptions(), func(p Pool) bool { return p.form.heap })
}

// canRead reports whether the release holds a variable's value. A Secret is often rendered empty or with a
// stand-in, and filled at deployment, so its text counts only if it is a size or a list of options.
func (r *reader) canRead(name string) bool {
	variable := r.env[name]
	if !variable.isSecret() {
		return variable.object != nil
	}
	return strings.HasPrefix(strings.TrimSpace(variable.text), "-") || len(r.lastOfEach(0, r.pairs(name+"=", variable))) > 0
}

// unreadSources names a volume's Secrets, and those of its ConfigMaps that the release lacks.
func (r *reader) unreadSources(volume corev1.Volume) (names []string) {
	addIfAbsent := func(name string) {
		if object, _ := r.configMap(name); object == nil {
			names = append(names, name)
		}
	}
	switch {
	case volume.Secret != nil:
		names = append(names, volume.Secret.SecretName)
	case volume.ConfigMap != nil:
		addIfAbsent(volume.ConfigMap.Name)
	case volume.Projected != nil:
		for _, part := range volume.Projected.Sources {
			if part.Secret != nil {
				names = append(names, part.Secret.Name)
			} else if part.ConfigMap != nil {
				addIfAbsent(part.ConfigMap.Name)
			}
		}
	}
	return names
}
