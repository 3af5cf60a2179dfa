package argo

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

type gitGenerator struct {
	RepoURL         string            `json:"repoURL"`
	Directories     []gitPattern      `json:"directories"`
	Files           []gitPattern      `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]scalar `json:"values"`
}

type gitPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

func (s *set) fromGit(g *gitGenerator, outer map[string]any) (elements []element, err error) {
	if !s.repo.Holds(g.RepoURL, ".") {
		return nil, notCheckable("its git generator reads another repository, " + declared.RepositoryName(g.RepoURL))
	}
	if len(g.Directories) > 0 {
		for _, folder := range s.matching(s.repo.Folders(), g.Directories, matchesFolder) {
			elements = append(elements, s.pathElement(g, folder, ""))
		}
	} else {
		for _, file := range s.matching(s.repo.Files(), g.Files, matchesFile) {
			written, err := s.elementsIn(s.repo.File(s.repo.Path(file)), true)
			if err != nil {
				return nil, err
			}
			for _, e := range written {
				elements = append(elements, e.with(s.pathElement(g, path.Dir(file), path.Base(file))))
			}
		}
	}
	for i, e := range elements {
		values := map[string]any{}
		for name, text := range g.Values {
			if values[name], err = s.templates.expand(string(text), render.MergeValues(e.params, outer)); err != nil {
				return nil, fmt.Errorf("the values of its git generator fail: %w", err)
			}
		}
		if len(values) > 0 {
			elements[i] = e.with(s.computed(map[string]any{"values": values}))
		}
	}
	return elements, nil
}

// computed makes an element of parameters that no file writes.
func (s *set) computed(params map[string]any) element {
	if !s.spec.GoTemplate {
		params = flatten(params)
	}
	return element{params: params, marked: params}
}

// matching lists, from the root, the paths that a pattern includes and none excludes.
func (s *set) matching(paths []string, patterns []gitPattern, matcher func(pattern string) func(string) bool) (found []string) {
	var included, excluded []func(string) bool
	for _, pattern := range patterns {
		if pattern.Exclude {
			excluded = append(excluded, matcher(pattern.Path))
		} else {
			included = append(included, matcher(pattern.Path))
		}
	}
	for _, name := range paths {
		name = s.repo.FromRoot(name)
		matches := func(match func(string) bool) bool { return match(name) }
		if slices.ContainsFunc(included, matches) && !slices.ContainsFunc(excluded, matches) {
			found = append(found, name)
		}
	}
	slices.Sort(found)
	return found
}

func matchesFolder(pattern string) func(string) bool {
	return func(name string) bool {
		matches, _ := path.Match(pattern, name)
		return matches && !strings.Contains("/"+name, "/.") // Argo CD passes over hidden folders
	}
}

// matchesFile matches as `git ls-files` does, where a star also spans folders.
func matchesFile(pattern string) func(string) bool {
	compiled, err := glob.Compile(path.Clean(pattern))
	return func(name string) bool { return err == nil && compiled.Match(name) }
}

// elementsIn reads a file that holds the parameters of one Application, or a list of them.
// An edit may go to it only if it is the repository's own.
func (s *set) elementsIn(file declared.File, isOwn bool) (elements []element, err error) {
	name := file.Path
	switch {
	case file.Source == nil:
		return nil, notCheckable(file.Err.Error())
	case file.Err != nil:
		return nil, file.Err
	case len(file.Documents) == 0:
		return []element{{reads: []string{name}}}, nil
	}
	items, isList := render.NodeValue(file.Documents[0].Top).([]any)
	if !isList {
		items = []any{render.NodeValue(file.Documents[0].Top)}
	}
	for i, item := range items {
		params, ok := item.(map[string]any)
		if !ok && item != nil {
			return nil, fmt.Errorf("%s must hold a map of parameters, or a list of them", name)
		}
		var field render.Path
		if isList {
			field = field.Index(i)
		}
		e := s.computed(params)
		if isOwn {
			e = s.element(params, inFile{s.repo, file.Documents[0], nil}, field)
		}
		e.reads = []string{name}
		elements = append(elements, e)
	}
	return elements, nil
}

// pathElement holds the parameters that describe a folder, or a file in it.
func (s *set) pathElement(g *gitGenerator, folder, file string) element {
	parts := map[string]any{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		parts["filename"], parts["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(folder, "/")
	params := map[string]any{"path": parts}
	if s.spec.GoTemplate {
		parts["path"], parts["segments"] = folder, segments
	} else {
		params = flatten(params)
		params["path"] = folder
		for i, segment := range segments {
			params["path["+strconv.Itoa(i)+"]"] = segment
		}
	}
	if g.PathParamPrefix != "" {
		params = map[string]any{g.PathParamPrefix: params}
	}
	e := s.computed(params)
	if file == "" {
		e.reads = []string{s.repo.Path(folder)}
	}
	return e
}
