package trace

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"text/template"
)

// bounded stops a template that prints without end.
type bounded struct{ strings.Builder }

func (b *bounded) Write(text []byte) (int, error) {
	if b.Len() > 1<<16 {
		return 0, errors.New("too long")
	}
	return b.Builder.Write(text)
}

func sampleValues() map[string]any {
	return map[string]any{"a": "x", "n": 1e6, "m": map[string]any{"k": 1.0, "l": nil}, "list": []any{"p", map[string]any{"q": true}}}
}

// execute runs a template with the few parts of Helm's engine that tracing depends on.
func execute(text string, recorder *Recorder) (string, error) {
	root, calls := template.New("file").Option("missingkey=zero"), 0
	root.Funcs(template.FuncMap{
		"lookup": func(_, _, _, _ string) map[string]any { return recorder.Handle() },
		"include": func(name string, dot any) (string, error) {
			if calls++; calls > 100 {
				return "", errors.New("too many")
			}
			var out bounded
			err := root.ExecuteTemplate(&out, name, dot)
			return out.String(), err
		},
		"nindent": func(text string) string { return strings.ReplaceAll("\n"+text, "\n", "\n  ") },
	})
	if _, err := root.Parse(text); err != nil {
		return "", err
	}
	values := sampleValues()
	if recorder != nil {
		recorder.SetValues(values)
	}
	var out bounded
	err := root.Execute(&out, map[string]any{"Values": values, "Template": map[string]any{"Name": "file"}})
	return out.String(), err
}

// FuzzRewrite checks that a traced template prints what the original does, and that every byte can be asked about.
func FuzzRewrite(f *testing.F) {
	for _, seed := range []string{
		`a: {{ .Values.a }} {{ .Values.absent }} {{ .Values.n }} {{ .Values.m }}`,
		`{ {{- .Values.a -}} }{ {{- /* c */ -}} {`,
		"{{ `}}` }}{{ \"\\\"}}\" }}{{ 'x' }}{{ 1e3 }}{{ 0x10 }}{{ true }}",
		`{{ range $k, $v := .Values.m }}{{ if not $v }}{{ continue }}{{ end }}{{ $k }}={{ $v }}{{ break }}{{ else }}none{{ end }}.`,
		`{{ with $x := .Values.absent }}a{{ else with .Values.m }}b: {{ .k }}{{ else }}c{{ end }}`,
		`{{ $x := .Values.absent }}{{ $x.deeper }}{{ $x = 2 }}{{ if eq $x 1 }}a{{ else if and ($y := $x) $y }}b{{ end }}`,
		`{{ define "h" }}one: {{ . }}` + "\n" + `two: {{ $ }}{{ end }}k:{{ include "h" .Values.a | nindent }}{{ template "h" 3 }}{{ template "h" }}`,
		`{{ if not .Values.a }}{ {{- else if or .Values.absent (eq .Values.a "x") }}b{ {{- else }}c{ {{- end }}`,
		`{{ $ = .Values.m }}{{ if $.Values.a }}a{{ else }}b{{ end }}{{ with .Values.m }}{{ if .Values.a }}c{{ else }}d{{ end }}{{ end }}`,
		`{{ define "empty" }} {{ end }}{{ template "empty" . }}x{{ block "b" .Values }}{{ .a }}{{ end }}`,
		`{{ (index .Values.list 1).q }}{{ range .Values.list }}{{ . | printf "%v" }}{{ end }}{{ if include "file" 1 }}{{ end }}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Counting loops and template recursion can run for long without printing.
		if strings.Contains(text, "range") && strings.ContainsAny(text, "23456789") || strings.Count(text, "template") > 3 || strings.Contains(text, "lookup") {
			t.Skip()
		}
		if regexp.MustCompile("(define|block)\\s*(\"\"|``|\"file\")").MatchString(text) {
			t.Skip("a define with the body's name is rendered untraced")
		}
		want, err := execute(text, nil)
		parsed := Parse(text)
		if err != nil || parsed == nil {
			t.Skip()
		}
		recorder := &Recorder{OutputLimit: 1 << 20, OnFile: func(string) {}}
		var traced []byte
		files := []File{{Template: parsed, Values: sampleValues(), Text: &traced}}
		recorder.Rewrite(files, nil, false)
		got, err := execute(string(traced), recorder)
		if err != nil && recorder.LeftOut(err) {
			recorder = &Recorder{OutputLimit: 1 << 20, OnFile: func(string) {}}
			recorder.Rewrite(files, nil, true)
			got, err = execute(string(traced), recorder)
		}
		if err != nil || got != want {
			t.Fatalf("printed %q (%v), want %q", got, err, want)
		}
		got = strings.ReplaceAll(got, noValue, "")
		output := recorder.Output("file", got)
		for at := range min(len(got), 500) {
			for _, hit := range output.Locate(at, at+1) {
				if source := text[hit.Place.Start:hit.Place.End]; hit.IsAction() {
					hit.Sources()
				} else if source != got[at:at+1] && !strings.Contains(text, "include") && !strings.Contains(text, "no value") {
					t.Fatalf("byte %d, %q, is said to come from %q", at, got[at], source)
				}
			}
		}
		for _, run := range output.Runs(0, len(got)) {
			if at := run.Offset(); at < 0 || at > len(got) {
				t.Fatalf("offset %d is outside the output", at)
			}
		}
	})
}
