package edit

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
)

// proposal is one release's patch on its way into the files.
type proposal struct {
	*run.Advice
	changes []*change
	// refused says why none of it is written.
	refused error
}

// change is one key of one layer, with the values that releases ask for.
type change struct {
	layer  render.ValuesLayer
	key    render.Path
	offers []offer
	// sharedBy names the releases that read the layer, if they are several.
	sharedBy []string
	// held says why the key stays as it is.
	held string
}

type offer struct {
	from  *proposal
	value any
	// room orders offers. It is only a first guess, which the proof confirms.
	room float64
}

// chosen is the offer that leaves the most room, if the change is still to be made.
func (c *change) chosen() (offer, bool) {
	at := slices.IndexFunc(c.offers, func(o offer) bool { return o.from.refused == nil })
	if c.held != "" || at < 0 {
		return offer{}, false
	}
	return c.offers[at], true
}

// add keeps the offers in order, with the most room first.
func (c *change) add(from *proposal, value any) {
	next := offer{from, value, from.room(c.key, value)}
	at, _ := slices.BinarySearchFunc(c.offers, next, func(a, b offer) int { return cmp.Compare(b.room, a.room) })
	c.offers, from.changes = slices.Insert(c.offers, at, next), append(from.changes, c)
}

func (c *change) isActive() bool {
	_, active := c.chosen()
	return active
}

// room grows with a value, except for an autoscaler's target.
func (p *proposal) room(key render.Path, value any) float64 {
	quantity, err := resource.ParseQuantity(fmt.Sprint(value))
	if err != nil {
		return 0
	}
	amount := quantity.AsApproximateFloat64()
	isTarget := slices.ContainsFunc(p.Report.Autoscalers, func(row recommend.Autoscaler) bool {
		return row.Proposed != nil && slices.Contains(row.Keys, key.String()) &&
			(amount == float64(row.Proposed.CPUUtilization) || amount == float64(row.Proposed.MemoryUtilization))
	})
	if isTarget {
		return -amount
	}
	return amount
}

// listsSideEffect reports whether the advice names a field among its side effects.
func (p *proposal) listsSideEffect(object render.ObjectID, field render.Path) bool {
	return slices.ContainsFunc(p.Report.SideEffects, func(effect recommend.SideEffect) bool {
		return effect.Object.Kind == object.Kind && effect.Field == field.String()
	})
}
