package render

import (
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Member is one chart of a release: the root, or a subchart under one name or alias.
type Member struct {
	Name string
	// Scope is where its .Values lie in the root's values: empty for the root.
	Scope   Path
	Enabled bool
	Library bool
	// Metadata is Chart.yaml. Values is values.yaml, nil if there is none.
	Metadata, Values *Source
	Templates        []*Source
	// Files are what .Files holds, by name.
	Files map[string][]byte
	// DependencyKeys are the keys, from the root, that Chart.yaml reads: conditions, tags and import-values.
	DependencyKeys []Path

	bundle  *bundle
	imports []valuesImport
}

// valuesImport is one entry of import-values, with both keys from the root.
type valuesImport struct{ child, parent Path }

// members lists a chart and its subcharts, parents first. processed is Helm's copy of it, nil if it is switched off.
func (b *bundle) members(name string, scope Path, processed *chart.Chart) []*Member {
	member := &Member{
		Name: name, Scope: scope, Enabled: processed != nil, Library: strings.EqualFold(b.chart.Metadata.Type, "library"),
		Metadata: b.metadata, Values: b.values, Templates: b.templates, Files: b.files, bundle: b,
	}
	members := []*Member{member}
	for _, subchart := range b.subcharts {
		for _, name := range b.namesOf(subchart) {
			var child *chart.Chart
			if processed != nil {
				if i := slices.IndexFunc(processed.Dependencies(), func(c *chart.Chart) bool { return c.Name() == name }); i >= 0 {
					child = processed.Dependencies()[i]
				}
			}
			members = append(members, subchart.members(name, scope.Child(name), child)...)
		}
	}
	for _, dependency := range b.chart.Metadata.Dependencies {
		if dependency != nil {
			member.noteKeys(dependency)
		}
	}
	return members
}

// namesOf returns the names under which a subchart is installed: its aliases, or its own.
func (b *bundle) namesOf(subchart *bundle) (names []string) {
	for _, dependency := range b.chart.Metadata.Dependencies {
		if dependency != nil && dependency.Name == subchart.chart.Name() &&
			chartutil.IsCompatibleRange(dependency.Version, subchart.chart.Metadata.Version) {
			names = append(names, installedName(dependency))
		}
	}
	if names == nil {
		return []string{subchart.chart.Name()}
	}
	return names
}

func installedName(dependency *chart.Dependency) string {
	if dependency.Alias != "" {
		return dependency.Alias
	}
	return dependency.Name
}

func (m *Member) noteKeys(dependency *chart.Dependency) {
	below := func(scope Path, dotted any) Path {
		return scope.Child(strings.FieldsFunc(fmt.Sprint(dotted), func(r rune) bool { return r == '.' })...)
	}
	for condition := range strings.SplitSeq(dependency.Condition, ",") {
		if condition = strings.TrimSpace(condition); condition != "" {
			m.DependencyKeys = append(m.DependencyKeys, below(m.Scope, condition))
		}
	}
	for _, tag := range dependency.Tags {
		m.DependencyKeys = append(m.DependencyKeys, Path{"tags", tag})
	}
	subchart := m.Scope.Child(installedName(dependency))
	for _, entry := range dependency.ImportValues {
		imported := valuesImport{below(subchart.Child("exports"), entry), m.Scope}
		if pair, ok := entry.(map[string]any); ok {
			imported = valuesImport{below(subchart, pair["child"]), below(m.Scope, pair["parent"])}
		}
		m.imports = append(m.imports, imported)
		m.DependencyKeys = append(m.DependencyKeys, imported.child)
	}
}
