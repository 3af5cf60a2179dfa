package rules

import "github.com/chartfit/chartfit/render"

// Verdict is a conclusion from usage history, which a history rule reports.
type Verdict struct {
	Rule          string
	Severity      Severity
	Object        render.ObjectID
	Container     string
	Field         render.Path
	Message, Help string
}

func init() {
	register(Rule{
		ID:       "limit-below-usage",
		Severity: Error,
		Summary:  "a memory limit is below the peak in the history, or the history shows OOM kills or heavy throttling",
		Explanation: `A container that needs more memory than its limit is killed. It is an error where the history shows
it using more than the limit that the chart now gives it.

It is a warning where the container was OOM-killed and the limit is not yet 1.2 times the one that killed, or where a
quarter of its CPU periods were throttled for a twentieth of the time and the CPU limit has not yet risen by half.
Usage then understates what it needs.`,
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
	register(Rule{
		ID:       "request-far-from-usage",
		Severity: Warning,
		Summary:  "a request is at least twice, or at most half, what the history calls for",
		Explanation: `The scheduler places pods by their requests alone. A request far above usage leaves nodes full on paper
and idle in fact. One far below it crowds pods together, so that they are starved of CPU or evicted first.

The request is compared with what ` + "`chartfit recommend`" + ` advises under the same policy, so an autoscaler's headroom
does not count as waste. Gaps under 100m or 128Mi are ignored, and so is a container with too little history.`,
		Bad: `# values.yaml
resources:
  requests:
    cpu: "2"`,
		Good: `# values.yaml
resources:
  requests:
    cpu: 250m`,
		NeedsHistory: true,
		check:        reportVerdicts,
	})
	register(Rule{
		ID:       "hpa-at-maximum",
		Severity: Warning,
		Summary:  "an autoscaler sat at its maximum while the load asked for more",
		Explanation: `At ` + "`maxReplicas`" + ` an autoscaler stops, and each pod takes the extra load. The rule fires where the workload had
as many replicas as the chart allows, with usage above the target, for 30 minutes and 1% of the time.`,
		Bad: `# values.yaml
maxReplicas: 4`,
		Good: `# values.yaml
maxReplicas: 12`,
		NeedsHistory: true,
		check:        reportVerdicts,
	})
}

func reportVerdicts(p *pass) {
	for _, verdict := range p.Verdicts {
		if object := p.Find(verdict.Object); object != nil && verdict.Rule == p.rule.ID {
			finding := p.at(object, verdict.Field, "%s", verdict.Message)
			finding.Severity, finding.Container, finding.Help = verdict.Severity, verdict.Container, verdict.Help
			p.report(finding)
		}
	}
}
