package report

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/rules/capacity"
)

const nothingChanges = "The change leaves pods, requests and limits as they are."

func changeHeader() []string {
	return []string{"", "Pods", "CPU requests", "Memory requests", costColumn}
}

func (c Capacity) changeTables() (tables []Table, notes []string) {
	if len(c.Change.Workloads) == 0 {
		return nil, []string{nothingChanges}
	}
	table := Table{Header: changeHeader()}
	limitsOnly := func(was, is capacity.Stages[capacity.Reserved]) bool {
		return reflect.DeepEqual(was.Rollout.Requests, is.Rollout.Requests) && !reflect.DeepEqual(was.Rollout.Limits, is.Rollout.Limits)
	}
	for _, w := range c.Change.Workloads {
		group := RowGroup{Heading: c.nameOf(w.ObjectID), Remark: w.Status, Rows: changeRows(c.Prices, w.Before, w.After, false)}
		if w.Status == "changed" && limitsOnly(w.Before, w.After) {
			group.Remark = "limits changed"
		}
		table.Groups = append(table.Groups, group)
	}
	total, before := RowGroup{Heading: "Total"}, stagesOf(c.Change.Before)
	for stage, after := range stagesOf(c.Change.After) {
		total.Rows = append(total.Rows, changeRow(c.Prices, stage, before[stage], after))
	}
	table.Groups = append(table.Groups, total)
	return []Table{withCostIf(c.Prices, table)}, nil
}

// changeRows has a row for each stage that differs in its pods from the one before. One with no pods at all is kept if evenEmpty is set.
func changeRows(prices capacity.Prices, was, is capacity.Stages[capacity.Reserved], evenEmpty bool) (rows [][]Cell) {
	before, after := stagesOf(was), stagesOf(is)
	for stage := range after {
		differs := stage == 0 || before[stage].Pods != before[stage-1].Pods || after[stage].Pods != after[stage-1].Pods
		if differs && (evenEmpty || before[stage].Pods+after[stage].Pods > 0) {
			rows = append(rows, changeRow(prices, stage, before[stage], after[stage]))
		}
	}
	return rows
}

func changeRow(prices capacity.Prices, stage int, before, after capacity.Reserved) []Cell {
	cell := func(was, is float64, format func(float64) string) Cell {
		if was == is {
			return Cell{Text: format(is)}
		}
		difference := format(is - was)
		if is > was {
			difference = "+" + difference
		}
		return Cell{Text: format(was) + " → " + format(is), Share: "(" + difference + ")"}
	}
	as := func(name corev1.ResourceName) func(float64) string {
		return func(amount float64) string { return capacity.Format(name, amount) }
	}
	cells := []Cell{
		{Text: stageNames[stage]},
		cell(float64(before.Pods), float64(after.Pods), as("")),
		cell(before.Requests[resourceCPU], after.Requests[resourceCPU], as(resourceCPU)),
		cell(before.Requests[resourceMemory], after.Requests[resourceMemory], as(resourceMemory)),
	}
	if prices.Given() && stageNames[stage] != "rollout" {
		cells = append(cells, cell(before.MonthlyCost, after.MonthlyCost, prices.Format))
	}
	return cells
}
