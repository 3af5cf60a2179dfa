package size

import (
	"cmp"
	"fmt"
	"strings"
)

const (
	// Memory at steeringShare of an autoscaler's target may be held there by that autoscaler.
	// At restingShare it leaves it free to go down to two replicas.
	steeringShare = 0.8
	restingShare  = 0.65
)

func (c Container) adviseMemory() (Choice, Choice) {
	request, limit := c.memoryNeeds()
	if c.Guaranteed {
		return c.Memory.settleEqual(request, limit, requestTolerance)
	}
	limit.atMost(c.Memory.MostLimit)
	if ratio := c.Memory.Overcommit; ratio > 0 && limit.amount() > c.Memory.OvercommitFloor && !c.SteeredByMemory() {
		least := limit.amount() / ratio
		if c.Usage.TypicalMemory > 0 {
			least = min(least, c.Memory.Current.Request) // one node's limit is no reason to reserve more on all
		}
		request.atLeast(Bound{least, fmt.Sprintf("1/%g of the limit, so that its peaks do not overrun the node", ratio)})
	}
	chosen, settled := c.Memory.settlePair(request, limit)
	if below(c.Memory.highestUnwarnedLimit(chosen.Amount), settled.Amount) && Same(settled.Amount, c.Memory.Current.Limit) {
		request.atLeast(c.Memory.lowestUnwarnedRequest(Memory, settled.Amount))
		return c.Memory.settlePair(request, limit)
	}
	return chosen, settled
}

func (c Container) memoryRequest() need {
	level, reason := c.Usage.memoryLevel(c.Profile.memoryPercentile)
	reason += " plus headroom"
	request := near(Memory, level, level+c.memoryHeadroom(level), requestTolerance, reason)
	if trend := c.Usage.Trend; trend.PerDay > 0 && !trend.Resets {
		request.prefer(Bound{level + trend.ahead(level)/2, reason + " for growth"})
	}
	if c.SteeredByMemory() {
		current := c.Memory.Current.Request
		return need{unit: Memory, floor: current, want: current, ceiling: current, reason: "the autoscaler steers by it"}
	}
	if c.MemoryTarget > 0 {
		request.floor = max(request.floor, level/c.MemoryTarget/steeringShare)
		request.prefer(Bound{level / c.MemoryTarget / restingShare,
			fmt.Sprintf("keeps %s well under the autoscaler's %.0f%% memory target", Memory.Plain(level), 100*c.MemoryTarget)})
	}
	return request
}

// SteeredByMemory reports whether an autoscaler holds memory near its target. Usage then follows the
// request, and sizing the request from it would move it on every run.
func (c Container) SteeredByMemory() bool {
	target := c.MemoryTarget * c.Memory.Current.Request
	return target > 0 && !c.MemoryStays && c.Usage.Memory.Quantile(0.99) >= steeringShare*target && c.Usage.Memory.Quantile(0.5) <= 1.1*target
}

func (c Container) memoryLimit() need {
	peak := c.Usage.Memory.Quantile(1)
	margin, causes := c.memoryMargin(peak)
	reason := "peak of " + Memory.Plain(peak)
	if c.Usage.PeakTime != "" {
		reason += " on " + c.Usage.PeakTime
	}
	reason += " plus a margin"
	if len(causes) > 0 {
		reason += ", more for " + strings.Join(causes, " and ")
	}
	limit := near(Memory, peak+margin/2, peak+margin, limitTolerance, reason)
	c.allowForPools(&limit, peak)
	c.allowForKills(&limit)
	return limit
}

// allowForKills starts from the limit that killed, not from the present one, so that one kill raises it once.
func (c Container) allowForKills(limit *need) {
	if c.Usage.OOMKills == 0 {
		return
	}
	limit.atLeast(Bound{c.Profile.oomRaise * c.killedAt(), fmt.Sprintf("%g × the %s at which it was OOM-killed", c.Profile.oomRaise, Memory.Plain(c.killedAt()))})
	limit.neverLower("what it wanted when it was OOM-killed is not in the history")
}

// killedAt is the limit that killed. Where the history does not say, it is the chart's, if usage came near that.
func (c Container) killedAt() float64 {
	peak := c.Usage.Memory.Quantile(1)
	if current := c.Memory.Current.Limit; c.Usage.KilledAt == 0 && below(current, c.Profile.oomRaise*peak) {
		return max(current, peak)
	}
	return cmp.Or(c.Usage.KilledAt, peak)
}

// startsKilling reports whether a limit is below the peak, and tighter than the current one.
func (c Container) startsKilling(limit float64) bool {
	current := c.Memory.Current.Limit
	return below(limit, c.Usage.NeededPeak()) && (current == 0 || below(limit, current))
}

// Killed reports whether the current memory limit is one that killed, or too near it.
func (c Container) Killed() bool {
	return c.Usage.OOMKills > 0 && c.Memory.Current.Limit > 0 && below(c.Memory.Current.Limit, Lean.oomRaise*c.killedAt())
}

// Times says how often something happened.
func Times(count int) string {
	switch count {
	case 1:
		return "once"
	case 2:
		return "twice"
	}
	return fmt.Sprintf("%d times", count)
}

func (c Container) memoryNotes(limit float64) []string {
	var notes []string
	if trend := c.Usage.Trend; trend.Leak {
		notes = append(notes, fmt.Sprintf("Likely leak: memory grows steadily, by %s a day. A higher limit only puts off the OOM kill.", Memory.Plain(trend.PerDay)))
	}
	if pools := c.Pools; pools.Share > 0 && pools.ShareText != "" && !Same(limit, c.Memory.Current.Limit) {
		notes = append(notes, fmt.Sprintf("With a limit of %s, %s allows %s.", Memory.Plain(limit), pools.ShareText, Memory.Plain(pools.Share*max(0, limit-pools.SetAside))))
	}
	return notes
}
