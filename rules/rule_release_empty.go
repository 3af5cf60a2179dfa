package rules

import (
	"strings"
)

func init() {
	register(Rule{
		ID:       "release-empty",
		Severity: Warning,
		Summary:  "the chart renders no object",
		Explanation: "Helm installs an empty release without complaint, and an upgrade to one deletes everything that the release had.\n\n" +
			"The usual cause is a switch that is off, or values under the wrong key. " +
			"It is a note when only the chart's defaults are checked, as some charts print only what they are given. Lint " +
			"such a chart with the values that you deploy it with.",
		Bad:   "# extra-values.yaml\nenabled: false",
		Good:  "# extra-values.yaml\nenabled: true",
		check: checkRendersObjects,
	})
}

func checkRendersObjects(p *pass) {
	if len(p.Objects) > 0 || len(p.Failures) > 0 || len(p.Charts) == 0 || p.Charts[0].Library {
		return
	}
	for _, member := range p.Charts {
		for name := range member.Files {
			if member.Enabled && strings.HasPrefix(name, "crds/") {
				return
			}
		}
	}
	finding := inFile(p.Charts[0].Metadata.At(0, 0), "the chart renders no object, so there is nothing to check").
		help("see whether a switch is off, or the values stand under the wrong key")
	if len(p.ValuesFiles)+len(p.Flags) == 0 {
		finding = finding.as(Note).help("lint it with the values that you deploy it with")
	}
	p.report(finding)
}
