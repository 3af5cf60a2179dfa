package rules

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/resourcename"
)

func init() {
	register(Rule{
		ID:       "limitrange-invalid",
		Severity: Error,
		Summary:  "a LimitRange in the chart contradicts itself",
		Explanation: "The API server wants `min` ≤ `defaultRequest` ≤ `default` ≤ `max`, a `maxLimitRequestRatio` between 1 and " +
			"`max`/`min`, each `type` once, and no defaults for the type `Pod`.",
		Bad:     "default:\n  memory: 2Gi\nmax:\n  memory: 1Gi",
		Good:    "default:\n  memory: 512Mi\nmax:\n  memory: 1Gi",
		Refused: true,
		check: func(p *pass) {
			for _, object := range p.Objects {
				if limitRange, ok := object.Typed.(*corev1.LimitRange); ok {
					for i := range limitRange.Spec.Limits {
						p.checkRangeItem(object, limitRange.Spec.Limits, i)
					}
				}
			}
		},
	})
}

// rangeList is one of an item's lists with its key.
type rangeList struct {
	key     string
	amounts corev1.ResourceList
}

func (p *pass) checkRangeItem(object *render.Object, items []corev1.LimitRangeItem, index int) {
	item, path := items[index], render.Path{"spec", "limits"}.Index(index)
	reject := p.rejecter(object, "the API server rejects this LimitRange")
	ofPods := item.Type == corev1.LimitTypeContainer || item.Type == corev1.LimitTypePod
	ofClaims := item.Type == corev1.LimitTypePersistentVolumeClaim
	switch {
	case !ofPods && !ofClaims && !strings.Contains(string(item.Type), "/"):
		reject(path.Child("type"), "type %q is not Container, Pod or PersistentVolumeClaim", item.Type)
	case slices.ContainsFunc(items[:index], func(earlier corev1.LimitRangeItem) bool { return earlier.Type == item.Type }):
		reject(path.Child("type"), "type %s appears twice", item.Type)
	case item.Type == corev1.LimitTypePod && len(item.Default) > 0:
		reject(path.Child("default"), "type Pod cannot have a default")
	case item.Type == corev1.LimitTypePod && len(item.DefaultRequest) > 0:
		reject(path.Child("defaultRequest"), "type Pod cannot have a defaultRequest")
	case ofClaims && !listed(item.Min, corev1.ResourceStorage) && !listed(item.Max, corev1.ResourceStorage):
		reject(path.Child("max", "storage"), "type PersistentVolumeClaim needs a min or a max for storage")
	}
	ascending := []rangeList{{"min", item.Min}, {"defaultRequest", item.DefaultRequest}, {"default", item.Default}, {"max", item.Max}}
	for _, name := range namesIn(item.Min, item.DefaultRequest, item.Default, item.Max, item.MaxLimitRequestRatio) {
		present := slices.DeleteFunc(slices.Clone(ascending), func(list rangeList) bool { return !listed(list.amounts, name) })
		if ofPods && !isContainerResource(name) {
			first := append(present, rangeList{key: "maxLimitRequestRatio"})[0]
			reject(path.Child(first.key, string(name)), "%q is not a resource name: %s", name, resourceNameAdvice(name))
			continue
		}
		for i, list := range present {
			if amount := list.amounts[name]; i+1 < len(present) && amount.Cmp(present[i+1].amounts[name]) > 0 {
				reject(path.Child(list.key, string(name)), "%s %s %s is above %s %s", list.key, resourcename.Spoken(name), &amount, present[i+1].key, new(present[i+1].amounts[name]))
			}
		}
		checkRangeRatio(item, name, path, reject)
	}
}

func checkRangeRatio(item corev1.LimitRangeItem, name corev1.ResourceName, path render.Path, reject rejecter) {
	if ratio, set := item.MaxLimitRequestRatio[name]; set {
		field, times := path.Child("maxLimitRequestRatio", string(name)), thousandths(ratio)/1000
		if times < 1 {
			reject(field, "maxLimitRequestRatio %v for %s is below 1", times, resourcename.Spoken(name))
		} else if listed(item.Min, name) && listed(item.Max, name) && times > thousandths(item.Max[name])/thousandths(item.Min[name]) {
			reject(field, "maxLimitRequestRatio %v for %s is above max divided by min", times, resourcename.Spoken(name))
		}
	}
	limit, limited := item.Default[name]
	if !limited {
		limit, limited = item.Max[name]
	}
	if request, set := item.DefaultRequest[name]; set && limited && !mayOvercommit(name) && request.Cmp(limit) < 0 {
		reject(path.Child("defaultRequest", string(name)), "defaultRequest %s for %s must equal its default limit %s", &request, name, &limit)
	}
}
