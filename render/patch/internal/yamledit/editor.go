package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// editor walks a document in order, and makes each node read as the tree that is wanted there. An
// anchor comes before its aliases, so it is known by then whether an edit would leak into one.
type editor struct {
	source
	style
	splices []Splice
	// before reads the text as it was, and after as it is with the splices so far.
	before, after resolver
	// gone are the anchored nodes that a splice has removed.
	gone map[*yaml.Node]bool
}

// place is where a node stands.
type place struct {
	key    *yaml.Node // nil for a list's item or a document's top
	inFlow bool
}

func (e *editor) splice(start, end int, text string) {
	if start != end || text != "" {
		e.splices = append(e.splices, Splice{start, end, text})
	}
}

func (e *editor) document(root *yaml.Node, overlay any) {
	if overlay == nil {
		return
	}
	if root == nil || isAbsent(root) {
		at := len(e.text)
		if root != nil {
			at = e.start(root)
		}
		text := strings.Join(e.block(overlaid(nil, overlay, true)), e.newline) + e.newline
		if at != e.lineStart(at) {
			text = e.newline + text
		}
		e.splice(at, at, text)
		return
	}
	want := overlaid(e.before.resolve(root), overlay, true)
	if len(root.Content) > 0 || e.holdsComment(root) || want.isEmpty() {
		e.reconcile(root, want, place{})
		return
	}
	text, start := strings.Join(e.block(want), e.newline), e.skipBack(e.start(root), blanks)
	if start != e.lineStart(start) {
		text = e.newline + text
	}
	e.splice(start, e.end(root), text)
}

func (e *editor) reconcile(node *yaml.Node, want *tree, at place) {
	if equal(e.after.resolve(node), want) && !e.usesRemovedAnchor(node) {
		return
	}
	done := len(e.splices)
	if !e.editInPlace(node, want, at) {
		e.splices = e.splices[:done]
		e.replace(node, want, at)
	}
	if node.Anchor != "" {
		e.after[node] = want
	}
}

// usesRemovedAnchor reports whether the node uses an anchor that is gone.
func (e *editor) usesRemovedAnchor(node *yaml.Node) bool {
	return len(e.gone) > 0 && (e.gone[node.Alias] || slices.ContainsFunc(node.Content, e.usesRemovedAnchor))
}

func (e *editor) editInPlace(node *yaml.Node, want *tree, at place) bool {
	switch {
	case node.Kind != want.kind:
		return false
	case node.Kind == yaml.MappingNode:
		grows := len(node.Content) == 0 && at.key != nil && !at.inFlow && !e.holdsComment(node)
		return !grows && e.editMapping(node, want)
	case node.Kind == yaml.SequenceNode && len(node.Content) == len(want.items):
		for i, item := range node.Content {
			e.reconcile(item, want.items[i], place{inFlow: isFlow(node)})
		}
		return true
	case node.Style&yaml.LiteralStyle != 0:
		return e.editLiteral(node, want)
	}
	return false
}

func (e *editor) holdsComment(empty *yaml.Node) bool {
	return isFlow(empty) && strings.Contains(e.text[e.start(empty):e.end(empty)], "#")
}

// editLiteral rewrites the lines of a block scalar under its own header. A line that stays keeps its bytes.
func (e *editor) editLiteral(node *yaml.Node, want *tree) bool {
	text, _ := want.scalar().(string)
	was, body := strings.TrimRight(node.Value, "\n"), strings.TrimRight(text, "\n")
	fits := func(lines string) bool { return fitsLiteral(strings.Trim(lines, " \t\n")) }
	if e.quoteLines || !fits(body) || !fits(was) || node.Value[len(was):] != text[len(body):] {
		return false
	}
	header := e.lineEnd(e.content(node))
	end, margin, written := header, "", map[string][]string{}
	var breaks []string
	for line := range strings.SplitSeq(was, "\n") {
		start := end
		if strings.HasPrefix(e.text[end:], "\r\n") {
			end++
		}
		content := min(end+1, len(e.text))
		breaks, end = append(breaks, e.text[start:content]), e.lineEnd(content)
		if line != "" {
			margin = strings.TrimSuffix(e.text[content:end], line)
		}
		written[line] = append(written[line], e.text[start:end])
	}
	var lines strings.Builder
	wanted := strings.Split(body, "\n")
	for i, line := range wanted {
		if same := written[line]; len(same) > 0 {
			lines.WriteString(same[0])
			written[line] = same[1:]
		} else if line != "" && len(wanted) == len(breaks) {
			lines.WriteString(breaks[i] + margin + line)
		} else {
			lines.WriteString(e.below(margin, []string{line}))
		}
	}
	e.splice(header, end, lines.String())
	return true
}

func (e *editor) editMapping(node *yaml.Node, want *tree) bool {
	all := entries(node)
	live := e.liveEntries(all)
	have := newMapping()
	var merges []entry
	for _, entry := range all {
		switch {
		case entry.isMerge():
			merges = append(merges, entry)
		case want.fields[entry.name()] == nil:
			return false
		case live[entry.name()] == entry:
			e.reconcile(entry.value, want.fields[entry.name()], place{entry.key, isFlow(node)})
			have.set(entry.name(), want.fields[entry.name()])
			continue
		}
		e.after.add(have, entry)
	}
	leaks := slices.ContainsFunc(have.names, func(name string) bool { return want.fields[name] == nil })
	if leaks || slices.ContainsFunc(merges, func(merge entry) bool { return e.usesRemovedAnchor(merge.value) }) {
		// No key can be taken out of a merge, so what it should give is written out in its place.
		rest := want.only(func(name string) bool { return live[name].key == nil })
		if len(merges) != 1 || want.isEmpty() || (rest.isEmpty() && isFlow(node)) {
			return false
		}
		e.replaceEntry(node, merges[0], rest)
		return true
	}
	missing := want.only(func(name string) bool { return !equal(have.fields[name], want.fields[name]) })
	switch {
	case missing.isEmpty():
	case !isFlow(node):
		e.addToBlock(all[len(all)-1], missing)
	case e.hasBrackets(node):
		e.addToFlow(node, missing)
	default:
		return false
	}
	return true
}

// liveEntries are those that no later entry overrides.
func (e *editor) liveEntries(all []entry) map[string]entry {
	live := map[string]entry{}
	for _, entry := range all {
		if !entry.isMerge() {
			live[entry.name()] = entry
			continue
		}
		overriding := newMapping()
		e.before.add(overriding, entry)
		for _, name := range overriding.names {
			delete(live, name)
		}
	}
	return live
}

func (t *tree) only(keep func(name string) bool) *tree {
	part := newMapping()
	for _, name := range t.names {
		if keep(name) {
			part.set(name, t.fields[name])
		}
	}
	return part
}
