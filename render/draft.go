package render

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/chartfit/chartfit/render/internal/valuetree"
)

// Drafter renders parts of a chart quickly, for a search among many values. A draft is not what Helm
// would install: it has no subcharts' objects, no schema check and no post-renderer, and it goes on
// past `fail` and `required`. Confirm what it shows with Chart.Try.
type Drafter struct {
	chart *Chart
	// dependencyKeys decide which subcharts there are. Merging the values takes Helm longer than a few
	// templates do, so it is done once for each choice of these, and of the capabilities.
	dependencyKeys []Path
	prepared       map[string]*run
	blanks         map[*Source]*Source
}

// Drafter returns a Drafter, which is for one goroutine.
func (c *Chart) Drafter() *Drafter {
	d := &Drafter{chart: c, prepared: map[string]*run{}, blanks: map[*Source]*Source{}}
	if c.root != nil {
		d.dependencyKeys = c.root.members(c.root.chart.Name(), nil, nil)[0].DependencyKeys
	}
	return d
}

// Draft renders some templates of the root chart. The others print nothing. The release is valid until the next call.
func (d *Drafter) Draft(t Trial, files []*Source) (*Release, error) {
	c, err := d.chart.with(t)
	if err != nil {
		return nil, err
	}
	release := c.newRelease()
	release.chart, release.drafted = c, files
	if c.root == nil || len(release.Failures) > 0 {
		return release, nil
	}
	c.options.Progress(c.root.metadata.Path)
	defer c.options.Progress("")
	c.options.PostRender = nil
	base, err := d.prepare(t)
	if err != nil {
		return nil, err
	}
	for {
		r := &run{chart: c, helm: base.helm, context: maps.Clone(base.context), bundles: d.only(base.bundles, files), lenient: true}
		values := valuetree.Copy(base.values())
		for _, setting := range t.Settings {
			setting.apply(values)
		}
		r.context["Values"] = chartutil.Values(values)
		whole := c.root.needsWhole.Load()
		printed, err := r.executeTraced(whole)
		if err != nil && !whole && r.recorder.LeftOut(err) {
			c.root.needsWhole.Store(true)
			continue
		}
		release.Charts, release.Values, release.run = c.root.members(c.root.chart.Name(), nil, r.helm), values, r
		if err != nil {
			release.Failures = append(release.Failures, r.draftFailure(err))
		} else {
			release.readFiles(printed, c.options)
		}
		return release, nil
	}
}

func (s Setting) apply(values map[string]any) {
	for _, step := range s.Key[:len(s.Key)-1] {
		below, ok := values[step].(map[string]any)
		if !ok {
			below = map[string]any{}
			values[step] = below
		}
		values = below
	}
	values[s.Key[len(s.Key)-1]] = valuetree.Copy(s.Value)
}

func (d *Drafter) prepare(t Trial) (*run, error) {
	t.Settings = slices.DeleteFunc(slices.Clone(t.Settings), func(s Setting) bool {
		return !slices.ContainsFunc(d.dependencyKeys, func(key Path) bool { return key.HasPrefix(s.Key) })
	})
	c, err := d.chart.with(t)
	if err != nil {
		return nil, err
	}
	choice := fmt.Sprint(t.Settings)
	if d.prepared[choice] == nil {
		r, err := c.prepare(nil)
		if err != nil {
			return nil, err
		}
		d.prepared[choice] = r
	}
	base := d.prepared[choice]
	base.context["Capabilities"] = c.capabilities()
	operation := base.context["Release"].(map[string]any)
	operation["IsUpgrade"], operation["IsInstall"] = c.options.IsUpgrade, !c.options.IsUpgrade
	return base, nil
}

// only gives the charts with nothing in the templates that are not wanted, unless they define helpers.
func (d *Drafter) only(bundles map[*chart.File]*bundle, wanted []*Source) map[*chart.File]*bundle {
	narrowed := make(map[*chart.File]*bundle, len(bundles))
	for file, b := range bundles {
		templates := slices.Clone(b.templates)
		for i, source := range templates {
			if strings.HasPrefix(path.Base(source.Path), "_") || slices.Contains(wanted, source) || len(source.Trees()) > 1 {
				continue
			}
			if d.blanks[source] == nil {
				d.blanks[source] = &Source{Path: source.Path}
			}
			templates[i] = d.blanks[source]
		}
		narrowed[file] = &bundle{parsedChart: &parsedChart{chart: b.chart, templates: templates}}
	}
	return narrowed
}

// draftFailure says roughly where and why rewritten templates failed. Only the untouched ones give Helm's own words and line.
func (r *run) draftFailure(err error) Failure {
	message := err.Error()
	r.refusedInTpl = stopError().MatchString(message)
	if frames := errorFrame().FindAllStringIndex(message, -1); frames != nil {
		message = message[frames[len(frames)-1][1]:]
	}
	failure := r.executionFailure(message, nil)
	if running, _ := r.recorder.Stopped(); r.sources[running] != nil {
		if place, ok := r.recorder.LastPlace(r.sources[running].parsed()); ok {
			failure.Location = r.locate(place, running)
		}
	}
	return *failure
}
