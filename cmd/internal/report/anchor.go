package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// inRepository respells a file's path from the report's Root, which is how CI systems know it. It
// fails for what is not a file there: a path inside an archive or a remote chart, or standard input.
func (r *Report) inRepository(file string) (string, bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return file, false
	}
	rest, err := filepath.Rel(workdir.Real(r.Root), workdir.Real(file))
	if err != nil || !filepath.IsLocal(rest) {
		return file, false
	}
	return filepath.ToSlash(rest), true
}

// anchor is where a CI system shows a finding: its own place, or else the top of the repository's
// file where it can be fixed.
func (r *Report) anchor(f Finding) (at render.Location, isOwn bool) {
	at = f.Location
	at.Line, at.Column = max(at.Line, 1), max(at.Column, 1)
	if at.File, isOwn = r.inRepository(at.File); isOwn {
		return at, true
	}
	for _, file := range []string{f.ValuesFile, f.Chart + "/values.yaml", f.Chart + "/Chart.yaml", f.Chart} {
		if file, ok := r.inRepository(file); ok {
			return render.Location{File: file, Line: 1, Column: 1}, false
		}
	}
	return at, false
}

// ciFact is a line of what a CI format says about a finding after its message.
type ciFact struct{ label, text string }

func ciFacts(f Finding, withPlace bool) []ciFact {
	var facts []ciFact
	add := func(label, text string) {
		if text != "" {
			facts = append(facts, ciFact{label, text})
		}
	}
	if withPlace {
		add("at", place(f.Location))
	}
	add("in", subject(f))
	add(f.where())
	add("with", f.With.String())
	add("key", valueHint(f))
	add("see also", related(f))
	add("help", f.Help)
	return facts
}

// describe is a finding as a few lines of plain text.
func describe(f Finding, withPlace bool) string {
	lines := []string{f.Message}
	for _, fact := range ciFacts(f, withPlace) {
		lines = append(lines, fact.label+": "+fact.text)
	}
	lines = append(lines, f.Detail...)
	for _, fix := range f.Fixes {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("fix: %s\n%s", fix.Description, fix.Snippet)))
	}
	return PlainLines(strings.Join(lines, "\n"))
}
