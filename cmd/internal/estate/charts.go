package estate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// noChartError is about a path that holds no chart, which is no fault if it declares releases.
type noChartError struct{ error }

// chartsAskedFor lists the charts among the paths given, or else those of the configuration or the working directory.
func (e *Estate) chartsAskedFor(declared []Release) ([]Chart, error) {
	paths := e.query.Paths
	if len(paths) == 0 {
		charts, notAllowed, err := e.configuredCharts()
		e.LeftOut, e.Unreached = append(e.LeftOut, notAllowed...), e.Unreached+len(notAllowed)
		if !e.takesAll() {
			charts = slices.DeleteFunc(charts, func(chart Chart) bool {
				return chart.Kind != Remote && !workdir.Holds(".", chart.Path) && !workdir.Holds(chart.Path, ".")
			})
		}
		if err != nil || len(charts) > 0 || len(e.LeftOut) > 0 {
			return charts, err
		}
		paths = []string{"."}
	}
	var charts []Chart
	for _, path := range paths {
		found, err := e.resolveCharts(path)
		if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(path, `./\`) { // Helm takes a release's name in this place
			return nil, fmt.Errorf("%w; for a release of that name, give --release %s", err, path)
		}
		declares := func(r Release) bool { return len(e.query.Paths) == 0 || r.liesIn(path) }
		if err != nil && (!errors.As(err, new(noChartError)) || !slices.ContainsFunc(declared, declares)) {
			return nil, err
		}
		charts = append(charts, found...)
	}
	return charts, nil
}

// resolveCharts turns an argument into charts: a folder, an archive, a tree to search, a remote chart or manifests.
func (e *Estate) resolveCharts(argument string) ([]Chart, error) {
	switch {
	case argument == "":
		return nil, errors.New("the name of a chart is empty")
	case argument == "-":
		return e.readManifests()
	case mayBeRemote(argument):
		return e.resolveRemote(argument)
	}
	info, err := os.Stat(argument)
	if err != nil {
		return nil, fmt.Errorf("no chart at %s: %w", argument, safefile.Cause(err))
	}
	// A shell's charts/* takes in whatever link a pull request brings.
	if tree, ok := workdir.GitRoot("."); ok {
		if err := safefile.CheckLink(argument, tree); err != nil {
			return nil, fmt.Errorf("cannot read the chart %s: %w", argument, err)
		}
	}
	paths := []string{argument}
	switch {
	case info.IsDir():
		if paths, err = FindCharts(argument); err != nil {
			return nil, err
		}
	case info.Name() == "Chart.yaml":
		paths[0] = filepath.Dir(argument)
	case !IsArchive(argument):
		return nil, noChartError{fmt.Errorf("%s is not a chart folder or .tgz; give a values file with -f, and manifests on stdin with -", argument)}
	}
	if len(paths) == 0 {
		return nil, noChartError{fmt.Errorf("no chart in %s: there is no Chart.yaml in or below it", argument)}
	}
	charts := make([]Chart, len(paths))
	for i, path := range paths {
		charts[i] = localChart(path, workdir.Repository(path, argument))
	}
	return charts, nil
}

func localChart(path, repository string) Chart {
	chart := Chart{Kind: Folder, Path: workdir.Relative(path), Name: workdir.Relative(path), Repository: repository}
	if IsArchive(path) {
		chart.Kind = Archive
	}
	return chart
}

// FindCharts lists the chart folders of a tree. It follows no links and does not look inside a
// chart, whose subcharts are checked as part of it.
func FindCharts(tree string) ([]string, error) {
	var charts []string
	err := fs.WalkDir(os.DirFS(tree), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot search %s: %w", filepath.Join(tree, path), safefile.Cause(err))
		}
		if !entry.IsDir() {
			return nil
		}
		if path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if workdir.Exists(filepath.Join(tree, path, "Chart.yaml")) {
			charts = append(charts, filepath.Join(tree, path))
			return fs.SkipDir
		}
		return nil
	})
	return charts, err
}

// IsArchive reports whether a path names a packaged chart.
func IsArchive(path string) bool {
	return strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")
}

// configKey is how the configuration knows a chart.
func (c Chart) configKey() string {
	switch c.Kind {
	case Manifests:
		return ""
	case Remote:
		return c.Name
	}
	return workdir.Absolute(c.Path)
}
