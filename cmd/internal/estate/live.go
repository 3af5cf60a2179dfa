package estate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/live"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// LiveQuery is what --live and its flags ask for. Among the query's Paths, a bare word is then a release's name.
type LiveQuery struct {
	Cluster *live.Cluster
	// Namespace is the one that is meant where no -n is given.
	Namespace     string
	AllNamespaces bool
	// Chart, if set, takes the place of the one that Helm stored.
	Chart string
}

// Installation is what the cluster knows of a release that was read from it.
type Installation struct {
	// Manifests names, among Render.Contents, what is installed.
	Manifests string
	// Chart and Version are as Helm stored them. They are empty for workloads that no release owns.
	Chart, Version string
	// WhyNoChart says why the manifests stand in for the chart, if they do.
	WhyNoChart string
}

// liveFacts is the name of the cluster file that --live stands for.
const liveFacts = "<cluster>"

// liveState is what the cluster adds to each selected release.
type liveState struct {
	names []string
	// installed is true if the releases are the cluster's, and not the repository's.
	installed bool
	lookups   map[string][]map[string]any
}

// takeNames moves the names of releases out of the paths.
func (e *Estate) takeNames() error {
	if e.query.Live == nil {
		return nil
	}
	e.live.lookups = map[string][]map[string]any{}
	e.query.Paths = slices.DeleteFunc(slices.Clone(e.query.Paths), func(word string) bool {
		isName := !strings.ContainsAny(word, `/\`) && word != "." && word != ".." && word != "-" && !IsArchive(word) && !strings.HasSuffix(word, ".yaml")
		if isName {
			e.live.names = append(e.live.names, word)
		}
		return isName
	})
	if len(e.live.names) > 0 && len(e.query.Paths) > 0 {
		return errors.New("--live takes names of releases or paths, not both; name a path's release with --release")
	}
	return nil
}

// isNamed reports whether a name is among those after --live, if there are any.
func (e *Estate) isNamed(name string) bool {
	return len(e.live.names) == 0 || slices.Contains(e.live.names, name)
}

// selectLive takes the repository's releases if it declares any, and else the cluster's.
func (e *Estate) selectLive() error {
	q := e.query.Live
	e.live.installed = len(e.query.Paths) == 0
	if e.live.installed && !e.query.NoConfig && q.Chart == "" {
		_, inGit := workdir.GitRoot(".")
		if inGit || e.Config.Path != "" {
			releases, err := e.declaredReleases(nil)
			if err != nil {
				return err
			}
			e.live.installed = !slices.ContainsFunc(releases, func(r Release) bool { return e.isNamed(r.Name) })
		}
	}
	find := e.selectReleases
	if e.live.installed {
		find = e.selectInstalled
	} else if len(e.query.Paths) > 0 {
		e.query.HelmNamespace = cmp.Or(q.Namespace, q.Cluster.Namespace)
	}
	if err := find(); err != nil {
		return err
	}
	var namespaces, environments []string
	for _, r := range e.Releases {
		namespaces, environments = append(namespaces, r.InstalledIn()), append(environments, r.Environment)
	}
	environments = slices.DeleteFunc(declared.SortedSet(environments), func(name string) bool { return name == "" })
	if len(environments) > 1 && len(e.query.Environments) == 0 {
		return fmt.Errorf("the repository has the environments %s; say with --env which of them the context %q runs", strings.Join(environments, ", "), q.Cluster.Context)
	}
	facts, err := q.Cluster.Facts(declared.SortedSet(namespaces))
	e.pipes[liveFacts] = facts
	for i := range e.Releases {
		e.addLiveFacts(&e.Releases[i])
	}
	return err
}

// addLiveFacts replaces the configured cluster files and Kubernetes version with what was read from the cluster.
func (e *Estate) addLiveFacts(r *Release) {
	if e.pipes[liveFacts] == nil {
		return
	}
	cluster := e.query.Live.Cluster
	fromFlags := r.Cluster[len(r.Cluster)-len(e.query.Cluster):]
	r.Cluster = slices.Concat([]string{liveFacts}, fromFlags)
	r.Render.Contents[liveFacts] = e.pipes[liveFacts]
	r.Render.KubeVersion = cmp.Or(e.query.Render.KubeVersion, cluster.Version)
	r.Render.APIVersions = slices.Concat(r.Render.APIVersions, cluster.APIVersions)
	r.Render.Lookup = e.live.lookups[r.Key]
}

// SetLookup gives Releases[i] the objects that its templates look up.
func (e *Estate) SetLookup(i int, objects []map[string]any) {
	e.live.lookups[e.Releases[i].Key], e.Releases[i].Render.Lookup = objects, objects
}

// selectInstalled takes Helm's releases, and then the workloads that none of them owns.
func (e *Estate) selectInstalled() error {
	q := e.query.Live
	namespace := cmp.Or(e.query.Render.Namespace, q.Namespace, q.Cluster.Namespace)
	where := "the namespace " + namespace
	if q.AllNamespaces {
		namespace, where = "", "the cluster"
	}
	if name := e.query.Render.Release; name != "" {
		e.live.names = append(e.live.names, name)
	}
	stored, err := q.Cluster.Releases(namespace, e.query.Render.Limits.UnpackedBytes)
	if err != nil {
		return err
	}
	var known []string
	for _, s := range stored {
		known = append(known, s.Name)
		if e.isNamed(s.Name) {
			if err := e.addStored(s); err != nil {
				return err
			}
		}
	}
	unowned, err := q.Cluster.Unowned(namespace, stored, func(name string) bool {
		known = append(known, name)
		return e.isNamed(name)
	})
	if err != nil {
		return err
	}
	for _, application := range unowned {
		r, err := e.newInstalled(Chart{}, application.Namespace, application.Name, "workloads", application.Manifests)
		if err != nil {
			return err
		}
		e.Releases = append(e.Releases, r.WithoutChart("no Helm release owns it"))
	}
	for _, name := range e.live.names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s of the context %q has no release or workload %q%s", where, q.Cluster.Context, name, cmp.Or(suggest.Near(name, known), "; check -n, or try -A"))
		}
	}
	switch {
	case len(e.Releases) == 0 && !e.query.MayBeEmpty:
		return fmt.Errorf("%s of the context %q has no releases or workloads; check -n, or try -A", where, q.Cluster.Context)
	case len(e.Releases) > 1 && q.Chart != "":
		return errors.New("--chart is for one release; name it after --live")
	}
	return nil
}

func (e *Estate) addStored(s *live.Stored) error {
	chart, err := e.chartOfStored(s)
	if err != nil {
		return err
	}
	r, err := e.newInstalled(chart, s.Namespace, s.Name, "release", s.Manifests())
	if err != nil {
		return err
	}
	values := fmt.Sprintf("<values of %s/%s>", s.Namespace, s.Name)
	r.Tool, r.Render.IsUpgrade, r.Render.Contents[values] = "Helm", s.Revision > 1, s.Values()
	r.Render.Layers = slices.Concat([]render.ValuesLayer{{File: values, ReadOnly: true}}, r.Render.Layers)
	metadata := s.Metadata()
	r.Installation.Chart, r.Installation.Version = metadata.Name, metadata.Version
	switch {
	case s.Err != nil:
		r.Skipped = s.Err.Error()
	case e.query.Live.Chart == "" && len(metadata.Dependencies) > 0:
		r = r.WithoutChart("Helm does not store its chart's subcharts")
	}
	e.Releases = append(e.Releases, r)
	return nil
}

// chartOfStored is the chart of --chart, or else the stored one, packed into a temporary file.
func (e *Estate) chartOfStored(s *live.Stored) (Chart, error) {
	metadata := s.Metadata()
	if given := e.query.Live.Chart; given != "" {
		e.query.Version = cmp.Or(e.query.Version, metadata.Version)
		charts, err := e.resolveCharts(given)
		if err == nil && len(charts) > 1 {
			err = fmt.Errorf("--chart %s holds %d charts; name one", given, len(charts))
		}
		if err != nil {
			return Chart{}, err
		}
		return charts[0], nil
	}
	if e.storedCharts == "" {
		var err error
		if e.storedCharts, err = os.MkdirTemp("", "chartfit-live-"); err != nil {
			return Chart{}, err
		}
		e.cleanups = append(e.cleanups, func() { _ = os.RemoveAll(e.storedCharts) })
	}
	file, err := os.Create(filepath.Join(e.storedCharts, strconv.Itoa(len(e.Releases))+".tgz"))
	if err != nil {
		return Chart{}, err
	}
	chart := Chart{Kind: Stored, Path: file.Name(), Name: metadata.Name + "-" + metadata.Version, Repository: e.storedCharts}
	return chart, errors.Join(s.WriteChart(file), file.Close())
}

func (e *Estate) newInstalled(chart Chart, namespace, name, what string, manifests []byte) (Release, error) {
	environment := cmp.Or(e.query.Environments...)
	settings := config.Environment{}
	if resolved, err := e.Config.ResolveEnvironment(environment); err == nil {
		settings.History = config.History{Window: resolved.History.Window, Selector: resolved.History.Selector}
	}
	settings.Release, settings.Namespace = name, namespace
	r := e.newRelease(chart, environment, settings)
	place := fmt.Sprintf("<%s %s/%s>", what, namespace, name)
	r.Key, r.Declared, r.Installation = place, render.Location{File: place, Line: 1, Column: 1}, &Installation{Manifests: place}
	r, err := e.prepare(r)
	r.Render.Contents[place] = manifests
	return r, err
}

// WithoutChart lets an installed release's manifests stand in for its chart.
func (r Release) WithoutChart(why string) Release {
	installation := *r.Installation
	installation.WhyNoChart = why
	r.Installation, r.Chart = &installation, Chart{Kind: Manifests, Path: installation.Manifests, Name: cmp.Or(r.Chart.Name, installation.Manifests)}
	r.Render.Layers, r.Render.Release, r.Render.ShownAs = nil, r.Name, ""
	if len(r.Name) > 53 || strings.ContainsFunc(r.Name, func(c rune) bool { return c == '_' || c >= 'A' && c <= 'Z' }) {
		r.Render.Release = "" // a label allows more than a release's name does
	}
	return r
}

// ChartAdvice says how a release whose manifests stand in for its chart gets a patch.
func (r Release) ChartAdvice() string {
	i := r.Installation
	if i.Chart == "" {
		return fmt.Sprintf("There is no patch, since %s. In the repository that deploys it, --write makes the edit.", i.WhyNoChart)
	}
	return fmt.Sprintf("There is no patch, since %s. For a proven one, pass the chart %s %s: --live %s -n %s --chart REPOSITORY/%[2]s.",
		i.WhyNoChart, i.Chart, i.Version, r.Name, r.Namespace)
}
