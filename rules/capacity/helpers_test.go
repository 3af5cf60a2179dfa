package capacity_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

const examples = "../../charts-testdata/capacity/"

func exampleRelease(t *testing.T, chart string, set ...string) *render.Release {
	t.Helper()
	loaded, err := render.Load(examples+chart, render.Options{Set: set})
	if err != nil {
		t.Fatal(err)
	}
	return rendered(t, loaded.Render())
}

func exampleCluster(t *testing.T, name string) *capacity.Cluster {
	t.Helper()
	data, err := os.ReadFile(examples + name)
	if err != nil {
		t.Fatal(err)
	}
	return clusterOf(t, string(data))
}

func releaseOf(t *testing.T, documents ...string) *render.Release {
	t.Helper()
	return releaseFor(t, "", documents...)
}

func releaseFor(t *testing.T, kubeVersion string, documents ...string) *render.Release {
	t.Helper()
	release, err := render.Manifests("all.yaml", []byte(strings.Join(documents, "\n---\n")), render.Options{KubeVersion: kubeVersion})
	if err != nil {
		t.Fatal(err)
	}
	return rendered(t, release)
}

func rendered(t *testing.T, release *render.Release) *render.Release {
	t.Helper()
	if len(release.Failures) > 0 {
		t.Fatalf("does not render: %+v", release.Failures)
	}
	for _, object := range release.Objects {
		if len(object.Faults) > 0 {
			t.Fatalf("%s: %+v", object.ObjectID, object.Faults)
		}
	}
	return release
}

func clusterOf(t *testing.T, documents ...string) *capacity.Cluster {
	t.Helper()
	cluster := &capacity.Cluster{}
	if err := cluster.Add("cluster.yaml", []byte(strings.Join(documents, "\n---\n"))); err != nil {
		t.Fatal(err)
	}
	return cluster
}

func reportOf(release *render.Release, cluster *capacity.Cluster) *capacity.Report {
	return capacity.NewPlan(release, capacity.Options{Cluster: cluster}).Report(capacity.Prices{})
}

func answerTo(t *testing.T, report *capacity.Report, topic capacity.Topic) capacity.Answer {
	t.Helper()
	for _, answer := range report.Answers {
		if answer.Topic == topic {
			return answer
		}
	}
	t.Fatalf("no answer on %s among %+v", topic, report.Answers)
	return capacity.Answer{}
}

func requireWords(t *testing.T, answer capacity.Answer, phrases ...string) {
	t.Helper()
	text := fmt.Sprintf("%s: %s\n%s\n%s", answer.Severity, answer.Summary, strings.Join(answer.Details, "\n"), answer.Help)
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("lacks %q:\n%s", phrase, text)
		}
	}
}

// problems lists the errors and warnings.
func problems(answers []capacity.Answer) string {
	var lines []string
	for _, answer := range answers {
		if answer.Severity != capacity.Info {
			lines = append(lines, fmt.Sprintf("%s: %s", answer.Severity, answer.Summary))
		}
	}
	return strings.Join(lines, "\n")
}

// The functions below write objects in flow style. Their arguments are fields, without braces.

func app(cpu string) string {
	return "containers: [{name: app, resources: {requests: {cpu: " + cpu + "}}}]"
}

func workload(kind, name, spec, pod string) string {
	return fmt.Sprintf("{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {template: {metadata: {labels: {app: %[2]s}}, spec: {%[4]s}}, %[3]s}}",
		kind, name, spec, pod)
}

func job(name, hook, spec, pod string) string {
	if hook != "" {
		hook = "annotations: {helm.sh/hook: " + hook + "}"
	}
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: %s, %s}, spec: {template: {spec: {%s}}, %s}}", name, hook, pod, spec)
}

func cronJob(name, spec, jobSpec string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: CronJob, metadata: {name: %s}, spec: {jobTemplate: {spec: {template: {spec: {%s}}, %s}}, %s}}",
		name, app("1"), jobSpec, spec)
}

func hpa(name string, least, most int) string {
	return fmt.Sprintf("{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: %s}, "+
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}, minReplicas: %d, maxReplicas: %d}}", name, least, most)
}

func quota(hard, spec string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {%s}, %s}}", hard, spec)
}

func usedQuota(hard, used string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, spec: {hard: {%s}}, status: {used: {%s}}}", hard, used)
}

func limitRange(item string) string {
	return "{apiVersion: v1, kind: LimitRange, metadata: {name: r}, spec: {limits: [{" + item + "}]}}"
}

func node(name, labels, spec string) string {
	return fmt.Sprintf("{kind: Node, metadata: {name: %s, labels: {%s}}, spec: {%s}, status: {allocatable: {cpu: 4, memory: 8Gi}}}", name, labels, spec)
}

func pod(name, ownerKind, owner, spec, phase string) string {
	return fmt.Sprintf("{kind: Pod, metadata: {name: %s, ownerReferences: [{kind: %s, name: %s}]}, spec: {%s}, status: {phase: %s}}",
		name, ownerKind, owner, spec, phase)
}
