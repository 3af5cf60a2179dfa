package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/chartfit/chartfit/rules"
)

var (
	githubLevels   = map[rules.Severity]string{rules.Error: "error", rules.Warning: "warning", rules.Note: "notice"}
	githubMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", "##[", "## [")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C", "##[", "## [")
)

// writeGitHub writes a workflow command for each finding, which GitHub Actions shows on its line.
func writeGitHub(w io.Writer, report *Report) error {
	p := NewPrinter(w, false)
	for _, f := range report.Findings {
		at, isOwn := report.anchor(f)
		fmt.Fprintf(p, "::%s file=%s,line=%d,col=%d,endColumn=%d,title=%s::%s\n",
			githubLevels[f.Severity], githubProperty.Replace(Plain(at.File)), at.Line, at.Column, at.Column+max(at.Width, 1)-1,
			githubProperty.Replace(f.Rule), githubMessage.Replace(describe(f, !isOwn)))
	}
	p.footer(report)
	return p.Flush()
}
