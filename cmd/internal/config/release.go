package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// Release is one installation of a chart. In paths, $chart stands for the chart's folder and $name for that folder's name.
type Release struct {
	// The name of the release.
	Name string `json:"name"`
	// A chart folder or .tgz, or a remote chart such as oci://registry.example/shop.
	Chart string `json:"chart"`
	// The version of a remote chart. One such as repo/name needs it.
	Version string `json:"version,omitempty"`
	// The environment whose settings the release takes.
	Environment string `json:"environment,omitempty"`
	// The namespace of the release.
	Namespace string `json:"namespace,omitempty"`
	// The release's values, lowest first. They come after those of the defaults and the environment.
	Values []Layer `json:"values,omitempty"`
	// Values such as image.tag=1.2, as for --set.
	Set []string `json:"set,omitempty"`
	// Values that stay strings, as for --set-string.
	SetString []string `json:"setString,omitempty"`
	// The Kubernetes version, such as "1.33".
	KubeVersion string `json:"kubeVersion,omitempty"`
	// More API versions for .Capabilities.
	APIVersions []string `json:"apiVersions,omitempty"`
	// Files of cluster facts, as for --cluster.
	Cluster []string `json:"cluster,omitempty"`
	// Where usage history comes from.
	History History `json:"history,omitempty"`
}

// Layer is a values file, a part of one, or values written in place. A bare path is short for file.
type Layer struct {
	// The values file.
	File string `json:"file,omitempty"`
	// True if the file, or the part that at names, may be absent.
	Optional bool `json:"optional,omitempty"`
	// Where the values stand in the file, such as apps.cart or apps[2].values.
	At string `json:"at,omitempty"`
	// Which YAML document of the file holds the values, counted from 0.
	Document int `json:"document,omitempty"`
	// The values themselves.
	Inline Inline `json:"inline,omitempty"`
}

// Inline marks values that stand in the configuration. They are read from there, as any layer is from its file.
type Inline struct {
	IsSet bool `json:"-"`
}

// ResolvedRelease is a release with all that the defaults and its environment add. Its paths are absolute.
type ResolvedRelease struct {
	// Environment has no Values: they are among Layers.
	Environment
	Layers []ResolvedLayer
	At     render.Location
}

// ResolvedLayer is a layer of a ResolvedRelease.
type ResolvedLayer struct {
	render.ValuesLayer
	Optional bool
}

// ChartEntry is the release's chart as `charts` would list it.
func (r Release) ChartEntry() Chart { return Chart{Path: r.Chart, Version: r.Version} }

func (r Release) settings() Environment {
	return Environment{
		Release: r.Name, Namespace: r.Namespace, Set: r.Set, KubeVersion: r.KubeVersion, APIVersions: r.APIVersions,
		Cluster: r.Cluster, History: r.History,
	}
}

// ResolveRelease resolves Releases[i], whose chart is as for ChartFor. A values file that is
// missing is that release's fault alone, and is left for its render to report.
func (c *Config) ResolveRelease(i int, chart string) (ResolvedRelease, error) {
	release, at := c.Releases[i], render.Path{"releases"}.Index(i)
	merged := c.Defaults.with(c.Environments[release.Environment]).with(release.settings())
	var layers []Layer
	for _, file := range merged.Values {
		layers = append(layers, Layer{File: file})
	}
	shared := len(layers)
	merged.Values = nil
	merged, err := c.resolvePaths(merged, chart)
	resolved := ResolvedRelease{Environment: merged, At: c.places.of(at)}
	for n, layer := range slices.Concat(layers, release.Values) {
		values := render.ValuesLayer{File: c.Path, Document: c.document, At: at.Child("values").Index(n - shared).Child("inline")}
		if !layer.Inline.IsSet {
			file, problem := c.locate(layer.File, c.placeholders(chart).Replace(layer.File))
			values, err = render.ValuesLayer{File: file, Document: layer.Document, At: splitPath(layer.At)}, errors.Join(err, problem)
		}
		resolved.Layers = append(resolved.Layers, ResolvedLayer{values, layer.Optional})
	}
	return resolved, err
}

// ResolveEnvironment gives what the configuration says about an environment's cluster, for a release that a deployment tool declares.
func (c *Config) ResolveEnvironment(name string) (Environment, error) {
	merged := c.Defaults.with(c.Environments[name])
	return c.resolvePaths(Environment{KubeVersion: merged.KubeVersion, APIVersions: merged.APIVersions, Cluster: merged.Cluster, History: merged.History}, "")
}

// pathStep is a name, in which \. is a dot, or a list index.
var pathStep = lazy.Regexp(`(?:\\\.|[^.\[\]])+`)

// splitPath reads a path as --set spells it.
func splitPath(text string) (path render.Path) {
	for _, step := range pathStep().FindAllString(text, -1) {
		path = append(path, strings.ReplaceAll(step, `\.`, "."))
	}
	return path
}

func (v validator) releases(c *Config) {
	type identity struct{ environment, namespace, name string }
	lines := map[identity]int{}
	for i, release := range c.Releases {
		at := render.Path{"releases"}.Index(i)
		v.require(release.Name != "", at, "a release needs a name")
		v.require(release.Chart != "", at, "a release needs a chart")
		id := identity{release.Environment, c.Defaults.with(c.Environments[release.Environment]).with(release.settings()).Namespace, release.Name}
		line, seen := lines[id]
		v.require(!seen, at, "the release %s is on line %d already, with the same namespace and environment", release.Name, line)
		lines[id] = v.places.of(at).Line
		v.environment(release.settings(), at)
		for n, pair := range release.SetString {
			v.require(strings.Contains(pair, "="), at.Child("setString").Index(n), "an item of setString must be KEY=VALUE, as for --set-string")
		}
		for n, layer := range release.Values {
			isFile := layer.File != "" && !layer.Inline.IsSet
			v.require(isFile || layer == Layer{Inline: Inline{IsSet: true}}, at.Child("values").Index(n), "an item of values needs either file or inline")
		}
	}
}
