package sample

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/chartfit/chartfit/cmd/internal/explore/internal/survey"
)

// kinds has the type of each built-in kind, in its newest stable version.
var kinds = sync.OnceValue(func() map[string]reflect.Type {
	types, versions := map[string]reflect.Type{}, map[string]string{}
	for kind, t := range scheme.Scheme.AllKnownTypes() {
		if rank := kind.Version + kind.Group; len(kind.Version) == len("v1") && rank > versions[kind.Kind] {
			types[kind.Kind], versions[kind.Kind] = t, rank
		}
	}
	return types
})

// wellKnown has the fields whose name alone tells their type, for custom resources and for fields that
// stand at the wrong depth. Of two with one name, the first wins.
var wellKnown = sync.OnceValue(func() map[string]reflect.Type {
	types := map[string]reflect.Type{
		"metadata": reflect.TypeFor[metav1.ObjectMeta](), "behavior": reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerBehavior](),
		"minAllowed": reflect.TypeFor[corev1.ResourceList](), "maxAllowed": reflect.TypeFor[corev1.ResourceList](),
		"nodeAffinity": reflect.TypeFor[corev1.NodeAffinity](), "podAffinity": reflect.TypeFor[corev1.PodAffinity](),
		"podAntiAffinity": reflect.TypeFor[corev1.PodAntiAffinity](),
		"labels":          stringMap, "annotations": stringMap, "matchLabels": stringMap,
		"template": reflect.TypeFor[corev1.PodTemplateSpec](), "jobTemplate": reflect.TypeFor[batchv1.JobTemplateSpec](),
		"volumeClaimTemplates": reflect.TypeFor[[]corev1.PersistentVolumeClaim](),
		"updateStrategy":       reflect.TypeFor[appsv1.StatefulSetUpdateStrategy](),
		"podSelector":          reflect.TypeFor[metav1.LabelSelector](), "egress": reflect.TypeFor[[]networkingv1.NetworkPolicyEgressRule](),
	}
	for _, t := range []reflect.Type{reflect.TypeFor[corev1.Container](), reflect.TypeFor[corev1.PodSpec]()} {
		for _, f := range fieldsOf(t) {
			if types[f.name] == nil && !slices.Contains([]string{"name", "image", "os"}, f.name) {
				types[f.name] = f.Type
			}
		}
	}
	return types
})

var stringMap = reflect.TypeFor[map[string]string]()

type field struct {
	name     string
	optional bool
	reflect.Type
}

// knownFields spares each print the reading of its types' tags.
var knownFields sync.Map

func fieldsOf(t reflect.Type) (fields []field) {
	if known, ok := knownFields.Load(t); ok {
		return known.([]field)
	}
	for f := range t.Fields() {
		if name, options, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name, options != "", plain(f.Type)})
		} else if f.Anonymous {
			fields = append(fields, fieldsOf(plain(f.Type))...)
		}
	}
	knownFields.Store(t, fields)
	return fields
}

func plain(t reflect.Type) reflect.Type {
	if t != nil && t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// descend returns the type of a field below t, or nil.
func descend(t reflect.Type, steps []string) reflect.Type {
	for _, step := range steps {
		switch shape := shapeOf(t); {
		case shape == survey.List && step == survey.ListItem, shape == survey.Map && t.Kind() == reflect.Map:
			t = plain(t.Elem())
		case shape == survey.List:
			// The dash that begins the item was printed elsewhere.
			t = descend(plain(t.Elem()), []string{step})
		case shape == survey.Map:
			fields := fieldsOf(t)
			i := slices.IndexFunc(fields, func(f field) bool { return f.name == step })
			if i < 0 {
				return nil
			}
			t = fields[i].Type
		default:
			return nil
		}
	}
	return t
}

// typeAt returns the Kubernetes type of a field, or nil if it is not known.
func typeAt(kind string, path []string) reflect.Type {
	if len(path) == 0 || holdsText(kind, path) {
		return nil
	}
	if t := descend(kinds()[kind], path); t != nil {
		return t
	}
	for i, name := range path {
		// A custom resource may hold a whole object under the name of its kind, as in service.spec.ports.
		if name != "" && i+1 < len(path) && path[i+1] == "spec" {
			if t := descend(kinds()[strings.ToUpper(name[:1])+name[1:]], path[i+1:]); t != nil {
				return t
			}
		}
		if t := descend(wellKnown()[name], path[i+1:]); t != nil {
			return t
		}
	}
	return nil
}

// holdsText reports whether a path leads into the text of a string, such as a file in a ConfigMap.
func holdsText(kind string, path []string) bool {
	return (kind == "ConfigMap" || kind == "Secret") && len(path) > 2 && path[0] != "metadata"
}

func shapeOf(t reflect.Type) survey.Shape {
	switch {
	case t == nil:
		return 0
	case t == reflect.TypeFor[intstr.IntOrString]():
		return survey.Number
	case t == reflect.TypeFor[resource.Quantity](), reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return survey.Text
	}
	switch t.Kind() {
	case reflect.Struct, reflect.Map:
		return survey.Map
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return survey.Text
		}
		return survey.List
	case reflect.String:
		return survey.Text
	case reflect.Bool:
		return survey.Boolean
	}
	return survey.Number
}
