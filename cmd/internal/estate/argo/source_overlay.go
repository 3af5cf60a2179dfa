package argo

import (
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
)

// kustomizeOptions are the fields of a source's `kustomize` that can change the Applications in its folder.
type kustomizeOptions struct {
	Namespace  string        `json:"namespace"`
	NamePrefix string        `json:"namePrefix"`
	NameSuffix string        `json:"nameSuffix"`
	Components []string      `json:"components"`
	Patches    []types.Patch `json:"patches"`

	IgnoreMissingComponents bool `json:"ignoreMissingComponents"`
}

func (k *kustomizeOptions) changes() bool {
	return k != nil && (k.NamePrefix+k.NameSuffix != "" || len(k.Components)+len(k.Patches) > 0)
}

// overlaidReleases are those of the Applications in the source's folder, as its `kustomize` changes them.
// Without such changes there are none, since the folder is read where it stands.
func (s *sourceReader) overlaidReleases() (found []*release) {
	if s.source.Path == "" || !s.repo.Holds(s.source.RepoURL, s.source.Path) {
		return nil
	}
	folder, parent := s.repo.Path(s.source.Path), s.release
	if !s.source.Kustomize.changes() {
		s.deployedAsItIs[folder] = true
		return nil
	}
	// A root often deploys the folder that holds it.
	if kustomize.File(folder) == "" || slices.Contains(s.manifest.overlaidFolders, folder) {
		return nil
	}
	if s.parents++; s.parents > maxParents {
		return []*release{s.manifest.skipped(fmt.Sprintf("more than %d releases deploy Applications, and no more of them are read", maxParents))}
	}
	s.deployedChanged[folder] = true
	manifests, unbuilt, _ := s.build(folder, s.overlay(folder), parent.At)
	found = unbuilt
	for _, m := range manifests {
		m.parent, m.environment, m.reads = s.manifest.parent, parent.Environment, slices.Concat(m.reads, parent.Reads)
		m.overlaidFolders = append(slices.Clone(s.manifest.overlaidFolders), folder)
		if m.builtFrom = s.manifest.builtFrom; m.builtFrom == folder {
			m.builtFrom = ""
		}
		found = append(found, s.releasesOf(m)...)
	}
	for _, r := range found {
		r.distinctions = append(r.distinctions, parent.distinctions...)
	}
	return found
}

func (s *sourceReader) overlay(folder string) kustomize.Overlay {
	options := s.source.Kustomize
	overlay := kustomize.Overlay{Namespace: options.Namespace, NamePrefix: options.NamePrefix, NameSuffix: options.NameSuffix}
	for _, component := range options.Components {
		if !options.IgnoreMissingComponents || s.repo.Exists(folder+"/"+component) {
			overlay.Components = append(overlay.Components, component)
		}
	}
	for i, patch := range options.Patches {
		field := s.source.field.Child("kustomize", "patches").Index(i).Child("patch")
		overlay.Patches = append(overlay.Patches, kustomize.Patch{Patch: patch, Place: s.patchPlace(field, patch.Patch)})
	}
	return overlay
}

// patchPlace is where a patch's text stands. It is read-only if a template or another patch made that text.
func (s *sourceReader) patchPlace(field render.Path, text string) render.ValuesLayer {
	from := s.manifest.origin
	if overlay, ok := from.(kustomized); ok {
		if written, ok := overlay.object.Writer(field...); ok && written.Node != nil && written.Node.Value == text && !written.Place.InString {
			return written.Place
		}
	}
	if file, ok := from.(inFile); ok {
		return file.layer(valuesField{field: field})
	}
	at := from.locate(field)
	return readOnlyAt(at.File, at.Line)
}

// isUndeployed reports whether a release comes from a folder that is deployed only with changes.
func (f *finder) isUndeployed(r *release) bool {
	return f.deployedChanged[r.builtFrom] && !f.deployedAsItIs[r.builtFrom]
}
