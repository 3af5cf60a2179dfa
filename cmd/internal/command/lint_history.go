package command

import (
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// lintInput reads the target's history, if it has any.
func (s *session) lintInput(t target) (lintInput, error) {
	t.Policy = s.policy(t)
	past, err := s.lintHistory(t)
	if err != nil || past == nil {
		return lintInput{Target: t}, err
	}
	if past.Synthetic {
		s.noticef("%s: the history is synthetic", t)
	}
	return lintInput{Target: t, History: past}, nil
}

// withVerdicts adds what the history shows to the facts. It is called under the render's time limit.
func (input lintInput) withVerdicts(release *render.Release, facts rules.Facts) rules.Facts {
	if input.History == nil {
		return facts
	}
	// The replay's cost is set by the length of the history, so the clock starts again after it.
	worker.Timed("")
	defer worker.Timed(input.Target.metadataFile())
	facts.Observed = recommend.Observe(release, input.History)
	facts.Verdicts = recommend.Verdicts(release, input.History, recommend.Options{Policy: input.Target.Policy, Facts: facts})
	return facts
}
