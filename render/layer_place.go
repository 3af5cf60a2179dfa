package render

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

// span is the bytes [start, end) of a text.
type span struct{ start, end int }

// filePart is a layer's share of its file.
type filePart struct {
	top *yaml.Node
	// spans place the nodes that were not parsed from the file as it stands.
	spans map[*yaml.Node]span
	// padding is the item that fills a list up to the index that a parameter sets.
	padding *yaml.Node
	// firstLine and lastLine bound the layer. Both are 0 if it is not written.
	firstLine, lastLine int
	// quoted is true in a string that is not a literal block, where quotes and line ends do not stand for themselves.
	quoted bool
}

// IsPart reports whether the source is a layer that is not simply its whole file: Text is the file, and Document the layer.
func (s *Source) IsPart() bool { return s.part != nil }

// Holds reports whether a place lies in the source: in its file and, for a part, on its lines.
func (s *Source) Holds(at Location) bool {
	return at.File == s.Path && (s.part == nil || s.part.firstLine <= at.Line && at.Line <= s.part.lastLine)
}

// CanReplace reports whether text may be put in place of Text[start:end]. It may not in an archive or a
// read-only layer, over a layer's template expression or variable, or where it would break the string that holds a layer.
func (s *Source) CanReplace(start, end int, text string) bool {
	if s.Packaged || s.readOnly || s.part == nil {
		return !s.Packaged && !s.readOnly
	}
	if s.part.quoted && strings.ContainsAny(s.Text[start:end]+text, "\"'\\\r\n") {
		return false
	}
	return !slices.ContainsFunc(expression().FindAllStringIndex(s.Text, -1), func(at []int) bool { return at[0] < end && start < at[1] })
}

func (s *Source) isPadding(node *yaml.Node) bool { return s.part != nil && node == s.part.padding }

var (
	expression  = lazy.Regexp(`(?s:\{\{.*?\}\})|\$\{.*?\}`)
	action      = lazy.Regexp(`(?s)\{\{.*?\}\}`)
	onlyActions = lazy.Regexp(`(?m)^[ \t\x00]+\r?$`)
)

// MaskActions makes YAML of a template without moving a byte: an action becomes a word, or blanks on a line of its own.
func MaskActions(text string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	text = action().ReplaceAllStringFunc(text, func(found string) string {
		masked := []byte(found)
		for i, b := range masked {
			if b != '\n' && b != '\r' {
				masked[i] = 0
			}
		}
		return string(masked)
	})
	text = onlyActions().ReplaceAllStringFunc(text, strings.NewReplacer("\x00", " ").Replace)
	return strings.ReplaceAll(text, "\x00", "x")
}

// written is what a file has at a layer's path.
type written struct {
	// top is the layer's node, nil if it is absent; nearest is the last key on the way that is there.
	top     *yaml.Node
	nearest span
	// names are the nodes beside it that may spell out the layer's Key.
	names []writtenName
	// inner is the YAML in a string, and offsets are the places of its bytes in the file.
	inner   *yamlFile
	offsets []int
}

type writtenName struct {
	text string
	span
}

func (w *written) outward(start, end int) span { return span{w.offsets[start], w.offsets[end]} }

// place gives a node its bytes in the file.
func (r *layerReader) place(node *yaml.Node, at span) *yaml.Node {
	location := r.file.source.At(at.start, at.end)
	node.Line, node.Column = location.Line, location.Column
	r.source.part.spans[node] = at
	return node
}

func (r *layerReader) spanOf(node *yaml.Node) span {
	at, placed := r.source.part.spans[node]
	if !placed {
		at.start, at.end = r.file.source.nodeSpan(node)
	}
	return at
}

// locate follows the layer's path through the file.
func (r *layerReader) locate() (found written) {
	top := r.file.top(r.Document)
	if top == nil {
		found.nearest.start, found.nearest.end = r.source.lineSpan(1)
		return found
	}
	found.nearest = r.spanOf(top)
	node := found.follow(top, r.At, r.spanOf)
	if node == nil {
		return found
	}
	part := r.source.part
	part.lastLine = r.file.source.At(scalarsEnd(r.file.source, node), 0).Line
	if !r.InString {
		found.top = node
	} else if node.Kind == yaml.ScalarNode && !yamlnode.IsNull(node) {
		part.quoted = node.Style&yaml.LiteralStyle == 0
		found.inner, found.offsets = r.parse(node.Value), yamlnode.Offsets(r.file.source.Text, r.spanOf(node).start, node)
		node = found.follow(found.inner.top(0), r.Inside, func(node *yaml.Node) span { return found.outward(found.inner.source.nodeSpan(node)) })
		if node != nil {
			part.lastLine = r.file.source.At(found.offsets[scalarsEnd(found.inner.source, node)], 0).Line
		}
		found.top = r.moveOut(found, node, map[*yaml.Node]*yaml.Node{})
	}
	part.firstLine = r.file.source.At(found.nearest.start, 0).Line
	for _, name := range found.names {
		if name.text == r.Key.String() && len(r.Key) > 0 {
			line := r.file.source.At(name.start, 0).Line
			part.firstLine, part.lastLine = min(part.firstLine, line), max(part.lastLine, line)
		}
	}
	return found
}

// follow returns the node at a path or nil, and notes the places on the way.
func (w *written) follow(node *yaml.Node, path Path, spanOf func(*yaml.Node) span) *yaml.Node {
	for _, step := range path {
		_, sibling := yamlnode.Child(node, "name")
		var key *yaml.Node
		if key, node = yamlnode.Child(node, step); node == nil {
			return nil
		}
		w.nearest, w.names = spanOf(cmp.Or(key, node)), nil
		for _, name := range []*yaml.Node{key, sibling} {
			if name != nil {
				w.names = append(w.names, writtenName{name.Value, spanOf(name)})
			}
		}
	}
	return node
}

// scalarsEnd is the offset at which the last scalar in a node ends.
func scalarsEnd(source *Source, node *yaml.Node) int {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	start, _ := source.nodeSpan(node)
	if node.Kind != yaml.ScalarNode {
		return start
	}
	offsets := yamlnode.Offsets(source.Text, start, node)
	return offsets[len(offsets)-1]
}

// moveOut copies the nodes of the YAML in a string, with their places in the file.
func (r *layerReader) moveOut(found written, node *yaml.Node, copies map[*yaml.Node]*yaml.Node) *yaml.Node {
	if copied, done := copies[node]; done || node == nil {
		return copied
	}
	copied := r.place(new(*node), found.outward(found.inner.source.nodeSpan(node)))
	copies[node] = copied
	copied.Alias, copied.Content = r.moveOut(found, node.Alias, copies), slices.Clone(node.Content)
	if r.source.part.quoted {
		forgetLines(copied)
	}
	for i, child := range node.Content {
		copied.Content[i] = r.moveOut(found, child, copies)
	}
	return copied
}

// forgetLines is for a literal block whose lines are not lines of the file. Origins look inside literal blocks only.
func forgetLines(node *yaml.Node) {
	if node.Style&yaml.LiteralStyle != 0 {
		node.Style = yaml.FoldedStyle
	}
}

// wrapNode puts the layer's node under its Key, in maps and lists as the values have them.
func (r *layerReader) wrapNode(found written, values map[string]any) *yaml.Node {
	node := found.top
	for key := r.Key; len(key) > 0 && node != nil; key = key[:len(key)-1] {
		at := r.stepSpan(found, key)
		if i, ok := listIndex(values, key); ok {
			node = &yaml.Node{Kind: yaml.SequenceNode, Content: append(slices.Repeat([]*yaml.Node{r.padding(at)}, i), node)}
		} else {
			name := r.place(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key[len(key)-1]}, at)
			node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{name, node}}
		}
		r.place(node, at)
	}
	return node
}

func (r *layerReader) padding(at span) *yaml.Node {
	if r.source.part.padding == nil {
		r.source.part.padding = r.place(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, at)
	}
	return r.source.part.padding
}

// stepSpan finds the last step of a key in the parameter's name, as `tag` in `name: image.tag`.
func (r *layerReader) stepSpan(found written, key Path) span {
	for _, name := range found.names {
		if name.text != r.Key.String() {
			continue
		}
		start := strings.Index(r.source.Text[name.start:name.end], name.text)
		if start < 0 {
			return name.span
		}
		end := name.start + start + len(key.String())
		return span{end - len(key[len(key)-1]), end}
	}
	return r.spanOf(found.top)
}

// placeLike copies expanded values. Each node gets the place of its counterpart in the file, or else that of its parent.
func (r *layerReader) placeLike(node, own *yaml.Node, parent span, keepDuplicates bool) *yaml.Node {
	node = yamlnode.Resolve(node)
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	if own == nil || own.Value != node.Value || own.Style != node.Style {
		forgetLines(copied)
	}
	if r.place(copied, parent); own != nil {
		copied.Anchor = own.Anchor
		if r.place(copied, r.spanOf(own)); own.Kind == yaml.ScalarNode && r.Line == 0 {
			parent = r.spanOf(own)
		}
	}
	if node.Kind == yaml.SequenceNode {
		for i, item := range node.Content {
			if len(r.Key) > 0 && yamlnode.IsNull(item) {
				copied.Content = append(copied.Content, r.padding(parent))
			} else {
				copied.Content = append(copied.Content, r.placeLike(item, sameItemIn(own, node, i), parent, keepDuplicates))
			}
		}
	}
	for _, entry := range winningEntries(node) {
		name, value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: entry.key}, entry.value
		ownName, ownValue := yamlnode.Child(own, name.Value)
		at := parent
		if ownName != nil {
			at, name.Style = r.spanOf(ownName), ownName.Style
			for i := 0; keepDuplicates && i < len(own.Content); i += 2 {
				if duplicate := own.Content[i]; duplicate != ownName && duplicate.Value == name.Value && slices.Contains(own.Content[i:], ownName) {
					copied.Content = append(copied.Content, r.placeLike(duplicate, duplicate, at, false), r.place(&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}, at))
				}
			}
		} else {
			ownValue = nil // an item of a list, for a key that is a number
		}
		copied.Content = append(copied.Content, r.placeLike(name, ownName, at, false), r.placeLike(value, ownValue, at, keepDuplicates))
	}
	return copied
}

// sameItemIn finds the written counterpart of an expanded list's item: by its name, or by its index in a list as long.
func sameItemIn(own, list *yaml.Node, index int) *yaml.Node {
	if own == nil || own.Kind != yaml.SequenceNode {
		return nil
	}
	if len(own.Content) == len(list.Content) {
		return yamlnode.Resolve(own.Content[index])
	}
	name := yamlnode.Text(list.Content[index], "name")
	for _, item := range own.Content {
		if name != "" && yamlnode.Text(item, "name") == name {
			return yamlnode.Resolve(item)
		}
	}
	return nil
}
