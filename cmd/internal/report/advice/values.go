package advice

import (
	"fmt"
	"io"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/recommend"
)

func writeValues(w io.Writer, report *recommend.Report) error {
	text, err := yaml.Marshal(report.Patch)
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

// writeEstateValues writes a list, not a document for each release: given as a values file by
// mistake, several documents would be merged, and one release would get another's sizes.
func writeEstateValues(w io.Writer, estate *Estate) error {
	type patch struct {
		Name        string         `json:"name"`
		Namespace   string         `json:"namespace"`
		Environment string         `json:"environment,omitempty"`
		Chart       string         `json:"chart"`
		Values      map[string]any `json:"values"`
	}
	patches := []patch{}
	for _, row := range newOverview(estate).Rows {
		if len(row.Patch) > 0 {
			patches = append(patches, patch{row.Report.Release, row.Namespace, row.Environment, row.Chart, row.Patch})
		}
	}
	text, err := yaml.Marshal(map[string][]patch{"releases": patches})
	if err != nil {
		return err
	}
	_, err = w.Write(text)
	return err
}

// noticesOf lists what a patch leaves out, and what else it changes.
func noticesOf(report *recommend.Report) []string {
	var notices []string
	if report.Synthetic {
		notices = append(notices, "the history is synthetic")
	}
	for _, missing := range report.Missing {
		notices = append(notices, missing.Hint)
	}
	about := func(name string, row recommend.Row) {
		if edit := row.TemplateEdit; edit != nil {
			notices = append(notices, fmt.Sprintf("%s: %s (%s:%d)", name, edit.Reason, edit.File, edit.Line))
		}
		if row.Status == recommend.TooLittleData {
			notices = append(notices, name+": too little history to advise on")
		}
	}
	for _, row := range report.Containers {
		about(row.String()+", container "+row.Container, row.Row)
	}
	for _, row := range report.Autoscalers {
		about(row.String(), row.Row)
	}
	for _, effect := range report.SideEffects {
		notices = append(notices, fmt.Sprintf("the patch also changes %s of %s", effect.Field, effect.Object))
	}
	return append(notices, report.Notes...)
}

// Notices are what must be said beside a format that holds only the patches.
func Notices(estate *Estate) []string {
	var notices []string
	for _, release := range estate.Releases {
		for _, notice := range noticesOf(release.Report) {
			if !estate.Single {
				notice = release.Label() + ": " + notice
			}
			notices = append(notices, notice)
		}
	}
	for _, release := range estate.Unchecked {
		notices = append(notices, release.String())
	}
	return append(notices, estate.Notes...)
}
