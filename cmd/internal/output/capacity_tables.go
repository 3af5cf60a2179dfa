package output

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

const (
	resourceCPU    = corev1.ResourceCPU
	resourceMemory = corev1.ResourceMemory
)

var stageNames = [...]string{"at rest", "full scale", "rollout"}

func stagesOf[T any](s capacity.Stages[T]) [3]T { return [3]T{s.Rest, s.Maximum, s.Rollout} }

func amountCell(name corev1.ResourceName, amount float64) gridCell {
	return gridCell{text: capacity.Format(name, amount)}
}

func percentage(part, whole float64) string {
	if whole <= 0 {
		return "-"
	}
	return capacity.Format("", math.Round(100*part/whole)) + "%"
}

func (c Capacity) workloadTable() grid {
	// GPUs and the like get a column where something asks for them.
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(c.Total.Rollout.Requests)), func(name corev1.ResourceName) bool {
		return name == resourceCPU || name == resourceMemory || name == corev1.ResourceEphemeralStorage
	})
	table := grid{header: []string{"", "Pods", "CPU requests", "Limits", "Memory requests", "Limits"}}
	for _, name := range others {
		table.header = append(table.header, string(name))
	}
	if c.Prices.Given() {
		table.header = append(table.header, "A month")
	}
	row := func(stage int, r capacity.Reserved) []gridCell {
		cells := []gridCell{{text: stageNames[stage]}, amountCell("", float64(r.Pods))}
		for _, name := range []corev1.ResourceName{resourceCPU, resourceMemory} {
			cells = append(cells, amountCell(name, r.Requests[name]).withBar(r.Requests[name], c.Total.Rollout.Requests[name]), limitCell(r, name))
		}
		for _, name := range others {
			cells = append(cells, amountCell(name, r.Requests[name]))
		}
		if c.Prices.Given() && stageNames[stage] != "rollout" { // a rollout does not last a month
			cells = append(cells, gridCell{text: c.Prices.Format(r.MonthlyCost)})
		}
		return cells
	}
	for _, w := range c.Workloads {
		group, stages := gridGroup{heading: c.nameOf(w.ObjectID), remark: workloadRemark(w)}, stagesOf(w.Stages)
		for stage, r := range stages {
			// A stage that adds nothing is left out.
			if stage == 0 && (r.Pods > 0 || w.Rollout.Pods == 0) || stage > 0 && r.Pods != stages[stage-1].Pods {
				group.rows = append(group.rows, row(stage, r))
			}
		}
		if w.Maximum.Pods == 0 && w.Rollout.Pods > 0 { // a Job
			group.rows[0][0].text = "running"
		}
		table.groups = append(table.groups, group)
	}
	if len(c.Workloads) == 1 {
		return table
	}
	total := gridGroup{heading: "Total"}
	for stage, r := range stagesOf(c.Total) {
		total.rows = append(total.rows, row(stage, r))
	}
	table.groups = append(table.groups, total)
	return table
}

func (c Capacity) nameOf(id render.ObjectID) string {
	if id.Namespace != c.Namespace {
		return id.String() + " in " + id.Namespace
	}
	return id.String()
}

func workloadRemark(w capacity.WorkloadReport) string {
	remark := string(w.QOS)
	if len(w.Hooks) > 0 {
		remark += "; hook: " + strings.Join(w.Hooks, ", ")
	}
	if len(w.Injected) > 0 {
		remark += "; with injected " + strings.Join(w.Injected, ", ")
	}
	return remark
}

// limitCell marks with a plus a sum that leaves out containers with no limit.
func limitCell(r capacity.Reserved, name corev1.ResourceName) gridCell {
	cell := amountCell(name, r.Limits[name])
	if slices.Contains(r.Unlimited, name) {
		if cell.text += "+"; r.Limits[name] == 0 {
			cell.text = "none"
		}
	}
	return cell
}

func quotaTable(quota capacity.QuotaReport) grid {
	table := grid{
		title:  "Quota " + quota.Name + " in namespace " + quota.Namespace,
		header: []string{"", "Allowed", "Others", "At rest", "Full scale", "Rollout"},
	}
	var rows [][]gridCell
	for _, line := range quota.Lines {
		cells := []gridCell{{text: string(line.Name)}, amountCell(line.Name, line.Hard), amountCell(line.Name, line.Others)}
		for _, use := range stagesOf(line.Stages) {
			cell := amountCell(line.Name, use).withBar(use+line.Others, line.Hard)
			cell.share, cell.alarm = percentage(use+line.Others, line.Hard), use > 0 && use+line.Others > line.Hard*(1+1e-12)
			cells = append(cells, cell)
		}
		rows = append(rows, cells)
	}
	table.groups = []gridGroup{{rows: rows}}
	if !slices.ContainsFunc(quota.Lines, func(line capacity.QuotaLine) bool { return line.Others > 0 }) {
		return table.without("Others")
	}
	table.title += " (shares include what others use)"
	return table
}

func (c Capacity) nodeTables() []grid {
	if len(c.Nodes) == 0 {
		return nil
	}
	table := grid{
		title:  "Nodes, as the cluster files have them",
		header: []string{"", "Pods", "CPU requests", "Limits", "Used", "Memory requests", "Limits", "Used"},
	}
	var rows [][]gridCell
	var breakdowns []grid
	for _, node := range c.Nodes {
		cells := []gridCell{{text: node.Name}, amountCell("", node.Requests[corev1.ResourcePods])}
		for _, name := range []corev1.ResourceName{resourceCPU, resourceMemory} {
			const nearlyFull = 0.9
			size := node.Allocatable[name]
			requests := gridCell{text: percentage(node.Requests[name], size), alarm: node.Requests[name] >= nearlyFull*size}
			used := gridCell{text: "-"}
			if node.Usage != nil {
				used = gridCell{text: percentage(node.Usage[name], size), alarm: node.Usage[name] >= nearlyFull*size}
			}
			cells = append(cells, requests.withBar(node.Requests[name], size),
				gridCell{text: percentage(node.Limits[name], size), alarm: node.Overcommitted == name}, used)
		}
		rows = append(rows, cells)
		if len(node.Pods) > 0 {
			breakdowns = append(breakdowns, podTable(node, slices.Contains(c.AllPodsOf, node.Name)))
		}
	}
	table.groups = []gridGroup{{rows: rows}}
	if !slices.ContainsFunc(c.Nodes, func(node capacity.NodeReport) bool { return node.Usage != nil }) {
		table = table.without("Used")
	}
	return slices.Concat([]grid{table}, c.refusalTables(), breakdowns)
}

// refusalTables say, for each workload that goes Pending, why each node takes no more of it.
func (c Capacity) refusalTables() []grid {
	var tables []grid
	for _, w := range c.Workloads {
		var alike []capacity.Refusal
		names := map[capacity.Refusal][]string{}
		for _, node := range c.Nodes {
			for _, refusal := range node.Refusals {
				if refusal.Workload != w.ObjectID {
					continue
				}
				if names[refusal] == nil {
					alike = append(alike, refusal)
				}
				names[refusal] = append(names[refusal], node.Name)
			}
		}
		var rows [][]gridCell
		for _, refusal := range alike {
			nodes := names[refusal][0]
			if more := len(names[refusal]) - 1; more > 0 {
				nodes += fmt.Sprintf(" and %d more", more)
			}
			rows = append(rows, []gridCell{{text: nodes}, amountCell("", float64(refusal.Fit)), {text: refusal.Reason}})
		}
		if len(rows) > 0 {
			tables = append(tables, grid{
				title:  "Why no more of " + c.nameOf(w.ObjectID) + " fits",
				header: []string{"", "Holds", "Then"}, endsInProse: true, groups: []gridGroup{{rows: rows}},
			})
		}
	}
	return tables
}

// podTable shows which pods and containers make up the sum of a node's limits.
func podTable(node capacity.NodeReport, all bool) grid {
	const largest = 5
	name := cmp.Or(node.Overcommitted, resourceCPU)
	row := func(label string, request, limit float64, parts []string) []gridCell {
		cell := amountCell(name, limit).withBar(limit, node.Limits[name])
		cell.share, cell.alarm = percentage(limit, node.Allocatable[name]), limit > node.Allocatable[name]
		return []gridCell{{text: label}, amountCell(name, request), cell, {text: strings.Join(parts, ", ")}}
	}
	var rows [][]gridCell
	var restRequest, restLimit float64
	for i, pod := range node.Pods {
		if i >= largest && !all {
			restRequest, restLimit = restRequest+pod.Requests[name], restLimit+pod.Limits[name]
			continue
		}
		var parts []string
		for _, container := range pod.Containers {
			part := container.Name + " " + capacity.Format(name, container.Limits[name])
			if container.Role != render.Regular {
				part += " (" + string(container.Role) + ")"
			}
			if container.Limits[name] > 0 {
				parts = append(parts, part)
			}
		}
		rows = append(rows, row(pod.Namespace+"/"+pod.Name, pod.Requests[name], pod.Limits[name], parts))
	}
	if more := len(node.Pods) - len(rows); more > 0 {
		rows = append(rows, row(Plural(more, "more pod"), restRequest, restLimit, []string{"see --node " + node.Name}))
	}
	return grid{
		title:  fmt.Sprintf("Pods on %s, by their limit of its %s %s", node.Name, capacity.Format(name, node.Allocatable[name]), name),
		header: []string{"", "Request", "Limit", "Containers"}, endsInProse: true, groups: []gridGroup{{rows: rows}},
	}
}

func (c Capacity) changeTables() (tables []grid, notes []string) {
	if len(c.Change.Workloads) == 0 {
		return nil, []string{"The change leaves pods, requests and limits as they are."}
	}
	table := grid{header: []string{"", "Pods", "CPU requests", "Memory requests"}}
	if c.Prices.Given() {
		table.header = append(table.header, "A month")
	}
	limitsOnly := func(was, is capacity.Stages[capacity.Reserved]) bool {
		return reflect.DeepEqual(was.Rollout.Requests, is.Rollout.Requests) && !reflect.DeepEqual(was.Rollout.Limits, is.Rollout.Limits)
	}
	for _, w := range c.Change.Workloads {
		group := gridGroup{heading: c.nameOf(w.ObjectID), remark: w.Status}
		before, after := stagesOf(w.Before), stagesOf(w.After)
		for stage := range after {
			adds := stage == 0 || before[stage].Pods != before[stage-1].Pods || after[stage].Pods != after[stage-1].Pods
			if adds && before[stage].Pods+after[stage].Pods > 0 {
				group.rows = append(group.rows, c.changeRow(stage, before[stage], after[stage]))
			}
		}
		if w.Status == "changed" && limitsOnly(w.Before, w.After) {
			group.remark = "limits changed"
		}
		table.groups = append(table.groups, group)
	}
	total, before := gridGroup{heading: "Total"}, stagesOf(c.Change.Before)
	for stage, after := range stagesOf(c.Change.After) {
		total.rows = append(total.rows, c.changeRow(stage, before[stage], after))
	}
	table.groups = append(table.groups, total)
	return []grid{table}, nil
}

func (c Capacity) changeRow(stage int, before, after capacity.Reserved) []gridCell {
	cell := func(was, is float64, format func(float64) string) gridCell {
		if was == is {
			return gridCell{text: format(is)}
		}
		difference := format(is - was)
		if is > was {
			difference = "+" + difference
		}
		return gridCell{text: format(was) + " → " + format(is), share: "(" + difference + ")"}
	}
	as := func(name corev1.ResourceName) func(float64) string {
		return func(amount float64) string { return capacity.Format(name, amount) }
	}
	cells := []gridCell{
		{text: stageNames[stage]},
		cell(float64(before.Pods), float64(after.Pods), as("")),
		cell(before.Requests[resourceCPU], after.Requests[resourceCPU], as(resourceCPU)),
		cell(before.Requests[resourceMemory], after.Requests[resourceMemory], as(resourceMemory)),
	}
	if c.Prices.Given() && stageNames[stage] != "rollout" {
		cells = append(cells, cell(before.MonthlyCost, after.MonthlyCost, c.Prices.Format))
	}
	return cells
}
