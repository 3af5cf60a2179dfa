// Package config reads .chartfit.yaml. The comments on its types are the descriptions in the JSON Schema.
package config

import (
	"cmp"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/suppress"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// Version is the version of the format.
const Version = 1

// Config is chartfit's configuration. Paths start at the file's folder and may not leave the repository.
type Config struct {
	// The version of this format.
	Version int `json:"version,omitempty" jsonschema:"enum=1"`
	// What holds for every chart in every environment.
	Defaults Environment `json:"defaults,omitempty"`
	// Environments that charts share, by name. A chart that lists no environments is checked in all of these.
	Environments map[string]Environment `json:"environments,omitempty"`
	// The charts that a bare `chartfit lint` checks. Without any, it checks all that it finds.
	Charts []Chart `json:"charts,omitempty"`
	// The releases that no Argo CD, Flux or helmfile file declares. One chart may serve many.
	Releases []Release `json:"releases,omitempty"`
	// Other git URLs by which Applications and Flux sources mean this repository, besides its git remotes.
	Remotes []string `json:"remotes,omitempty"`
	// Folders that hold the charts of a repository, by its name or the start of its URL, as for --chart-source.
	ChartSources map[string]string `json:"chartSources,omitempty"`
	// Files and folders that stand in for values from outside git, by the names that --values-source takes.
	ValuesSources map[string]string `json:"valuesSources,omitempty"`
	// Severities by rule id.
	Rules map[string]Level `json:"rules,omitempty"`
	// Thresholds of the rules.
	Settings rules.Settings `json:"settings,omitempty"`
	// Findings to hide.
	Suppress []suppress.Entry `json:"suppress,omitempty"`
	// The file of known findings, as for --baseline.
	Baseline string `json:"baseline,omitempty"`
	// The policy of `chartfit recommend`.
	Sizing recommend.Policy `json:"sizing,omitempty"`
	// What a core and a GiB cost, for `chartfit capacity` and `chartfit recommend`.
	Prices capacity.Prices `json:"prices,omitempty"`
	// The most that a change may add, for `chartfit capacity --base`.
	Budget capacity.Budget `json:"budget,omitempty"`
	// More custom resources that run pods.
	Kinds []render.CustomKind `json:"kinds,omitempty"`

	// Path is the file as it is shown. It is empty for a run without configuration.
	Path string `json:"-"`

	folder, repository string
	places             places
	// document is the index of the file's one YAML document that is not empty.
	document int
	// charts are by their paths, and by their names as remote charts.
	charts map[string]Chart
}

// Chart is a chart, or a tree of charts, with its environments.
type Chart struct {
	// A chart folder or .tgz, a folder of charts, or a remote chart such as oci://registry.example/shop.
	Path string `json:"path"`
	// The version of a remote chart. One such as repo/name needs it.
	Version string `json:"version,omitempty"`
	Environment
	// The chart's environments. Each adds to the shared environment of its name.
	Environments map[string]Environment `json:"environments,omitempty"`
}

// Environment says how a chart is installed. In paths, $chart stands for the chart's folder and $name for that folder's name.
type Environment struct {
	// Values files, as for -f.
	Values []string `json:"values,omitempty"`
	// Values such as image.tag=1.2, as for --set.
	Set []string `json:"set,omitempty"`
	// The name of the release.
	Release string `json:"release,omitempty"`
	// The namespace of the release.
	Namespace string `json:"namespace,omitempty"`
	// The Kubernetes version, such as "1.33".
	KubeVersion string `json:"kubeVersion,omitempty"`
	// More API versions for .Capabilities.
	APIVersions []string `json:"apiVersions,omitempty"`
	// Files of cluster facts, as for --cluster.
	Cluster []string `json:"cluster,omitempty"`
	// Where usage history comes from.
	History History `json:"history,omitempty"`
}

// History says where usage history comes from.
type History struct {
	// A file that `chartfit record` wrote.
	Recording string `json:"recording,omitempty"`
	// The URL of a Prometheus, for recommend and record. Lint never contacts it, and it is never sent credentials.
	Prometheus string `json:"prometheus,omitempty"`
	// How far to look back, such as 14d.
	Window string `json:"window,omitempty"`
	// Label matchers that pick one cluster, such as cluster="prod".
	Selector string `json:"selector,omitempty"`
}

// Level is a rule's severity, or off.
type Level string

// Off switches a rule off.
const Off Level = "off"

// Levels lists the valid levels.
func Levels() []string {
	return []string{string(rules.Error), string(rules.Warning), string(rules.Note), string(Off)}
}

// with returns e under more: lists add up, and other settings are replaced.
func (e Environment) with(more Environment) Environment {
	return Environment{
		Values:      slices.Concat(e.Values, more.Values),
		Set:         slices.Concat(e.Set, more.Set),
		Release:     cmp.Or(more.Release, e.Release),
		Namespace:   cmp.Or(more.Namespace, e.Namespace),
		KubeVersion: cmp.Or(more.KubeVersion, e.KubeVersion),
		APIVersions: slices.Concat(e.APIVersions, more.APIVersions),
		Cluster:     slices.Concat(e.Cluster, more.Cluster),
		History: History{
			Recording:  cmp.Or(more.History.Recording, e.History.Recording),
			Prometheus: cmp.Or(more.History.Prometheus, e.History.Prometheus),
			Window:     cmp.Or(more.History.Window, e.History.Window),
			Selector:   cmp.Or(more.History.Selector, e.History.Selector),
		},
	}
}

// EnvironmentsOf names a chart's environments, sorted.
func (c *Config) EnvironmentsOf(chart Chart) []string {
	if len(chart.Environments) > 0 {
		return slices.Sorted(maps.Keys(chart.Environments))
	}
	return slices.Sorted(maps.Keys(c.Environments))
}

// AllEnvironments names the environments of all charts and releases, sorted.
func (c *Config) AllEnvironments() []string {
	names := slices.Collect(maps.Keys(c.Environments))
	for _, chart := range c.Charts {
		names = slices.AppendSeq(names, maps.Keys(chart.Environments))
	}
	for _, release := range c.Releases {
		if release.Environment != "" {
			names = append(names, release.Environment)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
