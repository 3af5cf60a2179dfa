package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/invisible"
)

// pastedFile is a source with invisible characters in its structure.
type pastedFile struct {
	*render.Source
	hits     []invisible.Hit
	isValues bool
}

// pastedFiles are found once, since other rules ask so that they do not report the symptoms.
func (p *pass) pastedFiles() []pastedFile {
	if p.pasted != nil {
		return p.pasted
	}
	p.pasted = []pastedFile{}
	add := func(source *render.Source, hits []invisible.Hit, isValues bool) {
		if len(hits) > 0 && !slices.ContainsFunc(p.pasted, func(known pastedFile) bool { return known.Path == source.Path }) {
			p.pasted = append(p.pasted, pastedFile{source, hits, isValues})
		}
	}
	for _, source := range p.valuesSources() {
		add(source.Source, invisible.InYAML(source.Text), true)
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
	return p.pasted
}

func (p *pass) hasPastedValues() bool {
	return slices.ContainsFunc(p.pastedFiles(), func(file pastedFile) bool { return file.isValues })
}

func (p *pass) isPasted(file string) bool {
	return slices.ContainsFunc(p.pastedFiles(), func(pasted pastedFile) bool { return pasted.Path == file })
}

// pasteExplains reports whether invisible characters account for a failed render.
func (p *pass) pasteExplains(failure render.Failure) bool {
	switch failure.Kind {
	case render.FailedParse:
		return slices.ContainsFunc(p.pastedFiles(), func(file pastedFile) bool {
			return file.Path == failure.Location.File && slices.ContainsFunc(file.hits, func(hit invisible.Hit) bool { return hit.Place == invisible.InAction })
		})
	case render.FailedExecution:
		return p.hasPastedValues()
	case render.FailedYAML:
		return p.isPasted(failure.Location.File) || len(p.pastedFiles()) > 0 && slices.ContainsFunc(failure.Rendered, invisible.In)
	default:
		return p.isPasted(failure.Location.File)
	}
}

// faults lists an object's faults of one kind, unless pasted characters have bent its structure.
func (p *pass) faults(object *render.Object, kind render.FaultKind) []render.FieldFault {
	faults := slices.DeleteFunc(slices.Clone(object.Faults), func(fault render.FieldFault) bool { return fault.Kind != kind })
	if len(faults) > 0 && len(p.pastedFiles()) > 0 && (invisible.In(object.Text) || strings.Contains(object.Text, `\_`)) {
		return nil
	}
	return faults
}
