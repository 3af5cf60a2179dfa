package capacity

import (
	"cmp"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// Quota lines that have no constant in k8s.io/api.
const (
	countPods        corev1.ResourceName = "count/pods"
	countJobs        corev1.ResourceName = "count/jobs.batch"
	countReplicaSets corev1.ResourceName = "count/replicasets.apps"
	countClaims      corev1.ResourceName = "count/persistentvolumeclaims"
)

// podCharges is what a pod adds to each line of a quota that governs it.
func podCharges(pod *corev1.Pod) vector {
	charges := vector{countPods: milliPerUnit}
	if isFinished(pod) {
		return charges
	}
	charges[corev1.ResourcePods] = milliPerUnit
	for name, amount := range podRequests(pod) {
		charges["requests."+name] = amount
		if !strings.Contains(string(name), "/") {
			charges[name] = amount
		}
	}
	limits := podLimits(pod)
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		charges["limits."+name] = limits[name]
	}
	return charges
}

// splitLine splits a quota line into the resource and the block, "requests" or "limits", that it sums.
// The block is empty for a line that counts objects or storage.
func splitLine(line corev1.ResourceName) (block string, name corev1.ResourceName) {
	for _, block := range []string{"requests", "limits"} {
		if rest, found := strings.CutPrefix(string(line), block+"."); found && line != corev1.ResourceRequestsStorage {
			return block, corev1.ResourceName(rest)
		}
	}
	if slices.Contains(compute, line) || line == corev1.ResourceEphemeralStorage || resourcename.IsHugePages(line) {
		return "requests", line
	}
	return "", line
}

func isPodLine(line corev1.ResourceName) bool {
	block, _ := splitLine(line)
	return block != "" || line == corev1.ResourcePods || line == countPods
}

// objectCharges is what an object adds to a quota by being there, without the pods that it makes.
func objectCharges(quota *corev1.ResourceQuota, object *render.Object) vector {
	if claim, ok := object.Typed.(*corev1.PersistentVolumeClaim); ok {
		return claimCharges(quota, claim.Annotations, &claim.Spec)
	}
	if object.Kind == "Pod" || len(scopesOf(quota)) > 0 {
		return nil
	}
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
	name := schema.GroupResource{Group: kind.Group, Resource: plural(kind.Kind)}.String()
	charges := vector{corev1.ResourceName("count/" + name): milliPerUnit}
	if slices.Contains([]string{"configmaps", "secrets", "services", "replicationcontrollers", "resourcequotas"}, name) {
		charges[corev1.ResourceName(name)] = milliPerUnit
	}
	if service, ok := object.Typed.(*corev1.Service); ok {
		balanced := service.Spec.Type == corev1.ServiceTypeLoadBalancer
		if balanced {
			charges[corev1.ResourceServicesLoadBalancers] = milliPerUnit
		}
		for _, port := range service.Spec.Ports {
			if service.Spec.Type == corev1.ServiceTypeNodePort ||
				balanced && (port.NodePort != 0 || ptr.Deref(service.Spec.AllocateLoadBalancerNodePorts, true)) {
				charges[corev1.ResourceServicesNodePorts] += milliPerUnit
			}
		}
	}
	return charges
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	switch {
	case name == "endpoints":
		return name
	case ends("s", "x", "ch", "sh"):
		return name + "es"
	case ends("y") && !ends("ay", "ey", "oy"):
		return name[:len(name)-1] + "ies"
	}
	return name + "s"
}

func claimCharges(quota *corev1.ResourceQuota, annotations map[string]string, claim *corev1.PersistentVolumeClaimSpec) vector {
	for _, scope := range scopesOf(quota) {
		if scope.ScopeName != corev1.ResourceQuotaScopeVolumeAttributesClass ||
			!classInScope(ptr.Deref(claim.VolumeAttributesClassName, ""), scope) {
			return nil
		}
	}
	size := claim.Resources.Requests.Storage().DeepCopy()
	size.RoundUp(0)
	charges := vector{countClaims: milliPerUnit, corev1.ResourcePersistentVolumeClaims: milliPerUnit, corev1.ResourceRequestsStorage: thousandths(size)}
	if class := cmp.Or(annotations[corev1.BetaStorageClassAnnotation], ptr.Deref(claim.StorageClassName, "")); class != "" {
		prefix := corev1.ResourceName(class + ".storageclass.storage.k8s.io/")
		charges[prefix+corev1.ResourcePersistentVolumeClaims] = milliPerUnit
		charges[prefix+corev1.ResourceRequestsStorage] = thousandths(size)
	}
	return charges
}

// claimTemplate is a claim that each pod of a workload gets. Its spec is at path.
type claimTemplate struct {
	annotations map[string]string
	spec        *corev1.PersistentVolumeClaimSpec
	path        render.Path
}

func claimTemplates(w *render.Workload) []claimTemplate {
	var claims []claimTemplate
	if set, ok := w.Typed.(*appsv1.StatefulSet); ok {
		for i, claim := range set.Spec.VolumeClaimTemplates {
			claims = append(claims, claimTemplate{claim.Annotations, &claim.Spec, render.Path{"spec", "volumeClaimTemplates"}.Index(i).Child("spec")})
		}
	}
	for i, volume := range w.Pod.Spec.Volumes {
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			claim := volume.Ephemeral.VolumeClaimTemplate
			path := w.PodPath.Child("volumes").Index(i).Child("ephemeral", "volumeClaimTemplate", "spec")
			claims = append(claims, claimTemplate{claim.Annotations, &claim.Spec, path})
		}
	}
	return claims
}
