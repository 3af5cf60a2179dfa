package rules

import (
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

// quantityField is an amount of some resource that a chart writes.
type quantityField struct {
	object *render.Object
	path   render.Path
	// name is the resource, without a quota's "requests." or "limits.".
	name  corev1.ResourceName
	value resource.Quantity
	// block and side are set for a request or a limit of a pod.
	block *resourceBlock
	side  side
}

// quantityFields lists the amounts in pods, volumes, claims, quotas and LimitRanges.
func (p *pass) quantityFields() []quantityField {
	var fields []quantityField
	for _, view := range p.admittedPods() {
		for _, block := range view.blocks() {
			for _, side := range bothSides {
				for _, name := range namesIn(side.of(block.written)) {
					fields = append(fields, block.quantityField(side, name))
				}
			}
		}
		for i, volume := range view.Pod.Spec.Volumes {
			path := view.PodPath.Child("volumes").Index(i)
			if volume.EmptyDir != nil && volume.EmptyDir.SizeLimit != nil {
				fields = append(fields, quantityField{
					object: view.Object, path: path.Child("emptyDir", "sizeLimit"), name: corev1.ResourceStorage, value: *volume.EmptyDir.SizeLimit,
				})
			}
		}
	}
	for _, object := range p.Objects {
		fields = append(fields, quantitiesBesidePods(object)...)
	}
	return fields
}

func (b *resourceBlock) quantityField(side side, name corev1.ResourceName) quantityField {
	return quantityField{b.workload.Object, b.field(side, name), name, side.of(b.written)[name], b, side}
}

func quantitiesBesidePods(object *render.Object) []quantityField {
	var fields []quantityField
	add := func(list corev1.ResourceList, path render.Path) {
		for _, name := range namesIn(list) {
			fields = append(fields, quantityField{object: object, path: path.Child(string(name)), name: bareResource(name), value: list[name]})
		}
	}
	switch typed := object.Typed.(type) {
	case *corev1.PersistentVolumeClaim:
		add(typed.Spec.Resources.Requests, render.Path{"spec", "resources", "requests"})
	case *appsv1.StatefulSet:
		for i, claim := range typed.Spec.VolumeClaimTemplates {
			add(claim.Spec.Resources.Requests, render.Path{"spec", "volumeClaimTemplates"}.Index(i).Child("spec", "resources", "requests"))
		}
	case *corev1.ResourceQuota:
		add(typed.Spec.Hard, render.Path{"spec", "hard"})
	case *corev1.LimitRange:
		for i, item := range typed.Spec.Limits {
			path := render.Path{"spec", "limits"}.Index(i)
			add(item.Min, path.Child("min"))
			add(item.Max, path.Child("max"))
			add(item.Default, path.Child("default"))
			add(item.DefaultRequest, path.Child("defaultRequest"))
		}
	}
	return fields
}

func bareResource(name corev1.ResourceName) corev1.ResourceName {
	return corev1.ResourceName(strings.TrimPrefix(strings.TrimPrefix(string(name), "requests."), "limits."))
}

func (q quantityField) text() string {
	if node := q.object.Node(q.path); node != nil {
		return node.Value
	}
	return q.value.String()
}

// quantityLabel names the field at path in a sentence, such as "memory request" or "sizeLimit".
func quantityLabel(path render.Path) string {
	label := resourcename.Spoken(corev1.ResourceName(path[len(path)-1]))
	if len(path) > 1 && slices.Contains(bothSides, side(path[len(path)-2])) {
		label += " " + side(path[len(path)-2]).noun()
	}
	return label
}

// withSpellingFixes returns a finding about the amount text with a fix for each of the spellings. Where the values
// give only the number and the template adds the unit, the finding moves to the template.
func (p *pass) withSpellingFixes(finding Finding, text string, spellings []string) Finding {
	number, unit := splitQuantity(text)
	source, start := p.findText(finding.Location, "", text)
	kept := "" // the part of each spelling that stands elsewhere
	if source == nil && unit != "" && finding.Key != nil {
		if source, start = p.findText(finding.Template, "}}", unit); source != nil {
			finding, text, kept = finding.movedToTemplate(), unit, number
		}
	}
	for _, spelling := range spellings {
		fix := Fix{Description: "write " + spelling + unitGloss(spelling)}
		if source != nil {
			fix = replacing(source, start, start+len(text), strings.TrimPrefix(spelling, kept), fix.Description)
		}
		finding.Fixes = append(finding.Fixes, fix)
	}
	return finding
}

// findText finds the offset of text at a location, past any quote. With a mark, it looks after the line's next such mark.
func (p *pass) findText(location render.Location, mark, text string) (*render.Source, int) {
	source := p.editableAt(location)
	if source == nil {
		return nil, 0
	}
	start := source.Offset(location)
	_, end := lineAround(source.Text, start)
	_, rest, _ := strings.Cut(source.Text[start:end], mark)
	if rest = strings.TrimLeft(rest, `"'`); !strings.HasPrefix(rest, text) {
		return nil, 0
	}
	return source, end - len(rest)
}

func unitGloss(spelling string) string {
	gloss := map[string]string{
		"m": "thousandths of a core", "k": "kilobytes", "M": "megabytes", "G": "gigabytes", "T": "terabytes",
		"Ki": "kibibytes", "Mi": "mebibytes", "Gi": "gibibytes", "Ti": "tebibytes",
	}[strings.TrimLeft(spelling, "0123456789.")]
	if gloss == "" {
		return ""
	}
	return " (" + gloss + ")"
}
