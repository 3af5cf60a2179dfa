package rules

import "github.com/chartfit/chartfit/render"

func init() {
	register(Rule{
		ID:       "template-error",
		Severity: Error,
		Summary:  "the chart does not render",
		Explanation: "A template does not parse, stops at `required`, `fail` or an unset map, prints invalid YAML, or runs " +
			"into one of chartfit's limits; or a file of the chart cannot be read.\n\nHelm installs nothing, and the rules that " +
			"need rendered objects cannot run until this is fixed. " +
			"The finding points at the template's line and names the cause where it is a known one: an `end` too many or too " +
			"few, a `{{-` or `-}}` that eats a line break, a block that is not indented, `.Values` inside `range` or `with`, " +
			"a dash in a key, or a function that only Helm 4 has.\n\n" +
			"`lookup` finds the objects in the `--cluster` files, apart from pods and events, or those of the cluster under " +
			"`--live`. In an Argo CD release it finds nothing.",
		Bad: `data:
  {{- range $name, $settings := .Values.files }}
  {{- $name }}: |
    {{- toYaml $settings | indent 4 }}
  {{- end }}`,
		Good: `data:
  {{- range $name, $settings := .Values.files }}
  {{ $name }}: |
    {{- toYaml $settings | nindent 4 }}
  {{- end }}`,
		StopsRender: true,
		supersedes:  []string{"value-undeclared", "stray-text"},
		check:       checkRenders,
	})
}

func fromFailure(failure render.Failure) Finding {
	finding := inFile(failure.Location, failure.Message)
	finding.Related, finding.Detail = failure.Related, failure.Rendered
	return finding
}

func checkRenders(p *pass) {
	for _, failure := range p.Failures {
		if failure.Kind == render.FailedDependency || failure.Kind == render.FailedSchema || p.invisibleCharsExplain(failure) {
			continue
		}
		finding := fromFailure(failure)
		if source, member := p.templateAt(failure.Location); source != nil {
			finding.Template = failure.Location
			finding = newDiagnosis(p, source, member, finding).explain(failure)
		} else if failure.Kind == render.FailedValues {
			finding.Help = valuesAdvice(failure.Location.Text)
		}
		if finding.Help == "" && len(finding.Fixes) == 0 {
			finding.Help = adviceOn(finding.Message)
		}
		p.report(finding)
	}
}
