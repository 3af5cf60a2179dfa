package report

import (
	"strings"
	"testing"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func TestCaretsStandUnderTheValue(t *testing.T) {
	long := strings.Repeat("x", 500)
	for _, test := range []struct {
		text          string
		column, width int
		want          string
	}{
		{"a: 512Mi", 4, 5, "a: 512Mi\n   ^^^^^"},
		{"名前: 値段", 5, 2, "名前: 値段\n      ^^^^"},
		{"e\u0301: 1", 5, 1, "e\u0301: 1\n   ^"},
		{"\ta: 1\r", 5, 1, "    a: 1\n       ^"},
		{"\u00a0a: 1", 1, 1, "<U+00A0>a: 1\n^^^^^^^^"},
		{"a:", 9, 0, "a:\n  ^"},
		{"a: bc", 4, 99, "a: bc\n   ^^"},
		{long + "HERE" + long, 501, 4, "…" + long[:40] + "HERE" + long[:96] + "…\n" + strings.Repeat(" ", 41) + "^^^^"},
	} {
		line, indent, width := excerpt(render.Location{Text: test.text, Column: test.column, Width: test.width})
		if got := line + "\n" + strings.Repeat(" ", indent) + strings.Repeat("^", width); got != test.want {
			t.Errorf("got\n%s\nwant\n%s", got, test.want)
		}
	}
}

func TestTextKeepsChartTextFromTerminalsAndRunners(t *testing.T) {
	const hostile = "\x1b[2J\u009b\u202e\r##[error]a\n  ::error::b\n##vso[task.complete]"
	at := render.Location{File: hostile, Line: 1, Column: 9, Width: 1, Text: hostile}
	report := &Report{Skipped: []string{hostile}, Findings: []Finding{{Environments: []string{hostile}, Source: hostile, Finding: rules.Finding{
		Severity: rules.Error, Message: hostile, Help: hostile, Container: hostile, Object: render.ObjectID{Kind: hostile},
		Origin: render.Origin{Location: at, Key: render.Path{hostile}}, Related: []render.Location{{File: hostile + "2"}},
		Detail: []string{hostile}, Fixes: []rules.Fix{{Description: hostile, Snippet: hostile}},
	}}}}
	for _, color := range []bool{false, true} {
		var text strings.Builder
		if err := LintFormats.Write(&text, Text, report, color); err != nil {
			t.Fatal(err)
		}
		for _, forbidden := range []string{"\x1b[2J", "\u009b", "\u202e", "\r", "##[", "##vso["} {
			if strings.Contains(text.String(), forbidden) {
				t.Errorf("%q stands in\n%s", forbidden, &text)
			}
		}
		if colonCommand().MatchString(text.String()) || strings.Contains(text.String(), "\x1b") != color {
			t.Errorf("with color %t:\n%s", color, &text)
		}
	}
}
