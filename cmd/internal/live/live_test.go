package live

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

func TestStoreOf(t *testing.T) {
	for name, want := range map[string]string{
		"prometheus-server":                      "Prometheus ",
		"kps-kube-prometheus-stack-prometheus":   "Prometheus ",
		"prometheus-operated":                    "Prometheus ",
		"prometheus-thanos-query-frontend":       "Thanos ",
		"thanos-querier":                         "Thanos ",
		"mimir-nginx":                            "Mimir /prometheus",
		"vmselect-main":                          "VictoriaMetrics /select/0/prometheus",
		"vm-victoria-metrics-single-server":      "VictoriaMetrics ",
		"kps-kube-prometheus-stack-operator":     "",
		"kps-kube-prometheus-stack-coredns":      "",
		"kps-kube-prometheus-stack-alertmanager": "",
		"prometheus-node-exporter":               "",
		"mimir-ingester":                         "",
		"shop":                                   "",
	} {
		got := ""
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Name: "grpc", Port: 1}, {Name: "http", Port: 2}}}}
		if store, ok := storeOf(service, false); ok && store.Port == 2 {
			got = store.Product + " " + store.path
		}
		if got != want {
			t.Errorf("%s is taken for %q, not %q", name, got, want)
		}
	}
}

func TestAStoredReleaseThatCannotBeRead(t *testing.T) {
	pack := func(text string) string {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(text))
		_ = w.Close()
		return base64.StdEncoding.EncodeToString(packed.Bytes())
	}
	for payload, want := range map[string]string{
		"hunter2": "not in a form", pack(`{"config": hunter2}`): "not in a form", pack(strings.Repeat(" ", 2000)): "larger than the limit",
	} {
		if err := new(Stored).decode(payload, 1000); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEachConfigMapOfAPodIsRead(t *testing.T) {
	var pod corev1.PodSpec
	if err := yaml.UnmarshalStrict([]byte(`
volumes: [{configMap: {name: mounted}}, {projected: {sources: [{secret: {name: secret}}, {configMap: {name: projected}}]}}]
initContainers: [{restartPolicy: Always, envFrom: [{configMapRef: {name: sidecar}}]}]
containers: [{env: [{valueFrom: {configMapKeyRef: {name: variable}}}], envFrom: [{configMapRef: {name: mounted}}]}]
`), &pod); err != nil {
		t.Fatal(err)
	}
	if got, want := configMapsOf(pod), []string{"mounted", "projected", "sidecar", "variable"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
