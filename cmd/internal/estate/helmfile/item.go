package helmfile

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
)

// part is a stretch of a helmfile between two lines of ---, once it is rendered.
type part struct {
	source *render.Source
	text   *output
	// isGenerated is true for the output of `helmfile build`.
	isGenerated bool
}

// item is a piece of a part's YAML. Its node is nil if it is absent.
type item struct {
	node *yaml.Node
	part *part
}

func (i item) with(node *yaml.Node) item {
	if node != nil && node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node != nil && node.ShortTag() == "!!null" {
		node = nil
	}
	return item{node, i.part}
}

func (i item) is(kind yaml.Kind) bool { return i.node != nil && i.node.Kind == kind }

// fields gives a map's entries. Its own keys win over merged ones, wherever the merge key stands.
func (i item) fields() map[string]item {
	fields := map[string]item{}
	if !i.is(yaml.MappingNode) {
		return fields
	}
	for at := 0; at+1 < len(i.node.Content); at += 2 {
		key, value := i.node.Content[at], i.with(i.node.Content[at+1])
		if key.Tag != "!!merge" {
			fields[key.Value] = value
			continue
		}
		for _, merged := range append(value.list(), value) {
			for name, field := range merged.fields() {
				if _, taken := fields[name]; !taken {
					fields[name] = field
				}
			}
		}
	}
	return fields
}

func (i item) list() (items []item) {
	if i.is(yaml.SequenceNode) {
		for _, node := range i.node.Content {
			if found := i.with(node); found.node != nil {
				items = append(items, found)
			}
		}
	}
	return items
}

func (i item) text() string {
	if !i.is(yaml.ScalarNode) {
		return ""
	}
	return i.node.Value
}

func (i item) texts() (texts []string) {
	for _, found := range i.list() {
		texts = append(texts, found.text())
	}
	return texts
}

// isEmpty reports whether helmfile takes the item for unset when it merges.
func (i item) isEmpty() bool { return i.node == nil || i.node.Value == "" && len(i.node.Content) == 0 }

// values decodes a map as helmfile does, which is by YAML 1.2.
func (i item) values() (map[string]any, error) {
	var value any
	if err := i.node.Decode(&value); err != nil {
		return nil, fmt.Errorf("%s: %s", i.place(), strings.Join(strings.Fields(err.Error()), " "))
	}
	values, ok := copyValue(value).(map[string]any)
	if !ok {
		return nil, fmt.Errorf("%s must be a file's name or a map", i.place())
	}
	return values, nil
}

// line is the line of the file that has printed the item.
func (i item) line() int { return i.part.text.sourceLine(i.node.Line) }

func (i item) place() string { return fmt.Sprintf("%s:%d", i.part.source.Path, i.line()) }

// sourceNode is a node of a file whose template actions are masked.
type sourceNode struct {
	node     *yaml.Node
	document int
	at       render.Path
}

// writtenAs finds the node of the file that has printed an item.
func (f *finder) writtenAs(i item) (found sourceNode, ok bool) {
	source := i.part.source
	byLine, indexed := f.nodes[source]
	if !indexed {
		byLine = map[int][]sourceNode{}
		var index func(w sourceNode)
		index = func(w sourceNode) {
			byLine[w.node.Line] = append(byLine[w.node.Line], w)
			for at, child := range w.node.Content {
				if w.node.Kind == yaml.SequenceNode {
					index(sourceNode{child, w.document, w.at.Index(at)})
				} else if at%2 == 1 {
					index(sourceNode{child, w.document, w.at.Child(w.node.Content[at-1].Value)})
				}
			}
		}
		for _, document := range f.repo.Parse(&render.Source{Path: source.Path, Text: render.MaskActions(source.Text)}).Documents {
			if document.Top != nil {
				index(sourceNode{node: document.Top, document: document.Index})
			}
		}
		f.nodes[source] = byLine
	}
	// An action may have changed the columns, so of several on the line the nearest is taken.
	distance := func(w sourceNode) int { return max(w.node.Column-i.node.Column, i.node.Column-w.node.Column) }
	for _, w := range byLine[i.line()] {
		if w.node.Kind == i.node.Kind && (!ok || distance(w) < distance(found)) {
			found, ok = w, true
		}
	}
	return found, ok
}

func (e *evaluation) locate(i item) render.Location {
	if i.part.isGenerated { // the output may hold secrets, and is no place to edit
		line := 1
		if at := strings.Index(e.generatedFrom.Text, "name: "+i.text()); at >= 0 && i.text() != "" {
			line += strings.Count(e.generatedFrom.Text[:at], "\n")
		}
		return lineOf(e.generatedFrom, line)
	}
	if found, ok := e.writtenAs(i); ok {
		return i.part.source.AtNode(found.node)
	}
	return lineOf(i.part.source, i.line())
}

func lineOf(source *render.Source, line int) render.Location {
	start := source.Offset(render.Location{Line: line, Column: 1})
	rest := strings.TrimLeft(source.Text[start:], " \t")
	return source.At(len(source.Text)-len(rest), len(source.Text))
}

// layer is the place of an item that holds values.
func (e *evaluation) layer(i item) render.ValuesLayer {
	if i.part.isGenerated {
		return render.ValuesLayer{File: e.generatedFrom.Path, Line: 1, ReadOnly: true}
	}
	layer := render.ValuesLayer{File: i.part.source.Path, Line: i.line(), ReadOnly: true}
	if found, ok := e.writtenAs(i); ok {
		layer.Document, layer.At, layer.ReadOnly, layer.Aliased = found.document, found.at, false, true
	}
	return layer
}
