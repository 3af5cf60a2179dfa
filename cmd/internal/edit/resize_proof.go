package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// prove renders every reader with the draft. again is true if that showed a fault, whose cause is then left out.
func (z *resizer) prove() (readers []*reader, again bool, err error) {
	if readers, err = z.readers(draft{}, z.edited); err != nil {
		return nil, false, err
	}
	readers = slices.DeleteFunc(readers, func(r *reader) bool { return r.before.Assumed && !r.before.Selected })
	wanted, read := map[*reader]*proposal{}, map[*reader][]*change{}
	for _, r := range readers {
		wanted[r], read[r] = z.proposalOf(r, readers), z.changesReadBy(r)
	}
	// A release that reads another part of an edited file needs no render, if its own values are known to stay.
	readers = slices.DeleteFunc(readers, func(r *reader) bool { return len(read[r]) == 0 && hasSameValues(r) })
	err = z.compare(readers, func(r *reader) (patch map[string]any, keys []render.Path) {
		for _, c := range read[r] {
			keys = append(keys, c.key)
		}
		if p := wanted[r]; p != nil {
			patch = p.Report.Patch
		}
		return patch, keys
	})
	if err != nil {
		return nil, false, err
	}
	// All are judged against the same draft. A cut that another release cannot bear goes first, since it may cause the other faults.
	var holds, others []func()
	for _, r := range readers {
		if blamed := blame(wanted[r], read[r], z.shortfalls(r)); len(blamed) > 0 {
			holds = append(holds, func() { hold(blamed) })
		} else if faults := z.faults(r, read[r]); len(faults) > 0 {
			others = append(others, z.remedy(r, wanted[r], read[r], faults))
		}
	}
	if len(holds) == 0 {
		holds = others
	}
	for _, leaveOut := range holds {
		leaveOut()
	}
	return readers, len(holds) > 0, nil
}

// hasSameValues compares the values that discovery worked out. Those say all only if every layer has them, and the chart
// is not edited; for a skipped release nothing more can be known.
func hasSameValues(r *reader) bool {
	isExpanded := !slices.ContainsFunc(r.before.Render.Layers, func(layer render.ValuesLayer) bool { return layer.Values == "" })
	sameValues := func(a, b render.ValuesLayer) bool { return a.Values == b.Values }
	inChart := slices.ContainsFunc(r.files, func(file string) bool {
		return r.before.Chart.Path != "" && workdir.Holds(workdir.Real(r.before.Chart.Path), file)
	})
	return (r.before.Skipped != "" || isExpanded && !inChart && r.after.Broken == r.before.Broken) &&
		slices.EqualFunc(r.before.Render.Layers, r.after.Render.Layers, sameValues)
}

// proposalOf is the patch that a reader is to be held against, if any.
func (z *resizer) proposalOf(r *reader, readers []*reader) *proposal {
	p := z.proposals[r.before.Key]
	// A release given whole on the command line stands for the one declared release of its name.
	if first := z.runner.Releases[0]; p == nil && len(z.runner.Releases) == 1 && !first.IsDeclared() && first.Environment == "" {
		isNamesake := func(other *reader) bool {
			return other.before.IsDeclared() && other.before.Name == first.Name && other.before.Namespace == first.Namespace
		}
		if namesakes := slices.DeleteFunc(slices.Clone(readers), func(other *reader) bool { return !isNamesake(other) }); len(namesakes) == 1 && namesakes[0] == r {
			p = z.proposals[first.Key]
		}
	}
	if p == nil || p.refused != nil {
		return nil
	}
	return p
}

func (z *resizer) changesReadBy(r *reader) (changes []*change) {
	for _, id := range slices.Sorted(maps.Keys(z.layersOf(r.after.Release))) {
		changes = append(changes, z.byLayer[id]...)
	}
	for _, c := range z.changes {
		if z.mayRead(r.before.Release, c.layer.File) && !slices.Contains(changes, c) {
			changes = append(changes, c)
		}
	}
	return slices.DeleteFunc(changes, func(c *change) bool { return !c.isActive() })
}

// fault is a way in which a draft harms a reader.
type fault struct {
	text string
	// key is the values key that causes it, if that is known.
	key render.Path
}

func (z *resizer) faults(r *reader, read []*change) (faults []fault) {
	if why := r.unproven(); why != "" {
		return []fault{{text: why}}
	}
	switch f, isNew := r.newError(); {
	case r.After.Failure != "":
		return []fault{{text: fmt.Sprintf("%s would not render: %s", r.before, r.After.Failure)}}
	case isNew:
		faults = append(faults, fault{fmt.Sprintf("it would bring %s the error %s: %s", r.before, f.Rule, f.Message), f.Key})
	}
	if z.addedLayer != "" && r.before.Selected {
		// The file has other values too, which is the user's business.
		if len(r.Shortfalls) > 0 || slices.ContainsFunc(r.Differences, func(d job.Difference) bool { return d.IsSize }) {
			return []fault{{text: "its other values alter the result; pass it with -f too, so that the advice allows for them"}}
		}
		return faults
	}
	if r.Reshaped != "" {
		return []fault{{text: fmt.Sprintf("in %s it would %s", r.before, r.Reshaped)}}
	}
	for _, short := range r.Shortfalls {
		faults = append(faults, fault{fmt.Sprintf("in %s, %s would be too tight", r.before, short.What), short.Key})
	}
	for _, d := range r.Differences {
		isListed := func(c *change) bool {
			return slices.ContainsFunc(c.offers, func(o offer) bool { return o.from.listsSideEffect(d.Object, d.Field) })
		}
		own := z.proposals[r.before.Key]
		if d.IsSize && own.decidesAlone(read) {
			return append(faults, fault{text: fmt.Sprintf("the edit would not give %s of %s the proposed value", d.Field, d.Object)})
		}
		isIntended := d.IsSize && (len(read) > 0 || own != nil)
		if !isIntended && !slices.ContainsFunc(read, isListed) && (own == nil || !own.listsSideEffect(d.Object, d.Field)) {
			return append(faults, fault{text: fmt.Sprintf("in %s it would also change %s of %s", r.before, d.Field, d.Object)})
		}
	}
	return faults
}

// decidesAlone reports whether a release is to get just what it asked for, given the changes that it reads.
func (p *proposal) decidesAlone(read []*change) bool {
	return p != nil && len(p.changes) > 0 && !slices.ContainsFunc(slices.Concat(p.changes, read), func(c *change) bool {
		chosen, _ := c.chosen()
		return chosen.from != p
	})
}

// shortfalls are the amounts that a reader cannot spare.
func (z *resizer) shortfalls(r *reader) (faults []fault) {
	why := "%s reads it too, and needs more"
	if p := z.proposals[r.before.Key]; p == nil || len(p.Report.Missing) > 0 {
		why = "%s reads it too, and has no history in this run"
	}
	for _, short := range r.Shortfalls {
		faults = append(faults, fault{fmt.Sprintf(why, r.before), short.Key})
	}
	return faults
}

// blame finds the shared keys that cause a reader's faults by taking another release's value, each with its fault.
func blame(own *proposal, read []*change, faults []fault) map[*change]string {
	blamed := map[*change]string{}
	for _, f := range faults {
		for _, c := range read {
			if chosen, _ := c.chosen(); len(c.sharedBy) > 0 && chosen.from != own && isBelow(f.key, c.key) {
				blamed[c] = f.text
			}
		}
	}
	return blamed
}

// isBelow reports whether a reader's key lies at or below a changed one, which may be that of a subchart.
func isBelow(key, changed render.Path) bool {
	for scope := range key {
		if key[scope:].HasPrefix(changed) {
			return true
		}
	}
	return false
}

func hold(reasons map[*change]string) {
	for c, why := range reasons {
		c.held = cmp.Or(c.held, why)
	}
}

// remedy leaves out the least that may cause a reader's faults: shared keys that are to blame, else
// its own patch, else all that it reads.
func (z *resizer) remedy(r *reader, own *proposal, read []*change, faults []fault) func() {
	blamed := blame(own, read, faults)
	switch {
	case len(blamed) > 0:
		return func() { hold(blamed) }
	case own != nil && len(own.changes) > 0:
		return func() { own.refused = errors.New(faults[0].text) }
	case len(read) == 0:
		read = slices.DeleteFunc(slices.Clone(z.changes), func(c *change) bool { return !slices.Contains(r.files, z.reach(c.layer.File)[0]) })
	}
	for _, c := range read {
		blamed[c] = faults[0].text
	}
	return func() { hold(blamed) }
}
