package render

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"
)

func TestValuesAreThoseThatHelmMergesFromTheWholeChart(t *testing.T) {
	const files = `
-- values.yaml --
own: {kept: 1, empty: null, list: [{a: b}]}
nothing: null
switches: {db: false}
tags: {extra: false}
global: {site: eu}
db: {size: 2, dropped: null, disk: {class: fast}}
cache: {size: 3}
-- charts/db/Chart.yaml --
{apiVersion: v2, name: db, version: 1.0.0, dependencies: [{name: disk, version: 1.0.0}]}
-- charts/db/values.yaml --
{size: 1, dropped: 1, kept: {a: [null]}, unset: null, partly: {a: 1, b: null}, active: false, global: {zone: a}, exports: {data: {own: {imported: true}}}}
-- charts/db/charts/disk/Chart.yaml --
{apiVersion: v2, name: disk, version: 1.0.0}
-- charts/db/charts/disk/values.yaml --
{class: slow, size: 1, unset: null, kept: {a: b}, global: {rack: 1}}
`
	for _, dependencies := range []string{
		"", "{name: db, version: 1.0.0}", "{name: db, version: 1.0.0, alias: cache}", "{name: db, version: 1.0.0, tags: [extra]}",
		"{name: db, version: 1.0.0, condition: 'absent.on,switches.db'}", "{name: db, version: 1.0.0, import-values: [data]}",
		"{name: db, version: 1.0.0, condition: db.active}", "{name: db, version: 1.0.0}, {name: db, version: 1.0.0, alias: cache}",
	} {
		layOut(t, files+"-- Chart.yaml --\n"+dependingOn("app", dependencies))
		for _, set := range []string{
			"new=1", "own.kept=null,nothing=null", "switches.db=true,db.size=null", "global.site=us,own=null",
			"db.active=true,db.kept.a=null,db.disk.kept=null", "cache.kept=1,db.disk.size=2",
		} {
			whole, err := loader.Load(".")
			given, parseErr := strvals.Parse(set)
			if err != nil || parseErr != nil || chartutil.ProcessDependenciesWithMerge(whole, given) != nil {
				t.Fatal(err, parseErr)
			}
			want, err := chartutil.CoalesceValues(whole, given)
			if diff := cmp.Diff(want.AsMap(), load(t, ".", Options{Set: []string{set}}).Render().Values); err != nil || diff != "" {
				t.Errorf("with [%s] and %s: %v\n%s", dependencies, set, err, diff)
			}
		}
	}
}
