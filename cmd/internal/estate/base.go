package estate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/gitbase"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// Base is the commit that --base compares with.
type Base struct {
	// Ref is as the user gave it.
	Ref string
	*gitbase.Base
	now *Estate
	// configChanged is true if the change touches the configuration. oldConfig is then the base's, if it had a valid one.
	configChanged bool
	oldConfig     *config.Config
	// mayRemoveInputs is true if the change touches a manifest or a link, or deletes a file.
	mayRemoveInputs bool
	// declared are the base's declared releases by key, once they are needed.
	declared map[string]Release
	// noticed counts the StandIns that the user has been told of.
	noticed int
	// err is the first failure to lay out a file.
	err error
}

// OpenBase finds the merge base with a ref. Close removes its files.
func (e *Estate) OpenBase(ref string) (*Base, error) {
	base, err := gitbase.Open(e.ctx, e.Repository, ref)
	if err != nil {
		return nil, err
	}
	e.cleanups = append(e.cleanups, func() { _ = base.Close() })
	b := &Base{Ref: ref, Base: base, now: e}
	b.mayRemoveInputs = slices.ContainsFunc(base.Changed(), func(name string) bool {
		info, err := os.Lstat(filepath.Join(e.Repository, name))
		return err != nil || !info.Mode().IsRegular() || declared.IsYAML(name)
	})
	path := cmp.Or(e.Config.Path, filepath.Join(e.Repository, config.Name))
	if b.configChanged = !e.query.NoConfig && base.Affects(path); !b.configChanged {
		return b, nil
	}
	old, err := base.LayOut(e.ctx, path)
	if err != nil || old == "" {
		return b, err
	}
	if loaded, err := config.Load(old, base.Root); err == nil {
		b.oldConfig = loaded
	} else {
		e.noticef("the base's %s is not valid, so the present one is used for the base too", filepath.Base(path))
	}
	return b, nil
}

// Narrow leaves the estate with the releases that the change reaches, which are given by their keys.
func (b *Base) Narrow(reached map[string]bool) {
	e := b.now
	var kept []Release
	charts, releases := map[string]bool{}, 0
	for _, r := range e.Releases {
		switch {
		case reached[r.Key]:
			kept = append(kept, r)
		case r.IsDeclared():
			releases++
		default:
			charts[r.Chart.Name] = true
		}
	}
	for _, r := range kept {
		delete(charts, r.Chart.Name)
	}
	for _, left := range []struct {
		count int
		noun  string
	}{{releases, "release"}, {len(charts), "chart"}} {
		if left.count > 0 {
			e.LeftOut = append(e.LeftOut, fmt.Sprintf("%s that nothing since %s affects", report.Plural(left.count, left.noun), b.Ref))
		}
	}
	e.Whole = e.Whole && len(kept) == len(e.Releases)
	e.Releases = markPartial(kept, e.Releases)
}

// Reaches reports whether the change touches anything that a release is made from.
func (b *Base) Reaches(r Release) (bool, error) {
	if err := b.canCompare(r); err != nil {
		return false, err
	}
	mapped, err := b.now.mappedDependencies(r)
	switch {
	case err != nil:
		return false, err
	case b.configChanged || b.Affects(slices.DeleteFunc(slices.Concat(r.Cluster, mapped), IsPipe)...):
		return true, nil
	case r.Tool == "":
		return b.Affects(r.Inputs()...), nil
	case !b.mayRemoveInputs && !b.Affects(r.Inputs()...):
		return false, nil
	}
	// A change may take away a file that the release read, and one file may declare many releases of which it alters few.
	old, existed, err := b.declaredBefore(r)
	inputs := r.Inputs()
	for _, input := range old.Inputs() {
		inputs = append(inputs, filepath.Join(b.now.Repository, workdir.RelativeTo(b.Root, input)))
	}
	return b.Affects(inputs...) && (!existed || !b.isSame(old, r)), err
}

// canCompare refuses a release that has no past in the repository.
func (b *Base) canCompare(r Release) error {
	switch {
	case r.Installation != nil:
		return errors.New("--base compares a repository with its past, and these releases are the cluster's")
	case r.Chart.Kind == Manifests:
		return errors.New("--base cannot tell what the manifests on stdin were before; use --baseline")
	case r.Chart.Kind != Remote && !r.IsDeclared() && !workdir.Holds(b.now.Repository, r.Chart.Path):
		return fmt.Errorf("--base compares within one repository, and %s lies outside %s", r.Chart.Name, b.now.Repository)
	}
	return nil
}

// Before returns a release as it was at the base, ready for a job; existed is false for a new one.
// Its names, the rules' settings and the history stay the present ones, so that only what it renders differs.
func (b *Base) Before(r Release) (old Release, existed bool, err error) {
	if err := b.canCompare(r); err != nil {
		return old, false, err
	}
	before := b.bareBefore
	if r.IsDeclared() {
		before = b.declaredBefore
	}
	if old, existed, err = before(r); err != nil || !existed {
		return old, false, err
	}
	old.Chart.Name, old.History, old.Render.Kinds = r.Chart.Name, r.History, r.Render.Kinds
	b.layOutInputs(&old)
	for _, standIn := range b.StandIns[b.noticed:] {
		b.now.noticef("the base's version of %s is not at hand, so the present one stands in for it", workdir.RelativeTo(b.Root, standIn))
	}
	b.noticed = len(b.StandIns)
	pulled := []Release{old}
	err = b.now.Pull(pulled)
	old = pulled[0]
	old.Render.Dependencies = slices.Clone(old.Render.Dependencies)
	for i, dependency := range old.Render.Dependencies {
		if !filepath.IsAbs(dependency.Path) { // from a chart source, not pulled
			old.Render.Dependencies[i].Path = cmp.Or(b.fileBefore(dependency.Path), dependency.Path)
		}
	}
	return old, old.Skipped == "", cmp.Or(b.err, err)
}

// bareBefore installs the base's chart as the base's configuration did. Where that did not know
// the chart or the environment, the present one applies, so that listing a chart brings no findings.
func (b *Base) bareBefore(r Release) (old Release, existed bool, err error) {
	e, chart := b.now, r.Chart
	if chart.Kind != Remote {
		place, err := b.LayOut(e.ctx, chart.Path)
		if err != nil || place == "" || chart.Kind == Folder && !workdir.Exists(filepath.Join(place, "Chart.yaml")) {
			return r, false, err
		}
		chart.Path, chart.Repository = place, b.Root
	}
	if !b.configures(r, chart) {
		r.Chart, r.Render.Repository = chart, chart.Repository
		return r, true, nil
	}
	if chart.Kind == Remote {
		entry, wanted := b.oldConfig.ChartFor(chart.Name), chart.Remote
		wanted.Version = cmp.Or(e.query.Version, entry.Version)
		if len(e.query.Paths) == 0 {
			wanted.Reference = entry.Path // with the base's tag
		}
		if chart, err = e.reserve(wanted); err != nil {
			return r, false, err
		}
	}
	old, _ = e.bareRelease(b.oldConfig, chart, r.Environment) // the error is that the files are not laid out yet
	b.layOutInputs(&old)
	if old, err = e.prepare(old); err != nil {
		return r, false, err
	}
	r.Chart, r.Render, r.Cluster = old.Chart, old.Render, old.Cluster
	return r, true, nil
}

// configures reports whether the base's configuration knew the chart in the release's environment.
func (b *Base) configures(r Release, chart Chart) bool {
	if b.oldConfig == nil {
		return false
	}
	entry := b.oldConfig.ChartFor(chart.configKey())
	environments := b.oldConfig.EnvironmentsOf(entry)
	isListed := entry.Path != "" || len(b.oldConfig.Charts) == 0
	return isListed && (slices.Contains(environments, r.Environment) || len(environments) == 0 && r.Environment == "")
}

// layOutInputs points a release at the base's files, and leaves out those that are new.
func (b *Base) layOutInputs(r *Release) {
	layers := r.Render.Layers
	r.Render.Layers, r.Required = nil, nil
	for _, layer := range layers {
		if place := b.fileBefore(layer.File); place != "" || layer.Values != "" {
			layer.File = cmp.Or(place, layer.File)
			r.Render.Layers = append(r.Render.Layers, layer)
		}
	}
	cluster := r.Cluster
	r.Cluster = nil
	for _, file := range cluster {
		if place := b.fileBefore(file); place != "" {
			r.Cluster = append(r.Cluster, place)
		}
	}
	r.Render.SetFile = slices.Clone(r.Render.SetFile)
	for i, flag := range r.Render.SetFile {
		pairs := strings.Split(flag, ",")
		for j, pair := range pairs {
			key, file, _ := strings.Cut(pair, "=")
			if place := b.fileBefore(file); place != "" {
				pairs[j] = key + "=" + filepath.ToSlash(place)
			}
		}
		r.Render.SetFile[i] = strings.Join(pairs, ",")
	}
}

// fileBefore lays out a file, and is empty for one that is new. A failure goes to b.err.
func (b *Base) fileBefore(file string) (place string) {
	if file == "" || IsPipe(file) || b.err != nil {
		return file
	}
	if b.declared != nil && workdir.Holds(b.Root, file) && workdir.Exists(file) {
		return file // the whole commit is laid out
	}
	place, b.err = b.LayOut(b.now.ctx, file)
	return place
}

// IsBorrowed reports whether a file of the base is only the present one, standing in for a version that is not at hand.
func (b *Base) IsBorrowed(file string) bool {
	return slices.ContainsFunc(b.StandIns, func(standIn string) bool { return workdir.Holds(standIn, file) })
}
