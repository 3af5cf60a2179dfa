package size

import (
	"fmt"
	"math"
	"slices"
)

// Field is one of a container's four numbers.
type Field int

// The fields.
const (
	CPURequest Field = iota
	CPULimit
	MemoryRequest
	MemoryLimit
)

// Restraint keeps some amounts from moving as far as usage alone would move them.
type Restraint struct {
	Fields []Field
	// MostCut is the share by which an amount may fall: 0 for not at all.
	MostCut float64
	NoRaise bool
	// NoFirstLimit leaves a limit unset, since from none to one is a cut too.
	NoFirstLimit bool
	// Binding restraints hold even against a maximum.
	Binding bool
	// Reason is a phrase that says why the amount is what it is.
	Reason string
}

// restrain holds each amount to the restraints, and then puts each request and its limit in order again.
func (c Container) restrain(advice Advice) Advice {
	if len(c.Restraints) > 0 {
		c.restrainPair(c.CPU, CPU, CPURequest, CPULimit, &advice.CPURequest, &advice.CPULimit)
		c.restrainPair(c.Memory, Memory, MemoryRequest, MemoryLimit, &advice.MemoryRequest, &advice.MemoryLimit)
	}
	return advice
}

func (c Container) restrainPair(r Resource, unit Unit, requestField, limitField Field, request, limit *Choice) {
	freeRequest, freeLimit := *request, *limit
	requestMayRise := c.restrainOne(request, unit, requestField, r.Current.Request, r.MostRequest.Amount)
	limitMayRise := c.restrainOne(limit, unit, limitField, r.Current.Limit, r.MostLimit.Amount)
	if limit.Amount == 0 || (*request == freeRequest && *limit == freeLimit) {
		return
	}
	raiseRequest := func(least float64, reason string) {
		if !requestMayRise {
			least = min(least, r.Current.Request)
		}
		if below(request.Amount, least) {
			*request = Choice{Amount: least, Reason: reason}
		}
	}
	if below(limit.Amount, request.Amount) {
		if limitMayRise || request.Amount <= r.Current.Limit {
			*limit = Choice{Amount: request.Amount, Reason: "equal to the request"}
		} else {
			*request = Choice{Amount: limit.Amount, Reason: "equal to the limit"}
		}
	}
	if c.Guaranteed {
		raiseRequest(limit.Amount, staysGuaranteed)
	}
	if r.MostRatio.Amount > 0 {
		raiseRequest(min(limit.Amount, unit.Up(limit.Amount/r.MostRatio.Amount)), "the least beside the limit under "+r.MostRatio.Reason)
	}
	if below(r.highestUnwarnedLimit(request.Amount), limit.Amount) {
		least := r.lowestUnwarnedRequest(unit, limit.Amount)
		raiseRequest(least.Amount, least.Reason)
	}
}

// restrainOne reports whether the amount may rise. Most is its maximum, or zero.
func (c Container) restrainOne(choice *Choice, unit Unit, field Field, current, most float64) (mayRise bool) {
	free, isLimit, mayRise := *choice, field == CPULimit || field == MemoryLimit, true
	for _, r := range c.Restraints {
		if !slices.Contains(r.Fields, field) {
			continue
		}
		least, highest := current, math.Inf(1)
		if r.MostCut > 0 {
			least = min(current, unit.Up(current*(1-r.MostCut)))
		}
		if r.MostCut >= 1 {
			least = 0
		}
		if most > 0 && !r.Binding {
			least = min(least, most)
		}
		if r.NoRaise || (isLimit && current == 0 && r.NoFirstLimit && !c.mustHave(field)) {
			highest, mayRise = current, false
		}
		if amount := min(max(choice.Amount, least), highest); !Same(amount, choice.Amount) {
			*choice = Choice{Amount: amount, Reason: fmt.Sprintf("%s; usage alone gives %s", r.Reason, unit.Plain(free.Amount))}
		}
	}
	return mayRise
}

func (c Container) mustHave(field Field) bool { return field == CPULimit && c.NeedsCPULimit != "" }
