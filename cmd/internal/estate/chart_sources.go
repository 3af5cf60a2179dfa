package estate

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// chartSource is a folder that stands in for the charts below a prefix.
type chartSource struct{ prefix, folder string }

// checkChartSources refuses a flag or key that names no folder, which would otherwise only skip releases.
func (e *Estate) checkChartSources() error {
	for _, given := range e.query.ChartSources {
		prefix, folder, _ := strings.Cut(given, "=")
		if prefix == "" || folder == "" {
			return fmt.Errorf("--chart-source takes PREFIX=FOLDER, such as stable=charts, and not %q", given)
		}
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("--chart-source %s: there is no folder %s", prefix, folder)
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(e.Config.ChartSources)) {
		folder, err := e.Config.Locate(e.Config.ChartSources[prefix])
		if err != nil {
			return err
		}
		if !workdir.Exists(folder) {
			return fmt.Errorf("%s: there is no folder %s for the chart source %s", e.Config.Path, workdir.Relative(folder), prefix)
		}
	}
	return nil
}

// chartSources lists the configuration's and then the flags', with absolute folders.
func (e *Estate) chartSources() (sources []chartSource) {
	for _, prefix := range slices.Sorted(maps.Keys(e.Config.ChartSources)) {
		if folder, err := e.Config.Locate(e.Config.ChartSources[prefix]); err == nil {
			sources = append(sources, chartSource{prefix, folder})
		}
	}
	for _, given := range e.query.ChartSources {
		prefix, folder, _ := strings.Cut(given, "=")
		if workdir.Holds(e.checkout, folder) { // at the base, it is the base's
			folder = filepath.Join(e.Repository, workdir.RelativeTo(e.checkout, folder))
		}
		sources = append(sources, chartSource{prefix, workdir.Absolute(folder)})
	}
	return sources
}

// below gives the chart's path below the source's folder, if the prefix is its repository's name or starts its URL.
func (s chartSource) below(chart declared.Chart) (string, bool) {
	if s.prefix == chart.Alias || chart.Git && declared.RepositoryName(s.prefix) == declared.RepositoryName(chart.URL) {
		return chart.Name, true
	}
	withoutScheme := func(url string) string {
		if _, rest, ok := strings.Cut(url, "://"); ok {
			url = rest
		}
		return strings.TrimSuffix(url, "/") + "/"
	}
	return strings.CutPrefix(withoutScheme(remoteChart(chart).Name()), withoutScheme(s.prefix))
}

// fromSource takes a chart from the folder of the closest prefix: its packed version, or else its own folder.
func (e *Estate) fromSource(chart declared.Chart) (found Chart, isMapped bool, skipped string) {
	var best chartSource
	var name string
	for _, source := range e.chartSources() {
		if rest, ok := source.below(chart); ok && (!isMapped || len(path.Clean(rest)) <= len(name)) {
			best, name, isMapped = source, path.Clean(rest), true
		}
	}
	if !isMapped {
		return found, false, ""
	}
	repository := e.Repository
	if !workdir.Holds(repository, best.folder) {
		repository = workdir.Repository(best.folder, best.folder)
	}
	folder := filepath.Join(best.folder, name)
	for _, file := range []string{folder + "-" + chart.Version + ".tgz", filepath.Join(folder, "Chart.yaml")} {
		if safefile.Readable(file, repository) == nil && workdir.Exists(file) {
			return localChart(strings.TrimSuffix(file, string(filepath.Separator)+"Chart.yaml"), repository), true, ""
		}
	}
	found = Chart{Kind: Remote, Name: remoteChart(chart).Name()}
	return found, true, fmt.Sprintf("its chart %s is not in %s, the folder for %s", chart.Name, workdir.Relative(best.folder), best.prefix)
}
