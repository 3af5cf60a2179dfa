package kustomize

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// maxNodes is more than fits in an object that the API server takes.
const maxNodes = 250_000

// CheckSize refuses a document whose aliases kustomize would need gigabytes to write out.
func CheckSize(document declared.Document) error {
	left := maxNodes
	var count func(node *yaml.Node)
	count = func(node *yaml.Node) {
		if left--; left < 0 {
			return
		}
		if node.Alias != nil {
			count(node.Alias)
		}
		for _, child := range node.Content {
			count(child)
		}
	}
	count(document.Top)
	if left < 0 {
		return unsupportedf("with its aliases written out, an object in %s has more than %d keys and values", document.Source.Path, maxNodes)
	}
	return nil
}

// planFile copies a resource file's objects, each with a mark.
func (b *Builder) planFile(name string, allKinds bool) *plan {
	key := planKey{name, allKinds}
	if b.files[key] != nil {
		return b.files[key]
	}
	p := &plan{}
	b.files[key] = p
	file := b.repo.File(name)
	if file.Err != nil {
		p.fail(unreadable(name, file.Err))
	}
	var copies []storedDocument
	for _, document := range file.Documents {
		b.Read(document)
		for _, object := range objectsOf(document, render.ValuesLayer{File: name, Document: document.Index}) {
			if !allKinds && !b.wants(object) {
				continue
			}
			if object.Text("metadata", "name") == "" {
				p.fail(fmt.Errorf("%s has a %s with no name", name, cmp.Or(object.Text("kind"), "document")))
			}
			mark := b.newMark(object)
			data, err := marked(document, object.Node, mark)
			p.fail(err)
			p.objects, copies = append(p.objects, mark), append(copies, storedDocument{data, object.Text("metadata", "name"), object.Node})
		}
	}
	if p.size = len(copies); p.size > 0 {
		p.path = b.store(stored{name: name, documents: copies})
	}
	return p
}

// objectsOf gives a document, or the items of a List.
func objectsOf(document declared.Document, place render.ValuesLayer) (objects []Origin) {
	if document.Top == nil || document.Top.Kind != yaml.MappingNode {
		return nil
	}
	whole := Origin{Place: place, Node: document.Top}
	items := document.Node("items")
	if items == nil || !strings.HasSuffix(document.Text("kind"), "List") {
		return []Origin{whole}
	}
	for i := range items.Content {
		if item, _ := whole.Below("items", strconv.Itoa(i)); item.Node != nil && item.Node.Kind == yaml.MappingNode {
			objects = append(objects, item)
		}
	}
	return objects
}

// Text is the scalar that the origin writes at a path, or "".
func (o Origin) Text(path ...string) string { return declared.Document{Top: o.Node}.Text(path...) }

func (b *Builder) wants(object Origin) bool { return slices.Contains(b.kinds, object.Text("kind")) }

// marked encodes a map with one more key.
func marked(document declared.Document, node *yaml.Node, mark int) ([]byte, error) {
	if err := CheckSize(document); err != nil {
		return nil, err
	}
	copied := *node
	copied.Style = 0 // kustomize would take a brace at the start for JSON
	copied.Content = append(slices.Clone(node.Content), &yaml.Node{Kind: yaml.ScalarNode, Value: markName(mark)}, &yaml.Node{Kind: yaml.ScalarNode, Value: "x"})
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := encoder.Encode(plain(&copied)); err != nil {
		return nil, fmt.Errorf("%s: %w", document.Source.Path, err)
	}
	return text.Bytes(), nil
}

// plain copies a node without comments and block scalars, which the encoder does not always give back as they were.
func plain(node *yaml.Node) *yaml.Node {
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value, Anchor: node.Anchor, Alias: node.Alias}
	if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		copied.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, plain(child))
	}
	return copied
}

// copyWhole copies a file that bears on every object.
func (p *planner) copyWhole(entry string) string {
	name, copied := p.copyFile(entry)
	p.own = append(p.own, name)
	return copied
}

func (p *planner) copyFile(entry string) (name, copied string) {
	name, ok := p.local(entry)
	if !ok {
		return p.name(), ""
	}
	data, err := p.repo.Read(name)
	if err != nil {
		p.fail(unreadable(name, err))
	}
	return name, p.storeWhole(name, data)
}

func (p *planner) copyGenerators(from, to *types.Kustomization) {
	for i, args := range from.ConfigMapGenerator {
		args.GeneratorArgs = p.copyGenerator("ConfigMap", args.GeneratorArgs, p.written("configMapGenerator", strconv.Itoa(i)))
		to.ConfigMapGenerator = append(to.ConfigMapGenerator, args)
	}
	for i, args := range from.SecretGenerator {
		args.GeneratorArgs = p.copyGenerator("Secret", args.GeneratorArgs, p.written("secretGenerator", strconv.Itoa(i)))
		to.SecretGenerator = append(to.SecretGenerator, args)
	}
}

// written is a part of the kustomization file.
func (p *planner) written(path ...string) Origin {
	return Origin{Place: render.ValuesLayer{File: p.name(), At: path}, Node: p.document.Node(path...)}
}

func (p *planner) copyGenerator(kind string, from types.GeneratorArgs, entry Origin) types.GeneratorArgs {
	to := types.GeneratorArgs{Namespace: from.Namespace, Name: from.Name, Behavior: from.Behavior, Options: &types.GeneratorOptions{}}
	to.LiteralSources = from.LiteralSources
	var origins []Origin
	if from.Behavior == "merge" { // kustomize keeps the data of the object before, but not its mark
		p.eachObject(func(mark int) {
			if before := p.marks[mark][0]; before.Text("kind") == kind && before.Text("metadata", "name") == from.Name {
				origins = append(origins, before)
			}
		})
	}
	entry.Place.Key, entry.Place.ReadOnly = render.Path{"generator"}, true
	origins = append(origins, entry)
	for _, source := range from.FileSources {
		key, file, named := strings.Cut(source, "=")
		if !named {
			key, file = path.Base(source), source
		}
		name, copied := p.copyFile(file)
		to.FileSources = append(to.FileSources, key+"="+copied)
		origins = append(origins, Origin{Place: render.ValuesLayer{File: name, Key: render.Path{"data", key}}})
	}
	for _, source := range from.EnvSources {
		name, copied := p.copyFile(source)
		to.EnvSources = append(to.EnvSources, copied)
		origins = append(origins, Origin{Place: render.ValuesLayer{File: name, Key: entry.Place.Key, ReadOnly: true}})
	}
	for i, literal := range from.LiteralSources {
		key, _, _ := strings.Cut(literal, "=")
		place := render.ValuesLayer{File: entry.Place.File, Document: entry.Place.Document, Key: render.Path{"data", key}, ReadOnly: true}
		place.At = entry.Place.At.Child("literals").Index(i)
		if _, node := (render.Path{"literals"}).Index(i).Find(entry.Node); node != nil {
			origins = append(origins, Origin{Place: place, Node: node})
		}
	}
	mark := p.newMark(origins...)
	if from.Options != nil {
		*to.Options = *from.Options
	}
	to.Options.Annotations = types.CopyMap(to.Options.Annotations)
	to.Options.Annotations[markName(mark)] = "x"
	p.generators, p.generated, p.generatedNames[mark] = append(p.generators, mark), append(p.generated, from.Name), from.Name
	return to
}

func (p *planner) copyReplacements(from []types.ReplacementField) (to []types.ReplacementField) {
	for _, replacement := range from {
		if replacement.Path != "" {
			replacement.Path = p.copyWhole(replacement.Path)
		}
		to = append(to, replacement)
	}
	return to
}
