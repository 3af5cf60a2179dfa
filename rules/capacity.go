package rules

import (
	"github.com/chartfit/chartfit/rules/capacity"
)

func init() {
	register(Rule{
		ID:       "quota-exceeded",
		Severity: Error,
		Summary:  "the release cannot fit a ResourceQuota",
		Explanation: "The API server refuses each pod or object that would take a namespace past a line of its quota. " +
			"Helm still reports success for a Deployment or a Job, whose pods are then never created.\n\n" +
			"It is an error if the release does not fit at rest, or if a Job or hook can never finish beside it. " +
			"It is a warning if it does not fit at its autoscalers' maximum or during a rollout, or if a Job merely runs fewer pods at once. " +
			"Finished pods free CPU, memory and `pods`, but count in `count/pods` until they are deleted.\n\n" +
			"Quotas come from the chart and from `--cluster`. What the rest of the namespace uses is taken off, " +
			"and the release's own running pods are not counted twice. `chartfit capacity` shows the whole sum.",
		Bad:   "# values.yaml\nreplicas: 6\ncpu: 500m\n# templates/quota.yaml\nhard:\n  requests.cpu: \"2\"",
		Good:  "# values.yaml\nreplicas: 3\ncpu: 500m\n# templates/quota.yaml\nhard:\n  requests.cpu: \"2\"",
		check: reportAnswers((*capacity.Plan).QuotaAnswers),
	})
	register(Rule{
		ID:       "pod-unschedulable",
		Severity: Error,
		Summary:  "no node that the pod may use is large enough",
		Explanation: "A pod must fit on one node. Its node selector, node affinity and tolerations decide which nodes it may use, " +
			"and if none of those could hold its requests even when empty, it stays Pending for good.\n\n" +
			"Lower the request, or let the pod use larger nodes. A node pool that has scaled to zero is not in the cluster file: " +
			"add one of its nodes in a second `--cluster` file.",
		Bad:          "# values.yaml\nmemory: 24Gi\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		Good:         "# values.yaml\nmemory: 12Gi\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		NeedsCluster: true,
		check:        reportAnswers((*capacity.Plan).UnschedulableAnswers),
	})
	register(Rule{
		ID:       "cluster-full",
		Severity: Warning,
		Summary:  "the nodes that a workload may use have too little left for all its pods",
		Explanation: "The scheduler adds up requests. It looks at neither usage nor limits, so a node that is nearly idle can be full. " +
			"The finding says at which replica pods go Pending: at rest, on the way to the autoscaler's maximum, or during a rollout.\n\n" +
			"Only lower requests, in this release or in others, or more nodes will help. " +
			"Where a cluster autoscaler adds nodes, Pending pods are what sets it off, and you may want to switch this rule off. " +
			"`chartfit capacity` shows each node.",
		Bad:          "# values.yaml\nreplicas: 5\ncpu: \"1\"\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		Good:         "# values.yaml\nreplicas: 5\ncpu: 250m\n# cluster.yaml\nallocatable: {cpu: \"4\", memory: 15Gi, pods: \"110\"}",
		NeedsCluster: true,
		check:        reportAnswers((*capacity.Plan).PendingAnswers),
	})
	register(Rule{
		ID:       "cronjob-pileup",
		Severity: Warning,
		Summary:  "a CronJob's kept history or overlapping runs can pile up pods",
		Explanation: "A finished pod holds no CPU or memory, but stays until its Job is deleted by a history limit or a TTL. " +
			"Until then it counts against a `count/pods` quota and any ceiling on the cluster's pods (`maxPods` in the settings), " +
			"and once that is reached no new pod is created.\n\n" +
			"The rule fires if the kept pods reach such a ceiling, or if ten or more kept runs leave 50 pods or more.\n\n" +
			"A pile that takes runs to fail or hang is a note: 50 pods kept of failed runs, or 50 overlapping runs stuck within a day. " +
			"It is a warning at 500 pods, if it would pass a ceiling, or if the cluster files show runs that overlap already. " +
			"Against overlap, set `concurrencyPolicy: Forbid`, or `activeDeadlineSeconds` in the job template.",
		Bad:   "schedule: \"*/5 * * * *\"\nconcurrencyPolicy: Forbid\nsuccessfulJobsHistoryLimit: 500",
		Good:  "schedule: \"*/5 * * * *\"\nconcurrencyPolicy: Forbid\nsuccessfulJobsHistoryLimit: 3",
		check: reportAnswers((*capacity.Plan).PileupAnswers),
	})
}

// reportAnswers makes a rule of the bad news among some of a plan's answers, so that lint and the
// capacity view say the same.
func reportAnswers(answers func(*capacity.Plan) []capacity.Answer) func(*pass) {
	return func(p *pass) {
		if p.plan == nil {
			p.plan = capacity.NewPlan(p.Release, capacity.Options{Cluster: p.Cluster, Observed: p.Observed, MaxPods: p.Settings.MaxPods})
		}
		for _, answer := range answers(p.plan) {
			if len(answer.Causes) == 0 {
				continue
			}
			finding := p.at(answer.Causes[0].Object, answer.Causes[0].Path, "%s", answer.Summary)
			finding.Severity, finding.Help, finding.Detail = Severity(answer.Severity), answer.Help, answer.Details
			if answer.Severity == capacity.Info {
				finding.Severity = Note
			}
			for _, cause := range answer.Causes[1:] {
				finding.Related = append(finding.Related, cause.Object.Origin(cause.Path).Location)
			}
			p.report(finding)
		}
	}
}
