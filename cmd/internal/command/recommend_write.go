package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/recommend"
)

const diffFormat = "diff"

// valuesFile is the file that `recommend` edits.
type valuesFile struct {
	// Path is as the user knows it. Real is absolute and free of symlinks.
	Path, Real string
	// repository is the folder that it may not leave, if any.
	repository string
}

// fileToEdit picks the values file, and refuses early one that cannot be written. It is nil if no edit is asked for.
func (s *session) fileToEdit(t target) (*valuesFile, error) {
	if !s.flags.Bool("write") && !s.flags.IsSet("write-to") && s.flags.String("output") != diffFormat {
		return nil, nil
	}
	if s.flags.IsSet("write-to") && s.flags.String("write-to") == "" {
		return nil, errors.New("--write-to needs the name of a file")
	}
	path := cmp.Or(s.flags.String("write-to"), t.lastValuesFile())
	if _, piped := s.piped[path]; piped || path == "-" {
		return nil, fmt.Errorf("cannot edit %s, which is not a file; name one with --write-to", path)
	}
	repository := cmp.Or(safefile.Confine(path, t.Options.Repository), safefile.Confine(path, s.repository))
	if path == "" {
		if isArchive(t.Chart) || t.isRemote() {
			return nil, fmt.Errorf("cannot edit the values inside %s; name a values file of your own with -f or --write-to", t.Name)
		}
		path, repository = filepath.Join(t.Chart, "values.yaml"), t.Options.Repository
	}
	resolved, err := safefile.Resolve(path, repository)
	return &valuesFile{Path: relative(path), Real: resolved, repository: repository}, err
}

// editValues makes the report's patch in the file, or prints it as a diff, or both.
func (s *session) editValues(t target, file valuesFile, report *recommend.Report) error {
	if err := maskedByFlag(report); err != nil {
		return fmt.Errorf("%s is not changed: %w", file.Path, err)
	}
	before, err := os.ReadFile(file.Real)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot read %s: %w", file.Path, withoutPath(err))
	}
	input := editInput{Target: t, File: file, Before: before, Overlay: report.Patch}
	printsDiff := s.flags.String("output") == diffFormat
	if printsDiff {
		input.DiffPath = s.diffPath(file)
	}
	edit := editResult{After: before}
	if len(report.Patch) > 0 {
		if edit, err = runJob(s, editJob, t, input); errors.Is(err, errFindings) {
			return err
		} else if err != nil {
			return fmt.Errorf("%s is not changed: %w", file.Path, err)
		}
	}
	if bytes.Equal(before, edit.After) {
		s.noticef("nothing to change in %s", file.Path)
		return nil
	}
	if _, err := io.WriteString(s.stdout, edit.Diff); err != nil {
		return err
	}
	if s.flags.Bool("write") || !printsDiff {
		if err := safefile.Write(file.Path, edit.After, file.repository); err != nil {
			return err
		}
		s.noticef("wrote %s", file.Path)
	}
	for _, notice := range edit.Notices {
		s.noticef("%s", notice)
	}
	return nil
}

func maskedByFlag(report *recommend.Report) error {
	var edits []*recommend.TemplateEdit
	for _, row := range report.Containers {
		edits = append(edits, row.TemplateEdit)
	}
	for _, row := range report.Autoscalers {
		edits = append(edits, row.TemplateEdit)
	}
	if at := slices.IndexFunc(edits, func(edit *recommend.TemplateEdit) bool { return edit != nil && edit.Flag != "" }); at >= 0 {
		return fmt.Errorf("%s; drop that flag, or pass %s", edits[at].Reason, edits[at].Snippet)
	}
	return nil
}

// diffPath names the file for `git apply`, which follows no symlink and takes no "..".
func (s *session) diffPath(file valuesFile) string {
	here, err := filepath.EvalSymlinks(absolute("."))
	if err == nil && safefile.Within(here, file.Real) {
		return relativeTo(here, file.Real)
	}
	folder, ok := gitWorkTree(filepath.Dir(file.Real))
	if !ok {
		folder = filepath.Dir(file.Real)
	}
	s.noticef("the diff's path starts at %s: apply it there", relative(folder))
	return relativeTo(folder, file.Real)
}
