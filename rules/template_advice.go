package rules

import (
	"regexp"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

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
	pattern func() *regexp.Regexp
	help    string
}{
	{lazy.Regexp(`unexpected "}"`), "an action ends with two braces: }}"},
	{lazy.Regexp(`unexpected "\\\\"`), "an action runs before YAML is read, so the quotes inside it need no backslash"},
	{lazy.Regexp(`malformed character constant`), `strings in a template need double quotes: "text"`},
	{
		lazy.Regexp(`undefined variable "(\$(?:labels|value|externalLabels))"`),
		"if this {{ … }} is meant for Prometheus, print it as text: {{ `{{ $1 }}` }}",
	},
	{lazy.Regexp(`wrong number of args for (include|tpl): want 2 got 1`), "$1 needs a context as its second argument, usually the dot"},
	{
		lazy.Regexp(`incompatible types for comparison|expected int; got float64`),
		"numbers are floats in values files and integers in templates; convert the value with int, or with toString to compare it with text",
	},
	{lazy.Regexp(`expected string; got (?:float64|int64|bool)`), "the value is not text; convert it with toString, or quote it in the values"},
	{lazy.Regexp(`range can't iterate over`), "range needs a list or a map, and the values give a single value"},
}

func adviceOn(message string) string {
	for _, advice := range engineAdvice {
		if match := advice.pattern().FindStringSubmatchIndex(message); match != nil {
			return string(advice.pattern().ExpandString(nil, advice.help, message, match))
		}
	}
	return ""
}
