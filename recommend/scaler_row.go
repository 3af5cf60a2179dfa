package recommend

import (
	"cmp"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/hpa"
	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules/capacity"
)

func (a *adviser) autoscalerRow(s *scaler, outcome patch.Outcome, replay *Comparison[replayed], after podAdvice) Autoscaler {
	row := Autoscaler{Row: a.newRow(s.ObjectID, s.main, outcome, s.refused), Current: scalingOf(s.Spec)}
	row.Reasons, row.Notes = s.reasons(), append(row.Notes, s.notes...)
	if s.workload != nil {
		row.Target = &s.workload.ObjectID
	}
	if s.main != nil {
		row.Usage = &ReplicaUsage{MeanReplicas: tidy(stats.Mean(s.replicas)), PeakReplicas: int(math.Round(stats.Max(s.replicas)))}
	}
	switch advice := cmp.Or(s.unpinned, &s.advice); {
	case outcome.Changed:
		row.Status, row.Proposed = Change, new(scalingOf(outcome.Autoscaler.Spec))
	case *advice != row.Current && (row.TemplateEdit != nil || !a.hasChart):
		row.Status, row.Proposed = NoValuesPath, advice
	}
	row.FullScale, row.TooBursty = s.fullScaleOf(row, after), s.tooBursty
	if s.refused.Unreachable != nil {
		row.Notes = append(row.Notes, runAgain)
	}
	if s.load != nil && (s.tooBursty || !s.solution.Holds) && row.Confidence == High {
		row.Confidence = Medium
	}
	if span := s.timeAtMaximum(a.past.Step); span > 0 {
		row.Risks = append(row.Risks, Risk{RiskAtMaximum, fmt.Sprintf("at its maximum %s for %s", s.heldBy(), capacity.FormatDuration(span))})
		row.Notes = append(row.Notes, fmt.Sprintf("It sat at its maximum %s for %s.", s.heldBy(), capacity.FormatDuration(span)))
	}
	if replay != nil {
		a.addReplay(&row, s, *replay)
		row.Notes = append(row.Notes, s.fullScaleNotes(*row.FullScale)...)
	}
	return row
}

// replayed is a version of an autoscaler and how it fared.
type replayed struct {
	hpa.Settings
	hpa.Outcome
}

// replay runs the settings as they are, and as the patch makes them. It returns nil where there is nothing to replay.
func (s *scaler) replay(patched *render.Autoscaler, after podAdvice) *Comparison[replayed] {
	if s.load == nil || patched == nil || len(patched.Spec.Metrics) != len(s.Spec.Metrics) {
		return nil
	}
	run := func(settings hpa.Settings) replayed { return replayed{settings, hpa.Replay(*s.load, settings)} }
	return &Comparison[replayed]{run(s.settings(s.Spec, currentRequests)), run(s.settings(patched.Spec, after.requests))}
}

func (a *adviser) addReplay(row *Autoscaler, s *scaler, replay Comparison[replayed]) {
	row.Evidence = &Comparison[ScalingEvidence]{s.evidence(replay.Current), s.evidence(replay.Proposed)}
	row.Notes = append(row.Notes, s.replayNotes(*row.Evidence)...)
	row.Plot = &ReplayPlot{
		Demand:   a.points(s.load.Demand, 1),
		Ran:      a.points(s.replicas, 1),
		Capacity: Comparison[Points]{a.points(replay.Current.Ready, replay.Current.Cores), a.points(replay.Proposed.Ready, replay.Proposed.Cores)},
		Replicas: Comparison[Points]{a.points(replay.Current.Ready, 1), a.points(replay.Proposed.Ready, 1)},
	}
}

// fullScaleOf is what the workload reserves at its maximum, without and with the patch.
func (s *scaler) fullScaleOf(row Autoscaler, after podAdvice) *Comparison[Reserved] {
	if s.workload == nil {
		return nil
	}
	reserved := func(replicas int32, of requests) Reserved {
		cores, _ := s.sum(s.pod, true, corev1.ResourceCPU, of)
		bytes, _ := s.sum(s.pod, true, corev1.ResourceMemory, of)
		return Reserved{Cores: tidy(float64(replicas) * cores), GiB: tidy(float64(replicas) * bytes / size.GiB)}
	}
	most := row.Current.MaxReplicas
	if row.Status == Change {
		most = row.Proposed.MaxReplicas
	}
	return &Comparison[Reserved]{reserved(row.Current.MaxReplicas, currentRequests), reserved(most, after.requests)}
}

func (s *scaler) evidence(r replayed) ScalingEvidence {
	r.MeanPods *= 1 - s.atZero
	return ScalingEvidence{
		MinutesOverloaded: int(math.Round(float64(r.Overloaded) * s.step.Minutes())), Overloaded: tidy(r.OverloadedShare()),
		MeanReplicas: tidy(r.MeanPods), PeakReplicas: r.PeakPods,
		Reserved: Reserved{Cores: tidy(r.MeanPods * r.Cores), GiB: tidy(r.MeanPods * r.GiB)},
	}
}
