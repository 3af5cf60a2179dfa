package yamledit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
	"github.com/chartfit/chartfit/render/lazy"
)

var hiddenAlias = lazy.Regexp(`\{chartfit-alias: '([^']*)'\}`)

// mergeThroughAliases hides aliases from the editor, which would write them out to keep their old value.
func mergeThroughAliases(text string, aliases []*yaml.Node, layer Layer, overlay map[string]any) (string, error) {
	var splices []Splice
	source := newSource(text)
	for _, alias := range aliases {
		splices = append(splices, Splice{source.start(alias), source.end(alias), "{chartfit-alias: '" + alias.Value + "'}"})
	}
	hidden, err := Apply(text, splices)
	if err != nil || hiddenAlias().MatchString(text) {
		return "", errUnsafe
	}
	layer.Aliased = false
	edited, err := MergeInto(hidden, layer, overlay)
	return hiddenAlias().ReplaceAllString(edited, "*$1"), err
}

// aliasesOf lists the aliases of what a path leads to, and of all that holds it.
func aliasesOf(root *yaml.Node, path []string) (aliases []*yaml.Node) {
	var holders []*yaml.Node
	for depth := range path {
		if _, node := yamlnode.Find(root, path[:depth+1]); node != nil {
			holders = append(holders, node)
		}
	}
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		if slices.Contains(holders, node.Alias) {
			aliases = append(aliases, node)
		}
		for _, child := range node.Content {
			visit(child)
		}
	}
	if root != nil {
		visit(root)
	}
	return aliases
}
