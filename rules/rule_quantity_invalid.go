package rules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

func init() {
	register(Rule{
		ID:       "quantity-invalid",
		Severity: Error,
		Summary:  "an amount is not a Kubernetes quantity, or is negative",
		Explanation: "A quantity is a number and, with no space between them, one of the suffixes `m`, `k`, `M`, `G`, `T` " +
			"(powers of 1000) or `Ki`, `Mi`, `Gi`, `Ti` (powers of 1024). The API server rejects anything else, such as " +
			"`256MB` or `2 Gi`.\n\n" +
			"`--fix` corrects a spelling that has one meaning. `256MB` has two, so both are shown.",
		Bad:     "limits:\n  memory: 256MB",
		Good:    "limits:\n  memory: 256Mi",
		Refused: true,
		causes:  []string{"value-undefined"},
		check:   checkQuantitiesValid,
	})
}

func checkQuantitiesValid(p *pass) {
	for _, object := range p.Objects {
		for _, fault := range object.Faults {
			if fault.Kind == render.InvalidQuantity {
				p.report(p.unparsableQuantity(object, fault))
			}
		}
	}
	for _, field := range p.quantityFields() {
		label := quantityLabel(field.path)
		switch {
		case field.object.Kind == "LimitRange": // the API server lets these be negative
		case field.value.Sign() < 0:
			p.report(p.at(field.object, field.path, "%s %s is negative", label, field.text()).
				help("the API server rejects it; to ask for no bound, leave the key out"))
		case field.value.IsZero() && field.object.Kind == "PersistentVolumeClaim" && field.name == corev1.ResourceStorage:
			p.report(p.at(field.object, field.path, "%s is 0", label).help("the API server rejects a claim for no storage; give a size such as 1Gi"))
		}
	}
}

func (p *pass) unparsableQuantity(object *render.Object, fault render.FieldFault) Finding {
	label := quantityLabel(fault.Path)
	finding := p.at(object, fault.Path, "%s %q is not a valid quantity", label, fault.Value)
	name := bareResource(corev1.ResourceName(fault.Path[len(fault.Path)-1]))
	spellings, sure := meantQuantities(fault.Value, name == corev1.ResourceCPU)
	finding = p.withSpellingFixes(finding, fault.Value, spellings)
	if sure {
		finding.Fixes[0] = automatic(finding.Fixes[0])
	}
	value := finding.Key.Lookup(p.Values)
	given, _ := value.(string)
	added, isJoined := strings.CutPrefix(fault.Value, given)
	switch _, unit := splitQuantity(given); {
	case isJoined && added != "" && unit != "":
		return finding.help("the API server rejects it; the template adds %s, so the value must be a bare number", added)
	case len(spellings) > 0:
		return finding.help("the API server rejects it; write %s", strings.Join(spellings, " or "))
	case fault.Value == "":
		return finding.help("the API server rejects an empty amount; give one, or leave the key out")
	case name == corev1.ResourceCPU:
		return finding.help("the API server rejects it; write cores, such as 0.5, or thousandths of a core, such as 500m")
	}
	return finding.help("the API server rejects it; write a number and a suffix such as Mi or Gi, with no space")
}

var looseQuantity = lazy.Regexp(`^[\s\p{Zs}]*(\d+(?:\.\d+)?|\d+,\d\d?)[\s\p{Zs}]*([A-Za-z]*)[\s\p{Zs}]*$`)

// meantQuantities returns what an invalid quantity may stand for, and whether that is beyond doubt.
func meantQuantities(text string, cpu bool) (spellings []string, sure bool) {
	match := looseQuantity().FindStringSubmatch(text)
	if match == nil {
		return nil, false
	}
	number, unit := strings.Replace(match[1], ",", ".", 1), strings.ToLower(match[2])
	if cpu {
		switch {
		case slices.Contains([]string{"", "c", "core", "cores", "cpu", "cpus", "vcpu", "vcpus"}, unit):
			return []string{number}, true
		case slices.Contains([]string{"m", "mc", "mcpu", "mcore", "mcores", "milli", "millicore", "millicores"}, unit):
			return []string{number + "m"}, true
		case unit == "mi":
			return []string{number + "m"}, false
		}
		return nil, false
	}
	if unit == "" || unit == "b" {
		return []string{number}, false
	}
	if !strings.Contains("kmgt", unit[:1]) {
		return nil, false
	}
	prefix := strings.ToUpper(unit[:1])
	binary, decimal := number+prefix+"i", number+strings.Replace(prefix, "K", "k", 1)
	switch {
	case unit[1:] == "i" || unit[1:] == "ib":
		return []string{binary}, true
	case number+match[2] == decimal:
		return []string{decimal}, true
	case unit[1:] == "" || unit[1:] == "b":
		return []string{binary, decimal}, false
	}
	return nil, false
}
