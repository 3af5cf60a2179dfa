package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules/internal/invisible"
)

func init() {
	register(Rule{
		ID:       "invisible-character",
		Severity: Error,
		Summary:  "a no-break or zero-width space is in indentation, a key or an action",
		Explanation: "Text that is copied from a chat, a web page or a PDF often has them. They look like spaces, but YAML " +
			"reads them as part of the key, often without an error. `chartfit lint --fix` puts plain spaces in their place.\n\n" +
			"Nested values then land at the top level, under names that no template reads. In an action these characters stop " +
			"the parser. There is one finding for each file. Comments, quoted strings and prose may hold them.",
		Bad:         "# values.yaml\nserver:\n\u00a0\u00a0port: 8080",
		Good:        "# values.yaml\nserver:\n  port: 8080",
		StopsRender: true,
		check:       checkInvisibleCharacters,
	})
}

var invisibleNames = map[rune]string{
	'\u00a0': "no-break space", '\u202f': "narrow no-break space", '\u2007': "figure space", '\u3000': "ideographic space",
	'\u200b': "zero-width space", '\ufeff': "byte order mark", '\u00ad': "soft hyphen",
}

func checkInvisibleCharacters(p *pass) {
	for _, file := range p.filesWithInvisibleChars() {
		first := file.hits[0]
		name := "zero-width character"
		if invisible.Plain(first.Char) != "" {
			name = "typographic space"
		}
		message := fmt.Sprintf("%s (%U) in %s", cmp.Or(invisibleNames[first.Char], name), first.Char, first.Place)
		if more := len(file.hits) - 1; more > 0 {
			message += fmt.Sprintf(", and %d more in this file", more)
		}
		finding := inFile(file.At(first.Offset, first.End()), message)
		finding.Vendored = file.Vendored
		finding.Help = "YAML takes such a character as part of the text, not as white space; it usually comes with a paste from a chat or a web page"
		if first.Place == invisible.InAction {
			finding.Help = "the template parser does not take it as white space; it usually comes with a paste from a chat or a web page"
		}
		plainSpaces := file.plainSpacesFix()
		finding.Fixes = []Fix{plainSpaces}
		for _, loop := range p.loopsBrokenBy(file) {
			finding.Fixes = append(finding.Fixes, following(plainSpaces, loop))
		}
		p.report(finding)
	}
}

func (f fileWithInvisibleChars) plainSpacesFix() Fix {
	fix := Fix{Description: "put plain spaces in their place"}
	for _, hit := range f.hits {
		if !f.CanReplace(hit.Offset, hit.End(), " ") {
			continue
		}
		fix.Edits = append(fix.Edits, patch.Edit{File: f.Path, Start: hit.Offset, End: hit.End(), Text: invisible.Plain(hit.Char)})
	}
	return automatic(fix)
}

// following gives a next step the edits of the step before it, except where it writes over them.
func following(first, next Fix) Fix {
	own := next.Edits
	for _, edit := range first.Edits {
		isCovered := func(other patch.Edit) bool {
			return other.File == edit.File && other.Start <= edit.Start && edit.End <= other.End
		}
		if len(own) > 0 && !slices.ContainsFunc(own, isCovered) {
			next.Edits = append(next.Edits, edit)
		}
	}
	return next
}

// loopsBrokenBy shows the working form of a ConfigMap's loop over files, if the paste hit the loop or its values.
func (p *pass) loopsBrokenBy(file fileWithInvisibleChars) []Fix {
	if loop, ok := findFilesLoop(file.Source); ok && slices.ContainsFunc(file.hits, func(hit invisible.Hit) bool { return loop.holds(hit.Offset) }) {
		return loop.workingTemplates(p.Values)
	}
	if !file.isValues || len(p.Charts) == 0 {
		return nil
	}
	for _, source := range p.Charts[0].Templates {
		loop, found := findFilesLoop(source)
		value, isValue := loop.in(p.Values), strings.Contains(loop.files, ".Values.")
		if isBroken := value == nil || invisible.In(fmt.Sprint(value)); found && isValue && isBroken && !p.hasInvisibleChars(source.Path) {
			return loop.workingTemplates(nil)
		}
	}
	return nil
}
