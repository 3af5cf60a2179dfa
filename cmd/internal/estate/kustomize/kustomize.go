// Package kustomize builds kustomizations with kustomize's own library, and says which file wrote what.
//
// The library fetches URLs and runs git by itself, whatever file system it is given. So it never sees
// a path that a repository wrote: it builds a copy in memory, in which every file has a name of our own.
// Each object, patch and generator of the copy also sets a numbered mark, from which the origins are read.
package kustomize

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// Builder builds the folders of one repository, and keeps what they share.
type Builder struct {
	repo *declared.Repository
	// kinds are those of the objects that the caller wants. Leaving out the rest saves most of the time.
	kinds []string
	// Read is told of each document of each resource and patch file.
	Read func(declared.Document)

	// stored holds the copy, by its paths.
	stored         map[string]stored
	generatedNames map[int]string // by mark
	marks          [][]Origin
	folders        map[planKey]*plan
	files          map[planKey]*plan
	results        map[string]Result
	open           []string // the folders that are being planned
}

// NewBuilder returns a Builder that gives the objects of these kinds.
func NewBuilder(repo *declared.Repository, kinds ...string) *Builder {
	return &Builder{
		repo: repo, kinds: kinds, stored: map[string]stored{}, generatedNames: map[int]string{}, Read: func(declared.Document) {},
		folders: map[planKey]*plan{}, files: map[planKey]*plan{}, results: map[string]Result{},
	}
}

// Overlay is what Flux or Argo CD adds to a folder's kustomization.
type Overlay struct {
	Namespace, NamePrefix, NameSuffix string
	Components                        []string
	Patches                           []Patch
	// Resources, if any, take the place of the folder's own kustomization.
	Resources []string
}

// Patch is a patch, and the place of its text unless it is in a file of its own.
type Patch struct {
	types.Patch
	Place render.ValuesLayer
}

// Result is what a folder builds to.
type Result struct {
	Objects []Object
	// Sources are the wanted objects as the resource files have them, even if the build fails.
	Sources []Origin
	// Remote are the resources that were left out, since they would have to be fetched.
	Remote []Remote
	Err    error
	// Reads, after an Err, are all the files that were read.
	Reads []string
}

// Remote is a resource of a kustomization that lies in another repository or on a server.
type Remote struct {
	URL string
	At  render.Location
}

// Unsupported is an error about what kustomize could build, but only by fetching, running or reading too much.
type Unsupported struct{ error }

func unsupportedf(format string, args ...any) error { return Unsupported{fmt.Errorf(format, args...)} }

// Build builds a folder. One with no kustomization gives all the manifests below it, as in Flux.
// The Objects are shared between calls, so callers must not change them.
func (b *Builder) Build(folder string, overlay Overlay) Result {
	encoded, _ := json.Marshal(overlay) // it is plain data
	key := folder + string(encoded)
	result, ok := b.results[key]
	if !ok {
		result = b.build(folder, overlay)
		b.results[key] = result
	}
	return result
}

// Reads lists the files that a build of a folder would read.
func (b *Builder) Reads(folder string) (files []string) {
	b.planTop(folder, Overlay{}, false).visit(map[*plan]bool{}, func(p *plan) { files = append(files, p.reads...) })
	return files
}

func (b *Builder) build(folder string, overlay Overlay) (result Result) {
	top := b.planTop(folder, overlay, false)
	if top.copiesFields {
		top = b.planTop(folder, overlay, true)
	}
	top.visit(map[*plan]bool{}, func(p *plan) {
		result.Remote, result.Reads = append(result.Remote, p.remote...), append(result.Reads, p.reads...)
		for _, mark := range p.objects {
			result.Sources = append(result.Sources, b.marks[mark]...)
		}
	})
	if result.Err = top.err; result.Err != nil {
		return result
	}
	defer b.repo.Begin(folder)()
	if top.ownSchema {
		defer openapi.ResetOpenAPI()
	}
	built, err := b.runInParts(top)
	if err != nil {
		result.Err = b.explain(err)
		if len(result.Remote) > 0 {
			result.Err = unsupportedf("%v, perhaps since %s is not fetched", result.Err, result.Remote[0].URL)
		}
		return result
	}
	for _, value := range built {
		if kind, _ := value["kind"].(string); slices.Contains(b.kinds, kind) {
			object := b.trace(top, value)
			if top.copiesFields {
				object.Reads = result.Reads
			}
			result.Objects = append(result.Objects, object)
		}
	}
	return result
}

// run builds a folder in memory, with the options that Flux uses.
func run(memory filesys.FileSystem, folder string) (built resmap.ResMap, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize cannot read it: %v", cause)
		}
	}()
	options := &krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}
	return krusty.MakeKustomizer(options).Run(memory, folder)
}

func decode(built resmap.ResMap) (values []map[string]any, err error) {
	for _, resource := range built.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		var value map[string]any
		if err := json.Unmarshal(data, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// store adds to the copy, and returns the path there.
func (b *Builder) store(file stored) string {
	path := fmt.Sprintf("/copy%d", len(b.stored))
	b.stored[path] = file
	return path
}

func (b *Builder) storeWhole(name string, data []byte) string {
	return b.store(stored{name: name, documents: []storedDocument{{data: data}}})
}

var (
	copyName = lazy.Regexp(`(?:\.\.)?/copy\d+`)
	// kustomize tries each folder as a file first, and tells of that at every level.
	outerCauses = lazy.Regexp(`(?s)^.*(?:recursed accumulation of path '[^']*'|accumulating resources from '[^']*'): `)
)

// explain puts the repository's names into kustomize's error, and keeps its last cause.
func (b *Builder) explain(err error) error {
	text := copyName().ReplaceAllStringFunc(outerCauses().ReplaceAllString(err.Error(), ""), func(name string) string {
		return cmp.Or(b.stored[strings.TrimPrefix(name, "..")].name, name)
	})
	text, _, _ = strings.Cut(text, "\n")
	return errors.New(text)
}
