package run

import (
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules"
)

// stoppedFinding reports a chart that passed a limit or killed its worker.
func stoppedFinding(r estate.Release, stopped *worker.StoppedError) rules.Finding {
	finding := rules.Finding{Rule: "template-error", Severity: rules.Error, Message: stopped.Error()}
	finding.Location = render.Location{File: stopped.File, Line: 1, Column: 1}
	if stopped.File == "" || stopped.File == r.Chart.Path || stopped.File == r.Chart.Name {
		finding.Location.File = r.MetadataFile()
	}
	if stopped.Cause == worker.Crashed {
		return finding
	}
	finding.Help = "look for a loop, a recursion or a value that grows without end; if the chart really needs more, raise the limit"
	if suspect, ok := suspectIn(stopped.File); ok {
		finding.Location = suspect
		finding.Help = "this file was running, and this is its likeliest line; " + finding.Help
	}
	return finding
}

// suspects are the actions that can run long, the likeliest first.
var suspects = []func() *regexp.Regexp{
	lazy.Regexp(`\{\{(?:[^}/]*[^\w.$"])?(?:until|untilStep|seq|repeat) `),
	lazy.Regexp(`\{\{-?\s*range\b`),
	lazy.Regexp(`\{\{(?:[^}/]*[^\w.$"])?(?:include|template|tpl) `),
}

// suspectIn guesses from a template's text where it was stopped, since the worker tells only the file.
func suspectIn(file string) (render.Location, bool) {
	const largest = 1 << 20
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest || !strings.Contains(file, "templates/") {
		return render.Location{}, false
	}
	data, _ := os.ReadFile(file) // no text has no suspects
	for _, suspect := range suspects {
		if at := suspect().FindIndex(data); at != nil {
			lines := strings.Split(string(data[:at[0]]), "\n")
			return render.Location{File: file, Line: len(lines), Column: utf8.RuneCountInString(lines[len(lines)-1]) + 1}, true
		}
	}
	return render.Location{}, false
}
