package render

import (
	"github.com/chartfit/chartfit/render/lazy"
)

// Stop is a template that keeps a release from rendering.
type Stop struct {
	// File is the template that Helm was running. The failure may lie in a helper.
	File *Source
	Failure
	Cause StopCause
}

// StopCause says what a template that stopped objects to.
type StopCause int

// The causes.
const (
	BadText      StopCause = iota // its own text: invalid YAML, a key below an unset one, an unknown helper
	BadValue                      // the type or content of a value that a function was given
	MissingValue                  // a function was given nil, or too short a list
	Refusal                       // `fail` or `required`
	Runaway                       // it passed a limit
)

// text/template tells its errors apart by their words only.
var (
	nilArgument = lazy.Regexp(`(slice|string) index out of range|invalid value; expected|value is nil|got interface \{\}$|of (untyped )?nil|of nil pointer|invalid type for comparison`)
	badArgument = lazy.Regexp(`wrong type for value|can't iterate over|error calling |can't evaluate field \w+ in type (interface \{\}|\[\]interface \{\})`)
	// badReference is a call of an unknown helper, or .Values where the dot has none.
	badReference = lazy.Regexp(`no template ".*" associated|template ".*" not defined|evaluate field Values`)
)

func (r *run) stopCause(failure Failure) StopCause {
	switch {
	case r.recorder.Overflowed() || r.recorder.RanAway():
		return Runaway
	case r.recorder.Refused() && !r.lenient || r.refusedInTpl:
		return Refusal
	case nilArgument().MatchString(failure.Message):
		return MissingValue
	case badArgument().MatchString(failure.Message) && !badReference().MatchString(failure.Message):
		return BadValue
	}
	return BadText
}

// Refuses reports whether a draft went past a `fail` or a `required` at which Helm would stop.
func (r *Release) Refuses() bool {
	return r.run != nil && r.run.recorder != nil && r.run.recorder.Refused()
}

// Stops lists the templates that failed, or printed invalid YAML.
func (r *Release) Stops() (stops []Stop) {
	for _, failure := range r.Failures {
		switch {
		case r.run == nil || r.run.recorder == nil:
		case failure.Kind == FailedYAML:
			stops = append(stops, Stop{File: r.run.sources[failure.template], Failure: failure})
		case failure.Kind == FailedExecution:
			running, _ := r.run.recorder.Stopped()
			stops = append(stops, Stop{r.run.sources[running], failure, r.run.stopCause(failure)})
		}
	}
	return stops
}
