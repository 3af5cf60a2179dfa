package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

const defaultEnvironment = "default"

// evaluation is the reading of one helmfile, with its bases, for one environment.
type evaluation struct {
	*finder
	// rootName is the outermost helmfile, from the repository's root.
	rootName, environment string
	// serves is true if the file is for this environment.
	serves bool
	// generatedFrom is the helmfile whose build is being read, if one is.
	generatedFrom *render.Source
	// preparesFiles is true if it has a hook that may create the files that it names.
	preparesFiles bool
	// file is the helmfile. Its paths start at folder, and those of its bases too.
	file, folder string
	// names collects the environments that the file defines, even if it then fails.
	names map[string]bool
	// overrides are the state values from the parent helmfile and from the user.
	overrides map[string]any
	// variables is nil unless the user supplies the environment variables.
	variables map[string]string

	reads    map[string]bool
	unknowns []unknown
	// missingState names the sources of state values that are not in the repository.
	missingState []string
	// switchedOff are the entries for releases that an unset environment variable leaves out.
	switchedOff []declared.Release
	// strict is set while a file that may be plain YAML is tried as a template. No placeholder then stands for an action.
	strict          bool
	steps, includes int
}

// state is what a helmfile says, with its parts and bases merged.
type state struct {
	// fields are the top-level keys that a later one replaces, and lists are those that a base adds to.
	fields       map[string]item
	lists        map[string][]item
	templates    map[string]item
	labels       map[string]item
	helmDefaults map[string]item
	environments map[string]environmentSpec
	values       stateValues
}

type environmentSpec struct {
	values, secrets                             []item
	missingFileHandler, kubeContext, mergeOrder string
}

// stateValues feed a helmfile's templates. They do not reach the charts.
type stateValues struct {
	defaults, environment map[string]any
	kubeContext           string
}

func newState(top item) *state {
	s := &state{fields: top.fields(), lists: map[string][]item{}, environments: map[string]environmentSpec{}}
	s.templates, s.labels, s.helmDefaults = s.fields["templates"].fields(), s.fields["commonLabels"].fields(), s.fields["helmDefaults"].fields()
	for name, field := range s.fields {
		s.lists[name] = field.list()
	}
	for name, spec := range s.fields["environments"].fields() {
		fields := spec.fields()
		s.environments[name] = environmentSpec{
			fields["values"].list(), fields["secrets"].list(), fields["missingFileHandler"].text(), fields["kubeContext"].text(), fields["mergeStrategy"].text(),
		}
	}
	return s
}

// merge lays a state over this one. A later part replaces the lists of an earlier one, while a base's are added to.
func (s *state) merge(over *state, isBase bool) {
	for name, field := range over.fields {
		if !field.isEmpty() {
			s.fields[name] = field
		}
	}
	for name, list := range over.lists {
		if isBase {
			s.lists[name] = slices.Concat(s.lists[name], list)
		} else if len(list) > 0 {
			s.lists[name] = list
		}
	}
	maps.Copy(s.templates, over.templates)
	maps.Copy(s.labels, over.labels)
	maps.Copy(s.helmDefaults, over.helmDefaults)
	for name, spec := range over.environments {
		if under := s.environments[name]; isBase {
			spec = environmentSpec{
				slices.Concat(under.values, spec.values), slices.Concat(under.secrets, spec.secrets),
				cmp.Or(spec.missingFileHandler, under.missingFileHandler), cmp.Or(spec.kubeContext, under.kubeContext), cmp.Or(spec.mergeOrder, under.mergeOrder),
			}
		}
		s.environments[name] = spec
	}
}

// load reads a helmfile part by part: each is rendered with the values of those before it.
func (e *evaluation) load(source *render.Source, values stateValues, isBase bool) (*state, error) {
	whole, above := newState(item{}), 0
	whole.values = values
	// A file that does not end in .gotmpl was a template before helmfile 1, and is plain since.
	mayBePlain := path.Ext(source.Path) != ".gotmpl" && e.isPlainYAML(source)
	for written := range strings.SplitSeq(strings.ReplaceAll(source.Text, "\r\n", "\n"), "\n---\n") {
		// Blank lines in place of the parts above give errors the file's line numbers.
		current, err := e.loadPart(source, strings.Repeat("\n", above)+written, whole.values, isBase, mayBePlain)
		if err != nil {
			return whole, err
		}
		whole.merge(current, false)
		whole.values, above = current.values, above+strings.Count(written, "\n")+2
	}
	return whole, nil
}

// isPlainYAML reports whether helmfile 1 could read a file as it is.
func (e *evaluation) isPlainYAML(source *render.Source) bool {
	if !strings.Contains(source.Text, "{{") || strings.Contains(source.Text, "{{`") {
		return !strings.Contains(source.Text, "{{")
	}
	var hasAction func(node *yaml.Node) bool
	hasAction = func(node *yaml.Node) bool {
		return node != nil && (node.Kind == yaml.MappingNode && len(node.Content) > 0 && node.Content[0].Kind == yaml.MappingNode || slices.ContainsFunc(node.Content, hasAction))
	}
	file := e.repo.File(source.Path)
	return file.Err == nil && !slices.ContainsFunc(file.Documents, func(d declared.Document) bool { return hasAction(d.Top) })
}

var (
	// valuesBlocks are the top-level blocks that give state values.
	valuesBlocks    = lazy.Regexp(`(?m)^(?:environments|values|bases):.*\n?(?:(?:[ \t#-].*|\{\{.*)?\n)*(?:[ \t-].*$)?`)
	environmentsKey = lazy.Regexp(`(?m)^environments:`)
	releasesKey     = lazy.Regexp(`(?m)^releases:`)
)

func (e *evaluation) loadPart(source *render.Source, written string, values stateValues, isBase, mayBePlain bool) (*state, error) {
	renderPart := func(written string, values stateValues) (*output, error) {
		e.strict = mayBePlain
		defer func() { e.strict = false }()
		printed, err := e.render(source.Path, e.folder, written, func() any { return e.templateData(values) })
		if err != nil && mayBePlain && !errors.Is(err, errLimit) {
			return &output{printed: written}, nil
		}
		return printed, err
	}
	// Before helmfile 1, a part could use the state values that it defines itself.
	ownValues := func() stateValues {
		if printed, err := renderPart(strings.Join(valuesBlocks().FindAllString(written, -1), "\n"), values); err == nil {
			if early, err := e.parsePart(&part{source: source, text: printed}, values, isBase); err == nil {
				return early.values
			}
		}
		return values
	}
	seen := values
	if strings.Contains(written, "{{") && environmentsKey().MatchString(written) && releasesKey().MatchString(written) {
		seen = ownValues()
	}
	printed, err := renderPart(written, seen)
	if err != nil && valuesBlocks().MatchString(written) && !errors.Is(err, errLimit) {
		printed, err = renderPart(written, ownValues())
	}
	if err != nil {
		return nil, err
	}
	return e.parsePart(&part{source: source, text: printed}, values, isBase)
}

// parsePart reads a rendered part, with its bases and its state values.
func (e *evaluation) parsePart(p *part, values stateValues, isBase bool) (*state, error) {
	file, err := e.parsePrinted(p.source.Path, p.source.Text, p.text.printed)
	if err != nil {
		return nil, err
	}
	own := newState(item{})
	for _, document := range file.Documents {
		top := item{document.Top, p}
		if top.node != nil && !top.is(yaml.MappingNode) {
			return nil, cmp.Or(e.requireKnown(top.place(), top.text()), fmt.Errorf("%s must be a map", top.place()))
		}
		own.merge(newState(top), true)
	}
	for name := range own.environments {
		e.names[name] = true
	}
	for _, name := range []string{"releases", "helmfiles", "bases"} {
		if field := own.fields[name]; field.node != nil && !field.is(yaml.SequenceNode) {
			return nil, cmp.Or(e.requireKnown(field.place(), field.text()), declared.Faultf("%s: %s must be a list", field.place(), name))
		}
	}
	merged := newState(item{})
	for _, entry := range own.lists["bases"] {
		if isBase {
			return nil, declared.Faultf("%s: a base cannot have bases of its own", entry.place())
		}
		base, err := e.loadBase(entry, values)
		if err != nil {
			return nil, err
		}
		merged.merge(base, true)
	}
	merged.merge(own, true)
	merged.values, err = e.loadValues(merged, values)
	return merged, err
}

// parsePrinted parses what a template has printed. An error names a placeholder that may be the cause.
func (e *evaluation) parsePrinted(name, source, printed string) (declared.File, error) {
	file := e.repo.Parse(&render.Source{Path: name, Text: printed})
	switch {
	case file.Err == nil:
		return file, nil
	case !strings.Contains(source, "{{"):
		return file, declared.Fault(file.Err)
	}
	return file, cmp.Or(e.requireKnown(name, printed), fmt.Errorf("once it is rendered, %w", file.Err))
}

func (e *evaluation) loadBase(entry item, values stateValues) (*state, error) {
	if err := e.requireKnown(entry.place(), entry.text()); err != nil {
		return nil, err
	}
	file, outside := e.find(e.folder, entry.text())
	if outside != nil {
		return nil, fmt.Errorf("%s %w", entry.place(), outside)
	}
	e.included[file.Path] = true
	if file.Source == nil {
		return nil, fmt.Errorf("%s: %w", entry.place(), unreadable(file))
	}
	return e.load(file.Source, values, true)
}
