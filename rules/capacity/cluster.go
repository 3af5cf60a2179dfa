// Package capacity works out what pods reserve, and sets that against quotas, LimitRanges and nodes.
package capacity

import (
	corev1 "k8s.io/api/core/v1"
)

// Cluster is what kubectl printed about a cluster.
type Cluster struct {
	Nodes       []corev1.Node
	Pods        []corev1.Pod
	Quotas      []corev1.ResourceQuota
	LimitRanges []corev1.LimitRange
}

// Add reads the output of `kubectl get -o yaml` or `-o json` into the cluster. Errors call the file name.
func (c *Cluster) Add(name string, data []byte) error { panic("unimplemented") }
