package render

import (
	"errors"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
)

// Edited renders the release again with other contents for some of its files, by Source.Path.
func (r *Release) Edited(contents map[string][]byte) (*Release, error) {
	if r.chart == nil {
		return nil, errors.New("manifests that came rendered cannot be rendered again")
	}
	options := r.chart.options
	options.Contents = map[string][]byte{}
	maps.Copy(options.Contents, r.chart.options.Contents)
	maps.Copy(options.Contents, contents)
	options.Layers = slices.Clone(options.Layers)
	for i, layer := range options.Layers {
		if file := displayPath(layer.File); layer.Values != "" && contents[file] != nil {
			expanded, err := r.chart.expandedAfter(layer, contents[file])
			if err != nil {
				return nil, err
			}
			options.Layers[i].Values = expanded
		}
	}
	if chartutil.ValidateReleaseName(options.Release) != nil {
		options.Release = "" // it is the chart's name, which stood in for one
	}
	chart, err := Load(r.chart.path, options)
	if err != nil {
		return nil, err
	}
	switch trial := r.chart.trial; {
	case trial == nil:
		return chart.RenderWith(r.overlay), nil
	case r.drafted == nil || chart.root == nil:
		return chart.Try(*trial)
	default:
		return chart.Drafter().Draft(*trial, slices.DeleteFunc(slices.Clone(chart.root.templates), func(file *Source) bool {
			return !slices.ContainsFunc(r.drafted, func(drafted *Source) bool { return drafted.Path == file.Path })
		}))
	}
}
