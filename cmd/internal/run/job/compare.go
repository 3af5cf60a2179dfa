package job

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// CompareInput is a release before and after an edit.
type CompareInput struct {
	Before, After Subject
	// Wanted is the patch that the release asked for, if any. After is held against Before with it.
	Wanted map[string]any
	// Keys are those that the edit sets, in any layer.
	Keys  []render.Path
	Rules verdict.Rules
	// IsResize is true if the edit changes amounts only, and no template.
	IsResize bool
}

// Comparison is what an edit does to a release.
type Comparison struct {
	Before, After State
	// Reshaped names an object that comes or goes. Nothing below is then known.
	Reshaped string
	// Differences are the fields that are not as wanted.
	Differences []Difference
	// Shortfalls are the amounts that leave less room than is wanted.
	Shortfalls []Shortfall
	// Overlay holds those of Keys whose value changes for this release.
	Overlay map[string]any
}

// State is one side of a comparison.
type State struct {
	// Failure says why Helm would refuse the release.
	Failure string
	// Findings are those that lint would show.
	Findings []rules.Finding
	// Locks says which of its values files may not be edited.
	Locks map[string]Lock
	// Demand is its part in the sums for quotas and nodes, if it has one.
	Demand *capacity.Demand
}

// Difference is a field that an edit changes.
type Difference struct {
	Object render.ObjectID
	Field  render.Path
	// IsSize is true for a container's resources and an autoscaler's numbers.
	IsSize bool
}

// Compare renders a release before and after an edit.
var Compare = worker.Define("compare", func(in CompareInput) (result Comparison, err error) {
	facts, err := in.Before.facts()
	if err != nil {
		return result, err
	}
	if in.IsResize {
		facts = forObjects(facts)
	}
	var chart *render.Chart
	var before, after *render.Release
	chart, before, result.Before = in.Before.state(facts, in.Rules)
	_, after, result.After = in.After.state(facts, in.Rules)
	if result.Before.Failure != "" || result.After.Failure != "" {
		return result, nil
	}
	wanted := before
	if len(in.Wanted) > 0 {
		wanted = chart.RenderWith(in.Wanted)
	}
	result.Overlay = map[string]any{}
	for _, key := range in.Keys {
		if value := key.Lookup(after.Values); !reflect.DeepEqual(value, key.Lookup(before.Values)) {
			result.Overlay = render.MergeValues(result.Overlay, Nest(key, value))
		}
	}
	defer in.After.timed()()
	if result.Reshaped = reshaped(wanted, after); result.Reshaped == "" {
		result.Differences, result.Shortfalls = differences(wanted, after), shortfalls(wanted, after)
	}
	return result, nil
})

func (s Subject) state(facts rules.Facts, configured verdict.Rules) (*render.Chart, *render.Release, State) {
	chart, release, err := s.open()
	if err != nil {
		return nil, nil, State{Failure: err.Error()}
	}
	state := State{Findings: s.visible(release, facts, configured), Locks: map[string]Lock{}, Demand: s.demand(release, nil)}
	s.placeholders.dropUnsureFixes(state.Findings, facts)
	if refusal := refusalOf(release); len(refusal.Errors) > 0 {
		state.Failure = refusal.Errors[0].Message
	}
	for i, source := range release.ValuesFiles {
		state.Locks[source.Path] = lockOf(s.Render.Layers[i], source.Text)
	}
	return chart, release, state
}

// reshaped is empty if the objects pair up in their order. Names may differ, since a Job's may hold a hash of the values.
func reshaped(before, after *render.Release) string {
	samePlace := func(a, b *render.Object) bool { return a.Kind == b.Kind && a.Template == b.Template }
	if slices.EqualFunc(before.Objects, after.Objects, samePlace) && len(before.Workloads) == len(after.Workloads) && len(before.Autoscalers) == len(after.Autoscalers) {
		return ""
	}
	for _, object := range after.Objects {
		if before.Find(object.ObjectID) == nil {
			return fmt.Sprintf("add %s", object.ObjectID)
		}
	}
	for _, object := range before.Objects {
		if after.Find(object.ObjectID) == nil {
			return fmt.Sprintf("remove %s", object.ObjectID)
		}
	}
	return "change which objects there are"
}

func differences(before, after *render.Release) (found []Difference) {
	sizes := sizeFields(after)
	for i, object := range after.Objects {
		// What a chart prints for Argo CD follows from its children's values, which are proven on their own.
		isDeclaration := strings.HasPrefix(object.APIVersion, "argoproj.io/") && strings.HasPrefix(object.Kind, "Application")
		if isDeclaration || object.Text == before.Objects[i].Text {
			continue
		}
		was, is := before.Objects[i], object
		seen := map[string]bool{}
		for _, field := range slices.Concat(was.Fields(), is.Fields()) {
			if name := field.String(); !seen[name] && !meansTheSame(was.Node(field), is.Node(field)) {
				seen[name] = true
				found = append(found, Difference{was.ObjectID, field, slices.ContainsFunc(sizes[object], field.HasPrefix)})
			}
		}
	}
	return found
}

var (
	exponentForm = lazy.Regexp(`\b\d(\.\d+)?e\+\d\d\b`)
	checksum     = lazy.Regexp(`^[0-9a-f]{32,128}$`)
)

// meansTheSame compares a field's own text. Quotes, how a large number is spelt and a checksum of other fields do not count.
func meansTheSame(a, b *yaml.Node) bool {
	text := func(node *yaml.Node) string {
		switch {
		case node == nil || node.ShortTag() == "!!null":
			return ""
		case checksum().MatchString(node.Value):
			return "a checksum"
		}
		return exponentForm().ReplaceAllStringFunc(node.Value, func(number string) string {
			value, _ := strconv.ParseFloat(number, 64) // the pattern admits only numbers
			return strconv.FormatFloat(value, 'f', -1, 64)
		})
	}
	return text(a) == text(b)
}
