package command

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/remote"
)

// chartLocation is a chart on disk.
type chartLocation struct {
	// path is the folder or archive, and name what the user calls it.
	path, name string
	// repository is the absolute folder that nothing in the chart may leave.
	repository string
	// remote is where path is pulled from, if it is.
	remote remote.Chart
}

// resolveCharts turns any command's argument into charts: a folder, an archive, or a tree to search.
func (s *session) resolveCharts(argument string) ([]chartLocation, error) {
	if argument == "" {
		return nil, errors.New("the name of a chart is empty")
	}
	if mayBeRemote(argument) {
		return s.resolveRemote(argument)
	}
	info, err := os.Stat(argument)
	if err != nil {
		return nil, fmt.Errorf("no chart at %s: %w", argument, withoutPath(err))
	}
	// A shell's charts/* takes in whatever link a pull request brings.
	if tree, ok := gitWorkTree("."); ok {
		if err := checkLink(argument, tree); err != nil {
			return nil, fmt.Errorf("cannot read the chart %s: %w", argument, err)
		}
	}
	paths := []string{argument}
	switch {
	case info.IsDir():
		if paths, err = findCharts(argument); err != nil {
			return nil, err
		}
	case info.Name() == "Chart.yaml":
		paths[0] = filepath.Dir(argument)
	case !isArchive(argument):
		return nil, fmt.Errorf("%s is not a chart folder or .tgz; give a values file with -f, and manifests on stdin with -", argument)
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no chart in %s: there is no Chart.yaml in or below it", argument)
	}
	charts := make([]chartLocation, len(paths))
	for i, path := range paths {
		charts[i] = chartLocation{path: relative(path), name: relative(path), repository: repositoryOf(path, argument)}
	}
	return charts, nil
}

// findCharts lists the chart folders of a tree. It follows no links and does not look inside a
// chart, whose subcharts are checked as part of it.
func findCharts(tree string) ([]string, error) {
	var charts []string
	err := fs.WalkDir(os.DirFS(tree), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot search %s: %w", filepath.Join(tree, path), withoutPath(err))
		}
		if !entry.IsDir() {
			return nil
		}
		if path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		if isOnDisk(filepath.Join(tree, path, "Chart.yaml")) {
			charts = append(charts, filepath.Join(tree, path))
			return fs.SkipDir
		}
		return nil
	})
	return charts, err
}

func isArchive(path string) bool {
	return strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")
}
