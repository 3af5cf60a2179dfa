package command

import (
	"errors"
	"path"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/output"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/patch"
	"github.com/chartfit/chartfit/rules"
)

// load opens the chart under the worker's limits. Only jobs may call it.
func (t target) load() (*render.Chart, error) {
	t.Options.Progress = worker.Progress
	return render.Load(t.Chart, t.Options)
}

// facts are what the rules know about the target, apart from history.
func (t target) facts() (rules.Facts, error) {
	cluster, err := t.cluster()
	return rules.Facts{Cluster: cluster, Settings: t.Settings}, err
}

// renderErrors returns, redacted, the findings that say why Helm would refuse a release; none if it
// would not. A job hands them to the parent for refuse.
func renderErrors(release *render.Release) []rules.Finding {
	if len(release.Failures) == 0 {
		return nil
	}
	var findings []rules.Finding
	for _, finding := range rules.Check(release, rules.Facts{}) {
		if finding.Severity == rules.Error && stopsRender[finding.Rule] {
			findings = append(findings, finding)
		}
	}
	if len(findings) == 0 {
		for _, failure := range release.Failures {
			findings = append(findings, rules.Finding{
				Rule: "template-error", Severity: rules.Error, Message: failure.Message,
				Origin: render.Origin{Location: failure.Location}, Related: failure.Related, Detail: failure.Rendered,
			})
		}
	}
	return redacted(release, findings)
}

var stopsRender = map[string]bool{"template-error": true, "dependency-missing": true, "values-schema": true, "invisible-character": true}

// redacted hides the release's Secrets in all the text of its findings.
func redacted(release *render.Release, findings []rules.Finding) []rules.Finding {
	for i := range findings {
		f := &findings[i]
		texts := []*string{&f.Message, &f.Help, &f.Location.Text, &f.Template.Text}
		for j := range f.Related {
			texts = append(texts, &f.Related[j].Text)
		}
		for j := range f.Detail {
			texts = append(texts, &f.Detail[j])
		}
		for j := range f.Fixes {
			texts = append(texts, &f.Fixes[j].Description, &f.Fixes[j].Snippet)
			if slices.ContainsFunc(f.Fixes[j].Edits, func(edit patch.Edit) bool { return release.Redact(edit.Text) != edit.Text }) {
				f.Fixes[j].Edits = nil // SARIF would print them
			}
		}
		for _, text := range texts {
			*text = release.Redact(*text)
		}
	}
	return findings
}

// runJob runs a job about one chart. If the chart passes a limit, runJob refuses it.
func runJob[In, Out any](s *session, job worker.Job[In, Out], t target, input In) (Out, error) {
	s.debugf("working on %s with values %v, in the repository %s", t, t.Options.ValuesFiles, t.Options.Repository)
	result, err := job.Run(s.ctx, s.pool, input)
	if stopped, ok := errors.AsType[*worker.StoppedError](err); ok {
		return result, s.refuse(t, []rules.Finding{stoppedFinding(t, stopped)})
	}
	return result, err
}

// refuse prints on stderr why a chart does not render, and returns the error that ends the command.
func (s *session) refuse(t target, findings []rules.Finding) error {
	shown := make([]output.Finding, len(findings))
	for i, finding := range findings {
		shown[i] = output.Finding{Finding: finding, Chart: t.Name}
	}
	if err := output.WriteFindings(s.stderr, shown, useColor(s.stderr)); err != nil {
		return err
	}
	return errFindings
}

func stoppedFinding(t target, stopped *worker.StoppedError) rules.Finding {
	finding := rules.Finding{Rule: "template-error", Severity: rules.Error, Message: stopped.Error()}
	if stopped.Cause != worker.Crashed {
		finding.Help = "look for a loop, a recursion or a value that grows without end; if the chart really needs more, raise the limit"
	}
	finding.Location = render.Location{File: stopped.File, Line: 1, Column: 1}
	if stopped.File == "" || stopped.File == t.Chart || stopped.File == t.Name {
		finding.Location.File = t.metadataFile()
	}
	return finding
}

// metadataFile is where a finding about the chart as a whole stands.
func (t target) metadataFile() string {
	if t.isRemote() {
		return t.Name + "/Chart.yaml"
	}
	if t.Chart == stdinName || isArchive(t.Chart) {
		return t.Chart
	}
	return path.Join(t.Chart, "Chart.yaml")
}
