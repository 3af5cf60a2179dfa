package trace

import (
	"reflect"
	"slices"
	"strings"
	"text/template/parse"
)

// Run is a printing action, or a range over a map, with what it printed.
type Run struct {
	Template *Template
	Node     parse.Node
	Value    any
	Text     string

	output Output
	piece  *piece
	within *stream
	caller *Run
}

// Runs lists those whose output lies in the bytes [start, end].
func (o Output) Runs(start, end int) []*Run {
	return o.runs(nil, o.stream, o.stream.touching(start, end), nil, func(e *event) bool {
		return e.site.kind == printSite || e.site.kind == rangeSite && reflect.ValueOf(e.value).Kind() == reflect.Map
	})
}

// Guard returns the first if or with between start and end whose body would have printed the key, or nil.
func (o Output) Guard(start, end int, key string) *Hit {
	for _, run := range o.runs(nil, o.stream, o.stream.touching(start, end), nil, func(e *event) bool { return e.site.guards == key }) {
		if at := run.Offset(); at >= start && at <= end {
			return run.Hit()
		}
	}
	return nil
}

func (o Output) runs(found []*Run, s *stream, pieces []piece, caller *Run, wanted func(*event) bool) []*Run {
	r := o.recorder
	for i := range pieces {
		p := &pieces[i]
		e := &r.events[p.event]
		includes := e.site.kind == printSite && e.first < p.event
		if !includes && !wanted(e) {
			continue
		}
		run := &Run{e.site.template, e.site.node, e.value, s.text[p.start:p.end], o, p, s, caller}
		if wanted(e) {
			found = append(found, run)
		}
		if e.site.kind == rangeSite {
			if last := slices.IndexFunc(pieces[i:], func(q piece) bool {
				return r.events[q.event].site.kind == rangeEndSite && r.events[q.event].site.scope == e.site
			}); last >= 0 {
				run.Text = s.text[p.start:pieces[i+last].start]
			}
		} else if includes {
			inner := r.inner(p)
			found = o.runs(found, inner, inner.pieces, run, wanted)
		}
	}
	return found
}

// Hit gives access to the run's inputs.
func (r *Run) Hit() *Hit {
	if r == nil {
		return nil
	}
	return r.output.recorder.hit(r.piece.event, r.caller.Hit())
}

// Offset is where in the file's output the run's text starts.
func (r *Run) Offset() int {
	offset := r.piece.start
	if text := strings.TrimLeft(r.Text, " \t\r\n"); text != "" {
		offset += len(r.Text) - len(text)
	}
	for run := r; run.caller != nil; run = run.caller {
		from := run.within.text
		start, _, ok := sameBytesIn(from, offset, min(offset+1, len(from)), run.caller.Text)
		// An action that printed nothing is found by the text before it on its line.
		if before := len(strings.TrimRight(from[:offset], " \t")); strings.TrimSpace(r.Text) == "" && before > 0 && from[before-1] != '\n' {
			_, start, ok = sameBytesIn(from, before-1, before, run.caller.Text)
		}
		if !ok {
			return run.caller.Offset()
		}
		offset = run.caller.piece.start + start
	}
	return offset
}
