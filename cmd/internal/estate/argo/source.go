package argo

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
)

const (
	notHelmKustomize = "its source is a kustomization, not a Helm chart"
	notHelmPlain     = "its source is plain manifests, not a Helm chart"
)

// notCheckable is a reason to skip a release that Argo CD could deploy. Any other error makes it broken.
type notCheckable string

func (u notCheckable) Error() string { return string(u) }

// sourceReader fills in the release of one source.
type sourceReader struct {
	*finder
	manifest manifest
	app      *application
	source   source
	release  *release
}

// findChart reports false for a folder that holds nothing to check.
func (s *sourceReader) findChart() bool {
	r, from := s.release, s.source
	url, revision := from.RepoURL, string(from.TargetRevision)
	switch {
	case from.Plugin != nil:
		r.Skipped = "a config management plugin builds it, and none is run here"
	case from.Kustomize != nil && s.repo.Holds(url, from.Path) && s.holdsOnlyApplications(s.repo.Path(from.Path)):
		return false
	case from.Kustomize != nil:
		r.Skipped = notHelmKustomize
	case from.Chart != "":
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		r.Chart = declared.Chart{URL: url, Name: from.Chart, Version: revision}
		if strings.HasPrefix(from.RepoURL, "oci://") && path.Base(url) == from.Chart {
			r.Chart.URL = strings.TrimSuffix(strings.TrimSuffix(url, "/"), "/"+from.Chart)
		}
	case strings.HasPrefix(url, "oci://"):
		registry, name := path.Split(strings.TrimSuffix(url, "/"))
		r.Chart = declared.Chart{URL: strings.TrimSuffix(registry, "/"), Name: name, Version: revision}
	case s.repo.Holds(url, from.Path):
		return s.findLocalChart()
	case from.Directory != nil:
		r.Skipped = notHelmPlain
	default:
		r.Chart = declared.Chart{URL: url, Git: true, Name: path.Clean(from.Path), Version: revision}
	}
	return true
}

func (s *sourceReader) findLocalChart() bool {
	r, folder := s.release, s.repo.Path(s.source.Path)
	switch _, err := s.repo.Stat(folder); {
	case errors.Is(err, fs.ErrNotExist) && !s.source.followsCheckout():
		r.Skipped = fmt.Sprintf("its path %s is not in this checkout, and it deploys the revision %s", s.source.Path, s.source.TargetRevision)
	case errors.Is(err, fs.ErrNotExist):
		r.markBroken(fmt.Sprintf("its path %s is not in the repository", s.source.Path))
	case err != nil:
		r.Skipped = err.Error()
	case s.repo.Exists(path.Join(folder, "Chart.yaml")) && s.source.Directory == nil:
		r.Chart.Path = s.repo.Resolve(folder)
	case s.source.Helm != nil:
		r.markBroken(fmt.Sprintf("its path %s has no Chart.yaml", s.source.Path))
	case s.holdsOnlyApplications(folder):
		return false
	case kustomize.File(folder) != "":
		r.Skipped = notHelmKustomize
	default:
		r.Skipped = notHelmPlain
	}
	r.Reads = append(r.Reads, folder)
	return true
}

// mayRead lists the values that a plugin or kustomize's helmCharts may hand to Helm. A repository that
// has the same paths as this one may be this one under another name.
func (s *sourceReader) mayRead() []string {
	folder := s.repo.Path(s.source.Path)
	text := fmt.Sprint(s.source.field.Child("plugin").Lookup(s.manifest.fields))
	if s.source.Helm != nil {
		text += "\n" + strings.Join(s.source.Helm.ValueFiles, "\n")
	}
	if s.source.Path == "" { // of a packed chart's files, only those of another source can be here
		return s.repo.Mentioned(text)
	}
	if file := s.repo.File(kustomize.File(folder)); file.Source != nil && strings.Contains(file.Source.Text, "helmCharts") {
		text += "\n" + file.Source.Text
	}
	if s.repo.Exists(path.Join(folder, "Chart.yaml")) {
		text += "\nvalues.yaml"
	}
	return s.repo.Mentioned(text, folder)
}

// followsCheckout reports whether a source deploys the repository's main line.
func (s source) followsCheckout() bool {
	return slices.Contains([]scalar{"", "HEAD", "main", "master"}, s.TargetRevision)
}

// holdsOnlyApplications reports whether a folder's manifests are all Argo CD's own, which are read where they stand.
func (f *finder) holdsOnlyApplications(folder string) bool {
	files := f.repo.FilesIn(folder)
	if slices.ContainsFunc(kustomize.Folders(files), func(below string) bool { return kustomize.OutlineOf(f.repo, below).Fetches }) {
		return false
	}
	applications := f.overlaid[folder]
	for _, name := range files {
		if !declared.IsYAML(name) {
			continue
		}
		for _, document := range f.repo.File(name).Documents {
			switch kind := document.Text("kind"); {
			case isManifest(document.Text("apiVersion"), kind):
				applications++
			case !slices.Contains([]string{"", "AppProject", "Kustomization", "Namespace"}, kind):
				return false
			}
		}
	}
	return applications > 0
}
