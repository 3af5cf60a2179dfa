package helmfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render/lazy"
)

// The names, for --values-source, of what helmfile takes from its caller.
const (
	variablesSource = "variables"
	stateSource     = "state"
)

// unknown is something that a helmfile needs and the repository does not hold.
type unknown struct {
	what string
	// source is its name for --values-source, if a file can stand in for it.
	source string
	// isProgram is true for a program's output, which may be any YAML: no placeholder can stand for it.
	isProgram bool
}

func (u unknown) Error() string {
	if u.source == "" {
		return "needs " + u.what
	}
	return "needs " + u.what + "; " + declared.SupplyHint(u.source)
}

func unknownVariable(name string) unknown {
	return unknown{what: "the environment variable " + name, source: variablesSource}
}

// placeholderFor gives the placeholder for something unknown.
func (e *evaluation) placeholderFor(u unknown) string {
	if !slices.Contains(e.unknowns, u) {
		e.unknowns = append(e.unknowns, u)
	}
	return fmt.Sprintf("%s-%dx", declared.PlaceholderText, slices.Index(e.unknowns, u))
}

var placeholderPattern = lazy.Regexp(declared.PlaceholderText + `(?:-(\d+)x)?`)

// unknownsIn lists what the placeholders in a text stand for.
func (e *evaluation) unknownsIn(text string) (found []unknown) {
	for _, match := range placeholderPattern().FindAllStringSubmatch(text, -1) {
		if index, err := strconv.Atoi(match[1]); err == nil && index < len(e.unknowns) {
			found = append(found, e.unknowns[index])
		}
	}
	return found
}

// requireKnown fails if a text holds a placeholder. It is for texts such as paths and names, which must be exact.
func (e *evaluation) requireKnown(what, text string) error {
	if found := e.unknownsIn(text); len(found) > 0 {
		return fmt.Errorf("%s %w", what, found[0])
	}
	return nil
}

// inRepository resolves a path of a helmfile, unless it is a URL or leads outside by its text.
func (e *evaluation) inRepository(folder, name string) (string, *unknown) {
	if strings.Contains(name, "://") || strings.Contains(name, "::") {
		name = declared.WithoutUser(name)
		return "", &unknown{what: name + ", which is remote and is not fetched", source: name}
	}
	full := name
	if !path.IsAbs(name) {
		full = path.Join(folder, name)
	}
	// A path from the machine's root means the machine that deploys, even if this checkout lies there.
	if fromRoot := e.repo.FromRoot(full); path.IsAbs(name) || !filepath.IsLocal(fromRoot) {
		return "", &unknown{what: full + ", which is outside the repository", source: path.Clean(full)}
	}
	return full, nil
}

// find reads a file that a helmfile names, or the one that the user supplies for it.
func (e *evaluation) find(folder, name string) (declared.File, *unknown) {
	full, outside := e.inRepository(folder, name)
	if outside != nil {
		file, ok := e.repo.Supplied(e.environment, outside.source)
		if !ok {
			return file, outside
		}
		e.reads[file.Path], e.isSupplied[file.Path] = true, true
		return file, nil
	}
	e.reads[full] = true
	file := e.repo.File(e.repo.Resolve(full))
	if errors.Is(file.Err, fs.ErrNotExist) {
		if supplied, ok := e.repo.Supplied(e.environment, full, e.repo.FromRoot(full)); ok {
			file, e.isSupplied[supplied.Path] = supplied, true
		}
	}
	e.reads[file.Path] = true
	return file, nil
}

// findAll is find for a name that may be a pattern. It gives no file that does not exist.
func (e *evaluation) findAll(folder, name string) (files []declared.File, outside *unknown) {
	names := []string{name}
	if full, outside := e.inRepository(folder, name); outside == nil && strings.ContainsAny(name, "*?[") {
		folder, names = ".", e.glob(full)
		e.reads[path.Dir(full[:strings.IndexAny(full, "*?[")+1])] = true // a match may come or go
	}
	for _, name := range names {
		file, outside := e.find(folder, name)
		if outside != nil {
			return nil, outside
		}
		if !errors.Is(file.Err, fs.ErrNotExist) {
			files = append(files, file)
		}
	}
	return files, nil
}

// glob lists the matches of a pattern that lie in the repository.
func (e *evaluation) glob(pattern string) (names []string) {
	matches, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	for _, match := range matches {
		if match = filepath.ToSlash(match); e.repo.Exists(path.Dir(match)) {
			names = append(names, match)
		}
	}
	return names
}

// supplied reads a map that the user gives under a name of its own. It is nil if there is none.
func (e *evaluation) supplied(name string) (map[string]any, error) {
	file, ok := e.repo.Supplied(e.environment, name)
	if !ok || file.Err != nil {
		return nil, file.Err
	}
	e.reads[file.Path] = true
	values, err := e.parseMap(file.Path, file.Source.Text)
	if values == nil {
		values = map[string]any{}
	}
	return values, err
}

// secretReference is what helmfile has the program vals look up.
var secretReference = lazy.Regexp(`(?:secret)?ref\+[a-z0-9]+://[^\s"'+]*\+?`)

// maskReferences puts placeholders in place of references to a secret store.
func (e *evaluation) maskReferences(text string) string {
	if !strings.Contains(text, "ref+") {
		return text
	}
	return secretReference().ReplaceAllStringFunc(text, func(reference string) string {
		scheme, _, _ := strings.Cut(reference, ":")
		return e.placeholderFor(unknown{what: "a value from " + scheme})
	})
}
