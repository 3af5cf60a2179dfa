package config

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/cmd/internal/suppress"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// validator reports settings that have the right type and make no sense.
type validator struct{ *decoder }

func (v validator) require(ok bool, at render.Path, format string, args ...any) {
	if !ok {
		v.report(v.places.of(at), format, args...)
	}
}

func (v validator) check(err error, at render.Path) { v.require(err == nil, at, "%v", err) }

func (c *Config) validate(d *decoder) {
	v := validator{d}
	v.environment(c.Defaults, render.Path{"defaults"})
	v.environments(c.Environments, render.Path{"environments"})
	v.charts(c.Charts)
	v.releases(c)
	for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
		at, level := render.Path{"rules", id}, string(c.Rules[id])
		v.check(suppress.CheckRule(id), at)
		v.require(slices.Contains(Levels(), level), at, "unknown severity %q%s", level, suggest.Among(level, Levels()))
	}
	v.settings(c.Settings, render.Path{"settings"})
	for i := range c.Suppress {
		entry, at := &c.Suppress[i], render.Path{"suppress"}.Index(i)
		entry.Location = v.places.of(at.Child("rule"))
		key, err := entry.Validate()
		v.check(err, at.Child(key))
	}
	v.sizing(c.Sizing, render.Path{"sizing"})
	v.check(c.Budget.Validate(), render.Path{"budget"})
	for i, kind := range c.Kinds {
		at := render.Path{"kinds"}.Index(i)
		v.require(kind.Group != "" && kind.Kind != "", at, "a kind needs both group and kind")
		v.require(kind.PodTemplate != "" || len(kind.Resources) > 0, at, "a kind needs podTemplate or resources")
	}
}

// settings validates each key by itself, so that a fault is reported at its line.
func (v validator) settings(s rules.Settings, at render.Path) {
	v.check(rules.Settings{MaxCPURatio: s.MaxCPURatio}.Validate(), at.Child("maxCPURatio"))
	v.check(rules.Settings{MaxMemoryRatio: s.MaxMemoryRatio}.Validate(), at.Child("maxMemoryRatio"))
	v.check(rules.Settings{CPUFloor: s.CPUFloor}.Validate(), at.Child("cpuFloor"))
	v.check(rules.Settings{MemoryFloor: s.MemoryFloor}.Validate(), at.Child("memoryFloor"))
	if len(v.problems) == 0 {
		v.check(s.Validate(), at)
	}
}

func (v validator) charts(charts []Chart) {
	lines := map[string]int{}
	for i, chart := range charts {
		at := render.Path{"charts"}.Index(i)
		line, seen := lines[path.Clean(chart.Path)]
		v.require(chart.Path != "", at, "a chart needs a path")
		v.require(!seen, at.Child("path"), "%s is listed on line %d already; give that entry several environments", chart.Path, line)
		lines[path.Clean(chart.Path)] = v.places.of(at).Line
		v.environment(chart.Environment, at)
		v.environments(chart.Environments, at.Child("environments"))
	}
}

func (v validator) environments(environments map[string]Environment, at render.Path) {
	for _, name := range slices.Sorted(maps.Keys(environments)) {
		v.require(name != "", at, "an environment needs a name")
		v.environment(environments[name], at.Child(name))
	}
}

func (v validator) environment(e Environment, at render.Path) {
	for i, pair := range e.Set {
		v.require(strings.Contains(pair, "="), at.Child("set").Index(i), "an item of set must be KEY=VALUE, as for --set")
	}
	if e.KubeVersion != "" {
		_, err := version.ParseGeneric(e.KubeVersion)
		v.require(err == nil, at.Child("kubeVersion"), "%q is not a Kubernetes version such as 1.33", e.KubeVersion)
	}
	if e.History.Window != "" {
		window, err := model.ParseDuration(e.History.Window)
		v.require(err == nil && window > 0, at.Child("history", "window"), "%q is not a duration such as 14d", e.History.Window)
	}
	if e.History.Prometheus != "" {
		at := at.Child("history", "prometheus")
		address, err := url.Parse(e.History.Prometheus)
		v.require(err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https"), at,
			"prometheus must be a URL that starts with http:// or https://")
		v.require(err != nil || address.User == nil, at, "a password does not belong in the configuration; give this URL with --prometheus")
	}
}

// CheckEnvironments reports a suppression for an environment that neither the file nor the repository has.
func (c *Config) CheckEnvironments(known []string) error {
	for i, entry := range c.Suppress {
		if entry.Environment != "" && !slices.Contains(known, entry.Environment) {
			at := c.places.of(render.Path{"suppress"}.Index(i).Child("environment"))
			return errorAt(c.Path, at, "unknown environment %q%s", entry.Environment, suggest.Among(entry.Environment, known))
		}
	}
	return nil
}
