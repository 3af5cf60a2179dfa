// Package explore finds the faults that a chart hides behind switches that are off and keys that are empty.
//
// A survey of the templates says what each branch needs and where each key is printed. As many of
// these as fit together are packed into one scenario and rendered as a draft. Only when that shows a
// fault is the scenario narrowed to the least settings, which a full render then confirms.
//
// A draft renders only some of the files, and goes on past a `fail`. A stop is an error that ends one
// file's render. A companion is a value that a user would set along with another, such as the host of
// an Ingress that is switched on.
package explore

import (
	"cmp"
	"slices"
	"text/template/parse"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/sample"
	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// Check runs the rules with the given IDs on a release. Leaving out the fixes saves rendering them.
type Check func(release *render.Release, only []string, skipFixes bool) []rules.Finding

// Finding is a fault that the given values do not show.
type Finding struct {
	rules.Finding
	// Trial is the least that brings it out, and Release is the render of just that.
	Trial   render.Trial
	Release *render.Release
}

// Result is what exploring one release gave.
type Result struct {
	Findings []Finding
	// Branches counts the arms of if, with and range in the chart's own templates. Given of them ran
	// with the given values, and Reached in any render.
	Branches, Given, Reached int
	// Surveyed is false if the templates could not be read, so that nothing was counted.
	Surveyed bool
	// Unfinished says why the search did not come to its end, if it did not.
	Unfinished string
}

// The limits count renders and template steps, not time, so that the result is the same on every machine.
const (
	maxScenarios = 8
	maxWork      = 1_000_000
	// workPerRender is what a render costs beside its steps, in steps.
	workPerRender = 300
	bytesPerWork  = 100
)

type explorer struct {
	chart   *render.Chart
	plain   *render.Release
	drafter *render.Drafter
	check   Check
	survey  *survey.Chart
	samples *sample.Maker

	// files are those that are rendered. One that fails whatever the settings is taken out.
	files []*survey.File
	// untaken are the steps that no scenario has taken yet, and ran the nodes that any render has run.
	untaken []*survey.Step
	ran     map[parse.Node]bool
	// bans are the combinations of settings that are known to stop the render.
	bans       [][]setting
	work       int
	unfinished string

	// known has the faults that were reported or judged already.
	known map[fault]bool
	// tried has the full renders so far, and nil for those that the schema refuses.
	tried map[string]*outcome
	// askedFor are the keys that the chart's `required` or `fail` has asked for before.
	askedFor map[*survey.Key]bool
	findings []Finding
}

// Run explores a chart. plain is its render with the given values, and findings are that render's.
func Run(chart *render.Chart, plain *render.Release, findings []rules.Finding, check Check) Result {
	if plain.Values == nil || slices.ContainsFunc(plain.Failures, func(f render.Failure) bool { return f.Kind == render.FailedParse }) {
		return Result{Unfinished: "the chart does not load"}
	}
	apis, isUpgrade := plain.Capabilities()
	e := &explorer{
		chart: chart, plain: plain, drafter: chart.Drafter(), check: check, samples: sample.NewMaker(plain),
		survey: survey.Of(plain, apis, isUpgrade), ran: map[parse.Node]bool{}, known: map[fault]bool{}, tried: map[string]*outcome{},
		askedFor: map[*survey.Key]bool{},
	}
	for _, f := range findings {
		e.known[faultOf(f)], e.known[faultAt(f.Rule, f.Location)] = true, true
	}
	e.files = slices.Clone(e.survey.Files)
	for _, file := range e.files {
		e.untaken = append(e.untaken, file.Steps...)
	}
	e.untaken = slices.DeleteFunc(e.untaken, func(step *survey.Step) bool { return !isWorthTaking(step) })
	e.noteRun(plain)
	e.noteTaken(nil, nil)
	result := Result{Surveyed: true, Branches: len(e.survey.Branches), Given: e.reached()}
	e.search()
	slices.SortStableFunc(e.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Location.File, b.Location.File), a.Location.Line-b.Location.Line)
	})
	if result.Findings, result.Reached, result.Unfinished = e.findings, e.reached(), e.unfinished; e.isOverBudget() {
		result.Unfinished = "it reached its limit on work"
	}
	return result
}

func (e *explorer) search() {
	var switches []setting
	for round := 0; round < maxScenarios && !e.isOverBudget(); round++ {
		settings, planned := e.plan(min(boldness(round), anyChange), switches)
		if len(planned) == 0 && boldness(round) >= anyChange {
			return
		}
		if len(planned) > 0 && len(settings) > 0 {
			settings = e.render(settings, planned)
		}
		e.noteTaken(settings, planned)
		// The samples are first tried with the switches on, since many faults take one of each.
		if switches = nil; boldness(round) == switchesOn {
			switches = settings
		}
	}
}

// render drafts a scenario and judges what it shows. It returns the settings that are left once those that stop the render are out.
func (e *explorer) render(settings []setting, planned []*survey.Step) []setting {
	for !e.isOverBudget() {
		files := e.filesFor(planned)
		draft := e.draft(settings, files)
		if draft == nil {
			break
		}
		e.noteRun(draft)
		stops := draft.Stops()
		if len(stops) == 0 {
			e.judgeObjects(settings, draft)
			break
		}
		for _, stop := range stops {
			i := slices.IndexFunc(e.files, func(file *survey.File) bool { return file.Source == stop.File })
			if i < 0 {
				return settings
			}
			if stop.Cause == render.Runaway { // narrowing it down would run away again and again
				e.leaveOut(e.files[i])
				e.unfinished = stop.File.Path + " runs away with one of its samples"
				continue
			}
			// A file may fail only with another that it includes. A stop that is gone went with an earlier one.
			var found bool
			if settings, found = e.judgeStops(settings, e.files[i], e.files[i:i+1]); !found && stop.File == stops[0].File {
				if settings, found = e.judgeStops(settings, e.files[i], files); !found {
					return settings
				}
			}
		}
	}
	return settings
}

func (e *explorer) leaveOut(file *survey.File) {
	e.files = slices.DeleteFunc(slices.Clone(e.files), func(other *survey.File) bool { return other == file })
	e.untaken = slices.DeleteFunc(slices.Clone(e.untaken), func(step *survey.Step) bool { return step.File == file })
}

// filesFor leaves out the long files that are mostly text, such as CRDs and dashboards, unless they have steps to take.
func (e *explorer) filesFor(planned []*survey.Step) []*survey.File {
	const long, bytesPerStep = 16 << 10, 500
	return slices.DeleteFunc(slices.Clone(e.files), func(file *survey.File) bool {
		size := len(file.Source.Text)
		return size > long && size > bytesPerStep*len(file.Steps) && !slices.ContainsFunc(planned, func(step *survey.Step) bool { return step.File == file })
	})
}

// draft returns nil if Helm cannot merge the settings with the values, or the work is spent.
func (e *explorer) draft(settings []setting, files []*survey.File) *render.Release {
	if e.isOverBudget() {
		return nil
	}
	sources := make([]*render.Source, len(files))
	for i, file := range files {
		sources[i] = file.Source
		e.work += len(file.Source.Text) / bytesPerWork
	}
	e.work += workPerRender
	draft, err := e.drafter.Draft(newScenario(settings...).trial(), sources)
	if err != nil {
		return nil
	}
	e.work += draft.Ran(func(parse.Node) {})
	return draft
}

func (e *explorer) isOverBudget() bool { return e.work > maxWork }

func (e *explorer) noteRun(release *render.Release) {
	release.Ran(func(node parse.Node) { e.ran[node] = true })
}

// noteTaken strikes off the steps that a scenario took. A branch that did not run as planned is given up.
func (e *explorer) noteTaken(settings []setting, planned []*survey.Step) {
	s, wasPlanned := newScenario(settings...), map[*survey.Step]bool{}
	for _, step := range planned {
		wasPlanned[step] = true
	}
	e.untaken = slices.DeleteFunc(e.untaken, func(step *survey.Step) bool {
		return e.ran[step.Branch] || (step.Print != nil || wasPlanned[step]) && s.takes(step)
	})
}

func (e *explorer) reached() (count int) {
	for _, branch := range e.survey.Branches {
		if e.ran[branch] {
			count++
		}
	}
	return count
}
