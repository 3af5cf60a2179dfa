package patch_test

import (
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

func ExampleFind() {
	chart, err := render.Load("../../charts-testdata/shop", render.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result, err := patch.Find(chart, chart.Render(), patch.Request{Containers: []patch.ContainerWant{{
		Workload:  render.ObjectID{Kind: "Deployment", Namespace: "default", Name: "shop-worker"},
		Container: "worker",
		Resources: &corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse("700Mi")}},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Containers[0].Keys, result.Overlay)
	// Output: [worker.resources.limits.memory] map[worker:map[resources:map[limits:map[memory:700Mi]]]]
}

func ExampleMerge() {
	file := "resources: {} # to be sized\nreplicas: 2\n"
	edited, err := patch.Merge([]byte(file), map[string]any{"resources": map[string]any{"requests": map[string]any{"cpu": "250m"}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(edited))
	// Output:
	// resources: # to be sized
	//   requests:
	//     cpu: 250m
	// replicas: 2
}

func ExampleApply() {
	edited, err := patch.Apply([]byte("memory: 256MB\n"), []patch.Edit{{Start: 11, End: 13, Text: "Mi"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(edited))
	// Output: memory: 256Mi
}
