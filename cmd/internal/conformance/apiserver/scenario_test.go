package apiserver_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

type object interface {
	runtime.Object
	metav1.Object
}

// scenario is one release in a namespace of its own.
type scenario struct {
	namespace string
	// policies are LimitRanges and ResourceQuotas. They are the release's own, unless inCluster is set.
	policies  []object
	inCluster bool
	objects   []object
	// rewrites are pairs of old and new JSON, for what the Go types cannot hold.
	rewrites []string

	// refusal is the server's first objection.
	refusal string
}

func (s *scenario) encode(o object) []byte {
	kinds, _, err := scheme.Scheme.ObjectKinds(o)
	if err != nil {
		panic(err)
	}
	o.GetObjectKind().SetGroupVersionKind(kinds[0])
	o.SetNamespace(s.namespace)
	data, err := json.Marshal(o)
	if err != nil {
		panic(err)
	}
	return []byte(strings.NewReplacer(s.rewrites...).Replace(string(data)))
}

func (s *scenario) manifests(objects ...object) []byte {
	var text []byte
	for _, o := range objects {
		document, err := yaml.JSONToYAML(s.encode(o))
		if err != nil {
			panic(err)
		}
		text = slices.Concat(text, []byte("---\n"), document)
	}
	return text
}

func (s *scenario) collection(o object) string {
	plural, _ := meta.UnsafeGuessKindToResource(o.GetObjectKind().GroupVersionKind())
	root := "/apis/"
	if plural.Group == "" {
		root = "/api/"
	}
	return root + plural.GroupVersion().String() + "/namespaces/" + s.namespace + "/" + plural.Resource
}

// create sends objects in order, up to the first refusal.
func (s *scenario) create(api *server, objects ...object) (err error) {
	for _, o := range objects {
		if s.refusal != "" || err != nil {
			break
		}
		body := s.encode(o)
		s.refusal, err = api.submit(http.MethodPost, s.collection(o)+"?fieldValidation=Strict", body)
	}
	return err
}

func (s *scenario) createPolicies(api *server) error {
	if err := s.create(api, s.policies...); err != nil || s.refusal != "" {
		return err
	}
	return s.enforceQuotas(api)
}

// enforceQuotas does the quota controller's part: a quota binds only once its status is filled in.
func (s *scenario) enforceQuotas(api *server) error {
	for _, policy := range s.policies {
		quota, ok := policy.(*corev1.ResourceQuota)
		if !ok {
			continue
		}
		quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: corev1.ResourceList{}}
		for name := range quota.Spec.Hard {
			quota.Status.Used[name] = amount("0")
		}
		refusal, err := api.submit(http.MethodPatch, s.collection(quota)+"/"+quota.Name+"/status", s.encode(quota))
		if err != nil || refusal != "" {
			return fmt.Errorf("setting a quota's status: %s: %w", refusal, err)
		}
		if !s.inCluster {
			quota.Status = corev1.ResourceQuotaStatus{}
		}
	}
	return nil
}

// install creates the objects, and then the pods that their controllers would.
func (s *scenario) install(api *server) error {
	all := slices.Clone(s.objects)
	for _, o := range s.objects {
		var template corev1.PodTemplateSpec
		var count int32
		switch workload := o.(type) {
		case *appsv1.Deployment:
			template, count = workload.Spec.Template, *workload.Spec.Replicas
		case *appsv1.StatefulSet:
			template, count = workload.Spec.Template, *workload.Spec.Replicas
		case *batchv1.Job:
			template, count = workload.Spec.Template, 1
		}
		for i := range count {
			all = append(all, &corev1.Pod{ObjectMeta: named(fmt.Sprintf("%s-%d", o.GetName(), i)), Spec: template.Spec})
		}
	}
	return s.create(api, all...)
}

// admissionErrors lints the scenario. It leaves out the errors about what is admitted and then does not work.
func (s *scenario) admissionErrors(kubeVersion string) ([]rules.Finding, error) {
	own, facts := slices.Concat(s.policies, s.objects), rules.Facts{}
	if s.inCluster && len(s.policies) > 0 {
		own, facts.Cluster = s.objects, &capacity.Cluster{}
		if err := facts.Cluster.Add("cluster.yaml", s.manifests(s.policies...)); err != nil {
			return nil, err
		}
	}
	release, err := render.Manifests("release.yaml", s.manifests(own...), render.Options{Namespace: s.namespace, KubeVersion: kubeVersion})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(rules.Check(release, facts), func(f rules.Finding) bool {
		return f.Severity != rules.Error || f.Rule == "hpa-request-missing" || f.Rule == "hpa-target-unreachable"
	}), nil
}
