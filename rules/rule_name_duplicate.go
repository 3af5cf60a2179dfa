package rules

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "name-duplicate",
		Severity: Error,
		Summary:  "a container, volume, mount path, port, env var or whole object is listed twice",
		Explanation: "The API server rejects a pod with two containers or volumes of one name, or two mounts at one path.\n\nThis often " +
			"happens when the values add an entry that the template already has. " +
			"An env var that stands twice is a warning. The last one wins, but Helm 4 and other tools that use server-side " +
			"apply reject the object, and removing one of the two later removes both. Two objects of one kind and name are a " +
			"warning too: only one of them can exist.",
		Bad:     "# values.yaml\nextraVolumes:\n  - name: cache",
		Good:    "# values.yaml\nextraVolumes:\n  - name: uploads",
		Refused: true,
		check:   checkDuplicateNames,
	})
}

func checkDuplicateNames(p *pass) {
	p.checkDuplicateObjects()
	for _, object := range p.Objects {
		if _, isService := object.Typed.(*corev1.Service); isService {
			ports := itemsAt(object, render.Path{"spec", "ports"})
			p.reportRepeats(object, ports, "name", "the port")
			// The same number may serve TCP and UDP.
			protocol := func(port render.Path) string { return cmp.Or(textAt(object, port.Child("protocol")), "TCP") }
			for _, name := range []string{"TCP", "UDP", "SCTP"} {
				p.reportRepeats(object, slices.DeleteFunc(slices.Clone(ports), func(port render.Path) bool { return protocol(port) != name }), "port", "the port")
			}
		}
		if workload := p.workloads[object]; workload != nil && !workload.Custom {
			p.checkPodRepeats(workload)
		}
	}
}

func (p *pass) checkPodRepeats(workload *render.Workload) {
	object := workload.Object
	var containers []render.Path
	for _, container := range workload.Containers {
		if hasUnknownFieldIn(object, container.Path) {
			continue
		}
		containers = append(containers, container.Path)
		p.reportRepeats(object, indexes(container.Path.Child("volumeMounts"), len(container.VolumeMounts)), "mountPath", "the mount path")
		p.reportRepeats(object, indexes(container.Path.Child("ports"), len(container.Ports)), "name", "the port")
		for _, finding := range p.repeats(object, indexes(container.Path.Child("env"), len(container.Env)), "name", "the env var") {
			p.report(finding.as(Warning).help("only the last one counts, and server-side apply, which Helm 4 uses, rejects the object; keep one"))
		}
	}
	p.reportRepeats(object, containers, "name", "the container")
	// A StatefulSet's claim replaces the volumes of its name before any pod is made.
	volumes := slices.DeleteFunc(indexes(workload.PodPath.Child("volumes"), len(workload.Pod.Spec.Volumes)), func(volume render.Path) bool {
		return slices.Contains(claimNames(workload), textAt(object, volume.Child("name")))
	})
	p.reportRepeats(object, volumes, "name", "the volume")
}

// claimNames are the volumes that a StatefulSet adds to its pods.
func claimNames(workload *render.Workload) (names []string) {
	if set, ok := workload.Typed.(*appsv1.StatefulSet); ok {
		for i := range set.Spec.VolumeClaimTemplates {
			names = append(names, set.Spec.VolumeClaimTemplates[i].Name)
		}
	}
	return names
}

func (p *pass) reportRepeats(object *render.Object, items []render.Path, key, subject string) {
	for _, finding := range p.repeats(object, items, key, subject) {
		p.report(finding.help("%s; remove one, or give it another %s", rejectedEffect, key))
	}
}

// repeats finds the items whose key an earlier item has. Of the two, it blames the one that the values set.
func (p *pass) repeats(object *render.Object, items []render.Path, key, subject string) (findings []Finding) {
	first := map[string]render.Path{}
	for _, item := range items {
		field := item.Child(key)
		name := textAt(object, field)
		other, seen := first[name]
		if !seen || name == "" {
			first[name] = field
			continue
		}
		if object.Origin(field).Key == nil && object.Origin(other).Key != nil {
			field, other = other, field
		}
		findings = append(findings, p.at(object, field, "%s %s is listed twice", subject, name).related(object.Origin(other)))
	}
	return findings
}

func (p *pass) checkDuplicateObjects() {
	type identity struct {
		group string
		id    render.ObjectID
	}
	name, first := render.Path{"metadata", "name"}, map[identity]*render.Object{}
	for _, object := range p.Objects {
		// A hook may stand in for an object until that is installed.
		if object.Name == "" || len(object.Hooks) > 0 || textAt(object, name) == "" || isArgoHook(object) {
			continue
		}
		key := identity{kindOf(object).Group, object.ObjectID}
		if other := first[key]; other != nil {
			p.report(p.atName(object, name, "%s is rendered twice", object.ObjectID).related(other.NameOrigin(name)).as(Warning).
				help("only one of them can exist, and an install may fail with \"already exists\"; give each its own name"))
		}
		first[key] = object
	}
}
