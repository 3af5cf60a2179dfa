package rules

import (
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

var (
	// yamlTextStart is how toYaml opens a text of several lines.
	yamlTextStart = lazy.Regexp(`^\s*\|[-+\d]{0,2}\n`)
	globbed       = lazy.Regexp(`\.Files\.Glob (.+?)\)\.As(?:Config|Secrets)`)
	fileRead      = lazy.Regexp(`\.Files\.Get "([^"]+)"`)
)

// misprintedFilesIn finds the actions that put into a ConfigMap or a Secret something other than the file that they were given.
func (p *pass) misprintedFilesIn(object *render.Object) (findings []Finding) {
	for _, run := range printedIn(object) {
		finding, found := p.twiceOpenedFile(object, run)
		if !found {
			finding, found = p.absentFile(object, run)
		}
		if found {
			findings = append(findings, finding)
		}
	}
	return findings
}

// twiceOpenedFile finds a text that goes through toYaml below `name: |`.
func (p *pass) twiceOpenedFile(object *render.Object, run printed) (Finding, bool) {
	if !yamlTextStart().MatchString(run.Output) || !calls(run.pipe, "toYaml") {
		return Finding{}, false
	}
	field := run.Field()
	if len(field) != 2 || field[0] != "data" || !yamlTextStart().MatchString(textAt(object, field)) {
		return Finding{}, false
	}
	finding := p.atAction(object, run.Action, "%s starts with a line of `|`, which toYaml puts before a text of several lines", field[1])
	start, _ := run.Span()
	if files, ok := findFilesLoop(run.Source); ok && files.holds(start) {
		finding.Fixes = files.workingTemplates(p.Values)
	}
	return finding.help("print a text without toYaml; `kindIs \"string\"` tells it from a map"), true
}

// absentFile finds a .Files.Glob or .Files.Get that the chart has no file for.
func (p *pass) absentFile(object *render.Object, run printed) (Finding, bool) {
	const help = "a path starts at the chart's folder, and .Files leaves out templates/ and what .helmignore names"
	if text := run.text(); text != "" && text != "{}" {
		return Finding{}, false
	}
	if match := globbed().FindStringSubmatch(run.pipe.String()); match != nil && run.text() == "{}" {
		return p.atAction(object, run.Action, "no file of the chart matches %s, so nothing is printed", match[1]).help(help), true
	}
	match := fileRead().FindStringSubmatch(run.pipe.String())
	if match == nil || calls(run.pipe, "default", "or", "coalesce") {
		return Finding{}, false
	}
	// A library's helper reads the files of the chart that calls it.
	for _, member := range p.Charts {
		if _, has := member.Files[match[1]]; has {
			return Finding{}, false
		}
	}
	return p.atAction(object, run.Action, "the chart has no file %s, so nothing is printed", match[1]).help(help), true
}
