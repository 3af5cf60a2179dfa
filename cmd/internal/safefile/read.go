package safefile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
)

// Readable refuses an absolute path that leads out of the repository, by itself or through a link,
// or into .git, where a CI job keeps its token. The path need not exist.
func Readable(path, repository string) error {
	root, rootErr := filepath.EvalSymlinks(repository)
	resolved, err := filepath.EvalSymlinks(path)
	for errors.Is(err, fs.ErrNotExist) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
		resolved, err = filepath.EvalSymlinks(path)
	}
	if err = cmp.Or(rootErr, err); err != nil {
		return fmt.Errorf("cannot be followed: %w", err)
	}
	if !Within(root, resolved) {
		return errors.New("leads outside the repository")
	}
	if Within(strings.ToLower(filepath.Join(root, ".git")), strings.ToLower(resolved)) {
		return errors.New("leads into git's own folder")
	}
	return nil
}

// Within compares two absolute paths by their text alone.
func Within(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}
