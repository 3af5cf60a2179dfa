package rules

import (
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

// Severity says how sure and how bad a finding is.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // it will not render, be admitted, or work
	Warning Severity = "warning" // very likely a mistake
	Note    Severity = "note"
)

// Finding is one fault, at the place to edit.
type Finding struct {
	Rule     string
	Severity Severity
	// Message is one line that names the cause. Help says what to do.
	Message, Help string
	// Object and Container are empty for a fault of the chart as a whole.
	Object    render.ObjectID
	Container string
	// Field is the rendered field at fault, if there is one.
	Field render.Path
	render.Origin
	Related []render.Location
	// Detail holds lines to show as they are, such as rendered YAML.
	Detail []string
	// Fixes are the ways to mend it.
	Fixes []Fix
}

// Fix is one way to mend a finding.
type Fix struct {
	Description string
	// Snippet shows the mended text.
	Snippet string
	Edits   []patch.Edit
	// Automatic is true where this is the one right answer, so that --fix may apply it.
	Automatic bool
}
