package size

import (
	"fmt"
	"math"
)

// Amounts are a request and a limit. Zero is unset.
type Amounts struct{ Request, Limit float64 }

// Resource is what constrains the CPU or the memory of a container.
type Resource struct {
	// Current is what the pod is admitted with, after defaults.
	Current Amounts
	// Least and Most bound the request and the limit.
	LeastRequest, MostRequest, LeastLimit, MostLimit Bound
	// MostRatio is how many times its request the limit may be.
	MostRatio Bound
	// Overcommit is the ratio that lint warns about, for limits above OvercommitFloor.
	Overcommit, OvercommitFloor float64
}

// Container is everything that decides a container's size.
type Container struct {
	Usage       Usage
	Profile     Profile
	CPU, Memory Resource
	// Guaranteed keeps each request equal to its limit.
	Guaranteed bool
	// NeedsCPULimit is a phrase that says what demands a CPU limit; empty if nothing does.
	NeedsCPULimit string
	Pools         Pools
	// MemoryTarget is the share of the memory request at which an autoscaler adds pods; zero if none does.
	MemoryTarget float64
	// MemoryStays is set where the history shows that more replicas do not lower a pod's memory.
	MemoryStays bool
	// TunedCPU is the CPU request that was chosen together with an autoscaler's settings.
	TunedCPU Bound
	// Restraints keep amounts from moving as far as usage alone would move them.
	Restraints []Restraint
}

// Advice is a container's four numbers.
type Advice struct {
	CPURequest, CPULimit, MemoryRequest, MemoryLimit Choice
	Notes                                            []string
}

// An amount is left alone up to these multiples of what is needed. A limit reserves nothing, so it gets more room.
const (
	requestTolerance = 1.25
	limitTolerance   = 1.5
	// The CPU of a Guaranteed pod that was raised for throttling must stay once that has left the window.
	guaranteedCPUTolerance = 1.7
)

// Advise sizes a container that has enough history.
func Advise(c Container) Advice {
	var advice Advice
	advice.CPURequest, advice.CPULimit = c.adviseCPU()
	advice.MemoryRequest, advice.MemoryLimit = c.adviseMemory()
	capped, killing := advice.MemoryLimit, c.startsKilling(advice.MemoryLimit.Amount)
	if killing {
		const reason = "left as it is, since its bound is below the peak"
		advice.MemoryRequest, advice.MemoryLimit = Choice{Amount: c.Memory.Current.Request, Reason: reason}, Choice{Amount: c.Memory.Current.Limit, Reason: reason}
	}
	advice = c.restrain(advice)
	advice.Notes = append(c.cpuNotes(), c.memoryNotes(advice.MemoryLimit.Amount)...)
	if killing {
		advice.Notes = append(advice.Notes, fmt.Sprintf("A memory limit of %s would have it OOM-killed (%s). Raise that bound, and run again.", Memory.Plain(capped.Amount), capped.Reason))
	} else if advice.MemoryLimit.Short {
		advice.Notes = append(advice.Notes, "The memory limit is below what usage needs, so expect OOM kills: it is "+capped.Reason+".")
	}
	// An autoscaler makes up for smaller pods with more of them.
	if advice.CPURequest.Short && c.TunedCPU.Amount == 0 {
		advice.Notes = append(advice.Notes, "The CPU request is below what usage needs: it is "+advice.CPURequest.Reason+".")
	}
	return advice
}

// Keep is the advice to change nothing.
func Keep(c Container) Advice {
	return Advice{
		CPURequest: Choice{Amount: c.CPU.Current.Request}, CPULimit: Choice{Amount: c.CPU.Current.Limit},
		MemoryRequest: Choice{Amount: c.Memory.Current.Request}, MemoryLimit: Choice{Amount: c.Memory.Current.Limit},
	}
}

// RaiseAfterKill raises the memory limit of a container that was killed before it could gather enough history.
func RaiseAfterKill(c Container) Advice {
	advice := Keep(c)
	if c.Usage.OOMKills == 0 || c.Memory.Current.Limit == 0 {
		return advice
	}
	limit := need{unit: Memory}
	c.allowForKills(&limit)
	limit.atMost(c.Memory.MostLimit)
	if c.Guaranteed {
		limit.atMost(c.Memory.MostRequest)
	} else {
		limit.atMost(Bound{c.Memory.MostRatio.Amount * c.Memory.Current.Request, c.Memory.MostRatio.Reason})
	}
	if choice := limit.settle(c.Memory.Current.Limit); choice.Amount > c.Memory.Current.Limit {
		advice.MemoryLimit = choice
		if c.Guaranteed {
			advice.MemoryRequest = Choice{Amount: choice.Amount, Reason: staysGuaranteed}
		}
	}
	return c.restrain(advice)
}

const staysGuaranteed = "equal to the limit, so that the pod stays Guaranteed"

// settleRequest chooses the request of a resource that has no limit.
func (r Resource) settleRequest(request need) Choice {
	request.atLeast(r.LeastRequest)
	request.atMost(r.MostRequest)
	request.atMost(r.MostLimit)
	return request.settle(r.Current.Request)
}

// settleEqual chooses one amount for the request and the limit of a Guaranteed pod.
func (r Resource) settleEqual(request, limit need, tolerance float64) (Choice, Choice) {
	limit.atLeast(Bound{request.floor, request.reason})
	limit.prefer(Bound{request.want, request.reason})
	if !limit.isNeverLowered() {
		limit.ceiling = max(request.ceiling, limit.want*tolerance, limit.want+limit.unit.slack)
	}
	limit.atLeast(r.LeastRequest)
	limit.atLeast(r.LeastLimit)
	limit.atMost(r.MostRequest)
	limit.atMost(r.MostLimit)
	choice := limit.settle(r.Current.Limit)
	return Choice{Amount: choice.Amount, Reason: staysGuaranteed, Short: below(choice.Amount, request.floor)}, choice
}

// settlePair chooses a request and a limit that are in order and not too far apart.
func (r Resource) settlePair(request, limit need) (Choice, Choice) {
	limit.atLeast(r.LeastLimit)
	limit.atMost(r.MostLimit)
	if r.MostRatio.Amount > 0 {
		request.atLeast(Bound{limit.amount() / r.MostRatio.Amount, "the least beside the limit under " + r.MostRatio.Reason})
	}
	chosen := r.settleRequest(request)
	limit.atLeast(Bound{chosen.Amount, "equal to the request"})
	limit.atMost(Bound{r.MostRatio.Amount * chosen.Amount, r.MostRatio.Reason})
	if !limit.isNeverLowered() {
		limit.ceiling = min(limit.ceiling, r.highestUnwarnedLimit(chosen.Amount))
	}
	settled := limit.settle(r.Current.Limit)
	chosen.Amount = min(chosen.Amount, settled.Amount)
	return chosen, settled
}

// highestUnwarnedLimit is the highest limit beside a request that lint does not warn about.
func (r Resource) highestUnwarnedLimit(request float64) float64 {
	if r.Overcommit == 0 {
		return math.Inf(1)
	}
	return max(r.Overcommit*request, r.OvercommitFloor)
}

// lowestUnwarnedRequest is as far as a request may fall, beside a limit that stays, before lint warns.
func (r Resource) lowestUnwarnedRequest(unit Unit, limit float64) Bound {
	return Bound{min(r.Current.Request, unit.Up(limit/r.Overcommit)), fmt.Sprintf("no lower, since lint warns under 1/%g of the limit", r.Overcommit)}
}
