package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/invisible"
)

// fileWithInvisibleChars is a source with invisible characters in its structure.
type fileWithInvisibleChars struct {
	*render.Source
	hits     []invisible.Hit
	isValues bool
}

// filesWithInvisibleChars are found once, since other rules ask so that they do not report the symptoms.
func (p *pass) filesWithInvisibleChars() []fileWithInvisibleChars {
	if p.invisible != nil {
		return p.invisible
	}
	p.invisible = []fileWithInvisibleChars{}
	add := func(source *render.Source, hits []invisible.Hit, isValues bool) {
		if len(hits) > 0 && !slices.ContainsFunc(p.invisible, func(known fileWithInvisibleChars) bool { return known.Path == source.Path }) {
			p.invisible = append(p.invisible, fileWithInvisibleChars{source, hits, isValues})
		}
	}
	for _, source := range p.valuesSources() {
		outside := func(hit invisible.Hit) bool { return !source.Holds(source.At(hit.Offset, hit.End())) }
		add(source.Source, slices.DeleteFunc(invisible.InYAML(source.Text), outside), true)
	}
	for _, member := range p.Charts {
		if !p.mayInstall(member) {
			continue
		}
		if member.Metadata != nil {
			add(member.Metadata, invisible.InYAML(member.Metadata.Text), false)
		}
		for _, source := range member.Templates {
			add(source, invisible.InTemplate(source.Text, path.Ext(source.Path) != ".txt"), false)
		}
	}
	return p.invisible
}

func (p *pass) valuesHaveInvisibleChars() bool {
	return slices.ContainsFunc(p.filesWithInvisibleChars(), func(file fileWithInvisibleChars) bool { return file.isValues })
}

func (p *pass) hasInvisibleChars(file string) bool {
	return slices.ContainsFunc(p.filesWithInvisibleChars(), func(known fileWithInvisibleChars) bool { return known.Path == file })
}

// invisibleCharsExplain reports whether invisible characters account for a failed render.
func (p *pass) invisibleCharsExplain(failure render.Failure) bool {
	switch failure.Kind {
	case render.FailedParse:
		return slices.ContainsFunc(p.filesWithInvisibleChars(), func(file fileWithInvisibleChars) bool {
			return file.Path == failure.Location.File && slices.ContainsFunc(file.hits, func(hit invisible.Hit) bool { return hit.Place == invisible.InAction })
		})
	case render.FailedExecution:
		return p.valuesHaveInvisibleChars()
	case render.FailedYAML:
		return p.hasInvisibleChars(failure.Location.File) || len(p.filesWithInvisibleChars()) > 0 && slices.ContainsFunc(failure.Rendered, invisible.In)
	default:
		return p.hasInvisibleChars(failure.Location.File)
	}
}

// isGarbledByInvisibleChars reports whether an object's structure is not what its author saw.
func (p *pass) isGarbledByInvisibleChars(object *render.Object) bool {
	return len(p.filesWithInvisibleChars()) > 0 && (invisible.In(object.Text) || strings.Contains(object.Text, `\_`))
}
