package job

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/gitbase"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// chartsNamingPolicies spares a process from searching a chart for each of its releases.
var chartsNamingPolicies sync.Map

// namesPolicies searches the release's values, its chart and the chart's dependencies for a quota or a LimitRange.
func (s Subject) namesPolicies() bool {
	if slices.ContainsFunc(s.Render.Layers, func(layer render.ValuesLayer) bool {
		return namesPolicy([]byte(layer.Values)) || s.fileNamesPolicy(layer.File)
	}) {
		return true
	}
	if found, known := chartsNamingPolicies.Load(s.Chart.Path); known {
		return found.(bool)
	}
	places := []string{s.Chart.Path}
	if s.Chart.Kind == estate.Folder {
		places = gitbase.Reached(workdir.Real(s.Chart.Repository), workdir.Real(s.Chart.Path))
	}
	for _, dependency := range s.Render.Dependencies {
		places = append(places, dependency.Path)
	}
	found := false
	for _, place := range places {
		_ = filepath.WalkDir(place, func(path string, _ fs.DirEntry, _ error) error {
			found = found || s.fileNamesPolicy(path)
			return nil
		})
	}
	chartsNamingPolicies.Store(s.Chart.Path, found)
	return found
}

// fileNamesPolicy is false for a file that cannot be read, which is for its own release's check to report.
func (s Subject) fileNamesPolicy(path string) bool {
	const mostUnpacked = 64 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || safefile.CheckLink(path, s.Chart.Repository) != nil {
		return false
	}
	data, _ := os.ReadFile(path)
	if archive, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
		data, _ = io.ReadAll(io.LimitReader(archive, mostUnpacked))
	}
	return namesPolicy(data)
}

func namesPolicy(text []byte) bool {
	return bytes.Contains(text, []byte("ResourceQuota")) || bytes.Contains(text, []byte("LimitRange"))
}
