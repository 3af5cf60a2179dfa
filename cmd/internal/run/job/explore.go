package job

import (
	"github.com/chartfit/chartfit/cmd/internal/explore"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/secret"
	"github.com/chartfit/chartfit/cmd/internal/verdict"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

// explore adds to a result what the chart shows with other values.
func (s Subject) explore(result *verdict.Result, chart *render.Chart, plain *render.Release, findings []rules.Finding, facts rules.Facts) {
	if chart == nil {
		result.Unexplored = "rendered manifests have no templates"
		return
	}
	worker.Timed("") // each render and each check has the time limit to itself
	explored := explore.Run(chart, plain, findings, func(release *render.Release, only []string, skipFixes bool) []rules.Finding {
		defer s.timed()()
		return rules.Check(release, rules.Facts{Only: only, Cluster: facts.Cluster, Settings: facts.Settings, SkipStatic: true, SkipFixes: skipFixes})
	})
	if result.Unexplored = explored.Unfinished; explored.Surveyed {
		result.Branches = &report.Branches{Total: explored.Branches, Given: explored.Given, Reached: explored.Reached}
	}
	for _, found := range explored.Findings {
		if s.placeholders != nil && s.placeholders.isPlaceholder(found.Key) {
			continue
		}
		f := s.result(found.Release, redacted(plain, []rules.Finding{found.Finding})).Findings[0]
		f.With = triggerOf(found.Trial, plain)
		// When a change of values brings the same fault out for real, that is news.
		f.Identity += "/explored"
		result.Findings = append(result.Findings, f)
	}
}

// triggerOf spells a trial. A setting can repeat a list from the given values, so their Secrets are hidden.
func triggerOf(trial render.Trial, plain *render.Release) *report.Trigger {
	t, hide, isHidden := &report.Trigger{}, secret.In(plain), false
	for _, setting := range trial.Settings {
		name, text := setting.Flag()
		t.Args, isHidden = append(t.Args, name, hide.Message(text)), isHidden || hide.Message(text) != text
		t.Values = render.MergeValues(t.Values, Nest(setting.Key, setting.Value))
	}
	if isHidden {
		t.Values = nil
	}
	for _, api := range trial.APIVersions {
		t.Args = append(t.Args, "--api-versions", api)
	}
	if trial.KubeVersion != "" {
		t.Args = append(t.Args, "--kube-version", trial.KubeVersion)
	}
	if trial.IsUpgrade {
		t.Args = append(t.Args, "--is-upgrade")
	}
	return t
}
