package estate

import (
	"strings"
	"testing"
)

func TestWhichReleasesShareACluster(t *testing.T) {
	// A release is environment/name, with @ before its cluster file, and ! if it is selected.
	for _, c := range []struct {
		releases string
		given    bool
		want     string
	}{
		{"prod/a! prod/b test/c!", false, "a b; c"},
		{"prod/a! test/b", true, "a; b"},
		{"prod/a! test/b!", true, "a b"},
		{"prod/a! prod/b! test/a! test/c!", true, "a b; a c"},
		{"prod/a@one! test/b@one other/c@two", false, "a b; c"},
		{"prod/a@one! prod/b@two!", false, "a; b"},
		{"prod/a! prod/a! prod/b", false, "a b; a"},
	} {
		var releases []Release
		given := 0
		for word := range strings.FieldsSeq(c.releases) {
			var r Release
			word, r.Selected = strings.CutSuffix(word, "!")
			word, file, _ := strings.Cut(word, "@")
			r.Environment, r.Name, _ = strings.Cut(word, "/")
			if r.Cluster = strings.Fields(file); c.given && r.Selected {
				r.Cluster, given = append(r.Cluster, "given.yaml"), 1
			}
			releases = append(releases, r)
		}
		var groups []string
		for _, group := range groupByCluster(releases, given) {
			var names []string
			for _, r := range group {
				names = append(names, r.Name)
			}
			groups = append(groups, strings.Join(names, " "))
		}
		if got := strings.Join(groups, "; "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.releases, got, c.want)
		}
	}
}
