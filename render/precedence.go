package render

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// setting is the place where a values key was set: a flag, or an entry of a file.
type setting struct {
	key         Path
	flag        string
	source      *Source
	name, value *yaml.Node
}

// KeyOrigin finds where a values key was set last: Location is its value, and Template is empty.
func (r *Release) KeyOrigin(key Path) (Origin, bool) {
	found, ok := r.setting(key)
	if !ok {
		return Origin{}, false
	}
	return found.origin(Location{}, found.shown()), true
}

// shown is the node to point at: a scalar itself, but the name of a block.
func (s setting) shown() *yaml.Node {
	if s.name != nil && (s.value.Kind != yaml.ScalarNode || s.value.Value == "" && s.value.Style == 0) {
		return s.name
	}
	return s.value
}

func (s setting) origin(template Location, node *yaml.Node) Origin {
	origin := Origin{Location: template, Template: template, Key: s.key, Flag: s.flag}
	if s.source != nil {
		origin.Location, origin.Vendored = s.source.AtNode(node), s.source.Vendored
	}
	return origin
}

// setting searches the layers of values in Helm's order of precedence.
func (r *Release) setting(key Path) (setting, bool) {
	for _, key := range r.keysFeeding(key) {
		if found, ok := r.flagSetting(key, key.HasPrefix); ok {
			return found, true
		}
		for _, file := range slices.Backward(r.ValuesFiles) {
			if name, value := yamlnode.Find(file.Document(), key); value != nil && !file.isPadding(value) {
				return setting{key: key, source: file, name: name, value: value}, true
			}
		}
		for _, member := range r.Charts {
			if member.Values == nil || !key.HasPrefix(member.Scope) {
				continue
			}
			if name, value := yamlnode.Find(member.Values.Document(), key[len(member.Scope):]); value != nil {
				return setting{key: key, source: member.Values, name: name, value: value}, true
			}
		}
		if found, ok := r.flagSetting(key, func(leaf Path) bool { return leaf.HasPrefix(key) }); ok {
			return found, true
		}
	}
	return setting{key: key}, false
}

func (r *Release) flagSetting(key Path, matches func(leaf Path) bool) (setting, bool) {
	for _, flag := range slices.Backward(r.Flags) {
		if slices.ContainsFunc(flag.Keys, matches) {
			return setting{key: key, flag: flag.Name}, true
		}
	}
	return setting{}, false
}

// keysFeeding lists the keys that feed a key, strongest first: its parents' globals, itself, and what it imports.
func (r *Release) keysFeeding(key Path) (keys []Path) {
	for _, member := range r.Charts {
		if depth := len(member.Scope); key.HasPrefix(member.Scope.Child(chartutil.GlobalKey)) {
			for outer := range depth {
				keys = append(keys, key[:outer].Child(key[depth:]...))
			}
		}
	}
	keys = append(keys, key)
	for _, member := range r.Charts {
		for _, imported := range member.imports {
			if key.HasPrefix(imported.parent) {
				keys = append(keys, imported.child.Child(key[len(imported.parent):]...))
			}
		}
	}
	return keys
}
