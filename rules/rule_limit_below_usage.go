package rules

func init() {
	register(Rule{
		ID:       "limit-below-usage",
		Severity: Error,
		Summary:  "a memory limit is below the peak in the history, or the history shows OOM kills or heavy throttling",
		Explanation: "A container that needs more memory than its limit is OOM-killed. `chartfit recommend` sizes the limit.\n\n" +
			"It is an error where the history shows it using more than the limit that the chart now gives it. It is a warning " +
			"where the container was OOM-killed and the limit is not yet 1.2 times the one that killed, or where a quarter of " +
			"its CPU periods were throttled for a twentieth of the time and the CPU limit has not yet risen by half. Usage " +
			"then understates what it needs.",
		Bad: `# values.yaml
resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits:
    memory: 256Mi`,
		Good: `# values.yaml
resources:
  requests: {cpu: 250m, memory: 360Mi}
  limits:
    memory: 448Mi`,
		NeedsHistory: true,
		check:        reportVerdicts,
	})
}
