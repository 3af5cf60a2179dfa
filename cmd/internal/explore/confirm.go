package explore

import (
	"fmt"
	"slices"
	"text/template/parse"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// workPerTry is what a full render costs beside its steps.
const workPerTry = 10 * workPerRender

// outcome is a full render, as Helm would make it, with its findings.
type outcome struct {
	settings []setting
	trial    render.Trial
	release  *render.Release
	findings []rules.Finding
}

func (e *explorer) try(settings []setting) *outcome {
	trial := newScenario(settings...).trial()
	id := fmt.Sprintf("%#v", trial)
	if o, ok := e.tried[id]; ok || e.isOverBudget() {
		return o
	}
	release, err := e.chart.Try(trial)
	if err != nil {
		return nil
	}
	e.work += workPerTry + release.Ran(func(parse.Node) {})
	e.tried[id] = nil
	if !e.breaksSchema(release) {
		e.tried[id] = &outcome{settings, trial, release, e.check(release, templateRules(), len(release.Stops()) == 0)}
	}
	return e.tried[id]
}

// breaksSchema reports whether the schema refuses something that it did not refuse in the given values.
func (e *explorer) breaksSchema(release *render.Release) bool {
	return slices.ContainsFunc(release.Failures, func(f render.Failure) bool {
		return f.Kind == render.FailedSchema && !slices.ContainsFunc(e.plain.Failures, func(given render.Failure) bool { return given.Message == f.Message })
	})
}

// confirm reports a fault if a full render shows it. The chart may refuse its cause alone, or fail
// elsewhere for want of a companion: then those are added, as far as they are needed.
func (e *explorer) confirm(cause []setting, files []*survey.File, find func(*outcome) (rules.Finding, bool)) {
	o := e.try(cause)
	if o == nil {
		return
	}
	f, found := find(o)
	if !found && len(o.release.Stops()) > 0 {
		companions, ok := e.companionsOf(cause)
		if !ok {
			return
		}
		if o = e.try(slices.Concat(cause, companions)); o == nil {
			return
		}
		f, found = find(o)
	}
	if !found || !e.isNew(f) {
		return
	}
	e.known[faultOf(f)] = true
	if len(o.release.Stops()) == 0 { // try has proven the fixes of a render that stops
		f.Fixes = e.fixesOf(f, o, files)
	}
	e.findings = append(e.findings, Finding{asExplored(f), o.trial, o.release})
}

// companionsOf finds the least that a chart asks for beside some settings.
func (e *explorer) companionsOf(cause []setting) (companions []setting, found bool) {
	renders := func(settings []setting) bool {
		draft := e.draft(settings, e.filesFor(nil))
		return draft != nil && !draft.Refuses() && !slices.ContainsFunc(draft.Stops(), func(stop render.Stop) bool { return stop.Cause == render.MissingValue })
	}
	s := e.newSolver(cause...)
	s.bans = e.bans
	if e.avoidRefusals(s); !renders(s.effective()) {
		e.addCompanions(s, false)
		if e.avoidRefusals(s); !renders(s.effective()) {
			return nil, false
		}
	}
	// A chart mostly asks for the same again, such as a password.
	candidates := s.effective()[len(cause):]
	usual := slices.DeleteFunc(slices.Clone(candidates), func(each setting) bool { return !e.askedFor[each.key] })
	if len(usual) > 0 && len(usual) < len(candidates) && renders(slices.Concat(cause, usual)) {
		candidates = usual
	}
	companions = needed(cause, candidates, false, renders)
	for _, each := range companions {
		e.askedFor[each.key] = true
	}
	return companions, true
}

// fixesOf has a finding's fixes tried on its own files, which spares rendering the whole chart for each.
func (e *explorer) fixesOf(f rules.Finding, o *outcome, files []*survey.File) []rules.Fix {
	for _, release := range []*render.Release{e.draft(o.settings, files), o.release} {
		if release == nil {
			continue
		}
		for _, same := range e.check(release, templateRules(), false) {
			if faultOf(same) == faultOf(f) {
				return same.Fixes
			}
		}
	}
	return f.Fixes
}

// asExplored moves a finding to the template's line, and takes from it what holds only for the trial:
// its flags, and the certainty of its fixes.
func asExplored(f rules.Finding) rules.Finding {
	if f.Template.File != "" && f.Template != f.Location && f.Key != nil {
		f.Location, f.Related, f.Vendored = f.Template, append([]render.Location{f.Location}, f.Related...), false
	}
	f.Flag, f.Fixes = "", slices.Clone(f.Fixes)
	for i := range f.Fixes {
		f.Fixes[i].Automatic = false
	}
	return f
}
