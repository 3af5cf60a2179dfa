package render

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/render/internal/chartfiles"
	"github.com/chartfit/chartfit/render/internal/yamlnode"
)

// bundle is one chart as loaded, before aliases and conditions apply.
type bundle struct {
	*parsedChart
	subcharts []*bundle
	// added is true for a dependency that does not come from charts/.
	added bool
}

// parsedChart is a chart's own files. Every load of the same files shares one.
type parsedChart struct {
	chart *chart.Chart
	// requirements is the file that lists dependencies: Chart.yaml, or requirements.yaml in old charts.
	metadata, requirements, values, schemaFile *Source
	// templates match chart.Templates by index.
	templates []*Source
	files     map[string][]byte
	schema    cached[*compiledSchema]
	// needsWhole is set once a render has needed a part of a template that was left out as unused.
	needsWhole atomic.Bool
}

func (c *Chart) parseChart(folder *chartfiles.Folder, shown string, vendored bool) *parsedChart {
	b := &parsedChart{files: map[string][]byte{}}
	source := func(name, text string) *Source {
		return &Source{Path: strings.TrimPrefix(shown+"/"+name, "./"), Text: text, Vendored: vendored, Packaged: folder.Packaged}
	}
	b.metadata = source(chartutil.ChartfileName, "")
	var values map[string]any
	var forHelm []*loader.BufferedFile
	for _, file := range folder.Files {
		switch {
		case file.Name == chartutil.ValuesfileName:
			b.values = source(file.Name, DecodeText(file.Data))
			values = c.parseValues(b.values)
			continue
		case file.Name == chartutil.ChartfileName:
			b.metadata = source(file.Name, DecodeText(file.Data))
		case file.Name == "requirements.yaml":
			b.requirements = source(file.Name, DecodeText(file.Data))
		case file.Name == chartutil.SchemafileName:
			b.schemaFile = source(file.Name, string(file.Data))
		case strings.HasPrefix(file.Name, "templates/"):
			b.templates = append(b.templates, source(file.Name, string(file.Data)))
		}
		forHelm = append(forHelm, file)
	}
	if b.requirements == nil {
		b.requirements = b.metadata
	}
	loaded, err := loader.LoadFiles(forHelm)
	if err != nil {
		c.failLoad(b, err)
	}
	if loaded.Metadata == nil {
		loaded.Metadata = &chart.Metadata{}
	}
	loaded.Values, b.chart = values, loaded
	for _, file := range loaded.Files {
		b.files[file.Name] = file.Data
	}
	return b
}

func (c *Chart) failLoad(b *parsedChart, helmErr error) {
	for _, source := range []*Source{b.metadata, b.requirements} {
		var anything any
		if err := sigsyaml.Unmarshal([]byte(source.Text), &anything); err != nil {
			line, cause := yamlnode.Explain(source.Text, err)
			c.fail(FailedLoad, fmt.Sprintf("%s is not valid YAML: %s", path.Base(source.Path), cause), source.atLine(line))
			return
		}
	}
	at := b.metadata.atLine(1)
	for key, value := range yamlnode.Entries(b.metadata.Document()) {
		if strings.Contains(helmErr.Error(), "etadata."+key.Value+" ") {
			at = b.metadata.AtNode(value)
		}
	}
	c.fail(FailedLoad, "Helm cannot load the chart: "+strings.TrimPrefix(helmErr.Error(), "validation: "), at)
}

// checkMetadata makes the checks that `helm template` makes before it renders.
func (c *Chart) checkMetadata() {
	root := c.root
	if strings.EqualFold(root.chart.Metadata.Type, "library") {
		c.fail(FailedLoad, "a library chart cannot be rendered or installed; use a chart that depends on it", root.metadata.atPath("type"))
	}
	if wanted := root.chart.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, "v"+c.kubeVersion.String()) {
		c.fail(FailedLoad, fmt.Sprintf("the chart requires Kubernetes %s, and is being rendered for %s", wanted, c.kubeVersion),
			root.metadata.atPath("kubeVersion"))
	}
}

// atPath locates the value at a path of a YAML source, or else its first line.
func (s *Source) atPath(steps ...string) Location {
	if _, value := yamlnode.Find(s.Document(), steps); value != nil {
		return s.AtNode(value)
	}
	return s.atLine(1)
}

// instance returns a copy for one render, since Helm changes a chart as it applies aliases and conditions.
// bundles is filled with the way back, by a file pointer that Helm's own copies keep.
func (b *bundle) instance(bundles map[*chart.File]*bundle) *chart.Chart {
	copied, metadata := *b.chart, *b.chart.Metadata
	copied.Metadata = &metadata
	metadata.Dependencies = slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	bundles[copied.Raw[0]] = b
	for _, subchart := range b.subcharts {
		copied.AddDependency(subchart.instance(bundles))
	}
	return &copied
}
