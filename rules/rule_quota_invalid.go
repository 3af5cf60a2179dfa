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
		ID:       "quota-invalid",
		Severity: Error,
		Summary:  "a ResourceQuota in the chart has an unknown resource, or a scope that does not fit",
		Explanation: "A quota's keys are standard names such as `requests.cpu` and `pods`, or names with a slash such as " +
			"`count/jobs.batch`. Counts are whole numbers.\n\n" +
			"A scope narrows what may be listed: `BestEffort` takes only `pods`, and the other pod scopes take `pods`, CPU " +
			"and memory.",
		Bad:     "hard:\n  request.cpu: 4",
		Good:    "hard:\n  requests.cpu: 4",
		Refused: true,
		check: func(p *pass) {
			for _, object := range p.Objects {
				if quota, ok := object.Typed.(*corev1.ResourceQuota); ok {
					reject := p.rejecter(object, "the API server rejects this ResourceQuota")
					checkQuotaKeys(quota.Spec.Hard, reject)
					checkQuotaScopes(quota.Spec, reject)
				}
			}
		},
	})
}

var (
	podQuotaKeys   = []corev1.ResourceName{"pods", "cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory"}
	countQuotaKeys = []corev1.ResourceName{
		"pods", "services", "services.nodeports", "services.loadbalancers", "configmaps", "secrets",
		"persistentvolumeclaims", "replicationcontrollers", "resourcequotas",
	}
	storageQuotaKeys = []corev1.ResourceName{"requests.storage", "ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"}

	// keysByScope are the standard keys that each scope can track.
	keysByScope = map[corev1.ResourceQuotaScope][]corev1.ResourceName{
		corev1.ResourceQuotaScopeBestEffort:                {"pods"},
		corev1.ResourceQuotaScopeNotBestEffort:             podQuotaKeys,
		corev1.ResourceQuotaScopeTerminating:               podQuotaKeys,
		corev1.ResourceQuotaScopeNotTerminating:            podQuotaKeys,
		corev1.ResourceQuotaScopePriorityClass:             podQuotaKeys,
		corev1.ResourceQuotaScopeCrossNamespacePodAffinity: podQuotaKeys,
		corev1.ResourceQuotaScopeVolumeAttributesClass:     {"persistentvolumeclaims", "requests.storage"},
	}
)

func isStandardQuotaKey(key corev1.ResourceName) bool {
	return slices.Contains(podQuotaKeys, key) || slices.Contains(countQuotaKeys, key) || slices.Contains(storageQuotaKeys, key) ||
		resourcename.IsHugePages(key) || strings.HasPrefix(string(key), corev1.ResourceRequestsHugePagesPrefix)
}

func checkQuotaKeys(hard corev1.ResourceList, reject rejecter) {
	for _, key := range namesIn(hard) {
		amount, field := hard[key], render.Path{"spec", "hard", string(key)}
		counts := slices.Contains(countQuotaKeys, key) || (isExtended(key) && isContainerResource(key))
		if !isQualifiedName(key) || (!isStandardQuotaKey(key) && !strings.Contains(string(key), "/")) {
			reject(field, "%q is not something that a quota can track, as requests.cpu, limits.memory or count/jobs.batch are", key)
		} else if counts && amount.MilliValue()%1000 != 0 {
			reject(field, "%s is a count, and %v is not a whole number", key, amount.AsApproximateFloat64())
		}
	}
}

func checkQuotaScopes(spec corev1.ResourceQuotaSpec, reject rejecter) {
	checkScope := func(field render.Path, scope corev1.ResourceQuotaScope, earlier []corev1.ResourceQuotaScope) {
		tracked, known := keysByScope[scope]
		if !known {
			reject(field, "%q is not a quota scope", scope)
			return
		}
		for _, other := range earlier {
			if other == "Not"+scope || scope == "Not"+other {
				reject(field, "no pod is both %s and %s", other, scope)
			}
		}
		for _, key := range namesIn(spec.Hard) {
			if isStandardQuotaKey(key) && !slices.Contains(tracked, key) {
				reject(render.Path{"spec", "hard", string(key)}, "a quota with the scope %s cannot track %s", scope, key)
			}
		}
	}
	for i, scope := range spec.Scopes {
		checkScope(render.Path{"spec", "scopes"}.Index(i), scope, spec.Scopes[:i])
	}
	if spec.ScopeSelector == nil {
		return
	}
	var selected []corev1.ResourceQuotaScope
	for i, term := range spec.ScopeSelector.MatchExpressions {
		path := render.Path{"spec", "scopeSelector", "matchExpressions"}.Index(i)
		checkScope(path.Child("scopeName"), term.ScopeName, selected)
		checkScopeOperator(term, path, reject)
		selected = append(selected, term.ScopeName)
	}
}

func checkScopeOperator(term corev1.ScopedResourceSelectorRequirement, path render.Path, reject rejecter) {
	named := term.ScopeName == corev1.ResourceQuotaScopePriorityClass || term.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass
	compares := term.Operator == corev1.ScopeSelectorOpIn || term.Operator == corev1.ScopeSelectorOpNotIn
	switch {
	case !compares && term.Operator != corev1.ScopeSelectorOpExists && term.Operator != corev1.ScopeSelectorOpDoesNotExist:
		reject(path.Child("operator"), "operator %q is not In, NotIn, Exists or DoesNotExist", term.Operator)
	case !named && term.Operator != corev1.ScopeSelectorOpExists:
		reject(path.Child("operator"), "the scope %s takes only the operator Exists", term.ScopeName)
	case compares && len(term.Values) == 0:
		reject(path.Child("values"), "the operator %s needs values", term.Operator)
	case !compares && len(term.Values) > 0:
		reject(path.Child("values"), "the operator %s takes no values", term.Operator)
	}
}
