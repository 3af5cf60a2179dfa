package trace

import (
	"slices"
	"sort"
	"strings"
	"text/template/parse"
)

// Place is a span of a template's text.
type Place struct {
	Template   *Template
	Start, End int
}

func (s *site) place() Place {
	start, end := ActionSpan(s.template.text, int(s.node.Position()))
	return Place{s.template, start, end}
}

// stream is printed text, cut into the pieces that its events printed.
type stream struct {
	text   string
	pieces []piece
}

type piece struct {
	event      int
	start, end int
	inner      *stream
}

// outermost lists the outermost events of a part of the log, and what each printed.
func (r *Recorder) outermost(begin, end int) (pieces []piece, texts []string) {
	for i := end - 1; i >= begin; i = r.events[i].first - 1 {
		pieces = append(pieces, piece{event: i})
	}
	slices.Reverse(pieces)
	texts = make([]string, len(pieces))
	for i, p := range pieces {
		texts[i] = r.events[p.event].text
		if text, ok := r.events[p.event].site.node.(*parse.TextNode); ok {
			texts[i] = string(text.Text)
		}
		texts[i] = strings.ReplaceAll(texts[i], noValue, "")
	}
	return pieces, texts
}

// align finds each piece in the text. It searches because an empty define prints without reporting.
func align(text string, pieces []piece, texts []string) *stream {
	at := 0
	for i := range pieces {
		pieces[i].start, pieces[i].end = at, at
		if skip := strings.Index(text[at:], texts[i]); skip >= 0 {
			at += skip + len(texts[i])
			pieces[i].start, pieces[i].end = at-len(texts[i]), at
		}
	}
	return &stream{text, pieces}
}

// Output is the text that one template file printed.
type Output struct {
	recorder *Recorder
	stream   *stream
}

// Output pairs Helm's result for a file with its part of the log.
func (r *Recorder) Output(name, text string) Output {
	f := r.files[name]
	if f == nil {
		return Output{r, &stream{}}
	}
	if f.stream == nil {
		pieces, texts := r.outermost(f.begin, f.end)
		f.stream = align(text, pieces, texts)
	}
	return Output{r, f.stream}
}

// inner returns what the templates called by a piece's action printed.
func (r *Recorder) inner(p *piece) *stream {
	if p.inner == nil {
		pieces, texts := r.outermost(r.events[p.event].first, p.event)
		p.inner = align(strings.Join(texts, ""), pieces, texts)
	}
	return p.inner
}

// touching returns the pieces that lie in or on the edge of [start, end].
func (s *stream) touching(start, end int) []piece {
	low := sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].end >= start })
	high := sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].start > end })
	return s.pieces[low:max(low, high)]
}

// Hit is a run of template text or of an action.
type Hit struct {
	Place Place
	// Caller is the action that included the helper in which this ran, or nil.
	Caller *Hit
	// Leading is true if the bytes asked for are the first that it printed.
	Leading bool

	recorder *Recorder
	event    int
}

// IsAction tells an action from literal text.
func (h *Hit) IsAction() bool { return h.site().kind != textSite }

// Node is the text or action that ran.
func (h *Hit) Node() parse.Node { return h.site().node }

// Value is the result of the action's pipeline.
func (h *Hit) Value() any { return h.recorder.events[h.event].value }

func (h *Hit) site() *site { return h.recorder.events[h.event].site }

func (r *Recorder) hit(event int, caller *Hit) *Hit {
	return &Hit{Place: r.events[event].site.place(), Caller: caller, recorder: r, event: event}
}

// Locate returns the innermost texts and actions that printed the bytes [start, end), in order.
func (o Output) Locate(start, end int) []*Hit { return o.recorder.locate(o.stream, start, end, nil) }

func (r *Recorder) locate(s *stream, start, end int, caller *Hit) (hits []*Hit) {
	pieces := s.touching(start, end)
	for i := range pieces {
		p := &pieces[i]
		from, to := max(start, p.start), min(end, p.end)
		if from > to || strings.TrimSpace(s.text[from:to]) == "" {
			continue
		}
		e := &r.events[p.event]
		if e.site.kind == textSite {
			offset := int(e.site.node.Position()) - p.start
			hits = append(hits, &Hit{Place: Place{e.site.template, offset + from, offset + to}, Caller: caller, recorder: r, event: p.event})
			continue
		}
		hit := r.hit(p.event, caller)
		hit.Leading = strings.TrimSpace(s.text[p.start:from]) == ""
		var deeper []*Hit
		if e.first < p.event {
			inner := r.inner(p)
			if from, to, ok := sameBytesIn(s.text[p.start:p.end], from-p.start, to-p.start, inner.text); ok {
				deeper = r.locate(inner, from, to, hit)
			}
		}
		if len(deeper) == 0 {
			deeper = []*Hit{hit}
		}
		hits = append(hits, deeper...)
	}
	return hits
}

// sameBytesIn finds the bytes [start, end) of one text in another that holds the same lines, indented or
// quoted differently, as a helper's output is before and after it passes through a pipeline.
func sameBytesIn(from string, start, end int, to string) (newStart, newEnd int, ok bool) {
	start = end - len(strings.TrimLeft(from[start:end], " \t\r\n"))
	lineStart := strings.LastIndexByte(from[:start], '\n') + 1
	line, _, _ := strings.Cut(from[lineStart:], "\n")
	content := strings.TrimSpace(line)
	column := start - lineStart - strings.Index(line, content)
	width := min(end-start, len(content)-column)
	if content == "" || column < 0 || width < 0 {
		return 0, 0, false
	}
	earlier := 0
	for line := range strings.Lines(from[:lineStart]) {
		if strings.TrimSpace(line) == content {
			earlier++
		}
	}
	at := 0
	for line := range strings.Lines(to) {
		if strings.TrimSpace(line) == content {
			newStart, ok = at+strings.Index(line, content)+column, true
			if earlier--; earlier < 0 {
				break
			}
		}
		at += len(line)
	}
	if ok {
		return newStart, newStart + width, true
	}
	if bare := strings.Trim(content, `"'`); bare != "" && content == strings.TrimSpace(from) {
		if at := strings.Index(to, bare); at >= 0 {
			return at, at + len(bare), true
		}
	}
	return 0, 0, false
}
