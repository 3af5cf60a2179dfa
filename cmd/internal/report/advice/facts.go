package advice

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
)

// fact is a line of what the history says of a container, besides its usage.
type fact struct {
	Name  string
	Items []string
}

// Text is the items in one line.
func (f fact) Text() string { return strings.Join(f.Items, "; ") }

func factsOf(row recommend.Container) []fact {
	var facts []fact
	if row.Basis != nil {
		facts = append(facts, fact{"metrics", metricItems(*row.Basis)})
	}
	if ran := row.Ran; ran != nil {
		facts = append(facts, fact{"ran", []string{
			report.Plural(ran.Replicas, "replica"), "requests " + listText(ran.Requests), "limits " + listText(ran.Limits), "since " + report.Time(ran.Since),
		}})
	}
	if row.LastResize != nil {
		facts = append(facts, fact{"last resize", resizeItems(*row.LastResize, row.Basis != nil && row.Basis.OOMKills)})
	}
	if spread := row.Spread; spread != nil && (len(spread.Outliers) > 0 || row.Kind == "DaemonSet" || row.Kind == "StatefulSet") {
		ranged := func(name string, r recommend.Range, show func(float64) string) string {
			return fmt.Sprintf("%s %s to %s, median %s", name, show(r.Least), show(r.Most), show(r.Median))
		}
		facts = append(facts, fact{report.Plural(spread.Pods, "pod"), []string{ranged("CPU p95", spread.CPU, millicores), ranged("memory p99", spread.Memory, mebibytes)}})
	}
	return facts
}

func metricItems(basis recommend.Basis) []string {
	items := []string{"CPU " + share(basis.CPU), "memory " + share(basis.Memory)}
	for _, metric := range []struct {
		name  string
		share float64
	}{{"RSS", basis.RSS}, {"throttling", basis.Throttling}, {"requests and limits", basis.Resources}} {
		if metric.share > 0 {
			items = append(items, metric.name+" "+share(metric.share))
		}
	}
	if basis.OOMKills {
		items = append(items, "OOM kills would show")
	}
	return items
}

func resizeItems(resize recommend.Resize, showsKills bool) []string {
	before, after := resize.Before, resize.After
	items := []string{fmt.Sprintf("from requests %s and limits %s", listText(before.Requests), listText(before.Limits)),
		fmt.Sprintf("%s before → %s after", hours(before.Hours), hours(after.Hours))}
	if showsKills {
		items = append(items, fmt.Sprintf("OOM kills %d → %d", before.OOMKills, after.OOMKills))
	}
	items = append(items, fmt.Sprintf("restarts %d → %d", before.Restarts, after.Restarts))
	if before.Throttled+after.Throttled > 0 {
		items = append(items, fmt.Sprintf("throttled %s → %s", share(before.Throttled), share(after.Throttled)))
	}
	return append(items, "reserved "+shift(before.Reserved.Cores, after.Reserved.Cores, "cores"), shift(before.Reserved.GiB, after.Reserved.GiB, "GiB"))
}

func listText(list corev1.ResourceList) string {
	if len(list) == 0 {
		return "none"
	}
	return orNone(written(list, corev1.ResourceCPU)) + "/" + orNone(written(list, corev1.ResourceMemory))
}

// throttlingText is never silent where there is a CPU limit.
func throttlingText(row recommend.Container) string {
	if row.Usage.Throttled == 0 && (row.Basis == nil || row.Basis.Throttling == 0) {
		return "throttling unknown"
	}
	return "throttled " + share(row.Usage.Throttled)
}
