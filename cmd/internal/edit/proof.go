package edit

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/gitbase"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// reader is a release that reads an edited file.
type reader struct {
	before, after job.Subject
	// files are the real paths of the files that it reads, and that differ between the two.
	files []string
	// Comparison is empty until compare has run, and stays so for a release that is skipped.
	job.Comparison
}

// readers finds the releases that read any file in which two drafts differ.
func (e *Editor) readers(before, after draft) ([]*reader, error) {
	var changed []string
	for _, real := range slices.Sorted(maps.Keys(after)) {
		if was, edited := before[real]; !edited || !bytes.Equal(was, after[real]) {
			changed = append(changed, real)
		}
	}
	olds, err := e.everything(before)
	if err != nil {
		return nil, err
	}
	news, err := e.everything(after)
	if err != nil {
		return nil, err
	}
	byKey := map[string]estate.Release{}
	for _, release := range news {
		byKey[release.Key] = release
	}
	var readers []*reader
	for _, old := range olds {
		edited, found := byKey[old.Key]
		if delete(byKey, old.Key); !found {
			edited, edited.Broken = old, "the edit removes its declaration"
		}
		if e.addedLayer != "" && old.Selected {
			edited.Render.Layers = append(slices.Clip(edited.Render.Layers), render.ValuesLayer{File: e.addedLayer})
		}
		files := e.readAmong(edited, changed)
		if len(files) == 0 {
			continue
		}
		subjects, err := e.runner.Subjects([]estate.Release{e.withDraft(old, before), e.withDraft(edited, after)})
		if err != nil {
			return nil, err
		}
		readers = append(readers, &reader{before: subjects[0], after: subjects[1], files: files})
	}
	for _, added := range byKey {
		return nil, fmt.Errorf("the edit would declare the new release %s, so nothing is changed", added)
	}
	return readers, nil
}

// everything finds all the releases of the repository as a draft declares them.
func (e *Editor) everything(d draft) ([]estate.Release, error) {
	all, err := e.runner.WithNeighbours(nil)
	if err != nil || len(d) == 0 {
		return all, err
	}
	files := estate.Files{}
	for real, data := range d {
		files[workdir.Relative(real)], files[e.originals[real].path] = data, data
	}
	for _, release := range all {
		for _, input := range release.Inputs() {
			if data, edited := d[e.reach(input)[0]]; edited {
				files[input] = data
			}
		}
	}
	return e.runner.WithNeighbours(files)
}

// withDraft gives a release the edited files that it reads, under each name that it may know them by.
func (e *Editor) withDraft(release estate.Release, d draft) estate.Release {
	files := estate.Files{}
	for _, real := range e.readAmong(release, slices.Collect(maps.Keys(d))) {
		files[real], files[workdir.Relative(real)], files[e.originals[real].path] = d[real], d[real], d[real]
	}
	for _, input := range release.ValuesInputs() {
		if data, edited := d[e.reach(input)[0]]; edited {
			files[input] = data
		}
	}
	if values := release.ChartValues(); values != "" && !workdir.Exists(values) && files[values] != nil {
		release.Render.Layers = slices.Concat([]render.ValuesLayer{{File: values}}, release.Render.Layers) // the chart has none yet
		release.Required = nil
	}
	return release.WithFiles(files)
}

// readAmong keeps the real paths that a release reads.
func (e *Editor) readAmong(release estate.Release, files []string) (read []string) {
	var places []string
	for _, input := range release.Inputs() {
		places = append(places, e.reach(input)...)
	}
	for _, file := range files {
		if slices.ContainsFunc(places, func(place string) bool { return isAtOrBelow(file, place) }) {
			read = append(read, file)
		}
	}
	return read
}

// isAtOrBelow compares real paths. It runs for each pair of file and release, where filepath.Rel would be slow.
func isAtOrBelow(file, place string) bool {
	rest, found := strings.CutPrefix(file, place)
	return found && (rest == "" || rest[0] == filepath.Separator)
}

// reach lists the real path of a file or folder, and then those that its links and file:// dependencies lead to.
func (e *Editor) reach(input string) []string {
	if e.reached[input] == nil {
		e.reached[input] = gitbase.Reached(workdir.Real(e.runner.Repository), workdir.Real(input))
	}
	return e.reached[input]
}

// compare renders each reader before and after the edit. wanted gives the patch that a reader asked for, and the keys that the edit sets.
func (e *Editor) compare(readers []*reader, wanted func(*reader) (map[string]any, []render.Path)) error {
	return e.runner.Each("proved in", len(readers), func(i int) (err error) {
		r := readers[i]
		if r.before.Skipped != "" {
			return nil
		}
		if r.after.Skipped != "" {
			r.After.Failure = r.after.Skipped
			return nil
		}
		input := job.CompareInput{Before: r.before, After: r.after, Rules: e.runner.Rules, IsResize: wanted != nil}
		if wanted != nil {
			input.Wanted, input.Keys = wanted(r)
		}
		r.Comparison, err = run.Do(e.runner, job.Compare, r.before.Release, input)
		if errors.As(err, new(*run.RefusedError)) || errors.As(err, new(*worker.SkippedError)) {
			r.After.Failure, err = err.Error(), nil
		}
		return err
	})
}

// unproven says why nothing is known of what the edit does to a reader, if that is so.
func (r *reader) unproven() string {
	switch {
	case r.before.Skipped != "" && len(r.before.MayRead) > 0:
		return fmt.Sprintf("%s may read it too, and cannot be checked: %s", r.before, r.before.Skipped)
	case r.before.Skipped != "":
		return fmt.Sprintf("%s reads it too, and cannot be checked: %s", r.before, r.before.Skipped)
	case r.Before.Failure != "" && r.After.Failure != "":
		return fmt.Sprintf("%s reads it too, and does not render: %s", r.before, r.Before.Failure)
	}
	return ""
}

// newError finds an error that lint shows only after the edit.
func (r *reader) newError() (rules.Finding, bool) {
	// A sum is blamed on its largest part, and a Job's name may hold a hash, so objects do not count.
	type kind struct{ rule, container string }
	known := map[kind]int{}
	for _, f := range r.Before.Findings {
		if f.Severity == rules.Error {
			known[kind{f.Rule, f.Container}]++
		}
	}
	for _, f := range r.After.Findings {
		if f.Severity == rules.Error {
			if known[kind{f.Rule, f.Container}]--; known[kind{f.Rule, f.Container}] < 0 {
				return f, true
			}
		}
	}
	return rules.Finding{}, false
}
