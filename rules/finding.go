package rules

import (
	"fmt"
	"slices"
	"strings"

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
	// Related are the other places that take part, besides Origin.Template.
	Related []render.Location
	// Detail holds lines to show as they are, such as rendered YAML.
	Detail []string
	// Fixes are the ways to mend it. Check gives only those that it has rendered.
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

// help returns the finding with its Help set.
func (f Finding) help(format string, args ...any) Finding {
	f.Help = fmt.Sprintf(format, args...)
	return f
}

// as returns the finding at another severity than its rule's.
func (f Finding) as(severity Severity) Finding {
	f.Severity = severity
	return f
}

// related returns the finding with other places added. It leaves out those that it already has.
func (f Finding) related(origins ...render.Origin) Finding {
	for _, origin := range origins {
		place := origin.Location
		if place.File != "" && place != f.Location && !slices.Contains(f.Related, place) {
			f.Related = append(slices.Clip(f.Related), place)
		}
	}
	return f
}

// causedBy returns the finding with the explanation and the fixes of another, which names its cause.
func (f Finding) causedBy(cause Finding) Finding {
	f.Help, f.Fixes = cause.Message, cause.Fixes
	if !strings.HasSuffix(cause.Message, "?") {
		f.Help += "; " + cause.Help
	}
	return f.related(cause.Origin)
}

// inFile starts a finding about a place in a source, with no object.
func inFile(location render.Location, message string) Finding {
	return Finding{Message: message, Origin: render.Origin{Location: location}}
}

// movedToTemplate returns the finding at the template line that printed the field, for a right value printed wrongly.
func (f Finding) movedToTemplate() Finding {
	before := f.Origin
	if f.Template.File != "" {
		f.Location = f.Template
	}
	return f.related(before)
}
