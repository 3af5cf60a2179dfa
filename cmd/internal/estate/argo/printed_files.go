package argo

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

// fileProbe is a parent rendered with marks in the YAML files that its templates can read.
type fileProbe struct {
	marks    marks
	rendered *render.Release
}

// splitAmongFiles finds the leaves that a template took from .Files.
func (o *printed) splitAmongFiles(s valuesField, values map[string]any) ([]render.ValuesLayer, map[string]any) {
	if len(values) == 0 {
		return nil, values
	}
	p := o.parent
	if p.probe == nil {
		// A template that ranges over a map may fail on a mark in it.
		if p.probe = p.probeFiles(true); p.probe == nil {
			p.probe = cmp.Or(p.probeFiles(false), &fileProbe{})
		}
	}
	if p.probe.rendered == nil || p.probe.rendered.Find(o.object.ObjectID) == nil {
		return nil, values
	}
	probed := render.NodeValue(p.probe.rendered.Find(o.object.ObjectID).Node(s.field))
	if text, _ := probed.(string); s.inString {
		if !strings.Contains(text, markPrefix) {
			return nil, values
		}
		probed, _ = p.parseValues(text)
	}
	return p.probe.marks.split(probed, s.key, values)
}

// probeFiles marks every map of each file, or only its top. It returns nil if that shows nothing.
func (p *parent) probeFiles(everyMap bool) *fileProbe {
	probe, contents := &fileProbe{}, map[string][]byte{}
	maps.Copy(contents, p.repo.Contents)
	readsFiles := slices.ContainsFunc(p.rendered.Charts[0].Templates, func(t *render.Source) bool { return strings.Contains(t.Text, ".Files") })
	// The parent's own values, in this environment or another, are not marked.
	own := slices.Collect(maps.Values(p.repo.EnvironmentFiles(p.chart.Path)))
	for _, layer := range p.layers {
		own = append(own, layer.File)
	}
	for _, name := range slices.Sorted(maps.Keys(p.rendered.Charts[0].Files)) {
		name = p.repo.Path(p.repo.FromRoot(p.chart.Path) + "/" + name)
		if !readsFiles || !strings.HasSuffix(name, ".yaml") && !strings.HasSuffix(name, ".yml") || slices.Contains(own, name) || p.repo.IsLink(name) {
			continue
		}
		file := p.repo.File(name)
		if len(file.Documents) != 1 || file.Err != nil {
			continue
		}
		values, ok := render.NodeValue(file.Documents[0].Top).(map[string]any)
		if !ok {
			continue
		}
		marked := probe.marks.insert(inFile{p.repo, file.Documents[0], nil}, nil, values, false).(map[string]any)
		if everyMap && !strings.Contains(file.Source.Text, "{{") {
			contents[name] = []byte(declared.Encode(marked))
			continue
		}
		top := marked[winnerKey].(string)
		contents[name] = []byte(file.Source.Text + "\n" + declared.Encode(map[string]any{top: top, winnerKey: top}))
	}
	if len(probe.marks.all) == 0 {
		return nil
	}
	// The other templates may print a marked file where it does not fit.
	for _, template := range p.rendered.Charts[0].Templates {
		if !slices.ContainsFunc(p.rendered.Objects, func(o *render.Object) bool {
			return isManifest(o.APIVersion, o.Kind) && path.Base(o.Template) == path.Base(template.Path)
		}) && len(template.Trees()) <= 1 && !strings.HasPrefix(path.Base(template.Path), "_") {
			contents[template.Path] = []byte("\n")
		}
	}
	if probe.rendered, _ = p.render(contents); probe.rendered == nil {
		return nil
	}
	return probe
}
