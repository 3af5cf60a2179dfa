package capacity

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// Budget is the most that a change may add, at rest or at full scale. Each field is an amount, a
// percentage of what there was such as 10%, or empty for no limit.
type Budget struct {
	// CPU is in requested cores, such as 500m or 2.
	CPU string `json:"cpu,omitempty"`
	// Memory is in requested bytes, such as 4Gi.
	Memory string `json:"memory,omitempty"`
	// Pods is a number of pods.
	Pods string `json:"pods,omitempty"`
	// Cost is in the currency of the prices, for a month.
	Cost string `json:"cost,omitempty"`
}

// budgetItem is one field of a budget, with the figure that it limits.
type budgetItem struct {
	name, text, example string
	of                  func(Reserved) float64
	format              func(float64) string
}

func (b Budget) items(prices Prices) []budgetItem {
	requested := func(name corev1.ResourceName, text, example string) budgetItem {
		return budgetItem{resourcename.Spoken(name), text, example,
			func(r Reserved) float64 { return r.Requests[name] }, func(amount float64) string { return Format(name, amount) }}
	}
	return slices.DeleteFunc([]budgetItem{
		requested(corev1.ResourceCPU, b.CPU, "500m"),
		requested(corev1.ResourceMemory, b.Memory, "4Gi"),
		{"pod", b.Pods, "5", func(r Reserved) float64 { return float64(r.Pods) }, func(amount float64) string { return decimal(amount, 1) }},
		{"cost", b.Cost, "100", func(r Reserved) float64 { return r.MonthlyCost }, prices.Format},
	}, func(item budgetItem) bool { return item.text == "" })
}

// allowed is the growth that the item allows from an amount.
func (item budgetItem) allowed(from float64) (float64, error) {
	text, isShare := strings.CutSuffix(strings.TrimSpace(item.text), "%")
	quantity, err := resource.ParseQuantity(strings.TrimSpace(text))
	if err != nil || quantity.Sign() < 0 {
		return 0, fmt.Errorf("the %s budget %q is neither an amount such as %s nor a percentage such as 10%%", item.name, item.text, item.example)
	}
	if isShare {
		return from * quantity.AsApproximateFloat64() / 100, nil
	}
	return quantity.AsApproximateFloat64(), nil
}

// Validate reports the first field that does not parse.
func (b Budget) Validate() error {
	for _, item := range b.items(Prices{}) {
		if _, err := item.allowed(0); err != nil {
			return err
		}
	}
	return nil
}

// Change is what one version of a release reserves against another.
type Change struct {
	// Workloads are those that differ. One that is new or gone has no pods on the other side.
	Workloads []WorkloadChange `json:"workloads"`
	Before    Stages[Reserved] `json:"before"`
	After     Stages[Reserved] `json:"after"`
	// Answers are the verdict on the budget, then the errors and warnings that the change brings.
	Answers []Answer `json:"answers"`
}

// WorkloadChange is the change in one workload.
type WorkloadChange struct {
	render.ObjectID
	// Status is "added", "removed" or "changed".
	Status string           `json:"status"`
	Before Stages[Reserved] `json:"before"`
	After  Stages[Reserved] `json:"after"`
}

// Compare sets a report against that of an earlier version, which is nil for a new chart.
func Compare(before, after *Report, budget Budget) (*Change, error) {
	nothing := reservedBy(Prices{}, nil)
	absent := Stages[Reserved]{nothing, nothing, nothing}
	if before == nil {
		before = &Report{Total: absent}
	}
	c := &Change{Workloads: []WorkloadChange{}, Before: before.Total, After: after.Total, Answers: []Answer{}}
	earlier := map[render.ObjectID]Stages[Reserved]{}
	for _, w := range before.Workloads {
		earlier[w.ObjectID] = w.Stages
	}
	for _, w := range after.Workloads {
		if was, existed := earlier[w.ObjectID]; !existed {
			c.Workloads = append(c.Workloads, WorkloadChange{w.ObjectID, "added", absent, w.Stages})
		} else if !reflect.DeepEqual(was, w.Stages) {
			c.Workloads = append(c.Workloads, WorkloadChange{w.ObjectID, "changed", was, w.Stages})
		}
		delete(earlier, w.ObjectID)
	}
	for _, w := range before.Workloads {
		if _, gone := earlier[w.ObjectID]; gone {
			c.Workloads = append(c.Workloads, WorkloadChange{w.ObjectID, "removed", w.Stages, absent})
		}
	}
	for _, item := range budget.items(after.Prices) {
		if err := c.holdTo(item); err != nil {
			return nil, err
		}
	}
	if budget != (Budget{}) && len(c.Answers) == 0 {
		c.Answers = append(c.Answers, Answer{Topic: TopicBudget, Severity: Info, Summary: "the change is within its budget"})
	}
	for _, answer := range after.Answers {
		if answer.Severity != Info && !slices.ContainsFunc(before.Answers, func(known Answer) bool {
			return known.Topic == answer.Topic && known.Object == answer.Object && (known.Severity == answer.Severity || known.Severity == Error)
		}) {
			c.Answers = append(c.Answers, answer)
		}
	}
	return c, nil
}

func (c *Change) holdTo(item budgetItem) error {
	for _, s := range []struct {
		when          string
		before, after Reserved
	}{{"at rest", c.Before.Rest, c.After.Rest}, {"at full scale", c.Before.Maximum, c.After.Maximum}} {
		allowed, err := item.allowed(item.of(s.before))
		if err != nil {
			return err
		}
		const roundingError = 1e-6
		if growth := item.of(s.after) - item.of(s.before); growth > allowed+roundingError {
			limit := item.format(allowed)
			if strings.HasSuffix(item.text, "%") {
				limit = fmt.Sprintf("%s (%s)", item.text, limit)
			}
			c.Answers = append(c.Answers, Answer{
				Topic: TopicBudget, Severity: Error,
				Summary: fmt.Sprintf("the change is over the %s budget: %s it adds %s, and may add %s", item.name, s.when, item.format(growth), limit),
			})
			break
		}
	}
	return nil
}
