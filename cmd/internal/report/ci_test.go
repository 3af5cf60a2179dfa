package report

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

const unruly = "a\n::error::b ##[error]c \x1b[31m\x00 <img src=x> [d](e) @team 100% {0} ]]> ```"

// ciReport is a run from the folder deploy/ of a repository: one finding in a values file, and one in an archive.
func ciReport(t *testing.T) *Report {
	t.Helper()
	root := t.TempDir()
	values := "name: grüße\r\nsize: {ä: 256MB}\r\n"
	if err := os.MkdirAll(filepath.Join(root, "deploy", "my shop,1"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "deploy"))
	for name, text := range map[string]string{"my shop,1/values.yaml": "\ufeff" + values, "prod.yaml": ""} {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	start := strings.Index(values, "256MB")
	own := rules.Finding{
		Rule: "quantity-invalid", Severity: rules.Error, Message: "256MB is not a quantity", Help: "write `256Mi`",
		Object:  render.ObjectID{Kind: "Deployment", Name: "shop"},
		Related: []render.Location{{File: "prod.yaml", Line: 3}},
		Fixes: []rules.Fix{{
			Description: "write 256Mi", Edits: []patch.Edit{{File: "my shop,1/values.yaml", Start: start, End: start + 5, Text: "256Mi"}},
		}},
	}
	own.Location = render.Location{File: "my shop,1/values.yaml", Line: 2, Column: 11, Width: 5, Text: "size: {ä: 256MB}"}
	packed := rules.Finding{Rule: "job-ttl-missing", Severity: rules.Warning, Message: unruly, Detail: []string{unruly}}
	packed.Location = render.Location{File: "my shop,1/charts/db-1.0.0.tgz/values.yaml", Line: 7, Column: 1, Text: unruly}
	return &Report{
		Version: "1.2.3", Root: root, Fails: func(severity rules.Severity) bool { return severity == rules.Error },
		Charts: []Chart{{Path: "my shop,1"}, {Path: "clean"}},
		Findings: []Finding{
			{Finding: own, Chart: "my shop,1", Fingerprint: "f1"},
			{Finding: packed, Chart: "my shop,1", Fingerprint: "f2", ValuesFile: "prod.yaml"},
		},
	}
}

func formatted(t *testing.T, format string, report *Report) string {
	t.Helper()
	var out strings.Builder
	if err := LintFormats.Write(&out, format, report, false); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func requireEqual(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoFormatCommandsTheRunnerOrTerminal(t *testing.T) {
	for _, format := range LintFormats.Names() {
		for line := range strings.Lines(formatted(t, format, ciReport(t))) {
			if strings.HasPrefix(strings.TrimSpace(line), "::error::") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\x1b\x00\r") {
				t.Errorf("%s: %q", format, line)
			}
		}
	}
}

func TestGitHub(t *testing.T) {
	lines := strings.Split(formatted(t, "github", ciReport(t)), "\n")
	requireEqual(t, lines[0], "::error file=deploy/my shop%2C1/values.yaml,line=2,col=11,endColumn=15,title=quantity-invalid::"+
		"256MB is not a quantity%0Ain: Deployment/shop%0Asee also: prod.yaml:3%0Ahelp: write `256Mi`%0Afix: write 256Mi")
	for _, want := range []string{"::warning file=deploy/prod.yaml,line=1,", "100%25", "%0Aat: my shop,1/charts/db-1.0.0.tgz/values.yaml:7"} {
		if !strings.Contains(lines[1], want) {
			t.Errorf("%q lacks %q", lines[1], want)
		}
	}
}

func TestGitLab(t *testing.T) {
	var issues []map[string]any
	if err := json.Unmarshal([]byte(formatted(t, "gitlab", ciReport(t))), &issues); err != nil || len(issues) != 2 {
		t.Fatal(issues, err)
	}
	requireEqual(t, issues[0], map[string]any{
		"description": "quantity-invalid: 256MB is not a quantity | in: Deployment/shop | see also: prod.yaml:3 | help: write `256Mi`",
		"check_name":  "quantity-invalid", "fingerprint": "f1", "severity": "major",
		"location": map[string]any{"path": "deploy/my shop,1/values.yaml", "lines": map[string]any{"begin": 2.0}},
	})
	requireEqual(t, formatted(t, "gitlab", &Report{}), "[]\n")
}

func TestJUnit(t *testing.T) {
	var got junitReport
	if err := xml.Unmarshal([]byte(formatted(t, "junit", ciReport(t))), &got); err != nil {
		t.Fatal(err)
	}
	shop, clean := got.Suites[0], got.Suites[1]
	requireEqual(t, []int{got.Tests, got.Failures, shop.Failures, shop.Skipped, clean.Tests, clean.Failures}, []int{3, 1, 1, 1, 1, 0})
	requireEqual(t, shop.Cases[0].Name, "quantity-invalid Deployment/shop f1")
	requireEqual(t, shop.Cases[1].Skipped.Message, PlainLines(unruly))
}

func TestJUnitNamesTheReleasesThatWereNotChecked(t *testing.T) {
	for failures, fails := range []bool{false, true} {
		report := &Report{Unchecked: []SkippedRelease{{Release: Release{Name: "cart"}, Reason: "its chart is elsewhere"}}, FailsOnSkipped: fails}
		var got junitReport
		if err := xml.Unmarshal([]byte(formatted(t, "junit", report)), &got); err != nil {
			t.Fatal(err)
		}
		requireEqual(t, []int{got.Tests, got.Failures, got.Suites[0].Skipped}, []int{1, failures, 1 - failures})
		requireEqual(t, got.Suites[0].Cases[0].Name, "cart")
	}
}

func TestSARIF(t *testing.T) {
	var log sarifLog
	if err := json.Unmarshal([]byte(formatted(t, "sarif", ciReport(t))), &log); err != nil {
		t.Fatal(err)
	}
	run := log.Runs[0]
	for _, result := range run.Results {
		requireEqual(t, run.Tool.Driver.Rules[result.RuleIndex].ID, result.RuleID)
	}
	own, packed := run.Results[0], run.Results[1]
	file, region := sarifArtifact{"deploy/my%20shop,1/values.yaml", "%SRCROOT%"}, sarifRegion{2, 11, 2, 16}
	requireEqual(t, own.Locations[0].Physical.Artifact, file)
	requireEqual(t, own.Locations[0].Physical.Region, region)
	requireEqual(t, own.Related[0].Physical.Artifact.URI, "deploy/prod.yaml")
	requireEqual(t, own.Fingerprints, map[string]string{"chartfit/v1": "f1", "primaryLocationLineHash": "f1"})
	requireEqual(t, own.Fixes[0].Changes, []sarifChange{{file, []sarifReplacement{{region, sarifText{Text: "256Mi"}}}}})
	if text := packed.Message.Text; !strings.Contains(text, `\[d\](e)`) || !strings.Contains(text, "{{0}}") {
		t.Errorf("SARIF's markup is not escaped in %q", text)
	}
	if empty := formatted(t, "sarif", &Report{}); !strings.Contains(empty, `"results": []`) {
		t.Error("a clean run needs an empty list of results; none means that the run failed")
	}
}

func TestMarkdown(t *testing.T) {
	report := ciReport(t)
	slices.Reverse(report.Findings)
	page := formatted(t, "markdown", report)
	first, _, _ := strings.Cut(page, "\n**warning**")
	requireEqual(t, first, "## chartfit\n\n1 error, 1 warning in 2 charts.\n\n"+
		"**error** `quantity-invalid` at `deploy/my shop,1/values.yaml:2`\\\n256MB is not a quantity\n\n"+
		"```text\nsize: {ä: 256MB}\n          ^^^^^\n```\n\n"+
		"- in: Deployment/shop\n- see also: prod.yaml:3\n- help: write `256Mi`\n- fix: write 256Mi\n")
	for i, part := range strings.Split(page, "````") {
		if i%2 == 0 && (strings.Contains(part, "<img") || strings.Contains(part, "@team") || strings.Contains(part, "[d](")) {
			t.Errorf("markup outside a code block: %q", part)
		}
	}

	report.Findings = slices.Repeat(report.Findings, 500)
	if page := formatted(t, "markdown", report); len(page) > 65536 || !strings.Contains(page, "more findings did not fit") {
		t.Errorf("a long report has %d bytes and ends in %q", len(page), page[len(page)-80:])
	}
}
