package capacity

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
)

// Report is all that a plan knows, as plain data. Its JSON form is that of `chartfit capacity -o json`.
type Report struct {
	Release   string           `json:"release"`
	Namespace string           `json:"namespace"`
	Workloads []WorkloadReport `json:"workloads"`
	// Total can be less in a rollout than the sum of the workloads, since hooks run one at a time.
	Total Stages[Reserved] `json:"total"`
	// Prices are those behind each cost. Without them all costs are zero.
	Prices  Prices        `json:"prices,omitzero"`
	Quotas  []QuotaReport `json:"quotas"`
	Nodes   []NodeReport  `json:"nodes"`
	Answers []Answer      `json:"answers"`
	// Notes say what had to be assumed.
	Notes []string `json:"notes"`
}

// Stages holds something for each stage of a release.
type Stages[T any] struct {
	// Rest has autoscalers at their minimum, and no Job running.
	Rest T `json:"rest"`
	// Maximum has autoscalers at their maximum.
	Maximum T `json:"maximum"`
	// Rollout adds surge pods, Jobs, CronJobs and the largest hook to that.
	Rollout T `json:"rollout"`
}

// Amounts are in cores, bytes or pieces, by resource.
type Amounts map[corev1.ResourceName]float64

func (v vector) amounts() Amounts {
	amounts := Amounts{corev1.ResourceCPU: 0, corev1.ResourceMemory: 0}
	for name, amount := range v {
		amounts[name] = amount / milliPerUnit
	}
	return amounts
}

// Reserved is what some pods ask for together.
type Reserved struct {
	Pods     int64   `json:"pods"`
	Requests Amounts `json:"requests"`
	Limits   Amounts `json:"limits"`
	// Unlimited lists CPU or memory if some container has no limit for it, so that Limits is not the whole story.
	Unlimited []corev1.ResourceName `json:"unlimited,omitempty"`
	// MonthlyCost is the price of the requests.
	MonthlyCost float64 `json:"monthlyCost,omitempty"`
}

// WorkloadReport is what one workload reserves.
type WorkloadReport struct {
	render.ObjectID
	QOS   corev1.PodQOSClass `json:"qos"`
	Hooks []string           `json:"hooks,omitempty"`
	// Injected names containers that are counted though the chart lacks them.
	Injected []string `json:"injected,omitempty"`
	// Pod is one pod.
	Pod Reserved `json:"pod"`
	Stages[Reserved]
}

// QuotaReport is the release's use of one quota.
type QuotaReport struct {
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Lines     []QuotaLine `json:"lines"`
}

// QuotaLine is one line of a quota. Its stages are the release's own part, and Others is the rest of the namespace.
type QuotaLine struct {
	Name   corev1.ResourceName `json:"name"`
	Hard   float64             `json:"hard"`
	Others float64             `json:"others"`
	Stages[float64]
}

// Report answers every question. It lists the pods of the nodes that are named, and of those that stand out.
func (p *Plan) Report(prices Prices, nodes ...string) *Report {
	rest, maximum, rollout := p.atRest(), p.atMaximum(), p.inRollout()
	r := &Report{
		Release: p.members[0].Name, Namespace: p.members[0].Namespace, Prices: prices,
		Workloads: []WorkloadReport{}, Quotas: p.quotaReports(rollout), Notes: p.notes(),
		Total: Stages[Reserved]{p.reserved(prices, rest), p.reserved(prices, maximum), p.reserved(prices, rollout...)},
	}
	for _, u := range p.units {
		if u.IsTest() {
			continue
		}
		alone := func(l load) Reserved { return reservedBy(prices, []*unit{u}, scenario{l}) }
		r.Workloads = append(r.Workloads, WorkloadReport{
			ObjectID: u.ObjectID, QOS: QOS(u.pod), Hooks: u.hook.names, Injected: u.injected, Pod: alone(load{running: 1}),
			Stages: Stages[Reserved]{alone(u.atRest()), alone(u.atMaximum()), alone(u.inRollout())},
		})
	}
	r.Nodes, r.Answers = p.nodeReports(nodes, p.refusalsByNode(p.units))
	quotas, piles := p.QuotaAnswers(), p.PileupAnswers()
	if slices.ContainsFunc(piles, func(pile Answer) bool { return pile.Figures.Line != "" }) { // it fits only until the pile has grown
		quotas = slices.DeleteFunc(quotas, func(a Answer) bool { return a.Severity == Info && a.Object.Kind == "ResourceQuota" })
	}
	r.Answers = append([]Answer{}, slices.Concat(quotas, p.maxPodsAnswer(rollout), piles, p.UnschedulableAnswers(),
		p.PendingAnswers(), p.autoscalingAnswers(), p.fitsNodesAnswer(), r.Answers)...)
	SortAnswers(r.Answers)
	for i, answer := range r.Answers {
		if len(answer.Causes) > 0 {
			at := answer.Causes[0].Object.Origin(answer.Causes[0].Path).Location
			r.Answers[i].Location = Location{at.File, at.Line, at.Column}
		}
	}
	return r
}

// SortAnswers puts errors first, then warnings.
func SortAnswers(answers []Answer) {
	rank := []Severity{Error, Warning, Info}
	slices.SortStableFunc(answers, func(a, b Answer) int { return slices.Index(rank, a.Severity) - slices.Index(rank, b.Severity) })
}

func (p *Plan) quotaReports(rollout []scenario) []QuotaReport {
	reports, rest, maximum := []QuotaReport{}, p.atRest(), p.atMaximum()
	for _, q := range p.quotas {
		report := QuotaReport{Namespace: q.Namespace, Name: q.Name, Lines: []QuotaLine{}}
		for _, line := range q.lines {
			at := func(s scenario) float64 { return q.total(line, s) / milliPerUnit }
			use := Stages[float64]{at(rest), at(maximum), at(q.worst(line, rollout))}
			report.Lines = append(report.Lines, QuotaLine{line, q.hard[line] / milliPerUnit, q.others[line] / milliPerUnit, use})
		}
		reports = append(reports, report)
	}
	return reports
}

func (p *Plan) reserved(prices Prices, scenarios ...scenario) Reserved {
	return reservedBy(prices, p.units, scenarios...)
}

// reservedBy takes each figure from the scenario in which it is highest.
func reservedBy(prices Prices, units []*unit, scenarios ...scenario) Reserved {
	var r Reserved
	mostRequests, mostLimits := vector{}, vector{}
	for _, state := range scenarios {
		requests, limits, pods := vector{}, vector{}, int64(0)
		for i, u := range units {
			if state[i].running > 0 {
				requests.add(u.requests, state[i].running)
				limits.add(u.limits, state[i].running)
				pods += state[i].running
				r.Unlimited = append(r.Unlimited, u.unlimited()...)
			}
		}
		r.Pods = max(r.Pods, pods)
		mostRequests.raise(requests)
		mostLimits.raise(limits)
	}
	slices.Sort(r.Unlimited)
	r.Unlimited, r.Requests, r.Limits = slices.Compact(r.Unlimited), mostRequests.amounts(), mostLimits.amounts()
	r.MonthlyCost = prices.of(r.Requests)
	return r
}

func (u *unit) unlimited() []corev1.ResourceName {
	return slices.DeleteFunc(slices.Clone(compute), func(name corev1.ResourceName) bool {
		return u.pod.Spec.Resources != nil && has(u.pod.Spec.Resources.Limits, name) ||
			!slices.ContainsFunc(containersOf(u.pod), func(c *corev1.Container) bool { return !has(c.Resources.Limits, name) })
	})
}
