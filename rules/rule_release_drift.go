package rules

func init() {
	register(Rule{
		ID:       "release-drift",
		Severity: Warning,
		Summary:  "what runs differs from what the repository renders, and no autoscaler explains it",
		Explanation: "Someone may have scaled or resized a workload by hand, often during an incident. The next sync undoes " +
			"that, so commit what runs, or put it back on purpose.\n\nThe rule also fires for a change that is not deployed yet, " +
			"so it suits a scheduled run better than a pull request. " +
			"The rule compares the requests, limits and replicas that the release writes with those at the end of the " +
			"history. It leaves out what an HPA, a ScaledObject or a VerticalPodAutoscaler of the release sets.",
		Bad: `# values.yaml
replicas: 2`,
		Good: `# values.yaml
replicas: 6`,
		NeedsHistory: true,
		check:        reportVerdicts,
	})
}
