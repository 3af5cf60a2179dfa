package verdict

import (
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/report/advice"
	"github.com/chartfit/chartfit/recommend"
)

// AdviceFailures lists what FailAdvice takes, the default first.
func AdviceFailures() []string { return []string{"never", "no-data", "change", "risk"} }

// FailAdvice names the releases that have what `recommend --fail-on` asks about. One that failed is always named, since nothing is known of it.
func FailAdvice(result *advice.Estate, failOn string) (releases []string) {
	if failOn == "never" {
		return nil
	}
	for _, release := range result.Releases {
		rows := release.Rows()
		hasData := func(row recommend.Container) bool { return row.Status != recommend.NoData }
		has := map[string]bool{
			"no-data": len(release.Containers) > 0 && !slices.ContainsFunc(release.Containers, hasData),
			"change": slices.ContainsFunc(rows, func(row recommend.Row) bool {
				return row.Status == recommend.Change || row.Status == recommend.NoValuesPath
			}),
			"risk": slices.ContainsFunc(rows, func(row recommend.Row) bool { return len(row.Risks) > 0 }),
		}
		if has[failOn] {
			releases = append(releases, release.Label())
		}
	}
	for _, release := range result.Unchecked {
		if release.Failed {
			releases = append(releases, release.Label())
		}
	}
	return releases
}
