package rules

import (
	"path/filepath"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "dependency-missing",
		Severity: Error,
		Summary:  "Chart.yaml names a dependency that charts/ lacks",
		Explanation: "Helm refuses to install the chart, even if the dependency is switched off. Run `helm dependency build` " +
			"first, in CI too, or let chartfit pull it with `--pull-from`.\n\n" +
			"A `file://` dependency inside the repository needs no build: it is read from its folder.",
		Bad:         "# Chart.yaml\ndependencies:\n  - name: cache\n    version: 1.0.0",
		Good:        "# charts/cache/Chart.yaml\napiVersion: v2\nname: cache\nversion: 1.0.0",
		StopsRender: true,
		check:       checkDependencies,
	})
}

func checkDependencies(p *pass) {
	for _, failure := range p.Failures {
		if failure.Kind == render.FailedDependency {
			p.report(fromFailure(failure).help("run `helm dependency build %s`", filepath.ToSlash(filepath.Dir(failure.Location.File))))
		}
	}
}
