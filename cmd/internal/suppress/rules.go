package suppress

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/rules"
)

// The rules about suppressions themselves.
var (
	staleRule, _   = rules.Lookup("suppression-stale")
	invalidRule, _ = rules.Lookup("suppression-invalid")
)

// CheckRule returns an error, with the near match, for an ID that no rule has.
func CheckRule(id string) error {
	var known []string
	for _, rule := range rules.All() {
		known = append(known, rule.ID)
	}
	if slices.Contains(known, id) {
		return nil
	}
	return fmt.Errorf("unknown rule %q%s", id, cmp.Or(suggest.Near(id, known), "; `chartfit explain` lists them"))
}
