package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/rules/capacity"
)

// overview is an estate ranked and put into words, so that text, Markdown and HTML all say the same.
type overview struct {
	*Estate
	Title, Window string
	// Rows are all the releases: risks first, then savings in order.
	Rows                     []overviewRow
	Total                    total
	namespaces, environments []total
	Summary                  []string
}

// standing is the group in which a release is listed.
type standing int

const (
	atRisk standing = iota
	saves
	needsMore
	changesOtherwise
	lacksHistory
	unchanged
)

var standingWords = [...]struct{ heading, counted string }{
	atRisk:           {"At risk", "at risk"},
	saves:            {"Savings", "can save"},
	needsMore:        {"Need more", "to raise"},
	changesOtherwise: {"Other changes", "with other changes"},
	lacksHistory:     {"Not enough history", "without enough history"},
	unchanged:        {"Unchanged", "to keep"},
}

type overviewRow struct {
	Release
	Sum      total
	standing standing
	// gravest is the place of its worst risk in riskOrder.
	gravest int
	// Risks and Advice are phrases for its last columns.
	Risks, Advice string
}

// riskOrder lists the kinds of risk from the gravest.
var riskOrder = []struct {
	kind  recommend.RiskKind
	words string
}{
	{recommend.RiskOOMKills, "OOM kills"}, {recommend.RiskOverLimit, "over its memory limit"}, {recommend.RiskThrottling, "CPU throttled"},
	{recommend.RiskAtMaximum, "HPA at its maximum"}, {recommend.RiskRestarts, "restarts"}, {recommend.RiskLeak, "memory leak"},
}

func newOverview(estate *Estate) overview {
	o := overview{Estate: estate, Title: report.Plural(len(estate.Releases)+len(estate.Unchecked), "release"), Total: totalOf("Total", estate.Releases...)}
	inMoney := len(o.Total.costs) == 1 && o.Total.unpriced == 0
	for _, release := range estate.Releases {
		o.Rows = append(o.Rows, newOverviewRow(release, inMoney))
	}
	slices.SortStableFunc(o.Rows, func(a, b overviewRow) int {
		bySaving := cmp.Compare(b.Sum.worth(inMoney), a.Sum.worth(inMoney))
		if a.standing == atRisk || a.standing == needsMore {
			bySaving = -bySaving // the one that lacks most comes first
		}
		return cmp.Or(cmp.Compare(a.standing, b.standing), cmp.Compare(a.gravest, b.gravest), bySaving, cmp.Compare(a.Label(), b.Label()))
	})
	o.namespaces = totalsBy(estate.Releases, inMoney, func(r Release) string { return r.Namespace })
	o.environments = totalsBy(estate.Releases, inMoney, func(r Release) string { return r.Environment })
	o.Window = window(estate.Releases)
	o.Summary = slices.Concat(o.counts(), o.Total.costLines(), nodeLines(estate.Nodes))
	return o
}

func newOverviewRow(r Release, inMoney bool) overviewRow {
	row := overviewRow{Release: r, Sum: totalOf(r.Label(), r), gravest: len(riskOrder)}
	statuses, risks := map[recommend.Status]int{}, map[recommend.RiskKind]bool{}
	for _, part := range r.Rows() {
		if part.Test {
			continue
		}
		statuses[part.Status]++
		for _, risk := range part.Risks {
			risks[risk.Kind] = true
		}
	}
	var phrases []string
	for i, risk := range riskOrder {
		if risks[risk.kind] {
			phrases, row.gravest = append(phrases, risk.words), min(row.gravest, i)
		}
	}
	row.Risks, row.Advice = strings.Join(phrases, ", "), adviceInBrief(statuses)
	switch worth := row.Sum.worth(inMoney); {
	case len(risks) > 0:
		row.standing = atRisk
	case worth > 0:
		row.standing = saves
	case worth < 0:
		row.standing = needsMore
	case statuses[recommend.Change]+statuses[recommend.NoValuesPath] > 0:
		row.standing = changesOtherwise
	case statuses[recommend.Keep] == 0 && len(statuses) > 0:
		row.standing = lacksHistory
	default:
		row.standing = unchanged
	}
	return row
}

func adviceInBrief(statuses map[recommend.Status]int) string {
	if len(statuses) == 0 {
		return "no workloads"
	}
	var phrases []string
	for _, status := range []recommend.Status{recommend.Change, recommend.NoValuesPath, recommend.TooLittleData, recommend.NoData} {
		if statuses[status] > 0 && len(statuses) == 1 {
			return statusWords[status]
		} else if statuses[status] > 0 {
			phrases = append(phrases, fmt.Sprintf("%s (%d)", statusWords[status], statuses[status]))
		}
	}
	return cmp.Or(strings.Join(phrases, ", "), statusWords[recommend.Keep])
}

func window(releases []Release) string {
	if len(releases) == 0 {
		return "no history was read"
	}
	start, end, source := releases[0].Start, releases[0].End, "history"
	for _, r := range releases {
		if r.End.After(end) {
			end = r.End
		}
		if r.Start.Before(start) {
			start = r.Start
		}
		if r.Synthetic {
			source = "synthetic history"
		}
	}
	return fmt.Sprintf("%s in a window of %s until %s", source, capacity.FormatDuration(end.Sub(start)), report.Time(end))
}

func (o overview) counts() []string {
	var counts [len(standingWords)]int
	for _, row := range o.Rows {
		counts[row.standing]++
	}
	var parts []string
	for i, count := range counts {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", standingWords[i].counted))
		}
	}
	if len(o.Unchecked) > 0 {
		parts = append(parts, fmt.Sprint(len(o.Unchecked), " not checked"))
	}
	return append([]string{o.Title + ": " + cmp.Or(strings.Join(parts, ", "), "nothing to advise on") + "."}, reservedLines(o.Total.reserved)...)
}

// Shown is how many rows Top leaves. It never hides a risk.
func (o overview) Shown() int {
	if o.Top <= 0 {
		return len(o.Rows)
	}
	risks := 0
	for risks < len(o.Rows) && o.Rows[risks].standing == atRisk {
		risks++
	}
	return min(len(o.Rows), risks+o.Top)
}

func (o overview) HasPrices() bool { return len(o.Total.costs) > 0 }

func (o overview) HasEnvironments() bool {
	return slices.ContainsFunc(o.environments, func(t total) bool { return t.Name != "" })
}

// NotChecked says of each release that got no advice why.
func (o overview) NotChecked() []string {
	var lines []string
	for _, release := range o.Unchecked {
		lines = append(lines, release.String())
	}
	return lines
}

// breakdown is the totals for each value of one property of a release.
type breakdown struct {
	By     string
	Totals []total
}

// Breakdowns leave out one that would only repeat the total.
func (o overview) Breakdowns() []breakdown {
	return slices.DeleteFunc([]breakdown{{"Namespace", o.namespaces}, {"Environment", o.environments}},
		func(b breakdown) bool { return len(b.Totals) < 2 })
}

// page is the release in detail.
func (r Release) page() (page, error) {
	p, err := newPage(r.Report)
	p.Summary = append(p.Summary, totalOf("", r).costLines()...)
	return p, err
}

// onlyPage is the page of a run on one release.
func (e *Estate) onlyPage() (page, error) {
	p, err := e.Releases[0].page()
	p.Summary = slices.Concat(p.Summary, nodeLines(e.Nodes), e.Notes)
	return p, err
}
