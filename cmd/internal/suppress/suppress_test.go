package suppress

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func TestComments(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1 # chartfit:ignore one it is fine":                         "one||it is fine|1",
		"a: 1 #chartfit:ignore one: it is fine\r\n":                     "one||it is fine|1",
		"a: 1 #\u00a0chartfit:ignore\u00a0one -- причина":               "one||причина|1",
		"# chartfit:ignore one, two expires=2030-01-31 why\n\n# x\nb:":  "one|2030-01-31|why|4 two|2030-01-31|why|4",
		"{{- /* chartfit:ignore one why */ -}}\n{{ .Values.a }}":        "one||why|2",
		"a: {{ .Values.a }} {{/* chartfit:ignore one why */}}":          "one||why|1",
		"# chartfit:ignore one why\n# chartfit:ignore two why not\na:":  "one||why|3 two||why not|3",
		"a: 1 # chartfit: ignore one why, expires=2030-01-31":           "one|2030-01-31|why|1",
		"a: 1 # chartfit:ignore one why (expires: 2030-01-31)":          "one|2030-01-31|why|1",
		"a: 1 # chartfit:ignore one the token expires soon":             "one||the token expires soon|1",
		"a: 1 # chartfit:ignore":                                        "|||1",
		"# chartfit:ignore one at the end":                              "one||at the end|0",
		"note: write chartfit:ignore one why\nurl: a#chartfit:ignore b": "",
	} {
		var got []string
		for _, c := range Comments(&render.Source{Path: "f", Text: text}) {
			got = append(got, fmt.Sprintf("%s|%s|%s|%d", c.Rule, c.Expires, c.Reason, c.Line))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q\n got %s\nwant %s", text, got, want)
		}
	}
}

var subject = Subject{
	Finding: rules.Finding{Rule: "a", Object: render.ObjectID{Kind: "Deployment", Name: "shop-api"}, Container: "app"},
	Chart:   "charts/team/shop", Environment: "prod", Subcharts: []string{"backend", "cache"},
}

func TestEntriesMatch(t *testing.T) {
	for entry, want := range map[Entry]bool{
		{}: true, {Chart: "./charts/"}: true, {Chart: "charts/*/shop"}: true, {Environment: "prod"}: true, {Subchart: "cache"}: true,
		{Object: "deployment/shop-*"}: true, {Object: "shop-api"}: true, {Container: "*"}: true,
		{Chart: "charts/tea"}: false, {Chart: "shop"}: false, {Environment: "dev"}: false, {Subchart: "shop"}: false,
		{Object: "Job/*"}: false, {Object: "shop"}: false, {Object: "shop-api", Container: "proxy"}: false,
	} {
		entry.Rule = "a"
		if got := NewSet([]Entry{entry}, time.Now()).Hides(subject); got != want {
			t.Errorf("%+v: got %t", entry, got)
		}
	}
}

func TestASuppressionLastsThroughItsLastDay(t *testing.T) {
	midnight := time.Date(2030, 2, 1, 0, 0, 0, 0, time.UTC)
	for now, problems := range map[time.Time]int{midnight.Add(-time.Second): 0, midnight: 1} {
		set := NewSet([]Entry{{Rule: "a", Expires: "2030-01-31"}}, now)
		if hides := set.Hides(subject); hides != (problems == 0) || len(set.Problems()) != problems {
			t.Errorf("at %s: hides is %t, with %+v", now, hides, set.Problems())
		}
	}
}
