package run

import (
	"slices"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/render"
)

const underAPlatform = `
-- platform/Chart.yaml --
{apiVersion: v2, name: platform, version: 1.0.0}
-- platform/templates/range.yaml --
apiVersion: v1
kind: LimitRange
metadata: {name: floor, namespace: shop}
spec:
  limits: [{type: Container, min: {cpu: 300m}}]
-- nodes.yaml --
{kind: Node, metadata: {name: a}, status: {allocatable: {cpu: 1, memory: 16Gi}}}
-- .chartfit.yaml --
releases:
  - {name: platform, chart: platform, namespace: platform}
  - {name: cart, chart: web, namespace: shop}
`

func TestAdviceKeepsToTheLimitRangeOfAnotherRelease(t *testing.T) {
	r := start(t, estate.Query{Render: render.Options{Release: "cart"}, Cluster: []string{"nodes.yaml"}}, underAPlatform, "shop/cart=0.01,100")
	advised, _, err := r.Recommend()
	if err != nil {
		t.Fatal(err)
	}
	if proposed := advised[0].Report.Containers[0].Proposed; proposed == nil || proposed.Requests.Cpu().String() != "300m" {
		t.Errorf("it proposes %v", proposed)
	}
	if nodes := r.Summarize(advised, nil, nil).Nodes; nodes == nil || nodes.Nodes != 1 || nodes.After != 1 {
		t.Errorf("the nodes are %+v", nodes)
	}
}

// The chart sized takes its replicas from a ConfigMap in the cluster.
const sizedByALookup = `
-- sized/Chart.yaml --
{apiVersion: v2, name: sized, version: 1.0.0}
-- sized/templates/deployment.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: sized}
spec:
  replicas: {{ lookup "v1" "ConfigMap" "shop" "size" | dig "data" "replicas" "1" }}
  selector: {matchLabels: {app: sized}}
  template:
    metadata: {labels: {app: sized}}
    spec: {containers: [{name: app, image: a, resources: {requests: {cpu: 1}}}]}
-- cluster.yaml --
{kind: ResourceQuota, metadata: {name: team, namespace: shop}, spec: {hard: {requests.cpu: "6"}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: size, namespace: shop}, data: {replicas: "5"}}
-- .chartfit.yaml --
releases:
  - {name: sized, chart: sized, namespace: shop, environment: prod}
  - {name: cart, chart: web, namespace: shop, environment: prod}
`

func requireFinding(t *testing.T, r *Runner, rule, text string) {
	t.Helper()
	result, err := r.Lint()
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == rule && strings.Contains(f.Message, text) }) {
		t.Errorf("no %s says %q: %v", rule, text, result.Findings)
	}
}

func TestAReleaseThatIsNotSelectedSeesTheClusterToo(t *testing.T) {
	cart := render.Options{Release: "cart"}
	requireFinding(t, start(t, estate.Query{Render: cart, Cluster: []string{"cluster.yaml"}}, sizedByALookup), "quota-exceeded", "need 7 of")
	requireFinding(t, start(t, estate.Query{Render: cart}, sizedByALookup+"environments: {prod: {cluster: [cluster.yaml]}}\n"), "quota-exceeded", "need 7 of")

	cart.APIVersions = []string{"large.example.com/v1"}
	byCapability := strings.Replace(sizedByALookup, `lookup "v1" "ConfigMap" "shop" "size" | dig "data" "replicas" "1"`, `.Capabilities.APIVersions.Has "large.example.com/v1" | ternary 5 1`, 1)
	requireFinding(t, start(t, estate.Query{Render: cart, Cluster: []string{"cluster.yaml"}}, byCapability), "quota-exceeded", "need 7 of")
}

func TestALimitRangeMayComeFromADependency(t *testing.T) {
	files := strings.Replace(underAPlatform, "chart: platform,", "chart: suite,", 1) + `
-- suite/Chart.yaml --
{apiVersion: v2, name: suite, version: 1.0.0, dependencies: [{name: platform, version: 1.0.0, repository: "file://../platform"}]}
`
	query := estate.Query{Render: render.Options{Release: "cart", Set: []string{"resources.requests.cpu=100m"}}}
	requireFinding(t, start(t, query, files), "limitrange-violated", "300m")
}
