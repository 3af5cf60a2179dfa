// Package mend chooses the automatic fixes of a chart that hold up when it is checked again. It writes nothing.
package mend

import (
	"fmt"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

// maxRounds bounds the chain of fixes that each bring the next to light, as in a loop over many large numbers.
const maxRounds = 100

// Files are the edited files' contents, by path.
type Files map[string][]byte

// Chart is what Run needs of a chart.
type Chart struct {
	// Check lints the chart in each of its environments, with the files standing in for those on disk.
	Check func(Files) (State, error)
	// Read returns a file that may be edited, or says why it may not.
	Read func(path string) ([]byte, error)
}

// State is the outcome of a check.
type State struct {
	Findings []rules.Finding
	// Refused names the environments in which Helm would refuse the chart, and Total counts all of them.
	Refused []string
	Total   int
}

// Result says what was mended, and what was not.
type Result struct {
	Files  Files
	Mended []rules.Finding
	Left   []Refusal
}

// Refusal is a finding whose automatic fix was not kept.
type Refusal struct {
	rules.Finding
	Reason string
}

// Run applies automatic fixes on top of files until none is left that holds.
func Run(chart Chart, files Files) (Result, error) {
	state, err := chart.Check(files)
	if err != nil {
		return Result{}, err
	}
	m := mender{Chart: chart, state: state, Result: Result{Files: files}, refused: map[identity]string{}}
	for range maxRounds {
		before := len(m.Mended)
		if err := m.keepSome(m.untried()); err != nil {
			return Result{}, err
		}
		if len(m.Mended) == before {
			break
		}
	}
	for _, finding := range m.state.Findings {
		if reason, refused := m.refused[identify(finding)]; refused {
			m.Left = append(m.Left, Refusal{finding, reason})
		}
	}
	return m.Result, nil
}

type mender struct {
	Chart
	Result
	state   State
	refused map[identity]string
}

// identity tells findings apart across edits, none of which adds or removes a line.
type identity struct {
	rule, file, object, field, message string
	line                               int
}

func identify(f rules.Finding) identity {
	return identity{f.Rule, f.Location.File, f.Object.String(), f.Field.String(), f.Message, f.Location.Line}
}

func automaticEdits(finding rules.Finding) []patch.Edit {
	for _, fix := range finding.Fixes {
		if fix.Automatic {
			return fix.Edits
		}
	}
	return nil
}

// untried lists the findings with a fix that is yet to be tried, and refuses those in files that may not be edited.
func (m *mender) untried() []rules.Finding {
	var findings []rules.Finding
	for _, finding := range m.state.Findings {
		edits := automaticEdits(finding)
		for _, edit := range edits {
			if _, err := m.current(edit.File); err != nil {
				m.refused[identify(finding)] = err.Error()
			}
		}
		if _, refused := m.refused[identify(finding)]; len(edits) > 0 && !refused {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (m *mender) current(path string) ([]byte, error) {
	if data, edited := m.Files[path]; edited {
		return data, nil
	}
	return m.Read(path)
}

// keepSome tries the fixes together, since a chart may render only with all of them, and then in
// halves. It stops at the first set that holds, whose edits make the others' offsets stale.
func (m *mender) keepSome(findings []rules.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	reason, err := m.try(findings)
	if err != nil || reason == "" {
		return err
	}
	if len(findings) == 1 {
		m.refused[identify(findings[0])] = reason
		return nil
	}
	before, half := len(m.Mended), len(findings)/2
	if err := m.keepSome(findings[:half]); err != nil || len(m.Mended) > before {
		return err
	}
	return m.keepSome(findings[half:])
}

// try keeps the findings' fixes, or returns why not.
func (m *mender) try(findings []rules.Finding) (reason string, err error) {
	files, err := m.edited(findings)
	if err != nil {
		return err.Error(), nil //nolint:nilerr // edits that collide are a reason to try them apart
	}
	after, err := m.Check(files)
	if err != nil {
		return "", err
	}
	isNew := func(environment string) bool { return !slices.Contains(m.state.Refused, environment) }
	if len(after.Refused) == after.Total || slices.ContainsFunc(after.Refused, isNew) {
		return "the chart does not render with the edit", nil
	}
	remaining := map[identity]bool{}
	for _, finding := range after.Findings {
		remaining[identify(finding)] = true
	}
	if slices.ContainsFunc(findings, func(finding rules.Finding) bool { return remaining[identify(finding)] }) {
		return "the edit does not remove the finding", nil
	}
	m.Files, m.state, m.Mended = files, after, append(m.Mended, findings...)
	return "", nil
}

func (m *mender) edited(findings []rules.Finding) (Files, error) {
	edits := map[string][]patch.Edit{}
	for _, finding := range findings {
		for _, edit := range automaticEdits(finding) {
			edits[edit.File] = append(edits[edit.File], edit)
		}
	}
	files := Files{}
	maps.Copy(files, m.Files)
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		data, err := m.current(path)
		if err == nil {
			files[path], err = patch.Apply(data, edits[path])
		}
		if err != nil {
			return nil, fmt.Errorf("cannot edit %s: %w", path, err)
		}
	}
	return files, nil
}
