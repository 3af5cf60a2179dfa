package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
)

type junitReport struct {
	XMLName  xml.Name     `xml:"testsuites"`
	Name     string       `xml:"name,attr"`
	Tests    int          `xml:"tests,attr"`
	Failures int          `xml:"failures,attr"`
	Suites   []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
}

type junitOutcome struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit writes a suite for each chart and a case for each finding, and then a suite of what was not checked.
// What does not fail the run is a skipped case, so that the report fails exactly when the run does.
func writeJUnit(w io.Writer, report *Report) error {
	byChart := map[string][]Finding{}
	for _, f := range report.Findings {
		byChart[f.Chart] = append(byChart[f.Chart], f)
	}
	all := junitReport{Name: "chartfit"}
	for _, chart := range report.Charts {
		all.Suites = append(all.Suites, newJUnitSuite(report, Plain(chart.Path), byChart[chart.Path]))
	}
	if unchecked := uncheckedSuite(report); unchecked.Tests > 0 {
		all.Suites = append(all.Suites, unchecked)
	}
	for _, suite := range all.Suites {
		all.Tests, all.Failures = all.Tests+suite.Tests, all.Failures+suite.Failures
	}
	document, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(w, xml.Header+strings.ReplaceAll(string(document), "##[", "##&#91;"))
	return err
}

func newJUnitSuite(report *Report, chart string, findings []Finding) junitSuite {
	suite := junitSuite{Name: chart}
	for _, f := range findings {
		// Viewers merge cases of one name, and follow a name from run to run.
		name := fmt.Sprintf("%s %.8s", f.Rule, f.Fingerprint)
		if f.Object.Kind != "" {
			name = fmt.Sprintf("%s %s %.8s", f.Rule, f.Object, f.Fingerprint)
		}
		suite.add(name, &junitOutcome{Type: string(f.Severity), Message: PlainLines(f.Message), Text: describe(f, true)}, report.Fails(f.Severity))
	}
	if len(findings) == 0 {
		suite.add("no findings", nil, false)
	}
	return suite
}

func uncheckedSuite(report *Report) junitSuite {
	suite := junitSuite{Name: "not checked"}
	for _, release := range report.Unchecked {
		suite.add(cmp.Or(release.Release.String(), release.Declared.File), &junitOutcome{Type: "skipped", Message: PlainLines(release.Reason)}, report.FailsOnSkipped)
	}
	// A file that could not be searched fails the run too, and has no release to name.
	if report.FailsOnSkipped && len(report.Unchecked) == 0 {
		suite.add("--fail-on-skipped", &junitOutcome{Type: "skipped", Message: PlainLines(strings.Join(report.Skipped, "\n"))}, true)
	}
	return suite
}

// add appends a case, which passes if it has no outcome.
func (s *junitSuite) add(name string, outcome *junitOutcome, fails bool) {
	test := junitCase{Name: Plain(name), Class: s.Name}
	if fails {
		test.Failure = outcome
		s.Failures++
	} else if outcome != nil {
		test.Skipped = outcome
		s.Skipped++
	}
	s.Cases, s.Tests = append(s.Cases, test), s.Tests+1
}
