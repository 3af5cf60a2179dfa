package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/rules"
)

// coverage knows where the lack of a finding means that there is no fault.
type coverage struct {
	charts map[string]chartCoverage
	// releases leaves out library charts.
	releases []Checked
	// rules are those that are not off.
	rules []rules.Rule
}

// chartCoverage says what holds for any of a chart's releases.
type chartCoverage struct {
	library, stopped, partial bool
	cluster, nodes, history   bool
	// unexplored is true if --explore was not given, or did not finish.
	unexplored bool
}

func newCoverage(all []Checked, configured Rules) coverage {
	charts := map[string]chartCoverage{}
	for _, c := range all {
		sum := charts[c.Chart.Name]
		charts[c.Chart.Name] = chartCoverage{
			library: c.Library, stopped: sum.stopped || c.Stopped, partial: sum.partial || c.Partial || len(c.Without) > 0,
			cluster: sum.cluster || len(c.Cluster) > 0, nodes: sum.nodes || c.SawNodes, history: sum.history || c.UsedHistory,
			unexplored: sum.unexplored || c.Branches == nil || c.Unexplored != "",
		}
	}
	isOff := func(rule rules.Rule) bool { return configured.Levels[rule.ID] == config.Off }
	active := slices.DeleteFunc(rules.All(), isOff)
	if at := slices.IndexFunc(active, func(rule rules.Rule) bool { return rule.ID == "release-drift" }); at >= 0 {
		active[at].NeedsHistory = !slices.ContainsFunc(all, func(c Checked) bool { return c.SawCluster })
	}
	releases := slices.DeleteFunc(slices.Clone(all), func(c Checked) bool { return c.Library })
	return coverage{charts: charts, releases: releases, rules: active}
}

// missingFlag names the flag with which a rule that was checked might find more in a chart.
func (c coverage) missingFlag(name, id string) string {
	rule, _ := rules.Lookup(id)
	switch chart := c.charts[name]; {
	case !chart.cluster && rule.UsesClusterDefaults:
		return "--cluster"
	case !chart.history && rule.CountsSidecars:
		return "--history"
	}
	return ""
}

// checked reports whether a rule saw all of a chart.
func (c coverage) checked(name, id string) bool {
	chart, ran := c.charts[name]
	i := slices.IndexFunc(c.rules, func(rule rules.Rule) bool { return rule.ID == id })
	return ran && i >= 0 && !chart.library && !chart.stopped && !chart.partial &&
		(chart.nodes || !c.rules[i].NeedsCluster) && (chart.cluster || !c.rules[i].MostlyNeedsCluster) &&
		(chart.history || !c.rules[i].NeedsHistory)
}

// skipped says what was not checked, for the footer.
func (c coverage) skipped() []string {
	count := func(is func(chartCoverage) bool) (n int) {
		for _, chart := range c.charts {
			if is(chart) {
				n++
			}
		}
		return n
	}
	var phrases []string
	if libraries := count(func(chart chartCoverage) bool { return chart.library }); libraries > 0 {
		phrases = append(phrases, report.Plural(libraries, "library chart")+", checked only as part of the charts that use them")
	}
	if stopped := count(func(chart chartCoverage) bool { return chart.stopped }); stopped > 0 {
		phrases = append(phrases, "the objects of "+report.Plural(stopped, "chart")+" that did not render")
	}
	lacking := func(need string, needs func(rules.Rule) bool, lacks func(Checked) bool) {
		var ids []string
		for _, rule := range c.rules {
			if needs(rule) {
				ids = append(ids, rule.ID)
			}
		}
		if where, some := c.where(lacks); some && len(ids) > 0 {
			phrases = append(phrases, fmt.Sprintf("%s%s: no %s", strings.Join(ids, ", "), where, need))
		}
	}
	needsCluster := func(r rules.Rule) bool { return r.NeedsCluster }
	lacking("cluster facts (--cluster)", needsCluster, func(r Checked) bool { return len(r.Cluster) == 0 })
	lacking("nodes among the cluster facts", needsCluster, func(r Checked) bool { return len(r.Cluster) > 0 && !r.SawNodes && !r.Stopped })
	lacking("history (--history, --prometheus)", func(r rules.Rule) bool { return r.NeedsHistory }, func(r Checked) bool { return !r.UsedHistory })
	return phrases
}

// where says how many releases lack something, unless all do.
func (c coverage) where(lacks func(Checked) bool) (phrase string, some bool) {
	count, unit := 0, "chart"
	for _, release := range c.releases {
		if lacks(release) {
			count++
		}
		if release.IsDeclared() || len(c.releases) > len(c.charts) {
			unit = "release"
		}
	}
	if count < len(c.releases) {
		phrase = " for " + report.Plural(count, unit)
	}
	return phrase, count > 0
}
