package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// copyPlugins copies the entries of `generators` or `transformers`. Only those that are built into kustomize are taken.
func (p *planner) copyPlugins(field string, entries []string) (copies []string) {
	for i, entry := range entries {
		if pathOrText(entry).Path != "" {
			copies = append(copies, p.copyPluginFile(entry, 0)...)
			continue
		}
		place := p.written(field, strconv.Itoa(i)).Place
		place.InString, place.ReadOnly = true, true
		copies = append(copies, p.copyConfigurations(p.repo.Parse(&render.Source{Path: p.name(), Text: entry}), place)...)
	}
	return copies
}

func (p *planner) copyPluginFile(entry string, depth int) (copies []string) {
	name, ok := p.local(entry)
	if !ok {
		return nil
	}
	list := File(name)
	if list == "" {
		p.own = append(p.own, name)
		return p.copyConfigurations(p.repo.File(name), render.ValuesLayer{File: name})
	}
	// A folder may list configurations. One that changed them could write any path into them.
	p.own, p.reads = append(p.own, list), append(p.reads, list)
	var fields map[string]any
	var listed struct{ Resources []string }
	if documents := p.repo.File(list).Documents; len(documents) > 0 {
		p.fail(cmp.Or(documents[0].Decode(&fields), documents[0].Decode(&listed)))
	}
	delete(fields, "apiVersion")
	delete(fields, "kind")
	if len(fields) != 1 || len(listed.Resources) == 0 || depth > 0 {
		p.fail(unsupportedf("%s does more than list the files of generators or transformers, which is not supported", list))
		return nil
	}
	for _, resource := range listed.Resources {
		copies = append(copies, p.copyPluginFile(entry+"/"+resource, depth+1)...)
	}
	return copies
}

func (p *planner) copyConfigurations(file declared.File, place render.ValuesLayer) (copies []string) {
	if file.Err != nil {
		p.fail(unreadable(file.Path, file.Err))
	}
	for _, document := range file.Documents {
		if document.Top == nil {
			continue
		}
		if !place.InString {
			place.Document = document.Index
		}
		if err := CheckSize(document); err != nil {
			p.fail(err)
			continue
		}
		fields, err := p.copyConfiguration(document, Origin{Place: place, Node: document.Top})
		if err != nil {
			p.fail(fmt.Errorf("%s: %w", file.Path, err))
		}
		var table map[string]any
		if err != nil || fields == nil || declared.Convert(fields, &table) != nil {
			continue
		}
		table["apiVersion"], table["kind"], table["metadata"] = "builtin", document.Text("kind"), render.NodeValue(document.Node("metadata"))
		data, err := json.Marshal(table)
		p.fail(err)
		copies = append(copies, p.storeWhole(file.Path, data))
	}
	return copies
}

// copyConfiguration returns the fields of a plugin's configuration with its files copied, or nil to leave it out.
func (p *planner) copyConfiguration(document declared.Document, origin Origin) (any, error) {
	kind := document.Text("kind")
	if document.Text("apiVersion") != "builtin" {
		return nil, unsupportedf("the plugin %s would have to be run", kind)
	}
	switch kind {
	case "AnnotationsTransformer", "ImageTagTransformer", "LabelTransformer", "NamespaceTransformer",
		"PrefixTransformer", "SuffixTransformer", "PrefixSuffixTransformer":
		return render.NodeValue(document.Top), nil // they read no file
	case "ReplicaCountTransformer":
		return nil, nil
	case "PatchTransformer":
		var patch types.Patch
		if err := document.Decode(&patch); err != nil {
			return nil, err
		}
		inline, _ := origin.Below("patch")
		if copied, ok := p.copyPatch(patch, inline.Place); ok {
			return copied, nil
		}
		return nil, nil
	case "ReplacementTransformer":
		var list struct {
			Replacements []types.ReplacementField `json:"replacements"`
		}
		err := document.Decode(&list)
		list.Replacements, p.copiesFields = p.copyReplacements(list.Replacements), true
		return list, err
	case "ConfigMapGenerator", "SecretGenerator":
		var args types.SecretArgs
		err := document.Decode(&args)
		args.Name = cmp.Or(args.Name, document.Text("metadata", "name"))
		args.GeneratorArgs = p.copyGenerator(kind[:len(kind)-len("Generator")], args.GeneratorArgs, origin)
		return args, err
	}
	return nil, unsupportedf("kustomize's %s is not supported", kind)
}
