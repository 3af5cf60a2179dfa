package recommend

import (
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/internal/size"
	"github.com/chartfit/chartfit/recommend/internal/stats"
)

// Someone who raises an amount may know of load that is yet to come, such as a launch. The raise stands for raiseGrace.
const raiseGrace = 7 * day

// recentRaise keeps the amounts that were raised in the last week, or that are raised in the release and do not run yet.
func (a *adviser) recentRaise(m *member) []blindSpot {
	ran := m.seen.Ran
	if ran == nil || m.injected() {
		return nil
	}
	written := resourcesIn(m.declared)
	raised := func(when string, isRaised func(size.Field) bool) []blindSpot {
		fields := slices.DeleteFunc(slices.Clone(allFields), func(field size.Field) bool { return m.isForeign(field) || !isRaised(field) })
		if len(fields) == 0 {
			return nil
		}
		return []blindSpot{{
			kind: "recent-raise", confidence: High, keeps: fields, noNote: true,
			what: "the load for which its resources were raised " + when, reason: "it was raised " + when + ", perhaps for load to come",
		}}
	}
	isAbove := func(amount, earlier float64) bool {
		return earlier > 0 && amount > earlier && !size.Same(amount, earlier)
	}
	spots := raised("since the last deploy", func(field size.Field) bool {
		return isAbove(amountIn(written, field), amountIn(ran.Resources, field))
	})
	if ran.Before == nil || a.past.End.Sub(ran.Since) >= raiseGrace {
		return spots
	}
	return append(spots, raised("on "+timeText(ran.Since), func(field size.Field) bool {
		return isAbove(min(amountIn(written, field), amountIn(ran.Resources, field)), amountIn(*ran.Before, field))
	})...)
}

// keepRaisedMinimum keeps an autoscaler's minimum if fewer pods ran in the last week, since it must then be new.
func (s *scaler) keepRaisedMinimum() {
	const longerThanAGap = 6 * time.Hour
	least, fewer := scalingOf(s.Spec).MinReplicas, 0
	for _, pods := range stats.Between(s.replicas, len(s.replicas)-int(raiseGrace/s.step), len(s.replicas)) {
		if pods > 0 && pods < float32(least)-0.5 {
			fewer++
		}
	}
	if time.Duration(fewer)*s.step >= longerThanAGap && least > s.policyMin.value {
		s.policyMin = scalingBound{least, "not lowered: it was raised in the last week, perhaps for load to come"}
	}
}
