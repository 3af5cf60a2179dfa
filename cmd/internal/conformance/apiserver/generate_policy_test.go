package apiserver_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// addPolicies adds LimitRanges and quotas, each with a chance in percent.
func (g *generator) addPolicies(limitRange, quota int) {
	g.inCluster = g.chance(40)
	if g.chance(limitRange) {
		g.addLimitRanges()
	}
	if g.chance(quota) {
		for i := range oneOf(g, 1, 1, 2) {
			g.policies = append(g.policies, &corev1.ResourceQuota{ObjectMeta: named(fmt.Sprint("quota-", i)), Spec: g.quotaSpec()})
		}
	}
}

// addLimitRanges has defaults in one item only: between two, the server's choice is not defined.
func (g *generator) addLimitRanges() {
	var items []corev1.LimitRangeItem
	if g.chance(75) {
		items = append(items, g.rangeItem(corev1.LimitTypeContainer))
	}
	if g.chance(30) || len(items) == 0 {
		items = append(items, g.rangeItem(corev1.LimitTypePod))
	}
	if g.chance(12) {
		items = append(items, corev1.LimitRangeItem{Type: corev1.LimitTypePersistentVolumeClaim, Min: amounts("storage=2Gi"), Max: amounts("storage=8Gi")})
		g.addClaim("data")
	}
	if len(items) > 1 && g.chance(50) {
		g.addLimitRange("second", items[1:]...)
		items = items[:1]
	}
	g.addLimitRange("first", items...)
}

func (g *generator) addLimitRange(name string, items ...corev1.LimitRangeItem) {
	g.policies = append(g.policies, &corev1.LimitRange{ObjectMeta: named(name), Spec: corev1.LimitRangeSpec{Limits: items}})
}

func (g *generator) rangeItem(kind corev1.LimitType) corev1.LimitRangeItem {
	item := corev1.LimitRangeItem{
		Type: kind, Min: amounts(""), Max: amounts(""), Default: amounts(""), DefaultRequest: amounts(""), MaxLimitRequestRatio: amounts(""),
	}
	names := oneOf(g, []corev1.ResourceName{cpu}, []corev1.ResourceName{memory}, []corev1.ResourceName{cpu, memory}, []corev1.ResourceName{memory, disk})
	for _, name := range names {
		if g.chance(25) {
			item.Min[name] = g.rung(name, 0, 1)
		}
		if g.chance(50) {
			item.Max[name] = g.rung(name, 4, 7)
		}
		if g.chance(20) {
			item.MaxLimitRequestRatio[name] = amount(oneOf(g, "1", "2", "2.5", "4"))
		}
		if kind == corev1.LimitTypeContainer && g.chance(45) {
			item.Default[name] = g.rung(name, 2, 4)
		}
		if kind == corev1.LimitTypeContainer && g.chance(40) {
			item.DefaultRequest[name] = g.rung(name, 1, 2)
		}
	}
	if g.chance(8) {
		name := oneOf(g, gpu, hugePages)
		item.Max[name] = g.rung(name, 0, 4)
	}
	return item
}

func (g *generator) addClaim(name string) {
	g.objects = append(g.objects, &corev1.PersistentVolumeClaim{ObjectMeta: named(name), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		StorageClassName: new(oneOf(g, "fast", "slow")),
		Resources:        corev1.VolumeResourceRequirements{Requests: amounts("storage=" + oneOf(g, "1Gi", "2Gi", "8Gi", "10Gi"))},
	}})
}

func (g *generator) quotaSpec() corev1.ResourceQuotaSpec {
	switch g.IntN(10) {
	case 0, 1:
		return corev1.ResourceQuotaSpec{Hard: g.objectQuota()}
	case 2:
		return corev1.ResourceQuotaSpec{Hard: amounts(oneOf(g,
			"requests.example.com/gpu=0", "requests.example.com/gpu=2", "hugepages-2Mi=2Mi", "requests.hugepages-2Mi=4Mi",
			"ephemeral-storage=128Mi", "requests.ephemeral-storage=256Mi", "limits.ephemeral-storage=512Mi", "limits.example.com/gpu=0"))}
	case 3, 4, 5:
		return g.scopedQuota()
	}
	return corev1.ResourceQuotaSpec{Hard: g.computeQuota()}
}

func (g *generator) computeQuota() corev1.ResourceList {
	hard := corev1.ResourceList{}
	for range oneOf(g, 1, 1, 2, 3) {
		name := oneOf(g, cpu, memory)
		if prefix := oneOf[corev1.ResourceName](g, "", "requests.", "limits."); prefix == "limits." {
			hard[prefix+name] = g.rung(name, 5, 7)
		} else {
			hard[prefix+name] = g.rung(name, 3, 6)
		}
	}
	if g.chance(25) {
		hard[corev1.ResourcePods] = amount(oneOf(g, "1", "2", "3"))
	}
	return hard
}

func (g *generator) scopedQuota() corev1.ResourceQuotaSpec {
	spec := corev1.ResourceQuotaSpec{Hard: oneOf(g, g.computeQuota(), amounts("pods=0"))}
	scope := oneOf[corev1.ResourceQuotaScope](g, "BestEffort", "NotBestEffort", "Terminating", "NotTerminating", "PriorityClass", "CrossNamespacePodAffinity")
	term := corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}
	switch scope {
	case corev1.ResourceQuotaScopeBestEffort:
		spec.Hard = amounts(oneOf(g, "pods=0", "pods=1"))
	case corev1.ResourceQuotaScopePriorityClass:
		if term.Operator = oneOf[corev1.ScopeSelectorOperator](g, "In", "NotIn", "Exists", "DoesNotExist"); term.Operator == "In" || term.Operator == "NotIn" {
			term.Values = []string{oneOf(g, priorityClasses...)}
		}
	default:
	}
	if term.Operator == corev1.ScopeSelectorOpExists && g.chance(50) {
		spec.Scopes = []corev1.ResourceQuotaScope{scope}
	} else {
		spec.ScopeSelector = &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{term}}
	}
	return spec
}

// objectQuota also adds the objects that it counts.
func (g *generator) objectQuota() corev1.ResourceList {
	count := oneOf(g, "0", "1", "2")
	for range oneOf(g, 1, 2) {
		name := fmt.Sprint("extra-", len(g.objects))
		g.addClaim(name)
		service := corev1.ServiceSpec{Type: oneOf[corev1.ServiceType](g, "ClusterIP", "NodePort", "LoadBalancer"), Ports: []corev1.ServicePort{{Port: 80}}}
		g.objects = append(g.objects, &corev1.Secret{ObjectMeta: named(name)}, &corev1.Service{ObjectMeta: named(name), Spec: service})
	}
	if g.chance(20) {
		return amounts(oneOf(g, "requests.storage=10Gi", "fast.storageclass.storage.k8s.io/requests.storage=2Gi"))
	}
	return amounts(oneOf(g, "pods", "count/pods", "secrets", "count/secrets", "services", "services.nodeports", "services.loadbalancers",
		"persistentvolumeclaims", "count/deployments.apps", "count/statefulsets.apps", "count/jobs.batch") + "=" + count)
}

func withRange(items ...corev1.LimitRangeItem) func(*generator) {
	return func(g *generator) { g.addLimitRange("first", items...) }
}

// withContainerRange takes the lists in ascending order, and then the ratio.
func withContainerRange(least, request, limit, most, ratio string) func(*generator) {
	return withRange(corev1.LimitRangeItem{
		Type: corev1.LimitTypeContainer, Min: amounts(least), DefaultRequest: amounts(request),
		Default: amounts(limit), Max: amounts(most), MaxLimitRequestRatio: amounts(ratio),
	})
}

func withQuota(hard string, scopes ...corev1.ResourceQuotaScope) func(*generator) {
	return func(g *generator) {
		g.policies = append(g.policies, &corev1.ResourceQuota{ObjectMeta: named("quota"), Spec: corev1.ResourceQuotaSpec{Hard: amounts(hard), Scopes: scopes}})
	}
}

func withSelector(scope corev1.ResourceQuotaScope, operator corev1.ScopeSelectorOperator, values ...string) func(*generator) {
	return func(g *generator) {
		terms := []corev1.ScopedResourceSelectorRequirement{{ScopeName: scope, Operator: operator, Values: values}}
		spec := corev1.ResourceQuotaSpec{Hard: amounts("pods=9"), ScopeSelector: &corev1.ScopeSelector{MatchExpressions: terms}}
		g.policies = append(g.policies, &corev1.ResourceQuota{ObjectMeta: named("quota"), Spec: spec})
	}
}

// withDevices gives one container these limits, under that quota.
func withDevices(limits, hard string) func(*generator) {
	return func(g *generator) {
		g.objects = nil
		g.addWorkload("web", inContainer("cpu=1m", limits))
		withQuota(hard)(g)
	}
}

var policyFaults = []func(*generator){
	withContainerRange("cpu=2", "", "", "cpu=1", ""),
	withContainerRange("cpu=2", "cpu=1", "", "", ""),
	withContainerRange("", "cpu=2", "cpu=1", "", ""),
	withContainerRange("", "", "memory=2Gi", "memory=1Gi", ""),
	withContainerRange("", "", "", "", "cpu=0.5"),
	withContainerRange("cpu=1", "", "", "cpu=2", "cpu=3"),
	withContainerRange("", "example.com/gpu=1", "", "example.com/gpu=2", ""),
	withContainerRange("", "", "", "mem=1Gi", ""),
	withContainerRange("", "", "", "", "mem=2"),
	withContainerRange("cpu=-1", "cpu=1m", "", "", ""),
	withRange(corev1.LimitRangeItem{Type: "Deployment"}),
	withRange(corev1.LimitRangeItem{Type: corev1.LimitTypePod}, corev1.LimitRangeItem{Type: corev1.LimitTypePod}),
	withRange(corev1.LimitRangeItem{Type: corev1.LimitTypePod, Default: amounts("cpu=1")}),
	withRange(corev1.LimitRangeItem{Type: corev1.LimitTypePersistentVolumeClaim}),
	withQuota("request.cpu=1"),
	withQuota("pods=9.5"),
	withQuota("requests.cpu=-1"),
	withQuota("cpu=100", corev1.ResourceQuotaScopeBestEffort),
	withQuota("secrets=1", corev1.ResourceQuotaScopeTerminating),
	withQuota("pods=9", corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating),
	withQuota("pods=9", "Forever"),
	withSelector(corev1.ResourceQuotaScopeBestEffort, corev1.ScopeSelectorOpIn, "yes"),
	withSelector(corev1.ResourceQuotaScopePriorityClass, corev1.ScopeSelectorOpIn),
	withSelector(corev1.ResourceQuotaScopePriorityClass, corev1.ScopeSelectorOpExists, "batch"),
	withSelector(corev1.ResourceQuotaScopePriorityClass, "Equals"),
	func(g *generator) {
		g.objects = nil
		g.addWorkload("web", inPod("", "", "cpu=1"))
		withQuota("pods=0", oneOf(g, corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort))(g)
	},
	withDevices("example.com/gpu=2", "requests.example.com/gpu=2"),
	withDevices("example.com/gpu=2", "requests.example.com/gpu=1"),
	withDevices("hugepages-2Mi=4Mi", "hugepages-2Mi=2Mi"),
	withDevices("ephemeral-storage=2Gi", "limits.ephemeral-storage=1Gi"),
}
