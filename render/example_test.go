package render_test

import (
	"fmt"
	"log"

	"github.com/chartfit/chartfit/render"
)

func Example() {
	chart, err := render.Load("../charts-testdata/shop", render.Options{Set: []string{"web.resources.requests.cpu=250m"}})
	if err != nil {
		log.Fatal(err)
	}
	release := chart.Render()
	if len(release.Failures) > 0 {
		log.Fatal(release.Failures[0].Message)
	}
	web := release.Workloads[0]
	container := web.Containers[0]
	cpu := web.Origin(container.ResourcesPath.Child("requests", "cpu"))
	memory := web.Origin(container.ResourcesPath.Child("requests", "memory"))
	fmt.Println(web.ObjectID, container.Resources.Requests.Cpu(), "from", cpu.Flag, cpu.Key)
	fmt.Println(web.ObjectID, container.Resources.Requests.Memory(), "from", memory.Location.File, memory.Key)
	// Output:
	// Deployment/shop-web 250m from --set web.resources.requests.cpu
	// Deployment/shop-web 1Gi from ../charts-testdata/shop/values.yaml web.resources.requests.memory
}
