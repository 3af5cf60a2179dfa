package rules

import (
	"slices"

	"github.com/chartfit/chartfit/render"
)

// templateAt finds the template that holds a location, with its chart.
func (p *pass) templateAt(location render.Location) (*render.Source, *render.Member) {
	for _, member := range p.Charts {
		for _, source := range member.Templates {
			if source.Path == location.File {
				return source, member
			}
		}
	}
	return nil, nil
}

// mayInstall reports whether a chart is switched on, or the render stopped before that was decided.
func (p *pass) mayInstall(member *render.Member) bool { return member.Enabled || !p.Charts[0].Enabled }

// valuesSource is a values file, whose keys lie at scope in the root's values.
type valuesSource struct {
	*render.Source
	scope render.Path
	// member is the chart whose defaults these are, or nil for a -f file.
	member *render.Member
}

// valuesSources lists the values files that the user can edit, each once.
func (p *pass) valuesSources() []valuesSource {
	var sources []valuesSource
	add := func(source valuesSource) {
		if !slices.ContainsFunc(sources, func(known valuesSource) bool { return known.Path == source.Path && !known.IsPart() && !source.IsPart() }) {
			sources = append(sources, source)
		}
	}
	for _, member := range p.Charts {
		if member.Values != nil && p.mayInstall(member) && (len(member.Scope) == 0 || !member.Values.Packaged) {
			add(valuesSource{member.Values, member.Scope, member})
		}
	}
	for _, source := range p.ValuesFiles {
		add(valuesSource{Source: source})
	}
	return sources
}

// editableAt finds the template or values file that holds a location, or returns nil.
func (p *pass) editableAt(location render.Location) *render.Source {
	for _, source := range p.valuesSources() {
		if source.Holds(location) {
			return source.Source
		}
	}
	source, _ := p.templateAt(location)
	return source
}

// precedence orders values as Helm does: a subchart's, the chart's, each -f file's, then flags.
func (p *pass) precedence(origin render.Origin) int {
	if origin.Flag != "" {
		return len(p.ValuesFiles) + 1
	}
	for i, file := range p.ValuesFiles {
		if file.Holds(origin.Location) {
			return i + 1
		}
	}
	if origin.Vendored {
		return -1
	}
	return 0
}

// scopeOf is the scope of the innermost chart whose values hold a key.
func (p *pass) scopeOf(key render.Path) (scope render.Path) {
	for _, member := range p.Charts {
		if len(member.Scope) > len(scope) && len(key) > len(member.Scope) && key.HasPrefix(member.Scope) {
			scope = member.Scope
		}
	}
	return scope
}

func (p *pass) hasOtherAlias(member *render.Member) bool {
	return slices.ContainsFunc(p.Charts, func(other *render.Member) bool {
		return other != member && other.Metadata.Path == member.Metadata.Path
	})
}
