package rules

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/chartfit/chartfit/rules/internal/resourcename"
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

func resourceNameAdvice(name corev1.ResourceName) string {
	switch meant := meantResource(name); {
	case meant != "":
		return "write " + string(meant)
	case strings.Contains(strings.ToLower(string(name)), "hugepage"):
		return "write hugepages- and the page size, such as hugepages-2Mi"
	case strings.Contains(strings.ToLower(string(name)), "gpu"):
		return "write it with its vendor's domain, such as nvidia.com/gpu"
	}
	return "use cpu, memory, ephemeral-storage, hugepages-SIZE, or a name with a domain, such as example.com/device"
}

var standardResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

// meantResource is the standard resource that a name stands for, or "".
func meantResource(name corev1.ResourceName) corev1.ResourceName {
	lower := strings.ToLower(string(bareResource(name)))
	switch lower {
	case "cpu", "cpus", "cores", "vcpu", "cup":
		return corev1.ResourceCPU
	case "mem", "ram":
		return corev1.ResourceMemory
	case "storage", "disk", "ephemeral":
		return corev1.ResourceEphemeralStorage
	}
	for _, standard := range standardResources[1:] {
		if levenshtein.ComputeDistance(lower, string(standard)) <= 2 {
			return standard
		}
	}
	return ""
}

func isQualifiedName(name corev1.ResourceName) bool {
	return len(content.IsLabelKey(string(name))) == 0
}

// hugePageSize is 0 if the name holds no size in whole bytes.
func hugePageSize(name corev1.ResourceName) int64 {
	size, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	if err != nil || size.Sign() <= 0 || size.MilliValue()%1000 != 0 {
		return 0
	}
	return size.Value()
}

// isExtended reports whether the name has a domain other than Kubernetes' own.
func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// mayOvercommit reports whether a request may lie below its limit.
func mayOvercommit(name corev1.ResourceName) bool {
	return !isExtended(name) && !resourcename.IsHugePages(name)
}

func isContainerResource(name corev1.ResourceName) bool {
	switch {
	case slices.Contains(standardResources, name):
		return true
	case isExtended(name): // a quota must be able to name it
		return !strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix) &&
			isQualifiedName(name) && isQualifiedName(corev1.DefaultResourceRequestsPrefix+name)
	case resourcename.IsHugePages(name):
		return isQualifiedName(name) && hugePageSize(name) > 0
	}
	return strings.Contains(string(name), "/") && isQualifiedName(name)
}
