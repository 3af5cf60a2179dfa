package rules

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "hpa-target-missing",
		Severity: Warning,
		Summary:  "an autoscaler names a workload or a container that is not in the release",
		Explanation: "The API server accepts the autoscaler, and it then scales nothing.\n\nThe usual causes are a name built " +
			"by another helper than the workload's, and `kind: Deployment` for a StatefulSet. " +
			"If another release owns the workload, suppress the finding.",
		Bad:   "scaleTargetRef:\n  apiVersion: apps/v1\n  kind: Deployment\n  name: shop-web",
		Good:  "scaleTargetRef:\n  apiVersion: apps/v1\n  kind: Deployment\n  name: shop",
		check: checkScaleTargets,
	})
}

func scaleTarget(scaler *render.Autoscaler) render.ObjectID {
	if scaler.Target != nil {
		return scaler.Target.ObjectID
	}
	return render.ObjectID{Kind: scaler.Spec.ScaleTargetRef.Kind, Namespace: scaler.Namespace, Name: scaler.Spec.ScaleTargetRef.Name}
}

func checkScaleTargets(p *pass) {
	operated := map[render.ObjectID]bool{}
	for _, workload := range p.Workloads {
		operated[workload.Controller] = true
	}
	ref, unscaled := render.Path{"spec", "scaleTargetRef"}, p.unscaledWorkloads()
	for _, scaler := range p.Autoscalers {
		id, version := scaleTarget(scaler), scaler.Spec.ScaleTargetRef.APIVersion
		switch target := p.Find(id); {
		case id.Kind == "" || id.Name == "": // hpa-range-invalid
		case target == nil && !operated[id]:
			p.report(p.absentTarget(scaler.Object, ref, id, unscaled))
		case target == nil:
		case target.Typed != nil && slices.Contains([]string{"DaemonSet", "Job", "CronJob", "Pod", "Service"}, id.Kind):
			p.report(p.at(scaler.Object, ref.Child("kind"), "a %s has no replicas to scale", id.Kind).
				help("an autoscaler can scale a Deployment, a StatefulSet, or a custom resource with a scale subresource"))
		case apiGroup(version) != apiGroup(target.APIVersion) && (apiGroup(version) != "" || (!isKEDA(scaler) && !p.since(referenceGroupSince))):
			p.report(p.at(scaler.Object, ref.Child("apiVersion"), "scaleTargetRef has the apiVersion %q, but %s is in %s", version, id, target.APIVersion).
				help("the autoscaler will not find it; write %s", target.APIVersion))
		}
	}
	p.eachScaledPod(p.checkMeasuredContainers)
}

func apiGroup(apiVersion string) string { return schema.FromAPIVersionAndKind(apiVersion, "").Group }

// unscaledWorkloads are those that an autoscaler could scale, and none does.
func (p *pass) unscaledWorkloads() []*render.Workload {
	scaled := map[*render.Workload]bool{}
	for _, scaler := range p.Autoscalers {
		scaled[scaler.Target] = true
	}
	return slices.DeleteFunc(slices.Clone(p.Workloads), func(w *render.Workload) bool { return w.ReplicasPath == nil || scaled[w] })
}

// absentTarget explains an autoscaler whose reference, at ref, names no object of the release.
func (p *pass) absentTarget(scaler *render.Object, ref render.Path, id render.ObjectID, candidates []*render.Workload) Finding {
	var nearest *render.Workload
	var least int
	for _, workload := range candidates {
		if distance := levenshtein.ComputeDistance(workload.Name, id.Name); nearest == nil || distance < least {
			nearest, least = workload, distance
		}
	}
	field := ref.Child("name")
	if nearest != nil && least == 0 && nearest.Kind != id.Kind {
		field = ref.Child("kind")
	} else if nearest != nil && least == 0 {
		field = render.Path{"metadata", "namespace"}
	}
	finding := p.at(scaler, field, "the release has no %s to scale", id)
	if finding.Key == nil {
		// A helper that prints the name is sound; the line that calls it chose the wrong one.
		finding.Origin = scaler.NameOrigin(field)
	}
	switch {
	case nearest == nil:
		return finding.help("the autoscaler does nothing unless another release installs it")
	case nearest.Namespace != id.Namespace:
		return finding.help("an autoscaler looks only in its own namespace, %s; %s is in %s", id.Namespace, nearest.ObjectID, nearest.Namespace)
	}
	return finding.related(nearest.Origin(render.Path{"metadata", "name"})).help("did you mean %s?", nearest.ObjectID)
}

func (p *pass) checkMeasuredContainers(scaler *render.Autoscaler, view *podView) {
	if view.unsetSeverity() != Error {
		return // its operator adds containers
	}
	for _, metric := range usageMetrics(scaler) {
		if len(metric.measured(view)) > 0 {
			continue
		}
		var names []string
		for _, block := range view.running() {
			names = append(names, block.container.Name)
		}
		field := render.Path{"spec", "metrics"}.Index(metric.index).Child("containerResource", "container")
		if isKEDA(scaler) {
			field = render.Path{"spec", "triggers"}.Index(metric.index).Child("metadata", "containerName")
		}
		p.report(p.at(scaler.Object, field, "%s has no running container %q", view.ObjectID, metric.container).
			help("the autoscaler cannot read this metric unless the container is injected; the pod runs %s", strings.Join(names, ", ")))
	}
}
