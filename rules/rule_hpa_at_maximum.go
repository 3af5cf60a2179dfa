package rules

func init() {
	register(Rule{
		ID:       "hpa-at-maximum",
		Severity: Warning,
		Summary:  "an autoscaler sat at its maximum while the load asked for more",
		Explanation: "At `maxReplicas` an autoscaler stops, and each pod takes the extra load.\n\n" +
			"The rule fires where the workload had as many replicas as the chart allows, with usage above the target, for 30 " +
			"minutes and 1% of the time.",
		Bad: `# values.yaml
maxReplicas: 4`,
		Good: `# values.yaml
maxReplicas: 12`,
		NeedsHistory: true,
		check:        reportVerdicts,
	})
}
