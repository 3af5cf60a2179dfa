package recommend

import (
	"fmt"

	"github.com/chartfit/chartfit/recommend/internal/stats"
)

func (s *scaler) reasons() []Reason {
	current, reasons := scalingOf(s.Spec), []Reason{}
	add := func(field Field, text string) {
		if text != "" {
			reasons = append(reasons, Reason{field, text})
		}
	}
	if s.advice.CPUUtilization > 0 {
		add(CPUUtilization, s.targetReason(current))
	}
	add(MinReplicas, s.minReason(current))
	add(MaxReplicas, s.maxReason(current))
	return reasons
}

const chosenForIt = "stays as the chart has it, so the rest is chosen for it"

func (s *scaler) targetReason(current Scaling) string {
	changes := s.advice.CPUUtilization != current.CPUUtilization
	switch {
	case s.advice.CPUUtilization == s.highestTarget.value:
		return s.highestTarget.reason
	case s.load == nil:
		return ""
	case s.fixedTarget:
		return chosenForIt
	}
	return s.replayReason(changes)
}

func (s *scaler) minReason(current Scaling) string {
	changes := s.advice.MinReplicas != current.MinReplicas
	switch {
	case s.policyMin.value > 0 && s.advice.MinReplicas == s.policyMin.value:
		return s.policyMin.reason
	case s.load == nil:
		return ""
	case s.fixedMin && len(s.external) > 0:
		return "left alone for the metric " + s.external[0]
	case s.fixedMin:
		return chosenForIt
	case s.solution.Min == s.leastMin && s.leastMin > 1:
		return "the fewest that keep the workload available"
	case !changes && stats.Sorted(s.replicas).Quantile(0.005) > float64(current.MinReplicas)+0.5:
		return "it hardly ever ran so few, so a lower minimum saves nothing"
	}
	return s.replayReason(changes)
}

func (s *scaler) maxReason(current Scaling) string {
	switch changes := s.advice.MaxReplicas != current.MaxReplicas; {
	case changes && s.advice.MaxReplicas == s.advice.MinReplicas:
		return "no lower than the minimum"
	case s.load == nil:
		return ""
	case s.fixedMax && len(s.external) > 0:
		return "left alone for the metric " + s.external[0]
	case s.quotaMax:
		return "a quota has no room for more"
	case s.fixedMax:
		return chosenForIt
	case s.advice.MaxReplicas < current.MaxReplicas && !s.solution.SizedForSurge():
		return "fewer of the larger pods, so that full scale reserves about what it did"
	case changes:
		return fmt.Sprintf("holds a surge to 1.5 × the peak demand of %.2f cores", stats.Max(s.load.Demand))
	}
	return fmt.Sprintf("leaves room above the peak demand of %.2f cores", stats.Max(s.load.Demand))
}

func (s *scaler) replayReason(changes bool) string {
	switch {
	case !s.solution.Holds:
		return "the least overloaded in the replay"
	case changes:
		return "the cheapest that " + hpaProfiles[s.main.override.Profile].Criterion()
	}
	return "holds the demand, near enough to the least cost"
}

// replayNotes say what the replay's figures mean, the bad news above all.
func (s *scaler) replayNotes(evidence Comparison[ScalingEvidence]) []string {
	var notes []string
	if s.tooBursty {
		notes = append(notes, fmt.Sprintf("Its load is too bursty for an HPA: %.1f%% of the time it has more than doubled before a new pod could be ready. "+
			"Only pods that already run hold such bursts. If the work can wait, a queue in front of it costs less.", 100*s.bursts))
	}
	if !s.solution.Holds {
		notes = append(notes, "No settings within reach keep the demand under the ready pods' requests 99% of the time.")
	}
	const notable = 5
	if before, after := evidence.Current.MinutesOverloaded, evidence.Proposed.MinutesOverloaded; after >= before+notable {
		notes = append(notes, fmt.Sprintf("The change has a price: in the replay it is overloaded for %d minutes (%.2f%% of the time), up from %d. "+
			"The safe profile, or the policy's maxTarget, keeps more room.", after, 100*evidence.Proposed.Overloaded, before))
	}
	if len(s.load.Warmup) > 0 && warmupWork(s.pod) >= notable {
		notes = append(notes, fmt.Sprintf("A new pod spends about %.0f core-seconds on starting, some of them after it is ready. "+
			"The replay counts that for each pod that it adds, and not as demand.", warmupWork(s.pod)))
	}
	return notes
}

// fullScaleNotes warn where smaller pods take away room that may have been meant for a day that the history lacks.
func (s *scaler) fullScaleNotes(full Comparison[Reserved]) []string {
	peak := stats.Max(s.load.Demand)
	if full.Proposed.Cores > full.Current.Cores/2 || full.Proposed.Cores > 3*peak {
		return nil
	}
	return []string{fmt.Sprintf("At its maximum it will reserve %.3g cores, down from %.3g: that is %.1f × the peak demand. If you expect a larger surge, pass --growth.",
		full.Proposed.Cores, full.Current.Cores, full.Proposed.Cores/peak)}
}

// heldBy says what keeps it at its maximum.
func (s *scaler) heldBy() string {
	if s.stuck {
		return "over its memory target"
	}
	return "under load"
}
