package explore

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// stopIn drafts some files, and returns what stops one of them.
func (e *explorer) stopIn(settings []setting, file *survey.File, among []*survey.File) (render.Stop, bool) {
	if draft := e.draft(settings, among); draft != nil {
		e.noteRun(draft)
		for _, stop := range draft.Stops() {
			if stop.File == file.Source {
				return stop, true
			}
		}
	}
	return render.Stop{}, false
}

// judgeStops finds, one by one, the settings under which a file does not render beside some others.
// It returns the scenario without them, and whether there were any.
func (e *explorer) judgeStops(settings []setting, file *survey.File, files []*survey.File) (rest []setting, found bool) {
	for {
		stop, stopped := e.stopIn(settings, file, files)
		if !stopped {
			return settings, found
		}
		found = true
		// Where YAML is found invalid depends on the lines around, so any such failure counts as the same.
		test := func(settings []setting) bool {
			other, stopped := e.stopIn(settings, file, files)
			return stopped && other.Kind == stop.Kind && (stop.Kind == render.FailedYAML || other.Message == stop.Message)
		}
		cause := least(settings, test, guesses(settings, files, append(stop.Related, stop.Location))...)
		if len(cause) == 0 {
			e.leaveOut(file)
			return settings, found
		}
		if better, fits := e.betterSample(cause, files); fits {
			e.samples.Prefer(better.key, better.Sample)
			settings = replaced(settings, better)
			continue
		}
		// A helper that fails does so in every file that includes it.
		message := fault{rule: stop.Message, file: file.Source.Path, line: stop.Location.Line}
		if stop.Kind != render.FailedYAML {
			message = fault{rule: stop.Message, file: culprit(cause, e.bans).key.Path.String()}
		}
		if !e.known[message] && isChartsFault(stop, cause) && !e.lacksCompanion(cause, stop.Kind != render.FailedYAML, test) {
			e.known[message] = true
			e.confirm(cause, files, func(o *outcome) (rules.Finding, bool) {
				f, found := o.findingAbout(stop)
				if last := culprit(cause, nil); stop.Kind == render.FailedYAML && last.key.Input == survey.Value && isTrue(last.Value) {
					// The parser's words are the same for every such fault.
					f.Message = fmt.Sprintf("with %s set, %s", last.key.Path, f.Message)
				}
				return f, found
			})
		}
		settings, e.bans = without(settings, culprit(cause, e.bans).key), append(e.bans, cause)
	}
}

// culprit is the setting to do without: one that has stopped a render before, or else the one
// whose loss closes the fewest branches, which is a sample or the innermost switch.
func culprit(cause []setting, bans [][]setting) setting {
	failures := func(s setting) (count int) {
		for _, ban := range bans {
			if slices.ContainsFunc(ban, func(other setting) bool { return other.key == s.key }) {
				count++
			}
		}
		return count / 2
	}
	isSample := func(s setting) verdict { return verdictOf(s.madeUp) }
	return slices.MaxFunc(cause, func(a, b setting) int {
		return cmp.Or(cmp.Compare(isSample(a), isSample(b)), failures(a)-failures(b), len(a.key.Path)-len(b.key.Path))
	})
}

// findingAbout returns the finding for the same failure in a full render.
func (o *outcome) findingAbout(drafted render.Stop) (rules.Finding, bool) {
	for _, stop := range o.release.Stops() {
		if stop.File != drafted.File || stop.Kind != drafted.Kind || stop.Cause != drafted.Cause {
			continue
		}
		var nearest []rules.Finding
		for _, f := range o.findings {
			if rule, _ := rules.Lookup(f.Rule); !rule.StopsRender || f.Severity != rules.Error {
				continue
			}
			if slices.ContainsFunc(placesOf(f), func(at render.Location) bool { return at.File == stop.Location.File && at.Line == stop.Location.Line }) {
				return f, true
			}
			if f.Location.File == stop.Location.File || f.Location.File == stop.File.Path {
				nearest = append(nearest, f)
			}
		}
		if len(nearest) > 0 {
			return nearest[0], true
		}
	}
	return rules.Finding{}, false
}
