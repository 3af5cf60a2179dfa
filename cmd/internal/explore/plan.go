package explore

import (
	"github.com/chartfit/chartfit/cmd/internal/explore/internal/sample"
	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
)

// demandsOf gives what must hold for a step to be taken. A key that is printed must hold something.
func demandsOf(step *survey.Step) []demand {
	if step.Print == nil {
		return []demand{{step.When, true}}
	}
	return []demand{{step.When, true}, {&survey.Condition{Op: survey.IsSet, Key: step.Print.Key}, true}}
}

func (s *scenario) takes(step *survey.Step) bool {
	return (step.Print == nil || s.isSet(step.Print.Key)) && s.holds(step.When) != no
}

// isWorthTaking leaves out the keys whose sample would print nothing new.
func isWorthTaking(step *survey.Step) bool {
	return step.Print == nil || !isTrue(step.Print.Key.Given) && survey.ShapeOf(step.Print.Key.Given) != survey.Number
}

// plan packs as many of the steps not yet taken as fit together into one scenario, and returns those.
func (e *explorer) plan(boldest boldness, also []setting) (settings []setting, planned []*survey.Step) {
	s := e.newSolver(e.usualAPIs()...)
	s.bans = e.bans
	left := e.untaken
	for s.boldness = switchesOn; s.boldness <= boldest; s.boldness++ {
		var rest []*survey.Step
		for _, step := range left {
			if s.satisfy(demandsOf(step)...) {
				planned = append(planned, step)
			} else {
				rest = append(rest, step)
			}
		}
		left = rest
	}
	s.boldness = anyChange
	for _, each := range also {
		s.attempt++
		s.set(each)
	}
	e.addCompanions(s, false)
	return s.effective(), planned
}

// usualAPIs are those that templates test for and every cluster serves, though `helm template` does not say so.
func (e *explorer) usualAPIs() (settings []setting) {
	for _, api := range e.survey.APIs {
		if api.Given == false && isBuiltIn(api.Name()) && isStable(api.Name()) {
			settings = append(settings, setting{key: api, Sample: sample.Sample{Value: true}})
		}
	}
	return settings
}

// addCompanions fills the empty keys that the scenario's new branches print: a user who turns on an
// Ingress also names its host.
func (e *explorer) addCompanions(s *solver, withCollections bool) {
	given := newScenario()
	for _, file := range e.survey.Files {
		for _, step := range file.Steps {
			if step.Print == nil || !isWorthTaking(step) {
				continue
			}
			key := step.Print.Key
			if s.isSet(key) || key.Given == false || !isOffered(key) || s.holds(step.When) == no || given.holds(step.When) != no {
				continue
			}
			made := e.samples.For(key)
			if shape := survey.ShapeOf(made.Value); shape != survey.Boolean && (withCollections || shape&(survey.Map|survey.List) == 0) {
				s.attempt++
				s.set(setting{key, made, true})
			}
		}
	}
}

// enableParents turns on the parts of the chart that the settings belong to, as metrics.enabled for metrics.port.
func enableParents(s *solver) {
	for _, each := range s.effective() {
		for above := each.key.Parent; above != nil; above = above.Parent {
			for _, name := range []string{"enabled", "create"} {
				if owner := above.Child(name); owner != nil && owner.Given == false {
					s.attempt++
					s.set(setting{key: owner, Sample: sample.Sample{Value: true}})
				}
			}
		}
	}
}

// avoidRefusals adds what the chart's `fail` and `required` ask for.
func (e *explorer) avoidRefusals(s *solver) {
	for range 3 { // what is added can be refused in its turn
		for _, file := range e.survey.Files {
			for _, refusal := range file.Refusals {
				if s.holds(refusal) != yes {
					continue
				}
				for s.boldness = emptyKeys; !s.satisfy(demand{refusal, false}) && s.boldness < anyChange; {
					s.boldness++
				}
			}
		}
	}
	s.boldness = anyChange
}
