package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
)

// reference is how Flux's objects name one another.
type reference struct{ Kind, Namespace, Name string }

func (r reference) String() string { return r.Kind + " " + path.Join(r.Namespace, r.Name) }

// identity is a reference in a cluster. The target is empty unless a kubeConfig leads to another cluster.
type identity struct {
	reference
	target string
}

// object is a built object, with its variables substituted.
type object struct {
	kustomize.Object
	// unsubstituted is its Value as kustomize built it.
	unsubstituted map[string]any
	variables     variables
	// parent is the Kustomization that applies it, if that is in the repository.
	parent *object
	target string
	depth  int
	err    error
}

func (o *object) name() string      { return o.Text("metadata", "name") }
func (o *object) namespace() string { return o.Text("metadata", "namespace") }
func (o *object) is(group, kind string) bool {
	return o.Text("kind") == kind && strings.HasPrefix(o.Text("apiVersion"), group+"/")
}

func (o *object) decodeSpec(target any) error {
	if err := declared.Convert(o.Value["spec"], target); err != nil {
		return declared.Faultf("in the spec of %s %s, %w", o.Text("kind"), o.name(), err)
	}
	return nil
}

// reads are the files that decide the object, with those of the Kustomizations above it.
func (o *object) reads() []string {
	if o == nil {
		return nil
	}
	return slices.Concat(o.Reads, o.variables.reads, o.parent.reads())
}

// remoteTarget names the cluster that a Kustomization or HelmRelease acts on.
func (o *object) remoteTarget() string {
	return cmp.Or(o.Text("spec", "kubeConfig", "secretRef", "name"), o.Text("spec", "kubeConfig", "configMapRef", "name"), o.target)
}
