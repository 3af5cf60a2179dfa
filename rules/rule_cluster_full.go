package rules

import (
	"github.com/chartfit/chartfit/rules/capacity"
)

func init() {
	register(Rule{
		ID:       "cluster-full",
		Severity: Warning,
		Summary:  "the nodes that a workload may use have too little left for all its pods",
		Explanation: "The scheduler adds up requests. It looks at neither usage nor limits, so a node that is nearly idle " +
			"can be full. Only lower requests or more nodes will help.\n\nWhere a cluster autoscaler adds nodes, Pending pods " +
			"are what sets it off, and you may want to switch this rule off. " +
			"The finding says at which replica pods go Pending: at rest, on the way to the autoscaler's maximum, or during a " +
			"rollout. Releases that share the nodes are added up, and if they do not fit at rest, one finding points at the " +
			"largest of them. `chartfit capacity` shows each node.",
		Bad:            "# values.yaml\nreplicas: 5\ncpu: \"1\"\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		Good:           "# values.yaml\nreplicas: 5\ncpu: 250m\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		NeedsCluster:   true,
		CountsSidecars: true,
		AddsUp:         true,
		check:          reportAnswers((*capacity.Plan).PendingAnswers),
	})
}
