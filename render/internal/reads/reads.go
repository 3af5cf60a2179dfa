// Package reads finds the values keys that a chart's templates can read, under any values.
//
// It runs the parse trees over sets of possible values, taking every branch. Whatever it cannot
// follow counts as read, so a key that it does not find is certain to have no effect.
package reads

import (
	"maps"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render/lazy"
)

// Chart is a chart or a subchart under one alias.
type Chart struct {
	Name string
	// Scope is where its .Values lie in the root's values.
	Scope   []string
	Library bool
	// Templates are the parse trees of each file, by its name below templates/. A file's body is under "".
	Templates map[string]map[string]*parse.Tree
}

// Input is a release to analyse.
type Input struct {
	// Charts has parents before their subcharts.
	Charts []Chart
	// Texts lists the strings in values and files that could reach `tpl`. It is called only if a template uses tpl.
	Texts func() []string
	// Read are keys that something other than a template reads.
	Read [][]string
}

// maxSteps bounds the work on one release, at many times what the largest public charts need.
const maxSteps = 3_000_000

type tooMuchWork struct{}

type analysis struct {
	keyTree
	steps int

	templates map[string][]*parse.Tree
	reached   map[*parse.Tree]bool
	running   map[*parse.Tree]int
	outputs   map[invocation]*value

	literals map[string]*value

	// context is the top-level dot of the chart whose templates are running.
	context *value
	// tplContexts are the dots given to tpl, and tplTexts the constants that it may be given to run.
	tplContexts map[*value]*value
	tplTexts    map[string]bool
}

// Analyze returns the root of the keys that can be read.
func Analyze(input Input) (root *Key) {
	a := &analysis{
		templates: map[string][]*parse.Tree{}, reached: map[*parse.Tree]bool{}, running: map[*parse.Tree]int{},
		outputs: map[invocation]*value{}, tplContexts: map[*value]*value{}, tplTexts: map[string]bool{},
		literals: map[string]*value{},
	}
	root = a.newKey()
	defer func() {
		if stopped := recover(); stopped == (tooMuchWork{}) {
			root.Whole = true
		} else if stopped != nil {
			panic(stopped)
		}
	}()
	contexts := a.declare(root, input.Charts)
	a.runCharts(input.Charts, contexts)
	a.runTplTexts(contexts, input.Texts)
	for _, key := range input.Read {
		a.descend(root, key).Whole = true
	}
	a.shareGlobals(root, input.Charts)
	return root
}

func (a *analysis) spend(steps int) {
	if a.steps += steps; a.steps > maxSteps {
		panic(tooMuchWork{})
	}
}

// declare registers every template by name, and returns each chart's top-level dot.
func (a *analysis) declare(root *Key, charts []Chart) []*value {
	contexts := make([]*value, len(charts))
	for i, chart := range slices.Backward(charts) {
		base := strings.Join(slices.Concat([]string{charts[0].Name}, chart.Scope), "/charts/") + "/templates"
		for _, file := range slices.Sorted(maps.Keys(chart.Templates)) {
			for name, tree := range chart.Templates[file] {
				if name == "" {
					name = base + "/" + file
				}
				if !slices.Contains(a.templates[name], tree) {
					a.templates[name] = append(a.templates[name], tree)
				}
			}
		}
		subcharts := map[string]*value{}
		for j := i + 1; j < len(charts); j++ {
			if scope := charts[j].Scope; len(scope) == len(chart.Scope)+1 && slices.Equal(scope[:len(chart.Scope)], chart.Scope) {
				subcharts[scope[len(chart.Scope)]] = contexts[j]
			}
		}
		contexts[i] = dict(map[string]*value{
			"Values":    a.descend(root, chart.Scope).self,
			"Subcharts": dict(subcharts),
			"Chart":     dict(map[string]*value{"Name": text(chart.Name)}),
			"Template":  dict(map[string]*value{"BasePath": text(base)}),
		})
	}
	return contexts
}

// runCharts runs each chart's templates with its top-level dot, and then the helpers that none of
// them includes, which are there for a parent chart or a tpl string to call with any dot.
func (a *analysis) runCharts(charts []Chart, contexts []*value) {
	for _, helpers := range []bool{false, true} {
		reached := maps.Clone(a.reached)
		for i, chart := range charts {
			if chart.Library {
				continue
			}
			a.context = contexts[i]
			for _, file := range slices.Sorted(maps.Keys(chart.Templates)) {
				trees := chart.Templates[file]
				if body := trees[""]; !helpers && body != nil && !strings.HasPrefix(path.Base(file), "_") {
					a.invoke(body, a.context)
				}
				for _, name := range slices.Sorted(maps.Keys(trees)) {
					if helpers && name != "" && !reached[trees[name]] {
						a.invoke(trees[name], opaque)
					}
				}
			}
		}
	}
}

var valuesReference = lazy.Regexp(`\.Values((?:\.\w+)*)`)

// runTplTexts runs every string that could reach tpl with every dot that tpl is given.
func (a *analysis) runTplTexts(contexts []*value, texts func() []string) {
	if len(a.tplContexts) == 0 {
		return
	}
	for _, s := range texts() {
		a.tplTexts[s] = true
	}
	var trees []*parse.Tree
	var fragments []string
	for _, s := range slices.Sorted(maps.Keys(a.tplTexts)) {
		tree, defined := parse.New(""), map[string]*parse.Tree{}
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(s, "", "", defined); err != nil {
			fragments = append(fragments, s)
			continue
		}
		trees = append(trees, tree)
		for name, helper := range defined {
			if name != "" {
				a.templates[name] = append(a.templates[name], helper)
			}
		}
	}
	for _, a.context = range contexts {
		// A string may call tpl in its turn, with another dot.
		for dot := (*value)(nil); dot.identity() != a.tplContexts[a.context].identity(); {
			dot = a.tplContexts[a.context]
			for _, tree := range trees {
				a.invoke(tree, dot)
			}
			a.useReferences(fragments, dot)
		}
	}
}

// useReferences reads the keys named in strings that may parse only when joined to others.
func (a *analysis) useReferences(fragments []string, dot *value) {
	for _, fragment := range fragments {
		for _, match := range valuesReference().FindAllString(fragment, -1) {
			a.use(a.chain(dot, strings.Split(match[1:], ".")))
		}
	}
}

// shareGlobals makes what a subchart reads of `global` read in each of its parents, from which Helm copies it.
func (a *analysis) shareGlobals(root *Key, charts []Chart) {
	for _, chart := range slices.Backward(charts) {
		if len(chart.Scope) == 0 {
			continue
		}
		own, parent := a.descend(root, chart.Scope), a.descend(root, chart.Scope[:len(chart.Scope)-1])
		for _, global := range []*Key{own.Children["global"], own.Any} {
			if global != nil {
				a.copyReads(a.child(parent, "global"), global)
			}
		}
		if own.Whole {
			a.child(parent, "global").Whole = true
		}
	}
}
