package declared

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

// ValuesSource is a file or folder that the user supplies in place of one from outside git.
type ValuesSource struct {
	// Name is a Placeholder's Source, or a folder above it. In Path, {env} is the release's environment.
	Name, Path string
	// Trusted is true if the command line names it, so that it may lie outside the repository.
	Trusted bool
}

// Supplied returns the file that stands in for the first of the names that has one.
func (r *Repository) Supplied(environment string, names ...string) (File, bool) {
	for _, name := range names {
		for _, source := range slices.Backward(r.ValuesSources) {
			rest, ok := strings.CutPrefix(name, strings.TrimSuffix(path.Clean(source.Name), "/"))
			if !ok || rest != "" && (rest[0] != '/' || !filepath.IsLocal(rest[1:])) {
				continue
			}
			if strings.Contains(source.Path, "{env}") && !filepath.IsLocal(environment) {
				continue
			}
			given := strings.ReplaceAll(source.Path, "{env}", environment)
			file := r.suppliedFile(given, path.Join(given, rest), source.Trusted)
			if named := rest == "" && given == source.Path; named || !errors.Is(file.Err, fs.ErrNotExist) {
				return file, true
			}
		}
	}
	return File{}, false
}

func (r *Repository) suppliedFile(given, name string, trusted bool) File {
	if trusted && given == os.DevNull { // the user vouches that it sets nothing that matters
		return File{Path: given, Source: &render.Source{Path: given}}
	}
	if _, err := r.Stat(given); !trusted || err == nil {
		return r.File(name)
	}
	root, err := filepath.Abs(given)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return File{Path: name, Err: err}
	}
	return (&Repository{Root: root, Limits: r.Limits, Progress: r.Progress}).File(name)
}

// SupplyHint tells the user how to give what a placeholder stands for.
func SupplyHint(sources ...string) string {
	if len(sources) == 1 {
		return "pass --values-source " + sources[0] + "=FILE"
	}
	for folder := path.Dir(sources[0]); path.IsAbs(folder) && strings.Count(folder, "/") > 1; folder = path.Dir(folder) {
		if !slices.ContainsFunc(sources, func(source string) bool { return !strings.HasPrefix(source, folder+"/") }) {
			return "pass --values-source " + folder + "=FOLDER"
		}
	}
	named := strings.Join(sources[:min(len(sources), 2)], " and ")
	if len(sources) > 2 {
		named = fmt.Sprintf("%s, %s and %d more", sources[0], sources[1], len(sources)-2)
	}
	return "pass --values-source NAME=FILE for " + named
}
