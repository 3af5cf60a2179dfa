// Package chartfiles reads the files of a chart as Helm's loader does, but within limits that hold
// across nested archives, and without following symlinks out of the repository.
package chartfiles

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/chartfit/chartfit/render/internal/memo"
)

// Folder is one chart's own files, and its subcharts.
type Folder struct {
	// Path names the folder for users. Inside an archive it continues below the archive's name.
	Path      string
	Packaged  bool
	Files     []*loader.BufferedFile
	Subcharts []*Folder
}

// Refusal is a file that cannot be loaded.
type Refusal struct {
	Path  string
	Cause string
}

// Reader reads one chart.
type Reader struct {
	// Repository is the folder that symlinks may not leave.
	Repository string
	// Contents stands in for the disk, by path.
	Contents   map[string][]byte
	MaxBytes   int64
	MaxNesting int
	// MetadataOnly leaves out all but the files that name a chart and its dependencies.
	MetadataOnly bool

	bytes int64
}

// Read reads a chart folder or archive that lies below depth other charts. The size limit holds for all reads together.
func (r *Reader) Read(name string, isDir bool, depth int) (*Folder, *Refusal) {
	if !isDir {
		data, err := r.readFile(name)
		if err != nil {
			return nil, err
		}
		return r.unpack(name, data, depth)
	}
	rules := ignore.Empty()
	ignoreFile := filepath.Join(name, ignore.HelmIgnore)
	if _, err := os.Stat(ignoreFile); err == nil {
		data, readErr := r.readFile(ignoreFile)
		if readErr != nil {
			return nil, readErr
		}
		if rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return nil, &Refusal{ignoreFile, err.Error()}
		}
	}
	rules.AddDefaults()
	var files []*loader.BufferedFile
	if err := r.walk(name, "", rules, nil, &files); err != nil {
		return nil, err
	}
	return r.group(&Folder{Path: name}, files, depth)
}

func (r *Reader) walk(top, below string, rules *ignore.Rules, parents []fs.FileInfo, files *[]*loader.BufferedFile) *Refusal {
	entries, err := os.ReadDir(filepath.Join(top, below))
	if err != nil {
		return failed(filepath.Join(top, below), err)
	}
	for _, entry := range entries {
		name := path.Join(below, entry.Name())
		full := filepath.Join(top, name)
		info, err := os.Stat(full)
		if err != nil {
			return failed(full, err)
		}
		if rules.Ignore(name, info) || r.MetadataOnly && !info.IsDir() && !isMetadata(name) {
			continue
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			if err := r.contain(full); err != nil {
				return err
			}
		}
		if !info.IsDir() {
			data, err := r.readRegular(full, info)
			if err != nil {
				return err
			}
			*files = append(*files, &loader.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\uFEFF"))})
			continue
		}
		if slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, info) }) {
			return &Refusal{full, "is a symlink back to a folder that holds it"}
		}
		if err := r.count(full, 0); err != nil {
			return err
		}
		if err := r.walk(top, name, rules, append(parents, info), files); err != nil {
			return err
		}
	}
	return nil
}

func isMetadata(name string) bool {
	return path.Ext(name) == ".tgz" || slices.Contains([]string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock"}, path.Base(name))
}

func failed(name string, err error) *Refusal {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Refusal{name, "cannot be read: " + err.Error()}
}

// Contains reports whether a file, with symlinks resolved, lies in a folder.
func Contains(folder, name string) bool {
	resolve := func(name string) string {
		name, _ = filepath.Abs(name)
		resolved, _ := filepath.EvalSymlinks(name)
		return resolved
	}
	relative, err := filepath.Rel(resolve(folder), resolve(name))
	return err == nil && filepath.IsLocal(relative)
}

func (r *Reader) contain(name string) *Refusal {
	if !Contains(r.Repository, name) {
		return &Refusal{name, "is a symlink that leads outside the repository, and is not followed"}
	}
	return nil
}

func (r *Reader) readFile(name string) ([]byte, *Refusal) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, failed(name, err)
	}
	if err := r.contain(name); err != nil {
		return nil, err
	}
	return r.readRegular(name, info)
}

func (r *Reader) readRegular(name string, info fs.FileInfo) ([]byte, *Refusal) {
	if data, ok := r.Contents[filepath.ToSlash(name)]; ok {
		return data, nil
	}
	if len(r.Contents) > 0 { // the file may be reached through a link
		full, _ := filepath.Abs(name)
		if resolved, _ := filepath.EvalSymlinks(full); r.Contents[resolved] != nil {
			return r.Contents[resolved], nil
		}
	}
	if !info.Mode().IsRegular() {
		return nil, &Refusal{name, "is not a regular file"}
	}
	if err := r.count(name, info.Size()); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, failed(name, err)
	}
	return data, nil
}

func (r *Reader) count(name string, size int64) *Refusal {
	const header = 512 // as in a tar file, so that empty files are not free
	if r.bytes += size + header; r.bytes > r.MaxBytes {
		return &Refusal{name, fmt.Sprintf("takes the chart past the unpacked size limit of %.4g MiB", float64(r.MaxBytes)/(1<<20))}
	}
	return nil
}

var archives = memo.Cache[[sha256.Size]byte, []*loader.BufferedFile]{Bytes: 8 << 20}

func (r *Reader) unpack(name string, archive []byte, depth int) (*Folder, *Refusal) {
	key := sha256.Sum256(archive)
	files, known := archives.Get(key)
	if !known {
		var err error
		if files, err = loader.LoadArchiveFiles(bytes.NewReader(archive)); err != nil {
			return nil, &Refusal{name, "is not a chart archive that Helm can load: " + err.Error()}
		}
	}
	before := r.bytes
	for _, file := range files {
		if err := r.count(name, int64(len(file.Data))); err != nil {
			return nil, err
		}
	}
	if !known {
		archives.Put(key, files, int(r.bytes-before))
	}
	if r.MetadataOnly {
		files = slices.DeleteFunc(slices.Clone(files), func(file *loader.BufferedFile) bool { return !isMetadata(file.Name) })
	}
	return r.group(&Folder{Path: name, Packaged: true}, files, depth)
}

// group sorts files into the folder and its subcharts.
func (r *Reader) group(folder *Folder, files []*loader.BufferedFile, depth int) (*Folder, *Refusal) {
	if depth > r.MaxNesting {
		return nil, &Refusal{folder.Path, fmt.Sprintf("lies deeper than the nesting limit of %d subcharts", r.MaxNesting)}
	}
	subcharts := map[string][]*loader.BufferedFile{}
	for _, file := range files {
		if int64(len(file.Data)) > loader.MaxDecompressedFileSize {
			return nil, &Refusal{filepath.Join(folder.Path, file.Name), fmt.Sprintf("is larger than Helm's limit of %d MiB for one file", loader.MaxDecompressedFileSize>>20)}
		}
		rest, isSubchart := strings.CutPrefix(file.Name, "charts/")
		if !isSubchart || path.Ext(rest) == ".prov" {
			folder.Files = append(folder.Files, file)
		} else if name, inner, _ := strings.Cut(rest, "/"); strings.IndexAny(name, "_.") != 0 {
			subcharts[name] = append(subcharts[name], &loader.BufferedFile{Name: inner, Data: file.Data})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(subcharts)) {
		inner, where := subcharts[name], filepath.Join(folder.Path, "charts", name)
		var subchart *Folder
		var err *Refusal
		if path.Ext(name) == ".tgz" {
			subchart, err = r.unpack(where, inner[0].Data, depth+1)
		} else {
			subchart, err = r.group(&Folder{Path: where, Packaged: folder.Packaged}, inner, depth+1)
		}
		if err != nil {
			return nil, err
		}
		folder.Subcharts = append(folder.Subcharts, subchart)
	}
	return folder, nil
}
