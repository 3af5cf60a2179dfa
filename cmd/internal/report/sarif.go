package report

import (
	"bytes"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chartfit/chartfit/cmd/internal/markdown"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

func writeSARIF(w io.Writer, report *Report) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}, Invocations: []sarifInvocation{{Successful: true}}}
	driver := &run.Tool.Driver
	*driver = sarifDriver{Name: "chartfit", Version: report.Version, Rules: []sarifRule{}}
	for _, rule := range rules.All() {
		driver.Rules = append(driver.Rules, newSARIFRule(rule))
	}
	for _, f := range report.Findings {
		result := newSARIFResult(report, f)
		result.RuleIndex = slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		run.Results = append(run.Results, result)
	}
	for _, skipped := range report.Skipped {
		notes := &run.Invocations[0].Notifications
		*notes = append(*notes, sarifNotification{Level: "note", Message: sarifMessage("Skipped " + skipped + ".")})
	}
	return EncodeJSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func newSARIFRule(rule rules.Rule) sarifRule {
	paragraph, _, _ := strings.Cut(rule.Explanation, "\n\n")
	described := sarifRule{
		ID: rule.ID, ShortDescription: sarifMessage(rule.Summary), FullDescription: sarifMessage(paragraph),
		Help: sarifText{Text: rule.Explanation, Markdown: rule.Explanation},
	}
	if rule.Bad != "" {
		described.Help.Markdown += "\n\nBad:\n\n" + markdown.Block("yaml", rule.Bad) + "\nGood:\n\n" + markdown.Block("yaml", rule.Good)
	}
	described.Configuration.Level = string(rule.Severity)
	return described
}

func newSARIFResult(report *Report, f Finding) sarifResult {
	at, isOwn := report.anchor(f)
	result := sarifResult{
		RuleID: f.Rule, Level: string(f.Severity), Message: sarifMessage(describe(f, !isOwn)),
		Locations: []sarifLocation{newSARIFLocation(at)},
		// GitHub matches alerts by the second alone. Left to itself it hashes the text from the line on, and an edit nearby reopens the alert.
		Fingerprints: map[string]string{"chartfit/v1": f.Fingerprint, "primaryLocationLineHash": f.Fingerprint},
	}
	for _, other := range f.OtherPlaces() {
		var ok bool
		if other.File, ok = report.inRepository(other.File); ok {
			related := newSARIFLocation(other)
			related.ID = len(result.Related) + 1
			result.Related = append(result.Related, related)
		}
	}
	for _, fix := range f.Fixes {
		if changes := sarifChanges(report, fix); len(changes) > 0 {
			result.Fixes = append(result.Fixes, sarifFix{Description: sarifMessage(fix.Description), Changes: changes})
		}
	}
	return result
}

// sarifMessage escapes SARIF's own markup: {0} is a placeholder, and [text](target) a link.
func sarifMessage(text string) sarifText {
	text = strings.NewReplacer("{", "{{", "}", "}}").Replace(PlainLines(text))
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{Text: text}
}

func newSARIFLocation(at render.Location) (location sarifLocation) {
	line, column := max(at.Line, 1), max(at.Column, 1)
	location.Physical.Artifact = newSARIFArtifact(at.File)
	location.Physical.Region = sarifRegion{StartLine: line, StartColumn: column, EndLine: line, EndColumn: column + at.Width}
	return location
}

func newSARIFArtifact(file string) sarifArtifact {
	// A colon in the first segment would read as a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: file}).EscapedPath(), ":", "%3A")
	return sarifArtifact{URI: uri, Base: "%SRCROOT%"}
}

// sarifChanges turns a fix's byte ranges into lines and columns. It is empty unless every edit is
// in a file of the repository.
func sarifChanges(report *Report, fix rules.Fix) []sarifChange {
	var changes []sarifChange
	for _, edit := range fix.Edits {
		file, ok := report.inRepository(edit.File)
		if !ok {
			return nil
		}
		text, err := os.ReadFile(edit.File)
		text = []byte(render.DecodeText(text))
		if err != nil || edit.End > len(text) {
			return nil
		}
		replacement := sarifReplacement{Inserted: sarifText{Text: edit.Text}}
		replacement.Deleted.StartLine, replacement.Deleted.StartColumn = positionAfter(text[:edit.Start])
		replacement.Deleted.EndLine, replacement.Deleted.EndColumn = positionAfter(text[:edit.End])

		artifact := newSARIFArtifact(file)
		i := slices.IndexFunc(changes, func(change sarifChange) bool { return change.Artifact == artifact })
		if i < 0 {
			i, changes = len(changes), append(changes, sarifChange{Artifact: artifact})
		}
		changes[i].Replacements = append(changes[i].Replacements, replacement)
	}
	return changes
}

func positionAfter(text []byte) (line, column int) {
	return bytes.Count(text, []byte("\n")) + 1, utf8.RuneCount(text[bytes.LastIndexByte(text, '\n')+1:]) + 1
}
