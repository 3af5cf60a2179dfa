package size

import (
	"cmp"
	"fmt"
)

// Pools is the memory that a container's programs are configured to fill. The zero value is none.
type Pools struct {
	// Bytes is the sum of the fixed sizes, which Text names. They need a limit of LeastLimit, and a new one is RoomyLimit.
	Bytes, LeastLimit, RoomyLimit float64
	Text                          string
	// Share is the part of the memory limit that a heap takes. ShareText is empty where the template works that out.
	Share     float64
	ShareText string
	// SetAside is a part of the limit that Share does not count.
	SetAside float64
	// Soft is true if that heap covers all of the program's memory, and Fills if it collects no garbage before it is full.
	Soft, Fills bool
	// ThresholdRoom is set where the program refuses work near that share, which must then be this many times the peak.
	ThresholdRoom float64
	// Extra is the most that buffers and files may take on top of all else, which ExtraText names.
	Extra     float64
	ExtraText string
}

// fillsLimit reports whether a heap is so large a share of the limit that usage follows the limit.
func (p Pools) fillsLimit() bool { return p.Share > smallShare && p.ThresholdRoom == 0 }

const (
	// besidePool is the most that a program is taken to need beside a small pool: a JVM's code, threads and metadata.
	besidePool = 256 * MiB
	// A size of farAbove times a limit that is mostly empty was not meant for this container.
	farAbove = 4
	// A heap of up to smallShare cannot push usage to the limit. From wholeShare on it leaves nothing to measure beside it.
	smallShare = 0.5
	wholeShare = 0.9
	// What lies beside a heap gets besideRoom times its size, unless it has besideFloor times.
	besideFloor = 1.25
	besideRoom  = 1.5
)

const (
	fillsWithCache = "page cache would fill a higher limit too"
	besideCache    = "it has enough once its page cache is left out"
	fillsWithHeap  = "its heap would grow with the limit"
)

// memoryNeeds sizes from the working set, except that what only fills the room that it has raises nothing.
func (c Container) memoryNeeds() (request, limit need) {
	request, limit = c.memoryRequest(), c.memoryLimit()
	current := c.Memory.Current
	if c.Usage.Resident != nil {
		resident := c
		resident.Usage = *c.Usage.Resident
		usedRequest, usedLimit := resident.memoryRequest(), resident.memoryLimit()
		usedRequest.reason, usedLimit.reason = "without page cache, "+usedRequest.reason, "without page cache, "+usedLimit.reason
		if current.Request == 0 {
			request = usedRequest
		}
		request, limit = request.raisedOnlyFor(usedRequest, current.Request, besideCache), limit.raisedOnlyFor(usedLimit, current.Limit, besideCache)
	} else if c.Usage.AtLimit {
		limit = limit.raisedOnlyFor(c.configuredLimit(), current.Limit, fillsWithCache)
	}
	if (c.Usage.AtLimit || c.Pools.fillsLimit()) && current.Limit > 0 && limit.isNeverLowered() {
		most := limit.settle(current.Limit).Amount
		if more := c.Pools.Share * (most - cmp.Or(c.Usage.LimitAtPeak, current.Limit)); more > 0 && limit.stays != "" {
			request.floor += more
			request.prefer(Bound{request.want + more, request.reason + ", and for the heap of a higher limit"})
		}
		// A request above the limit would drag it up.
		if request.amount() > most {
			request.floor, request.want, request.reason = min(request.floor, most), most, "equal to the limit, which usage fills"
			request.atMost(Bound{most, "the limit"})
		}
	}
	return request, limit
}

// raisedOnlyFor is n, unless n would raise the current amount. Then only the need of what is really used can raise it.
func (n need) raisedOnlyFor(used need, current float64, why string) need {
	if current == 0 || n.want <= current {
		return n
	}
	used.stays = "not raised: " + why
	used.neverLower(why)
	return used
}

// configuredLimit is what the limit needs whatever the usage.
func (c Container) configuredLimit() need {
	limit := need{unit: Memory}
	c.allowForFixedPools(&limit, c.Usage.Memory.Quantile(1))
	c.allowForKills(&limit)
	return limit
}

func (c Container) allowForFixedPools(limit *need, peak float64) {
	if pools, current := c.Pools, c.Memory.Current.Limit; current > 2*peak && pools.Bytes > farAbove*current {
		limit.neverLower(pools.Text + " is far above it, and is the one to lower")
	} else if pools.Bytes > 0 {
		limit.floor = max(limit.floor, pools.LeastLimit)
		limit.prefer(Bound{max(pools.RoomyLimit, pools.Bytes+min(peak, besidePool)), "holds " + pools.Text + " with room"})
	}
}

func (c Container) allowForPools(limit *need, peak float64) {
	if pools, current := c.Pools, c.Memory.Current.Limit; pools.Share > 0 {
		if pools.fillsLimit() && !c.pressesOnSoftLimit() {
			*limit = limit.raisedOnlyFor(c.besideHeap(peak), current, fillsWithHeap)
		}
		// All of the peak may be heap.
		holds := Bound{
			max(1, pools.ThresholdRoom)*peak/pools.Share + pools.SetAside,
			fmt.Sprintf("%s, %.0f%% of the limit, still holds the peak of %s", cmp.Or(pools.ShareText, "the heap"), 100*pools.Share, Memory.Plain(peak)),
		}
		if current > 0 && holds.Amount >= current {
			limit.neverLower(fmt.Sprintf("%s is %.0f%% of it, and may be full", cmp.Or(pools.ShareText, "the heap"), 100*pools.Share))
		} else {
			limit.prefer(holds)
		}
	}
	c.allowForFixedPools(limit, peak)
	c.allowForExtra(limit)
}

// allowForExtra holds a cut back, and forces no raise: such sizes are often set far above any need.
func (c Container) allowForExtra(limit *need) {
	switch needed, current := limit.want+c.Pools.Extra, c.Memory.Current.Limit; {
	case c.Pools.Extra == 0:
	case current > 0 && needed >= current:
		limit.neverLower("it may yet fill " + c.Pools.ExtraText)
	default:
		limit.prefer(Bound{needed, limit.reason + ", plus " + c.Pools.ExtraText})
	}
}

// besideHeap is the limit that leaves room for what was used beyond a full heap. That does not grow with the limit.
func (c Container) besideHeap(peak float64) need {
	share := c.Pools.Share
	beside := peak - share*cmp.Or(c.Usage.LimitAtPeak, c.Memory.Current.Limit)
	if share >= wholeShare || beside <= 0 {
		return need{unit: Memory}
	}
	reason := fmt.Sprintf("leaves room for the %s that it used beside a heap of %.0f%% of the limit", Memory.Plain(beside), 100*share)
	return near(Memory, besideFloor*beside/(1-share), besideRoom*beside/(1-share), limitTolerance, reason)
}

// pressesOnSoftLimit reports whether a collector that would give memory back never got far below its soft limit.
func (c Container) pressesOnSoftLimit() bool {
	soft := c.Pools.Share * cmp.Or(c.Usage.LimitAtPeak, c.Memory.Current.Limit)
	return c.Pools.Soft && !c.Pools.Fills && c.Usage.Memory.Quantile(0.05) >= 0.85*soft
}
