package rules

import (
	"github.com/chartfit/chartfit/rules/capacity"
)

func init() {
	register(Rule{
		ID:       "pod-unschedulable",
		Severity: Error,
		Summary:  "no node that the pod may use is large enough",
		Explanation: "If no node could hold the pod's requests even when empty, it stays Pending for good. Lower the " +
			"request, or let the pod use larger nodes.\n\n" +
			"Its node selector, node affinity and tolerations decide which nodes it may use. A node pool that has scaled to " +
			"zero is not in the cluster file: add one of its nodes in a second `--cluster` file.",
		Bad:            "# values.yaml\nmemory: 24Gi\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		Good:           "# values.yaml\nmemory: 12Gi\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		NeedsCluster:   true,
		CountsSidecars: true,
		check:          reportAnswers((*capacity.Plan).UnschedulableAnswers),
	})
}
