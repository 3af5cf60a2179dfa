package capacity

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// LimitRanges returns those that govern a namespace: the release's own, and the cluster's that it does not replace. Cluster may be nil.
func LimitRanges(release *render.Release, cluster *Cluster, namespace string) []corev1.LimitRange {
	panic("unimplemented")
}

// Admitted returns a workload's pod as the API server would store it, with requests and limits defaulted.
func Admitted(release *render.Release, cluster *Cluster, workload *render.Workload) *corev1.Pod {
	panic("unimplemented")
}
