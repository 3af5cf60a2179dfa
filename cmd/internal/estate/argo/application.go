package argo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
)

type application struct {
	Metadata struct {
		Name   string         `json:"name"`
		Labels map[string]any `json:"labels"`
	} `json:"metadata"`
	Spec struct {
		Project     string `json:"project"`
		Destination struct {
			Server    string `json:"server"`
			Name      string `json:"name"`
			Namespace string `json:"namespace"`
		} `json:"destination"`
		Source            *source            `json:"source"`
		Sources           []source           `json:"sources"`
		IgnoreDifferences []ignoreDifference `json:"ignoreDifferences"`
	} `json:"spec"`
}

type source struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	Ref            string `json:"ref"`
	TargetRevision scalar `json:"targetRevision"`
	Helm           *helm  `json:"helm"`

	Kustomize *kustomizeOptions `json:"kustomize"`
	// These only tell that another tool builds the source.
	Directory *struct{} `json:"directory"`
	Plugin    *struct{} `json:"plugin"`

	// field is where the Application has it.
	field render.Path
}

type ignoreDifference struct {
	Group                 string   `json:"group"`
	Kind                  string   `json:"kind"`
	Name                  string   `json:"name"`
	Namespace             string   `json:"namespace"`
	JSONPointers          []string `json:"jsonPointers"`
	JQPathExpressions     []string `json:"jqPathExpressions"`
	ManagedFieldsManagers []string `json:"managedFieldsManagers"`
}

// sources lists them as Argo CD does: `sources`, if it has any, replaces `source`.
func (a *application) sources() []source {
	if len(a.Spec.Sources) == 0 && a.Spec.Source != nil {
		a.Spec.Source.field = render.Path{"spec", "source"}
		return []source{*a.Spec.Source}
	}
	for i := range a.Spec.Sources {
		a.Spec.Sources[i].field = render.Path{"spec", "sources"}.Index(i)
	}
	return a.Spec.Sources
}

// fromApplication returns a release for each source that is more than a reference or a folder of Applications.
func (f *finder) fromApplication(m manifest) (found []*release) {
	var app application
	if err := declared.Convert(m.fields, &app); err != nil {
		r := m.skipped("it is not a valid Application: " + err.Error())
		file, isWritten := m.origin.(inFile)
		r.Broken = isWritten && !declared.IsTemplate(file.document.Source.Text)
		r.MayRead = f.repo.Mentioned(fmt.Sprint(m.fields), f.repo.Path(m.text("spec", "source", "path")))
		return []*release{r}
	}
	sources := app.sources()
	if len(sources) == 0 || slices.ContainsFunc(sources, func(s source) bool { return s.RepoURL == "" }) {
		return []*release{m.skipped("it has no source with a repoURL, so it may be a patch for another Application")}
	}
	for _, s := range sources {
		if len(sources) > 1 && s.Path == "" && s.Chart == "" {
			continue
		}
		r := m.release()
		r.Namespace = app.Spec.Destination.Namespace
		r.distinctions = distinctionsOf(r, &app)
		r.Environment = cmp.Or(r.Environment, f.environmentOf(r, &app, s))
		reader := sourceReader{finder: f, manifest: m, app: &app, source: s, release: r}
		found = append(found, reader.overlaidReleases()...)
		if !reader.findChart() {
			continue
		}
		if r.Skipped == "" {
			if err := reader.readHelm(); errors.As(err, new(notCheckable)) {
				r.Skipped = err.Error()
			} else if err != nil {
				r.markBroken(err.Error())
			}
		}
		if r.Chart.Path == "" {
			r.MayRead = reader.mayRead()
		}
		found = append(found, r)
	}
	return found
}

// autoscalerManagers are the field managers under which an autoscaler's replica count is recorded.
var autoscalerManagers = []string{"kube-controller-manager", "k3s", "keda"}

func (a *application) ignoredFields() (fields []render.IgnoredField) {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	for _, entry := range a.Spec.IgnoreDifferences {
		add := func(field render.Path) {
			fields = append(fields, render.IgnoredField{Group: entry.Group, Kind: entry.Kind, Name: entry.Name, Namespace: entry.Namespace, Path: field})
		}
		for _, pointer := range entry.JSONPointers {
			field := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
			for i := range field {
				field[i] = unescape.Replace(field[i])
			}
			add(field)
		}
		for _, expression := range entry.JQPathExpressions {
			// Only a chain of fields is understood. Any other expression gives a path that matches nothing.
			add(strings.Split(strings.Trim(expression, ".? "), "."))
		}
		if slices.ContainsFunc(entry.ManagedFieldsManagers, func(name string) bool { return slices.Contains(autoscalerManagers, name) }) {
			add(render.Path{"spec", "replicas"})
		}
	}
	return fields
}
