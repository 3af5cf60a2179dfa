package size

import (
	"cmp"
	"fmt"
	"math"
)

// MoreWork is the most that a pod is planned to do, as a multiple of what the history shows one doing.
const MoreWork = 1.25

const (
	// throttleRaise multiplies a limit that throttled heavily.
	throttleRaise = 1.5
	// addedLimitRaise multiplies a first limit that brought throttling.
	addedLimitRaise = 3
	// A CPU limit is safe from cpuLimitFloor times the p99 on. One that must be set gets cpuLimitRoom
	// times it, or guaranteedRoom where the request has to follow.
	cpuLimitFloor  = 1.1
	cpuLimitRoom   = 1.5
	guaranteedRoom = 1.15
)

const throttledUsage = "throttled usage is less than the demand"

func (c Container) adviseCPU() (request, limit Choice) {
	switch {
	case c.Guaranteed:
		return c.CPU.settleEqual(c.cpuRequest(), c.cpuLimit(), guaranteedCPUTolerance)
	case c.CPU.Current.Limit == 0 && c.NeedsCPULimit == "":
		return c.CPU.settleRequest(c.cpuRequest()), Choice{}
	}
	safe := c.cpuLimit()
	request, limit = c.CPU.settlePair(c.cpuRequest(), safe)
	if highest := c.CPU.highestUnwarnedLimit(request.Amount); below(highest, limit.Amount) {
		least := CPU.Up(max(safe.want, c.CPU.LeastLimit.Amount))
		if lowered := CPU.down(highest, 0); lowered >= least {
			limit = Choice{Amount: lowered, Reason: "the most that lint accepts beside the request"}
		}
	}
	return request, limit
}

func (c Container) cpuRequest() need {
	if tuned := c.TunedCPU; tuned.Amount > 0 {
		return need{unit: CPU, floor: tuned.Amount, want: tuned.Amount, ceiling: tuned.Amount, reason: tuned.Reason}
	}
	level, reason := c.Usage.cpuLevel(c.Profile.cpuPercentile)
	if ahead := c.cpuAhead(); ahead > 1 {
		level, reason = level*ahead, fmt.Sprintf("%s, growing to %s in a week,", reason, CPU.Plain(level*ahead))
	}
	want := level + c.Profile.cpuHeadroom*math.Sqrt(level)
	request := near(CPU, max(level, 0.8*want), want, requestTolerance, reason+" plus headroom")
	if c.Usage.Throttling.Share > 0 {
		request.prefer(Bound{level * throttleRaise, fmt.Sprintf("1.5 × %s, since %s", CPU.Plain(level), throttledUsage)})
		request.neverLower(throttledUsage)
	}
	return request
}

// cpuAhead multiplies usage that grows steadily to what it will be in a week, which is taken to be at most half as much again.
func (c Container) cpuAhead() float64 {
	if c.Usage.CPUGrowth == 0 {
		return 1
	}
	return min(1.5, 1+7*c.Usage.CPUGrowth/c.Usage.CPU.Quantile(0.9))
}

func (c Container) cpuLimit() need {
	burst, what := c.Usage.CPU.Quantile(0.99), "p99"
	if revision := c.Usage.Revision; revision != nil {
		burst = max(burst, revision.CPU.Quantile(0.99))
	}
	if ahead := c.cpuAhead(); ahead > 1 {
		burst, what = burst*ahead, "expected p99"
	}
	if c.TunedCPU.Amount > 0 {
		// New autoscaler settings give a pod up to its request to do, and not much more than it did.
		burst, what = min(c.TunedCPU.Amount, MoreWork*burst), "planned load"
	}
	room := cpuLimitRoom
	if c.Guaranteed {
		room = guaranteedRoom
	}
	limit := near(CPU, cpuLimitFloor*burst, room*burst, requestTolerance, fmt.Sprintf("%g × the %s of %s", room, what, CPU.Plain(burst)))
	if c.Guaranteed && c.TunedCPU.Amount > 0 {
		limit = c.cpuRequest()
	}
	// A burst of a few minutes a day is above any percentile, and a lower limit would stretch it into hours.
	if peak := c.Usage.CPUPeak; c.TunedCPU.Amount == 0 {
		limit.prefer(Bound{min(peak, cmp.Or(c.CPU.Current.Limit, peak)), "holds its bursts to " + CPU.Plain(peak)})
	}
	// Every rollout and every drained node takes a replica away, and a limit lets the others borrow nothing.
	if away := c.Usage.CPUOneAway; away > 0 {
		limit.prefer(Bound{min(away, cmp.Or(c.CPU.Current.Limit, away)), "it may have " + CPU.Plain(away) + " to do while another replica is away"})
	}
	if c.CPU.Current.Limit == 0 {
		limit.reason += ", since " + c.NeedsCPULimit
	}
	limit.atLeast(Bound{c.Usage.StartupCPU, "the start-up burst of " + CPU.Plain(c.Usage.StartupCPU)})
	if throttled := c.throttledLimit(); throttled > 0 {
		reason := fmt.Sprintf("1.5 × the %s at which it was throttled", CPU.Plain(throttled))
		if c.Usage.Throttling.Estimated && !Same(throttled, c.CPU.Current.Limit) {
			reason = fmt.Sprintf("1.5 × %s, the most that the limit that throttled can have been", CPU.Plain(throttled))
		}
		limit.atLeast(Bound{throttleRaise * throttled, reason})
		// A limit reserves nothing, so the one that is known to have been enough comes back.
		if before := c.Usage.Throttling.Before; math.IsInf(before, 1) && !c.Guaranteed {
			limit.prefer(Bound{addedLimitRaise * throttled, fmt.Sprintf("%d × the %s whose arrival brought throttling", addedLimitRaise, CPU.Plain(throttled))})
		} else if !c.Guaranteed {
			limit.prefer(Bound{min(before, c.CPU.highestUnwarnedLimit(c.CPU.Current.Request)), "as before the change that brought throttling"})
		}
		limit.neverLower(throttledUsage)
	} else if !c.Guaranteed {
		limit.neverLower("that saves nothing, and short bursts do not show")
	}
	return limit
}

// throttledLimit is the limit that throttled heavily. Where the history does not say, it is the
// chart's, unless that is already well above any limit that the usage can have hit.
func (c Container) throttledLimit() float64 {
	throttling := c.Usage.Throttling
	if throttling.Estimated && below(c.CPU.Current.Limit, throttleRaise*throttling.Limit) {
		return max(c.CPU.Current.Limit, throttling.Limit)
	}
	return throttling.Limit
}

// Throttled reports whether the current CPU limit is one that throttled heavily, or too near it.
func (c Container) Throttled() bool {
	return c.CPU.Current.Limit > 0 && below(c.CPU.Current.Limit, throttleRaise*c.throttledLimit())
}

func (c Container) cpuNotes() []string {
	var notes []string
	if c.Usage.Throttling.Estimated && !c.Throttled() && c.CPU.Current.Limit > 0 {
		notes = append(notes, "The history does not hold past limits, and usage stayed far below the present one. If it ran with this limit, raise it by half.")
	}
	if burst := c.Usage.StartupCPU; c.Usage.Runs == 0 && burst > 2*c.Usage.CPU.Quantile(0.95)+CPU.slack {
		notes = append(notes, fmt.Sprintf("It bursts to %s of CPU while it starts. A CPU limit below that would slow its start.", CPU.Plain(burst)))
		if c.Guaranteed {
			notes = append(notes, fmt.Sprintf("A Guaranteed pod reserves that burst for good. With a request below its limit, %s would do.", CPU.Plain(c.cpuRequest().amount())))
		}
	}
	return notes
}
