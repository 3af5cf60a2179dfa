package argo

import (
	"bytes"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// appsChart is the Argo project's chart for Applications.
const appsChart = "argocd-apps"

func (f *finder) dependsOnAppsChart(chart string) bool {
	source := f.repo.File(path.Join(chart, "Chart.yaml")).Source
	return source != nil && strings.Contains(source.Text, appsChart)
}

// mayPrint reports, without a render, whether a chart's files or a release's values name Applications.
func (f *finder) mayPrint(r *release, chart declared.Located) bool {
	return f.chartNamesApplications(chart) || slices.ContainsFunc(r.layers(), func(layer render.ValuesLayer) bool {
		if layer.Values == "" && len(layer.At) > 0 {
			layer.Values = declared.Encode(f.valuesOf(layer))
		} else if layer.Values == "" {
			data, _ := f.repo.Read(layer.File)
			return namesApplications(data)
		}
		return namesApplications([]byte(layer.Values))
	})
}

func namesApplications(text []byte) bool {
	// An AppProject or a CustomResourceDefinition names the group and the kind too, but not the version.
	return bytes.Contains(text, []byte(group+"/v1")) && namesApplication().Match(text)
}

func (f *finder) chartNamesApplications(chart declared.Located) bool {
	prints, known := f.prints[chart.Path]
	if known {
		return prints
	}
	charts := []declared.Located{chart}
	for _, dependency := range chart.Dependencies {
		root, _ := filepath.Abs(dependency.Path)
		charts = append(charts, declared.Located{Path: dependency.Path, Repository: root})
	}
	prints = f.dependsOnAppsChart(chart.Path) || slices.ContainsFunc(charts, func(chart declared.Located) bool {
		for name, data := range f.chartFiles(chart) {
			if !isNeverPrinted(name) && namesApplications(data) {
				return true
			}
		}
		return false
	})
	f.prints[chart.Path] = prints
	return prints
}

// isNeverPrinted reports whether a chart's file is one that no template prints.
func isNeverPrinted(file string) bool {
	return path.Ext(file) == ".md" || path.Base(file) == "values.schema.json" || strings.Contains("/"+file, "/crds/")
}

// chartFiles yields the templates and values of a chart and of its dependencies that may name Argo CD's API.
func (f *finder) chartFiles(chart declared.Located) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		repo := f.repo
		if chart.Repository != repo.Root {
			repo = &declared.Repository{Root: chart.Repository, Limits: repo.Limits}
		}
		names := []string{chart.Path}
		if info, err := repo.Stat(chart.Path); err != nil {
			return
		} else if info.IsDir() {
			names = slices.Concat(repo.FilesIn(path.Join(chart.Path, "templates")), repo.FilesIn(path.Join(chart.Path, "charts")), []string{path.Join(chart.Path, "values.yaml")})
			names = repo.MayHold(slices.DeleteFunc(names, isNeverPrinted), group+"/v1")
		}
		for _, name := range names {
			if name != chart.Path && path.Ext(name) != ".tgz" {
				if data, err := repo.Read(name); err == nil && !yield(name, data) {
					return
				}
			} else if repo.Exists(name) {
				for name, data := range repo.Unpack(name) {
					if !yield(name, data) {
						return
					}
				}
			}
		}
	}
}
