package kustomize

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// The bounds of one build. A base counts each time that it is included.
const (
	maxDepth = 64
	maxSize  = 20_000 // kustomizations, objects and patches
)

type planKey struct {
	path     string
	allKinds bool
}

// plan is the copy in memory of a kustomization or of a resource file.
type plan struct {
	path          string
	kustomization *types.Kustomization

	resources, components []*plan
	// The marks that it sets itself, in order.
	objects, generators, patches []int
	// holders gives the resources below which the object with a mark comes into being.
	holders map[int][]*plan
	// own are the files that count for each object that passes through, and reads are all of its files.
	own, reads []string
	remote     []Remote
	// patchFiles are the copies of its patches, and generated the names that its generators give.
	patchFiles, generated []string

	// These cover what is below it too.
	size int
	// copiesFields is true if one object may take fields from another, so that none can be left out.
	copiesFields bool
	// renames is true if it may change a name, and hasReferences if it tells kustomize of fields that hold names.
	renames, hasReferences bool
	// ownSchema is true if it replaces the schema that says how lists merge, which kustomize keeps for the process.
	ownSchema bool
	err       error
}

func (p *plan) visit(seen map[*plan]bool, do func(*plan)) {
	if seen[p] {
		return
	}
	seen[p] = true
	for _, below := range slices.Concat(p.resources, p.components) {
		below.visit(seen, do)
	}
	do(p)
}

func (p *plan) fail(err error) { p.err = cmp.Or(p.err, err) }

// planner makes the plan of one kustomization.
type planner struct {
	*Builder
	*plan
	folder   string
	document declared.Document // empty if the kustomization is not written
	allKinds bool
}

// File names a folder's kustomization file, or is empty.
func File(folder string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Lstat(path.Join(folder, name)); err == nil {
			return path.Join(folder, name)
		}
	}
	return ""
}

func (b *Builder) planTop(folder string, overlay Overlay, allKinds bool) *plan {
	p := &planner{Builder: b, plan: &plan{kustomization: &types.Kustomization{}}, folder: b.repo.Resolve(folder), allKinds: allKinds}
	switch _, err := b.repo.Stat(folder); {
	case err != nil:
		p.fail(unreadable(folder, err))
	case len(overlay.Resources) > 0:
		p.kustomization.Resources = overlay.Resources
	case File(p.folder) == "":
		p.kustomization.Resources = p.scan("")
	default:
		p.load()
	}
	k := p.kustomization
	k.Namespace, k.NamePrefix, k.NameSuffix = cmp.Or(overlay.Namespace, k.Namespace), cmp.Or(overlay.NamePrefix, k.NamePrefix), cmp.Or(overlay.NameSuffix, k.NameSuffix)
	k.Components = append(k.Components, overlay.Components...)
	p.copy(overlay.Patches)
	return p.plan
}

func (b *Builder) planFolder(folder string, allKinds bool) *plan {
	if at := slices.Index(b.open, folder); at >= 0 {
		return &plan{err: fmt.Errorf("the kustomizations form a cycle: %s", strings.Join(append(slices.Clone(b.open[at:]), folder), " → "))}
	}
	if len(b.open) > maxDepth {
		return &plan{err: unsupportedf("kustomizations are nested more than %d deep at %s", maxDepth, folder)}
	}
	key := planKey{folder, allKinds}
	if b.folders[key] == nil {
		p := &planner{Builder: b, plan: &plan{kustomization: &types.Kustomization{}}, folder: folder, allKinds: allKinds}
		p.load()
		p.copy(nil)
		b.folders[key] = p.plan
	}
	return b.folders[key]
}

func (p *planner) load() {
	name := File(p.folder)
	if name == "" {
		p.reads = append(p.reads, path.Join(p.folder, konfig.DefaultKustomizationFileName()))
		p.fail(fmt.Errorf("%s has no kustomization.yaml", p.folder))
		return
	}
	file := p.repo.File(p.repo.Resolve(name))
	p.own, p.reads = append(p.own, name, file.Path), append(p.reads, name, file.Path)
	if file.Err != nil {
		p.fail(unreadable(name, file.Err))
		return
	}
	if len(file.Documents) == 0 || file.Documents[0].Top == nil {
		return
	}
	p.document = file.Documents[0]
	if err := CheckSize(p.document); err != nil {
		p.fail(err)
		return
	}
	data, err := json.Marshal(render.NodeValue(p.document.Top))
	if err == nil {
		err = p.kustomization.Unmarshal(data)
	}
	if err != nil {
		p.fail(fmt.Errorf("%s: %w", name, err))
	}
	p.kustomization.FixKustomization()
}

// scan lists what Flux takes from a folder with no kustomization.
func (p *planner) scan(below string) (resources []string) {
	entries, err := os.ReadDir(path.Join(p.folder, below))
	p.fail(err)
	for _, entry := range entries {
		name := path.Join(below, entry.Name())
		switch full := path.Join(p.folder, name); {
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".git") || p.repo.Exists(path.Join(full, "Chart.yaml"))):
		case entry.IsDir() && File(full) == "":
			resources = append(resources, p.scan(name)...)
		case entry.IsDir():
			resources = append(resources, "./"+name)
		case path.Ext(name) == ".yaml" || path.Ext(name) == ".yml":
			// What is plainly no manifest is passed over, as a .sourceignore would have it.
			if file := p.repo.File(full); file.Source == nil || strings.Contains(file.Source.Text, "apiVersion") {
				resources = append(resources, "./"+name)
			}
		}
	}
	return resources
}

// copy writes the kustomization to memory. It starts from the fields that name no file, so that
// a field that a later kustomize adds cannot bring in a path.
func (p *planner) copy(added []Patch) {
	p.open = append(p.open, p.folder)
	defer func() { p.open = p.open[:len(p.open)-1] }()
	from := p.kustomization
	to := &types.Kustomization{
		TypeMeta: from.TypeMeta, MetaData: &types.ObjectMeta{Name: "copy"}, // so that it is never empty
		NamePrefix: from.NamePrefix, NameSuffix: from.NameSuffix, Namespace: from.Namespace,
		CommonLabels:      from.CommonLabels, //nolint:staticcheck // repositories still use it
		CommonAnnotations: from.CommonAnnotations, Labels: from.Labels, Images: from.Images, GeneratorOptions: from.GeneratorOptions,
		Vars: from.Vars, //nolint:staticcheck // repositories still use it
	}
	p.kustomization, p.holders = to, map[int][]*plan{}
	p.copiesFields = len(from.Replacements)+len(to.Vars) > 0 //nolint:staticcheck // as above
	p.renames = from.NamePrefix+from.NameSuffix != "" || len(from.Generators)+len(from.Transformers) > 0
	p.hasReferences = len(from.Configurations)+len(from.Crds) > 0
	if len(from.HelmCharts) > 0 {
		p.fail(unsupportedf("%s uses helmCharts, which would run Helm", p.name()))
	}
	for i, entry := range from.Resources {
		if isRemote(entry) && !p.repo.Exists(path.Join(p.folder, entry)) {
			p.remote = append(p.remote, Remote{declared.WithoutUser(entry), p.at("resources", strconv.Itoa(i))})
		} else if below := p.include(entry); below.path != "" {
			p.resources, to.Resources = append(p.resources, below), append(to.Resources, below.reference())
			below.eachObject(func(mark int) { p.holders[mark] = append(p.holders[mark], below) })
		}
	}
	p.copyGenerators(from, to)
	for _, entry := range from.Components {
		if below := p.include(entry); below.path != "" {
			p.components, to.Components = append(p.components, below), append(to.Components, below.reference())
		}
	}
	p.copyPatches(from, to, added)
	for _, name := range from.Configurations {
		to.Configurations = append(to.Configurations, p.copyWhole(name))
	}
	for _, name := range from.Crds {
		to.Crds = append(to.Crds, p.copyWhole(name))
	}
	if schema := from.OpenAPI["path"]; schema != "" {
		to.OpenAPI, p.ownSchema = map[string]string{"path": p.copyWhole(schema)}, true
	}
	to.Replacements = p.copyReplacements(from.Replacements)
	to.Generators, to.Transformers = p.copyPlugins("generators", from.Generators), p.copyPlugins("transformers", from.Transformers)

	if p.size += 1 + len(p.generators) + len(p.patches); p.size > maxSize {
		p.size = maxSize + 1
		p.fail(unsupportedf("%s includes more than %d objects, patches and kustomizations", p.name(), maxSize))
	}
	p.path = p.store(stored{name: p.folder, kustomization: to})
}

// reference is how a kustomization in memory names the plan: kustomize refuses an absolute folder.
func (p *plan) reference() string { return ".." + p.path }

// eachObject visits the marks of the objects that come into being in the plan or below it.
func (p *plan) eachObject(do func(mark int)) {
	if p.err != nil {
		return // it will not be built, and may be far too large to visit
	}
	for mark := range p.holders {
		do(mark)
	}
	for _, mark := range slices.Concat(p.objects, p.generators) {
		do(mark)
	}
	for _, component := range p.components {
		component.eachObject(do)
	}
}
