package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/chartfit/chartfit/render/internal/valuetree"
)

// untouchedDefaults are the top-level defaults of a chart that no other values and no dependency refer to.
// Helm would pass them on unchanged, but copies them by reflection on the way, four times and more.
type untouchedDefaults struct {
	own map[string]any
	// subcharts go by their installed names.
	subcharts map[string]untouchedDefaults
}

// takeUntouchedDefaults takes them out of a chart and its subcharts. above are the values that
// are laid over the chart's, and inConditions the words of its parents' conditions.
func takeUntouchedDefaults(c *chart.Chart, above []map[string]any, inConditions []string) (taken untouchedDefaults) {
	involved := []string{chartutil.GlobalKey, "tags"}
	for _, dependency := range c.Metadata.Dependencies {
		if len(dependency.ImportValues) > 0 {
			return taken // an import may land anywhere
		}
		involved = append(involved, dependency.Name, dependency.Alias)
		inConditions = slices.Concat(inConditions, strings.FieldsFunc(strings.TrimSpace(dependency.Condition), func(r rune) bool { return r == ',' || r == '.' }))
	}
	taken.own, taken.subcharts = map[string]any{}, map[string]untouchedDefaults{}
	for _, subchart := range c.Dependencies() {
		involved = append(involved, subchart.Name())
		if !hasOneName(c, subchart) {
			continue
		}
		var over []map[string]any
		for _, values := range append(slices.Clip(above), c.Values) {
			table, _ := values[subchart.Name()].(map[string]any)
			over = append(over, table)
		}
		taken.subcharts[subchart.Name()] = takeUntouchedDefaults(subchart, over, inConditions)
	}
	left := map[string]any{}
	for key, value := range c.Values {
		isSet := func(values map[string]any) bool { _, has := values[key]; return has }
		// Helm drops a subchart's nulls.
		if slices.ContainsFunc(above, isSet) || slices.Contains(involved, key) || slices.Contains(inConditions, key) || !c.IsRoot() && holdsNull(value) {
			left[key] = value
		} else {
			taken.own[key] = value
		}
	}
	c.Values = left
	return taken
}

// hasOneName reports whether a subchart is installed under its own name alone, and no other chart under that name.
func hasOneName(parent, subchart *chart.Chart) bool {
	isNamesake := func(other *chart.Chart) bool { return other != subchart && other.Name() == subchart.Name() }
	isRenamed := func(d *chart.Dependency) bool {
		return (d.Name == subchart.Name()) != (cmp.Or(d.Alias, d.Name) == subchart.Name())
	}
	return !slices.ContainsFunc(parent.Dependencies(), isNamesake) && !slices.ContainsFunc(parent.Metadata.Dependencies, isRenamed)
}

func holdsNull(value any) bool {
	table, _ := value.(map[string]any)
	for _, below := range table {
		if holdsNull(below) {
			return true
		}
	}
	return value == nil
}

// putBack adds them to the values that Helm has merged, for the charts that it has left switched on.
func (taken untouchedDefaults) putBack(c *chart.Chart, values map[string]any) {
	maps.Copy(values, valuetree.Copy(taken.own))
	for _, subchart := range c.Dependencies() {
		if own, ok := values[subchart.Name()].(map[string]any); ok {
			taken.subcharts[subchart.Name()].putBack(subchart, own)
		}
	}
}
