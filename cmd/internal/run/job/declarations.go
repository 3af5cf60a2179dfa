package job

import (
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/render"
)

// declarations names the objects that declare a release of their own, whose workloads a render does not show.
func (s Subject) declarations(release *render.Release) (skipped []report.SkippedRelease) {
	for _, object := range release.Objects {
		group, _, _ := strings.Cut(object.APIVersion, "/")
		isArgo := group == "argoproj.io" && (object.Kind == "Application" || object.Kind == "ApplicationSet")
		if (!isArgo || s.IsParent) && (group != "helm.toolkit.fluxcd.io" || object.Kind != "HelmRelease") {
			continue
		}
		reason := "the " + object.Kind + " is printed by " + s.Chart.Name + ", and the chart that it names is not rendered"
		if s.Chart.Kind == estate.Manifests {
			reason = "the " + object.Kind + " came on stdin, so its chart is not rendered; run chartfit in its repository, with no path"
		}
		skipped = append(skipped, report.SkippedRelease{
			Release:  report.Release{Environment: s.Environment, Namespace: object.Namespace, Name: object.Name},
			Declared: object.Origin(render.Path{"metadata", "name"}).Location, Reason: reason,
		})
	}
	return skipped
}
