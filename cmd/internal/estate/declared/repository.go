package declared

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/render"
)

// Repository is the checkout that releases are looked for in.
type Repository struct {
	// Root is the absolute folder that nothing may leave.
	Root string
	// Remotes are the URLs by which declarations mean this repository, or their RepositoryName.
	Remotes []string
	// Contents stands in for the disk, as render.Options.Contents does, so that an edit can be tried.
	Contents map[string][]byte
	Limits   render.Limits
	// Configured are the releases that the configuration names. Their charts may print declarations.
	Configured []Release
	// ValuesSources stand in for values from outside git. Of two with one name, the later counts.
	ValuesSources []ValuesSource
	// Located says where the charts from elsewhere are, as far as they have been pulled or mapped to a folder.
	Located []Located
	// Progress, if set, is told each file that is about to be parsed or rendered.
	Progress func(file string) `json:"-"`

	// relativeRoot is Root from the working directory.
	relativeRoot string
	listing      *listing
	wanted       []Chart
	parsed       map[string]File
}

// Path names a file, given from the repository's root, as a Release does.
func (r *Repository) Path(fromRoot string) string {
	if r.relativeRoot == "" {
		r.relativeRoot = r.Root
		if here, err := os.Getwd(); err == nil {
			if relative, err := filepath.Rel(here, r.Root); err == nil {
				r.relativeRoot = relative
			}
		}
	}
	name := filepath.Join(r.relativeRoot, fromRoot)
	if strings.HasPrefix(name, "..") { // it may lead back into the working directory
		here, _ := os.Getwd()
		if relative, err := filepath.Rel(here, filepath.Join(r.Root, fromRoot)); err == nil {
			name = relative
		}
	}
	return filepath.ToSlash(name)
}

// FromRoot is the reverse of Path.
func (r *Repository) FromRoot(path string) string {
	if r.Path(".") == "." && !filepath.IsAbs(path) {
		return filepath.ToSlash(filepath.Clean(path))
	}
	full, _ := filepath.Abs(path)
	if relative, err := filepath.Rel(r.Root, full); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Stat follows links, and refuses a path that leads out of the repository.
func (r *Repository) Stat(path string) (fs.FileInfo, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if r.listing == nil || !r.listing.regular[path] {
		if err := safefile.Readable(full, r.Root); err != nil {
			return nil, &fs.PathError{Op: "read", Path: path, Err: err}
		}
	}
	return os.Stat(path)
}

// Exists reports whether there is a file or folder to read at path.
func (r *Repository) Exists(path string) bool {
	if _, ok := r.Contents[path]; ok {
		return true
	}
	_, err := r.Stat(path)
	return err == nil
}

// HasSubmodules reports whether the checkout may lack files that the deployment tool gets.
func (r *Repository) HasSubmodules() bool { return r.Exists(r.Path(".gitmodules")) }

// Begin tells Progress that work on a file starts, and returns the function that tells it of the end.
func (r *Repository) Begin(file string) (end func()) {
	if r.Progress == nil {
		return func() {}
	}
	r.Progress(file)
	return func() { r.Progress("") }
}

// Read returns a file of the repository. It refuses a link that leads out of it, and a file above the size limit.
func (r *Repository) Read(path string) ([]byte, error) {
	if data, ok := r.Contents[path]; ok {
		return data, nil
	}
	info, err := r.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("is not a file")}
	case info.Size() > cmp.Or(r.Limits.UnpackedBytes, render.DefaultLimits().UnpackedBytes):
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("is larger than the limit (--max-unpacked)")}
	}
	return os.ReadFile(path)
}
