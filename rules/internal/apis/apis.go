// Package apis knows the kinds that Kubernetes itself serves, and in which releases.
package apis

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"
)

// Newest is the latest Kubernetes 1.x release whose kinds are known.
const Newest = 37

// API is one version of a built-in kind.
type API struct {
	schema.GroupVersionKind
	// Added is the first Kubernetes 1.x release that serves it, and Removed the first that no longer does. Zero is unknown, or never.
	Added, Removed uint
}

// ServedBy reports whether Kubernetes 1.minor can serve the API.
func (a API) ServedBy(minor uint) bool {
	return minor >= a.Added && (a.Removed == 0 || minor < a.Removed)
}

// outsideScheme are the kinds that client-go has dropped, or never held.
var outsideScheme = []API{
	api("apiextensions.k8s.io/v1", "CustomResourceDefinition", 16, 0),
	api("apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", 7, 22),
	api("apiregistration.k8s.io/v1", "APIService", 10, 0),
	api("apiregistration.k8s.io/v1beta1", "APIService", 7, 22),
	api("autoscaling/v2beta1", "HorizontalPodAutoscaler", 8, 25),
	api("autoscaling/v2beta2", "HorizontalPodAutoscaler", 12, 26),
	api("batch/v2alpha1", "CronJob", 5, 21),
	api("extensions/v1beta1", "PodSecurityPolicy", 2, 16),
	api("policy/v1beta1", "PodSecurityPolicy", 10, 25),
}

func api(apiVersion, kind string, added, removed uint) API {
	return API{schema.FromAPIVersionAndKind(apiVersion, kind), added, removed}
}

// builtIn lists the wanted APIs, in no order.
func builtIn(wanted func(schema.GroupVersionKind) bool) (found []API) {
	for _, known := range outsideScheme {
		if wanted(known.GroupVersionKind) {
			found = append(found, known)
		}
	}
	for kind, goType := range scheme.Scheme.AllKnownTypes() {
		if !wanted(kind) || kind.Group == "apiextensions.k8s.io" {
			continue
		}
		if _, isObject := goType.FieldByName("ObjectMeta"); !isObject {
			continue
		}
		known, typed := API{GroupVersionKind: kind}, reflect.New(goType).Interface()
		if life, ok := typed.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, minor := life.APILifecycleIntroduced()
			known.Added = uint(minor)
		}
		if life, ok := typed.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, minor := life.APILifecycleRemoved()
			known.Removed = uint(minor)
		}
		found = append(found, known)
	}
	return found
}

// The answers are kept, by kind and by group. To work out all at once would slow the check of a small chart.
var versionsByKind, kindsByGroup sync.Map

// Versions lists the APIs of a kind, whatever the case of its name, the most stable first.
func Versions(kind string) []API {
	if known, ok := versionsByKind.Load(kind); ok {
		return known.([]API)
	}
	versions := builtIn(func(other schema.GroupVersionKind) bool { return strings.EqualFold(other.Kind, kind) })
	slices.SortFunc(versions, func(a, b API) int {
		return cmp.Or(version.CompareKubeAwareVersionStrings(b.Version, a.Version), cmp.Compare(a.Group, b.Group))
	})
	versionsByKind.Store(kind, versions)
	return versions
}

// Find returns the API with exactly that group, version and kind.
func Find(kind schema.GroupVersionKind) (API, bool) {
	for _, found := range Versions(kind.Kind) {
		if found.GroupVersionKind == kind {
			return found, true
		}
	}
	return API{}, false
}

// Kinds lists the kinds of a group, sorted. There are none for a group that is not built in.
func Kinds(group string) (kinds []string) {
	if known, ok := kindsByGroup.Load(group); ok {
		return known.([]string)
	}
	for _, found := range builtIn(func(kind schema.GroupVersionKind) bool { return kind.Group == group }) {
		kinds = append(kinds, found.Kind)
	}
	slices.Sort(kinds)
	kinds = slices.Clip(slices.Compact(kinds))
	kindsByGroup.Store(group, kinds)
	return kinds
}
