package survey

import (
	"slices"
	"strings"
	"text/template/parse"

	"github.com/chartfit/chartfit/render/lazy"
)

// ListItem is the step of a Place's field that leads to an item of a list.
const ListItem = "-"

// Place is the field that a template's text means an action to fill. Where the indentation is wrong,
// the action's output lands elsewhere.
type Place struct {
	// Kind is that of the object, if the template spells it out.
	Kind  string
	Field []string
	// Open is the innermost field that was begun before the action. It starts with Field.
	Open []string
	// Block is true if the action stands for whole lines.
	Block bool

	offset int
}

// around gives the place of something that a helper printed at inner, when the helper is included at p.
func (p Place) around(inner *Place) *Place {
	if inner != nil {
		if inner.Kind != "" {
			p.Kind, p.Field = inner.Kind, nil
		}
		p.Field, p.Open, p.Block = slices.Concat(p.Field, inner.Field), slices.Concat(p.Field, inner.Open), inner.Block
	}
	return &p
}

// outline follows the YAML structure of a template's own text. A copy of it is a snapshot.
type outline struct {
	kind string
	// last is the innermost open key or list item on the lines before this one.
	last *level
	line string
}

type level struct {
	name   string
	indent int
	// waiting is true until something is printed for the key.
	waiting bool
	outer   *level
}

// action stands in a line for what an action printed.
const action = "\x00"

var lineStart = lazy.Regexp(`^( *)((?:- +)*)(?:["']?([\w./\x00-]+)["']? ?:(?:\s|$))?\s*`)

func (o *outline) write(text string) {
	for {
		line, rest, ends := strings.Cut(text, "\n")
		if o.line += line; !ends {
			return
		}
		o.endLine()
		text = rest
	}
}

func (o *outline) endLine() {
	line := strings.TrimRight(o.line, " \r")
	if kind, ok := strings.CutPrefix(line, "kind: "); ok && !strings.Contains(kind, action) {
		o.kind = strings.Trim(kind, ` "'`)
	}
	if strings.HasPrefix(line, "---") {
		*o = outline{}
		return
	}
	o.last, _ = o.read()
	o.line = ""
}

// read returns the levels that are open after the current line, and the text that follows its key.
func (o *outline) read() (last *level, rest string) {
	if content := strings.TrimSpace(o.line); content == "" || content[0] == '#' {
		return o.last, content
	}
	line := o.line
	if strings.TrimSpace(line) == "-" {
		line += " "
	}
	match := lineStart().FindStringSubmatch(line)
	indent, dashes, key, rest := len(match[1]), match[2], match[3], strings.TrimSpace(line[len(match[0]):])
	if last = o.last; dashes == "" && key == "" {
		return filled(last), rest
	}
	// The items of a list may stand at the indentation of its key.
	for last != nil && (last.indent > indent || last.indent == indent && (dashes == "" || last.name == ListItem)) {
		last = last.outer
	}
	if dashes != "" {
		last = &level{ListItem, indent, rest == "", filled(last)}
	}
	if key != "" {
		last = &level{key, indent + len(dashes), rest == "" || rest[0] == '|' || rest[0] == '>', filled(last)}
	}
	return last, rest
}

func filled(l *level) *level {
	if l == nil || !l.waiting {
		return l
	}
	return &level{l.name, l.indent, false, l.outer}
}

func (l *level) path() (steps []string) {
	for ; l != nil; l = l.outer {
		steps = append(steps, l.name)
	}
	slices.Reverse(steps)
	return steps
}

// place tells where an action prints, and whether it prints only a part of a scalar.
func (o *outline) place(indent int, following []parse.Node) (place Place, isPart bool) {
	if strings.HasPrefix(o.line, "---") {
		*o = outline{}
	}
	last, before := o.read()
	place = Place{Kind: o.kind, Open: last.path(), Block: indent != noIndent}
	after := restOfLine(following)
	if strings.TrimSpace(o.line) == "" && last != nil && after == "" {
		place.Block, indent = true, max(indent, 0)+len(o.line)
	}
	if place.Block {
		for last != nil && !last.waiting && (last.indent > indent || last.indent == indent && last.name != ListItem) {
			last = last.outer
		}
		if last != nil && !last.waiting && last.indent == indent {
			last = last.outer // more items of the same list
		}
		place.Field = last.path()
		return place, false
	}
	place.Field = place.Open
	return place, strings.Trim(before+after, `"'`) != ""
}

// restOfLine is the text that follows an action on its line.
func restOfLine(following []parse.Node) string {
	if len(following) == 0 {
		return ""
	}
	text, ok := following[0].(*parse.TextNode)
	if !ok {
		return ""
	}
	rest, _, _ := strings.Cut(string(text.Text), "\n")
	rest, _, _ = strings.Cut(rest, " #")
	return strings.TrimSpace(rest)
}

// printed notes that an action has printed here.
func (o *outline) printed(indent int) {
	if indent == noIndent {
		o.line += action
		return
	}
	o.endLine()
	o.last = filled(o.last)
}
