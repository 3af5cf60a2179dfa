package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// nodeTables puts the refusals between the list of nodes and the pods of those that are broken down.
func nodeTables(nodes []capacity.NodeReport, allPodsOf []string, refusals []Table) []Table {
	if len(nodes) == 0 {
		return nil
	}
	table := Table{
		Title:  "Nodes, before any change",
		Header: []string{"", "Pods", "CPU requests", "Limits", "Used", "Memory requests", "Limits", "Used"},
	}
	var rows [][]Cell
	var breakdowns []Table
	for _, node := range nodes {
		cells := []Cell{{Text: node.Name}, amountCell("", node.Requests[corev1.ResourcePods])}
		for _, name := range []corev1.ResourceName{resourceCPU, resourceMemory} {
			const nearlyFull = 0.9
			size := node.Allocatable[name]
			requests := Cell{Text: percentage(node.Requests[name], size), Alarm: node.Requests[name] >= nearlyFull*size}
			used := Cell{Text: "-"}
			if node.Usage != nil {
				used = Cell{Text: percentage(node.Usage[name], size), Alarm: node.Usage[name] >= nearlyFull*size}
			}
			cells = append(cells, requests.withBar(node.Requests[name], size),
				Cell{Text: percentage(node.Limits[name], size), Alarm: node.Overcommitted == name}, used)
		}
		rows = append(rows, cells)
		if len(node.Pods) > 0 {
			breakdowns = append(breakdowns, podTable(node, slices.Contains(allPodsOf, node.Name)))
		}
	}
	table.Groups = []RowGroup{{Rows: rows}}
	if !slices.ContainsFunc(nodes, func(node capacity.NodeReport) bool { return node.Usage != nil }) {
		table = table.Without("Used")
	}
	return slices.Concat([]Table{table}, refusals, breakdowns)
}

// refusalTables say, for each workload that goes Pending, why each node takes no more of it.
func (c Capacity) refusalTables() []Table {
	var tables []Table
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
		var rows [][]Cell
		for _, refusal := range alike {
			nodes := strings.Join(FirstFew(names[refusal], 1), " ")
			rows = append(rows, []Cell{{Text: nodes}, amountCell("", float64(refusal.Fit)), {Text: refusal.Reason}})
		}
		same := slices.IndexFunc(tables, func(table Table) bool { return slices.EqualFunc(table.Groups[0].Rows, rows, slices.Equal) })
		if same >= 0 {
			tables[same].Title += ", " + c.nameOf(w.ObjectID)
		} else if len(rows) > 0 {
			tables = append(tables, Table{
				Title:  "Why each node takes no more of " + c.nameOf(w.ObjectID),
				Header: []string{"", "Room for", "Why no more"}, EndsInProse: true, Groups: []RowGroup{{Rows: rows}},
			})
		}
	}
	return tables
}

// podTable shows which pods and containers make up the sum of a node's limits.
func podTable(node capacity.NodeReport, all bool) Table {
	const largest = 5
	name := cmp.Or(node.Overcommitted, resourceCPU)
	row := func(label string, request, limit float64, parts []string) []Cell {
		cell := amountCell(name, limit).withBar(limit, node.Limits[name])
		cell.Share, cell.Alarm = percentage(limit, node.Allocatable[name]), limit > node.Allocatable[name]
		return []Cell{{Text: label}, amountCell(name, request), cell, {Text: strings.Join(parts, ", ")}}
	}
	var rows [][]Cell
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
	return Table{
		Title:  fmt.Sprintf("Pods on %s, by their limit of its %s %s", node.Name, capacity.Format(name, node.Allocatable[name]), name),
		Header: []string{"", "Request", "Limit", "Containers"}, EndsInProse: true, Groups: []RowGroup{{Rows: rows}},
	}
}
