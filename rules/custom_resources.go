package rules

import (
	"bytes"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules/internal/crd"
	"github.com/chartfit/chartfit/rules/internal/spelling"
)

// customResource is an object of a custom kind, checked against its definition.
type customResource struct {
	definition *crd.Definition
	// schema is nil where the definition lacks the object's version.
	schema *crd.Schema
	crd.Result
}

// custom returns the zero customResource for a built-in kind, and for one whose definition is not at hand.
func (p *pass) custom(object *render.Object) customResource {
	kind := kindOf(object)
	if object.Typed != nil || !strings.Contains(kind.Group, ".") || kind.Group == "apiextensions.k8s.io" {
		return customResource{}
	}
	found, done := p.customs[object]
	if done {
		return found
	}
	if found.definition = p.definitionOf(kind.GroupKind()); found.definition != nil && found.definition.Names.Kind == kind.Kind {
		if version := found.definition.Version(kind.Version); version != nil && version.Schema.Root != nil {
			found.schema = version.Schema.Root
			content, _ := object.Value(nil).(map[string]any)
			found.Result = found.schema.Check(content)
			found.Faults = found.newFaults(object)
		}
	}
	p.customs[object] = found
	return found
}

// newFaults leaves out the faults that the object has already, and the fields that may be newer than a partial definition.
func (c customResource) newFaults(object *render.Object) (faults []render.FieldFault) {
	for _, fault := range c.Faults {
		_, name := splitKey(fault.Path)
		if fault.Kind == render.UnknownField && c.definition.Partial {
			if _, isTypo := spelling.Typo(name, fault.Known); name == "status" || !isTypo && !c.schema.Names(name) {
				continue
			}
		}
		if !slices.ContainsFunc(object.Faults, func(known render.FieldFault) bool { return slices.Equal(known.Path, fault.Path) }) {
			fault.Value = textAt(object, fault.Path)
			faults = append(faults, fault)
		}
	}
	return faults
}

// definitionOf finds the definition that will be in force, whatever the case of the kind. Helm updates one
// that a template prints, but installs one from crds/ only if the cluster lacks it.
func (p *pass) definitionOf(kind schema.GroupKind) *crd.Definition {
	found, done := p.definitions[kind]
	if done {
		return found
	}
	isIt := func(d *crd.Definition) bool {
		return d.Group == kind.Group && strings.EqualFold(d.Names.Kind, kind.Kind)
	}
	search := func(text []byte) {
		// A chart's definitions can run to megabytes, so only the likely ones are parsed.
		if found == nil && definesPlural(text, kind) {
			definitions := parsedDefinitions(text)
			if i := slices.IndexFunc(definitions, isIt); i >= 0 {
				found = definitions[i]
			}
		}
	}
	for _, object := range p.Objects {
		if object.Kind == "CustomResourceDefinition" && strings.HasSuffix(object.Name, "."+kind.Group) {
			search([]byte(object.Text))
		}
	}
	if p.Cluster != nil {
		for i := range p.Cluster.Definitions {
			search(p.Cluster.Definitions[i].JSON)
		}
	}
	// An operator's definitions mention each other's kinds, so a file that spells this one out goes first.
	for _, mark := range []string{"kind: " + kind.Kind + "\n", ""} {
		for _, member := range p.Charts {
			for _, name := range slices.Sorted(maps.Keys(member.Files)) {
				if found == nil && member.Enabled && strings.HasPrefix(name, "crds/") && bytes.Contains(member.Files[name], []byte(mark)) {
					search(member.Files[name])
				}
			}
		}
	}
	if i := slices.IndexFunc(crd.Known(), isIt); found == nil && i >= 0 {
		found = crd.Known()[i]
	}
	p.definitions[kind] = found
	return found
}

// definesPlural reports whether a text holds a name such as widgets.example.com, or a short name of it, for the kind.
func definesPlural(text []byte, kind schema.GroupKind) bool {
	singular := strings.ToLower(kind.Kind)
	return bytes.Contains(text, []byte("."+kind.Group)) &&
		(bytes.Contains(text, []byte(singular[:max(len(singular)-1, 0)])) || bytes.Contains(text, []byte(kind.Kind)))
}

// definitionCache spares the many releases of one chart from parsing its definitions again.
var definitionCache = struct {
	sync.Mutex
	seed   maphash.Seed
	byHash map[uint64][]*crd.Definition
}{seed: maphash.MakeSeed()}

func parsedDefinitions(text []byte) []*crd.Definition {
	const most = 64
	cache := &definitionCache
	cache.Lock()
	defer cache.Unlock()
	hash := maphash.Bytes(cache.seed, text)
	definitions, found := cache.byHash[hash]
	if !found {
		if definitions = crd.Parse(text); cache.byHash == nil || len(cache.byHash) >= most {
			cache.byHash = map[uint64][]*crd.Definition{}
		}
		cache.byHash[hash] = definitions
	}
	return definitions
}
