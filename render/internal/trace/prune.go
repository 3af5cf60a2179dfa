package trace

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/chartfit/chartfit/render/lazy"
)

// File is one use of a template in a render.
type File struct {
	Template *Template
	// Values are its chart's .Values.
	Values map[string]any
	// Shadowed is true if Helm takes its defines from another use of the same template.
	Shadowed bool
	// Text receives what Helm should run in place of the template's own text.
	Text *[]byte
}

// part is a span of a rewritten template: its body, a define, or one arm of a branch.
type part struct {
	start, end int
	// condition and truth say when an arm runs.
	condition *site
	truth     bool
	// strings are its own constants, any of which may name a define.
	strings []string
	arms    []*part
}

// Rewrite prepares the files of a render.
//
// Helm spends as long parsing templates as running them, and most of a chart is switched off. So
// unless whole is set, the arms that the values seem to rule out are replaced by a call of Omitted, and the defines that
// nothing else names are left out. Helm still decides what runs: a wrong guess stops the render
// with an error for which LeftOut holds.
func (r *Recorder) Rewrite(files []File, values map[string]any, whole bool) {
	r.sites, r.files = map[int][]*site{}, map[string]*file{}
	p := pruner{whole: whole, defines: map[string][]*part{}, named: map[string]bool{}}
	functions := map[string]bool{}
	for _, f := range files {
		w := f.Template.rewrite(r.RealRandom)
		r.sites[f.Template.serial] = w.sites
		maps.Copy(functions, w.functions)
		for name, part := range w.parts {
			p.defines[name] = append(p.defines[name], part)
		}
	}
	r.makesCopies = slices.ContainsFunc(copyFunctions, func(name string) bool { return functions[name] })
	delete(p.defines, "")
	r.defines = p.defines
	p.nameIn(values)
	bodies := make([][]byte, len(files))
	var scratch []byte
	for i, f := range files {
		if w := f.Template.rewrite(r.RealRandom); w.parts[""] != nil {
			scratch = p.appendLive(scratch[:0], w.text, w.parts[""], f.Values)
			bodies[i] = slices.Clone(scratch)
		}
	}
	for i, f := range files {
		w, text := f.Template.rewrite(r.RealRandom), scratch[:0]
		if i == 0 && len(functions) > 0 {
			// Helm refuses an unknown function even where it never runs.
			text = append(text, `{{define "`+recorder+`"}}{{`+strings.Join(slices.Collect(maps.Keys(functions)), " ")+"}}{{end}}"...)
		}
		for name, part := range w.parts {
			if name != "" && !f.Shadowed && (whole || p.named[name]) {
				text = append(text, w.text[part.start:part.end]...)
			}
		}
		if *f.Text = bodies[i]; len(text) > 0 {
			*f.Text, scratch = slices.Concat(text, bodies[i]), text
		}
	}
}

var (
	errLeftOut = errors.New("a part that was left out is needed")
	leftOut    = lazy.Regexp(errLeftOut.Error() + `|no template "(.*?)" associated|template "(.*?)" not defined`)
	callInTpl  = lazy.Regexp(`(?:include|template)\s+"([^"]+)"`)
)

// Omitted stands where an arm was left out, and stops a render that gets there.
func (*Recorder) Omitted() (string, error) { return "", errLeftOut }

// LeftOut reports whether a render failed for want of what Rewrite left out, and not of a define that the chart itself lacks.
func (r *Recorder) LeftOut(err error) bool {
	match := leftOut().FindStringSubmatch(err.Error())
	return match != nil && (match[0] == errLeftOut.Error() || r.defines[match[1]+match[2]] != nil)
}

type pruner struct {
	whole   bool
	defines map[string][]*part
	named   map[string]bool
}

func (p pruner) appendLive(live, text []byte, body *part, values map[string]any) []byte {
	for _, name := range body.strings {
		p.name(name)
	}
	at := body.start
	for _, arm := range body.arms {
		live, at = append(live, text[at:arm.start]...), arm.end
		if truth, sure := guess(arm.condition.pipe, arm.condition.scope == nil, values); sure && truth != arm.truth && !p.whole {
			live = append(live, "{{"+recorder+".Omitted}}"...)
		} else {
			live = p.appendLive(live, text, arm, values)
		}
	}
	return append(live, text[at:body.end]...)
}

// name keeps the define that a string may name, and all that it names in its turn.
func (p pruner) name(text string) {
	p.nameIn(text)
	if parts := p.defines[text]; parts != nil && !p.named[text] {
		p.named[text] = true
		p.nameAll(parts)
	}
}

func (p pruner) nameAll(parts []*part) {
	for _, part := range parts {
		for _, text := range part.strings {
			p.name(text)
		}
		p.nameAll(part.arms)
	}
}

// nameIn follows the calls in text that may be given to tpl.
func (p pruner) nameIn(value any) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, "{{") {
			for _, call := range callInTpl().FindAllStringSubmatch(value, -1) {
				p.name(call[1])
			}
		}
	case []any:
		for _, item := range value {
			p.nameIn(item)
		}
	case map[string]any:
		for _, item := range value {
			p.nameIn(item)
		}
	}
}

// guess works out the truth of a condition made of values, and, or, not and eq.
func guess(node parse.Node, dotIsTop bool, values map[string]any) (truth, sure bool) {
	pipe, ok := node.(*parse.PipeNode)
	if !ok {
		value, sure := valueOf(node, dotIsTop, values)
		truth, _ = template.IsTrue(value)
		return truth, sure
	}
	if len(pipe.Cmds) != 1 {
		return false, false
	}
	words := pipe.Cmds[0].Args
	function, ok := words[0].(*parse.IdentifierNode)
	switch {
	case !ok:
		return guess(words[0], dotIsTop, values)
	case function.Ident == "not" && len(words) == 2:
		truth, sure = guess(words[1], dotIsTop, values)
		return !truth, sure
	case function.Ident == "eq" && len(words) == 3:
		value, sure := valueOf(words[1], dotIsTop, values)
		text, isText := words[2].(*parse.StringNode)
		return isText && value == any(text.Text), sure && isText
	case function.Ident == "and" || function.Ident == "or":
		decisive, allSure := function.Ident == "or", true
		for _, word := range words[1:] {
			if truth, sure = guess(word, dotIsTop, values); sure && truth == decisive {
				return decisive, true
			}
			allSure = allSure && sure
		}
		return !decisive, allSure
	}
	return false, false
}

func valueOf(node parse.Node, dotIsTop bool, values map[string]any) (value any, sure bool) {
	var steps []string
	if field, ok := node.(*parse.FieldNode); ok && dotIsTop {
		steps = field.Ident
	} else if variable, ok := node.(*parse.VariableNode); ok && variable.Ident[0] == "$" {
		steps = variable.Ident[1:]
	}
	if len(steps) == 0 || steps[0] != "Values" {
		return nil, false
	}
	value = values
	for _, step := range steps[1:] {
		value, _ = member(value, step)
	}
	return value, true
}
