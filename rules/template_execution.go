package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// The causes for which a template stops while it runs.

var (
	unknownRoot      = regexp.MustCompile(`^\$?\.(\w+)\.[.\w]+: nil pointer`)
	missingRootField = regexp.MustCompile(`can't evaluate field (Values|Release|Chart|Files|Capabilities|Template) in type|` +
		`^\.(Values|Release|Chart|Files|Capabilities|Template)\.(\w+)[.\w]*: nil pointer evaluating interface \{\}\.(\w+)`)
	nilMap        = regexp.MustCompile(`^\$?\.Values\.([.\w]+): nil pointer`)
	missingHelper = regexp.MustCompile(`no template "([^"]+)" associated|template "([^"]+)" not defined`)
	requiredKey   = regexp.MustCompile(`\$?\.Values\.([.\w]+)`)
)

func (d *diagnosis) reboundDot() bool {
	match := missingRootField.FindStringSubmatch(d.Message)
	if match == nil || match[3] != match[4] {
		return false
	}
	name := "." + match[1] + match[2]
	d.Help = "the helper was not given the top-level context; pass it `$`"
	closed, _, _ := d.blocks()
	start, end, found := d.findOnLine(regexp.MustCompile(`(?:^|[\s(|])(\` + name + `)\b`))
	for _, block := range closed {
		if word := block[0].Word(); found && (word == "range" || word == "with") && block[0].End <= start && start < block[1].Start {
			d.blame(start, end)
			d.Message = fmt.Sprintf("%s is out of reach inside `%s`, where the dot is no longer the top-level context", name, block[0].Body)
			d.Help = ""
			d.Fixes = []Fix{replacing(d.source, start, end, "$"+name, "start from $, which is always the top level")}
			break
		}
	}
	return true
}

func (d *diagnosis) misspeltRoot() bool {
	match := unknownRoot.FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	meant, found := spelling.Slip(match[1], builtInObjects)
	if found {
		d.Help = fmt.Sprintf("did you mean .%s?", meant)
	}
	return found
}

func (d *diagnosis) unsetMap() bool {
	match := nilMap.FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	key := d.member.Scope.Child(strings.Split(match[1], ".")...)
	for length := len(d.member.Scope) + 1; length < len(key); length++ {
		if value, _ := valueBelow(d.pass.Values, key[:length]); value == nil {
			d.Message = fmt.Sprintf(".Values.%s cannot be read, because %s is not set (nil pointer)", match[1], key[:length])
			d.Help = fmt.Sprintf("set %s in the values, or guard the line with `with`", key[:length])
			if near, ok := d.pass.nearSetKey(key[:length]); ok {
				d.Help = fmt.Sprintf("the values have %s; one of the two names is misspelt", near)
			}
			return true
		}
	}
	return false
}

func (d *diagnosis) unknownHelper() bool {
	match := missingHelper.FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	var defined []string
	for _, member := range d.pass.Charts {
		for _, source := range member.Templates {
			defined = slices.AppendSeq(defined, maps.Keys(source.Trees()))
		}
	}
	slices.Sort(defined)
	d.Message = fmt.Sprintf("no template defines %q", match[1]+match[2])
	if near, ok := spelling.Near(match[1]+match[2], defined); ok {
		d.Help = fmt.Sprintf("did you mean %q?", near)
	}
	return true
}

func (d *diagnosis) requiredValue() bool {
	for _, action := range d.onLine() {
		keys := requiredKey.FindAllStringSubmatch(action.Body, -1)
		if len(keys) == 0 || !strings.Contains(action.Body, "required ") {
			continue
		}
		key := d.member.Scope.Child(strings.Split(keys[len(keys)-1][1], ".")...)
		if value, _ := valueBelow(d.pass.Values, key); value == nil || value == "" {
			d.Help = fmt.Sprintf("set %s in the values; if it is given only at install time, lint with --set %[1]s=…", key)
			return true
		}
	}
	return false
}

// nearSetKey finds a key of the values that stands beside an unset one and is spelt much like it.
func (p *pass) nearSetKey(unset render.Path) (render.Path, bool) {
	parent, name := splitKey(unset)
	value, _ := valueBelow(p.Values, parent)
	siblings, _ := value.(map[string]any)
	near, ok := spelling.Near(name, slices.Sorted(maps.Keys(siblings)))
	return parent.Child(near), ok
}
