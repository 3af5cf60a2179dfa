// Package helmfile finds the releases of a repository's helmfiles. It evaluates their templates itself,
// with functions that run nothing and read only the repository.
package helmfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

const tool = "helmfile"

// The bounds of one outermost helmfile.
const (
	maxDepth       = 32
	maxEvaluations = 5_000 // of a file for an environment
)

type finder struct {
	repo *declared.Repository
	// included holds the files that are another helmfile's base or child.
	included map[string]bool
	// isSupplied holds the files that stand in for others.
	isSupplied  map[string]bool
	nodes       map[*render.Source]map[int][]sourceNode
	helperFiles map[string][]*render.Source
}

// Find returns the releases of every helmfile in each of its environments, and an entry with a reason for what cannot be evaluated.
func Find(repo *declared.Repository) (releases []declared.Release) {
	f := &finder{
		repo: repo, included: map[string]bool{}, isSupplied: map[string]bool{},
		nodes: map[*render.Source]map[int][]sourceNode{}, helperFiles: map[string][]*render.Source{},
	}
	files := f.candidates()
	var roots []*root
	for _, file := range files {
		if !f.included[file.Path] {
			r := &root{finder: f, file: file, others: files}
			roots = append(roots, r)
			r.evaluate()
		}
	}
	// In a cycle every file is another's child, so the first stays.
	roots = slices.DeleteFunc(roots, func(r *root) bool { return f.included[r.file.Path] && !r.isCycle })
	nameAfterFiles(roots)
	for _, r := range roots {
		releases = append(releases, r.releases...)
	}
	return releases
}

// root is a helmfile that no other includes.
type root struct {
	*finder
	file   declared.File
	others []declared.File
	// names are the environments that it and its children define.
	names map[string]bool
	// served says, for each file that was reached, whether helmfile uses it in any of those environments.
	served      map[string]bool
	releases    []declared.Release
	evaluations int
	isCycle     bool
}

// child is a helmfile to evaluate, with what its parent gives it.
type child struct {
	file      declared.File
	values    map[string]any
	selectors []string
	parent    *evaluation
	chain     []string
}

func (r *root) evaluate() {
	r.names, r.served = map[string]bool{}, map[string]bool{}
	done := map[string]bool{}
	results := map[string][]declared.Release{}
	// The environments show only as the files are evaluated, and each may bring more.
	for next := defaultEnvironment; next != ""; {
		done[next], results[next] = true, r.evaluateFile(child{file: r.file}, next)
		next = ""
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(r.names))) {
			if !done[name] {
				next = name
			}
		}
	}
	if len(r.names) == 0 {
		r.names[defaultEnvironment] = true
	}
	for _, name := range slices.Sorted(maps.Keys(r.served)) {
		if file := r.repo.File(name); !r.served[name] && file.Source != nil && releasesKey().MatchString(file.Source.Text) {
			e, _ := r.newEvaluation(child{file: file}, defaultEnvironment)
			r.releases = append(r.releases, r.failed(e, fmt.Errorf("helmfile passes over %s, which defines none of the environments of %s", name, r.file.Path), file)...)
		}
	}
	r.useSuppliedBuilds(results)
	for _, name := range slices.Sorted(maps.Keys(results)) {
		for _, release := range results[name] {
			if name != defaultEnvironment || len(r.names) > 1 {
				release.Environment = name
				// Beside others, the default environment is often one that nobody deploys.
				release.Broken = release.Broken && name != defaultEnvironment
			}
			r.releases = append(r.releases, release)
		}
	}
}

func (r *root) newEvaluation(c child, environment string) (*evaluation, error) {
	e := &evaluation{
		finder: r.finder, rootName: r.repo.FromRoot(r.file.Path), environment: environment, file: c.file.Path, folder: path.Dir(c.file.Path),
		names: map[string]bool{}, reads: map[string]bool{c.file.Path: true},
	}
	if c.parent != nil {
		maps.Copy(e.reads, c.parent.reads)
		e.unknowns, e.missingState = slices.Clone(c.parent.unknowns), slices.Clone(c.parent.missingState)
	}
	state, err := e.supplied(stateSource)
	e.overrides = render.MergeValues(c.values, state)
	variables, variablesErr := e.supplied(variablesSource)
	if variables != nil {
		e.variables = map[string]string{}
	}
	for name, value := range variables {
		e.variables[name] = fmt.Sprint(value)
	}
	return e, cmp.Or(err, variablesErr)
}

// evaluateFile gives the releases of a helmfile and its children in one environment.
func (r *root) evaluateFile(c child, environment string) (releases []declared.Release) {
	e, err := r.newEvaluation(c, environment)
	var s *state
	r.evaluations++
	if err == nil && c.file.Source == nil {
		err = unreadable(c.file)
	} else if err == nil {
		s, err = e.load(c.file.Source, stateValues{}, false)
	}
	maps.Copy(r.names, e.names)
	// A file that defines no environment serves the default one, or its parent's if that gives it values.
	serves := e.names[environment] || len(e.names) == 0 && environment == defaultEnvironment
	if len(e.names) == 0 && len(c.values) > 0 {
		serves = c.parent.serves
	}
	e.serves, r.served[c.file.Path] = serves, r.served[c.file.Path] || serves
	if err != nil {
		files := append([]declared.File{c.file}, r.mentioned(c.file)...)
		if !serves {
			return nil
		}
		return r.failed(e, err, files...)
	}
	if serves {
		releases = e.releases(s, c.selectors)
		if environment == defaultEnvironment && len(releases) > 0 {
			r.names[defaultEnvironment] = true
		}
		releases = append(releases, e.switchedOff...)
	}
	for _, entry := range s.lists["helmfiles"] {
		children, err := r.children(e, s, c, entry)
		if err != nil && (e.serves || environment != defaultEnvironment) {
			releases = append(releases, e.skip(declared.Release{Name: path.Base(c.file.Path), Tool: tool, At: e.locate(entry), Reads: e.readFiles()}, err))
		}
		for _, next := range children {
			if r.evaluations <= maxEvaluations {
				releases = append(releases, r.evaluateFile(next, environment)...)
			} else if r.evaluations++; r.evaluations == maxEvaluations+2 { // true only for the first that is left out
				releases = append(releases, r.failed(e, fmt.Errorf("%s leads to more than %d helmfiles and environments", r.file.Path, maxEvaluations), r.file)...)
			}
		}
	}
	return releases
}

// children finds the files that an entry of `helmfiles` names.
func (r *root) children(e *evaluation, s *state, parent child, entry item) (children []child, err error) {
	fields := entry.fields()
	name := cmp.Or(entry.text(), fields["path"].text())
	if full, outside := e.inRepository(e.folder, name); outside == nil {
		if info, err := e.repo.Stat(full); err == nil && info.IsDir() {
			name = path.Join(name, "*.y*ml*")
		}
	}
	// A child's own file is not one that its siblings read.
	reads := maps.Clone(e.reads)
	files, outside, err := e.filesOf(entry, name, s.fields["missingFileHandler"].text())
	e.reads = reads
	if outside != nil {
		return nil, fmt.Errorf("%s %w", entry.place(), outside)
	}
	own := *e
	own.reads = maps.Clone(reads)
	values, valuesErr := own.mergeEntries(fields["values"].list(), "", s.values)
	if slices.Contains(fields["inherits"].texts(), "environments") {
		values = render.MergeValues(e.templateData(s.values).Values, values)
	}
	selectors := fields["selectors"].texts()
	if fields["selectorsInherited"].text() == "true" || fields["selectors"].node == nil {
		selectors = parent.selectors
	}
	chain := append(slices.Clone(parent.chain), parent.file.Path)
	for _, file := range files {
		r.included[file.Path] = true
		switch {
		case slices.Contains(chain, file.Path):
			r.isCycle = r.isCycle || file.Path == r.file.Path
			err = declared.Faultf("the helmfiles form a cycle: %s → %s", strings.Join(chain, " → "), file.Path)
		case len(chain) > maxDepth:
			err = fmt.Errorf("helmfiles are nested more than %d deep", maxDepth)
		case valuesErr == nil:
			children = append(children, child{file, render.MergeValues(values, parent.values), selectors, &own, chain})
		}
	}
	return children, cmp.Or(err, valuesErr)
}

func (e *evaluation) readFiles() []string { return slices.Sorted(maps.Keys(e.reads)) }

// nameAfterFiles makes an environment of each helmfile that defines none, if two of them hold the same release.
func nameAfterFiles(roots []*root) {
	type id struct{ namespace, name string }
	first, folders := map[id]*root{}, map[string]bool{}
	for _, r := range roots {
		for _, release := range r.releases {
			key := id{release.Namespace, release.Name}
			if other := first[key]; release.Environment != "" || release.Chart == (declared.Chart{}) {
				continue
			} else if other != nil && other != r {
				folders[path.Dir(r.file.Path)], folders[path.Dir(other.file.Path)] = true, true
			}
			first[key] = r
		}
	}
	for _, r := range roots {
		name := strings.Trim(strings.TrimPrefix(extension().ReplaceAllString(path.Base(r.file.Path), ""), "helmfile"), "-_.")
		for i := range r.releases {
			if folders[path.Dir(r.file.Path)] && r.releases[i].Environment == "" {
				r.releases[i].Environment = cmp.Or(name, strings.Trim(path.Base(path.Dir(r.repo.FromRoot(r.file.Path))), "."))
			}
		}
	}
}

var extension = lazy.Regexp(`\.ya?ml(\.gotmpl)?$|\.gotmpl$`)
