package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/remote"
)

func remoteFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "version", Usage: "pull this `VERSION` of a remote chart (default: the newest)", Category: chartCategory},
		&cli.BoolFlag{Name: "plain-http", Usage: "pull a remote chart without TLS", Category: chartCategory},
	}
}

func pullFromFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "pull-from", Usage: "let the configuration's charts be pulled from `HOST`", Category: chartCategory}
}

// downloads are a run's remote charts. Each gets its path at once, and is pulled only when it is needed.
type downloads struct {
	folder string
	// wanted holds the charts that are not pulled yet, by path.
	wanted       map[string]remote.Chart
	paths        map[remote.Chart]string
	repositories []string
}

func (s *session) helm() remote.Helm { return remote.Helm{PlainHTTP: s.flags.Bool("plain-http")} }

func mayBeRemote(argument string) bool {
	return remote.IsURL(argument) || remote.MayBeInRepository(argument) && !isOnDisk(argument)
}

// checkVersionFlag refuses a --version that would be ignored, or would apply to several charts.
func (s *session) checkVersionFlag() error {
	local := func(argument string) bool { return !mayBeRemote(argument) }
	if s.flags.String("version") != "" && len(slices.DeleteFunc(s.flags.Args().Slice(), local)) != 1 {
		return errors.New("--version needs exactly one remote chart, such as oci://registry.example/shop or repository/shop")
	}
	return nil
}

// resolveRemote turns an argument for which mayBeRemote holds into a chart.
func (s *session) resolveRemote(reference string) ([]chartLocation, error) {
	if !remote.IsURL(reference) {
		if err := s.checkRepository(reference); err != nil {
			return nil, err
		}
	}
	chart := remote.Chart{Reference: reference}
	chart.Version = cmp.Or(s.flags.String("version"), s.config.ChartFor(chart.Name()).Version)
	location, err := s.reserve(chart)
	return []chartLocation{location}, err
}

// checkRepository tells a chart of one of Helm's repositories from a mistyped path.
func (s *session) checkRepository(reference string) (err error) {
	repository, _, _ := strings.Cut(reference, "/")
	if s.downloads.repositories == nil {
		s.downloads.repositories, err = s.helm().Repositories(s.ctx)
	}
	switch {
	case slices.Contains(s.downloads.repositories, repository):
		return nil
	case isOnDisk(repository):
		return fmt.Errorf("no chart at %s: no such file or directory", reference)
	case err != nil:
		return fmt.Errorf("no chart at %s: no such file or directory, and %w", reference, err)
	}
	return fmt.Errorf("no chart at %s: no such file or directory, and no Helm repository %s (helm repo add)", reference, repository)
}

// configuredRemote resolves a remote chart that only the configuration names. Whoever can change the
// repository chooses its URL, so the command line has to allow the host. The URL of a Helm
// repository is the user's own choice.
func (s *session) configuredRemote(entry config.Chart) ([]chartLocation, error) {
	chart := remote.Chart{Reference: entry.Path, Version: entry.Version}
	if !remote.IsURL(entry.Path) {
		if err := s.checkRepository(entry.Path); err != nil {
			return nil, fmt.Errorf("%s: %w", s.config.Path, err)
		}
	} else if !slices.Contains(splitCommas(s.flags.StringSlice("pull-from")), chart.Host()) {
		s.skipped = append(s.skipped, fmt.Sprintf("%s, which needs --pull-from %s", chart.Name(), chart.Host()))
		return nil, nil
	}
	location, err := s.reserve(chart)
	return []chartLocation{location}, err
}

// reserve gives a remote chart the path that pull will write.
func (s *session) reserve(chart remote.Chart) (chartLocation, error) {
	d := &s.downloads
	if d.folder == "" {
		folder, err := os.MkdirTemp("", "chartfit-pull-")
		if err != nil {
			return chartLocation{}, err
		}
		s.onClose(func() { _ = os.RemoveAll(folder) })
		d.folder, d.wanted, d.paths = folder, map[string]remote.Chart{}, map[remote.Chart]string{}
	}
	path, known := d.paths[chart]
	if !known {
		path = filepath.Join(d.folder, strconv.Itoa(len(d.paths)), "chart.tgz")
		d.paths[chart], d.wanted[path] = path, chart
	}
	return chartLocation{path: path, name: chart.Name(), repository: d.folder, remote: chart}, nil
}

// pull downloads the remote charts among the targets, a few at a time.
func (s *session) pull(targets ...target) error {
	var group errgroup.Group
	group.SetLimit(4)
	failures := make([]error, len(targets))
	for i, t := range targets {
		if chart, ok := s.downloads.wanted[t.Chart]; ok {
			delete(s.downloads.wanted, t.Chart)
			s.debugf("pulling %s %s", t.Name, chart.Version)
			group.Go(func() error {
				failures[i] = s.helm().Pull(s.ctx, chart, t.Chart)
				return nil
			})
		}
	}
	_ = group.Wait() // the first failure in the targets' order counts
	return cmp.Or(failures...)
}

func (t target) isRemote() bool { return t.Options.ShownAs != "" }
