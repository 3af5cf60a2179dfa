package helmfile

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render/lazy"
)

// builtKey is the key that only the output of `helmfile build` has.
const builtKey = "filepath"

var sourceComment = lazy.Regexp(`(?m)^#\s+Source: (.*?)\r?$`)

// useSuppliedBuilds replaces each environment's releases with those in the output of `helmfile build`, if the user supplies it.
func (r *root) useSuppliedBuilds(results map[string][]declared.Release) {
	files := map[string]declared.File{}
	for name := range r.names {
		if file, ok := r.repo.Supplied(name, r.file.Path, r.repo.FromRoot(r.file.Path)); ok {
			files[name] = file
		}
	}
	names := slices.Sorted(maps.Keys(files))
	// The output does not say which environment it is for, so one file for all stands for none of them.
	if len(names) > 1 && files[names[0]].Path == files[names[1]].Path {
		clear(results)
		files, r.names = map[string]declared.File{defaultEnvironment: files[names[0]]}, nil
	}
	for name, file := range files {
		results[name] = r.built(file, name)
	}
}

func (r *root) built(file declared.File, environment string) (releases []declared.Release) {
	e, err := r.newEvaluation(child{file: r.file}, environment)
	e.reads[file.Path] = true
	if err == nil {
		err = file.Err
	}
	if err == nil && !slices.ContainsFunc(file.Documents, func(d declared.Document) bool { return d.Text(builtKey) != "" }) {
		err = fmt.Errorf("%s is not the output of `helmfile build`", file.Path)
	}
	if err != nil {
		return r.failed(e, err, r.file)
	}
	sources := sourceComment().FindAllStringSubmatch(file.Source.Text, -1)
	for _, document := range file.Documents {
		top := item{document.Top, &part{source: file.Source, text: &output{}, isGenerated: true}}
		s := newState(top)
		if s.fields[builtKey].node == nil {
			continue
		}
		own, helmfile := *e, r.file
		if len(sources) > 0 {
			helmfile, sources = r.repo.File(r.findBySuffix(sources[0][1])), sources[1:]
		}
		if rendered := s.fields["renderedvalues"]; rendered.is(yaml.MappingNode) {
			s.values.environment, _ = rendered.values() // it is a map that helmfile wrote
		}
		// The releases already hold what they inherit.
		delete(s.fields, "defaultInherit")
		own.folder, own.generatedFrom = path.Dir(helmfile.Path), helmfile.Source
		releases = append(releases, own.releases(s, nil)...)
	}
	return releases
}

// findBySuffix finds the file that a path on another machine means.
func (r *root) findBySuffix(name string) string {
	for rest, more := strings.ReplaceAll(name, `\`, "/"), true; more; _, rest, more = strings.Cut(rest, "/") {
		if found := r.repo.Path(rest); r.repo.File(found).Source != nil {
			return found
		}
	}
	return r.file.Path
}
