package history_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
)

func ExampleRead() {
	chart, err := render.Load("../../charts-testdata/shop", render.Options{Namespace: "shop"})
	if err != nil {
		log.Fatal(err)
	}
	server := history.Server{URL: "http://localhost:9090"}
	usage, err := history.Read(context.Background(), server, history.Targets(chart.Render()), history.Options{Window: 7 * 24 * time.Hour})
	if err != nil {
		log.Fatal(err)
	}
	for _, target := range usage.Missing {
		fmt.Println(usage.Explain(target))
	}
}

func ExampleDecode() {
	file, err := os.Open("../../charts-testdata/shop.history")
	if err != nil {
		log.Fatal(err)
	}
	usage, err := history.Decode(file)
	file.Close()
	if err != nil {
		log.Fatal(err)
	}
	for _, workload := range usage.Workloads {
		fmt.Println(workload.Workload, "had", len(workload.Containers[0].OOMKills), "OOM kills")
	}
	// Output:
	// Deployment/shop-web had 0 OOM kills
	// Deployment/shop-worker had 3 OOM kills
	// CronJob/shop-report had 0 OOM kills
}
