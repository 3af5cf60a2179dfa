package command

import (
	"errors"

	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/rules/capacity"
)

// capacityChange compares a report with that of the same chart at the base.
func (s *session) capacityChange(input capacityInput, after *capacity.Report) (*capacity.Change, error) {
	base, err := s.openBase()
	if err != nil {
		return nil, err
	}
	t := input.Target
	old, existed, err := base.before(t)
	if err != nil {
		return nil, err
	}
	if !existed {
		s.noticef("%s is not in the base, so all of it counts as new", t.Name)
		return capacity.Compare(nil, after, t.Budget)
	}
	// Both sides meet the same cluster, so that only the release differs.
	old.ClusterFiles, old.Options.Contents = t.ClusterFiles, s.piped
	input.Target = old
	before, err := capacityJob.Run(s.ctx, s.pool, input)
	if _, stopped := errors.AsType[*worker.StoppedError](err); stopped || len(before.Errors) > 0 {
		s.noticef("%s does not render at the base, so all of it counts as new", t.Name)
	} else if err != nil {
		return nil, err
	}
	return capacity.Compare(before.Report, after, t.Budget)
}
