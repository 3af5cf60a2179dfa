package explore

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// fault identifies a finding from render to render, in which names and list positions differ.
type fault struct {
	rule, file string
	line       int
}

func faultAt(rule string, at render.Location) fault { return fault{rule, at.File, at.Line} }

func faultOf(f rules.Finding) fault { return faultAt(f.Rule, cmp.Or(f.Template, f.Location)) }

func placesOf(f rules.Finding) []render.Location {
	return append([]render.Location{f.Location, f.Template}, f.Related...)
}

func (e *explorer) isNew(f rules.Finding) bool {
	return !e.known[faultOf(f)] && !e.known[faultAt(f.Rule, f.Location)]
}

// judgeObjects narrows and confirms each new finding of a draft that rendered.
func (e *explorer) judgeObjects(settings []setting, draft *render.Release) {
	type suspect struct {
		rules.Finding
		files []*survey.File
	}
	var suspects []suspect
	for _, f := range e.check(draft, templateRules(), true) {
		if f.Severity != rules.Note && e.isNew(f) && !isAboutSample(f, draft, settings, false) {
			suspects = append(suspects, suspect{f, e.filesOf(f, draft)})
		}
	}
	for _, s := range suspects {
		if e.isNew(s.Finding) && len(s.files) > 0 {
			e.judgeFinding(settings, s.Finding, s.files)
		}
	}
}

// filesOf lists the files that take part in a finding.
func (e *explorer) filesOf(f rules.Finding, draft *render.Release) []*survey.File {
	var printers []string
	for _, object := range draft.Objects {
		if object.ObjectID == f.Object {
			_, name, _ := strings.Cut(object.Template, "/")
			printers = append(printers, path.Join(path.Dir(draft.Charts[0].Metadata.Path), name))
		}
	}
	for _, at := range placesOf(f) {
		printers = append(printers, at.File)
	}
	return slices.DeleteFunc(slices.Clone(e.files), func(file *survey.File) bool { return !slices.Contains(printers, file.Source.Path) })
}

// inSameFolders keeps those of all files that share a folder with one of some.
func inSameFolders(some, all []*survey.File) []*survey.File {
	return slices.DeleteFunc(slices.Clone(all), func(file *survey.File) bool {
		return !slices.ContainsFunc(some, func(other *survey.File) bool { return path.Dir(other.Source.Path) == path.Dir(file.Source.Path) })
	})
}

func (e *explorer) judgeFinding(settings []setting, f rules.Finding, files []*survey.File) {
	wanted := faultOf(f)
	isWanted := func(f rules.Finding) bool { return faultOf(f) == wanted && f.Severity != rules.Note }
	testIn := func(files []*survey.File) faultTest {
		return func(settings []setting) bool {
			draft := e.draft(settings, files)
			return draft != nil && len(draft.Objects) > 0 && slices.ContainsFunc(e.check(draft, []string{f.Rule}, true), isWanted)
		}
	}
	defer func() { e.known[wanted] = true }()
	// A finding's own files are mostly enough. But they can show it for want of the others, or not without them.
	likely := guesses(settings, files, placesOf(f))
	own, test, cause := files, testIn(files), []setting(nil)
	if test(likely[1]) {
		cause = least(likely[1], test, likely[0])
	}
	all := slices.DeleteFunc(e.filesFor(nil), func(file *survey.File) bool { return slices.Contains(files, file) })
	all = append(all, files...)
	if wide := testIn(all); len(cause) == 0 || !isMisplacement(f) && !wide(cause) {
		words := slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return survey.ShapeOf(s.Value)&(survey.Map|survey.List) != 0 })
		// In a chart of many components, the other files that matter are in the same folder.
		files, cause = inSameFolders(own, all), nil
		if test = testIn(files); len(files) < len(all) && test(settings) {
			cause = least(settings, test, likely[0], words)
		}
		if len(cause) == 0 || !wide(cause) {
			files, test = all, wide
			cause = least(settings, test, likely[0], words)
		}
	}
	better, fits := e.betterSample(cause, files)
	// Only a value in the wrong form says that the first shape was the wrong one.
	if fits && isMisplacement(f) {
		e.samples.Prefer(better.key, better.Sample)
	}
	if len(cause) == 0 || fits || e.lacksCompanion(cause, true, test) || missesWorkload(f) && e.workloadIsOff(f, cause, files) {
		return
	}
	e.confirm(cause, own, func(o *outcome) (rules.Finding, bool) {
		for _, f := range o.findings {
			if isWanted(f) && !isAboutSample(f, o.release, cause, true) {
				return f, true
			}
		}
		return rules.Finding{}, false
	})
}
