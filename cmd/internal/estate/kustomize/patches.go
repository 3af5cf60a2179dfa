package kustomize

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// copyPatches copies the three kinds of patch, in the order in which kustomize applies them.
func (p *planner) copyPatches(from, to *types.Kustomization, added []Patch) {
	for i, entry := range from.PatchesStrategicMerge { //nolint:staticcheck // repositories still use it
		if copied, ok := p.copyPatch(pathOrText(string(entry)), p.written("patchesStrategicMerge", strconv.Itoa(i)).Place); ok {
			to.PatchesStrategicMerge = append(to.PatchesStrategicMerge, types.PatchStrategicMerge(copied.Path)) //nolint:staticcheck // as above
		}
	}
	for i, entry := range from.Patches {
		if copied, ok := p.copyPatch(entry, p.written("patches", strconv.Itoa(i), "patch").Place); ok {
			to.Patches = append(to.Patches, copied)
		}
	}
	for _, entry := range added {
		if copied, ok := p.copyPatch(entry.Patch, entry.Place); ok {
			to.Patches = append(to.Patches, copied)
		}
	}
	for i, entry := range from.PatchesJson6902 { //nolint:staticcheck // as above
		if copied, ok := p.copyPatch(entry, p.written("patchesJson6902", strconv.Itoa(i), "patch").Place); ok {
			to.PatchesJson6902 = append(to.PatchesJson6902, copied) //nolint:staticcheck // as above
		}
	}
}

func pathOrText(entry string) types.Patch {
	if strings.Contains(entry, "\n") || strings.HasPrefix(entry, "{") {
		return types.Patch{Patch: entry}
	}
	return types.Patch{Path: entry}
}

// plainName matches a selector's kind or name that is no pattern.
var plainName = lazy.Regexp(`^[\w-]+$`)

// copyPatch makes a patch set its mark too. inline is the place of its text, if it has no file.
// It fails for a patch that is only about objects that are left out.
func (p *planner) copyPatch(from types.Patch, inline render.ValuesLayer) (types.Patch, bool) {
	file, place := declared.File{}, inline
	if from.Path != "" {
		name, ok := p.local(from.Path)
		if !ok {
			return from, false
		}
		file, place = p.repo.File(name), render.ValuesLayer{File: name}
	} else {
		file = p.repo.Parse(&render.Source{Path: fmt.Sprintf("the patch at %s in %s", place.At, place.File), Text: from.Patch})
		place.InString = true
	}
	if file.Err != nil {
		p.fail(unreadable(file.Path, file.Err))
		return from, false
	}
	var copies []storedDocument
	targeted := ""
	if from.Target != nil && plainName().MatchString(from.Target.Name) {
		targeted = from.Target.Name
	}
	p.renames = p.renames || from.Options != nil
	for _, document := range file.Documents {
		if document.Top == nil {
			continue
		}
		p.Read(document)
		if target := from.Target; !p.allKinds && target != nil && plainName().MatchString(target.Kind) && !slices.Contains(p.kinds, target.Kind) {
			continue
		}
		if !place.InString {
			place.Document = document.Index
		} else if len(copies) > 0 || document.Index > 0 {
			place.ReadOnly = true // a layer is only the first document of a string
		}
		if document.Top.Kind == yaml.SequenceNode {
			if text := []byte(file.Source.Text); text[0] == '[' && !json.Valid(text) {
				p.fail(fmt.Errorf("%s starts with [, so kustomize reads it as JSON, which it is not", file.Path))
			}
			copies = append(copies, storedDocument{p.copyOperations(document, place), targeted, document.Top})
			break
		}
		for _, patch := range objectsOf(document, place) {
			patch.IsPatch = true
			if from.Target == nil && !p.allKinds && !p.wants(patch) {
				continue
			}
			mark := p.newMark(patch)
			data, err := marked(document, patch.Node, mark)
			p.fail(err)
			about := targeted
			if from.Target == nil {
				about = patch.Text("metadata", "name")
			}
			p.patches, copies = append(p.patches, mark), append(copies, storedDocument{data, about, patch.Node})
		}
	}
	if len(copies) == 0 {
		return from, false
	}
	path := p.store(stored{name: place.File, documents: copies})
	p.patchFiles = append(p.patchFiles, path)
	return types.Patch{Path: path, Target: from.Target, Options: from.Options}, true
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

// copyOperations copies a JSON patch. Each operation that writes a value is an origin.
func (p *planner) copyOperations(document declared.Document, place render.ValuesLayer) []byte {
	if err := CheckSize(document); err != nil {
		p.fail(err)
		return nil
	}
	whole := Origin{Place: place, Node: document.Top, IsPatch: true}
	// The first origin is at a key that no object has. It makes the file an input even if the patch only removes.
	origins := []Origin{{Place: render.ValuesLayer{File: place.File, Key: render.Path{"operations"}}, Node: document.Top, IsPatch: true}}
	for i := range document.Top.Content {
		step := strconv.Itoa(i)
		// The operation's path may be the name, or a map that holds it.
		p.renames = p.renames || strings.HasPrefix("/metadata/name", whole.Text(step, "path"))
		if op := whole.Text(step, "op"); op != "add" && op != "replace" {
			continue
		}
		value, _ := whole.Below(step, "value")
		for _, name := range strings.Split(whole.Text(step, "path"), "/")[1:] {
			value.Place.Key = append(value.Place.Key, unescapePointer.Replace(name))
		}
		if value.Node != nil {
			origins = append(origins, value)
		}
	}
	mark := p.newMark(origins...)
	p.patches = append(p.patches, mark)
	operations, _ := render.NodeValue(document.Top).([]any)
	data, err := json.Marshal(append(operations, map[string]any{"op": "add", "path": "/" + markName(mark), "value": "x"}))
	p.fail(err)
	return data
}
