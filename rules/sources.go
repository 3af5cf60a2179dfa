package rules

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
)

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

// templateAt finds the template that holds a location, with its chart.
func (p *pass) templateAt(location render.Location) (*render.Source, *render.Member) {
	for _, member := range p.Charts {
		for _, source := range member.Templates {
			if source.Path == location.File {
				return source, member
			}
		}
	}
	return nil, nil
}

// mayInstall reports whether a chart is switched on, or the render stopped before that was decided.
func (p *pass) mayInstall(member *render.Member) bool { return member.Enabled || !p.Charts[0].Enabled }

// valuesSource is a values file, whose keys lie at scope in the root's values.
type valuesSource struct {
	*render.Source
	scope render.Path
	// member is the chart whose defaults these are, or nil for a -f file.
	member *render.Member
}

// valuesSources lists the values files that the user can edit, each once.
func (p *pass) valuesSources() []valuesSource {
	var sources []valuesSource
	add := func(source valuesSource) {
		if !slices.ContainsFunc(sources, func(known valuesSource) bool { return known.Path == source.Path }) {
			sources = append(sources, source)
		}
	}
	for _, member := range p.Charts {
		if member.Values != nil && p.mayInstall(member) && (len(member.Scope) == 0 || !member.Values.Packaged) {
			add(valuesSource{member.Values, member.Scope, member})
		}
	}
	for _, source := range p.ValuesFiles {
		add(valuesSource{Source: source})
	}
	return sources
}

// editableAt finds the template or values file that holds a location, or returns nil.
func (p *pass) editableAt(location render.Location) *render.Source {
	for _, source := range p.valuesSources() {
		if source.Path == location.File {
			return source.Source
		}
	}
	source, _ := p.templateAt(location)
	return source
}

// lineAround gives the bytes of the line that holds an offset, without its line end.
func lineAround(text string, offset int) (start, end int) {
	start = strings.LastIndexByte(text[:offset], '\n') + 1
	length := strings.IndexAny(text[offset:], "\r\n")
	if length < 0 {
		return start, len(text)
	}
	return start, offset + length
}

// replacing is the fix that puts text in place of the bytes [start, end) of source, with the mended line as its snippet.
func replacing(source *render.Source, start, end int, text, description string) Fix {
	lineStart, _ := lineAround(source.Text, start)
	_, lineEnd := lineAround(source.Text, end)
	fix := Fix{Description: description, Snippet: source.Text[lineStart:start] + text + source.Text[end:lineEnd]}
	if !source.Packaged {
		fix.Edits = []patch.Edit{{File: source.Path, Start: start, End: end, Text: text}}
	}
	return fix
}

// certain marks a fix as the one right answer, if it has edits to make.
func certain(fix Fix) Fix {
	fix.Automatic = len(fix.Edits) > 0
	return fix
}

// quotingAt is the fix that quotes the plain scalar at a location, if that is what stands there.
func (p *pass) quotingAt(location render.Location, scalar string) []Fix {
	source := p.editableAt(location)
	if source == nil {
		return nil
	}
	start := source.Offset(location)
	rest, found := strings.CutPrefix(source.Text[start:], scalar)
	isWhole := found && (rest == "" || strings.ContainsAny(rest[:1], " \t\r\n,]}"))
	if scalar == "" || !isWhole || start == 0 || !strings.ContainsAny(source.Text[start-1:start], " \t[,:") {
		return nil
	}
	fix := replacing(source, start, start+len(scalar), strconv.Quote(scalar), "quote the value")
	// An anchored value has other uses, which may need the number.
	if lineStart, _ := lineAround(source.Text, start); strings.Contains(source.Text[lineStart:start], "&") {
		return []Fix{fix}
	}
	return []Fix{certain(fix)}
}

// entries yields the keys and values of a YAML map, and nothing for any other node.
func entries(node *yaml.Node) func(yield func(key, value *yaml.Node) bool) {
	return func(yield func(key, value *yaml.Node) bool) {
		if node == nil || node.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(node.Content) && yield(node.Content[i], node.Content[i+1]); i += 2 {
		}
	}
}

// nodeBelow finds the value that wins at a path of map keys, or returns nil.
func nodeBelow(node *yaml.Node, path render.Path) *yaml.Node {
	for _, step := range path {
		var below *yaml.Node
		for key, value := range entries(node) {
			if key.Value == step {
				below = value
			}
		}
		node = below
	}
	return node
}

func isNullNode(node *yaml.Node) bool { return node != nil && node.ShortTag() == "!!null" }

// valueBelow finds a key in merged values. A key that is set to null is present.
func valueBelow(values any, path render.Path) (value any, present bool) {
	for _, step := range path {
		switch parent := values.(type) {
		case map[string]any:
			if values, present = parent[step]; !present {
				return nil, false
			}
		case []any:
			index, err := strconv.Atoi(step)
			if err != nil || index < 0 || index >= len(parent) {
				return nil, false
			}
			values = parent[index]
		default:
			return nil, false
		}
	}
	return values, true
}

// splitKey parts a path into its parent and its last step.
func splitKey(path render.Path) (parent render.Path, name string) {
	if len(path) == 0 {
		return nil, ""
	}
	return path[:len(path)-1], path[len(path)-1]
}
