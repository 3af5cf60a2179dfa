// Package resourcename holds what the rules and capacity both need to know of a resource's name.
package resourcename

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Spoken is the name as a sentence has it.
func Spoken(name corev1.ResourceName) string {
	if name == corev1.ResourceCPU {
		return "CPU"
	}
	return string(name)
}

// IsHugePages reports whether the name is that of huge pages of any size.
func IsHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}
