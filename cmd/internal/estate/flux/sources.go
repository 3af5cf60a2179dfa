package flux

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
)

// findSource looks for a source in the cluster, and then anywhere in the repository: it may be applied from outside.
func (c *cluster) findSource(from *object, to reference) *object {
	found := c.lookup(from, to)
	if found != nil {
		return found
	}
	namespace, agree := cmp.Or(to.Namespace, from.namespace()), true
	for _, other := range c.sourcesInFiles(reference{Kind: to.Kind, Name: to.Name}) {
		if own := other.namespace(); own == "" || namespace == "" || own == namespace {
			agree = agree && (found == nil || reflect.DeepEqual(found.Value["spec"], other.Value["spec"]))
			found = other
		}
	}
	if !agree {
		return nil
	}
	return found
}

// sourcesInFiles gives the sources of a kind and name as the repository's files have them.
func (f *finder) sourcesInFiles(id reference) []*object {
	if f.sources == nil {
		f.sources = map[reference][]*object{}
		f.documents(func(at documentID, d declared.Document) {
			source := &object{Object: kustomize.Object{Reads: []string{at.file}}}
			if kind := d.Text("kind"); d.Is(sourceGroup, kind) && kustomize.CheckSize(d) == nil && d.Decode(&source.Value) == nil {
				id := reference{Kind: kind, Name: source.name()}
				f.sources[id] = append(f.sources[id], source)
			}
		})
	}
	return f.sources[id]
}

// isOwn reports whether a source is this repository. The path is what is wanted of it.
func (c *cluster) isOwn(from *object, to reference, source *object, folder string) bool {
	to.Namespace = cmp.Or(to.Namespace, from.namespace())
	exists := c.repo.Exists(c.repo.Path(folder))
	switch {
	case to == c.source, to.Kind == "GitRepository" && to.Name == bootstrapName && source == nil:
		return true
	case to.Name == bootstrapName && exists: // a fork, or the repository pushed as an artifact
		return true
	case source == nil:
		return exists && folder != "."
	}
	return to.Kind == "GitRepository" && c.repo.Holds(source.Text("spec", "url"), folder)
}

// pathInRepository gives, from the root, a Kustomization's folder, or says where else it is.
func (c *cluster) pathInRepository(from *object, to reference, name string) (string, error) {
	folder := fromRoot(name)
	if to.Kind == "ExternalArtifact" {
		return c.pathInArtifact(from, to, folder)
	}
	source := c.findSource(from, to)
	switch {
	case c.isOwn(from, to, source, folder):
		return folder, nil
	case source == nil:
		return "", fmt.Errorf("its source, %s, is not in the repository", to)
	}
	return "", fmt.Errorf("its manifests are in %s, which is not fetched", declared.WithoutUser(cmp.Or(source.Text("spec", "url"), to.String())))
}

type artifactGeneratorSpec struct {
	Sources []struct {
		Alias string
		reference
	}
	Artifacts []struct {
		Name string
		Copy []struct{ From, To string }
	}
}

// pathInArtifact follows an ArtifactGenerator that copies folders of this repository.
func (c *cluster) pathInArtifact(from *object, to reference, folder string) (string, error) {
	for _, id := range slices.SortedFunc(maps.Keys(c.objects), func(a, b identity) int { return cmp.Compare(a.String(), b.String()) }) {
		generator := c.objects[id]
		var spec artifactGeneratorSpec
		if id.Kind != "ArtifactGenerator" || generator.decodeSpec(&spec) != nil {
			continue
		}
		for _, artifact := range spec.Artifacts {
			var places []string
			for _, step := range artifact.Copy {
				alias, copied, _ := strings.Cut(strings.TrimSuffix(step.From, "**"), "/")
				target := fromRoot(strings.TrimPrefix(step.To, "@artifact"))
				if artifact.Name != to.Name || !within(target, folder) && !within(folder, target) {
					continue
				}
				place := "" // what is not one whole folder of this repository cannot be read in place
				for _, source := range spec.Sources {
					candidate := path.Join(fromRoot(copied), strings.TrimPrefix(folder, target))
					if "@"+source.Alias == alias && strings.HasSuffix(step.From, "/**") && within(target, folder) &&
						c.isOwn(generator, source.reference, c.findSource(generator, source.reference), candidate) {
						place = candidate
					}
				}
				places = append(places, place)
			}
			if len(places) == 1 && places[0] != "" {
				from.Reads = slices.Concat(from.Reads, generator.reads())
				return places[0], nil
			}
		}
	}
	return "", fmt.Errorf("%s is not a copy of one folder of this repository", to)
}

type chartSpec struct {
	Chart, Version string
	SourceRef      reference
	ValuesFiles    []string
	// ValuesFile is from before there was a list.
	ValuesFile               string
	IgnoreMissingValuesFiles bool
}

// chart works out where a HelmRelease's chart is, and returns the spec that names it.
func (c *cluster) chart(release *declared.Release, from *object, spec helmReleaseSpec) (chartSpec, error) {
	chart := spec.Chart.Spec
	switch ref := spec.ChartRef; ref.Kind {
	case "":
	case "HelmChart":
		if from = c.findSource(from, ref); from == nil {
			return chart, fmt.Errorf("its %s is not in the repository", ref)
		}
		release.Reads = append(release.Reads, from.reads()...)
		if err := from.decodeSpec(&chart); err != nil {
			return chart, err
		}
	case "ExternalArtifact":
		folder, err := c.pathInArtifact(from, ref, ".")
		release.Chart.Path, release.Reads = c.repo.Path(folder), append(release.Reads, from.Reads...)
		return chart, err
	default:
		chart.SourceRef = ref
	}
	to := chart.SourceRef
	if to.Kind == "" || to.Name == "" || chart.Chart == "" && to.Kind != "OCIRepository" {
		return chart, declared.Faultf("it names no chart and source")
	}
	source := c.findSource(from, to)
	release.Reads = append(release.Reads, source.reads()...)
	release.Chart = declared.Chart{Alias: to.Name, Name: chart.Chart, Version: chart.Version}
	inGit := to.Kind == "GitRepository" || to.Kind == "Bucket"
	if folder := fromRoot(chart.Chart); inGit && c.isOwn(from, to, source, folder) {
		release.Chart = declared.Chart{Path: c.repo.Path(folder)}
		if _, err := c.repo.Stat(release.Chart.Path); err != nil && !isUnknown(folder) {
			return chart, c.unreadable("its chart", release.Chart.Path, err)
		}
		return chart, nil
	}
	if source == nil {
		source = &object{} // --chart-source may still know it by its name
	}
	release.Chart.URL = source.Text("spec", "url")
	ref := func(name string) string { return source.Text("spec", "ref", name) }
	switch {
	case inGit:
		release.Chart.Git, release.Chart.Name = true, fromRoot(chart.Chart)
		release.Chart.Version = cmp.Or(ref("commit"), ref("name"), ref("semver"), ref("tag"), ref("branch"))
	case to.Kind == "OCIRepository":
		if at := strings.LastIndex(release.Chart.URL, "/"); at >= 0 {
			release.Chart.URL, release.Chart.Name = release.Chart.URL[:at], release.Chart.URL[at+1:]
		}
		release.Chart.Version = strings.ReplaceAll(cmp.Or(ref("semver"), ref("tag")), "_", "+")
		if ref("digest") != "" && ref("tag") == "" {
			return chart, fmt.Errorf("its %s gives only a digest; add the tag beside it", to)
		}
	}
	if release.Chart.Version == "latest" || release.Chart.Version == "*" {
		release.Chart.Version = ""
	}
	if source.err != nil || isUnknown(release.Chart.URL+release.Chart.Version) && source.variables.isSet() {
		return chart, cmp.Or(source.err, source.variables.needed("its chart's source"))
	}
	return chart, nil
}
