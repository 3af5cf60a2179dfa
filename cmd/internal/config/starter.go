package config

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/render/lazy"
)

// Schema is the JSON Schema of the file. A test generates it from Config.
//
//go:embed chartfit.schema.json
var Schema []byte

const starterHead = `# chartfit's configuration. Paths start at this folder.
version: 1

# What holds for every chart.
# defaults:
#   kubeVersion: "1.33"

`

const chartsHead = `# A bare "chartfit lint" checks each of these in each of its environments; --env picks one.
# A values file is checked only if it is named here. To give each installation its name, namespace and values, write:
# releases:
#   - {name: cart, namespace: shop, environment: prod, chart: charts/web, values: [values/cart.yaml]}
`

const declaredHead = `# The releases that %s declares are found on each run, and "chartfit releases" lists them.
# What holds for one of their environments goes here.
# environments:
#   %s:
#     history: {prometheus: "http://localhost:9090"}
`

const starterTail = `
# error, warning, note or off, by rule. "chartfit explain" lists the rules.
# rules:
#   memory-limit-missing: error

# suppress:
#   - rule: request-missing
#     subchart: redis
#     reason: not ours to change
#     expires: 2030-01-31

# To fail only on new findings, enable this and run "chartfit lint --update-baseline".
# baseline: .chartfit-baseline.json
`

const starterExample = `# charts:
#   - path: charts/shop
#     environments:
#       prod:
#         values: [charts/shop/values-prod.yaml]
#         namespace: shop
`

var plainScalar = lazy.Regexp(`^[\pL.][\pL\pN./_-]*$`)

// Survey is what a repository holds, as far as a first configuration needs to know.
type Survey struct {
	// Tools are the deployment tools that declare releases. Environment is one of theirs, if they have any.
	Tools       []string
	Environment string
	// Charts are those that no such release uses.
	Charts []SurveyedChart
	// ChartSources and Remotes are likely values of those keys, for the user to confirm.
	ChartSources map[string]string
	Remotes      []string
}

// SurveyedChart is a chart folder, with its files such as values-prod.yaml by environment.
type SurveyedChart struct {
	Path, Name   string
	Environments map[string]string
}

// Starter is a first configuration, with only what a run cannot find by itself.
func Starter(survey Survey) []byte {
	var text strings.Builder
	text.WriteString(starterHead)
	switch {
	case len(survey.Tools) > 0:
		survey.writeDeclared(&text)
	case len(survey.Charts) == 0:
		text.WriteString(chartsHead + starterExample)
	default:
		survey.writeCharts(&text)
	}
	return []byte(text.String() + starterTail)
}

func (s Survey) writeCharts(text *strings.Builder) {
	text.WriteString(chartsHead + "charts:\n")
	for _, chart := range s.Charts {
		fmt.Fprintf(text, "  - path: %s\n", scalar(chart.Path))
		if len(chart.Environments) > 0 {
			text.WriteString("    environments:\n")
		}
		for _, name := range slices.Sorted(maps.Keys(chart.Environments)) {
			fmt.Fprintf(text, "      %s:\n        values: [%s]\n", scalar(name), scalar(chart.Environments[name]))
		}
	}
}

// writeDeclared lists no charts, since a list would hide those that come later.
func (s Survey) writeDeclared(text *strings.Builder) {
	fmt.Fprintf(text, declaredHead, strings.Join(s.Tools, " or "), scalar(cmp.Or(s.Environment, "prod")))
	heading := "\n# Nothing declares these, but their charts have values for them.\nreleases:\n"
	for _, chart := range s.Charts {
		for _, name := range slices.Sorted(maps.Keys(chart.Environments)) {
			fmt.Fprintf(text, "%s  - name: %s\n    chart: %s\n    environment: %s\n    values: [%s]\n",
				heading, scalar(chart.Name), scalar(chart.Path), scalar(name), scalar(chart.Environments[name]))
			heading = ""
		}
	}
	if len(s.ChartSources) > 0 {
		text.WriteString("\n# Enable this if these folders hold the charts that are published under these names.\n# chartSources:\n")
	}
	for _, prefix := range slices.Sorted(maps.Keys(s.ChartSources)) {
		fmt.Fprintf(text, "#   %s: %s\n", scalar(prefix), scalar(s.ChartSources[prefix]))
	}
	if len(s.Remotes) > 0 {
		text.WriteString("\n# Enable this if these name this repository.\n# remotes:\n")
	}
	for _, name := range s.Remotes {
		fmt.Fprintf(text, "#   - %s\n", scalar(name))
	}
}

func scalar(text string) string {
	if plainScalar().MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
