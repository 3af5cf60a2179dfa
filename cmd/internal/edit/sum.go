package edit

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// proveSums adds up the readers with their clusters' other releases, since raises that each fit a
// quota may not fit it together. again is true if it had to refuse a patch.
func (z *resizer) proveSums(readers []*reader) (again bool, err error) {
	var sides [2][]run.SumFinding
	for i := range sides {
		var subjects []job.Subject
		var demands []*capacity.Demand
		for _, r := range readers {
			subjects = append(subjects, [2]job.Subject{r.before, r.after}[i])
			demands = append(demands, [2]job.State{r.Before, r.After}[i].Demand)
		}
		if sides[i], err = z.runner.SumFindings(subjects, demands); err != nil {
			return false, err
		}
	}
	z.sumWarnings = nil
	for _, fault := range sides[1] {
		if slices.ContainsFunc(sides[0], fault.IsLike) {
			continue
		}
		if fault.Severity != rules.Error {
			z.sumWarnings = append(z.sumWarnings, fault)
		} else if p := z.largestRaise(fault, readers); p != nil {
			where := ""
			if !fault.Counts(p.Release) {
				where = " in " + fault.Release.String()
			}
			p.refused, again = fmt.Errorf("with the other releases it would bring the error %s%s: %s", fault.Rule, where, fault.Message), true
		}
	}
	if again {
		return true, nil
	}
	// An error that stood before excuses no raise, since more pods would be refused.
	for _, fault := range sides[1] {
		if line := fault.Worsens(sides[0]); line != "" {
			if p := z.largestRaise(fault, readers); p != nil {
				p.refused = fmt.Errorf("with the other releases it would go further over %s", line)
				return true, nil
			}
		}
	}
	return false, nil
}

// largestRaise is the patch that adds most to a sum, or else the one that the error is about. A patch
// may reach the sum from another cluster, through a shared key.
func (z *resizer) largestRaise(fault run.SumFinding, readers []*reader) *proposal {
	growth := func(p *proposal) float64 {
		reserved := p.Report.Reserved
		const gibsPerCore = 8
		most := max(reserved.Proposed.Cores-reserved.Current.Cores, (reserved.Proposed.GiB-reserved.Current.GiB)/gibsPerCore)
		if p.Key == fault.Release.Key && most <= 0 {
			return 0 // it may raise only a limit or a maximum
		}
		return cmp.Or(most, -1)
	}
	var candidates []*proposal
	for _, p := range z.proposals {
		if p.refused == nil && slices.ContainsFunc(p.changes, (*change).isActive) && fault.Counts(p.Release) {
			candidates = append(candidates, p)
		}
	}
	for _, r := range readers {
		if fault.Counts(r.before.Release) {
			for _, c := range z.changesReadBy(r) {
				chosen, _ := c.chosen()
				candidates = append(candidates, chosen.from)
			}
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	return slices.MaxFunc(candidates, func(a, b *proposal) int { return cmp.Or(cmp.Compare(growth(a), growth(b)), cmp.Compare(a.Key, b.Key)) })
}
