package estate

import (
	"cmp"
	"slices"
	"strings"
)

// IsInstalled reports whether the repository says where the release runs, so that it may share that place with others.
func (r Release) IsInstalled() bool {
	return r.IsDeclared() || !r.Assumed && r.Namespace != "" && r.Chart.Kind != Manifests
}

// Clusters groups each selected release with all that run in the same cluster, selected or not.
func (e *Estate) Clusters() ([][]Release, error) {
	if !slices.ContainsFunc(e.Releases, Release.IsInstalled) {
		return nil, nil
	}
	clusters, err := e.AllClusters()
	return slices.DeleteFunc(clusters, func(releases []Release) bool { return !hasSelected(releases) }), err
}

// AllClusters also has those in which no release is selected, since an edit of a shared file may reach them.
func (e *Estate) AllClusters() ([][]Release, error) {
	all, err := e.Everything(nil)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(r Release) bool { return !r.IsInstalled() || e.query.CIValues && !r.IsDeclared() })
	given := len(e.query.Cluster)
	if e.query.Live != nil {
		given++
	}
	return groupByCluster(all, given), nil
}

// groupByCluster takes each environment to be one cluster. Environments with the same cluster files share one,
// unless they install the same release. given is how many of a selected release's cluster files, counted
// from the end, are from the command line.
func groupByCluster(releases []Release, given int) [][]Release {
	type place struct{ environment, files string }
	var places []place
	byPlace := map[place]*group{}
	var alone [][]Release
	for _, r := range releases {
		own := r.Cluster
		if r.Selected {
			own = own[:len(own)-given]
		}
		at := place{r.Environment, strings.Join(own, "\x00")}
		if byPlace[at] == nil {
			places, byPlace[at] = append(places, at), &group{names: map[ID]bool{}}
		}
		if !byPlace[at].add(r) {
			alone = append(alone, []Release{r})
		}
	}
	var groups []*group
	byFiles := map[string]*group{}
	for _, at := range places {
		g, first := byPlace[at], byFiles[at.files]
		hasFiles := at.files != "" || given > 0 && hasSelected(g.releases)
		if hasFiles && first != nil && first.add(g.releases...) {
			continue
		}
		groups = append(groups, g)
		if hasFiles && first == nil {
			byFiles[at.files] = g
		}
	}
	var clusters [][]Release
	for _, g := range groups {
		clusters = append(clusters, g.releases)
	}
	return append(clusters, alone...)
}

func hasSelected(releases []Release) bool {
	return slices.ContainsFunc(releases, func(r Release) bool { return r.Selected })
}

// group is releases that can be installed side by side.
type group struct {
	releases []Release
	names    map[ID]bool
}

// add takes all the releases, or none if the group has one of the same name in the same namespace.
func (g *group) add(releases ...Release) bool {
	name := func(r Release) ID { return ID{Namespace: r.InstalledIn(), Name: cmp.Or(r.Name, r.Chart.Name)} }
	if slices.ContainsFunc(releases, func(r Release) bool { return g.names[name(r)] }) {
		return false
	}
	for _, r := range releases {
		g.releases, g.names[name(r)] = append(g.releases, r), true
	}
	return true
}

// NamesNoRelease reports whether the command line has cluster files, and neither it nor the repository says what is installed.
func (e *Estate) NamesNoRelease() bool {
	return (len(e.query.Cluster) > 0 || e.query.Live != nil) && len(e.query.Paths) == 0 && !slices.ContainsFunc(e.Releases, func(r Release) bool { return !r.Assumed })
}

// ClusterAlone returns a release with no chart, which only carries the command line's cluster files.
func (e *Estate) ClusterAlone() (Release, error) {
	alone := *e
	alone.query = Query{Cluster: e.query.Cluster, Render: e.query.Render, Live: e.query.Live}
	return alone.prepare(Release{})
}

// KnowsNoRelease reports whether a run over the whole repository found only charts, and no values to install them with.
func (e *Estate) KnowsNoRelease() bool {
	return len(e.query.Paths) == 0 && len(e.Releases) > 0 && !slices.ContainsFunc(e.Releases, func(r Release) bool {
		return !r.Assumed || r.LastValuesFile() != "" || r.Name != "" || r.Namespace != ""
	})
}
