package rules

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

// maxFixRenders bounds the renders that one release spends on its fixes. Those that are left untried are not shown.
const maxFixRenders = 12

// fixOnTrial is a fix with edits, and the finding that it should mend.
type fixOnTrial struct {
	finding *Finding
	fix     *Fix
}

// fixProof renders fixes, as many at a time as it can.
type fixProof struct {
	*pass
	before  findingsByLine
	renders int
	proven  map[*Fix]bool
}

// keepProvenFixes drops each fix whose edits do not mend their finding when the chart is rendered with them.
func (p *pass) keepProvenFixes(findings []Finding) {
	proof := fixProof{pass: p, before: indexByLine(findings), proven: map[*Fix]bool{}}
	// A finding's fixes are alternatives, so each goes into another round.
	var rounds [][]fixOnTrial
	for i := range findings {
		findings[i].moveAdviceToHelp()
		if p.SkipFixes {
			findings[i].Fixes = nil
		}
		for j := range findings[i].Fixes {
			if j == len(rounds) {
				rounds = append(rounds, nil)
			}
			rounds[j] = append(rounds[j], fixOnTrial{&findings[i], &findings[i].Fixes[j]})
		}
	}
	for _, round := range rounds {
		proof.try(round)
	}
	for i := range findings {
		var kept []Fix
		for j, fix := range findings[i].Fixes {
			if proof.proven[&findings[i].Fixes[j]] {
				kept = append(kept, fix)
			}
		}
		findings[i].Fixes = kept
	}
}

// moveAdviceToHelp leaves only the fixes that have edits. One without cannot be rendered, so it is no more than advice.
func (f *Finding) moveAdviceToHelp() {
	var advice []string
	var fixes []Fix
	for _, fix := range f.Fixes {
		if len(fix.Edits) > 0 {
			fixes = append(fixes, fix)
		} else if fix.Description != "" {
			advice = append(advice, fix.Description)
		}
	}
	if f.Fixes = fixes; advice != nil {
		f.Help = strings.TrimPrefix(f.Help+"; "+strings.Join(advice, ", or "), "; ")
	}
}

// textOf is the whole of a file of the release.
func (p *pass) textOf(file string) string {
	sources := slices.Clone(p.ValuesFiles)
	for _, member := range p.Charts {
		sources = append(append(sources, member.Metadata, member.Values), member.Templates...)
	}
	if i := slices.IndexFunc(sources, func(source *render.Source) bool { return source != nil && source.Path == file }); i >= 0 {
		return sources[i].Text
	}
	return ""
}

func (f *fixProof) try(trials []fixOnTrial) {
	if len(trials) == 0 || f.renders == maxFixRenders {
		return
	}
	after, ok := f.findingsAfter(trials)
	if !ok || slices.ContainsFunc(after, func(finding Finding) bool { return f.isHarm(finding, trials) }) {
		if len(trials) > 1 {
			f.try(trials[:len(trials)/2])
			f.try(trials[len(trials)/2:])
		}
		return
	}
	left := indexByLine(after)
	for _, trial := range trials {
		f.proven[trial.fix] = !left.has(*trial.finding)
	}
}

// findingsAfter checks the release with the fixes made. The findings have the lines that they would have
// without them. It reports false if the fixes cannot be made together, or lines that they wrote draw a finding.
func (f *fixProof) findingsAfter(trials []fixOnTrial) ([]Finding, bool) {
	edits, seen := map[string][]patch.Edit{}, map[patch.Edit]bool{}
	for _, trial := range trials {
		for _, edit := range trial.fix.Edits {
			if !seen[edit] {
				edits[edit.File], seen[edit] = append(edits[edit.File], edit), true
			}
		}
	}
	contents, moves := map[string][]byte{}, map[string]lineMoves{}
	for file, list := range edits {
		before := f.textOf(file)
		text, err := patch.Apply([]byte(before), list)
		if err != nil {
			return nil, false
		}
		contents[file], moves[file] = text, movesOf(before, list)
	}
	f.renders++
	release, err := f.Edited(contents)
	if err != nil {
		return nil, false
	}
	facts := f.Facts
	facts.SkipFixes = true
	findings := Check(release, facts)
	for i := range findings {
		finding := &findings[i]
		isNew := moves[finding.Location.File].undo(&finding.Location.Line)
		isPrintedByNew := moves[finding.Template.File].undo(&finding.Template.Line)
		if finding.Severity != Note && (isNew || isPrintedByNew && !f.before.has(*finding)) {
			return nil, false
		}
	}
	return findings, true
}

// lineMove is an edit of several lines. It starts on line, and puts added line ends in the place of removed ones.
type lineMove struct{ line, removed, added int }

// lineMoves are those of one file, from the top down.
type lineMoves []lineMove

func movesOf(text string, edits []patch.Edit) (moves lineMoves) {
	for _, edit := range edits {
		if removed, added := strings.Count(text[edit.Start:edit.End], "\n"), strings.Count(edit.Text, "\n"); removed+added > 0 {
			moves = append(moves, lineMove{1 + strings.Count(text[:edit.Start], "\n"), removed, added})
		}
	}
	slices.SortFunc(moves, func(a, b lineMove) int { return a.line - b.line })
	return moves
}

// undo turns a line of the edited file into that of the original, and reports whether an edit wrote it.
func (moves lineMoves) undo(line *int) (isNew bool) {
	for _, move := range moves {
		switch {
		case *line <= move.line:
			return false
		case *line <= move.line+move.added:
			*line = move.line
			return true
		}
		*line += move.removed - move.added
	}
	return false
}

// isHarm reports whether the fixes have broken the render or an object's structure. Mending a
// render brings other faults to light, so then only those of the edited lines count.
func (f *fixProof) isHarm(finding Finding, trials []fixOnTrial) bool {
	rule, _ := Lookup(finding.Rule)
	if !rule.StopsRender && rule.ID != "field-unknown" && rule.ID != "field-wrong-type" || f.before.has(finding) {
		return false
	}
	if len(f.Objects) > 0 && rule.StopsRender {
		return true
	}
	return slices.ContainsFunc(trials, func(trial fixOnTrial) bool {
		at := trial.finding.Location
		// A parser that gets further may stop at another fault of the same line.
		isNextFault := rule.StopsRender && finding.Message != trial.finding.Message && len(finding.Detail) == 0
		return !isNextFault && (sameLine(finding.Location, at) || sameLine(finding.Template, at))
	})
}

func sameLine(a, b render.Location) bool { return a.File == b.File && a.Line == b.Line }

// findingsByLine spares a release of thousands of findings from comparing each with all.
type findingsByLine map[int][]Finding

func indexByLine(findings []Finding) findingsByLine {
	index := findingsByLine{}
	for _, finding := range findings {
		index[finding.Location.Line] = append(index[finding.Location.Line], finding)
	}
	return index
}

func (index findingsByLine) has(finding Finding) bool {
	return slices.ContainsFunc(index[finding.Location.Line], finding.isLike)
}

// isLike reports whether two findings are about the same fault, before and after an edit.
func (f Finding) isLike(other Finding) bool {
	return f.Rule == other.Rule && sameLine(f.Location, other.Location) && f.Object == other.Object &&
		slices.Equal(f.Field, other.Field) && (f.Field != nil || f.Message == other.Message)
}
