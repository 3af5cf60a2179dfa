package recommend

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

// addGrowth takes the growth back out of the replicas that a row reports as observed, and checks the grown peak against the maximum.
func (s *scaler) addGrowth(row *Autoscaler) {
	if s.main == nil || row.Usage == nil || s.main.override.growth() == 1 || row.Current.MinReplicas >= row.Current.MaxReplicas {
		return
	}
	growth, needed := s.main.override.growth(), row.Usage.PeakReplicas
	row.Usage.MeanReplicas, row.Usage.PeakReplicas = tidy(row.Usage.MeanReplicas/growth), int(math.Round(float64(needed)/growth))
	row.Notes = slices.Insert(row.Notes, 0, fmt.Sprintf("Its advice, its replay and the notes below are for %g × the demand in the history.", growth))
	for i := range row.Risks {
		row.Risks[i].Text = "with growth, " + row.Risks[i].Text
	}
	if most := cmp.Or(row.Proposed, &row.Current).MaxReplicas; row.Evidence == nil && needed > int(most) {
		row.Notes = append(row.Notes, fmt.Sprintf("That takes %d replicas at the peak, and its maximum is %d: raise it.", needed, most))
	}
}

// growthNotes say whether the patched release, at full scale, fits its quotas and nodes.
func (a *adviser) growthNotes(patched *render.Release) []string {
	if !a.growthAsked {
		return nil
	}
	var notes []string
	plan := a.plan(patched)
	for _, answer := range slices.Concat(plan.QuotaAnswers(), plan.UnschedulableAnswers(), plan.PendingAnswers()) {
		if answer.Severity != capacity.Info {
			notes = append(notes, fmt.Sprintf("With growth, %s does not fit: %s.", answer.Object, patched.Redact(answer.Summary)))
		}
	}
	if a.facts.Cluster == nil {
		notes = append(notes, "Growth is not checked against the cluster's quotas and nodes: give them with --cluster.")
	}
	return notes
}
