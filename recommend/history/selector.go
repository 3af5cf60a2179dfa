package history

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

// selector is the user's label matchers. They are parsed and written again, so they can only narrow a query.
type selector []matcher

type matcher struct{ label, operator, value string }

// A value may be bare, since a shell takes the quotes off cluster="prod". So may a name with dots.
var matcherText = lazy.Regexp(`^\s*([a-zA-Z_][\w.]*|"[a-zA-Z_][\w.]*")\s*(=~|!~|!=|=)\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s,"'{}=“”‘’]*)\s*(?:,|$)`)

func parseSelector(text string) (selector, error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	var parsed selector
	for strings.TrimSpace(rest) != "" {
		parts := matcherText().FindStringSubmatch(rest)
		if parts == nil {
			return nil, fmt.Errorf(`the selector %q is not a list of label matchers, such as cluster="prod",region=~"eu-.*"`, text)
		}
		m := matcher{strings.Trim(parts[1], `"`), parts[2], strings.Trim(parts[3], "'")}
		var err error
		if strings.HasPrefix(m.value, `"`) {
			m.value, err = strconv.Unquote(m.value)
		}
		if err == nil && strings.HasSuffix(m.operator, "~") {
			_, err = regexp.Compile(m.value)
		}
		if err != nil {
			return nil, fmt.Errorf("the selector's value for %s is not valid: %w", m.label, err)
		}
		parsed, rest = append(parsed, m), rest[len(parts[0]):]
	}
	return parsed, nil
}

func (s selector) String() string { return s.text(quotedDots) }

func (s selector) text(dots dotSyntax) string {
	texts := make([]string, len(s))
	for i, m := range s {
		texts[i] = dots.spell(m.label) + m.operator + strconv.Quote(m.value)
	}
	return strings.Join(texts, ",")
}

func (s selector) names(label string) bool {
	return slices.ContainsFunc(s, func(m matcher) bool { return m.label == label })
}

// oneOf matches exactly these values.
func oneOf(label string, values []string) matcher {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	if len(values) == 1 {
		return matcher{label, "=", values[0]}
	}
	return matcher{label, "=~", alternatives(values)}
}

// longestPattern keeps a query that repeats a pattern four times under VictoriaMetrics' 16 KB.
const longestPattern = 2000

// startingWith matches every value with one of the prefixes. To stay short it may match more.
func startingWith(label string, prefixes []string) matcher {
	prefixes = slices.Sorted(slices.Values(prefixes))
	for length := 253; ; length-- {
		var kept []string
		for _, prefix := range prefixes {
			if prefix = strings.ToValidUTF8(prefix[:min(length, len(prefix))], ""); len(kept) == 0 || !strings.HasPrefix(prefix, kept[len(kept)-1]) {
				kept = append(kept, prefix)
			}
		}
		if pattern := alternatives(kept); len(pattern) <= longestPattern {
			return matcher{label, "=~", "(" + pattern + ").*"}
		}
	}
}

func alternatives(values []string) string {
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = regexp.QuoteMeta(value)
	}
	return strings.Join(quoted, "|")
}
