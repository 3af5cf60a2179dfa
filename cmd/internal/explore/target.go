package explore

import (
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// missesWorkload reports whether a finding is about an autoscaler or a disruption budget that names no
// workload of the release. If only the kind or the namespace is wrong, the finding is at that field instead.
func missesWorkload(f rules.Finding) bool {
	switch f.Rule {
	case "hpa-target-missing", "vpa-target-missing":
		return len(f.Field) > 0 && f.Field[len(f.Field)-1] == "name"
	case "pdb-selects-nothing":
		return f.Field.HasPrefix(render.Path{"spec", "selector"})
	}
	return false
}

// workloadIsOff reports whether such a finding goes away once a workload is switched on that its cause leaves
// off. A user who turns on a component's autoscaler also runs the component. files are those that show the finding.
func (e *explorer) workloadIsOff(f rules.Finding, cause []setting, files []*survey.File) bool {
	isSameKind := func(object *render.Object) bool { return object.Kind == f.Object.Kind }
	isSameFault := func(other rules.Finding) bool { return faultOf(other) == faultOf(f) }
	current, running := newScenario(cause...), map[string]bool{}
	if draft := e.draft(cause, files); draft != nil {
		for _, workload := range draft.Workloads {
			running[workload.Name] = true
		}
	}
	// A Deployment in place of a StatefulSet of the same name is no component that was off.
	wasOff := func(workload *render.Workload) bool { return !running[workload.Name] }
	for _, file := range e.files {
		for _, guard := range workloadGuards(file) {
			s := e.newSolver(e.usualAPIs()...)
			if current.holds(guard) == yes || !s.satisfy(demand{guard, true}) {
				continue
			}
			for _, each := range cause { // those that would switch the workload off again are refused
				s.attempt++
				s.set(each)
			}
			both := files
			if !slices.Contains(files, file) {
				both = append(slices.Clip(files), file)
			}
			draft := e.draft(s.effective(), both)
			if draft != nil && len(draft.Stops()) == 0 && slices.ContainsFunc(draft.Objects, isSameKind) && slices.ContainsFunc(draft.Workloads, wasOff) &&
				!slices.ContainsFunc(e.check(draft, []string{f.Rule}, true), isSameFault) {
				return true
			}
		}
	}
	return false
}

// workloadGuards are the conditions of the branches that open above a file's first `kind:`, if it prints pods.
func workloadGuards(file *survey.File) (guards []*survey.Condition) {
	if !strings.Contains(file.Source.Text, "containers:") {
		return nil
	}
	kind := strings.Index(file.Source.Text, "kind:")
	for _, step := range file.Steps {
		if step.Branch != nil && step.Offset <= kind && !slices.Contains(guards, step.When) {
			guards = append(guards, step.When)
		}
	}
	return guards
}
