package render

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/chartfit/chartfit/render/internal/memo"
)

// compiledSchema is a chart's values.schema.json. Helm's own validator is not used, since it
// follows a $ref to any URL or file.
type compiledSchema struct {
	bundle *parsedChart
	schema *jsonschema.Schema
	err    error
	// skipped are the references that leave the chart, and unreachable is one to a file that Helm cannot read.
	skipped     []schemaRef
	unreachable *schemaRef
	// refs are the relative references, by the address at which Helm looks for them.
	refs map[string]schemaRef
	// refersOutside is true if any reference leaves its document.
	refersOutside bool
}

type schemaRef struct {
	keyword, target string
	at              Location
}

const (
	schemaRoot = "file:///"
	// copyScheme addresses the chart's own copy of a schema that Helm would download.
	copyScheme        = "chart"
	maxSchemaFailures = 20
)

// schemas spare compiling a subchart's schema again for each parent. They are those that refer to no other file.
var schemas = memo.Cache[string, *jsonschema.Schema]{Bytes: 512 << 10}

func (b *parsedChart) compileSchema() *compiledSchema {
	if schema, ok := schemas.Get(b.schemaFile.Text); ok {
		return &compiledSchema{schema: schema}
	}
	s := &compiledSchema{bundle: b, refs: map[string]schemaRef{}}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(s)
	s.schema, s.err = compiler.Compile(schemaRoot + chartutil.SchemafileName)
	if s.err == nil && !s.refersOutside {
		schemas.Put(b.schemaFile.Text, s.schema, len(b.schemaFile.Text))
	}
	slices.SortStableFunc(s.skipped, func(a, b schemaRef) int { return a.at.Line - b.at.Line })
	return s
}

// Load gives the compiler a file of the chart, without the references that leave the chart.
func (s *compiledSchema) Load(address string) (any, error) {
	base, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	if ref, ok := s.refs[address]; ok {
		s.unreachable = &ref
		return nil, errors.ErrUnsupported
	}
	name := strings.TrimPrefix(base.Path, "/")
	data, ok := s.file(name)
	if !ok || base.Scheme != copyScheme && address != schemaRoot+chartutil.SchemafileName {
		return nil, fmt.Errorf("%s is not a file of the chart", address)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	embedded := map[string]bool{address: true}
	eachSchema(document, base, func(_ map[string]any, base *url.URL) { embedded[withoutFragment(base)] = true })
	eachSchema(document, base, func(schema map[string]any, base *url.URL) {
		for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef", "$schema"} {
			if ref, ok := schema[keyword].(string); ok {
				s.confine(schema, keyword, ref, base, name, embedded)
			}
		}
	})
	return document, nil
}

func (s *compiledSchema) file(name string) ([]byte, bool) {
	if name == chartutil.SchemafileName {
		return s.bundle.chart.Schema, true
	}
	data, ok := s.bundle.files[name]
	return data, ok
}

// confine keeps a reference that stays in the document, and drops one that leaves the chart. One that
// Helm would download, by way of an $id, is read from the chart if that has the file.
func (s *compiledSchema) confine(schema map[string]any, keyword, ref string, base *url.URL, file string, embedded map[string]bool) {
	target, err := url.Parse(ref)
	if err != nil || target.Host == "json-schema.org" || embedded[withoutFragment(base.ResolveReference(target))] {
		return // the compiler has these, or says what is wrong
	}
	s.refersOutside = true
	source := s.bundle.schemaFile
	found := schemaRef{keyword, target.Redacted(), source.atLine(1)}
	if start := strings.Index(source.Text, ref); start >= 0 {
		found.at = source.At(start, start+len(ref))
	}
	name := path.Join(path.Dir(file), target.Path)
	if target.Scheme == "" && target.Host == "" && !path.IsAbs(target.Path) && filepath.IsLocal(name) {
		if base.Scheme == "file" {
			s.refs[withoutFragment(base.ResolveReference(target))] = found
			return
		}
		if _, ok := s.file(name); ok {
			schema[keyword] = (&url.URL{Scheme: copyScheme, Path: "/" + name, Fragment: target.Fragment}).String()
			return
		}
	}
	delete(schema, keyword)
	if !slices.Contains(s.skipped, found) {
		s.skipped = append(s.skipped, found)
	}
}

// skippedRefs gives one failure for all the references that were not followed.
func skippedRefs(refs []schemaRef) []Failure {
	if len(refs) == 0 {
		return nil
	}
	first := refs[0]
	message := fmt.Sprintf("the schema's %s to %s leaves the chart, and is not followed", first.keyword, first.target)
	if more := len(refs) - 1; more > 0 {
		message += fmt.Sprintf(" (and %d more like it)", more)
	}
	return []Failure{{Kind: FailedSchema, Message: message, Location: first.at}}
}

func withoutFragment(address *url.URL) string {
	text, _, _ := strings.Cut(address.String(), "#")
	return text
}

// eachSchema visits the objects of a schema document, each with the base URL that its $id gives.
func eachSchema(node any, base *url.URL, visit func(schema map[string]any, base *url.URL)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			eachSchema(item, base, visit)
		}
	case map[string]any:
		if id, ok := node["$id"].(string); ok {
			if resolved, err := base.Parse(id); err == nil {
				base = resolved
			}
		}
		visit(node, base)
		for _, key := range slices.Sorted(maps.Keys(node)) {
			switch key {
			case "const", "enum", "default", "examples": // data, in which $ref is only a key
			case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
				named, _ := node[key].(map[string]any)
				for _, name := range slices.Sorted(maps.Keys(named)) {
					eachSchema(named[name], base, visit)
				}
			default:
				eachSchema(node[key], base, visit)
			}
		}
	}
}

func (r *Release) checkSchemas() {
	var skipped []schemaRef
	checked := map[*parsedChart]bool{}
	for _, member := range r.Charts {
		b := member.bundle.parsedChart
		values, ok := member.Scope.Lookup(r.Values).(map[string]any)
		if !member.Enabled || b.schemaFile == nil || !ok {
			continue
		}
		compiled := b.schema.get(b.compileSchema)
		if !checked[b] {
			skipped = append(skipped, compiled.skipped...)
		}
		checked[b] = true
		if ref := compiled.unreachable; ref != nil {
			message := fmt.Sprintf("Helm cannot follow the schema's %s to %s: it reads no other file of the chart as a schema", ref.keyword, ref.target)
			r.Failures = append(r.Failures, Failure{Kind: FailedSchema, Message: message, Location: ref.at, InSchema: true})
		} else if compiled.err != nil {
			message := "values.schema.json is not a valid schema: " + strings.Join(strings.Fields(compiled.err.Error()), " ")
			r.Failures = append(r.Failures, Failure{Kind: FailedSchema, Message: message, Location: b.schemaFile.atLine(1), InSchema: true})
		} else if invalid, ok := errors.AsType[*jsonschema.ValidationError](compiled.schema.Validate(values)); ok {
			failures := r.violations(member, invalid)
			slices.SortFunc(failures, func(a, b Failure) int { return cmp.Compare(a.Message, b.Message) })
			r.Failures = append(r.Failures, failures[:min(len(failures), maxSchemaFailures)]...)
		}
	}
	r.SkippedRefs = skippedRefs(skipped)
}

var english = message.NewPrinter(language.English)

func (r *Release) violations(member *Member, invalid *jsonschema.ValidationError) (failures []Failure) {
	key := member.Scope.Child(invalid.InstanceLocation...)
	switch problem := invalid.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		for _, name := range problem.Properties {
			failures = append(failures, r.violation(member, key.Child(name), "the schema allows no such key", true))
		}
		return failures
	case *kind.AnyOf, *kind.OneOf:
		return []Failure{r.violation(member, key, "it fits none of the forms that the schema allows, or more than one", false)}
	}
	for _, cause := range invalid.Causes {
		failures = append(failures, r.violations(member, cause)...)
	}
	if failures == nil {
		return []Failure{r.violation(member, key, invalid.ErrorKind.LocalizedString(english), false)}
	}
	return failures
}

func (r *Release) violation(member *Member, key Path, problem string, isName bool) Failure {
	schema := member.bundle.schemaFile.atLine(1)
	failure := Failure{Kind: FailedSchema, Message: "the values break values.schema.json: " + problem, Location: schema, Key: key}
	if len(key) > 0 {
		failure.Message = fmt.Sprintf("%s breaks values.schema.json: %s", key, problem)
	}
	found, _ := r.setting(key)
	if found.flag != "" {
		failure.Message += " (set by " + found.flag + ")"
	}
	if found.source != nil {
		node := found.shown()
		if isName && found.name != nil {
			node = found.name
		}
		failure.Location, failure.Related = found.source.AtNode(node), []Location{schema}
	}
	return failure
}
