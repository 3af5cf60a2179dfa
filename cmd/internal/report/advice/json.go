package advice

import (
	"io"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/rules/capacity"
)

// The types in this file are the format that docs/formats.md describes.

const jsonVersion = 1

type jsonReport struct {
	recommend.Report
	MonthlySaving *float64 `json:"monthlySaving,omitempty"`
	Currency      string   `json:"currency,omitempty"`
}

// newJSONReport leaves out the plots.
func newJSONReport(r Release) jsonReport {
	public := jsonReport{*r.Report, r.monthlySaving(), r.Prices.Currency}
	public.Containers, public.Autoscalers = slices.Clone(r.Containers), slices.Clone(r.Autoscalers)
	for i := range public.Containers {
		public.Containers[i].Plot = nil
	}
	for i := range public.Autoscalers {
		public.Autoscalers[i].Plot = nil
	}
	return public
}

func writeJSON(w io.Writer, estate *Estate) error {
	return report.EncodeJSON(w, struct {
		Version int `json:"version"`
		jsonReport
		Nodes  *capacity.NodeSaving `json:"nodes,omitempty"`
		Edited []string             `json:"edited,omitempty"`
	}{jsonVersion, newJSONReport(estate.Releases[0]), estate.Nodes, estate.Edited})
}

type jsonRelease struct {
	jsonReport
	Chart       string `json:"chart"`
	Environment string `json:"environment"`
}

type jsonTotal struct {
	Releases      int                                      `json:"releases"`
	Reserved      recommend.Comparison[recommend.Reserved] `json:"reserved"`
	MonthlySaving *float64                                 `json:"monthlySaving,omitempty"`
	Currency      string                                   `json:"currency,omitempty"`
}

// newJSONTotal gives money only where it is all in one currency.
func newJSONTotal(t total) jsonTotal {
	public := jsonTotal{Releases: t.Releases, Reserved: t.reserved}
	if len(t.costs) == 1 {
		public.MonthlySaving, public.Currency = &t.costs[0].saving, t.costs[0].currency
	}
	return public
}

func jsonTotals(totals []total) map[string]jsonTotal {
	byName := map[string]jsonTotal{}
	for _, t := range totals {
		byName[t.Name] = newJSONTotal(t)
	}
	return byName
}

// writeEstateJSON lists every release in the overview's order, whatever Top is.
func writeEstateJSON(w io.Writer, estate *Estate) error {
	o := newOverview(estate)
	releases := make([]jsonRelease, len(o.Rows))
	for i, row := range o.Rows {
		releases[i] = jsonRelease{newJSONReport(row.Release), row.Chart, row.Environment}
	}
	return report.EncodeJSON(w, struct {
		Version      int                  `json:"version"`
		Releases     []jsonRelease        `json:"releases"`
		Total        jsonTotal            `json:"total"`
		Namespaces   map[string]jsonTotal `json:"namespaces"`
		Environments map[string]jsonTotal `json:"environments"`
		Nodes        *capacity.NodeSaving `json:"nodes,omitempty"`
		Unchecked    []report.NoResult    `json:"unchecked"`
		Edited       []string             `json:"edited,omitempty"`
		Notes        []string             `json:"notes,omitempty"`
	}{
		jsonVersion, releases, newJSONTotal(o.Total), jsonTotals(o.namespaces), jsonTotals(o.environments),
		estate.Nodes, append([]report.NoResult{}, estate.Unchecked...), estate.Edited, estate.Notes,
	})
}
