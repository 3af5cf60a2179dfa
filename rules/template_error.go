package rules

import (
	"regexp"
	"strings"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "template-error",
		Severity: Error,
		Summary:  "the chart does not render",
		Explanation: "A template does not parse, stops at `required`, `fail` or an unset map, prints invalid YAML, or runs into " +
			"one of chartfit's limits; or a file of the chart cannot be read. Helm installs nothing, and the rules that need " +
			"rendered objects cannot run until this is mended.\n\n" +
			"The finding stands at the template's line and names the cause where it is a known one: an `end` too many or too " +
			"few, a `{{-` or `-}}` that eats a line break, a block that is not indented, `.Values` inside `range` or `with`, " +
			"a dash in a key, or a function that only Helm 4 has.",
		Bad: `data:
  {{- range $name, $settings := .Values.files }}
  {{- $name }}: |
    {{- toYaml $settings | indent 4 }}
  {{- end }}`,
		Good: `data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}`,
		check: checkRenders,
	})
}

func fromFailure(failure render.Failure) Finding {
	finding := inFile(failure.Location, failure.Message)
	finding.Related, finding.Detail = failure.Related, failure.Rendered
	return finding
}

func checkRenders(p *pass) {
	for _, failure := range p.Failures {
		if failure.Kind == render.FailedDependency || failure.Kind == render.FailedSchema || p.pasteExplains(failure) {
			continue
		}
		finding := fromFailure(failure)
		if source, member := p.templateAt(failure.Location); source != nil {
			finding.Template = failure.Location
			finding = newDiagnosis(p, source, member, finding).explain(failure.Kind)
		} else if failure.Kind == render.FailedValues {
			finding.Help = valuesAdvice(failure.Location.Text)
		}
		if finding.Help == "" && len(finding.Fixes) == 0 {
			finding.Help = adviceOn(finding.Message)
		}
		p.report(finding)
	}
}

// valuesAdvice explains the line at which a values file stops being YAML.
func valuesAdvice(line string) string {
	switch {
	case isTabIndented(line):
		return tabAdvice
	case strings.Contains(line, "{{"):
		return "a values file is not a template; put the text in quotes, and print it with tpl"
	}
	return ""
}

// engineAdvice is what to do about the errors whose text alone tells the cause. $1 is the pattern's group.
var engineAdvice = []struct {
	pattern *regexp.Regexp
	help    string
}{
	{regexp.MustCompile(`unexpected "}"`), "an action ends with two braces: }}"},
	{regexp.MustCompile(`unexpected "\\\\"`), "an action runs before YAML is read, so the quotes inside it need no backslash"},
	{regexp.MustCompile(`malformed character constant`), `strings in a template need double quotes: "text"`},
	{
		regexp.MustCompile(`undefined variable "(\$(?:labels|value|externalLabels))"`),
		"if this {{ … }} is meant for Prometheus, print it as text: {{ `{{ $1 }}` }}",
	},
	{regexp.MustCompile(`wrong number of args for (include|tpl): want 2 got 1`), "$1 needs a context as its second argument, usually the dot"},
	{
		regexp.MustCompile(`incompatible types for comparison|expected int; got float64`),
		"numbers are floats in values files and integers in templates; convert the value with int, or with toString to compare it with text",
	},
	{regexp.MustCompile(`expected string; got (?:float64|int64|bool)`), "the value is not text; convert it with toString, or quote it in the values"},
	{regexp.MustCompile(`range can't iterate over`), "range needs a list or a map, and the values give a single value"},
}

func adviceOn(message string) string {
	for _, advice := range engineAdvice {
		if match := advice.pattern.FindStringSubmatchIndex(message); match != nil {
			return string(advice.pattern.ExpandString(nil, advice.help, message, match))
		}
	}
	return ""
}
