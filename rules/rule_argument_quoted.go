package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "argument-quoted",
		Severity: Warning,
		Summary:  "quotes inside a container's argument reach the program",
		Explanation: "No shell reads a container's `args`, so nothing removes the quotes of `--config=\"/etc/app\"`. The program then " +
			"looks for a file whose name starts with a quote. Leave them out, or put them around the whole argument, where " +
			"YAML removes them.",
		Bad:   "- --config={{ .Values.config | quote }}",
		Good:  "- --config={{ .Values.config }}",
		check: checkQuotedArguments,
	})
}

var (
	quotedArgument = lazy.Regexp(`^(--?[A-Za-z][\w.-]*=)(?:"[^"]*"|'[^']*')$|^(?:"--?\w[^"]*"|'--?\w[^']*')$`)
	shellName      = lazy.Regexp(`(?:^|/)(?:ba|a|da|z)?sh$|^eval$`)
)

func checkQuotedArguments(p *pass) {
	for _, workload := range p.Workloads {
		var findings []Finding
		for _, container := range workload.Containers {
			// A script may hand its arguments to a shell.
			if slices.ContainsFunc(slices.Concat(container.Command, container.Args), shellName().MatchString) {
				continue
			}
			fields := slices.Concat(indexes(container.Path.Child("command"), len(container.Command)), indexes(container.Path.Child("args"), len(container.Args)))
			for _, field := range fields {
				if match := quotedArgument().FindStringSubmatch(textAt(workload.Object, field)); match != nil {
					findings = append(findings, p.quotedArgument(workload.Object, field, strings.TrimSuffix(match[1], "=")))
				}
			}
		}
		p.reportOnce(findings)
	}
}

func (p *pass) quotedArgument(object *render.Object, field render.Path, flag string) Finding {
	finding := p.at(object, field, "the quotes in %s are passed to the program", cmp.Or(flag, "this argument")).
		help("no shell removes them; leave them out, or quote the whole argument")
	// A helper or a value may supply only what stands between the quotes.
	for _, run := range printedIn(object) {
		if !slices.Equal(run.Field(), field) {
			continue
		}
		if at := run.Source.At(run.Span()); flag != "" && (strings.Contains(at.Text, flag+`="`) || strings.Contains(at.Text, flag+"='")) {
			finding.Template = at
			return finding.movedToTemplate()
		}
	}
	// The quotes are the template's unless the value holds them.
	if value, _ := finding.Key.Get(p.Values); finding.Key != nil && !holdsText(value, `"`) && !holdsText(value, "'") {
		return finding.movedToTemplate()
	}
	return finding
}
