package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// replace writes a node anew. It keeps the node's own anchor, and its quotes or flow style.
func (e *editor) replace(node *yaml.Node, want *tree, at place) {
	e.forget(node.Content...)
	anchor := ""
	if node.Anchor != "" {
		anchor = "&" + node.Anchor + " "
	}
	start, end := e.start(node), e.end(node)
	inline := e.flow(want)
	if want.kind == yaml.ScalarNode {
		inline = e.scalar(want, node.Style)
	} else if at.key != nil && e.skip(e.lineStart(start), blanks) == e.start(at.key) {
		inline = e.spread(want, e.margin(start))
	}
	head, below := e.valueFor(node, want)
	wasBlock := isBlockScalar(node) || (len(node.Content) > 0 && !isFlow(node))
	staysInline := at.key == nil || at.inFlow || (isFlow(node) && len(node.Content) > 0) || (below == nil && !wasBlock)
	switch {
	case staysInline && isAbsent(node) && at.key != nil:
		colon := e.colon(at.key)
		e.splice(colon, colon, " "+inline)
	case staysInline:
		if start > 0 && e.is(start-1, ":-") && !e.json {
			anchor = " " + anchor
		}
		if _, isText := want.scalar().(string); isText && node.Tag == "!!str" && node.Value != "" && !wasBlock {
			start, anchor = e.content(node), "" // its tag stays true
		}
		e.splice(start, end, anchor+inline)
	default:
		e.replaceBelowKey(node, at.key, strings.TrimSuffix(" "+anchor, " ")+head, below)
	}
}

// replaceBelowKey puts head after a key's colon and lines below it. A comment on the key's line stays there.
func (e *editor) replaceBelowKey(node, key *yaml.Node, head string, below []string) {
	colon := e.colon(key)
	e.splice(colon, colon, head)
	end := colon
	if !isAbsent(node) {
		end = e.end(node)
		start := e.start(node)
		if isBlockScalar(node) {
			// Its header's line may have a comment too.
			header := e.until(e.content(node), spaces)
			e.splice(e.skipBack(start, spaces), header, "")
			e.splice(e.lineEnd(header), end, "")
		} else {
			e.splice(max(colon, e.skipBack(start, spaces)), end, "")
		}
	}
	e.splice(e.lineEnd(end), e.lineEnd(end), e.below(e.keyMargin(key), below))
}

// colon is the offset after a key's colon, which it adds to a key that has none, as in {key}.
func (e *editor) colon(key *yaml.Node) int {
	at, found := e.afterColon(key)
	if !found {
		e.splice(at, at, ":")
	}
	return at
}

// valueFor is style.value, except that an alias of a mapping becomes a merge key with what differs.
func (e *editor) valueFor(node *yaml.Node, want *tree) (head string, below []string) {
	if node.Kind != yaml.AliasNode || e.gone[node.Alias] || want.kind != yaml.MappingNode {
		return e.value(want)
	}
	base := e.after.resolve(node)
	own := want.only(func(name string) bool { return !equal(base.fields[name], want.fields[name]) })
	if len(own.names) == len(want.names) || slices.ContainsFunc(base.names, func(name string) bool { return want.fields[name] == nil }) {
		return e.value(want)
	}
	return "", indented(e.step, append([]string{"<<: *" + node.Value}, e.block(own)...))
}

// forget notes that the anchors in these nodes are no more.
func (e *editor) forget(nodes ...*yaml.Node) {
	for _, node := range nodes {
		if node.Anchor != "" {
			e.gone[node] = true
		}
		e.forget(node.Content...)
	}
}

// keyMargin is the indentation of a key's siblings, which for "? key" is that of the question mark.
func (e *editor) keyMargin(key *yaml.Node) string {
	width, start := key.Column-1, e.start(key)
	if mark := e.skipBack(start, " ") - 1; mark >= 0 && e.is(mark, "?") {
		width = max(0, width-(start-mark))
	}
	return strings.Repeat(" ", width)
}

// lines joins the entries of a mapping for insertion at a key's own position.
func (e *editor) lines(key *yaml.Node, fields *tree) string {
	lines := e.block(fields)
	return lines[0] + e.below(e.keyMargin(key), lines[1:])
}

func (e *editor) replaceEntry(mapping *yaml.Node, old entry, fields *tree) {
	e.forget(old.value)
	start, end := e.start(old.key), e.entryEnd(old)
	switch {
	case isFlow(mapping):
		e.splice(start, end, e.members(fields))
	case !fields.isEmpty():
		e.splice(start, end, e.lines(old.key, fields))
	case old.key == mapping.Content[0] || e.is(e.skip(end, blanks), "#"):
		e.splice(start, e.skip(end, spaces), "")
	default:
		e.splice(e.lineStart(start), min(len(e.text), e.lineEnd(end)+len(e.newline)), "")
	}
}

// members spells a flow mapping without its braces.
func (e *editor) members(fields *tree) string {
	text := e.flow(fields)
	return text[1 : len(text)-1]
}

// addToBlock puts entries after a block mapping's last one and the comments that are indented under it.
func (e *editor) addToBlock(last entry, fields *tree) {
	margin := e.keyMargin(last.key)
	if e.endsInSpace(last.value) {
		at := e.start(last.key)
		e.splice(at, at, e.lines(last.key, fields)+e.newline+margin)
		return
	}
	at := e.lineEnd(e.entryEnd(last))
	for next := e.skip(at, spaces); e.is(next, "#") && len(e.margin(next)) > len(margin); next = e.skip(at, spaces) {
		at = e.lineEnd(next)
	}
	e.splice(at, at, e.below(margin, e.block(fields)))
}

// endsInSpace reports whether a node ends with a block scalar that a line after it would alter.
func (e *editor) endsInSpace(node *yaml.Node) bool {
	for len(node.Content) > 0 && !isFlow(node) {
		node = node.Content[len(node.Content)-1]
	}
	if !isBlockScalar(node) {
		return false
	}
	header := e.text[e.content(node):e.until(e.content(node), spaces)]
	tail := node.Value[len(strings.TrimRight(node.Value, spaces)):]
	return strings.Contains(header, "+") || (tail != "\n" && (tail != "" || !strings.Contains(header, "-")))
}

// addToFlow puts entries before a mapping's closing brace, on lines of their own if the last entry has one.
func (e *editor) addToFlow(node *yaml.Node, fields *tree) {
	end := e.lastEnd(node)
	inline := e.members(fields)
	if len(node.Content) == 0 {
		if start := e.start(node); e.json && e.margin(start) != "" {
			e.splice(start, e.end(node), e.spread(fields, e.margin(start)))
		} else {
			e.splice(end, end, inline)
		}
		return
	}
	if isAbsent(node.Content[len(node.Content)-1]) {
		end = e.skip(end, blanks) // "key:," would be read as one word
	}
	lastKey := e.start(node.Content[len(node.Content)-2])
	trailingComma := e.is(e.token(end), ",")
	lineEnd := e.lineEnd(end)
	if e.skip(e.lineStart(lastKey), blanks) != lastKey || e.end(node) <= lineEnd || (trailingComma && e.token(end) > lineEnd) {
		e.splice(end, end, ", "+inline)
		return
	}
	margin := e.margin(lastKey)
	var members []string
	for _, name := range fields.names {
		members = append(members, e.newline+margin+e.quote(name, 0)+": "+e.spread(fields.fields[name], margin))
	}
	if trailingComma {
		members = append(members, "")
	} else {
		e.splice(end, end, ",")
	}
	e.splice(lineEnd, lineEnd, strings.Join(members, ","))
}
