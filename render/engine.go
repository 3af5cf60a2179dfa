package render

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/chartfit/chartfit/render/internal/trace"
)

// run is one pass of Helm's engine over a chart.
type run struct {
	chart    *Chart
	helm     *chart.Chart
	context  chartutil.Values
	bundles  map[*chart.File]*bundle
	recorder *trace.Recorder
	// sources are the templates by Helm's name for them.
	sources map[string]*Source
	// definers tell, of several files with the same text, the one whose defines Helm uses.
	definers    map[*trace.Template]string
	indexed     cached[bool]
	lookupCalls []LookupCall
	// lenient is for a draft; see trace.Recorder.Lenient.
	lenient, refusedInTpl bool
}

func (c *Chart) render(overlay map[string]any, checkSchema bool) *Release {
	release := c.newRelease()
	release.chart, release.overlay = c, overlay
	if c.root == nil {
		return release
	}
	if len(release.Failures) > 0 {
		release.Charts = c.root.members(c.root.chart.Name(), nil, nil)
		return release
	}
	c.options.Progress(c.root.metadata.Path)
	defer c.options.Progress("")
	r, err := c.prepare(overlay)
	release.Charts = c.root.members(c.root.chart.Name(), nil, r.helm)
	if err != nil {
		release.Failures = append(release.Failures, c.valuesFailure(release, err))
		return release
	}
	release.Values, release.run = r.values(), r
	if checkSchema {
		release.checkSchemas()
	}
	files, failure := r.execute(overlay)
	release.Values, release.Lookups = r.values(), r.lookupCalls
	if failure != nil {
		release.Failures = append(release.Failures, *failure)
		return release
	}
	release.readFiles(files, c.options)
	return release
}

// prepare applies aliases, conditions and values as `helm install` does.
func (c *Chart) prepare(overlay map[string]any) (*run, error) {
	r := &run{chart: c, bundles: map[*chart.File]*bundle{}}
	r.helm = c.root.instance(r.bundles)
	values, err := c.values.with(overlay)
	if err != nil {
		return r, err
	}
	untouched := takeUntouchedDefaults(r.helm, []map[string]any{values}, nil)
	if err := chartutil.ProcessDependenciesWithMerge(r.helm, values); err != nil {
		return r, err
	}
	options := chartutil.ReleaseOptions{Name: c.options.Release, Namespace: c.options.Namespace, Revision: 1}
	options.IsInstall, options.IsUpgrade = !c.options.IsUpgrade, c.options.IsUpgrade
	if r.context, err = chartutil.ToRenderValuesWithSchemaValidation(r.helm, values, options, c.capabilities(), true); err != nil {
		return r, err
	}
	untouched.putBack(r.helm, r.values())
	return r, nil
}

func (c *Chart) capabilities() *chartutil.Capabilities {
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, c.options.APIVersions)
	capabilities.KubeVersion = chartutil.KubeVersion{
		Version: "v" + c.kubeVersion.String(),
		Major:   strconv.Itoa(int(c.kubeVersion.Major())), Minor: strconv.Itoa(int(c.kubeVersion.Minor())),
	}
	return capabilities
}

func (r *run) values() map[string]any {
	values, _ := r.context["Values"].(chartutil.Values)
	return values
}

// execute runs the templates in their traced form.
func (r *run) execute(overlay map[string]any) (map[string]string, *Failure) {
	whole := r.chart.root.needsWhole.Load()
	files, err := r.executeTraced(whole)
	if err == nil {
		return files, nil
	}
	if r.recorder.Overflowed() {
		return nil, r.overflowFailure()
	}
	if r.chart.trial != nil && r.recorder.Refused() {
		return nil, new(r.draftFailure(err)) // Helm's own words are not worth a second render
	}
	// Templates can change the values, so each attempt starts afresh.
	fresh, prepareErr := r.chart.prepare(overlay)
	if prepareErr != nil {
		return nil, r.templateFailure(prepareErr)
	}
	r.helm, r.context, r.bundles = fresh.helm, fresh.context, fresh.bundles
	if !whole && r.recorder.LeftOut(err) {
		r.chart.root.needsWhole.Store(true)
		return r.execute(overlay)
	}
	// Only the untouched templates show whether Helm fails too, with its own words and line numbers.
	if files, err = engine.RenderWithClientProvider(r.helm, r.context, lookups{run: r}); err != nil {
		return nil, r.templateFailure(err)
	}
	r.recorder = &trace.Recorder{}
	return files, nil
}

func (r *run) executeTraced(whole bool) (map[string]string, error) {
	options := r.chart.options
	r.sources, r.definers = map[string]*Source{}, map[*trace.Template]string{}
	r.recorder = &trace.Recorder{RealRandom: options.RealRandom, OutputLimit: options.Limits.OutputBytes, OnFile: func(name string) {
		if source := r.sources[name]; source != nil {
			options.Progress(source.Path)
		}
	}}
	r.recorder.Lenient = r.lenient
	var files []trace.File
	for _, file := range r.register(r.helm, r.values(), nil) {
		file.Shadowed = r.definers[file.Template] != file.name
		files = append(files, file.File)
	}
	r.recorder.Rewrite(files, r.values(), whole)
	return engine.RenderWithClientProvider(r.helm, r.context, lookups{run: r})
}

// namedFile is a template under Helm's name for it.
type namedFile struct {
	trace.File
	name string
}

// register notes the templates of a chart and its subcharts, and adds those that parse to files.
func (r *run) register(c *chart.Chart, values map[string]any, files []namedFile) []namedFile {
	b := r.bundles[c.Raw[0]]
	c.Templates = slices.Clone(b.chart.Templates)
	for i, source := range b.templates {
		name := path.Join(c.ChartFullPath(), c.Templates[i].Name)
		r.sources[name] = source
		template := source.parsed()
		if template == nil {
			continue
		}
		c.Templates[i] = &chart.File{Name: c.Templates[i].Name}
		files = append(files, namedFile{trace.File{Template: template, Values: values, Text: &c.Templates[i].Data}, name})
		if other, ok := r.definers[template]; !ok || cmp.Or(strings.Count(name, "/")-strings.Count(other, "/"), cmp.Compare(name, other)) < 0 {
			r.definers[template] = name
		}
	}
	for _, subchart := range c.Dependencies() {
		own, _ := values[subchart.Name()].(map[string]any)
		files = r.register(subchart, own, files)
	}
	return files
}

// source returns the file of a traced template, as seen from the file that was running.
func (r *run) source(template *trace.Template, running string) *Source {
	if source := r.sources[running]; source != nil && source.parsed() == template {
		return source
	}
	return r.sources[r.definers[template]]
}

func (r *run) locate(place trace.Place, running string) Location {
	return r.source(place.Template, running).At(place.Start, place.End)
}

// needValues lets the recorder name values keys. Most renders never ask.
func (r *run) needValues() {
	r.indexed.get(func() bool {
		r.recorder.SetValues(r.values())
		return true
	})
}
