// Package suppress hides findings that a configuration or a comment names, and reports suppressions that are stale.
package suppress

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/render"
)

// Entry hides the findings of one rule. In names, * stands for any text; a key that is left out matches all.
type Entry struct {
	// The id of the rule.
	Rule string `json:"rule"`
	// Why the finding is acceptable.
	Reason string `json:"reason"`
	// The last day on which the suppression applies, such as 2030-01-31.
	Expires string `json:"expires,omitempty"`
	// A chart's path, or a folder of charts.
	Chart string `json:"chart,omitempty"`
	// The name of an environment.
	Environment string `json:"environment,omitempty"`
	// The name or alias of a subchart, at any depth.
	Subchart string `json:"subchart,omitempty"`
	// An object as Kind/name, or a name of any kind.
	Object string `json:"object,omitempty"`
	// The name of a container.
	Container string `json:"container,omitempty"`

	Location render.Location `json:"-"`
}

// Validate returns the first fault, with its key.
func (e Entry) Validate() (key string, err error) {
	if e.Rule == "" {
		return "rule", errors.New("a suppression needs a rule")
	}
	if strings.Contains(e.Rule, ",") {
		return "rule", errors.New("a suppression names one rule; write one for each")
	}
	if err := CheckRule(e.Rule); err != nil {
		return "rule", err
	}
	if _, err := time.Parse(time.DateOnly, e.Expires); e.Expires != "" && err != nil {
		return "expires", fmt.Errorf("%q is not a date such as 2030-01-31", e.Expires)
	}
	if strings.TrimSpace(e.Reason) == "" {
		return "reason", errors.New("a suppression needs a reason")
	}
	for _, pattern := range [][2]string{{"chart", e.Chart}, {"subchart", e.Subchart}, {"object", e.Object}, {"container", e.Container}} {
		if _, err := path.Match(pattern[1], ""); err != nil {
			return pattern[0], fmt.Errorf("%q is not a name or a pattern such as api-*", pattern[1])
		}
	}
	return "", nil
}

func (e Entry) expired(now time.Time) bool {
	return e.Expires != "" && e.Expires < now.UTC().Format(time.DateOnly)
}

// MatchesChart reports whether the entry is about a chart, whose path starts at the configuration's folder.
func (e Entry) MatchesChart(chart string) bool {
	pattern := path.Clean(e.Chart)
	if pattern == "." {
		return true
	}
	for chart = path.Clean(chart); !matches(pattern, chart); chart = path.Dir(chart) {
		if chart == path.Dir(chart) {
			return false
		}
	}
	return true
}

// NamesChart reports whether the entry is about that chart and no other.
func (e Entry) NamesChart(chart string) bool {
	return e.Chart != "" && path.Clean(e.Chart) == path.Clean(chart)
}

func (e Entry) matches(s Subject) bool {
	kind, name, hasKind := strings.Cut(e.Object, "/")
	if !hasKind {
		kind, name = "", e.Object
	}
	return e.Rule == s.Rule && e.MatchesChart(s.Chart) && cmp.Or(e.Environment, s.Environment) == s.Environment &&
		(e.Subchart == "" || slices.ContainsFunc(s.Subcharts, func(name string) bool { return matches(e.Subchart, name) })) &&
		matches(strings.ToLower(kind), strings.ToLower(s.Object.Kind)) && matches(name, s.Object.Name) && matches(e.Container, s.Container)
}

// matches is true for an empty pattern, and else needs a name.
func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name)
	return pattern == "" || matched && name != ""
}
