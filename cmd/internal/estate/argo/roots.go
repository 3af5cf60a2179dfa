package argo

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// fromUndeclaredCharts finds the roots: charts that print Applications, and are installed by hand or
// by another tool. Each file such as values-prod.yaml makes an environment, unless a release reads it.
func (f *finder) fromUndeclaredCharts(known []*release) (found []*release) {
	var roots []*release
	for _, chart := range f.repo.Charts() {
		located, _ := f.repo.Locate(declared.Chart{Path: chart})
		isConfigured := slices.ContainsFunc(f.repo.Configured, func(r declared.Release) bool { return r.Chart.Path == chart })
		if !isConfigured && !declared.IsFixture(f.repo.FromRoot(chart)) && f.chartNamesApplications(located) {
			roots = append(roots, f.guessRoots(chart)...)
		}
	}
	// Those with environments go first, since they mostly print the others.
	slices.SortStableFunc(roots, func(a, b *release) int { return len(b.Render.Layers) - len(a.Render.Layers) })
	trees := map[*release][]*release{}
	isDeclared := func(root *release) bool {
		declares := func(r *release) bool {
			return r.Skipped == "" && r.Chart == root.Chart && (len(root.Render.Layers) == 0 || r.Environment == root.Environment ||
				slices.ContainsFunc(r.layers(), func(l render.ValuesLayer) bool { return l.File == root.Render.Layers[0].File }))
		}
		return slices.ContainsFunc(known, declares) ||
			slices.ContainsFunc(roots, func(other *release) bool { return other != root && slices.ContainsFunc(trees[other], declares) })
	}
	for _, root := range roots {
		if !isDeclared(root) {
			trees[root] = f.treeOf(root)
		}
	}
	for _, root := range roots {
		if len(trees[root]) == 0 || isDeclared(root) {
			delete(trees, root)
			continue
		}
		if root.Skipped == "" {
			found = append(append(found, root), trees[root]...)
		} else {
			found = append(found, root)
		}
	}
	return found
}

// treeOf reads a root's descendants. If it is a chart that waits for values from outside, as one that
// Terraform installs does, their faults would only be those of its blank defaults, so it is skipped.
func (f *finder) treeOf(root *release) []*release {
	tree := f.descendants(root)
	// Its own failure to render has no parent, and is for lint to report.
	failedBelow := func(r *release) bool { return r.failed && r.parent != nil }
	if len(root.Render.Layers) > 0 || !slices.ContainsFunc(tree, failedBelow) || !f.hasBlankDefaults(root.Chart.Path) {
		return tree
	}
	root.Skipped = "it prints Applications from values that are not in the repository; give them in an entry of `releases`"
	return []*release{root}
}

// hasBlankDefaults reports whether a chart leaves a key at the top null, or reads values and has none.
func (f *finder) hasBlankDefaults(chart string) bool {
	if defaults := f.valuesOf(render.ValuesLayer{File: path.Join(chart, "values.yaml")}); len(defaults) > 0 {
		return slices.Contains(slices.Collect(maps.Values(defaults)), nil)
	}
	return slices.ContainsFunc(f.repo.FilesIn(path.Join(chart, "templates")), func(name string) bool {
		text, _ := f.repo.Read(name)
		return bytes.Contains(text, []byte(".Values"))
	})
}

func (f *finder) guessRoots(chart string) (roots []*release) {
	metadata := f.repo.File(path.Join(chart, "Chart.yaml"))
	if len(metadata.Documents) == 0 || metadata.Documents[0].Text("type") == "library" {
		return nil
	}
	root := func(environment string) *release {
		r := unchecked(cmp.Or(metadata.Documents[0].Text("name"), path.Base(chart)), metadata.Documents[0].At("name"), "")
		r.Chart.Path, r.Environment, r.undeclared, r.distinctions = chart, environment, true, []string{chart}
		return r
	}
	files := f.repo.EnvironmentFiles(chart)
	for _, environment := range slices.Sorted(maps.Keys(files)) {
		r := root(environment)
		r.Render.Layers = []render.ValuesLayer{{File: files[environment]}}
		roots = append(roots, r)
	}
	if len(roots) == 0 {
		return []*release{root("")}
	}
	return roots
}
