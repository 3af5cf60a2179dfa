package rules

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "vpa-target-missing",
		Severity: Warning,
		Summary:  "a VerticalPodAutoscaler names a workload or a container that is not in the release",
		Explanation: "The API server accepts it, and it then sizes nothing, or ignores the bounds that were meant for a " +
			"container.\n\n" +
			"The usual causes are a name built by another helper than the workload's, `kind: Deployment` for a StatefulSet, " +
			"and a namespace that only the workload takes from the values. If another release owns the workload, suppress the " +
			"finding.",
		Bad:   "containerPolicies:\n  - containerName: shop",
		Good:  "containerPolicies:\n  - containerName: app",
		check: checkVerticalTargets,
	})
}

func checkVerticalTargets(p *pass) {
	ref := render.Path{"spec", "targetRef"}
	for _, object := range p.Objects {
		id := render.ObjectID{Kind: textAt(object, ref.Child("kind")), Namespace: object.Namespace, Name: textAt(object, ref.Child("name"))}
		if kindOf(object).GroupKind().String() != "VerticalPodAutoscaler.autoscaling.k8s.io" || id.Kind == "" || id.Name == "" {
			continue
		}
		isOperated := slices.ContainsFunc(p.Workloads, func(workload *render.Workload) bool { return workload.Controller == id })
		switch target := p.Find(id); {
		case target == nil && !isOperated:
			p.report(p.absentTarget(object, ref, id, p.Workloads))
		case p.workloads[target] != nil && !p.workloads[target].Custom:
			p.checkVerticalContainers(object, p.workloads[target])
		}
	}
}

// injectedSidecars are containers that a pod has in the cluster and not in its chart.
var injectedSidecars = []string{"istio-proxy", "linkerd-proxy", "vault-agent", "daprd", "envoy", "kuma-sidecar", "consul-dataplane"}

func (p *pass) checkVerticalContainers(object *render.Object, workload *render.Workload) {
	var names []string
	for _, container := range workload.Containers {
		names = append(names, container.Name)
	}
	for _, policy := range itemsAt(object, render.Path{"spec", "resourcePolicy", "containerPolicies"}) {
		name := textAt(object, policy.Child("containerName"))
		// To switch a container off that is not there does no harm.
		if name == "*" || name == "" || slices.Contains(names, name) || slices.Contains(injectedSidecars, name) || textAt(object, policy.Child("mode")) == "Off" {
			continue
		}
		p.report(p.atCall(object, policy.Child("containerName"), "%s has no container %q", workload.ObjectID, name).
			help("this policy applies to nothing unless the container is injected; the pod has %s", strings.Join(names, ", ")))
	}
}
