package recommend

import (
	"fmt"
	"strings"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// Verdicts returns what the history rules report of a release. They come from the same advice as a
// Report does, so that lint and recommend never disagree. Without history there are none.
func Verdicts(release *render.Release, past *history.History, options Options) []rules.Verdict {
	if past == nil || past.Step <= 0 {
		return nil
	}
	policy := options.Policy.forRelease(release.Name, options.Environment)
	options.Policy = policy.forLint()
	a := newAdviser(release, past, options)
	a.advise()
	var verdicts []rules.Verdict
	for _, m := range a.charted() {
		if m.past != nil {
			verdicts = append(verdicts, m.limitVerdicts()...)
			verdicts = append(verdicts, m.requestVerdicts(max(1, policy.forContainer(m.workload.Name, m.name).growth()))...)
		}
	}
	for _, w := range a.workloads {
		verdicts = append(verdicts, a.driftVerdicts(w)...)
	}
	for _, s := range a.scalers {
		span := s.timeAtMaximum(past.Step)
		if span == 0 {
			continue
		}
		help := "raise the maximum, or give each pod more"
		if s.stuck {
			help = "a pod never falls below the memory target, so a higher maximum only adds idle pods: raise the memory request or that target, or remove the metric"
		} else if s.advice.MaxReplicas > s.Spec.MaxReplicas {
			help = fmt.Sprintf("raise the maximum; `chartfit recommend` advises %d, and the requests to go with it", s.advice.MaxReplicas)
		}
		verdicts = append(verdicts, rules.Verdict{
			Rule: "hpa-at-maximum", Severity: rules.Warning, Object: s.ObjectID, Field: s.MaxPath, Help: help,
			Message: fmt.Sprintf("the autoscaler sat at its maximum of %d replicas %s for %s", s.Spec.MaxReplicas, s.heldBy(), capacity.FormatDuration(span)),
		})
	}
	return verdicts
}

func (m *member) verdict(rule string, field size.Field, message, help string) rules.Verdict {
	steps := strings.Split(string(fieldNames[field]), ".")
	if m.isProxy {
		steps = []string{render.ProxyAnnotation(m.name, string(fieldNames[field]))}
	}
	return rules.Verdict{
		Rule: rule, Severity: rules.Warning, Object: m.workload.ObjectID, Container: m.name,
		Field: m.rendered.ResourcesPath.Child(steps...), Message: message, Help: help,
	}
}

func (m *member) limitVerdicts() []rules.Verdict {
	const rule = "limit-below-usage"
	raise := func(unit size.Unit, current float64, advice size.Choice) string {
		if advice.Amount <= current {
			return "raise the limit"
		}
		return fmt.Sprintf("raise it to %s: %s", unit.Text(advice.Amount), advice.Reason)
	}
	var verdicts []rules.Verdict
	usage, limit := m.input.Usage, m.input.Memory.Current.Limit
	help := raise(size.Memory, limit, m.advice.MemoryLimit)
	if peak := usage.NeededPeak(); m.overLimit() {
		message := fmt.Sprintf("memory limit %s is below the peak of %s in the history", size.Memory.Text(limit), size.Memory.Text(peak))
		verdicts = append(verdicts, m.verdict(rule, size.MemoryLimit, message, help))
		verdicts[0].Severity = rules.Error
	} else if m.input.Killed() && !m.isForeign(size.MemoryLimit) {
		message := fmt.Sprintf("memory limit %s is too low: the container was OOM-killed %s", size.Memory.Text(limit), size.Times(usage.OOMKills))
		verdicts = append(verdicts, m.verdict(rule, size.MemoryLimit, message, help))
	}
	if limit := m.input.CPU.Current.Limit; m.input.Throttled() && !m.isForeign(size.CPULimit) {
		message := fmt.Sprintf("CPU limit %s is too low: when busy, the container was throttled in %.0f%% of periods", size.CPU.Text(limit), 100*usage.Throttling.Share)
		verdicts = append(verdicts, m.verdict(rule, size.CPULimit, message, raise(size.CPU, limit, m.advice.CPULimit)))
	}
	return verdicts
}

// A request is far from usage where one of it and the advice is farRatio times the other, and the gap is at least farCores or farMemory.
const (
	farRatio  = 2
	farCores  = 0.1
	farMemory = 128 * size.MiB
)

func (m *member) requestVerdicts(growth float64) []rules.Verdict {
	var verdicts []rules.Verdict
	judge := func(field size.Field, label string, unit size.Unit, current float64, advice size.Choice, used, gap float64) {
		low, high := min(current, advice.Amount), max(current, advice.Amount)
		if low == 0 || high < farRatio*low || high-low < gap {
			return
		}
		side, verb := "above", "lower"
		if current < advice.Amount {
			side, verb = "below", "raise"
		} else if current < farRatio*used*growth {
			return // an autoscaler is advised smaller pods, but these are in use, or meant for growth
		}
		verdicts = append(verdicts, m.verdict("request-far-from-usage", field,
			fmt.Sprintf("%s request %s is far %s what the container needs; its p95 is %s", label, unit.Text(current), side, unit.Text(used)),
			fmt.Sprintf("%s it to %s; `chartfit recommend` writes the patch", verb, unit.Text(advice.Amount))))
	}
	if m.input.Usage.Enough() {
		judge(size.CPURequest, "CPU", size.CPU, m.input.CPU.Current.Request, m.advice.CPURequest, m.past.CPUP95, farCores)
		judge(size.MemoryRequest, "memory", size.Memory, m.input.Memory.Current.Request, m.advice.MemoryRequest, m.input.Usage.Memory.Quantile(0.95), farMemory)
	}
	return verdicts
}
