package recommend

import (
	"fmt"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/recommend/internal/size"
)

// tuneWithinControls tunes an autoscaler as far as the controls allow. A higher target counts as a cut: it runs fewer pods.
func (s *scaler) tuneWithinControls(policy Policy) {
	// A pod that is cut by only maxCut may cost no less, and the search would then change nothing.
	// So it runs without that restraint, and stopPartWay applies it afterwards.
	restraints := map[*member][]size.Restraint{}
	for _, m := range s.pod {
		restraints[m] = m.input.Restraints
		m.input.Restraints = slices.DeleteFunc(slices.Clone(restraints[m]), func(r size.Restraint) bool { return r.MostCut > 0 && r.MostCut < 1 })
	}
	s.tune(policy)
	for s.holdForbiddenMoves() {
		s.tune(policy)
	}
	for _, m := range s.pod {
		m.input.Restraints = restraints[m]
	}
	s.stopPartWay()
	s.stopTuningIfUnsure()
}

// holdForbiddenMoves holds each setting that moved a way that the controls or a blind spot forbid, and reports whether there was one.
func (s *scaler) holdForbiddenMoves() (found bool) {
	controls, current := s.main.override.Controls, scalingOf(s.Spec)
	whyNot := func(isCut bool) string {
		if (isCut && (controls.Only == Raises || controls.mostCut() == 0)) || (!isCut && controls.Only == Cuts) {
			return "this run may not move it that way"
		}
		// What keeps the CPU request is a doubt about the demand, so it keeps the number of pods too.
		for _, spot := range s.main.blindSpots {
			if isCut && slices.Contains(spot.keeps, size.CPURequest) {
				return spot.reason
			}
		}
		return ""
	}
	fix := func(name string, setting *int32, fixed *bool, now int32, isCut bool) {
		if why := whyNot(isCut); why != "" && *setting != now && !*fixed {
			s.notes = append(s.notes, fmt.Sprintf("The %s would be %d, but %s.", name, *setting, why))
			*setting, *fixed, found = now, true, true
		}
	}
	fix("minimum", &s.advice.MinReplicas, &s.fixedMin, current.MinReplicas, s.advice.MinReplicas < current.MinReplicas)
	fix("maximum", &s.advice.MaxReplicas, &s.fixedMax, current.MaxReplicas, s.advice.MaxReplicas < current.MaxReplicas)
	fix("CPU target", &s.advice.CPUUtilization, &s.fixedTarget, current.CPUUtilization, s.advice.CPUUtilization > current.CPUUtilization)
	return found
}

// stopPartWay holds the tuned settings to the largest cut. Each then errs on the safe side of what was tuned.
func (s *scaler) stopPartWay() {
	tuned, current := s.advice, scalingOf(s.Spec)
	podCores := func() float64 {
		cores, _ := s.sum(s.pod, true, corev1.ResourceCPU, func(m *member) (float64, float64) { return m.advice.CPURequest.Amount, 0 })
		return cores * float64(max(1, s.advice.CPUUtilization))
	}
	tunedCores := podCores()
	for _, m := range s.pod {
		if m.override.mostCut() < 1 {
			m.advice = m.advise(size.Bound{Amount: m.advice.CPURequest.Amount, Reason: m.advice.CPURequest.Reason})
		}
	}
	left := 1 - s.main.override.mostCut()
	if left == 0 {
		return
	}
	const rounding = 1e-9
	least := func(now int32) int32 { return int32(math.Ceil(left*float64(now) - rounding)) }
	s.advice.MinReplicas, s.advice.MaxReplicas = max(tuned.MinReplicas, least(current.MinReplicas)), max(tuned.MaxReplicas, least(current.MaxReplicas))
	if current.CPUUtilization > 0 {
		s.advice.CPUUtilization = min(tuned.CPUUtilization, int32(float64(current.CPUUtilization)/left+rounding))
	}
	// Larger pods do the same work with fewer of them.
	if share := tunedCores / podCores(); share < 1 && tuned.MaxReplicas > current.MaxReplicas && !s.fixedMax {
		s.advice.MaxReplicas = max(current.MaxReplicas, s.advice.MinReplicas, int32(math.Ceil(share*float64(tuned.MaxReplicas))))
	}
	s.solution.Min, s.solution.Max = int(s.advice.MinReplicas), int(s.advice.MaxReplicas)
	if s.advice != tuned {
		s.notes = appendNew(s.notes, []string{fmt.Sprintf("A cut is at most %s in one run, so this is a step towards %d to %d replicas at a target of %d%%.",
			s.main.override.MaxCut, tuned.MinReplicas, tuned.MaxReplicas, tuned.CPUUtilization)})
	}
}

func (s *scaler) stopTuningIfUnsure() {
	confidence := s.main.confidence()
	if confidence == High && (s.tooBursty || !s.solution.Holds) {
		confidence = Medium
	}
	if !confidence.below(s.main.override.MinConfidence) {
		return
	}
	// The requests steer the autoscaler, so they stay with it.
	s.stopTuning(fmt.Sprintf("It is left out, at %s confidence.", confidence))
	for _, m := range s.pod {
		m.input.Restraints = append(m.input.Restraints, size.Restraint{Fields: cpuFields, NoRaise: true, Binding: true, Reason: "left out with its autoscaler"})
		m.advice = m.advise(size.Bound{})
	}
	s.workload.stale = false
}
