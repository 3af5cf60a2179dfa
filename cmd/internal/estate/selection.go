package estate

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// selectReleases takes the declared releases that the query reaches, and then the charts that none of them uses.
func (e *Estate) selectReleases() error {
	q := e.query
	var declared []Release
	if e.looksForDeclared() {
		var err error
		if declared, err = e.declaredReleases(nil); err != nil {
			return err
		}
		if err := e.Config.CheckEnvironments(e.environments(declared)); err != nil {
			return err
		}
	}
	environments, err := e.chosenEnvironments(declared)
	if err != nil {
		return err
	}
	charts, err := e.chartsAskedFor(declared)
	if q.MayBeEmpty && len(q.Paths) == 0 && errors.As(err, new(noChartError)) {
		return nil
	}
	if err != nil {
		return err
	}
	reached := e.reached(declared, charts)
	picked := slices.DeleteFunc(slices.Clone(reached), func(r Release) bool { return !e.picks(r, environments) })
	// A name that none of a chart's releases has is a new installation of it.
	if len(picked) == 0 && len(q.Paths) > 0 && len(charts) > 0 && cmp.Or(q.Render.Release, q.Render.Namespace) != "" {
		reached = nil
	}
	if len(reached) > 0 {
		charts = e.withoutFixtures(e.withoutUsed(charts, declared, q))
	}
	for _, r := range picked {
		if r, err = e.prepare(r); err != nil {
			return err
		}
		e.Releases = append(e.Releases, r)
	}
	if left := len(reached) - len(picked); left > 0 {
		e.LeftOut = append(e.LeftOut, fmt.Sprintf("%s that %s leaves out", report.Plural(left, "release"), e.narrowing()))
	}
	if err := e.selectCharts(charts, environments); err != nil {
		return err
	}
	if len(picked) > 0 {
		e.LeftOut, e.Unreached = append(e.LeftOut, e.unsearched...), e.Unreached+len(e.unsearched)
	}
	e.Releases = markPartial(e.Releases, declared)
	e.Whole = len(e.LeftOut) == 0 && len(q.Environments) == 0 && len(q.Paths) <= 1 && workdir.Absolute(cmp.Or(q.Paths...)) == e.Config.Folder()
	if len(e.Releases) == 0 && (!q.MayBeEmpty || len(q.Paths)+len(reached) > 0) {
		return e.whyNothing(reached)
	}
	e.noteConfigurationsBelow()
	return nil
}

// looksForDeclared is false where the command line describes a release by itself.
func (e *Estate) looksForDeclared() bool {
	q := e.query
	onDisk := slices.ContainsFunc(q.Paths, workdir.Exists)
	return len(q.Paths) == 0 || onDisk && !q.NoConfig && !q.GivesValues() || len(q.Environments) > 0
}

func (e *Estate) environments(releases []Release) []string {
	names := e.Config.AllEnvironments()
	for _, r := range releases {
		if r.Environment != "" {
			names = append(names, r.Environment)
		}
	}
	return declared.SortedSet(names)
}

// chosenEnvironments expands --env.
func (e *Estate) chosenEnvironments(declared []Release) (chosen []string, err error) {
	known := e.environments(declared)
	for _, pattern := range e.query.Environments {
		matching := slices.DeleteFunc(slices.Clone(known), func(name string) bool {
			matches, _ := path.Match(pattern, name)
			return !matches && name != pattern
		})
		switch {
		case len(known) == 0:
			return nil, fmt.Errorf("--env %s: no environments are defined; `chartfit init` starts a %s", pattern, config.Name)
		case len(matching) == 0:
			return nil, fmt.Errorf("%s has no environment %q%s", cmp.Or(e.Config.Path, "the repository"), pattern, suggest.Among(pattern, known))
		}
		chosen = append(chosen, matching...)
	}
	return chosen, nil
}

// reached keeps the declared releases whose chart, declaration or values lie in the paths given, or else in the working directory.
func (e *Estate) reached(declared []Release, charts []Chart) []Release {
	q := e.query
	if len(q.Paths) > 0 && len(charts) > 0 && q.GivesValues() && !slices.ContainsFunc(declared, Release.isConfigured) {
		return nil
	}
	reached := slices.DeleteFunc(slices.Clone(declared), func(r Release) bool {
		if len(q.Paths) == 0 {
			return !e.takesAll() && !r.liesIn(".") && (r.Chart.Kind != Folder || !workdir.Holds(r.Chart.Path, "."))
		}
		return !slices.ContainsFunc(q.Paths, r.liesIn) && !slices.ContainsFunc(charts, func(c Chart) bool { return c.Name == r.Chart.Name })
	})
	isOneChart := len(q.Paths) == 1 && len(charts) == 1
	if q.Installed && isOneChart && q.Render.Release == "" && len(q.Environments) == 0 && len(reached) > 0 && !slices.ContainsFunc(reached, Release.isConfigured) {
		e.noticef("this is %s with its own defaults; for the %s that the repository declares, give no path, or pick one with --release",
			charts[0].Name, report.Plural(len(reached), "release"))
		return nil
	}
	return reached
}

// isConfigured tells an entry of `releases` from a release that a deployment tool declares.
func (r Release) isConfigured() bool { return r.Tool == "" }

// takesAll reports whether a command line with no paths means the whole repository, and not only what is near.
func (e *Estate) takesAll() bool {
	root := cmp.Or(e.Config.Folder(), e.Repository)
	return !workdir.Holds(root, ".") || workdir.Absolute(".") == root
}

func (r Release) liesIn(folder string) bool {
	places := append(r.ValuesInputs(), r.Declared.File)
	if r.Chart.Kind == Folder || r.Chart.Kind == Archive {
		places = append(places, r.Chart.Path)
	}
	return slices.ContainsFunc(places, func(place string) bool { return workdir.Holds(folder, place) })
}

// picks applies --env, -n and --release to a declared release.
func (e *Estate) picks(r Release, environments []string) bool {
	namespace := cmp.Or(e.query.Render.Namespace, e.query.HelmNamespace)
	return (len(environments) == 0 || slices.Contains(environments, r.Environment)) &&
		(namespace == "" || namespace == r.InstalledIn()) && cmp.Or(e.query.Render.Release, r.Name) == r.Name && e.isNamed(r.Name)
}

// narrowing spells the flags that picks applies.
func (e *Estate) narrowing() string {
	q := e.query
	var flags []string
	for _, flag := range [][2]string{
		{"--env", strings.Join(q.Environments, ",")}, {"-n", cmp.Or(q.Render.Namespace, q.HelmNamespace)}, {"--release", q.Render.Release},
		{"--live", strings.Join(e.live.names, " ")},
	} {
		if flag[1] != "" {
			flags = append(flags, flag[0]+" "+flag[1])
		}
	}
	return strings.Join(flags, " ")
}

// withoutUsed leaves out the charts that declared releases use, unless the configuration gives them values of their own.
// If the query asks for what is installed, it also leaves out those that are only found on disk.
func (e *Estate) withoutUsed(charts []Chart, declared []Release, q Query) []Chart {
	used := map[string]bool{}
	for _, r := range declared {
		used[r.Chart.Name] = used[r.Chart.Name] || r.Skipped == "" || len(q.Paths) == 0
	}
	onlyDeclared := q.Installed || cmp.Or(q.Render.Release, q.Render.Namespace) != "" || q.Live != nil
	return slices.DeleteFunc(charts, func(chart Chart) bool {
		entry := e.Config.ChartFor(chart.configKey())
		return chart.Kind != Manifests && entry.IsBare() && (used[chart.Name] || onlyDeclared && entry.Path == "")
	})
}

// withoutFixtures leaves out the charts among a deployment repository's tests and scaffolds, unless they are asked for.
func (e *Estate) withoutFixtures(charts []Chart) []Chart {
	if len(e.query.Paths)+len(e.Config.Charts) > 0 {
		return charts
	}
	all := len(charts)
	charts = slices.DeleteFunc(charts, func(chart Chart) bool { return declared.IsFixture(chart.Path) })
	if left := all - len(charts); left > 0 {
		e.LeftOut = append(e.LeftOut, report.Plural(left, "chart")+" among tests, examples or scaffolds: name one to check it")
	}
	return charts
}

// markPartial notes which charts have releases among all that are not selected.
func markPartial(selected, all []Release) []Release {
	isSelected, partial := map[string]bool{}, map[string]bool{}
	for _, r := range selected {
		isSelected[r.Key] = true
	}
	for _, r := range all {
		partial[r.Chart.Name] = partial[r.Chart.Name] || !isSelected[r.Key]
	}
	for i, r := range selected {
		selected[i].Partial = r.Partial || partial[r.Chart.Name]
	}
	return selected
}

func (e *Estate) whyNothing(reached []Release) error {
	switch name := e.query.Render.Release; {
	case len(reached) > 0 && name != "" && !slices.ContainsFunc(reached, func(r Release) bool { return r.Name == name }):
		var names []string
		for _, r := range reached {
			names = append(names, r.Name)
		}
		return fmt.Errorf("there is no release %q%s", name, cmp.Or(suggest.Near(name, names), "; `chartfit releases` lists them"))
	case len(reached) > 0:
		return fmt.Errorf("no release matches %s; `chartfit releases` lists them", e.narrowing())
	case len(e.LeftOut) > 0:
		return fmt.Errorf("there is nothing to check but %s", strings.Join(e.LeftOut, ", and "))
	}
	return errors.New("there is no chart or release here; run it at the root of the repository, or name a chart")
}

// One returns the only release, for a command that takes no more.
func (e *Estate) One() (Release, error) {
	first := e.Releases[0]
	var environments []string
	charts := map[string]bool{}
	for _, r := range e.Releases {
		charts[r.Chart.Name], environments = true, append(environments, r.Environment)
	}
	switch {
	case len(e.Releases) == 1 && first.Skipped != "":
		return first, fmt.Errorf("%s cannot be checked: %s", first, first.Skipped)
	case len(e.Releases) == 1:
		return first, e.Pull(e.Releases)
	case first.IsDeclared():
		return first, fmt.Errorf("there are %d releases, such as %s; pick one with --release, -n and --env", len(e.Releases), first)
	case len(charts) > 1:
		return first, fmt.Errorf("%s holds %d charts; name one, such as %s", cmp.Or(strings.Join(e.query.Paths, " "), "."), len(charts), first.Chart.Name)
	}
	return first, fmt.Errorf("%s has the environments %s; pick one with --env, or none with --no-config", first.Chart.Name, strings.Join(environments, ", "))
}

// IsSingle reports whether the command line names one release, and not a set that happens to hold one.
func (e *Estate) IsSingle() bool {
	paths, first := e.query.Paths, e.Releases[0]
	namesItsChart := len(paths) == 1 && (!first.IsDeclared() || workdir.Relative(paths[0]) == first.Chart.Path)
	return len(e.Releases) == 1 && (len(e.live.names) == 1 || namesItsChart)
}

// MayShareFiles reports whether the releases have values files that other releases may read.
func (e *Estate) MayShareFiles() bool {
	return !e.live.installed && (!e.IsSingle() || e.Releases[0].IsDeclared())
}
