package job

import (
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/cmd/internal/secret"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
	"github.com/chartfit/chartfit/rules"
)

// TrialResult is what a render shows that the cluster has to settle.
type TrialResult struct {
	Lookups []render.LookupCall
	// Unlike says how an installed release's render differs from what Helm stored, in anything that the advice rests on.
	Unlike string
}

// Trial renders a release that --live has facts for.
var Trial = worker.Define("trial", func(s Subject) (TrialResult, error) {
	_, release, err := s.open()
	if err != nil {
		return TrialResult{Unlike: "its chart cannot be loaded"}, nil //nolint:nilerr // the command's own job names the cause
	}
	result := TrialResult{Lookups: release.Lookups}
	if s.Installation == nil {
		return result, nil
	}
	if len(release.Failures) > 0 {
		result.Unlike = "its chart does not render again: " + secret.In(release).Message(refusalOf(release).Errors[0].Message)
		return result, nil
	}
	stored, err := render.Manifests(s.Installation.Manifests, s.Render.Contents[s.Installation.Manifests], s.Render)
	if err != nil {
		return result, err
	}
	for _, workload := range stored.Workloads {
		at := slices.IndexFunc(release.Workloads, func(w *render.Workload) bool { return w.ObjectID == workload.ObjectID })
		isRenamed := workload.Kind == "Job" || len(workload.Hooks) > 0 // its name may hold the revision or the time
		if at < 0 && !isRenamed || at >= 0 && len(resourceDrift(release.Workloads[at], resourcesOf(workload), true)) > 0 {
			result.Unlike = fmt.Sprintf("its chart renders another %s than Helm installed", workload.ObjectID)
		}
	}
	return result, nil
})

// withoutStoredText keeps the lines of an installed release's values out of a finding, since Helm keeps them in a Secret.
func (s Subject) withoutStoredText(f *rules.Finding) {
	if s.Installation == nil || len(s.Render.Layers) == 0 {
		return
	}
	values := s.Render.Layers[0].File
	if f.Location.File == values {
		f.Location.Text, f.Detail, f.Fixes = "", nil, nil
	}
	for i := range f.Related {
		if f.Related[i].File == values {
			f.Related[i].Text = ""
		}
	}
}

// withoutSecrets hides the data of an installed release's Secret, and what any other object repeats of it.
func withoutSecrets(release *render.Release, object *render.Object, text string) (string, error) {
	if fields, isMap := object.Value(nil).(map[string]any); isMap && object.Kind == "Secret" {
		for _, name := range []string{"data", "stringData"} {
			data, _ := fields[name].(map[string]any)
			for key := range data {
				data[key] = secret.Hidden
			}
		}
		hidden, err := yaml.Marshal(fields)
		if text = string(hidden); err != nil {
			return "", fmt.Errorf("cannot print %s without its data", object.ObjectID)
		}
	}
	return secret.In(release).Text(text), nil
}

// variable is an environment variable with its value, as yaml.Marshal prints one.
var variable = lazy.Regexp(`name: (\S+)\n\s+value:`)

// forInstalled says why an installed release has no patch, if that is so. It gets none that repeats a Secret's value, as a list may.
func (in RecommendInput) forInstalled(release *render.Release, report *recommend.Report, options recommend.Options) (*recommend.Report, error) {
	patch, err := yaml.Marshal(report.Patch)
	switch text := variable().ReplaceAllString(string(patch), "$1:"); {
	case err == nil && secret.In(release).Source(text) != text:
		if report, err = recommend.Recommend(nil, release, in.Usage, options); err == nil {
			report.Notes = append(report.Notes, "There is no patch, since it would repeat a Secret's value. In the repository that deploys it, --write makes the edit.")
		}
	case in.Installation.WhyNoChart != "":
		report.Notes = append(report.Notes, in.ChartAdvice())
	default:
		return report, err
	}
	if err == nil { // with no patch, it is the advice that ranks the release among the others
		report.Reserved.Proposed = recommend.Reserved{}
		for _, row := range report.Containers {
			if row.Evidence != nil {
				report.Reserved.Proposed.Cores += row.Evidence.Proposed.Cores
				report.Reserved.Proposed.GiB += row.Evidence.Proposed.GiB
			}
		}
	}
	return report, err
}
