package suppress

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/rules"
)

// The rules about suppressions themselves. They judge a whole run, so they are not among those of one release.
var (
	staleRule = rules.Rule{
		ID: "suppression-stale", Severity: rules.Warning,
		Summary: "a suppression has expired, or hides nothing",
		Explanation: "A suppression that hides nothing today would hide the next real fault in its place. Remove it.\n\n" +
			"One that has expired no longer applies, so its findings are back. Mend them, or move the date.",
		Bad:  "memory: 256Mi # chartfit:ignore quantity-invalid the operator rewrites it\n",
		Good: "memory: 256Mi\n",
	}
	invalidRule = rules.Rule{
		ID: "suppression-invalid", Severity: rules.Warning,
		Summary:     "a chartfit:ignore comment lacks a known rule, a reason or a valid date",
		Explanation: "Such a comment hides nothing. Write `chartfit:ignore RULE[,RULE] [expires=YYYY-MM-DD] REASON`.",
		Bad:         "resources: {} # chartfit:ignore request-missing\n",
		Good:        "resources: {} # chartfit:ignore request-missing the VPA sets them\n",
	}
)

// AllRules lists every rule that a run can report, sorted by ID.
func AllRules() []rules.Rule {
	all := append(rules.All(), staleRule, invalidRule)
	slices.SortFunc(all, func(a, b rules.Rule) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// CheckRule returns an error, with the near match, for an ID that no rule has.
func CheckRule(id string) error {
	var known []string
	for _, rule := range AllRules() {
		known = append(known, rule.ID)
	}
	if slices.Contains(known, id) {
		return nil
	}
	return fmt.Errorf("unknown rule %q%s", id, cmp.Or(suggest.Near(id, known), "; `chartfit explain` lists them"))
}
