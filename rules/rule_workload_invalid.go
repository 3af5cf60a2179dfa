package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "workload-invalid",
		Severity: Error,
		Summary:  "a workload has a restart policy, selector, schedule, probe or mount that Kubernetes refuses",
		Explanation: "A Job's pods need `restartPolicy: OnFailure` or `Never`, and the default is `Always`.\n\nThe pods of a Deployment, " +
			"a StatefulSet or a DaemonSet need `Always`. " +
			"The rule also finds a selector that is missing or does not match the pod's labels, a pod with no containers, a CronJob's schedule that does not parse or holds `CRON_TZ`, a " +
			"probe with no handler or with two, a mount of a volume that the pod lacks, an env var with both `value` and " +
			"`valueFrom`, and an image that is left empty.",
		Bad:     "# values.yaml\nrestartPolicy: Always",
		Good:    "# values.yaml\nrestartPolicy: OnFailure",
		Refused: true,
		check:   checkWorkloads,
	})
}

func checkWorkloads(p *pass) {
	for _, workload := range p.Workloads {
		// A field at the wrong depth makes others look missing.
		hasFaultyField := slices.ContainsFunc(workload.Faults, func(fault render.FieldFault) bool { return fault.Kind != render.DuplicateField })
		if workload.Custom || hasFaultyField || p.isGarbledByInvisibleChars(workload.Object) {
			continue
		}
		reject := p.rejecter(workload.Object, "the API server rejects this "+workload.Kind)
		if len(workload.Pod.Spec.Containers) == 0 {
			reject(workload.PodPath.Child("containers"), "this %s has no containers", workload.Kind)
			continue
		}
		checkRestartPolicy(workload, reject)
		p.checkSelector(workload)
		if job, ok := workload.Typed.(*batchv1.CronJob); ok {
			p.checkCronJob(&job.Spec, reject)
		}
		if workload.Kind == "StatefulSet" {
			reject = p.rejecter(workload.Object, "the API server rejects this StatefulSet, or its pods")
		}
		for _, container := range workload.Containers {
			checkContainer(workload, container, reject)
		}
	}
}

func checkRestartPolicy(workload *render.Workload, reject rejecter) {
	field, policy := workload.PodPath.Child("restartPolicy"), string(workload.Pod.Spec.RestartPolicy)
	allowed := []string{"Always"}
	switch {
	case workload.Job != nil && workload.Job.PodFailurePolicy != nil:
		allowed = []string{"Never"}
	case workload.Job != nil:
		allowed = []string{"OnFailure", "Never"}
	case workload.Kind == "Pod":
		allowed = []string{"Always", "OnFailure", "Never"}
	}
	if !slices.Contains(allowed, cmp.Or(policy, "Always")) {
		reject(field, "restartPolicy is %s, and this %s needs %s", cmp.Or(policy, "not set"), workload.Kind, strings.Join(allowed, " or "))
	}
}

func (p *pass) checkSelector(workload *render.Workload) {
	if workload.Job != nil || workload.Kind == "Pod" {
		return
	}
	field := render.Path{"spec", "selector", "matchLabels"}
	// The beta APIs and a ReplicationController take the selector from the pod's labels.
	selector, _ := workload.Value(field[:2]).(map[string]any)
	if workload.APIVersion == "apps/v1" && !slices.ContainsFunc(slices.Collect(maps.Values(selector)), hasEntries) {
		p.report(p.at(workload.Object, field[:2], "this %s has no selector", workload.Kind).
			help("the API server rejects it; give spec.selector.matchLabels some of the pod's labels"))
	}
	for key := range entries(workload.Node(field)) {
		wanted := textAt(workload.Object, field.Child(key.Value))
		if actual, has := workload.Pod.Labels[key.Value]; key.ShortTag() != "!!merge" && (!has || actual != wanted) {
			label := render.Path{"spec", "template", "metadata", "labels", key.Value}
			finding := p.at(workload.Object, field.Child(key.Value), "the selector wants the label %s: %s, which the pod template lacks", key.Value, wanted)
			if has {
				finding = p.at(workload.Object, label, "the pod's label %s is %q, but the selector wants %q", key.Value, actual, wanted).related(finding.Origin)
			}
			p.report(finding.help("the API server rejects a %s that does not select its own pods", workload.Kind))
			return
		}
	}
}

func hasEntries(value any) bool {
	table, _ := value.(map[string]any)
	list, _ := value.([]any)
	return len(table)+len(list) > 0
}

// scheduleZoneRefusedSince is the first Kubernetes 1.x that refuses a new CronJob with TZ or CRON_TZ in its schedule.
const scheduleZoneRefusedSince = 29

func (p *pass) checkCronJob(spec *batchv1.CronJobSpec, reject rejecter) {
	field := render.Path{"spec", "schedule"}
	if strings.Contains(spec.Schedule, "TZ") {
		// It is not parsed, since the parser would read time zones from disk.
		if p.since(scheduleZoneRefusedSince) {
			reject(field, "the schedule %q names a time zone, which belongs in spec.timeZone", spec.Schedule)
		}
	} else if _, err := cron.ParseStandard(spec.Schedule); err != nil {
		reject(field, "the schedule %q does not parse: %v", spec.Schedule, err)
	}
	if policy := string(spec.ConcurrencyPolicy); !slices.Contains([]string{"", "Allow", "Forbid", "Replace"}, policy) {
		reject(render.Path{"spec", "concurrencyPolicy"}, "concurrencyPolicy %q is not Allow, Forbid or Replace", policy)
	}
}

func checkContainer(workload *render.Workload, container *render.Container, reject rejecter) {
	if image := container.Path.Child("image"); container.Image == "" && workload.Node(image) != nil {
		reject(image, "container %s has an empty image", container.Name)
	}
	if policy := string(container.ImagePullPolicy); !slices.Contains([]string{"", "Always", "IfNotPresent", "Never"}, policy) {
		reject(container.Path.Child("imagePullPolicy"), "imagePullPolicy %q is not Always, IfNotPresent or Never", policy)
	}
	for i, env := range container.Env {
		if env.Value != "" && env.ValueFrom != nil {
			reject(container.Path.Child("env").Index(i).Child("value"), "the env var %s has both value and valueFrom", env.Name)
		}
	}
	for i, mount := range container.VolumeMounts {
		isIt := func(volume corev1.Volume) bool { return volume.Name == mount.Name }
		if !slices.ContainsFunc(workload.Pod.Spec.Volumes, isIt) && !slices.Contains(claimNames(workload), mount.Name) {
			reject(container.Path.Child("volumeMounts").Index(i).Child("name"), "container %s mounts the volume %q, which the pod lacks", container.Name, mount.Name)
		}
	}
	for i, probe := range []*corev1.Probe{container.LivenessProbe, container.ReadinessProbe, container.StartupProbe} {
		if probe == nil {
			continue
		}
		name := []string{"livenessProbe", "readinessProbe", "startupProbe"}[i]
		handlers := slices.DeleteFunc([]bool{probe.Exec != nil, probe.HTTPGet != nil, probe.TCPSocket != nil, probe.GRPC != nil}, func(set bool) bool { return !set })
		if len(handlers) != 1 {
			reject(container.Path.Child(name), "%s has %d of exec, httpGet, tcpSocket and grpc, and needs exactly one", name, len(handlers))
		}
	}
}
