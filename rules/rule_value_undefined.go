package rules

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "value-undefined",
		Severity: Warning,
		Summary:  "an unset value is printed bare into a ConfigMap, an env var or resources",
		Explanation: "Helm prints nothing for a value that is not set, so the application starts with an empty setting, or " +
			"the container without the resources that were meant. Correct the key, or say what should happen with `required`, " +
			"`default` or `with`.\n\n" +
			"The usual cause is a key that is spelt one way in the template and another in the values. A key that the values " +
			"leave empty, or show in a comment, is taken as meant, except in `resources`.",
		Bad:        "data:\n  DB_HOST: {{ .Values.db.hostname | quote }}",
		Good:       "data:\n  DB_HOST: {{ .Values.db.host | quote }}",
		supersedes: []string{"request-missing", "memory-limit-missing", "value-undeclared"},
		check:      checkUndefinedValues,
	})
}

func checkUndefinedValues(p *pass) {
	for _, object := range p.Objects {
		p.reportOnce(p.undefinedValuesIn(object))
	}
}

func (p *pass) undefinedValuesIn(object *render.Object) []Finding {
	if !isConfigMap(object) && p.workloads[object] == nil || p.valuesHaveInvisibleChars() {
		return nil
	}
	var findings []Finding
	for _, run := range printedIn(object) {
		if !slices.Contains([]string{"", `""`, "''", "null", "<no value>"}, strings.TrimSpace(run.Output)) {
			continue
		}
		if finding, ok := p.undefinedValue(object, run); ok {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (p *pass) undefinedValue(object *render.Object, run printed) (Finding, bool) {
	subject := subjectOf(run.pipe, slices.Concat(formatters, serializers))
	if subject == nil {
		return Finding{}, false
	}
	name, key := subject.String(), render.Path(nil)
	if inputs := run.Inputs(); len(inputs) == 1 && inputs[0].Value == nil {
		key = inputs[0].Key
		name = key.String()
	} else if run.Value != nil || len(inputs) > 0 {
		return Finding{}, false
	}
	place, inResources := p.settingAt(object, run.Field())
	near, hasNear := p.nearSetKey(key)
	hasNear = hasNear && key != nil
	isWholeBlock := calls(run.pipe, serializers...)
	// An unset block is an optional one, unless the values hold a likely spelling of it.
	if place == "" || isWholeBlock && !hasNear || p.isDeclared(key) && (isWholeBlock || !inResources) {
		return Finding{}, false
	}
	finding := p.atAction(object, run.Action, "%s is not set, so nothing is printed for it in %s", name, place)
	finding.Key = key
	if !hasNear {
		return finding.help("set it in the values, or say what happens without it: `required`, `default` or `with`"), true
	}
	origin, _ := p.KeyOrigin(near)
	return finding.help("did you mean %s, which is set?", near).related(origin), true
}

// isDeclared reports whether the values name a key, if only to set it to null, or in a comment.
func (p *pass) isDeclared(key render.Path) bool {
	if _, present := key.Get(p.Values); present {
		return key != nil
	}
	return slices.ContainsFunc(p.Charts, func(member *render.Member) bool {
		if member.Values == nil || len(key) <= len(member.Scope) || !key.HasPrefix(member.Scope) {
			return false
		}
		return isNullNode(defaultAt(member, key[len(member.Scope):])) || isCommentedOut(member.Values, key[len(member.Scope):])
	})
}

// settingAt names the ConfigMap entry, env var or resources block that holds a field, or returns "".
func (p *pass) settingAt(object *render.Object, field render.Path) (place string, inResources bool) {
	if isConfigMap(object) {
		if len(field) > 1 && field[0] == "data" {
			return "the entry " + field[1], false
		}
		return "", false
	}
	for _, container := range p.workloads[object].Containers {
		if len(container.ResourcesPath) > 0 && field.HasPrefix(container.ResourcesPath) {
			return field[len(container.ResourcesPath)-1:].String(), true
		}
		for i, env := range container.Env {
			if field.HasPrefix(container.Path.Child("env").Index(i)) {
				return "the env var " + env.Name, false
			}
		}
	}
	return "", false
}
