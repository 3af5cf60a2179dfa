package rules

import "github.com/chartfit/chartfit/render"

func init() {
	register(Rule{
		ID:       "values-schema",
		Severity: Error,
		Summary:  "the values break values.schema.json",
		Explanation: "Helm checks the merged values against the `values.schema.json` of the chart and of each subchart, and " +
			"installs nothing if they do not fit.\n\n" +
			"A `$ref` that leaves the chart is not followed, since it could read any file or reach the network. That is a " +
			"warning: Helm will check values that chartfit did not. A `$ref` to another file of the chart is an error, since " +
			"Helm cannot read it. In both cases, copy the referenced schema into `$defs` of `values.schema.json`.",
		Bad:         "# values.yaml\nworkers: many",
		Good:        "# values.yaml\nworkers: 4",
		StopsRender: true,
		causes:      []string{"value-unused"},
		check:       checkValuesSchema,
	})
}

func checkValuesSchema(p *pass) {
	for _, failure := range p.Failures {
		switch {
		case failure.Kind != render.FailedSchema:
		case failure.InSchema:
			p.report(fromFailure(failure).help("Helm refuses this schema with any values; it must be valid, and hold what it refers to under $defs"))
		case !p.valuesHaveInvisibleChars():
			p.report(fromFailure(failure).help("Helm refuses these values; change the value, or the schema if it is too strict"))
		}
	}
	for _, skipped := range p.SkippedRefs {
		p.report(fromFailure(skipped).as(Warning).help("the values that it describes were not checked; copy that schema into $defs of values.schema.json"))
	}
}
