package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/actions"
)

// atMisindented returns a finding at the action or line whose output must move, with the fix.
func (p *pass) atMisindented(finding Finding, wrong *render.Misindented) Finding {
	source, _ := p.templateAt(wrong.Location)
	if source == nil {
		return finding
	}
	before := finding.Origin
	finding.Location, finding.Template, finding.Vendored, finding.Fixes = wrong.Location, wrong.Location, source.Vendored, nil
	if !sameLine(before.Location, wrong.Location) {
		finding = finding.related(before)
	}
	start := source.Offset(wrong.Location)
	switch lineStart, _ := lineAround(source.Text, start); {
	case wrong.Stray:
		finding.Fixes = []Fix{replacing(source, lineStart, lineStart+1, "", "remove it")}
		return finding.help("this line starts with a stray %q", source.Text[lineStart:lineStart+1])
	case !wrong.IsAction:
		return finding.help("this line is indented %s", tooFar(wrong.Shift))
	}
	scanned := actions.Scan(source.Text)
	i := slices.IndexFunc(scanned, func(action actions.Action) bool { return action.Start == start })
	if i < 0 {
		return finding
	}
	return reindented(finding, source, scanned[i], wrong)
}

func tooFar(shift int) string {
	if shift < 0 {
		return fmt.Sprintf("too far, by %d", -shift)
	}
	return fmt.Sprintf("too little, by %d", shift)
}

func reindented(finding Finding, source *render.Source, action actions.Action, wrong *render.Misindented) Finding {
	calls := indentCall().FindAllStringSubmatchIndex(action.Body, -1)
	if len(calls) == 0 && strings.Contains(action.Body, "indent") {
		return finding.help("this output is indented %s", tooFar(wrong.Shift))
	}
	if len(calls) == 0 {
		fixed := fmt.Sprintf("{{- %s | nindent %d }}", action.Body, wrong.Shift)
		finding.Fixes = []Fix{replacing(source, action.Start, action.End, fixed, "indent every line with nindent")}
		return finding.help("only the first line of this output is indented, and toYaml's lines cannot start after a key")
	}
	call := calls[len(calls)-1]
	depth, _ := strconv.Atoi(action.Body[call[4]:call[5]])
	depth += wrong.Shift
	if !wrong.NeedsLineBreak {
		finding.Fixes = []Fix{replacing(source, action.BodyStart+call[4], action.BodyStart+call[5], strconv.Itoa(depth), fmt.Sprintf("indent it by %d", depth))}
		return finding.help("`%s` indents these lines %s", action.Body[call[0]:call[1]], tooFar(wrong.Shift))
	}
	fixed := fmt.Sprintf("{{- %snindent %d%s }}", action.Body[:call[0]], depth, action.Body[call[1]:])
	finding.Fixes = []Fix{replacing(source, action.Start, action.End, fixed, "start a new line with nindent")}
	if action.TrimsLeft {
		return finding.help("`{{-` eats the newline before this action, so its output is joined to the line above; use nindent, which starts a new line")
	}
	return finding.help("indent adds to what stands before the action on its first line only; use `{{-` with nindent")
}

// misindentedField moves a finding about a field to the action that printed right values at the wrong depth, if one did.
func (p *pass) misindentedField(object *render.Object, finding Finding) (Finding, bool) {
	if p.misindentSearches++; p.misindentSearches > maxMisindentSearches {
		return finding, false
	}
	wrong := object.Misindented(finding.Field, func(candidate *render.Object) int {
		return len(candidate.Faults) + len(p.custom(candidate).Faults)
	})
	if wrong == nil {
		return finding, false
	}
	return p.atMisindented(finding, wrong), true
}

// maxMisindentSearches bounds the searches for one release, as each parses an object many times.
const maxMisindentSearches = 100
