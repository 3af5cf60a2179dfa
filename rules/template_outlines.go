package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/outline"
)

// outlined is a template's body, or one of its defines, with all its branches.
type outlined struct {
	*render.Source
	member     *render.Member
	name       string // of the define
	tree       *parse.Tree
	statements []*outline.Statement
	// evaluator has the values of its chart.
	evaluator outline.Evaluator
	// isRepeat is true under a chart's second alias.
	isRepeat bool
}

// outlines are those of the templates that the user can edit, apart from the notes.
func (p *pass) outlines() []outlined {
	if p.outlined != nil {
		return p.outlined
	}
	p.outlined = []outlined{}
	seen := map[string]bool{}
	for _, member := range p.Charts {
		if !p.mayInstall(member) {
			continue
		}
		evaluator, isRepeat := outline.Evaluator{Values: member.Scope.Lookup(p.Values)}, seen[member.Metadata.Path]
		seen[member.Metadata.Path] = true
		for _, source := range member.Templates {
			if source.Packaged && len(member.Scope) > 0 || path.Ext(source.Path) == ".txt" || p.hasInvisibleChars(source.Path) {
				continue
			}
			for _, template := range outline.Of(source.Trees()) {
				p.outlined = append(p.outlined, outlined{source, member, template.Name, template.Tree, template.Statements, evaluator, isRepeat})
			}
		}
	}
	return p.outlined
}

// writtenOutlines yields each template once, however many aliases its chart has.
func (p *pass) writtenOutlines(yield func(outlined) bool) {
	if p.SkipStatic {
		return
	}
	for _, t := range p.outlines() {
		if !t.isRepeat && !yield(t) {
			return
		}
	}
}

// chartOutlines is for the rules about a chart's own keys: a library has none, and without the merged values none is known.
func (p *pass) chartOutlines(yield func(outlined) bool) {
	if p.Values == nil || p.valuesHaveInvisibleChars() {
		return
	}
	for t := range p.writtenOutlines {
		if !t.member.Library && t.member.Values != nil && !yield(t) {
			return
		}
	}
}

// span gives the bytes of a word of a pipeline. The parser places a chain of fields at its second step.
func (t outlined) span(node parse.Node) (start, end int) {
	text, at := node.String(), int(node.Position())
	from := max(at-len(text), 0)
	if i := strings.LastIndex(t.Text[from:min(at+len(text), len(t.Text))], text); i >= 0 {
		return from + i, from + i + len(text)
	}
	return at, at + 1
}

// at starts a finding about a word of a pipeline.
func (t outlined) at(node parse.Node, format string, args ...any) Finding {
	place := t.At(t.span(node))
	return Finding{Message: fmt.Sprintf(format, args...), Origin: render.Origin{Location: place, Template: place, Vendored: t.Vendored}}
}

// refs yields each word that names a key itself, with its statement.
func (t outlined) refs(yield func(*outline.Statement, outline.Ref) bool) {
	for _, s := range t.statements {
		for _, ref := range s.Refs {
			if !ref.IsItem && !ref.Rebound && !ref.Indirect && len(ref.Key) > 0 && !yield(s, ref) {
				return
			}
		}
	}
}

// mentionsKey reports whether one of the statements names a key, or something below it.
func mentionsKey(statements []*outline.Statement, key render.Path) bool {
	return slices.ContainsFunc(statements, func(s *outline.Statement) bool {
		return slices.ContainsFunc(s.Refs, func(ref outline.Ref) bool { return ref.Key.HasPrefix(key) })
	})
}

// valueStatements yields the statements that name a key, once the release has rendered.
func (p *pass) valueStatements(yield func(outlined, *outline.Statement) bool) {
	if p.Values == nil || len(p.Objects) == 0 {
		return
	}
	for _, t := range p.outlines() {
		if t.member.Library {
			continue
		}
		for _, s := range t.statements {
			if len(s.Refs) > 0 && !yield(t, s) {
				return
			}
		}
	}
}

// reads is Release.Reads, worked out once.
func (p *pass) reads() render.Reads {
	if p.readKeys == nil {
		p.readKeys = new(p.Reads())
	}
	return *p.readKeys
}
