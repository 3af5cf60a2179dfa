package rules

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

var standardResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}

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

// isExtended reports whether the name has a domain other than Kubernetes' own.
func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func isQualifiedName(name corev1.ResourceName) bool {
	return len(content.IsLabelKey(string(name))) == 0
}

// mayOvercommit reports whether a request may lie below its limit.
func mayOvercommit(name corev1.ResourceName) bool {
	return !isExtended(name) && !resourcename.IsHugePages(name)
}

// hugePageSize is 0 if the name holds no size in whole bytes.
func hugePageSize(name corev1.ResourceName) int64 {
	size, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	if err != nil || size.Sign() <= 0 || size.MilliValue()%1000 != 0 {
		return 0
	}
	return size.Value()
}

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
