package capacity_test

import (
	"fmt"
	"log"
	"os"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/capacity"
)

func ExampleNewPlan() {
	chart, err := render.Load("../../charts-testdata/capacity/checkout", render.Options{})
	if err != nil {
		log.Fatal(err)
	}
	data, err := os.ReadFile("../../charts-testdata/capacity/cluster-idle.yaml")
	if err != nil {
		log.Fatal(err)
	}
	cluster := &capacity.Cluster{}
	if err := cluster.Add("cluster-idle.yaml", data); err != nil {
		log.Fatal(err)
	}

	report := capacity.NewPlan(chart.Render(), capacity.Options{Cluster: cluster}).Report(capacity.Prices{Core: 20})
	fmt.Println(report.Total.Rest.Requests["cpu"], "cores cost", report.Total.Rest.MonthlyCost)
	fmt.Println(report.Answers[0].Summary)
	// Output:
	// 1.5 cores cost 30
	// Deployment/checkout goes Pending at replica 1 of 3: 0/12 nodes are available: 5 had taints, 7 Insufficient cpu
}

func ExampleCompare() {
	report := func(set ...string) *capacity.Report {
		chart, err := render.Load("../../charts-testdata/capacity/checkout", render.Options{Set: set})
		if err != nil {
			log.Fatal(err)
		}
		return capacity.NewPlan(chart.Render(), capacity.Options{}).Report(capacity.Prices{})
	}
	change, err := capacity.Compare(report(), report("resources.requests.cpu=1"), capacity.Budget{CPU: "1"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(change.Answers[0].Summary)
	// Output: the change is over the CPU budget: at rest it adds 1.5, and may add 1
}
