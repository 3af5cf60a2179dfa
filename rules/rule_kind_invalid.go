package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/apis"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

func init() {
	register(Rule{
		ID:       "kind-invalid",
		Severity: Error,
		Summary:  "an object has no kind or apiVersion, or a kind that its API group lacks",
		Explanation: "Helm renders such an object, and then cannot install it, since the API server has no place for it. Kinds are " +
			"case-sensitive: `kind: pod` and `kind: Statefulset` are refused.\n\n" +
			"A custom kind is checked if its CustomResourceDefinition is in the chart or in the `--cluster` files.",
		Bad:     "apiVersion: v1\nkind: Configmap",
		Good:    "apiVersion: v1\nkind: ConfigMap",
		Refused: true,
		check:   checkKinds,
	})
}

func checkKinds(p *pass) {
	for _, object := range p.Objects {
		if finding, found := p.invalidKind(object); found && !p.isGarbledByInvisibleChars(object) {
			p.report(finding)
		}
	}
}

func (p *pass) invalidKind(object *render.Object) (Finding, bool) {
	const effect = "Helm cannot install this object"
	kind := kindOf(object)
	for _, name := range []string{"kind", "apiVersion"} {
		if textAt(object, render.Path{name}) != "" {
			continue
		}
		for key := range entries(object.Node(nil)) {
			if _, isTypo := spelling.Typo(key.Value, []string{name}); isTypo {
				return p.renamed(p.atName(object, render.Path{key.Value}, "the object has no %s", name).help(effect), key.Value, name), true
			}
		}
		return p.atCall(object, render.Path{name}, "the object has no %s", name).
			help("%s; add it, or see that no `---` or `if` cuts it off from the lines below", effect), true
	}
	var known []string
	if definition := p.custom(object).definition; definition != nil {
		known = []string{definition.Names.Kind}
	} else if _, served := apis.Find(kind); served || p.kubeMinor() > apis.Newest || strings.Contains(kind.Version, "alpha") {
		return Finding{}, false
	} else if versions := apis.Versions(kind.Kind); len(versions) == 0 || versions[0].Kind != kind.Kind {
		// With a right kind, the fault is in the apiVersion.
		known = apis.Kinds(kind.Group)
	}
	if len(known) == 0 || slices.Contains(known, kind.Kind) || strings.HasSuffix(kind.Kind, "List") {
		return Finding{}, false
	}
	finding := p.at(object, render.Path{"kind"}, "%s has no kind %q", object.APIVersion, kind.Kind).help(effect)
	if meant, ok := spelling.Near(kind.Kind, known); ok {
		finding.Message += fmt.Sprintf("; did you mean %q?", meant)
		finding.Fixes = p.rewordingAt(finding.Location, kind.Kind, meant)
	}
	return finding, true
}
