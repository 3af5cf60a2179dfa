package kustomize

import (
	"bytes"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/chartfit/chartfit/render/lazy"
)

// partSize is how many names one run of kustomize gets. Its time grows with the square of the
// objects for each patch, so 500 releases with a patch each would take minutes in one run.
const partSize = 12

// stored is a file or a kustomization of the copy.
type stored struct {
	// name is the repository's name for it.
	name          string
	kustomization *types.Kustomization
	documents     []storedDocument
}

type storedDocument struct {
	data []byte
	// object is the name of the one object that it is about, or empty.
	object string
	node   *yaml.Node
}

// part is a share of a build's objects, chosen by name, in a file system of its own.
type part struct {
	*Builder
	memory filesys.FileSystem
	// names is nil if the part is the whole.
	names   map[string]bool
	written map[string]bool
}

// runInParts builds a plan. Where no object is renamed or reads another, each is built with only the patches for its name.
func (b *Builder) runInParts(top *plan) (values []map[string]any, err error) {
	var names []string
	seen := map[string]bool{}
	mentions := map[string][]string{}
	note := func(name string, node *yaml.Node) {
		if !seen[name] && name != "" {
			seen[name], names = true, append(names, name)
		}
		if top.hasReferences {
			mentions[name] = append(mentions[name], scalarsOf(node)...)
		}
	}
	top.visit(map[*plan]bool{}, func(p *plan) {
		for _, path := range append(slices.Clone(p.patchFiles), p.path) {
			for _, document := range b.stored[path].documents {
				note(document.object, document.node)
			}
		}
		for _, name := range p.generated {
			note(name, nil)
		}
	})
	if top.copiesFields || top.renames || len(names) <= partSize {
		return b.runPart(top, nil)
	}
	for own := range slices.Chunk(names, partSize) {
		// An object may refer to one that gets a hash in its name, which must then be built beside it.
		with := map[string]bool{}
		for _, name := range append(slices.Clone(own), "") {
			with[name] = true
			for _, mentioned := range mentions[name] {
				with[mentioned] = true
			}
		}
		built, err := b.runPart(top, with)
		if err != nil {
			return nil, err
		}
		values = append(values, slices.DeleteFunc(built, func(value map[string]any) bool { return !slices.Contains(own, b.writtenName(value)) })...)
	}
	return values, nil
}

func scalarsOf(node *yaml.Node) (scalars []string) {
	if node == nil {
		return nil
	}
	for _, child := range node.Content {
		scalars = append(scalars, scalarsOf(child)...)
	}
	return append(scalars, node.Value)
}

// writtenName is an object's name without the hash that a generator adds.
func (b *Builder) writtenName(value map[string]any) string {
	object := Object{Value: value}
	for mark := range marksOf(value, false) {
		if name, ok := b.generatedNames[mark]; ok {
			return name
		}
	}
	return object.Text("metadata", "name")
}

func (b *Builder) runPart(top *plan, names map[string]bool) ([]map[string]any, error) {
	p := part{b, filesys.MakeFsInMemory(), names, map[string]bool{}}
	if !p.write(top.path) {
		return nil, nil
	}
	built, err := run(p.memory, top.path)
	if err != nil {
		return nil, err
	}
	return decode(built)
}

func (p part) has(name string) bool { return p.names == nil || name == "" || p.names[name] }

// write puts a file or a kustomization into the part, unless nothing in it is about the part's objects.
func (p part) write(path string) bool {
	if done, ok := p.written[path]; ok {
		return done
	}
	var data []byte
	file, name := p.stored[path], path
	if file.kustomization != nil {
		data, name = p.narrow(*file.kustomization), path+"/"+konfig.DefaultKustomizationFileName()
	} else {
		var kept [][]byte
		for _, document := range file.documents {
			if p.has(document.object) {
				kept = append(kept, document.data)
			}
		}
		data = bytes.Join(kept, []byte("---\n"))
	}
	p.written[path] = len(data) > 0
	if len(data) > 0 {
		_ = p.memory.WriteFile(name, data) // the name is valid and new
	}
	return len(data) > 0
}

func keep[T any](list []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !wanted(item) })
}

// narrow encodes a kustomization with only what is about the part's objects. It is empty if it has no effect on them.
func (p part) narrow(k types.Kustomization) []byte {
	include := func(reference string) bool { return p.write(reference[len(".."):]) }
	patch := func(patch types.Patch) bool { return p.write(patch.Path) }
	k.Resources, k.Components, k.Patches = keep(k.Resources, include), keep(k.Components, include), keep(k.Patches, patch)
	k.PatchesJson6902 = keep(k.PatchesJson6902, patch)                                                                                  //nolint:staticcheck // repositories still use it
	k.PatchesStrategicMerge = keep(k.PatchesStrategicMerge, func(path types.PatchStrategicMerge) bool { return p.write(string(path)) }) //nolint:staticcheck // as above
	k.ConfigMapGenerator = keep(k.ConfigMapGenerator, func(args types.ConfigMapArgs) bool { return p.has(args.Name) })
	k.SecretGenerator = keep(k.SecretGenerator, func(args types.SecretArgs) bool { return p.has(args.Name) })
	holds := len(k.Resources) + len(k.Components) + len(k.ConfigMapGenerator) + len(k.SecretGenerator) + len(k.Generators) +
		len(k.Configurations) + len(k.Crds) + len(k.Patches) + len(k.PatchesStrategicMerge) //nolint:staticcheck // as above
	if holds == 0 && k.Kind != types.ComponentKind {
		return nil
	}
	data, _ := json.Marshal(k) // it was decoded from JSON
	p.writeMentioned(data)
	return data
}

var mentionedCopy = lazy.Regexp(`["=](/copy\d+)"`)

// writeMentioned writes the files that a kustomization or a plugin's configuration takes whole.
func (p part) writeMentioned(data []byte) {
	for _, match := range mentionedCopy().FindAllSubmatch(data, -1) {
		path := string(match[1])
		if _, done := p.written[path]; done || p.stored[path].documents == nil {
			continue
		}
		if !p.write(path) {
			_ = p.memory.WriteFile(path, nil) // the name is valid and new
		}
		p.writeMentioned(p.stored[path].documents[0].data)
	}
}
