package flux

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
	"github.com/chartfit/chartfit/render"
)

// entry starts a release that is named after an object.
func (c *cluster) entry(o *object) declared.Release {
	entry := declared.Release{Name: o.name(), Namespace: o.namespace(), Tool: Tool, Reads: declared.SortedSet(o.reads())}
	if len(o.Origins) > 0 {
		entry.At = c.locate(o.Origins[0], "metadata", "name")
	}
	return entry
}

// noteUnchecked records that nothing below an object is checked. reads are the files that it would be built from.
func (c *cluster) noteUnchecked(o *object, err error, reads []string) {
	entry := c.entry(o).Skip(err)
	entry.Skipped, entry.MayRead = o.Text("kind")+": "+entry.Skipped, declared.SortedSet(reads)
	c.unchecked = append(c.unchecked, uncheckedEntry{entry, o.remoteTarget()})
}

func (c *cluster) noteRemote(kustomization *object, remotes []kustomize.Remote) {
	if len(remotes) == 0 {
		return
	}
	entry := uncheckedEntry{Release: declared.Release{Name: path.Base(c.folder), Tool: Tool}}
	if kustomization != nil {
		entry = uncheckedEntry{c.entry(kustomization), kustomization.remoteTarget()}
	}
	what := remotes[0].URL + " is"
	if len(remotes) > 1 {
		what = fmt.Sprintf("%s and %d more are", remotes[0].URL, len(remotes)-1)
	}
	entry.SkippedGist = "Kustomization: its remote resources are not fetched, so any HelmRelease there is not checked"
	entry.At, entry.Skipped = remotes[0].At, "Kustomization: "+what+" remote and not fetched, so any HelmRelease there is not checked"
	c.unchecked = append(c.unchecked, entry)
}

// noteFailure names a build that failed, and each HelmRelease in it.
func (c *cluster) noteFailure(kustomization *object, folder string, result kustomize.Result) {
	err := result.Err
	if _, unsupported := errors.AsType[kustomize.Unsupported](err); !unsupported && !c.mayBeIncomplete() {
		err = declared.Fault(err)
	}
	reads, target := declared.SortedSet(result.Reads, kustomization.reads()), ""
	if kustomization != nil {
		target = kustomization.remoteTarget()
		c.noteUnchecked(kustomization, err, result.Reads)
	} else {
		at := render.Location{File: cmp.Or(kustomize.File(c.repo.Path(folder)), c.repo.Path(folder)), Line: 1, Column: 1}
		c.unchecked = append(c.unchecked, uncheckedEntry{Release: declared.Release{Name: path.Base(folder), Tool: Tool, At: at, MayRead: reads}.Skip(err)})
	}
	for _, source := range result.Sources {
		if source.Text("kind") == "HelmRelease" {
			c.unchecked = append(c.unchecked, uncheckedEntry{declared.Release{
				Name: source.Text("metadata", "name"), Namespace: source.Text("metadata", "namespace"), Tool: Tool, Reads: reads,
				At: c.locate(source, "metadata", "name"), Skipped: folder + " cannot be built: " + err.Error(),
			}, target})
		}
	}
}

// misnamed names the objects that look like a HelmRelease or a Kustomization, and that Flux does not know as one.
func misnamed(files []declared.File) (entries []declared.Release) {
	kindOf := map[string]string{helmGroup: "HelmRelease", kustomizeGroup: "Kustomization"}
	for _, file := range files {
		for _, d := range file.Documents {
			group, _, _ := strings.Cut(d.Text("apiVersion"), "/")
			entry := declared.Release{Name: d.Text("metadata", "name"), Namespace: d.Text("metadata", "namespace"), Tool: Tool}
			switch kind := d.Text("kind"); {
			case entry.Name == "" || kind == "" || group == "" || kind == kindOf[group]:
				continue
			case kindOf[group] != "":
				entry.At, entry.Skipped, entry.Broken = d.At("kind"), fmt.Sprintf("its kind is %q, and not %s", kind, kindOf[group]), !declared.IsTemplate(kind)
			case kind == "HelmRelease":
				entry.At, entry.Skipped = d.At("apiVersion"), fmt.Sprintf("its API group is %s, and not Flux's %s", group, helmGroup)
			default:
				continue
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

// filesBelow lists what a Kustomization that is not followed would read, should its source be a copy of this repository.
func (c *cluster) filesBelow(kustomization *object) []string {
	folder := fromRoot(kustomization.Text("spec", "path"))
	if folder == "." || !c.repo.Exists(c.repo.Path(folder)) {
		return nil
	}
	return c.builder.Reads(c.repo.Path(folder))
}

// unreached names the HelmReleases that no cluster applies, and the files that may lead to one and do not parse.
func (f *finder) unreached(clusters []*cluster) (entries []declared.Release) {
	f.documents(func(at documentID, d declared.Document) {
		if namesChart(d) && !isReached(clusters, at) {
			entries = append(entries, declared.Release{
				Name: d.Text("metadata", "name"), Namespace: d.Text("metadata", "namespace"), Tool: Tool, At: d.At("metadata", "name"),
				Skipped: "no cluster's Kustomizations lead to this HelmRelease",
			})
		}
	})
	for _, file := range f.files {
		if file.Err == nil || isReached(clusters, documentID{file: file.Path, document: -1}) {
			continue
		}
		if text := file.Source.Text; strings.Contains(text, helmGroup+"/") || strings.Contains(text, kustomizeGroup+"/") {
			entries = append(entries, declared.Release{
				Name: path.Base(file.Path), Tool: Tool, At: file.Source.At(0, 0), Skipped: file.Err.Error(),
				Broken: isClusterFolder(path.Dir(f.repo.FromRoot(file.Path))) && !declared.IsTemplate(text) && !f.mayBeIncomplete(),
			})
		}
	}
	return entries
}

// mayBeIncomplete is true where a failed build proves no fault: a submodule may be absent, and a
// .sourceignore may keep a file from Flux.
func (f *finder) mayBeIncomplete() bool {
	return f.repo.HasSubmodules() || f.repo.Exists(f.repo.Path(".sourceignore"))
}

// unusedOverlays names the kustomizations that take in a HelmRelease, and that no cluster leads to: one outside git may apply them.
func (f *finder) unusedOverlays(clusters []*cluster) (entries []declared.Release) {
	var folders []string
	f.documents(func(at documentID, d declared.Document) {
		if namesChart(d) && slices.ContainsFunc(clusters, func(c *cluster) bool { return c.reached[at] }) {
			folders = append(folders, f.topFolders(at.file)...)
		}
	})
	for _, folder := range declared.SortedSet(folders) {
		file := kustomize.File(f.repo.Path(folder))
		if file != "" && !isCovered(clusters, folder) {
			entries = append(entries, declared.Release{
				Name: folder, Tool: Tool, At: render.Location{File: file, Line: 1, Column: 1}, MayRead: f.builder.Reads(f.repo.Path(folder)),
				Skipped: "no cluster's Kustomizations lead to this overlay",
			})
		}
	}
	return entries
}
