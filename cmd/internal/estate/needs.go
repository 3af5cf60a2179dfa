package estate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// Need is a chart from elsewhere that no flag brings.
type Need struct {
	// Host is what --pull-from would take, if anything. Source is a prefix for --chart-source.
	Host, Source string
	// Name is the chart's name, or with Git its folder.
	Name string
	Git  bool
}

// NeedOf describes a chart from elsewhere, without the credentials of its URL.
func NeedOf(chart declared.Chart) Need {
	need := Need{Host: remoteChart(chart).Host(), Source: cmp.Or(chart.Alias, remote.Chart{Reference: chart.URL}.Name()), Name: chart.Name, Git: chart.Git}
	if chart.Git && chart.URL != "" {
		need.Source = declared.RepositoryName(chart.URL)
	}
	return need
}

// Hosts lists what --pull-from must allow to meet the needs.
func Hosts(needs []Need) (hosts []string) {
	for _, need := range needs {
		if need.Host != "" {
			hosts = append(hosts, need.Host)
		}
	}
	return declared.SortedSet(hosts)
}

// noticeNeeds tells the flags that would check the selected releases that lack a chart.
func (e *Estate) noticeNeeds(releases []Release) {
	var needs []Need
	count := 0
	for _, r := range releases {
		if r.Selected && len(r.Needs) > 0 && slices.ContainsFunc(e.Releases, func(now Release) bool { return now.Declared == r.Declared }) {
			needs, count = append(needs, r.Needs...), count+1
		}
	}
	if count == 0 || e.downloads.noticed {
		return
	}
	e.downloads.noticed = true
	charts, _ := FindCharts(e.Repository) // it only serves a suggestion
	folders, remotes := LikelySources(needs, charts, e.Repository)
	hosts, sources := Hosts(needs), map[string]bool{}
	for _, need := range needs {
		if need.Host == "" {
			sources[fmt.Sprintf("--chart-source %s=%s", need.Source, cmp.Or(folders[need.Source], "FOLDER"))] = true
		}
	}
	maps.DeleteFunc(folders, func(source, folder string) bool { return sources["--chart-source "+source+"="+folder] })
	flags := slices.Sorted(maps.Keys(sources))
	if len(hosts) > 0 {
		flags = slices.Insert(flags, 0, "--pull-from "+strings.Join(hosts, ","))
	}
	e.noticef("to check %s, add %s", report.Plural(count, "more release"), strings.Join(flags, " "))
	for _, source := range slices.Sorted(maps.Keys(folders)) {
		e.noticef("if the charts of %s are those in %s, --chart-source %[1]s=%[2]s takes them from there", source, folders[source])
	}
	for _, name := range remotes {
		e.noticef("if %s is this repository, list it under `remotes` in the configuration", name)
	}
}

// LikelySources guesses which needs the repository could meet itself. folders holds, by source, one
// that has most of its charts by name. remotes are the git repositories whose charts have the same paths here.
func LikelySources(needs []Need, charts []string, repository string) (folders map[string]string, remotes []string) {
	names, isChart := map[string]map[string]bool{}, map[string]bool{}
	parents := map[string]bool{}
	for _, chart := range charts {
		chart = workdir.Relative(chart)
		isChart[chart], parents[path.Dir(chart)] = true, true
	}
	for _, need := range needs {
		if need.Git && isChart[workdir.Relative(filepath.Join(repository, need.Name))] {
			remotes = append(remotes, need.Source)
		} else if !need.Git && need.Name != "" {
			if names[need.Source] == nil {
				names[need.Source] = map[string]bool{}
			}
			names[need.Source][need.Name] = true
		}
	}
	folders = map[string]string{}
	for source, wanted := range names {
		// One match may be a chart that only wraps its namesake.
		most := max(len(wanted)/2, 1)
		for _, parent := range slices.Sorted(maps.Keys(parents)) {
			held := 0
			for name := range wanted {
				if isChart[path.Join(parent, name)] {
					held++
				}
			}
			if held > most {
				folders[source], most = parent, held
			}
		}
	}
	return folders, declared.SortedSet(remotes)
}
