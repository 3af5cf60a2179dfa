package rules

import (
	"github.com/chartfit/chartfit/rules/capacity"
)

func init() {
	register(Rule{
		ID:       "quota-exceeded",
		Severity: Error,
		Summary:  "the release cannot fit a ResourceQuota",
		Explanation: "The API server refuses each pod or object that would take a namespace past a line of its quota. Helm " +
			"still reports success for a Deployment or a Job, whose pods are then never created.\n\n" +
			"It is an error if the release does not fit at rest, or if a Job or hook can never finish beside it. It is a " +
			"warning if it does not fit at its autoscalers' maximum or during a rollout, or if a Job merely runs fewer pods " +
			"at once. Finished pods free CPU, memory and `pods`, but count in `count/pods` until they are deleted.\n\n" +
			"Quotas come from the chart and from `--cluster`. What the rest of the namespace uses is taken off, and the " +
			"release's own running pods are not counted twice. Releases that share a quota are added up, and the finding " +
			"points at the largest of them. `chartfit capacity` shows the whole sum.",
		Bad:                "# values.yaml\nreplicas: 6\ncpu: 500m\n# templates/quota.yaml\nhard:\n  requests.cpu: \"2\"",
		Good:               "# values.yaml\nreplicas: 3\ncpu: 500m\n# templates/quota.yaml\nhard:\n  requests.cpu: \"2\"",
		MostlyNeedsCluster: true,
		CountsSidecars:     true,
		AddsUp:             true,
		check:              reportAnswers((*capacity.Plan).QuotaAnswers),
	})
}
