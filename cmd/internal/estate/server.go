package estate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
)

// FindServer resolves a query's one server of history, without looking for releases. It is not set if nothing names one.
func FindServer(query Query) (HistorySource, error) {
	e := &Estate{query: query, resources: &resources{}}
	if err := e.loadConfig(); err != nil {
		return HistorySource{}, err
	}
	environment := cmp.Or(query.Environments...)
	if known := e.Config.AllEnvironments(); environment != "" && !slices.Contains(known, environment) {
		return HistorySource{}, fmt.Errorf("the configuration has no environment %q%s", environment, suggest.Among(environment, known))
	}
	var sources []HistorySource
	for _, configured := range e.Config.Histories(func(name string) bool { return environment == "" || name == environment }) {
		if source := query.History.layOver(configured); source.IsSet() && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	switch {
	case len(sources) > 1 && environment == "":
		return HistorySource{}, errors.New("the configuration has several settings of history: pick one with --env, or give --prometheus URL and --no-config")
	case len(sources) > 1:
		return HistorySource{}, fmt.Errorf("the environment %q has several settings of history: give --prometheus URL and --no-config", environment)
	}
	return cmp.Or(sources...), nil
}
