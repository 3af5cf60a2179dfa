package estate

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/gitbase"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// UnreadFiles lists the changed YAML files within the query's paths that no release reads, selected or not.
// If there are any, it also lists the values files that releases do read.
func (b *Base) UnreadFiles() (unread, values []string, err error) {
	e := b.now
	folders := e.query.Paths
	if len(folders) == 0 {
		folders = []string{"."}
	}
	isInScope := anyHolds(folders)
	for _, name := range b.Changed() {
		file := workdir.Relative(filepath.Join(e.Repository, name))
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(file)) && isInScope(file) {
			unread = append(unread, file)
		}
	}
	if unread = notReadBy(e.Releases, unread); len(unread) == 0 {
		return nil, nil, nil
	}
	if e.query.Tracked {
		untracked, err := gitbase.Untracked(e.ctx, e.Repository)
		if err != nil {
			return nil, nil, err
		}
		unread = slices.DeleteFunc(unread, anyHolds(untracked))
	}
	all, err := e.WithNeighbours(nil)
	for _, r := range all {
		for _, layer := range r.Render.Layers {
			if layer.File != "" && !IsPipe(layer.File) && len(layer.At) == 0 {
				values = append(values, workdir.Relative(layer.File))
			}
		}
	}
	return notReadBy(all, unread), declared.SortedSet(values), err
}

// notReadBy does not take a file to be read for lying in a chart's folder.
func notReadBy(releases []Release, files []string) []string {
	if len(files) == 0 {
		return nil
	}
	var mayRead []string
	seen, isRead := map[string]bool{}, map[string]bool{}
	for _, r := range releases {
		mayRead = append(mayRead, r.MayRead...)
		for _, input := range slices.Concat(r.Inputs(), r.Cluster, []string{r.ChartValues()}) {
			if !seen[input] {
				seen[input], isRead[workdir.Real(input)] = true, true
			}
		}
	}
	mayBeRead := anyHolds(mayRead)
	return slices.DeleteFunc(files, func(file string) bool { return isRead[workdir.Real(file)] || mayBeRead(file) })
}

// anyHolds returns a test of whether a file is one of the places, or lies below one. There may be thousands of each.
func anyHolds(places []string) func(file string) bool {
	isPlace := map[string]bool{}
	for _, place := range declared.SortedSet(places) {
		isPlace[workdir.Absolute(place)] = true
	}
	return func(file string) bool {
		at := workdir.Absolute(file)
		for !isPlace[at] && at != filepath.Dir(at) {
			at = filepath.Dir(at)
		}
		return isPlace[at]
	}
}
