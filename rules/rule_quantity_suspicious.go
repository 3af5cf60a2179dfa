package rules

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

func init() {
	register(Rule{
		ID:       "quantity-suspicious",
		Severity: Warning,
		Summary:  "an amount is valid, but its unit is almost surely a typo",
		Explanation: "Memory `100m` is a tenth of a byte, and `256` is 256 bytes. CPU `1000` is a thousand cores, and `1Gi` " +
			"is a billion. The API server accepts them all, and the pod then never starts, is never scheduled, or runs " +
			"with no real limit.\n\n" +
			"It fires on memory under 1M (4Mi for a limit), on storage with no unit or with `m`, and on CPU under `1m`, with " +
			"a byte unit, or from 100 cores up without a GiB of memory for each. Memory that is not a whole number of bytes, " +
			"such as `1.3Gi`, is a note.",
		Bad:   "limits:\n  cpu: 1000\n  memory: 512m",
		Good:  "limits:\n  cpu: 1000m\n  memory: 512Mi",
		check: checkQuantitiesPlausible,
	})
}

func checkQuantitiesPlausible(p *pass) {
	for _, field := range p.quantityFields() {
		wrong := field.wrongUnit()
		if wrong == nil && field.name == corev1.ResourceMemory && field.value.MilliValue()%1000 != 0 {
			p.report(p.at(field.object, field.path, "%s %s is not a whole number of bytes", quantityLabel(field.path), field.text()).as(Note).
				help("the API server warns, and stores it in thousandths of a byte; write %dMi", (field.value.Value()+1<<20-1)>>20))
		}
		if wrong == nil || field.block.isInverted(field.name) { // request-above-limit names the wrong unit then
			continue
		}
		finding := p.at(field.object, field.path, "%s %s means %s", quantityLabel(field.path), wrong.text, wrong.means)
		p.report(p.withSpellingFixes(finding, wrong.text, wrong.meant).help("%s", wrong.advice()))
	}
}

// wrongUnit is an amount whose unit cannot be what its author meant.
type wrongUnit struct {
	text, means string
	meant       []string
}

func (s *wrongUnit) advice() string { return "you probably meant " + strings.Join(s.meant, " or ") }

// wrongUnit returns nil for a plausible amount.
func (q quantityField) wrongUnit() *wrongUnit {
	switch {
	case q.value.Sign() <= 0:
		return nil
	case q.name == corev1.ResourceCPU:
		return q.wrongCPUUnit()
	case q.name == corev1.ResourceMemory || q.name == corev1.ResourceEphemeralStorage || q.name == corev1.ResourceStorage:
		return q.wrongByteUnit()
	}
	return nil
}

func (q quantityField) wrongCPUUnit() *wrongUnit {
	const manyCores = 100
	cores := q.value.AsApproximateFloat64()
	if cores >= 0.001 && cores < manyCores {
		return nil
	}
	text := q.text()
	number, unit := splitQuantity(text)
	means := fmt.Sprintf("%.0f cores", cores)
	switch {
	case cores < 0.001 && unit == "m":
		return &wrongUnit{text, "less than a thousandth of a core", []string{number}}
	case cores < 0.001:
		return nil
	case unit == "Gi" || unit == "G":
		return &wrongUnit{text, means, []string{number}}
	case unit == "Mi" || unit == "M" || unit == "Ki":
		return &wrongUnit{text, means, []string{number + "m"}}
	case unit != "" || q.object.Kind == "ResourceQuota":
		return nil
	case cores < 500 && q.block.amount(q.side, corev1.ResourceMemory).AsApproximateFloat64() >= cores*(1<<30):
		return nil // a whole large machine
	}
	return &wrongUnit{text, means, []string{number + "m"}}
}

func (q quantityField) wrongByteUnit() *wrongUnit {
	least := 1e6
	if q.name == corev1.ResourceMemory && q.side == limitSide {
		least = 4 << 20 // the container runtime alone needs more
	}
	bytes := q.value.AsApproximateFloat64()
	if bytes >= least {
		return nil
	}
	text := q.text()
	number, unit := splitQuantity(text)
	wrong := &wrongUnit{text, fmt.Sprintf("%.7g bytes", bytes), []string{number + "Mi"}}
	switch {
	case unit == "m":
		wrong.meant = append(wrong.meant, number+"M")
	case unit == "" && bytes <= 32:
		wrong.meant = []string{number + "Gi"}
	case unit == "":
	case q.name != corev1.ResourceMemory || q.object.Kind == "LimitRange":
		return nil // a tiny volume, or a token minimum
	case unit == "Mi" || unit == "M":
		wrong.means, wrong.meant = "too little for any container to start", []string{number + "Gi"}
	case unit != "Ki" && unit != "k":
		return nil
	}
	return wrong
}

func splitQuantity(text string) (number, unit string) {
	unit = strings.TrimLeft(text, "+0123456789.")
	return strings.TrimSuffix(text, unit), unit
}

// wrongUnit is the wrong unit in an amount that the chart writes, or nil.
func (b *resourceBlock) wrongUnit(side side, name corev1.ResourceName) *wrongUnit {
	if !b.wrote(side, name) {
		return nil
	}
	return b.quantityField(side, name).wrongUnit()
}

// hasWrongUnit reports whether a resource's amounts are too wrong for other rules to reason about.
func (b *resourceBlock) hasWrongUnit(name corev1.ResourceName) bool {
	return b.wrongUnit(requestSide, name) != nil || b.wrongUnit(limitSide, name) != nil
}
