package gitbase

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

// maxReach ends the search through links that lead to ever longer names, such as a -> a/b.
const maxReach = 2000

// reachedFrom lists the names that a file or folder under root refers to directly: the targets of
// its links and its file:// dependencies. What cannot be read is left for the render to report.
func reachedFrom(root, name string) []string {
	parts := strings.Split(name, "/")
	for i := 1; i < len(parts); i++ {
		if target, ok := linkTarget(root, path.Join(parts[:i]...)); ok {
			return []string{path.Join(target, path.Join(parts[i:]...))}
		}
	}
	var reached []string
	_ = filepath.WalkDir(filepath.Join(root, name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		name, _ := nameUnder(root, file)
		switch {
		case entry.IsDir() && entry.Name() == ".git":
			return filepath.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			if target, ok := linkTarget(root, name); ok {
				reached = append(reached, target)
			}
		case entry.Name() == "Chart.yaml":
			for _, dependency := range dependencies(root, path.Dir(name)) {
				if folder, ok := dependency.folder(path.Dir(name)); ok {
					reached = append(reached, folder)
				}
			}
		}
		return nil
	})
	return reached
}

// linkTarget gives the name that a link points to, if name is a link that stays under root.
func linkTarget(root, name string) (string, bool) {
	target, err := os.Readlink(filepath.Join(root, name))
	if err != nil {
		return "", false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(root, path.Dir(name), target)
	}
	return nameUnder(root, target)
}

type dependency struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Repository string `json:"repository"`
}

// folder gives the name of a file:// dependency's folder.
func (d dependency) folder(chart string) (string, bool) {
	rel, ok := strings.CutPrefix(d.Repository, "file://")
	name := path.Join(chart, rel)
	return name, ok && !path.IsAbs(rel) && filepath.IsLocal(name)
}

// dependencies reads what a chart declares, in Chart.yaml or in the older requirements.yaml.
func dependencies(root, chart string) []dependency {
	return append(readDependencies(root, chart+"/Chart.yaml"), readDependencies(root, chart+"/requirements.yaml")...)
}

func readDependencies(root, name string) []dependency {
	const maxSize = 1 << 20
	tree, err := os.OpenRoot(root)
	if err != nil {
		return nil
	}
	defer tree.Close()
	if info, err := tree.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	var file struct {
		Dependencies []dependency `json:"dependencies"`
	}
	if data, err := tree.ReadFile(name); err != nil || yaml.Unmarshal(data, &file) != nil {
		return nil
	}
	return file.Dependencies
}

// Reached lists a file or chart folder, and all that it reaches through symbolic links and file://
// dependencies inside the repository at root. All paths are absolute.
func Reached(root, start string) []string {
	name, inside := nameUnder(root, start)
	if !inside {
		return []string{start}
	}
	var paths []string
	for name := range reach(root, []string{name}) {
		paths = append(paths, filepath.Join(root, name))
	}
	return paths
}

// reach yields names, and then all that they reach, each once.
func reach(root string, queue []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for seen := map[string]bool{}; len(queue) > 0 && len(seen) <= maxReach; queue = queue[1:] {
			if name := queue[0]; !seen[name] {
				seen[name] = true
				if !yield(name) {
					return
				}
				queue = append(queue, reachedFrom(root, name)...)
			}
		}
	}
}
