// Package edit changes a repository's files, for --write and --fix alike. An edit is kept only if
// every release that reads the file, selected or not, renders as intended with it.
package edit

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/gitdiff"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// Editor holds the edits of one run until they are printed or written.
type Editor struct {
	runner *run.Runner
	// originals are the files as they were first read, by their real paths.
	originals map[string]original
	// edited are the edits that are proven.
	edited draft
	// reached holds the real paths of all that a file or folder leads to.
	reached map[string][]string
	// writeTo is the file of --write-to. addedLayer is the same, if the release does not read it yet.
	writeTo, addedLayer string
	// held says, a sentence each, which keys stay as they are for the sake of another release.
	held []string
}

// draft is the content of edited files, by their real paths.
type draft map[string][]byte

type original struct {
	// path is as the user knows it, and repository is the folder that it may not leave, if any.
	path, repository string
	// data is nil for a file that is yet to be made.
	data []byte
}

// New returns an editor with no edits.
func New(runner *run.Runner) *Editor {
	return &Editor{runner: runner, originals: map[string]original{}, edited: draft{}, reached: map[string][]string{}}
}

// open returns a file of a release as a draft has it, or says why it may not be edited.
func (e *Editor) open(path string, release estate.Release, from draft) ([]byte, error) {
	if estate.IsPipe(path) {
		return nil, fmt.Errorf("%s is not a file", path)
	}
	real := workdir.Real(path)
	if _, known := e.originals[real]; !known {
		repository := e.confine(path, release)
		data, err := safefile.ReadForEdit(path, repository)
		if err != nil {
			return nil, err
		}
		e.originals[real] = original{workdir.Relative(path), repository, data}
	}
	if data, edited := from[real]; edited {
		return data, nil
	}
	return e.originals[real].data, nil
}

// confine is the folder that an edit may not leave. Only a file on the command line may lie elsewhere.
func (e *Editor) confine(path string, release estate.Release) string {
	named := append(slices.Clone(e.runner.Query().Render.ValuesFiles), e.writeTo)
	switch {
	case slices.ContainsFunc(named, func(file string) bool { return file != "" && workdir.Absolute(file) == workdir.Absolute(path) }):
		return cmp.Or(safefile.Confine(path, release.Render.Repository), safefile.Confine(path, e.runner.Repository))
	case workdir.Holds(e.runner.Repository, path):
		return e.runner.Repository
	}
	return cmp.Or(release.Render.Repository, e.runner.Repository)
}

// changes lists the edits that change anything, in the order of their paths.
func (e *Editor) changes() (changes []safefile.Change) {
	for _, real := range slices.Sorted(maps.Keys(e.edited)) {
		if file := e.originals[real]; !bytes.Equal(file.data, e.edited[real]) {
			changes = append(changes, safefile.Change{Path: file.path, Repository: file.repository, Before: file.data, After: e.edited[real]})
		}
	}
	return changes
}

// Files names the files that the edits change.
func (e *Editor) Files() (paths []string) {
	for _, change := range e.changes() {
		paths = append(paths, change.Path)
	}
	return paths
}

// Held says which changes were left out for the sake of another release.
func (e *Editor) Held() []string { return e.held }

// Target names what an edit would have gone to, for a message that there is none.
func (e *Editor) Target() string {
	if releases := e.runner.Releases; len(releases) == 1 {
		return cmp.Or(e.writeTo, releases[0].LastValuesFile(), releases[0].ChartValues(), releases[0].Chart.Name)
	}
	return "any file"
}

// Write makes all of the edits, or none.
func (e *Editor) Write() error { return safefile.WriteAll(e.changes()) }

// Diff returns the edits as a patch for `git apply`.
func (e *Editor) Diff() (string, error) {
	changes := e.changes()
	if len(changes) == 0 {
		return "", nil
	}
	readers, err := e.readers(draft{}, e.edited)
	if err != nil {
		return "", err
	}
	root := e.diffRoot(changes)
	patches := make([]job.DiffResult, len(changes))
	err = e.runner.Each("compared", len(changes), func(i int) (err error) {
		real := workdir.Real(changes[i].Path)
		input := job.DiffInput{File: gitdiff.File{Path: workdir.RelativeTo(root, real), Before: changes[i].Before, After: changes[i].After}}
		for _, reader := range readers {
			if reader.after.Skipped == "" && slices.Contains(reader.files, real) {
				input.Readers = append(input.Readers, reader.after)
			}
		}
		patches[i], err = run.Do(e.runner, job.Diff, e.runner.Releases[0], input)
		return err
	})
	var diff string
	for i, patch := range patches {
		if diff += patch.Patch; !patch.Exact && err == nil {
			e.runner.Noticef("the diff of %s hides a Secret's value next to the edit; have it written in place, or try `git apply --unidiff-zero`", changes[i].Path)
		}
	}
	return diff, err
}

// diffRoot is where the diff's paths start, since `git apply` follows no symlink and takes no "..".
func (e *Editor) diffRoot(changes []safefile.Change) string {
	root := workdir.Real(".")
	for _, change := range changes {
		if real := workdir.Real(change.Path); !workdir.Holds(root, real) {
			tree, _ := workdir.GitRoot(filepath.Dir(real))
			root = cmp.Or(tree, filepath.Dir(real))
		}
	}
	if root != workdir.Real(".") {
		e.runner.Noticef("the diff's path starts at %s: apply it there", workdir.Relative(root))
	}
	return root
}
