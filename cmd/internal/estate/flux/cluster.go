package flux

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
)

// The bounds of the walk through a repository's Kustomizations.
const (
	maxDepth          = 32
	maxKustomizations = 20_000
)

// cluster is what Flux applies when it starts from one folder.
type cluster struct {
	*finder
	folder, environment string
	// isCertain is true if the folder is known to be a cluster's, so that a fault in it is one that Flux meets.
	isCertain bool
	// isLoose is true if it only stands for a cluster, in a repository that has no Kustomizations.
	isLoose bool

	objects      map[identity]*object
	helmReleases []*object
	// waiting are the Kustomizations that are still to be followed.
	waiting []*object
	// source is the one that the cluster's own Kustomization reads: this repository, under whatever URL.
	source reference
	// unchecked are the entries for what could not be followed.
	unchecked []uncheckedEntry

	// reached holds the documents that it applies.
	reached map[documentID]bool
	// built holds folders from the root. read holds the files of all builds, and failedOn those of failed ones.
	built, read, failedOn map[string]bool
}

type uncheckedEntry struct {
	declared.Release
	target string
}

type kustomizationSpec struct {
	Path, TargetNamespace, NamePrefix, NameSuffix string
	SourceRef                                     reference
	Components                                    []string
	IgnoreMissingComponents                       bool
	Patches                                       []patchSpec
	PostBuild                                     postBuild
}

type patchSpec struct {
	Patch  string          `json:"patch"`
	Target *types.Selector `json:"target,omitempty"`
}

// lookup finds an object that another refers to. One that git gives no namespace gets it from outside, so it matches any.
func (c *cluster) lookup(from *object, to reference) *object {
	to.Namespace = cmp.Or(to.Namespace, from.namespace())
	return cmp.Or(c.objects[identity{to, from.target}], c.objects[identity{reference{to.Kind, "", to.Name}, from.target}])
}

func (c *cluster) follow() {
	c.objects, c.reached = map[identity]*object{}, map[documentID]bool{}
	c.built, c.read, c.failedOn = map[string]bool{}, map[string]bool{}, map[string]bool{}
	c.helmReleases, c.unchecked = nil, nil
	c.start()
	for len(c.waiting) > 0 {
		// A Kustomization waits for the variables and the source that another may bring.
		next := max(0, slices.IndexFunc(c.waiting, c.isReady))
		kustomization := c.waiting[next]
		c.waiting = slices.Delete(c.waiting, next, next+1)
		if err := c.apply(kustomization); err != nil {
			c.noteUnchecked(kustomization, err, c.filesBelow(kustomization))
		}
	}
}

// start builds the cluster's folder. If that holds its own Kustomization, it is applied through that.
func (c *cluster) start() {
	var overlay kustomize.Overlay
	folder := c.repo.Path(c.folder)
	if kustomize.File(folder) == "" && (c.isLoose || !c.isCertain) {
		// Nothing says that Flux takes the whole folder, so its other files and its folders are left alone.
		for _, file := range c.files {
			if path.Dir(file.Path) == folder && file.Err == nil {
				overlay.Resources = append(overlay.Resources, "./"+path.Base(file.Path))
			}
		}
	}
	result := c.builder.Build(folder, overlay)
	var own *object
	for _, built := range result.Objects {
		o := &object{Object: built, unsubstituted: built.Value}
		if o.is(kustomizeGroup, "Kustomization") && fromRoot(o.Text("spec", "path")) == c.folder && o.name() == bootstrapName {
			own = o
		}
	}
	if own == nil {
		c.addBuilt(nil, c.folder, result, c.outsideVariables())
		return
	}
	for _, built := range result.Objects {
		if kind := built.Text("kind"); kind == "ConfigMap" || kind == "Secret" {
			c.register(&object{Object: built})
		}
	}
	c.register(own)
	c.source = reference{own.Text("spec", "sourceRef", "kind"), cmp.Or(own.Text("spec", "sourceRef", "namespace"), own.namespace()), own.Text("spec", "sourceRef", "name")}
	c.waiting = append(c.waiting, own)
}

func (c *cluster) register(o *object) (isNew bool) {
	id := identity{reference{o.Text("kind"), o.namespace(), o.name()}, o.target}
	isNew = c.objects[id] == nil
	c.objects[id] = o
	return isNew
}

func (c *cluster) isReady(kustomization *object) bool {
	var spec kustomizationSpec
	if kustomization.decodeSpec(&spec) != nil {
		return true
	}
	for _, from := range spec.PostBuild.SubstituteFrom {
		if c.lookup(kustomization, reference{Kind: from.Kind, Name: from.Name}) == nil {
			return false
		}
	}
	return spec.SourceRef.Name == bootstrapName || c.lookup(kustomization, spec.SourceRef) != nil
}

// apply builds a Kustomization's folder and takes in its objects.
func (c *cluster) apply(kustomization *object) error {
	if c.followed++; c.followed > maxKustomizations {
		c.waiting = nil
		return fmt.Errorf("the repository leads to more than %d Kustomizations", maxKustomizations)
	}
	if kustomization.depth > maxDepth {
		c.waiting = slices.DeleteFunc(c.waiting, func(o *object) bool { return o.depth > maxDepth })
		return fmt.Errorf("Kustomizations apply one another more than %d deep", maxDepth) //nolint:staticcheck // a kind's name
	}
	var spec kustomizationSpec
	if err := cmp.Or(kustomization.err, kustomization.decodeSpec(&spec)); err != nil {
		return err
	}
	if isUnknown(spec.Path) {
		return kustomization.variables.needed("its path")
	}
	folder, err := c.pathInRepository(kustomization, spec.SourceRef, spec.Path)
	if err != nil {
		return err
	}
	variables, err := c.variablesOf(kustomization, spec.PostBuild)
	if err != nil {
		return err
	}
	overlay := kustomize.Overlay{Namespace: spec.TargetNamespace, NamePrefix: spec.NamePrefix, NameSuffix: spec.NameSuffix}
	for _, component := range spec.Components {
		if !spec.IgnoreMissingComponents || c.repo.Exists(c.repo.Path(path.Join(folder, component))) {
			overlay.Components = append(overlay.Components, component)
		}
	}
	for i, patch := range spec.Patches {
		overlay.Patches = append(overlay.Patches, kustomize.Patch{Patch: types.Patch{Patch: patch.Patch, Target: patch.Target}, Place: c.patchPlace(kustomization, i)})
	}
	c.addBuilt(kustomization, folder, c.builder.Build(c.repo.Path(folder), overlay), variables)
	return nil
}

// patchPlace finds the string in which one of a Kustomization's patches is written.
func (c *cluster) patchPlace(kustomization *object, index int) render.ValuesLayer {
	text := render.Path{"spec", "patches", strconv.Itoa(index), "patch"}.Lookup(kustomization.unsubstituted)
	for _, origin := range slices.Backward(kustomization.Origins) {
		for i := -1; ; i++ {
			step := strconv.Itoa(i)
			if i < 0 {
				step = "-" // where a JSON patch appends
			}
			written, ok := origin.Below("spec", "patches", step, "patch")
			if ok && written.Node != nil && written.Node.Value == text {
				place := written.Place
				if place.InString { // a string in a string
					place.Inside, place.ReadOnly = nil, true
				}
				return place
			}
			if i > index && (!ok || written.Node == nil) {
				break
			}
		}
	}
	place := render.ValuesLayer{ReadOnly: true}
	if len(kustomization.Origins) > 0 {
		place.File, place.Document = kustomization.Origins[0].Place.File, kustomization.Origins[0].Place.Document
	}
	return place
}

// addBuilt registers what a Kustomization applies. That is nil for a cluster's folder that none names.
func (c *cluster) addBuilt(kustomization *object, folder string, result kustomize.Result, variables variables) {
	c.built[folder] = true
	target, depth := "", 1
	if kustomization != nil {
		target, depth = kustomization.remoteTarget(), kustomization.depth+1
	}
	for _, source := range result.Sources {
		c.reached[documentOf(source)] = true
	}
	for _, file := range result.Reads {
		c.read[file], c.failedOn[file] = true, c.failedOn[file] || result.Err != nil
	}
	c.noteRemote(kustomization, result.Remote)
	if result.Err != nil {
		result.Reads = slices.Concat(result.Reads, variables.reads)
		c.noteFailure(kustomization, folder, result)
		return
	}
	for _, built := range result.Objects {
		o := &object{Object: built, unsubstituted: built.Value, parent: kustomization, target: target, depth: depth}
		variables.substitute(o)
		for _, origin := range o.Origins {
			c.reached[documentOf(origin)] = true
		}
		switch isNew := c.register(o); {
		case o.is(kustomizeGroup, "Kustomization") && isNew:
			c.waiting = append(c.waiting, o)
		case o.is(helmGroup, "HelmRelease"):
			c.helmReleases = append(c.helmReleases, o)
		case o.is(operatorGroup, "ResourceSet") && strings.Contains(fmt.Sprint(o.Value), "toolkit.fluxcd.io"):
			c.noteUnchecked(o, errors.New("the templates of a ResourceSet are not evaluated"), nil)
		}
	}
}

// environmentOf names the environment of a cluster that this one reaches through a kubeConfig.
func (c *cluster) environmentOf(target string) string {
	return strings.Trim(c.environment+"-"+strings.TrimSuffix(target, "-kubeconfig"), "-")
}

func (c *cluster) releases() (releases []declared.Release) {
	shared := sharedPatches(c.helmReleases)
	for _, o := range c.helmReleases {
		releases = append(releases, c.release(o, shared))
	}
	for _, entry := range c.unchecked {
		entry.Environment = c.environmentOf(entry.target)
		releases = append(releases, entry.Release)
	}
	for i := range releases {
		releases[i].Broken = releases[i].Broken && c.isCertain
	}
	return releases
}
