package render

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"text/template/parse"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/trace"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

// Misindented is an action or a line of a template whose output stands at the wrong depth. YAML notices that
// only some lines later, or not at all, so it is found by moving each suspect's output and parsing the result.
type Misindented struct {
	Location Location
	IsAction bool
	// Shift is how many columns its lines must move to the right.
	Shift int
	// NeedsLineBreak is true for an action whose first line is not indented like its others.
	NeedsLineBreak bool
	// Stray is true for a line whose first character does not belong there.
	Stray bool
	// Complete is true if the move leaves the document with no other fault.
	Complete bool
}

// The bounds of the search, which parses the document once for each suspect and shift.
const (
	maxSuspects     = 6
	maxSuspectLines = 12
	maxMovedBytes   = 128 << 10
)

var (
	shifts        = []int{0, 2, -2, 4, -4, 1, -1, 6, -6, 8, -8, 10, 12, 14, 16}
	callsIndent   = lazy.Regexp(`\bn?indent\b`)
	printsBlock   = lazy.Regexp(`\b(toYaml|toYamlPretty|include|tpl|Get)\b`)
	strayInMargin = lazy.Regexp(`^[^\s#-] +\S`)
)

// move is one way to mend a document.
type move struct {
	Misindented
	lines []string
	// last is the last line that it moves, from 1.
	last int
}

// misindented finds the move that mends invalid YAML, and leaves the fewest fields out of place.
func (d *document) misindented(line int) *Misindented {
	if len(d.body.Text) > maxMovedBytes {
		return nil
	}
	var best, partial *Misindented
	var least int
	within, before := d.actionMoves(line)
	for _, m := range slices.Concat(within, d.lineMoves(line, line, true), before, d.lineMoves(line, line-maxSuspectLines, false)) {
		text := strings.Join(m.lines, "\n")
		objects, err := d.objectsOf(text)
		if err != nil {
			// The document may have a second fault further down.
			if next, _ := yamlnode.Explain(text, err); partial == nil && m.IsAction && next > max(line, m.last)+2 {
				partial = &m.Misindented
			}
			continue
		}
		score := 0
		for _, object := range objects {
			score += 2*len(object.Faults) + nulls(object.node)
		}
		m.Complete = !slices.ContainsFunc(objects, func(object *Object) bool { return len(object.Faults) > 0 })
		if best == nil || score < least {
			best, least = &m.Misindented, score
		}
		if least == 0 {
			break
		}
	}
	return cmp.Or(best, partial)
}

// Misindented finds an action that printed a field at the wrong depth: one whose output has fewer
// faults at another. faults counts them for this object, and for each changed copy of it.
func (o *Object) Misindented(path Path, faults func(*Object) int) *Misindented {
	d, f := o.document, o.nearest(path)
	if d.release.run == nil || len(d.body.Text) > maxMovedBytes {
		return nil
	}
	unchanged, err := d.objectsOf(d.body.Text)
	if err != nil || len(unchanged) != 1 {
		return nil
	}
	var best *Misindented
	least, empty := faults(unchanged[0]), nulls(o.node)
	within, _ := d.actionMoves(f.value().Line)
	for _, m := range within {
		objects, err := d.objectsOf(strings.Join(m.lines, "\n"))
		// Output that leaves its own key empty has not found a better place.
		if err != nil || len(objects) != 1 || nulls(objects[0].node) > empty {
			continue
		}
		if count := faults(objects[0]); count < least {
			best, least = &m.Misindented, count
		}
		if least == 0 {
			break
		}
	}
	return best
}

func (d *document) objectsOf(text string) ([]*Object, error) {
	changed := &document{release: d.release, template: d.template, body: &Source{Text: text}}
	top, err := changed.parse(maxMovedBytes * 16)
	if err != nil || top == nil {
		return nil, err
	}
	// The parser takes a line left of the first for the end of the document, and reads no further.
	if top.Column > 1 {
		return nil, errors.New("the document ends early")
	}
	return changed.objects(top), nil
}

func nulls(node *yaml.Node) (count int) {
	if node.Kind == yaml.ScalarNode && yamlnode.IsNull(node) {
		return 1
	}
	for _, child := range node.Content {
		count += nulls(child)
	}
	return count
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// shifted returns nil if a line would pass the margin.
func shifted(lines []string, shift int) []string {
	moved := slices.Clone(lines)
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if indentOf(line)+shift < 0 {
			return nil
		}
		moved[i] = strings.Repeat(" ", indentOf(line)+shift) + strings.TrimLeft(line, " ")
	}
	return moved
}

// block is the output of one run of an action, as it stands in a document.
type block struct {
	run *trace.Run
	// first and last are its lines, from 1, and column is the byte at which it starts in the first.
	first, last, column int
}

// actionMoves moves the output of the actions that print blocks: those that printed a line, and the nearest above it.
func (d *document) actionMoves(line int) (within, before []move) {
	lines := strings.Split(d.body.Text, "\n")
	from, _ := d.body.line(max(line-maxSuspectLines, 1))
	_, to := d.body.lineSpan(line)
	var blocks []block
	for _, run := range d.output().Runs(d.offset+from, d.offset+to) {
		action, isAction := run.Node.(*parse.ActionNode)
		text := strings.TrimSpace(run.Text)
		if !isAction || text == "" {
			continue
		}
		if pipe := action.Pipe.String(); !callsIndent().MatchString(pipe) && (!printsBlock().MatchString(pipe) || !strings.Contains(text, "\n")) {
			continue
		}
		offset := run.Offset() - d.offset
		if offset < 0 || offset >= len(d.body.Text) {
			continue
		}
		first := d.body.At(offset, offset).Line
		start, _ := d.body.line(first)
		if last := first + strings.Count(text, "\n"); first <= line && last >= line-maxSuspectLines && last <= len(lines) {
			blocks = append(blocks, block{run, first, last, offset - start})
		}
	}
	// Of a helper and its caller, the caller comes first: the helper serves other lines well.
	slices.SortStableFunc(blocks, func(a, b block) int {
		return cmp.Or(cmp.Compare(min(b.last, line), min(a.last, line)), cmp.Compare(b.first, a.first))
	})
	for _, b := range blocks[:min(len(blocks), maxSuspects)] {
		source := d.release.run.source(b.run.Template, d.template)
		moves := b.moves(lines, source.At(trace.ActionSpan(source.Text, int(b.run.Node.Position()))))
		if b.last >= line {
			within = append(within, moves...)
		} else {
			before = append(before, moves...)
		}
	}
	return within, before
}

func (b block) moves(lines []string, at Location) (moves []move) {
	margin, head := lines[b.first-1][:b.column], lines[b.first-1][b.column:]
	// depth is where the first line would stand if it were indented like the others.
	leading := b.run.Text[:len(b.run.Text)-len(strings.TrimLeft(b.run.Text, " \r\n"))]
	depth := len(leading) - strings.LastIndexByte(leading, '\n') - 1
	if strings.Contains(leading, "\n") {
		depth = b.column
	} else if _, second, found := strings.Cut(strings.TrimSpace(b.run.Text), "\n"); found {
		depth += indentOf(lines[b.first]) - indentOf(second)
	}
	needsLineBreak := depth != b.column || strings.TrimSpace(margin) != ""
	if depth < 0 || !needsLineBreak && !callsIndent().MatchString(b.run.Node.String()) {
		return nil
	}
	own := slices.Concat([]string{strings.Repeat(" ", depth) + head}, lines[b.first:b.last])
	for _, shift := range shifts {
		if moved := shifted(own, shift); moved != nil && (shift != 0 || needsLineBreak) {
			moves = append(moves, move{
				Misindented{Location: at, IsAction: true, Shift: shift, NeedsLineBreak: needsLineBreak},
				slices.Concat(lines[:b.first-1], []string{margin}, moved, lines[b.last:]), b.last + 1,
			})
		}
	}
	return moves
}

// lineMoves moves the lines that a template writes itself, from one upwards: each alone, with what is below it, and with its siblings.
func (d *document) lineMoves(from, to int, onlyOdd bool) (moves []move) {
	lines := strings.Split(d.body.Text, "\n")
	for n := min(from, len(lines)); n >= max(to, 1); n-- {
		start, end := d.body.lineSpan(n)
		hits, line := d.hits(start, end), lines[n-1]
		if len(hits) == 0 || hits[0].IsAction() || strings.HasPrefix(strings.TrimSpace(line), "#") || onlyOdd && indentOf(line)%2 == 0 {
			continue
		}
		at := d.locate(hits[0])
		if strayInMargin().MatchString(line) {
			moves = append(moves, move{Misindented{Location: at, Stray: true}, slices.Concat(lines[:n-1], []string{line[1:]}, lines[n:]), n})
			continue
		}
		until := func(depth int) int {
			last := n
			for last < len(lines) && (strings.TrimSpace(lines[last]) == "" || indentOf(lines[last]) >= depth) {
				last++
			}
			return last
		}
		for _, last := range slices.Compact([]int{until(indentOf(line) + 1), until(indentOf(line)), n}) {
			for _, shift := range shifts[1:7] {
				if moved := shifted(lines[n-1:last], shift); moved != nil {
					moves = append(moves, move{Misindented{Location: at, Shift: shift}, slices.Concat(lines[:n-1], moved, lines[last:]), last})
				}
			}
		}
	}
	return moves
}
