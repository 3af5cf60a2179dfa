package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/actions"
)

// The causes of a stopped template that lie in another action than the one that stopped.

var (
	// failedChain is the field chain that the engine could not follow, and the step of it that failed.
	failedChain  = lazy.Regexp(`^(\$\w*|\([^:]*\))?((?:\.\w+)*): (?:nil pointer evaluating interface \{\}\.|can't evaluate field )(\w+)`)
	variableName = lazy.Regexp(`\$\w+`)
	helperCalled = lazy.Regexp(`\b(?:include|template)\s+"([^"]+)"\s+(.*)`)
)

// emptyLookup finds a nil that comes from lookup, on the blamed line or through variables.
func (d *diagnosis) emptyLookup() bool {
	if !strings.Contains(d.Message, "nil") && !strings.Contains(d.Message, "invalid value; expected") && !strings.Contains(d.Message, "wrong type for value") {
		return false
	}
	subject := d.source.Text[d.lineStart:d.lineEnd]
	if match := failedChain().FindStringSubmatch(d.Message); match != nil && !strings.HasPrefix(match[1], "(") {
		subject = match[1]
	}
	call, found := d.lookupBehind(subject, d.lineEnd)
	if !found {
		return false
	}
	d.Message = "lookup found no object, so its fields cannot be read: " + d.Message
	d.Help = "lookup finds nothing under `helm template` and Argo CD, or before the object exists; test its result with `if`, " +
		"or read it with `dig`; if the object is always there, add it to a --cluster file"
	if at := d.source.At(call.Start, call.End); !sameLine(at, d.Location) {
		d.Related = append(d.Related, at)
	}
	return true
}

var lookupCall = lazy.Regexp(`\blookup\s`)

// lookupBehind finds the call of lookup in some text, or in what its variables were last given before an offset.
func (d *diagnosis) lookupBehind(text string, before int) (actions.Action, bool) {
	wanted := variableName().FindAllString(text, -1)
	isDirect := lookupCall().MatchString(text)
	for _, action := range slices.Backward(d.actions) {
		if action.Start >= before {
			continue
		}
		left, right, assigns := strings.Cut(action.Body, "=")
		name := strings.TrimRight(left, ": ")
		if assigns = assigns && slices.Contains(wanted, name); (isDirect || assigns) && lookupCall().MatchString(action.Body) {
			return action, true
		}
		if assigns {
			wanted = append(slices.DeleteFunc(wanted, func(other string) bool { return other == name }), variableName().FindAllString(right, -1)...)
		}
	}
	return actions.Action{}, false
}

// wrongHelperArgument blames the call of a helper that reads a field which its argument lacks.
func (d *diagnosis) wrongHelperArgument() bool {
	match := failedChain().FindStringSubmatch(d.Message)
	if match == nil || len(match[1]) > 1 || match[2] == "" {
		return false
	}
	steps := strings.Split(match[2][1:], ".")
	// Only the first step can be missing from the argument. A later one is a value that is not set.
	if slices.Contains(builtInObjects, steps[0]) || !slices.Contains(steps[:min(len(steps), 2)], match[3]) {
		return false
	}
	for i, call := range d.Related {
		called := helperCalled().FindStringSubmatch(call.Text)
		// A helper that hands on its own dot is as sound as the one that it calls.
		if called == nil || d.isInHelper(call) && i+1 < len(d.Related) && strings.HasPrefix(called[2], ". ") {
			continue
		}
		d.moveToCall(i)
		d.Message = fmt.Sprintf("the helper %q reads %s, but its argument has no .%s", called[1], match[2], strings.Join(steps[:min(len(steps), 2)], "."))
		d.Help = fmt.Sprintf("pass it a dict that holds %q", steps[0])
		isContext := len(steps) > 1 && slices.Contains(builtInObjects, steps[1])
		if source, member := d.pass.templateAt(call); source != nil && isContext {
			d.Help = fmt.Sprintf("it expects the top-level context under %q", steps[0])
			if start, end, found := newDiagnosis(d.pass, source, member, inFile(call, "")).findOnLine(helperWithRoot()); found {
				d.Fixes = []Fix{replacing(source, start, end, fmt.Sprintf("(dict %q $)", steps[0]), "pass it in a dict")}
			}
		}
		return true
	}
	return false
}

var helperWithRoot = lazy.Regexp(`\b(?:include|template)\s+"[^"]*"\s+([.$])(?:$|[\s|)])`)

func (d *diagnosis) isInHelper(place render.Location) bool {
	return strings.HasPrefix(path.Base(place.File), "_")
}

// leaveLibrary moves a finding out of a library chart, to the line that called it.
func (d *diagnosis) leaveLibrary() {
	inLibrary := func(place render.Location) bool {
		_, member := d.pass.templateAt(place)
		return member != nil && member.Library && len(member.Scope) > 0
	}
	isCaller := func(place render.Location) bool {
		source, _ := d.pass.templateAt(place)
		return source != nil && !inLibrary(place)
	}
	if i := slices.IndexFunc(d.Related, isCaller); i >= 0 && inLibrary(d.Location) && len(d.Fixes) == 0 {
		d.moveToCall(i)
	}
}

// moveToCall swaps the finding's place with one of the calls that led to it.
func (d *diagnosis) moveToCall(index int) {
	call := d.Related[index]
	d.Related = slices.Concat([]render.Location{d.Location}, d.Related[:index], d.Related[index+1:])
	d.Location, d.Template = call, call
}
