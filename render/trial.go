package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/chartfit/chartfit/render/lazy"
)

// Trial is what a render is given on top of the chart's options. It wins over them.
type Trial struct {
	Settings    []Setting
	APIVersions []string
	KubeVersion string
	IsUpgrade   bool
}

// Setting gives a value to a key, which leads through maps only.
type Setting struct {
	Key   Path
	Value any
}

var (
	plainWord    = lazy.Regexp(`^([a-zA-Z/][\w./-]*)?$`)
	specialInKey = lazy.Regexp(`[\\.,=\[]`)
)

// Flag spells the setting as --set where that keeps its type, and else as --set-json.
func (s Setting) Flag() (name, text string) {
	steps := make([]string, len(s.Key))
	for i, step := range s.Key {
		steps[i] = specialInKey().ReplaceAllString(step, `\$0`)
	}
	key := strings.Join(steps, ".")
	word, isText := s.Value.(string)
	if _, isSwitch := s.Value.(bool); isSwitch || isText && plainWord().MatchString(word) && !slices.Contains([]string{"true", "false", "null"}, strings.ToLower(word)) {
		return "--set", fmt.Sprint(key, "=", s.Value)
	}
	encoded, _ := json.Marshal(s.Value)
	return "--set-json", key + "=" + string(encoded)
}

// with returns the chart with a trial's options. The two share what was loaded.
func (c *Chart) with(t Trial) (*Chart, error) {
	tried := *c
	tried.trial = &t
	tried.options.APIVersions = slices.Concat(c.options.APIVersions, t.APIVersions)
	tried.options.IsUpgrade = c.options.IsUpgrade || t.IsUpgrade
	if t.KubeVersion != "" {
		parsed, err := version.ParseGeneric(t.KubeVersion)
		if err != nil {
			return nil, err
		}
		tried.kubeVersion, tried.failures = parsed, slices.Clip(c.failures)
		tried.checkMetadata()
	}
	tried.values.flags = slices.Clip(c.values.flags)
	for _, setting := range t.Settings {
		name, text := setting.Flag()
		parse := strvals.ParseJSON
		if name == "--set" {
			parse = strvals.ParseInto
		}
		apply := func(values map[string]any) error { return parse(text, values) }
		tried.values.flags = append(tried.values.flags, SetFlag{Name: name, Keys: []Path{setting.Key}, apply: apply})
	}
	return &tried, nil
}

// Try renders the chart as Helm does when it is also given the trial's flags.
func (c *Chart) Try(t Trial) (*Release, error) {
	tried, err := c.with(t)
	if err != nil {
		return nil, err
	}
	return tried.Render(), nil
}

// Capabilities tells what the templates were told of the cluster and the operation.
func (r *Release) Capabilities() (apiVersions []string, isUpgrade bool) {
	if r.run == nil {
		return nil, false
	}
	return r.run.context["Capabilities"].(*chartutil.Capabilities).APIVersions, r.run.chart.options.IsUpgrade
}

// Ran calls visit for each text and action of Source.Trees that ran, and returns how many steps that was.
func (r *Release) Ran(visit func(parse.Node)) (steps int) {
	if r.run == nil || r.run.recorder == nil {
		return 0
	}
	r.run.recorder.Ran(visit)
	return r.run.recorder.Steps()
}
