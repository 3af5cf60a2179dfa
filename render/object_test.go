package render

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func manifests(t *testing.T, text string, options Options) *Release {
	t.Helper()
	release, err := Manifests("stdin", []byte(text), options)
	if err != nil || len(release.Failures) > 0 {
		t.Fatal(err, release)
	}
	return release
}

func TestFaultsLeaveTheRestOfTheObject(t *testing.T) {
	workload := manifests(t, `
apiVersion: apps/v1
kind: Deployment
metadata: {name: a, creationTimestamp: null, labels: {on: yes, "quoted": "yes"}}
spec:
  replicas: 1e+01
  template:
    spec:
      containers:
        - name: app
          image: one
          image: two
          resource: {}
          ports: [{containerPort: "80"}]
          resources:
            limits: {memory: 256MB, cpu: null}
            requests: {memory: 1.073741824e+09}
`, Options{}).Workloads[0]
	var got []string
	for _, fault := range workload.Faults {
		got = append(got, strings.TrimSpace(fmt.Sprintln(fault.Kind, fault.Path[len(fault.Path)-1], fault.Got, fault.Want)))
	}
	want := []string{
		fmt.Sprint(DuplicateField, " image"), fmt.Sprint(WrongType, " on boolean string"), fmt.Sprint(UnknownField, " resource"),
		fmt.Sprint(WrongType, " containerPort string integer"), fmt.Sprint(InvalidQuantity, " memory"),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	app := workload.Containers[0]
	if _, nullIsZero := app.Resources.Limits["cpu"]; *workload.Replicas != 10 || app.Image != "two" || app.Resources.Requests.Memory().Value() != 1<<30 || !nullIsZero {
		t.Errorf("got %d replicas of %+v", *workload.Replicas, app.Container)
	}
}

func TestWorkloads(t *testing.T) {
	release := manifests(t, `
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: CronJob
    metadata: {name: report}
    spec: {jobTemplate: {spec: {template: {spec: {initContainers: [{name: a}, {name: b, restartPolicy: Always}], containers: [{name: c}]}}}}}
---
{apiVersion: monitoring.coreos.com/v1, kind: Prometheus, metadata: {name: main}, spec: {replicas: 2}}
---
{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: web}, spec: {template: {spec: {containers: [{name: app}]}}}}
---
{apiVersion: example.com/v1, kind: Store, metadata: {name: db}, spec: {server: {resources: {}}}}
`, Options{Kinds: []CustomKind{{Group: "example.com", Kind: "Store", Resources: map[string]string{"db": "spec.server.resources"}}}})
	var got []string
	for _, w := range release.Workloads {
		for _, c := range w.Containers {
			got = append(got, fmt.Sprint(w.Controller, " ", c.Name, " ", c.Role, " ", c.ResourcesPath))
		}
	}
	want := []string{
		"CronJob/report a init spec.jobTemplate.spec.template.spec.initContainers[0].resources",
		"CronJob/report b sidecar spec.jobTemplate.spec.template.spec.initContainers[1].resources",
		"CronJob/report c regular spec.jobTemplate.spec.template.spec.containers[0].resources",
		"StatefulSet/prometheus-main prometheus regular spec.resources",
		"Rollout/web app regular spec.template.spec.containers[0].resources",
		"Store/db db regular spec.server.resources",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestWorkloadsOfBetaAPIs(t *testing.T) {
	const pod = "template: {spec: {containers: [{name: app}]}}"
	release := manifests(t, `
{apiVersion: extensions/v1beta1, kind: Deployment, spec: {`+pod+`}}
---
{apiVersion: apps/v1beta2, kind: StatefulSet, spec: {`+pod+`}}
---
{apiVersion: batch/v1beta1, kind: CronJob, spec: {jobTemplate: {spec: {`+pod+`}}}}
`, Options{})
	if len(release.Workloads) != 3 || slices.ContainsFunc(release.Workloads, func(w *Workload) bool { return len(w.Containers) != 1 }) {
		t.Errorf("found %d workloads, want 3 with a container each", len(release.Workloads))
	}
}

func TestAutoscalersOfEveryVersion(t *testing.T) {
	const target = "scaleTargetRef: {kind: Deployment, name: web}, maxReplicas: 9"
	for _, test := range []struct{ version, kind, spec, want string }{
		{"autoscaling/v1", "HorizontalPodAutoscaler", target + ", targetCPUUtilizationPercentage: 60", "web 9 60 spec.targetCPUUtilizationPercentage"},
		{"autoscaling/v2", "HorizontalPodAutoscaler", target, "web 9 80 "},
		{"autoscaling/v2beta1", "HorizontalPodAutoscaler", target + ", metrics: [{type: Resource, resource: {name: cpu, targetAverageUtilization: 61}}]",
			"web 9 61 spec.metrics[0].resource.targetAverageUtilization"},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", target + ", metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 62}}}]",
			"web 9 62 spec.metrics[0].resource.target.averageUtilization"},
		{"keda.sh/v1alpha1", "ScaledObject", `scaleTargetRef: {name: web}, triggers: [{type: cpu, metricType: Utilization, metadata: {value: "63"}}, {type: kafka}]`,
			"keda-hpa-web 100 63 spec.triggers[0].metadata.value"},
	} {
		a := manifests(t, fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}\n---\n{apiVersion: %s, kind: %s, metadata: {name: web}, spec: {%s}}",
			test.version, test.kind, test.spec), Options{}).Autoscalers[0]
		got := fmt.Sprint(a.HPAName, " ", a.Spec.MaxReplicas, " ", *a.Spec.Metrics[0].Resource.Target.AverageUtilization, " ", a.TargetPaths[0])
		if got != test.want || a.Target == nil {
			t.Errorf("%s: got %q with target %v, want %q", test.version, got, a.Target, test.want)
		}
	}
}

func TestRedact(t *testing.T) {
	release := manifests(t, `
apiVersion: v1
kind: Secret
metadata: {name: shop}
data: {password: c3dvcmRmaXNo, user: c2hvcA==}
stringData:
  url: postgres://shop:tr0ub4dor@db/shop
  app.ini: |
    token = "0123456789abcdef"
`, Options{})
	got := release.Redact("shop swordfish c3dvcmRmaXNo swordfishes 'tr0ub4dor' token: 0123456789abcdef")
	if want := "shop [hidden] [hidden] swordfishes '[hidden]' token: [hidden]"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestRendersRepeatUnlessRandomnessIsAskedFor(t *testing.T) {
	layOut(t, `
-- templates/a.yaml --
kind: Thing
metadata: {name: "job-{{ randAlphaNum 12 }}-{{ now | date "150405.000000" }}"}
slip: {{ dict "a" 1 $ | keys | toJson }}
key: {{ genPrivateKey "ecdsa" | quote }}
`)
	chart := load(t, ".", Options{})
	if first, second := chart.Render().Objects[0].Text, chart.Render().Objects[0].Text; first != second {
		t.Errorf("two renders differ:\n%s\n%s", first, second)
	}
	if key := load(t, ".", Options{RealRandom: true}).Render().Objects[0].Node(Path{"key"}).Value; !strings.Contains(key, "BEGIN EC PRIVATE KEY") {
		t.Errorf("not a real key: %s", key)
	}
}

func TestOverlayLiesBetweenFilesAndFlags(t *testing.T) {
	layOut(t, "-- f.yaml --\nv: {a: file, b: file, c: file}\n-- templates/a.yaml --\nkind: {{ .Values.v.a }}-{{ .Values.v.b }}-{{ .Values.v.c }}\n")
	chart := load(t, ".", Options{ValuesFiles: []string{"f.yaml"}, Set: []string{"v.c=flag"}})
	with := chart.RenderWith(map[string]any{"v": map[string]any{"b": "overlay", "c": "overlay"}})
	if got := with.Objects[0].Kind + " " + chart.Render().Objects[0].Kind; got != "file-overlay-flag file-file-flag" {
		t.Errorf("got %s", got)
	}
}

func TestDefaultKubeVersionIsThatOfTheModules(t *testing.T) {
	modules, err := os.ReadFile("../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	if want := "k8s.io/api v0." + strings.Split(defaultKubeVersion, ".")[1] + "."; !strings.Contains(string(modules), want) {
		t.Errorf("go.mod lacks %s", want)
	}
}
