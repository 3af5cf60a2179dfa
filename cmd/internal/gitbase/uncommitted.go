package gitbase

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

// copyUncommitted copies the ignored files and submodules below the work tree's name current to the base's name old.
func (b *Base) copyUncommitted(ctx context.Context, old, current string) error {
	isNew := !exists(filepath.Join(b.Root, old)) && b.touches(current)
	if isNew {
		return nil
	}
	names, err := b.uncommitted(ctx, current)
	if err != nil || len(names) == 0 {
		return err
	}
	// Through these, no link can lead a read or a write out of its tree.
	work, err := os.OpenRoot(b.work.dir)
	if err != nil {
		return err
	}
	defer work.Close()
	base, err := os.OpenRoot(b.Root)
	if err != nil {
		return err
	}
	defer base.Close()

	for _, name := range names {
		rel, _ := nameUnder(current, name)
		target := path.Join(old, rel)
		if _, err := base.Lstat(target); err == nil {
			continue
		}
		if info, err := work.Stat(name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if chart, _, ok := archiveOf(name); ok && exists(filepath.Join(b.work.dir, chart, "Chart.yaml")) {
			handled, err := b.copyDependency(base, name, target)
			if err != nil {
				return err
			} else if handled {
				continue
			}
		}
		b.noteMovedSubmodule(name, target)
		file, err := work.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(create(base, target, file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// noteMovedSubmodule records the submodule that holds name as a stand-in, if the change moved it.
func (b *Base) noteMovedSubmodule(name, target string) {
	for _, changed := range b.changed {
		if rest, ok := strings.CutPrefix(name, changed+"/"); ok {
			if folder := filepath.Join(b.Root, strings.TrimSuffix(target, rest)); !slices.Contains(b.StandIns, folder) {
				b.StandIns = append(b.StandIns, folder)
			}
		}
	}
}

// uncommitted lists the files at or below name that no commit of this repository holds.
func (b *Base) uncommitted(ctx context.Context, name string) ([]string, error) {
	names, err := b.work.fields(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "-z", "--", name)
	if err != nil || !exists(filepath.Join(b.work.dir, ".gitmodules")) {
		return names, err
	}
	own, err := b.work.fields(ctx, "ls-files", "-z", "--", name)
	if err != nil {
		return nil, err
	}
	all, err := b.work.fields(ctx, "ls-files", "--recurse-submodules", "-z", "--", name)
	return append(names, slices.DeleteFunc(all, func(file string) bool {
		_, isOwn := slices.BinarySearch(own, file)
		return isOwn
	})...), err
}

var archiveName = lazy.Regexp(`^(?:(.*)/)?charts/([^/]+?)-v?\d+\.\d+\.\d+[^/]*\.tgz$`)

// archiveOf splits the name of an archive that `helm dependency build` wrote.
func archiveOf(name string) (chart, dependency string, ok bool) {
	match := archiveName().FindStringSubmatch(name)
	if match == nil {
		return "", "", false
	}
	return path.Clean(match[1]), match[2], true
}

// copyDependency handles an archive that would not do for the base as it is: one for a dependency
// that the change added, or one that was built from a folder of this repository.
func (b *Base) copyDependency(base *os.Root, name, target string) (handled bool, err error) {
	chart, subchart, _ := archiveOf(name)
	oldChart, _, _ := archiveOf(target)
	now, isDeclared := findDependency(dependencies(b.work.dir, chart), subchart)
	before, wasDeclared := findDependency(dependencies(b.Root, oldChart), subchart)
	if !wasDeclared {
		return isDeclared, nil
	}
	if folder, ok := before.folder(oldChart); ok && exists(filepath.Join(b.Root, folder, "Chart.yaml")) {
		archive, err := pack(base.FS(), folder, subchart)
		if err != nil {
			return false, err
		}
		return true, create(base, target, archive)
	}
	lockedNow, _ := findDependency(readDependencies(b.work.dir, chart+"/Chart.lock"), subchart)
	lockedBefore, _ := findDependency(readDependencies(b.Root, oldChart+"/Chart.lock"), subchart)
	if now != before || lockedNow != lockedBefore {
		b.StandIns = append(b.StandIns, filepath.Join(b.Root, target))
	}
	return false, nil
}

func findDependency(dependencies []dependency, name string) (dependency, bool) {
	i := slices.IndexFunc(dependencies, func(d dependency) bool { return d.Name == name })
	if i < 0 {
		return dependency{}, false
	}
	return dependencies[i], true
}

const maxPacked = 20000

// pack makes a chart archive of a folder, so that the base's findings have the same paths as the work tree's.
func pack(tree fs.FS, folder, chart string) (io.Reader, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	files := 0
	var add fs.WalkDirFunc
	add = func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if files++; files > maxPacked {
			return fmt.Errorf("%s holds more than %d files, or links that form a loop", folder, maxPacked)
		}
		if info, err := fs.Stat(tree, name); err != nil {
			return nil // a link that is broken or leaves the repository
		} else if info.IsDir() {
			return fs.WalkDir(tree, name, add)
		}
		data, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		header := &tar.Header{Name: chart + "/" + strings.TrimPrefix(name, folder+"/"), Mode: 0o644, Size: int64(len(data))}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err = archive.Write(data)
		return err
	}
	err := fs.WalkDir(tree, folder, add)
	return &packed, errors.Join(err, archive.Close(), zipped.Close())
}

func create(tree *os.Root, name string, content io.Reader) error {
	if err := tree.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := tree.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
