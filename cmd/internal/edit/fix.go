package edit

import (
	"fmt"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

// mostRounds bounds a chain of fixes that each reveal the next, as in a loop over many large numbers.
const mostRounds = 100

// Fix makes the automatic fixes of the selected releases that harm no reader, and returns the findings that they fix.
func (e *Editor) Fix(findings []report.Finding) (fixed []rules.Finding, err error) {
	var charts []string
	for _, f := range findings {
		if f.Fixable() && !slices.Contains(charts, f.Chart) {
			charts = append(charts, f.Chart)
		}
	}
	// Charts may share a file, so each starts from the edits of those before it.
	for _, chart := range charts {
		f := &fixer{Editor: e, chart: chart, states: map[string]job.State{}, tried: map[identity]int{}, reasons: map[identity]string{}}
		if err := f.run(); err != nil {
			return nil, err
		}
		fixed = append(fixed, f.fixed...)
	}
	return fixed, nil
}

// fixer fixes the selected releases of one chart.
type fixer struct {
	*Editor
	chart    string
	releases []estate.Release
	// states are those of the releases with the edits so far, by their keys.
	states map[string]job.State
	fixed  []rules.Finding
	// tried counts a finding's fixes that did not hold, and reasons says why the first did not.
	tried   map[identity]int
	reasons map[identity]string
}

// identity tells findings apart across edits, none of which adds or removes a line.
type identity struct {
	rule, file, object, field, message string
	line                               int
}

func identify(f rules.Finding) identity {
	return identity{f.Rule, f.Location.File, f.Object.String(), f.Field.String(), f.Message, f.Location.Line}
}

// attempt is a finding with the edits that are next to be tried for it.
type attempt struct {
	rules.Finding
	release estate.Release
	edits   []patch.Edit
}

func (f *fixer) run() error {
	if err := f.start(); err != nil {
		return err
	}
	rounds := 0
	for attempts := f.untried(); len(attempts) > 0; attempts = f.untried() {
		if rounds++; rounds > mostRounds {
			f.runner.Noticef("%s still has fixable findings after %d rounds; run --fix again for the rest", f.chart, mostRounds)
			break
		}
		if _, err := f.keepSome(attempts); err != nil {
			return err
		}
	}
	for _, release := range f.releases {
		for _, finding := range f.states[release.Key].Findings {
			if reason := f.reasons[identify(finding)]; reason != "" {
				f.runner.Noticef("%s:%d: %s is not fixed: %s", finding.Location.File, finding.Location.Line, finding.Rule, reason)
			}
		}
	}
	return nil
}

// start checks the chart's releases with the edits so far.
func (f *fixer) start() error {
	all, err := f.everything(f.edited)
	if err != nil {
		return err
	}
	for _, release := range all {
		if release.Selected && release.Chart.Name == f.chart && release.Skipped == "" {
			f.releases = append(f.releases, f.withDraft(release, f.edited))
		}
	}
	subjects, err := f.runner.Subjects(f.releases)
	if err != nil {
		return err
	}
	readers := make([]*reader, len(subjects))
	for i, subject := range subjects {
		readers[i] = &reader{before: subject, after: subject}
	}
	err = f.compare(readers, nil)
	f.note(readers)
	return err
}

func (f *fixer) note(readers []*reader) {
	for _, r := range readers {
		f.states[r.before.Key] = r.After
	}
}

// untried lists the findings with a fix that is yet to be tried, and passes over fixes in files that may not be edited.
func (f *fixer) untried() (attempts []attempt) {
	for _, release := range f.releases {
		state := f.states[release.Key]
		for _, finding := range state.Findings {
			id := identify(finding)
			fixes := slices.DeleteFunc(slices.Clone(finding.Fixes), func(fix rules.Fix) bool { return !fix.Automatic || len(fix.Edits) == 0 })
			for f.tried[id] < len(fixes) {
				next := attempt{finding, release, fixes[f.tried[id]].Edits}
				if err := f.mayEdit(next, state); err != nil {
					f.refuse(next, err.Error())
					continue
				}
				if !slices.ContainsFunc(attempts, func(other attempt) bool { return identify(other.Finding) == id }) {
					attempts = append(attempts, next)
				}
				break
			}
		}
	}
	return attempts
}

func (f *fixer) mayEdit(a attempt, state job.State) error {
	for _, edit := range a.edits {
		if lock := state.Locks[edit.File]; lock != "" {
			return fmt.Errorf("%s %s", edit.File, lock)
		}
		if _, err := f.open(edit.File, a.release, f.edited); err != nil {
			return err
		}
	}
	return nil
}

func (f *fixer) refuse(a attempt, reason string) {
	id := identify(a.Finding)
	if f.tried[id]++; f.reasons[id] == "" {
		f.reasons[id] = reason
	}
}

// keepSome tries the fixes together, since a chart may render only with all of them, and then in
// halves. It stops at the first set that holds, whose edits make the others' offsets stale.
func (f *fixer) keepSome(attempts []attempt) (kept bool, err error) {
	reason, err := f.try(attempts)
	switch {
	case err != nil || reason == "":
		return err == nil, err
	case len(attempts) == 1:
		f.refuse(attempts[0], reason)
		return false, nil
	}
	if kept, err = f.keepSome(attempts[:len(attempts)/2]); kept || err != nil {
		return kept, err
	}
	return f.keepSome(attempts[len(attempts)/2:])
}

// try keeps the fixes, or returns why not.
func (f *fixer) try(attempts []attempt) (reason string, err error) {
	next, err := f.apply(attempts)
	if err != nil {
		return err.Error(), nil //nolint:nilerr // edits that collide are a reason to try them apart
	}
	readers, err := f.readers(f.edited, next)
	if err == nil {
		err = f.compare(readers, nil)
	}
	if err != nil {
		return "", err
	}
	if !slices.ContainsFunc(readers, func(r *reader) bool { return r.before.Selected && r.After.Failure == "" }) {
		return "the chart does not render with the edit", nil
	}
	for _, r := range readers {
		if reason := harm(r, attempts); reason != "" {
			return reason, nil
		}
	}
	f.note(readers)
	f.edited = next
	for _, a := range attempts {
		f.fixed = append(f.fixed, a.Finding)
	}
	return "", nil
}

func (f *fixer) apply(attempts []attempt) (draft, error) {
	edits := map[string][]patch.Edit{}
	for _, a := range attempts {
		for _, edit := range a.edits {
			edits[workdir.Real(edit.File)] = append(edits[workdir.Real(edit.File)], edit)
		}
	}
	next := maps.Clone(f.edited)
	for _, real := range slices.Sorted(maps.Keys(edits)) {
		data, err := f.open(edits[real][0].File, attempts[0].release, f.edited)
		if err == nil {
			next[real], err = patch.Apply(data, edits[real])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", edits[real][0].File, err)
		}
	}
	return next, nil
}

// harm says what is wrong with the fixes for one reader: they may change only the fields of its own findings that they fix.
func harm(r *reader, attempts []attempt) string {
	isLeft := func(finding rules.Finding) bool {
		return slices.ContainsFunc(r.After.Findings, func(left rules.Finding) bool { return identify(left) == identify(finding) })
	}
	if slices.ContainsFunc(attempts, func(a attempt) bool { return a.release.Key == r.before.Key && isLeft(a.Finding) }) {
		return "the edit does not remove the finding"
	}
	fixed := slices.DeleteFunc(slices.Clone(r.Before.Findings), func(finding rules.Finding) bool {
		return isLeft(finding) || !slices.ContainsFunc(attempts, func(a attempt) bool {
			return a.Rule == finding.Rule && a.Location.Line == finding.Location.Line && workdir.Real(a.Location.File) == workdir.Real(finding.Location.File)
		})
	})
	switch {
	case r.before.Skipped != "" && hasSameValues(r) && !r.readsWhole():
		return "" // its part of the file is untouched
	case r.Before.Failure != "" && (r.before.Selected || r.before.Assumed || len(fixed) > 0):
		return "" // it did not render before, so there is nothing to compare with
	case r.unproven() != "":
		return r.unproven()
	case r.After.Failure != "" && r.before.Selected:
		return "the chart does not render with the edit"
	case r.After.Failure != "":
		return fmt.Sprintf("%s does not render with the edit", r.before)
	case r.Before.Failure != "", slices.ContainsFunc(fixed, func(finding rules.Finding) bool { return finding.Object.Kind == "" }):
		return "" // the fault hid a part of the file, so there is no telling what should come of it
	case r.Reshaped != "":
		return fmt.Sprintf("in %s the edit would %s", r.before, r.Reshaped)
	}
	if f, isNew := r.newError(); isNew && !slices.ContainsFunc(fixed, func(m rules.Finding) bool { return m.Object == f.Object }) {
		return fmt.Sprintf("the edit would bring %s the error %s: %s", r.before, f.Rule, f.Message)
	}
	for _, d := range r.Differences {
		if !slices.ContainsFunc(fixed, func(m rules.Finding) bool { return m.Object == d.Object && overlap(m.Field, d.Field) }) {
			return fmt.Sprintf("in %s the edit would also change %s of %s", r.before, d.Field, d.Object)
		}
	}
	return ""
}

func overlap(a, b render.Path) bool { return a.HasPrefix(b) || b.HasPrefix(a) }

// readsWhole reports whether an edited file is one that the release takes, or may take, its values from as they are written.
func (r *reader) readsWhole() bool {
	return slices.ContainsFunc(r.before.Render.Layers, func(layer render.ValuesLayer) bool {
		return layer.Values == "" && slices.Contains(r.files, workdir.Real(layer.File))
	}) || slices.ContainsFunc(r.before.MayRead, func(file string) bool { return slices.Contains(r.files, workdir.Real(file)) })
}
