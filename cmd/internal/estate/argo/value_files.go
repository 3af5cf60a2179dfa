package argo

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// valuesFile is a file that a source names.
type valuesFile struct {
	path string
	// inChart is true for a file of a chart from elsewhere, and outside for one at a URL or in another repository.
	inChart, outside bool
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

func (s *sourceReader) addValueFiles(settings helmSettings) error {
	var named []valuesFile
	var faults []error
	for _, written := range settings.ValueFiles {
		file, err := s.resolve(written)
		if err != nil {
			faults = append(faults, err)
			continue
		}
		named = append(named, file)
		if !file.inChart && !file.outside && !isGlob(file.path) {
			s.release.Reads = append(s.release.Reads, file.path)
		}
	}
	var files []valuesFile
	for _, file := range named {
		if file.inChart || file.outside || !isGlob(file.path) {
			files = append(files, file)
			continue
		}
		matches := s.glob(file.path)
		if len(matches) == 0 && !settings.IgnoreMissingValueFiles {
			faults = append(faults, fmt.Errorf("no values file matches %s", file.path))
		}
		for _, match := range matches {
			// A file that is also named outright keeps that place.
			if file := (valuesFile{path: match}); !slices.Contains(named, file) && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	// A fault in one file does not end the loop, so that an edit of another still knows of this release.
	for _, file := range files {
		switch err := s.addValueFile(file); {
		case err == nil:
		case !errors.Is(err, fs.ErrNotExist):
			faults = append(faults, notCheckable(err.Error()))
		case settings.IgnoreMissingValueFiles:
		case slices.ContainsFunc(s.app.sources(), func(o source) bool { return o.Chart == "" && !o.followsCheckout() }):
			faults = append(faults, notCheckable(fmt.Sprintf("its values file %s is not in this checkout, and it deploys another revision", file.path)))
		default:
			faults = append(faults, fmt.Errorf("its values file %s does not exist", file.path))
		}
	}
	return cmp.Or(faults...)
}

func (s *sourceReader) addValueFile(file valuesFile) error {
	layers := &s.release.Render.Layers
	if file.outside {
		supplied, ok := s.repo.Supplied(s.release.Environment, file.path)
		if !ok {
			s.release.AddPlaceholder(declared.Placeholder{Source: file.path, Whole: true})
		} else if supplied.Err == nil {
			*layers = append(*layers, render.ValuesLayer{File: supplied.Path, Values: supplied.Source.Text + "\n", ReadOnly: true})
		}
		return supplied.Err
	}
	if file.inChart {
		data, name, err := s.readFromChart(file.path)
		if len(data) > 0 {
			*layers = append(*layers, render.ValuesLayer{File: name, Values: render.NewSource(name, data).Text, ReadOnly: true})
		}
		return err
	}
	if _, err := s.repo.Read(file.path); err != nil {
		return err
	}
	*layers = append(*layers, render.ValuesLayer{File: s.repo.Resolve(file.path)})
	return nil
}

// readFromChart reads a file of a chart from elsewhere. It gives nothing while the chart is not at hand.
func (s *sourceReader) readFromChart(name string) (data []byte, shownAs string, err error) {
	chart, ok := s.repo.Locate(s.release.Chart)
	s.repo.Want(s.release.Chart)
	if !ok {
		return nil, "", nil
	}
	data, err = s.repo.ChartFile(chart, name)
	return data, cmp.Or(chart.ShownAs, chart.Path) + "/" + name, err
}

// resolve finds a file from the chart's folder, from the repository's root, or from another source's root.
func (s *sourceReader) resolve(written string) (valuesFile, error) {
	if scheme, rest, ok := strings.Cut(written, "://"); ok {
		if !strings.HasPrefix(scheme, "secrets") {
			// Its name has no credentials.
			rest, _, _ = strings.Cut(rest, "?")
			return valuesFile{path: rest[strings.LastIndex(rest, "@")+1:], outside: true}, nil
		}
		// The helm-secrets plugin: a key's path may come before the file's.
		written = rest[strings.LastIndex(rest, "?")+1:]
	}
	first, rest, _ := strings.Cut(written, "/")
	for _, other := range s.app.Spec.Sources {
		if other.Ref == "" || first != "$"+other.Ref {
			continue
		}
		rest = s.expand(rest)
		if !s.repo.Holds(other.RepoURL, ".") {
			return valuesFile{path: path.Join(declared.RepositoryName(other.RepoURL), rest), outside: true}, nil
		}
		return valuesFile{path: s.repo.Path(rest)}, nil
	}
	if strings.HasPrefix(first, "$") && s.expand(first) == "" {
		return valuesFile{}, fmt.Errorf("its values file %s names no source's ref", written)
	}
	name, chart := s.expand(written), s.release.Chart
	located, isLocated := s.repo.Locate(chart)
	switch {
	case chart.Path != "" && path.IsAbs(name):
		return valuesFile{path: s.repo.Path(name)}, nil
	case isLocated && located.Repository == s.repo.Root && !path.IsAbs(name):
		return valuesFile{path: s.repo.Path(path.Join(s.repo.FromRoot(located.Path), name))}, nil
	case chart.Git && path.IsAbs(name):
		name = strings.Repeat("../", len(strings.FieldsFunc(path.Clean("/"+chart.Name), func(r rune) bool { return r == '/' }))) + name
	}
	return valuesFile{path: path.Clean(name), inChart: true}, nil
}

// glob lists the repository's files that match, in lexical order.
func (s *sourceReader) glob(pattern string) (matches []string) {
	folder, _ := doublestar.SplitPattern(pattern)
	s.release.Reads = append(s.release.Reads, folder)
	for _, name := range s.repo.FilesIn(folder) {
		if ok, _ := doublestar.Match(pattern, name); ok {
			matches = append(matches, name)
		}
	}
	return matches
}
