// Package advice prints the result of recommend in each of its formats.
package advice

import (
	"io"

	"github.com/chartfit/chartfit/cmd/internal/report"
)

// releaseFormats show one release in detail, and estateFormats many in an overview.
var (
	releaseFormats = report.Formats[*Estate]{
		report.Text: writeText,
		"html":      report.Colorless(writeHTML),
		"markdown":  report.Colorless(writeMarkdown),
		"json":      report.Colorless(writeJSON),
		"values":    report.Colorless(func(w io.Writer, e *Estate) error { return writeValues(w, e.Releases[0].Report) }),
	}
	estateFormats = report.Formats[*Estate]{
		report.Text: writeEstateText,
		"html":      report.Colorless(writeEstateHTML),
		"markdown":  report.Colorless(writeEstateMarkdown),
		"json":      report.Colorless(writeEstateJSON),
		"values":    report.Colorless(writeEstateValues),
	}
)

// Names lists the formats, the default first.
func Names() []string { return estateFormats.Names() }

// Write writes the result in one of the formats that Names lists.
func Write(w io.Writer, format string, estate *Estate, color bool) error {
	if estate.Single && len(estate.Releases) == 1 {
		return releaseFormats.Write(w, format, estate, color)
	}
	return estateFormats.Write(w, format, estate, color)
}
