package rules

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

func init() {
	register(Rule{
		ID:       "resource-name-invalid",
		Severity: Error,
		Summary:  "a request or limit names a resource that Kubernetes does not accept there",
		Explanation: "A container may ask for `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE`, or a resource with a " +
			"domain, such as `nvidia.com/gpu`.\n\n" +
			"Its `claims` must name the pod's `resourceClaims`. Pod-level `resources` take only CPU, memory and huge pages, " +
			"and not on Windows.",
		Bad:     "limits:\n  memory: 256Mi\n  ephemeral_storage: 1Gi",
		Good:    "limits:\n  memory: 256Mi\n  ephemeral-storage: 1Gi",
		Refused: true,
		check:   checkResourceNames,
	})
}

const resourceClaimsSince = 34

func checkResourceNames(p *pass) {
	for _, view := range p.admittedPods() {
		if os := view.Pod.Spec.OS; view.level != nil && os != nil && os.Name == corev1.Windows {
			p.report(p.atName(view.Object, view.level.path, "a Windows pod cannot have pod-level resources").
				help("the API server rejects this pod; set resources on each container"))
			continue
		}
		for _, block := range view.blocks() {
			for _, side := range bothSides {
				for _, name := range namesIn(side.of(block.written)) {
					p.checkResourceName(block, side, name)
				}
			}
			if p.since(resourceClaimsSince) {
				p.checkResourceClaims(block)
			}
		}
	}
}

func (p *pass) checkResourceName(block *resourceBlock, side side, name corev1.ResourceName) {
	switch {
	case !isContainerResource(name):
		p.report(p.atName(block.workload.Object, block.field(side, name), "%q is not a resource name", name).
			help("the API server rejects this pod; %s", resourceNameAdvice(name)))
	case block.container == nil && !resourcehelper.IsSupportedPodLevelResource(name):
		p.report(p.atName(block.workload.Object, block.field(side, name), "%s cannot be set for a whole pod", name).
			help("pod-level resources take only cpu, memory and huge pages; move it to a container"))
	}
}

func (p *pass) checkResourceClaims(block *resourceBlock) {
	object, claims := block.workload.Object, block.written.Claims
	if block.container == nil && claims != nil {
		p.report(p.atName(object, block.path.Child("claims"), "claims cannot be set for a whole pod").
			help("the API server rejects this pod; move them to a container"))
		return
	}
	for i, claim := range claims {
		path := block.path.Child("claims").Index(i).Child("name")
		declares := func(declared corev1.PodResourceClaim) bool { return declared.Name == claim.Name }
		overlaps := func(earlier corev1.ResourceClaim) bool {
			return earlier.Name == claim.Name && (earlier.Request == claim.Request || earlier.Request == "" || claim.Request == "")
		}
		if !slices.ContainsFunc(block.workload.Pod.Spec.ResourceClaims, declares) {
			p.report(p.at(object, path, "claim %q is not among the pod's resourceClaims", claim.Name).
				help("the API server rejects this pod; declare the claim under resourceClaims"))
		} else if slices.ContainsFunc(claims[:i], overlaps) {
			p.report(p.at(object, path, "claim %q is listed twice", claim.Name).help("the API server rejects this pod; list it once"))
		}
	}
}
