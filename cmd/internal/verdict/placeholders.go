package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/report"
)

// placeholderPhrase says, for the footer, which values from outside git the releases were checked without.
func placeholderPhrase(all []Checked) []string {
	users, releases := map[string]int{}, 0
	for _, checked := range all {
		for _, source := range checked.Without {
			users[source]++
		}
		releases += min(len(checked.Without), 1)
	}
	if releases == 0 {
		return nil
	}
	sources := slices.SortedFunc(maps.Keys(users), func(a, b string) int { return cmp.Or(users[b]-users[a], cmp.Compare(a, b)) })
	return []string{fmt.Sprintf("what depends on values from outside git, in %s: %s", report.Plural(releases, "release"), declared.SupplyHint(sources...))}
}
