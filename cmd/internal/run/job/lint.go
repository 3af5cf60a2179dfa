package job

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/baseline"
	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/secret"
	"github.com/chartfit/chartfit/cmd/internal/suppress"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/recommend/history"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// LintInput is the input of Lint.
type LintInput struct {
	Subject
	// Usage is nil if no history was asked for.
	Usage   *history.History
	Policy  recommend.Policy
	Explore bool
}

// Lint checks a release against every rule.
var Lint = worker.Define("lint", func(in LintInput) (verdict.Result, error) {
	facts, err := in.facts()
	if err != nil {
		return verdict.Result{}, err
	}
	defer in.timed()()
	chart, release, err := in.open()
	if err != nil {
		return verdict.Result{}, err
	}
	if len(release.Charts) > 0 && release.Charts[0].Library {
		return verdict.Result{Library: true}, nil
	}
	facts = in.withVerdicts(release, facts)
	facts.Verdicts = in.withDrift(release, facts.Verdicts)
	findings := rules.Check(release, facts)
	result := in.result(release, in.placeholders.sure(slices.Clone(findings), facts))
	result.Declarations = in.declarations(release)
	result.SawCluster, result.SawNodes = in.Running != nil, facts.Cluster != nil && len(facts.Cluster.Nodes) > 0
	result.UsedHistory, result.Demand = in.Usage != nil, in.demand(release, facts.Observed)
	result.Without = in.placeholders.sourceNames()
	if in.Explore {
		in.explore(&result, chart, release, findings, facts)
	}
	return result, nil
})

// WarmUp has encoding/json study the types of Lint, which takes milliseconds, while a process still waits for other things.
func WarmUp() {
	for _, value := range []any{declared.Repository{}, estate.Discovered{}, LintInput{}, verdict.Result{}} {
		_, _ = json.Marshal(value)
	}
}

// withVerdicts adds what the history shows to the facts. It is called under the render's time limit.
func (in LintInput) withVerdicts(release *render.Release, facts rules.Facts) rules.Facts {
	if in.Usage == nil {
		return facts
	}
	// The time of a replay depends on the history and not on the chart, so it has no limit.
	worker.Timed("")
	defer in.timed() // starts the clock; the caller stops it
	facts.Observed = recommend.Observe(release, in.Usage)
	facts.Verdicts = recommend.Verdicts(release, in.Usage, recommend.Options{Policy: in.Policy, Facts: facts, Environment: in.Environment})
	return facts
}

// visible lints a render as the configuration would have it.
func (s Subject) visible(release *render.Release, facts rules.Facts, configured verdict.Rules) []rules.Finding {
	defer s.timed()()
	return configured.Visible(verdict.Checked{Release: s.Release, Result: s.result(release, rules.Check(release, facts))})
}

// result hides Secrets in the findings, and adds what suppressions and baselines need to know of them.
func (s Subject) result(release *render.Release, findings []rules.Finding) verdict.Result {
	result := verdict.Result{Names: []string{release.Name, release.Namespace}, Stopped: len(release.Objects) == 0 && len(release.Failures) > 0}
	if len(release.Charts) > 0 {
		result.Names = append(result.Names, release.Charts[0].Name)
	}
	hide := secret.In(release)
	for _, source := range s.sources(release) {
		for _, comment := range suppress.Comments(source) {
			if !source.IsPart() || source.Holds(render.Location{File: source.Path, Line: comment.Line}) {
				comment.Location.Text = hide.Source(comment.Location.Text)
				result.Comments = append(result.Comments, comment)
			}
		}
	}
	templates := map[render.ObjectID]string{}
	for _, object := range release.Objects {
		templates[object.ObjectID] = object.Template
	}
	for _, f := range redacted(release, findings) {
		if isCommonAndUnused(release, f) || s.isAboutRemoteTemplate(release, f) {
			continue
		}
		s.withoutStoredText(&f)
		placed := verdict.Finding{Finding: s.Place(f, result.Names...), Subcharts: subchartsOf(release, f, templates[f.Object])}
		if s.Chart.Kind == estate.Manifests {
			placed.Source = templates[f.Object]
		}
		if layer, ok := layerOf(release, f); ok {
			placed.Layer = estate.LayerID(layer)
			if len(layer.At) > 0 { // other releases have their parts of the file
				placed.Identity += "/" + release.Name
			}
		}
		result.Findings = append(result.Findings, placed)
	}
	return result
}

// isCommonAndUnused reports whether a finding calls a key unused that a parent chart hands to all its children.
func isCommonAndUnused(release *render.Release, f rules.Finding) (common bool) {
	for i := 0; f.Rule == "value-unused" && i < len(release.Layers); i++ {
		if _, value := f.Key.Find(release.ValuesFiles[i].Document()); value != nil {
			if common = release.Layers[i].Common; !common {
				break
			}
		}
	}
	return common
}

// isAboutRemoteTemplate reports whether a finding is about how a remote chart is written, and about no key that the release sets.
func (s Subject) isAboutRemoteTemplate(release *render.Release, f rules.Finding) bool {
	if rule, _ := rules.Lookup(f.Rule); !rule.ReadsTemplates || !s.isInRemoteChart(f.Location) {
		return false
	}
	origin, isSet := release.KeyOrigin(f.Key)
	return f.Key == nil || !isSet || origin.Flag == "" && s.isInRemoteChart(origin.Location)
}

func (s Subject) isInRemoteChart(place render.Location) bool {
	return s.Chart.Kind == estate.Remote && strings.HasPrefix(place.File, s.Chart.Name+"/")
}

// Place sets a finding among the charts of a run. The names are as for baseline.Identity.
func (s Subject) Place(f rules.Finding, names ...string) report.Finding {
	return report.Finding{
		Finding: f, Chart: s.Chart.Name, ValuesFile: s.LastValuesFile(), Identity: baseline.Identity(f, names...),
		Remote: s.isInRemoteChart(f.Location),
	}
}

// layerOf finds the layer of values that a finding stands in.
func layerOf(release *render.Release, f rules.Finding) (layer render.ValuesLayer, found bool) {
	for i, source := range release.ValuesFiles {
		if source.Holds(f.Location) {
			layer, found = release.Layers[i], true
			if _, value := f.Key.Find(source.Document()); value != nil && source.AtNode(value).Line == f.Location.Line {
				break // layers written in flow style may share their lines
			}
		}
	}
	return layer, found
}

// sources lists the files of a release.
func (s Subject) sources(release *render.Release) []*render.Source {
	sources := slices.Clone(release.ValuesFiles)
	for _, member := range release.Charts {
		sources = append(append(sources, member.Metadata, member.Values), member.Templates...)
	}
	if s.Chart.Kind == estate.Manifests {
		sources = append(sources, s.manifests())
	}
	return slices.DeleteFunc(sources, func(source *render.Source) bool { return source == nil })
}

// subchartsOf goes by the template that printed the finding's object, else by its key, else by its file.
func subchartsOf(release *render.Release, f rules.Finding, template string) []string {
	var names []string
	for steps := strings.Split(template, "/"); len(steps) > 2 && steps[1] == "charts"; steps = steps[2:] {
		names = append(names, steps[2])
	}
	if template != "" {
		return names
	}
	isItsFile := func(source *render.Source) bool { return source != nil && source.Path == f.Location.File }
	for _, member := range release.Charts {
		if len(member.Scope) > len(names) && (f.Key.HasPrefix(member.Scope) ||
			isItsFile(member.Values) || isItsFile(member.Metadata) || slices.ContainsFunc(member.Templates, isItsFile)) {
			names = member.Scope
		}
	}
	return names
}
