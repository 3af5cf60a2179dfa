package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// The causes for which a template stops while it runs.

const inTpl = "in the text given to tpl, "

var (
	unknownRoot      = lazy.Regexp(`^\$?\.(\w+)\.[.\w]+: nil pointer`)
	missingRootField = lazy.Regexp(`can't evaluate field (Values|Release|Chart|Files|Capabilities|Template) in type|` +
		`^\.(Values|Release|Chart|Files|Capabilities|Template)\.(\w+)[.\w]*: nil pointer evaluating interface \{\}\.(\w+)`)
	nilMap            = lazy.Regexp(`^(?:` + inTpl + `)?\$?\.Values\.([.\w]+): nil pointer`)
	notAMap           = lazy.Regexp(`^\$?\.Values\.([.\w]+): can't evaluate field`)
	helperWithDot     = lazy.Regexp(`\b(?:include|template)\s+"[^"]*"\s+(\.)(?:$|[\s|)])`)
	pipedTemplateCall = lazy.Regexp(`^(template)\s+"[^"]*"\s+[.$]\s*\|`)
	missingHelper     = lazy.Regexp(`no template "([^"]+)" associated|template "([^"]+)" not defined`)
	valuesReference   = lazy.Regexp(`\$?\.Values\.([.\w]+)`)
)

func (d *diagnosis) reboundDot() bool {
	match := missingRootField().FindStringSubmatch(d.Message)
	if match == nil || match[3] != match[4] {
		return false
	}
	name := "." + match[1] + match[2]
	d.Help = "the helper was not given the top-level context; pass it `$`"
	if start, end, block, found := d.inReboundBlock(regexp.MustCompile(`(?:^|[\s(|])(\` + name + `)\b`)); found {
		d.blame(start, end)
		d.Message, d.Help = fmt.Sprintf("%s is out of reach inside `%s`, where the dot is no longer the top-level context", name, block), ""
		d.Fixes = []Fix{replacing(d.source, start, end, "$"+name, "start from $, which is always the top level")}
		return true
	}
	// The helper is sound, so the line to edit is the call that handed it another dot.
	for i, call := range d.Related {
		source, member := d.pass.templateAt(call)
		if source == nil {
			continue
		}
		caller := newDiagnosis(d.pass, source, member, inFile(call, ""))
		if start, end, block, found := caller.inReboundBlock(helperWithDot()); found {
			caller.Related = append([]render.Location{d.Location}, slices.Delete(slices.Clone(d.Related), i, i+1)...)
			caller.blame(start, end)
			caller.Message = fmt.Sprintf("the helper reads %s, but inside `%s` the dot is no longer the top-level context", name, block)
			caller.Fixes = []Fix{replacing(source, start, end, "$", "pass $, which is always the top level")}
			*d = *caller
			break
		}
	}
	return true
}

// inReboundBlock is findOnLine for a match inside a range or a with, and gives that block's opening action too.
func (d *diagnosis) inReboundBlock(pattern *regexp.Regexp) (start, end int, opener string, found bool) {
	closed, _, _ := d.blocks()
	start, end, found = d.findOnLine(pattern)
	for _, block := range closed {
		if word := block[0].Word(); found && (word == "range" || word == "with") && block[0].End <= start && start < block[1].Start {
			return start, end, block[0].Body, true
		}
	}
	return 0, 0, "", false
}

func (d *diagnosis) pipedTemplate() bool {
	start, end, found := d.findOnLine(pipedTemplateCall())
	if !found || !strings.Contains(d.Message, "wrong type for value") {
		return false
	}
	d.blame(start, end)
	d.Message = "what `template` prints cannot be piped: the pipe takes its argument instead"
	d.Fixes = []Fix{replacing(d.source, start, end, "include", "use include, which returns the text")}
	return true
}

// unsetArgument names the unset value that a function was handed in place of text or a number.
func (d *diagnosis) unsetArgument() bool {
	if !strings.Contains(d.Message, "invalid value; expected") {
		return false
	}
	d.Help = "a function was given a value that is not set; set it, or give it a `default`"
	for _, reference := range valuesReference().FindAllStringSubmatch(d.source.Text[d.lineStart:d.lineEnd], -1) {
		key := d.member.Scope.Child(strings.Split(reference[1], ".")...)
		if value, _ := key.Get(d.pass.Values); value == nil {
			d.Help = fmt.Sprintf("%s is not set; set it in the values, or give it a `default`", key)
			break
		}
	}
	return true
}

// scalarForMap finds a value such as `image: nginx` where the template reads image.tag.
func (d *diagnosis) scalarForMap() bool {
	match := notAMap().FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	key := d.member.Scope.Child(strings.Split(match[1], ".")...)
	for length := len(d.member.Scope) + 1; length < len(key); length++ {
		value, _ := key[:length].Get(d.pass.Values)
		if _, isMap := value.(map[string]any); !isMap {
			d.Message = fmt.Sprintf(".Values.%s cannot be read, because %s is not a map", match[1], key[:length])
			d.Finding = d.pass.withKey(d.help("write %s as a key below %s in the values", key[length], key[:length]), key[:length])
			return true
		}
	}
	return false
}

func (d *diagnosis) misspeltRoot() bool {
	match := unknownRoot().FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	meant, found := spelling.Typo(match[1], builtInObjects)
	if found {
		d.Help = fmt.Sprintf("did you mean .%s?", meant)
	}
	return found
}

func (d *diagnosis) unsetMap() bool {
	match := nilMap().FindStringSubmatch(d.Message)
	if match == nil {
		return false
	}
	key := d.member.Scope.Child(strings.Split(match[1], ".")...)
	for length := len(d.member.Scope) + 1; length < len(key); length++ {
		if value, _ := key[:length].Get(d.pass.Values); value == nil {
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

// noteComment explains why an action that looks commented out has failed.
func (d *diagnosis) noteComment() {
	if strings.HasPrefix(strings.TrimSpace(d.Location.Text), "#") {
		d.Help, d.Fixes = "Helm runs the actions in a YAML comment too; remove the line, or put it inside {{/* … */}}", nil
	}
}

// relateTplText adds the lines of the values that hold the reference at which a tpl text stopped.
func (d *diagnosis) relateTplText() {
	rest, found := strings.CutPrefix(d.Message, inTpl)
	reference, _, _ := strings.Cut(rest, ": ")
	for _, source := range d.pass.valuesSources() {
		if at := strings.Index(source.Text, reference); found && at >= 0 && strings.Contains(source.At(at, at).Text, "{{") {
			d.Related = append(d.Related, source.At(at, at+len(reference)))
		}
	}
}

func (d *diagnosis) unknownHelper() bool {
	match := missingHelper().FindStringSubmatch(d.Message)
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
		keys := valuesReference().FindAllStringSubmatch(action.Body, -1)
		if len(keys) == 0 || !strings.Contains(action.Body, "required ") {
			continue
		}
		key := d.member.Scope.Child(strings.Split(keys[len(keys)-1][1], ".")...)
		if value, _ := key.Get(d.pass.Values); value == nil || value == "" {
			d.Help = fmt.Sprintf("set %s in the values; if it is given only at install time, lint with --set %[1]s=…", key)
			return true
		}
	}
	return false
}
