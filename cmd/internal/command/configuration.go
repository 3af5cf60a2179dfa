package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/suggest"
)

// loadConfig sets the run's repository and its one configuration, which is empty if there is none.
func (s *session) loadConfig() error {
	start := s.commonFolder()
	s.repository, s.config = repositoryOf(start, start), &config.Config{}
	path, repository := s.flags.String("config"), s.repository
	switch {
	case s.flags.Bool("no-config") && path != "":
		return errors.New("--config and --no-config contradict each other")
	case path != "":
		repository = repositoryOf(path, path)
	case !s.flags.Bool("no-config"):
		path, _ = config.Find(start, repository)
	}
	if path != "" {
		s.debugf("reading %s", path)
		var err error
		if s.config, err = config.Load(relative(path), repository); err != nil {
			return err
		}
	}
	known := s.config.AllEnvironments()
	for _, name := range s.chosenEnvironments() {
		if len(known) == 0 {
			return fmt.Errorf("--env %s: no environments are defined; `chartfit init` starts a %s", name, config.Name)
		}
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has no environment %q%s", s.config.Path, name, suggest.Among(name, known))
		}
	}
	return nil
}

// commonFolder is the nearest folder that holds all the paths given, or else the working directory.
func (s *session) commonFolder() string {
	common := ""
	for _, argument := range s.flags.Args().Slice() {
		info, err := os.Stat(argument)
		if err != nil {
			continue
		}
		folder := absolute(argument)
		if !info.IsDir() {
			folder = filepath.Dir(folder)
		}
		if common == "" {
			common = folder
		}
		for !safefile.Within(common, folder) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	return absolute(common)
}

// configKey is how the configuration knows a chart.
func (c chartLocation) configKey() string {
	switch c.name {
	case stdinName:
		return ""
	case c.path:
		return absolute(c.path)
	}
	return c.name
}

// chosenEnvironments reads --env, which takes commas as Helm's list flags do.
func (s *session) chosenEnvironments() []string {
	var names []string
	for _, word := range s.flags.StringSlice("env") {
		names = append(names, strings.Split(word, ",")...)
	}
	return names
}

// environmentsOf names the environments to check a chart in, "" standing for none, and tells
// whether --env left some out.
func (s *session) environmentsOf(chart chartLocation) (names []string, partial bool) {
	all, chosen := s.config.EnvironmentsOf(s.config.ChartFor(chart.configKey())), s.chosenEnvironments()
	switch {
	case len(chosen) > 0 && chart.name == stdinName:
		return chosen, false
	case len(chosen) > 0:
		names = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !slices.Contains(chosen, name) })
		return names, len(names) < len(all)
	case len(all) == 0 || chart.name == stdinName:
		return []string{""}, false
	}
	return all, false
}

// configured is a target as the configuration alone describes it.
func configured(c *config.Config, chart chartLocation, environment string) (target, error) {
	e, err := c.Resolve(chart.configKey(), environment)
	t := target{
		Chart: chart.path, Name: chart.name, Environment: environment,
		ClusterFiles: e.Cluster, History: e.History, Settings: c.Settings, Policy: c.Sizing, Prices: c.Prices, Budget: c.Budget,
	}
	o := &t.Options
	o.Repository, o.Kinds = chart.repository, c.Kinds
	o.Release, o.Namespace, o.KubeVersion, o.APIVersions = e.Release, e.Namespace, e.KubeVersion, e.APIVersions
	o.ValuesFiles, o.Set = e.Values, e.Set
	if chart.remote.Reference != "" {
		t.remote, o.ShownAs = chart.remote, chart.name
	}
	if t.History.Recording != "" {
		t.History.Recording = relative(t.History.Recording)
	}
	return t, err
}
