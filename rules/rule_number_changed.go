package rules

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules/internal/outline"
)

func init() {
	register(Rule{
		ID:       "number-changed",
		Severity: Warning,
		Summary:  "a version loses a digit as a number, or `int` drops a fraction or a unit",
		Explanation: "YAML reads `tag: 2.10` as the number 2.1, `1.0` as 1 and `0123` as 83, before any template sees them. " +
			"Put a version in quotes.\n\n`int` gives 0 for text that is not a whole number, such as `512Mi`, and cuts `0.5` to " +
			"0. " +
			"Calculate with `float64` and `mulf`, and take `int` of the result.",
		Bad:   "# values.yaml\ntag: 1.20",
		Good:  "# values.yaml\ntag: \"1.20\"",
		check: checkChangedNumbers,
	})
}

func checkChangedNumbers(p *pass) {
	if p.Values == nil {
		return
	}
	for _, source := range p.valuesSources() {
		p.checkNumberSpellings(source.Source, source.Document(), source.scope)
	}
	for t, s := range p.valueStatements {
		if s.IsCondition() {
			continue // there it may be a test for a number
		}
		for _, call := range s.Calls("int", "int64", "atoi") {
			if len(call.Args) == 1 {
				p.checkIntCall(t, s, call)
			}
		}
	}
}

var (
	versionKey   = lazy.Regexp(`(?i)(tag|version|revision|commit|sha|release|branch|account(id)?)$`)
	numberInText = lazy.Regexp(`^\d*\.?\d+ ?[A-Za-z]*$`)
)

func (p *pass) checkNumberSpellings(source *render.Source, node *yaml.Node, key render.Path) {
	if node == nil {
		return
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			p.checkNumberSpellings(source, item, key.Index(i))
		}
	}
	for name, value := range entries(node) {
		if len(value.Content) > 0 {
			p.checkNumberSpellings(source, value, key.Child(name.Value))
		} else if tag := value.ShortTag(); value.Style == 0 && (tag == "!!float" || tag == "!!int") {
			p.checkNumberSpelling(source, value, key.Child(name.Value))
		}
	}
}

func (p *pass) checkNumberSpelling(source *render.Source, node *yaml.Node, key render.Path) {
	number, isNumber := key.Lookup(p.Values).(float64)
	// A large number that is printed as 1e+06 is for value-printed-raw.
	printed := strconv.FormatFloat(number, 'f', -1, 64)
	if !isNumber || printed == node.Value || p.reads().At(key...).None() {
		return
	}
	place := source.AtNode(node)
	if winner, _ := p.KeyOrigin(key); !sameLine(winner.Location, place) || !versionKey().MatchString(key[len(key)-1]) && !p.namesImage(key) {
		return
	}
	finding := inFile(place, fmt.Sprintf("%s is read as the number %s, not as %s", key, printed, node.Value)).help("put it in quotes")
	finding.Key, finding.Vendored, finding.Fixes = key, source.Vendored, p.quotingAt(place, node.Value)
	p.report(finding)
}

// namesImage reports whether a key is printed into the name of a container's image.
func (p *pass) namesImage(key render.Path) bool {
	return slices.ContainsFunc(p.Workloads, func(workload *render.Workload) bool {
		return slices.ContainsFunc(workload.Actions(), func(action render.Action) bool {
			_, field := splitKey(action.Field())
			return field == "image" && slices.ContainsFunc(action.Inputs(), func(input render.Input) bool { return slices.Equal(input.Key, key) })
		})
	})
}

func (p *pass) checkIntCall(t outlined, s *outline.Statement, call outline.Call) {
	value, known := t.evaluator.Value(s, call.Args[0])
	switch value := value.(type) {
	case float64:
		// Cutting 2.5 to 2 may be meant, but nobody means 0.
		known = known && value > 0 && value < 1
	case string:
		number, err := strconv.ParseFloat(value, 64)
		known = known && numberInText().MatchString(value) && (err != nil || number != math.Trunc(number))
	default:
		known = false
	}
	if known && t.evaluator.Reaches(s) {
		finding := t.at(call.Node, "`%s` turns %#v into 0", call.Name, value).
			help("it reads only whole numbers without a unit; calculate with float64 and mulf, and take int of the result")
		p.report(p.withKey(finding, t.member.Scope.Child(s.Refs[0].Key...)))
	}
}
