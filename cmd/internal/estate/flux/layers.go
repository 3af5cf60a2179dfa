package flux

import (
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// patchID tells one written patch from another.
type patchID struct {
	documentID
	at string
}

func patchIDOf(origin kustomize.Origin) patchID {
	return patchID{documentOf(origin), origin.Place.At.String()}
}

// sharedPatches finds the patches that a cluster applies to different HelmReleases.
func sharedPatches(releases []*object) map[patchID]bool {
	first, shared := map[patchID]documentID{}, map[patchID]bool{}
	for _, o := range releases {
		for _, origin := range o.Origins {
			id, base := patchIDOf(origin), documentOf(o.Origins[0])
			if before, seen := first[id]; !seen {
				first[id] = base
			} else if before != base {
				shared[id] = true
			}
		}
	}
	return shared
}

// valuesReader works out the layers of one release's values.
type valuesReader struct {
	*cluster
	release *declared.Release
	owner   *object
	shared  map[patchID]bool
}

func (r valuesReader) add(layers ...render.ValuesLayer) {
	r.release.Render.Layers = append(r.release.Render.Layers, layers...)
}

func (r valuesReader) addAll(chart chartSpec, spec helmReleaseSpec) error {
	if err := r.addChartFiles(chart); err != nil {
		return err
	}
	for i, from := range spec.ValuesFrom {
		if err := r.addReference(from, i, spec.Values); err != nil {
			return err
		}
	}
	r.addInline(spec.Values)
	r.repo.ReplaceEncrypted(r.release)
	if r.release.Skipped != "" {
		return errors.New(r.release.Skipped)
	}
	return nil
}

// addChartFiles adds valuesFiles, which take the place of the chart's values.yaml.
func (r valuesReader) addChartFiles(chart chartSpec) error {
	names := chart.ValuesFiles
	if chart.ValuesFile != "" {
		names = append([]string{chart.ValuesFile}, names...)
	}
	if len(names) == 0 {
		return nil
	}
	folder := "."
	if kind := chart.SourceRef.Kind; kind == "GitRepository" || kind == "Bucket" {
		folder = fromRoot(chart.Chart)
	}
	defaults := &render.ChartDefaults{IgnoreMissing: chart.IgnoreMissingValuesFiles}
	for i, name := range names {
		name = fromRoot(name)
		own, inChart := strings.CutPrefix(name, strings.TrimPrefix(folder+"/", "./"))
		if i == 0 && inChart && own == "values.yaml" || r.release.Chart.Path == "" && inChart {
			defaults.Files = append(defaults.Files, own)
			continue
		}
		if r.release.Chart.Path == "" {
			return fmt.Errorf("its values file %s is in %s, outside the chart", name, chart.SourceRef)
		}
		file := r.repo.Path(name)
		r.release.Reads = append(r.release.Reads, file)
		if _, err := r.repo.Stat(file); err == nil {
			r.add(render.ValuesLayer{File: r.repo.Resolve(file)})
		} else if !chart.IgnoreMissingValuesFiles || !errors.Is(err, fs.ErrNotExist) {
			return r.unreadable("its values file", file, err)
		}
	}
	if !slices.Equal(defaults.Files, []string{"values.yaml"}) {
		r.release.Render.Defaults = defaults
	}
	return nil
}

// addInline adds spec.values: a layer for the HelmRelease's own file, one for each patch, and one for each variable.
func (r valuesReader) addInline(values map[string]any) {
	var candidates, items []render.ValuesLayer
	for _, origin := range r.owner.Origins {
		below, ok := origin.Below("spec", "values")
		layer := below.Place
		// A patch for many releases is no place for the size of one.
		if layer.ReadOnly = layer.ReadOnly || r.shared[patchIDOf(origin)]; !ok || layer.ReadOnly && below.Node == nil {
			continue
		}
		// Any edit would break the checksum of a file that SOPS has encrypted in part.
		layer.ReadOnly = layer.ReadOnly || r.repo.File(layer.File).Encrypted()
		if !leadsIntoList(values, layer.Key) {
			candidates = append(candidates, layer)
		} else if written := render.NodeValue(below.Node); fmt.Sprint(written) == fmt.Sprint(layer.Key.Lookup(values)) && written != nil {
			items = append(items, layer)
		}
	}
	layers := r.repo.Split(values, candidates, render.ValuesLayer{File: r.release.At.File, At: render.Path{"spec", "values"}, Document: r.document(), Line: r.release.At.Line})
	// An operation that a later patch has overwritten holds no value that an edit could change.
	layers = slices.DeleteFunc(layers, func(layer render.ValuesLayer) bool {
		return len(layer.Key) > 0 && layer.Values == declared.Encode(nil)
	})
	r.add(slices.Concat(layers, items, r.variableLayers(values))...)
	r.notePlaceholders(r.owner.variables, render.Path{"spec", "values"}.Lookup(r.owner.unsubstituted), values)
	if parent := r.owner.parent; parent != nil && containsText(values, declared.PlaceholderText) && len(r.release.Placeholders) == 0 {
		for _, source := range parent.variables.sources() {
			r.release.AddPlaceholder(declared.Placeholder{Source: source})
		}
	}
}

func (r valuesReader) document() int {
	if len(r.owner.Origins) == 0 {
		return 0
	}
	return r.owner.Origins[0].Place.Document
}

func leadsIntoList(values map[string]any, key render.Path) bool {
	for i := range key {
		if reflect.ValueOf(key[:i].Lookup(values)).Kind() == reflect.Slice {
			return true
		}
	}
	return false
}

var onlyVariable = lazy.Regexp(`^\$\{(\w+)(?::?[-=][^${}]*)?\}$`)

// variableLayers leads each value that is just a variable to the line that defines it.
func (r valuesReader) variableLayers(values map[string]any) (added []render.ValuesLayer) {
	if len(r.owner.variables.known) == 0 {
		return nil
	}
	before, _ := render.Path{"spec", "values"}.Lookup(r.owner.unsubstituted).(map[string]any)
	declared.Leaves(before, func(key render.Path, written any) {
		text, _ := written.(string)
		match := onlyVariable().FindStringSubmatch(text)
		if match == nil {
			return
		}
		known, value := r.owner.variables.known[match[1]], key.Lookup(values)
		if known.place.File == "" || value == nil || fmt.Sprint(value) != known.value {
			return
		}
		layer, share := known.place, map[string]any{}
		declared.Set(share, key, value)
		layer.Key, layer.Values, layer.ReadOnly = key, declared.Encode(share), layer.ReadOnly || r.usedElsewhere[match[1]]
		added = append(added, layer)
	})
	return added
}

// notePlaceholders records the values that rest on a variable from outside git.
func (r valuesReader) notePlaceholders(v variables, before, after any) {
	declared.Scalars(before, func(key render.Path, written any) {
		text, _ := written.(string)
		for _, source := range v.sourcesIn(text) {
			placeholder := declared.Placeholder{Source: source}
			if value := fmt.Sprint(key.Lookup(after)); !strings.Contains(value, declared.PlaceholderText) {
				if value == text || strings.Contains(text, "$${") {
					continue
				}
				placeholder.Guesses = []declared.Guess{{Key: key, Value: value}}
			}
			r.release.AddPlaceholder(placeholder)
		}
	})
}
