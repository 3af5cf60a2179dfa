package flux

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

type helmReleaseSpec struct {
	ReleaseName, TargetNamespace string
	Chart                        struct{ Spec chartSpec }
	ChartRef                     reference
	Values                       map[string]any
	ValuesFrom                   []valuesReference
	PostRenderers                []struct{ Kustomize *postRenderer }
	Install, Upgrade             struct{ DisableSchemaValidation bool }
}

type valuesReference struct {
	Kind, Name, ValuesKey, TargetPath string
	Optional, Literal                 bool
}

// postRenderer has the fields of a kustomization. The last two are from before v2 of the API.
type postRenderer struct {
	Patches               []patchSpec
	Images                []json.RawMessage
	PatchesStrategicMerge []json.RawMessage
	PatchesJSON6902       []struct{ Patch, Target json.RawMessage }
}

// kustomization gives the post-renderer in the form of declared.Release.PostRender.
func (p postRenderer) kustomization() string {
	var patches []any
	for _, patch := range p.Patches {
		patches = append(patches, patch)
	}
	for _, patch := range p.PatchesStrategicMerge {
		patches = append(patches, patchSpec{Patch: string(patch)})
	}
	for _, patch := range p.PatchesJSON6902 {
		patches = append(patches, map[string]any{"patch": string(patch.Patch), "target": patch.Target})
	}
	text, _ := json.Marshal(map[string]any{"patches": patches, "images": p.Images}) // it was decoded from JSON
	return string(text)
}

func (c *cluster) release(o *object, shared map[patchID]bool) declared.Release {
	release := c.entry(o)
	release.Environment = c.environmentOf(o.remoteTarget())
	var spec helmReleaseSpec
	if err := cmp.Or(o.err, o.decodeSpec(&spec)); err != nil {
		return c.skipRelease(release, o, spec, err)
	}
	release.Name, release.Namespace = releaseName(o.name(), spec), cmp.Or(spec.TargetNamespace, o.namespace())
	release.Render.Release, release.Render.Namespace = release.Name, release.Namespace
	release.Render.SkipSchemaValidation = spec.Install.DisableSchemaValidation && spec.Upgrade.DisableSchemaValidation
	for _, renderer := range spec.PostRenderers {
		if renderer.Kustomize != nil {
			if origin, ok := o.Writer("spec", "postRenderers"); ok {
				release.Render.PostRenderAt = c.locate(origin)
			}
			release.PostRender = append(release.PostRender, renderer.Kustomize.kustomization())
		}
	}
	chart, err := c.chart(&release, o, spec)
	switch misplaced := declared.CheckValuesFields(o.Value, render.Path{"spec"}, "values", "valuesFrom"); {
	case misplaced != nil:
		err = declared.Fault(misplaced)
	case err != nil:
	case isUnknown(release.Name + release.Namespace):
		err = o.variables.needed("its name or namespace")
	case isUnknown(chart.Chart + chart.Version + chart.SourceRef.Name):
		err = o.variables.needed("its chart")
	default:
		err = valuesReader{cluster: c, release: &release, owner: o, shared: shared}.addAll(chart, spec)
	}
	release.Reads = declared.SortedSet(release.Reads)
	if err != nil {
		return c.skipRelease(release, o, spec, err)
	}
	return release
}

// skipRelease lists each place that writes the values of a release that cannot be checked, so that no edit there changes it unseen.
func (c *cluster) skipRelease(release declared.Release, o *object, spec helmReleaseSpec, err error) declared.Release {
	for _, origin := range o.Origins {
		if below, ok := origin.Below("spec", "values"); ok {
			below.Place.Values = declared.Encode(spec.Values)
			release.Render.Layers = append(release.Render.Layers, below.Place)
		}
	}
	for _, from := range spec.ValuesFrom {
		if source := c.lookup(o, reference{Kind: from.Kind, Name: from.Name}); source != nil {
			for _, origin := range source.Origins {
				release.MayRead = append(release.MayRead, origin.Place.File)
			}
		}
	}
	release.MayRead = append(release.MayRead, c.repo.Mentioned(strings.Join(spec.Chart.Spec.ValuesFiles, " "), c.repo.Path("."))...)
	return release.Skip(err)
}

// releaseName is the name that helm-controller gives Helm.
func releaseName(name string, spec helmReleaseSpec) string {
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}
	const longest, kept = 53, 40
	if name = cmp.Or(spec.ReleaseName, name); len(name) > longest && !strings.Contains(name, declared.PlaceholderText) {
		return fmt.Sprintf("%s-%x", name[:kept], sha256.Sum256([]byte(name)))[:longest]
	}
	return name
}

// unreadable tells a file that is missing, on which Flux fails, from one that may not be read.
func (c *cluster) unreadable(what, name string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w", what, err)
	}
	err = fmt.Errorf("%s, %s, does not exist", what, name)
	if c.repo.HasSubmodules() {
		return err
	}
	return declared.Fault(err)
}
