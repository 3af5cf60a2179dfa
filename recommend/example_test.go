package recommend_test

import (
	"fmt"
	"log"
	"os"

	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

func openShop() (*render.Chart, *history.History) {
	chart, err := render.Load("../charts-testdata/shop", render.Options{})
	if err != nil {
		log.Fatal(err)
	}
	recording, err := os.Open("../charts-testdata/shop.history")
	if err != nil {
		log.Fatal(err)
	}
	defer recording.Close()
	past, err := history.Decode(recording)
	if err != nil {
		log.Fatal(err)
	}
	return chart, past
}

func ExampleRecommend() {
	chart, past := openShop()
	report, err := recommend.Recommend(chart, chart.Render(), past, recommend.Options{Policy: recommend.Policy{Profile: recommend.Safe}})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range report.Containers {
		fmt.Println(row.ObjectID, row.Status)
	}
	// Output:
	// Deployment/shop-web change
	// Deployment/shop-worker change
	// CronJob/shop-report change
}

func ExampleVerdicts() {
	chart, past := openShop()
	release := chart.Render()
	facts := rules.Facts{Verdicts: recommend.Verdicts(release, past, recommend.Options{})}
	for _, finding := range rules.Check(release, facts) {
		if finding.Rule == "limit-below-usage" {
			fmt.Println(finding.Key)
		}
	}
	// Output:
	// worker.resources.limits.cpu
	// worker.resources.limits.memory
}
