package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
)

func newSection(title string, row recommend.Row) section {
	s := section{Title: title, Status: row.Status, Notes: notesOf(row), Edit: row.TemplateEdit}
	for _, risk := range row.Risks {
		s.Risks = append(s.Risks, risk.Text)
	}
	return s
}

func basis(row recommend.Row, data string) string {
	if row.Confidence == "" {
		return data
	}
	return fmt.Sprintf("%s confidence, %s", row.Confidence, data)
}

func coverage(row recommend.Row) string { return "data for " + share(row.Coverage) + " of the window" }

// add lists a number unless it is unset before and after.
func (s *section) add(row recommend.Row, field recommend.Field, name, current, observed, proposed string) {
	var why []string
	for _, reason := range row.Reasons {
		if reason.Field == field {
			why = append(why, reason.Text)
		}
	}
	if current == "" && proposed == "" {
		return
	}
	if proposed == current {
		proposed = ""
	}
	s.Settings = append(s.Settings, setting{name, orNone(current), observed, proposed, strings.Join(why, "; ")})
}

// compare lists a measure of both sides of the evidence.
func compare[T any](s *section, evidence *recommend.Comparison[T], name string, show func(T) string) {
	m := measure{Name: name, Current: show(evidence.Current)}
	if s.Status == recommend.Change || s.Status == recommend.NoValuesPath || show(evidence.Proposed) != m.Current {
		m.Proposed = show(evidence.Proposed)
	}
	s.Evidence = append(s.Evidence, m)
}

// compareRisk lists a measure of which less is better. Up to harmless it is neither.
func compareRisk[T any](s *section, evidence *recommend.Comparison[T], name string, harmless float64, of func(T) float64, show func(float64) string) {
	compare(s, evidence, name, func(side T) string { return show(of(side)) })
	switch m, now, then := &s.Evidence[len(s.Evidence)-1], of(evidence.Current), of(evidence.Proposed); {
	case m.Proposed == m.Current || max(now, then) <= harmless:
	case then < now:
		m.Trend = better
	case then > now:
		m.Trend = worse
	}
}

func containerSection(advice *recommend.Report, row recommend.Container) section {
	role := map[render.Role]string{render.Init: "init container", render.Sidecar: "sidecar"}[row.Role]
	if row.Injected {
		role = "injected sidecar"
	}
	s := newSection(fmt.Sprintf("%s, %s %s", row.ObjectID, cmp.Or(role, "container"), row.Container), row.Row)
	s.busiest = true
	if row.Usage == nil && row.Proposed == nil {
		return s
	}
	var cpuUsed, cpuPeak, memoryUsed, memoryPeak string
	if usage := row.Usage; usage != nil {
		s.Basis = basis(row.Row, coverage(row.Row))
		if usage.Runs > 0 {
			s.Basis = basis(row.Row, report.Plural(usage.Runs, "run"))
		}
		cpuUsed, cpuPeak = "p95 "+millicores(usage.CPUBusiestP95), "peak "+millicores(usage.CPUPeak)+", "+throttlingText(row)
		s.Facts = factsOf(row)
		memoryUsed, memoryPeak = "p95 "+mebibytes(float64(usage.MemoryP95)), "peak "+mebibytes(float64(usage.MemoryPeak))
		if usage.OOMKills > 0 {
			memoryPeak += ", " + report.Plural(usage.OOMKills, "OOM kill")
		}
	} else {
		s.Basis = "no data of its own"
	}
	now, then := row.Current, *cmp.Or(row.Proposed, &row.Current)
	const cpu, memory = corev1.ResourceCPU, corev1.ResourceMemory
	s.add(row.Row, recommend.CPURequest, "CPU request", written(now.Requests, cpu), cpuUsed, written(then.Requests, cpu))
	s.add(row.Row, recommend.CPULimit, "CPU limit", written(now.Limits, cpu), cpuPeak, written(then.Limits, cpu))
	s.add(row.Row, recommend.MemoryRequest, "memory request", written(now.Requests, memory), memoryUsed, written(then.Requests, memory))
	s.add(row.Row, recommend.MemoryLimit, "memory limit", written(now.Limits, memory), memoryPeak, written(then.Limits, memory))
	if evidence := row.Evidence; evidence != nil {
		type side = recommend.ContainerEvidence
		// A CPU request is meant to be passed in the busiest tenth of the time.
		compareRisk(&s, evidence, "time above the CPU request", 0.1, func(e side) float64 { return e.CPUAboveRequest }, share)
		compareRisk(&s, evidence, "time above the memory request", 0.02, func(e side) float64 { return e.MemoryAboveRequest }, share)
		compareRisk(&s, evidence, "days over the memory limit", 0, func(e side) float64 { return float64(e.DaysOverLimit) }, amount)
		compare(&s, evidence, "cores reserved", func(e side) string { return amount(e.Cores) })
		compare(&s, evidence, "GiB reserved", func(e side) string { return amount(e.GiB) })
	}
	if row.Plot != nil {
		s.Charts = []chart{
			usageChart("CPU", millicores, row.Plot.CPU, cpu, now, then),
			usageChart("memory", mebibytes, row.Plot.Memory, memory, now, then),
		}
		if row.Plot.RSS != nil {
			s.Charts[1].Lines = slices.Insert(s.Charts[1].Lines, 1, line{"without page cache", "rss", row.Plot.RSS})
		}
		position := func(at time.Time) float64 {
			return at.Sub(advice.Start).Seconds() / advice.End.Sub(advice.Start).Seconds()
		}
		for _, kill := range row.Plot.OOMKills {
			s.Charts[1].kills = append(s.Charts[1].kills, position(kill))
		}
		for _, revision := range row.Plot.Revisions {
			for i := range s.Charts {
				s.Charts[i].revisions = append(s.Charts[i].revisions, tick{revision.Name + ", " + report.Time(revision.Time), position(revision.Time)})
			}
		}
	}
	return s
}

func written(list corev1.ResourceList, name corev1.ResourceName) string {
	quantity, ok := list[name]
	switch {
	case !ok:
		return ""
	case name == corev1.ResourceCPU:
		return millicores(quantity.AsApproximateFloat64())
	}
	return mebibytes(quantity.AsApproximateFloat64())
}

func usageChart(name string, format func(float64) string, used recommend.Points, resource corev1.ResourceName, now, then corev1.ResourceRequirements) chart {
	c := chart{Name: name, Title: name + " of the busiest replica", format: format, Lines: []line{{"usage", "usage", used}}}
	level := func(side, field string, list corev1.ResourceList) {
		if quantity, ok := list[resource]; ok {
			height := float32(quantity.AsApproximateFloat64())
			c.Lines = append(c.Lines, line{fmt.Sprint(side, " ", field, " ", written(list, resource)), side + " " + field, recommend.Points{height}})
		}
	}
	level("current", "request", now.Requests)
	level("current", "limit", now.Limits)
	if written(now.Requests, resource) != written(then.Requests, resource) {
		level("proposed", "request", then.Requests)
	}
	if written(now.Limits, resource) != written(then.Limits, resource) {
		level("proposed", "limit", then.Limits)
	}
	return c
}
