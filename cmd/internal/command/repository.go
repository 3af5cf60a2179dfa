package command

import (
	"os"
	"path/filepath"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
)

// repositoryOf finds the repository of a chart that was found through argument: the git work tree
// that holds it, else the working directory, else the argument if that lies outside.
func repositoryOf(chart, argument string) string {
	if tree, ok := gitWorkTree(chart); ok {
		return tree
	}
	if directory := absolute("."); safefile.Within(directory, absolute(argument)) {
		return directory
	}
	if info, err := os.Stat(argument); err == nil && !info.IsDir() {
		return filepath.Dir(absolute(argument))
	}
	return absolute(argument)
}

func gitWorkTree(path string) (string, bool) {
	for folder := absolute(path); ; folder = filepath.Dir(folder) {
		if isOnDisk(filepath.Join(folder, ".git")) {
			return folder, true
		}
		if folder == filepath.Dir(folder) {
			return "", false
		}
	}
}

func isOnDisk(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// relative spells a path as all output does: from the working directory, with forward slashes.
func relative(path string) string { return relativeTo(absolute("."), path) }

func relativeTo(folder, path string) string {
	if rest, err := filepath.Rel(folder, absolute(path)); err == nil {
		path = rest
	}
	return filepath.ToSlash(path)
}

// checkoutRoot is the folder from which CI systems expect paths. A checkout may come without git.
func checkoutRoot() string {
	if tree, ok := gitWorkTree("."); ok {
		return tree
	}
	for _, variable := range []string{"GITHUB_WORKSPACE", "CI_PROJECT_DIR"} {
		if folder := os.Getenv(variable); folder != "" && safefile.Within(folder, absolute(".")) {
			return folder
		}
	}
	return absolute(".")
}
