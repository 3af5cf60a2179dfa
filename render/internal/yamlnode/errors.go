package yamlnode

import (
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

var errorLine = lazy.Regexp(`yaml: (?:line (\d+): )?(.*)`)

// Problems that the parser, unlike the scanner, reports on a line counted from 0.
var parserProblem = lazy.Regexp(`^did not find expected (key|'-'|node content|',' or|<document start>)`)

// Explain turns the error of Helm's YAML parser for text into the line at fault and the cause.
func Explain(text string, err error) (line int, cause string) {
	match := errorLine().FindStringSubmatch(err.Error())
	if match == nil {
		return 1, err.Error()
	}
	line, _ = strconv.Atoi(match[1])
	cause = match[2]
	switch {
	case parserProblem().MatchString(cause):
		line++
	case cause == "could not find expected ':'" || cause == "found unexpected end of stream":
		// Helm's parser names the line where it gave up; this one names where the key or the quote began.
		if _, err := Parse(text); err != nil {
			if match := errorLine().FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
				line, _ = strconv.Atoi(match[1])
			}
		}
	case strings.HasPrefix(cause, "unknown anchor '"):
		if at := strings.Index(text, "*"+strings.Split(cause, "'")[1]); at >= 0 {
			line = strings.Count(text[:at], "\n") + 1
		}
	case strings.HasPrefix(cause, "invalid map key"):
		cause = "a map stands where a key should, as an unquoted {{ … }} does"
		if at := strings.Index(text, "{{"); at >= 0 {
			line = strings.Count(text[:at], "\n") + 1
		}
	}
	return min(max(line, 1), strings.Count(strings.TrimRight(text, "\r\n"), "\n")+1), cause
}
