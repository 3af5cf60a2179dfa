package rules

import (
	"github.com/chartfit/chartfit/rules/capacity"
)

func init() {
	register(Rule{
		ID:       "cronjob-pileup",
		Severity: Warning,
		Summary:  "a CronJob's kept history or overlapping runs can pile up pods",
		Explanation: "A finished pod counts against a `count/pods` quota and any ceiling on the cluster's pods until its Job " +
			"is deleted. At the ceiling, no new pod is created. Lower the history limits, or set a TTL.\n\nAgainst overlap, set " +
			"`concurrencyPolicy: Forbid`, or `activeDeadlineSeconds` in the job template. " +
			"The rule fires if the kept pods reach such a ceiling (`maxPods` in the settings), or if ten or more kept runs " +
			"leave 50 pods or more.\n\n" +
			"If pods pile up only when runs fail or hang, the finding is usually a note. That takes 50 pods kept from failed " +
			"runs, or 50 overlapping runs within a day. It becomes a warning at 500 pods, if they would pass a ceiling, or if " +
			"the cluster files show runs that overlap already.",
		Bad:                 "schedule: \"*/5 * * * *\"\nconcurrencyPolicy: Forbid\nsuccessfulJobsHistoryLimit: 500",
		Good:                "schedule: \"*/5 * * * *\"\nconcurrencyPolicy: Forbid\nsuccessfulJobsHistoryLimit: 3",
		UsesClusterDefaults: true,
		AddsUp:              true,
		check:               reportAnswers((*capacity.Plan).PileupAnswers),
	})
}
