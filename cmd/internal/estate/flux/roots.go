package flux

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/kustomize"
)

// clusters finds the folders that clusters start from, and follows each.
//
// A bootstrapped cluster names its own folder. Else the first Kustomization is outside git, and the
// folder is one whose Kustomizations nothing else applies.
func (f *finder) clusters() (clusters []*cluster) {
	named, paths, others := f.kustomizations()
	follow := func(folder string, isNamed bool) {
		c := &cluster{finder: f, folder: folder, isCertain: isNamed || isClusterFolder(folder)}
		c.follow()
		clusters = append(clusters, c)
	}
	for _, folder := range named {
		follow(folder, true)
	}
	// The Kustomizations that no cluster applies so far, by the folders that may be their clusters. A folder
	// that a Kustomization from outside it points to is not one.
	starts := map[string][]documentID{}
	for _, at := range others {
		if isReached(clusters, at) {
			continue
		}
		for _, folder := range f.topFolders(at.file) {
			if !slices.ContainsFunc(paths, func(p pathFrom) bool { return within(p.path, folder) && !within(p.path, p.file) }) {
				starts[folder] = append(starts[folder], at)
			}
		}
	}
	folders := slices.SortedFunc(maps.Keys(starts), func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), cmp.Compare(a, b))
	})
	// If some look like clusters, by their name or their neighbours, the rest are not taken for any.
	likely := slices.DeleteFunc(slices.Clone(folders), func(folder string) bool {
		return !isClusterFolder(folder) && !slices.ContainsFunc(named, func(other string) bool { return path.Dir(other) == path.Dir(folder) })
	})
	if len(likely)+len(named) > 0 {
		folders = likely
	}
	for _, folder := range folders {
		// Two overlays of one base are two clusters, although the first has reached the base's Kustomizations.
		isNewOverlay := kustomize.File(f.repo.Path(folder)) != "" && !isCovered(clusters, folder)
		if isNewOverlay || slices.ContainsFunc(starts[folder], func(at documentID) bool { return !isReached(clusters, at) }) {
			follow(folder, false)
		}
	}
	// One that a later cluster turned out to build is a part of that.
	for i := len(clusters) - 1; i >= len(named); i-- {
		if slices.ContainsFunc(clusters, func(c *cluster) bool { return c != clusters[i] && c.covers(clusters[i].folder) }) {
			clusters = slices.Delete(clusters, i, i+1)
		}
	}
	nameEnvironments(clusters)
	return clusters
}

// covers reports whether the cluster builds a folder.
func (c *cluster) covers(folder string) bool {
	return c.built[folder] || c.read[kustomize.File(c.repo.Path(folder))]
}

func isCovered(clusters []*cluster, folder string) bool {
	return slices.ContainsFunc(clusters, func(c *cluster) bool { return c.covers(folder) })
}

// isReached reports whether one of the clusters applies a document, or has failed to build its file.
func isReached(clusters []*cluster, at documentID) bool {
	return slices.ContainsFunc(clusters, func(c *cluster) bool { return c.reached[at] || c.failedOn[at.file] })
}

// pathFrom is a Kustomization's path, and the file that holds it. Both start at the root.
type pathFrom struct{ path, file string }

// kustomizations lists the folders that clusters name as their own, and the paths and documents of the other Kustomizations.
func (f *finder) kustomizations() (named []string, paths []pathFrom, others []documentID) {
	f.documents(func(at documentID, d declared.Document) {
		folder, file := d.Text("spec", "path"), f.repo.FromRoot(at.file)
		switch {
		case d.Is(operatorGroup, "FluxInstance"):
			if folder = d.Text("spec", "sync", "path"); folder != "" && f.repo.Exists(f.repo.Path(fromRoot(folder))) {
				named = append(named, fromRoot(folder))
			}
		case !d.Is(kustomizeGroup, "Kustomization"):
		case d.Text("metadata", "name") == bootstrapName && folder != "" && f.repo.Exists(f.repo.Path(fromRoot(folder))):
			named = append(named, fromRoot(folder))
		case folder != "" || d.Node("spec", "sourceRef") != nil:
			others = append(others, at)
			if folder != "" {
				paths = append(paths, pathFrom{fromRoot(folder), file})
			}
		}
	})
	return declared.SortedSet(named), paths, others
}

func isClusterWord(step string) bool {
	return slices.Contains([]string{"cluster", "clusters"}, strings.ToLower(step))
}

func isClusterFolder(folder string) bool {
	return slices.ContainsFunc(strings.Split(folder, "/"), isClusterWord)
}

// topFolders gives, from the root, the outermost kustomizations that include a file, or else its own folder.
func (f *finder) topFolders(file string) (folders []string) {
	seen := map[string]bool{}
	var climb func(name string)
	climb = func(name string) {
		for _, folder := range f.includersOf(name) {
			if seen[folder] {
				continue
			}
			seen[folder] = true
			if len(f.includersOf(folder)) == 0 {
				folders = append(folders, f.repo.FromRoot(folder))
			}
			climb(folder)
		}
	}
	climb(file)
	switch own := path.Dir(file); {
	case len(folders) > 0:
		return folders
	case len(seen) > 0: // a cycle, which the build reports
		return []string{f.repo.FromRoot(f.includersOf(file)[0])}
	case kustomize.File(own) == "":
		return []string{f.repo.FromRoot(own)}
	}
	return nil
}

func (f *finder) includersOf(name string) []string {
	if f.includers != nil {
		return f.includers[name]
	}
	f.includers = map[string][]string{}
	for _, folder := range kustomize.Folders(f.repo.Files()) {
		outline := kustomize.OutlineOf(f.repo, folder)
		if outline.Invalid { // it is taken to list the files beside it, so that a build comes to report it
			for _, file := range f.files {
				if path.Dir(file.Path) == folder {
					outline.Includes = append(outline.Includes, f.repo.Resolve(file.Path))
				}
			}
		}
		for _, included := range outline.Includes {
			f.includers[included] = append(f.includers[included], folder)
		}
	}
	return f.includers[name]
}

// looseFolders is for a repository whose Kustomizations are kept elsewhere. Each outermost kustomization
// that holds a HelmRelease stands for a cluster, and so do the files that no kustomization lists.
func (f *finder) looseFolders() (clusters []*cluster) {
	var folders []string
	f.documents(func(at documentID, d declared.Document) {
		if namesChart(d) {
			folders = append(folders, f.topFolders(at.file)...)
		}
	})
	for _, folder := range declared.SortedSet(folders) {
		c := &cluster{finder: f, folder: folder, isLoose: true}
		c.follow()
		clusters = append(clusters, c)
	}
	// Folders are environments only if they hold the same release.
	seen := map[reference]bool{}
	for _, c := range clusters {
		for _, object := range c.helmReleases {
			id := reference{Name: object.name()}
			if seen[id] {
				nameEnvironments(clusters)
				return clusters
			}
			seen[id] = true
		}
	}
	return clusters
}

// nameEnvironments calls each cluster by what follows `clusters` in its folder, or else by the steps that tell it from the others.
func nameEnvironments(clusters []*cluster) {
	steps := make([][]string, len(clusters))
	for i, c := range clusters {
		steps[i] = strings.Split(c.folder, "/")
	}
	shared := func(step func([]string) string) bool {
		return !slices.ContainsFunc(steps, func(own []string) bool { return len(own) < 2 || step(own) != step(steps[0]) })
	}
	for len(steps) > 0 && shared(func(own []string) string { return own[0] }) && !isClusterWord(steps[0][0]) {
		for i := range steps {
			steps[i] = steps[i][1:]
		}
	}
	for len(steps) > 1 && shared(func(own []string) string { return own[len(own)-1] }) {
		for i := range steps {
			steps[i] = steps[i][:len(steps[i])-1]
		}
	}
	names := map[string]int{}
	for i, c := range clusters {
		own := steps[i]
		if at := slices.IndexFunc(own, isClusterWord); at >= 0 && at < len(own)-1 {
			own = own[at+1:]
		}
		c.environment = strings.Trim(strings.Join(own, "-"), ".")
		names[c.environment]++
	}
	for _, c := range clusters {
		if names[c.environment] > 1 {
			c.environment = strings.ReplaceAll(c.folder, "/", "-")
		}
	}
}
