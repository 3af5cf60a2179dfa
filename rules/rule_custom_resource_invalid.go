package rules

import (
	"slices"

	"github.com/chartfit/chartfit/render"
)

func init() {
	register(Rule{
		ID:       "custom-resource-invalid",
		Severity: Error,
		Summary:  "a custom resource breaks the schema of its CustomResourceDefinition",
		Explanation: "The API server rejects it. chartfit takes the definition from the chart or the `--cluster` files " +
			"(`kubectl get crds -o yaml`), and knows those of the VerticalPodAutoscaler and KEDA. Other kinds are not " +
			"checked, and neither are CEL rules.\n\n" +
			"The rule finds a required field that is missing, and a value outside the allowed list, range or pattern. Unknown " +
			"fields and wrong types are reported by `field-unknown` and `field-wrong-type`. A chart's definitions are read " +
			"from its templates and its `crds/` folder. Of KEDA, chartfit knows ScaledObject and ScaledJob.",
		Bad:                 "updatePolicy:\n  updateMode: Automatic",
		Good:                "updatePolicy:\n  updateMode: Recreate",
		Refused:             true,
		UsesClusterDefaults: true,
		check:               checkCustomResources,
	})
}

func checkCustomResources(p *pass) {
	for _, object := range p.Objects {
		custom := p.custom(object)
		for _, violation := range custom.Violations {
			parent, _ := splitKey(violation.Path)
			// A required field that is misspelt, or at the wrong depth, has its own finding.
			isElsewhere := object.Node(violation.Path) == nil && slices.ContainsFunc(custom.Faults, func(fault render.FieldFault) bool {
				return fault.Kind == render.UnknownField && fault.Path.HasPrefix(parent[:max(len(parent)-2, 0)])
			})
			if !isElsewhere && !p.isGarbledByInvisibleChars(object) {
				p.report(p.at(object, violation.Path, "%s %s", violation.Path, violation.Problem).help("the API server rejects this %s", object.Kind))
			}
		}
	}
}
