package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
)

// ChartFor returns the entry that names a chart most closely, or else an empty one. The chart is
// an absolute path, or the name of a remote chart.
func (c *Config) ChartFor(chart string) Chart {
	if !filepath.IsAbs(chart) {
		return c.charts[chart]
	}
	for path := chart; ; path = filepath.Dir(path) {
		if entry, ok := c.charts[path]; ok || path == filepath.Dir(path) {
			return entry
		}
	}
}

func (c *Config) indexCharts() {
	c.charts = map[string]Chart{}
	for _, entry := range c.Charts {
		c.charts[remote.Chart{Reference: entry.Path}.Name()] = entry
		c.charts[filepath.Join(c.folder, entry.Path)] = entry
	}
}

// Resolve merges what the configuration says about a chart in one environment, or in none if name
// is empty. The chart is as for ChartFor, or empty for rendered manifests. The paths of the result
// are absolute and inside the repository.
func (c *Config) Resolve(chart, name string) (Environment, error) {
	entry := c.ChartFor(chart)
	merged := c.Defaults.with(entry.Environment).with(c.Environments[name]).with(entry.Environments[name])
	if chart == "" {
		merged.Values, merged.Set, merged.History.Recording = nil, nil, ""
	}
	return c.resolvePaths(merged, chart)
}

func (c *Config) placeholders(chart string) *strings.Replacer {
	folder, err := filepath.Rel(c.folder, chart)
	if err != nil {
		folder = filepath.Base(chart)
	}
	return strings.NewReplacer("$chart", folder, "$name", filepath.Base(chart))
}

func (c *Config) resolvePaths(merged Environment, chart string) (Environment, error) {
	placeholders := c.placeholders(chart)
	merged.Release = placeholders.Replace(merged.Release)
	merged.Namespace = placeholders.Replace(merged.Namespace)

	var problems []error
	resolve := func(path *string) {
		full, err := c.locate(*path, placeholders.Replace(*path))
		if _, missing := os.Stat(full); err == nil && missing != nil && path != &merged.History.Recording {
			err = c.missingFile(*path, placeholders.Replace(*path), chart)
		}
		*path, problems = full, append(problems, err)
	}
	for i := range merged.Values {
		resolve(&merged.Values[i])
	}
	for i := range merged.Cluster {
		resolve(&merged.Cluster[i])
	}
	if merged.History.Recording != "" {
		resolve(&merged.History.Recording)
	}
	return merged, errors.Join(problems...)
}

func (c *Config) missingFile(written, path, chart string) error {
	hint := ""
	if _, err := os.Stat(filepath.Join(chart, written)); err == nil && filepath.IsAbs(chart) {
		hint = "; paths start at this file's folder, so write $chart/" + written
	}
	return c.problemWith(written, "there is no file %s%s", filepath.ToSlash(filepath.Clean(path)), hint)
}

// IsRemote reports whether the chart would have to be pulled.
func (c Chart) IsRemote() bool { return c.Version != "" || strings.Contains(c.Path, "://") }

// IsBare reports whether the entry says nothing about how the chart is installed.
func (c Chart) IsBare() bool {
	return len(c.Environments) == 0 && len(c.Values)+len(c.Set) == 0 && c.Release == "" && c.Namespace == ""
}

// LocateChart is Locate for a local chart, which must exist.
func (c *Config) LocateChart(chart Chart) (string, error) {
	path, err := c.Locate(chart.Path)
	if _, missing := os.Stat(path); err == nil && missing != nil {
		hint := ""
		first, _, _ := strings.Cut(chart.Path, "/")
		if strings.Contains(chart.Path, "*") {
			hint = "; a path takes no *, and a folder stands for all the charts below it"
		} else if _, err := os.Stat(filepath.Join(c.folder, first)); err != nil && remote.MayBeInRepository(chart.Path) {
			hint = "; a chart from a Helm repository needs its version"
		}
		return "", c.problemWith(chart.Path, "there is no chart at %s%s", chart.Path, hint)
	}
	return path, err
}

// Locate makes one of the configuration's paths absolute, and refuses it if it leaves the repository.
func (c *Config) Locate(path string) (string, error) { return c.locate(path, path) }

func (c *Config) locate(written, path string) (string, error) {
	full := filepath.Join(c.folder, path)
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") {
		return "", c.problemWith(written, "%s is absolute; write it from this file's folder", path)
	}
	if err := safefile.Readable(full, c.repository); err != nil {
		return "", c.problemWith(written, "%s %v", path, err)
	}
	return full, nil
}

// Folder is where the configuration's paths start.
func (c *Config) Folder() string { return c.folder }

// problemWith is an error at the first place where a text stands.
func (c *Config) problemWith(text, format string, args ...any) error {
	return errorAt(c.Path, c.places.byText[text], format, args...)
}
