package command

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/gitbase"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
)

func baseFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "base", Usage: usage} }

// baseCommit is what --base compares with.
type baseCommit struct {
	*gitbase.Base
	s *session
	// configChanged is true if the change touches the configuration. oldConfig is then the base's, if it had a valid one.
	configChanged bool
	oldConfig     *config.Config
	noticed       int   // of StandIns
	err           error // the first failure to lay out a file
}

// openBase returns nil without --base.
func (s *session) openBase() (*baseCommit, error) {
	if !s.flags.IsSet("base") {
		return nil, nil
	}
	base, err := gitbase.Open(s.ctx, s.repository, s.flags.String("base"))
	if err != nil {
		return nil, err
	}
	s.onClose(func() { _ = base.Close() })
	s.debugf("the base is %s", base.Commit)

	b := &baseCommit{Base: base, s: s}
	path := cmp.Or(s.config.Path, filepath.Join(s.repository, config.Name))
	if b.configChanged = !s.flags.Bool("no-config") && base.Affects(path); !b.configChanged {
		return b, nil
	}
	old, err := base.LayOut(s.ctx, path)
	if err != nil || old == "" {
		return b, err
	}
	if loaded, err := config.Load(old, base.Root); err == nil {
		b.oldConfig = loaded
	} else {
		s.noticef("the base's %s is not valid, so the present one is used for the base too", filepath.Base(path))
	}
	return b, nil
}

// affects reports whether the change touches anything that a target is made from.
func (b *baseCommit) affects(t target) bool {
	inputs := slices.Concat([]string{t.Chart}, t.Options.ValuesFiles, t.ClusterFiles)
	for _, flag := range t.Options.SetFile {
		for _, pair := range strings.Split(flag, ",") {
			_, file, _ := strings.Cut(pair, "=")
			inputs = append(inputs, file)
		}
	}
	return b.configChanged || b.Affects(slices.DeleteFunc(inputs, b.isPiped)...)
}

func (b *baseCommit) isPiped(name string) bool {
	_, piped := b.s.piped[name]
	return piped
}

// canCompare refuses a target that has no past in the repository.
func (b *baseCommit) canCompare(t target) error {
	switch {
	case t.Chart == stdinName:
		return errors.New("--base cannot tell what the manifests on stdin were before; use --baseline")
	case !t.isRemote() && !safefile.Within(b.s.repository, absolute(t.Chart)):
		return fmt.Errorf("--base compares within one repository, and %s lies outside %s", t.Name, b.s.repository)
	}
	return nil
}

// before returns a target as it was at the base, ready for a job; existed is false for a new chart.
// The rules' settings and the history stay the present ones, so that only the release differs.
func (b *baseCommit) before(t target) (old target, existed bool, err error) {
	if err := b.canCompare(t); err != nil {
		return old, false, err
	}
	chart := chartLocation{path: t.Chart, name: t.Name, repository: t.Options.Repository, remote: t.remote}
	if !t.isRemote() {
		place, err := b.LayOut(b.s.ctx, t.Chart)
		if err != nil || place == "" || !isArchive(place) && !isOnDisk(filepath.Join(place, "Chart.yaml")) {
			return old, false, err
		}
		chart = chartLocation{path: place, name: place, repository: b.Root}
	}
	old, err = b.asConfigured(t, chart)
	b.layOutInputs(&old)
	if err := cmp.Or(b.err, err); err != nil {
		return old, false, err
	}
	for _, standIn := range b.StandIns[b.noticed:] {
		b.s.noticef("the base's version of %s is not at hand, so the present one stands in for it", relativeTo(b.Root, standIn))
	}
	b.noticed = len(b.StandIns)
	return old, true, b.s.pull(old)
}

// asConfigured installs the base's chart as the base's configuration did. Where that did not know
// the chart or the environment, the present one applies, so that listing a chart brings no findings.
func (b *baseCommit) asConfigured(t target, chart chartLocation) (target, error) {
	if !b.configures(t, chart) {
		t.Chart, t.Options.Repository = chart.path, chart.repository
		return t, nil
	}
	if t.isRemote() {
		entry, wanted := b.oldConfig.ChartFor(t.Name), t.remote
		wanted.Version = cmp.Or(b.s.flags.String("version"), entry.Version)
		if b.s.flags.NArg() == 0 {
			wanted.Reference = entry.Path // with the base's tag
		}
		var err error
		if chart, err = b.s.reserve(wanted); err != nil {
			return t, err
		}
	}
	// The error is that the files are not there, which allBefore sees to.
	old, _ := configured(b.oldConfig, chart, t.Environment)
	old.Options.ValuesFiles, old.ClusterFiles = b.allBefore(old.Options.ValuesFiles), b.allBefore(old.ClusterFiles)
	b.s.applyFlags(&old)
	if err := b.s.readInputs(&old); err != nil {
		return t, err
	}
	t.Chart, t.Options, t.ClusterFiles = old.Chart, old.Options, old.ClusterFiles
	t.Options.Kinds = b.s.config.Kinds
	return t, nil
}

func (b *baseCommit) configures(t target, chart chartLocation) bool {
	if b.oldConfig == nil {
		return false
	}
	entry := b.oldConfig.ChartFor(chart.configKey())
	environments := b.oldConfig.EnvironmentsOf(entry)
	isListed := entry.Path != "" || len(b.oldConfig.Charts) == 0
	return isListed && (slices.Contains(environments, t.Environment) || len(environments) == 0 && t.Environment == "")
}

// layOutInputs points a target at the base's files.
func (b *baseCommit) layOutInputs(t *target) {
	t.Options.ValuesFiles, t.ClusterFiles = b.allBefore(t.Options.ValuesFiles), b.allBefore(t.ClusterFiles)
	t.Options.SetFile = slices.Clone(t.Options.SetFile)
	for i, flag := range t.Options.SetFile {
		pairs := strings.Split(flag, ",")
		for j, pair := range pairs {
			key, file, _ := strings.Cut(pair, "=")
			if places := b.allBefore([]string{file}); len(places) > 0 {
				pairs[j] = key + "=" + filepath.ToSlash(places[0])
			}
		}
		t.Options.SetFile[i] = strings.Join(pairs, ",")
	}
}

// allBefore lays out files, and leaves out those that are new. A failure goes to b.err.
func (b *baseCommit) allBefore(files []string) (places []string) {
	for _, place := range files {
		if place != "" && b.err == nil && !b.isPiped(place) {
			place, b.err = b.LayOut(b.s.ctx, place)
		}
		if place != "" {
			places = append(places, place)
		}
	}
	return places
}
