package advice

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"time"
)

var (
	//go:embed report.html
	reportHTML string
	//go:embed estate.html
	estateHTML string
	//go:embed estate.js
	estateScript string
)

// htmlRelease is a release's page with what only HTML needs.
type htmlRelease struct {
	page
	Times    []tick
	InEstate bool
}

// writeHTML writes one page that needs no script and loads nothing.
func writeHTML(w io.Writer, estate *Estate) error {
	p, err := estate.onlyPage()
	if err != nil {
		return err
	}
	only := estate.Releases[0]
	return executeHTML(w, "single", struct {
		htmlRelease
		ScriptHash string
	}{htmlRelease: htmlRelease{p, timeTicks(only.Start, only.End), false}})
}

// chartedReleases bounds the size of the file, most of which is charts.
const chartedReleases = 250

// writeEstateHTML writes the overview and every release in one file. The browser lays out only the
// release that the address names, and the script only sorts and filters.
func writeEstateHTML(w io.Writer, estate *Estate) error {
	o := newOverview(estate)
	releases := make([]htmlRelease, len(o.Rows))
	for i, row := range o.Rows {
		p, err := row.page()
		if err != nil {
			return err
		}
		if i >= chartedReleases {
			for j := range p.Sections {
				p.Sections[j].Charts = nil
			}
			p.Notes = append([]string{"To keep this file small it has no charts for this release; a report on fewer releases has them."}, p.Notes...)
		}
		releases[i] = htmlRelease{p, timeTicks(row.Start, row.End), true}
	}
	hash := sha256.Sum256([]byte(estateScript))
	return executeHTML(w, "estate", struct {
		overview
		Pages      []htmlRelease
		Script     template.JS
		ScriptHash string
	}{o, releases, template.JS(estateScript), base64.StdEncoding.EncodeToString(hash[:])})
}

func executeHTML(w io.Writer, name string, data any) error {
	// Parsed here and not at start-up, which every worker process pays for.
	layout, err := template.New("").Parse(reportHTML + estateHTML)
	if err != nil {
		return err
	}
	return layout.ExecuteTemplate(w, name, data)
}

func timeTicks(start, end time.Time) []tick {
	const count = 4
	layout := "Jan 2"
	if end.Sub(start) < count*24*time.Hour {
		layout = "Jan 2 15:04"
	}
	ticks := make([]tick, count+1)
	for i := range ticks {
		ticks[i] = tick{start.Add(end.Sub(start) / count * time.Duration(i)).UTC().Format(layout), plotWidth * float64(i) / count}
	}
	return ticks
}
