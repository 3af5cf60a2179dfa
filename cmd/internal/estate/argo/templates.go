package argo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// templates fills in the strings of an ApplicationSet: as Go templates, or by plain replacement.
type templates struct {
	// base is nil for plain replacement.
	base   *template.Template
	parsed map[string]*template.Template
	limit  int64
}

// functions are those that Argo CD gives an ApplicationSet's templates.
var functions = sync.OnceValue(func() template.FuncMap {
	functions := sprig.TxtFuncMap()
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(functions, name)
	}
	functions["normalize"], functions["slugify"] = normalize, slugify
	functions["toYaml"] = func(value any) (string, error) {
		data, err := sigsyaml.Marshal(value)
		return strings.TrimSuffix(string(data), "\n"), err
	}
	functions["fromYaml"], functions["fromYamlArray"] = fromYAML[map[string]any], fromYAML[[]any]
	return functions
})

func fromYAML[T any](text string) (value T, err error) {
	err = sigsyaml.Unmarshal([]byte(text), &value)
	return value, err
}

func newTemplates(goTemplate bool, options []string, limits render.Limits) (templates, error) {
	t := templates{parsed: map[string]*template.Template{}, limit: cmp.Or(limits.OutputBytes, render.DefaultLimits().OutputBytes)}
	if !goTemplate {
		return t, nil
	}
	for _, option := range options {
		if !slices.Contains([]string{"missingkey=default", "missingkey=invalid", "missingkey=zero", "missingkey=error"}, option) {
			return t, fmt.Errorf("its goTemplateOptions has the unknown option %q", option)
		}
	}
	t.base = template.New("template").Funcs(functions()).Option(options...)
	return t, nil
}

var plainParameter = lazy.Regexp(`\{\{[^{}]*\}\}`)

func (t templates) expand(text string, params map[string]any) (string, error) {
	if !strings.Contains(text, "{{") {
		return text, nil
	}
	if t.base == nil {
		return plainParameter().ReplaceAllStringFunc(text, func(written string) string {
			if value, ok := params[strings.Trim(written, "{} \t")].(string); ok {
				return value
			}
			return written
		}), nil
	}
	if t.parsed[text] == nil {
		parsed, err := template.Must(t.base.Clone()).Parse(text)
		if err != nil {
			return "", err
		}
		t.parsed[text] = parsed
	}
	out := boundedText{room: t.limit}
	err := t.parsed[text].Execute(&out, params)
	return out.text.String(), err
}

// expandAll fills in each string and key of a value, and leaves the value as it is.
func (t templates) expandAll(value any, params map[string]any) (expanded any, err error) {
	switch value := value.(type) {
	case string:
		return t.expand(value, params)
	case []any:
		list := make([]any, len(value))
		for i := 0; i < len(value) && err == nil; i++ {
			list[i], err = t.expandAll(value[i], params)
		}
		return list, err
	case map[string]any:
		table := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, err := t.expand(key, params)
			if err == nil {
				table[name], err = t.expandAll(value[key], params)
			}
			if err != nil {
				return nil, err
			}
		}
		return table, nil
	}
	return value, nil
}

type boundedText struct {
	text strings.Builder
	room int64
}

func (b *boundedText) Write(data []byte) (int, error) {
	if b.room -= int64(len(data)); b.room < 0 {
		return 0, notCheckable("it prints more than the output limit (--max-output)")
	}
	return b.text.Write(data)
}

var (
	notInName = lazy.Regexp(`[^-a-z0-9.]`)
	notInSlug = lazy.Regexp(`[^a-z0-9_]+`)
)

// normalize makes a name that Kubernetes takes.
func normalize(name string) string {
	name = notInName().ReplaceAllString(strings.ToLower(name), "-")
	return strings.Trim(name[:min(len(name), 253)], "-.")
}

// slugify takes a length, whether to cut between words, and the name; the first two are optional.
func slugify(arguments ...any) (string, error) {
	length, betweenWords, name := 50, true, ""
	for _, argument := range arguments {
		switch argument := argument.(type) {
		case int:
			length = max(argument, 0)
		case bool:
			betweenWords = argument
		case string:
			name = argument
		default:
			return "", errors.New("slugify takes a length, true or false, and a name")
		}
	}
	slug := strings.Trim(notInSlug().ReplaceAllString(normalize(name), "-"), "-")
	if len(slug) <= length || length == 0 {
		return slug, nil
	}
	if end := strings.LastIndexByte(slug[:length+1], '-'); betweenWords && end > 0 {
		return slug[:end], nil
	}
	return slug[:length], nil
}
