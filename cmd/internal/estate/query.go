package estate

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/render"
)

// Query is what a command line says about the releases that it wants.
type Query struct {
	// Paths are charts, folders, files that declare releases, or "-". None stands for the whole repository.
	Paths []string
	// Environments are names, in which * stands for any text.
	Environments []string
	// Render is laid over each selected release. Its Release and Namespace name a bare chart's, and pick among declared ones.
	Render render.Options
	// HelmNamespace is the -n that Helm takes for itself before it runs a plugin. Where none was given, Helm passes the namespace of
	// the kubectl context, which is why the configuration wins over it.
	HelmNamespace string
	Cluster       []string
	History       HistoryQuery

	// Live is nil unless the command line has --live.
	Live *LiveQuery

	ConfigFile string
	NoConfig   bool

	// Version is that of the one remote chart among Paths. PullFrom are the hosts that the repository's files may name.
	Version   string
	PullFrom  []string
	PlainHTTP bool
	// ChartSources are PREFIX=FOLDER, and ChartCache is the folder that keeps pulled charts.
	ChartSources []string
	ChartCache   string

	// ValuesSources are the values of --values-source.
	ValuesSources []string

	// CIValues adds a release for each of a chart's ci/*-values.yaml files.
	CIValues bool
	// Installed leaves out the charts that are only found on disk, if the repository declares releases.
	// One chart given alone then stays a bare chart, unless a flag or `releases` picks among its releases.
	Installed bool
	// MayBeEmpty makes it no error if there are no paths, and the repository has no chart or release.
	MayBeEmpty bool
	// Tracked leaves out the releases whose declaration, or else whose chart, is not in git's index.
	Tracked bool
}

type valuesFlag struct {
	name  string
	given []string
}

func (q Query) valuesFlags() []valuesFlag {
	o := q.Render
	return []valuesFlag{
		{"--values", o.ValuesFiles}, {"--set", o.Set}, {"--set-string", o.SetString}, {"--set-json", o.SetJSON}, {"--set-file", o.SetFile},
		{"--set-literal", o.SetLiteral},
	}
}

// GivesValues reports whether the command line has values of its own.
func (q Query) GivesValues() bool {
	return slices.ContainsFunc(q.valuesFlags(), func(flag valuesFlag) bool { return len(flag.given) > 0 })
}

// layOver overrides a release's settings and adds to its lists.
func (q Query) layOver(r Release) Release {
	given, o := q.Render, &r.Render
	if !r.IsDeclared() {
		r.Name, r.Namespace = cmp.Or(given.Release, r.Name), cmp.Or(given.Namespace, r.Namespace, q.HelmNamespace)
		o.Release, o.Namespace = r.Name, r.Namespace
	}
	o.KubeVersion = cmp.Or(given.KubeVersion, o.KubeVersion)
	o.APIVersions = slices.Concat(o.APIVersions, given.APIVersions)
	o.Layers = slices.Concat(o.Layers, fileLayers(given.ValuesFiles))
	o.Set, o.SetString = slices.Concat(o.Set, given.Set), slices.Concat(o.SetString, given.SetString)
	o.SetJSON, o.SetFile = slices.Concat(o.SetJSON, given.SetJSON), slices.Concat(o.SetFile, given.SetFile)
	o.SetLiteral = slices.Concat(o.SetLiteral, given.SetLiteral)
	o.IsUpgrade, o.SkipSchemaValidation = o.IsUpgrade || given.IsUpgrade, o.SkipSchemaValidation || given.SkipSchemaValidation
	r.Cluster, r.Selected = slices.Concat(r.Cluster, q.Cluster), true
	return r
}

func fileLayers(files []string) (layers []render.ValuesLayer) {
	for _, file := range files {
		layers = append(layers, render.ValuesLayer{File: file})
	}
	return layers
}

// SplitCommas reads `-f a.yaml,b.yaml` as Helm does, unless a file has that whole name.
func SplitCommas(words []string) []string {
	var split []string
	for _, word := range words {
		if _, err := os.Stat(word); err == nil {
			split = append(split, word)
		} else {
			split = append(split, strings.Split(word, ",")...)
		}
	}
	return split
}

// HistorySource says where a release's history is. Equal sources are read once.
type HistorySource struct {
	Recording string
	// Prometheus stays in the parent, since a URL may hold credentials.
	Prometheus       string `json:"-"`
	Window, Selector string
	// FromRepository is true for a URL that whoever can change the repository has chosen.
	FromRepository bool
}

// IsSet reports whether there is anything to read.
func (s HistorySource) IsSet() bool { return s.Recording != "" || s.Prometheus != "" }

// HistoryQuery is what a command line says about history.
type HistoryQuery struct {
	Given HistorySource
	// Required is true for a command that cannot work without history. Only then does a URL from
	// anywhere but the command line count, so that a plain lint contacts nothing.
	Required bool
	// DefaultURL wins over the configuration's.
	DefaultURL string
	// ServerOnly passes over the configuration's recordings.
	ServerOnly bool
}

func (q HistoryQuery) layOver(configured config.History) HistorySource {
	source := q.Given
	source.Window, source.Selector = cmp.Or(source.Window, configured.Window), cmp.Or(source.Selector, configured.Selector)
	switch {
	case source.IsSet():
	case configured.Recording != "" && !q.ServerOnly:
		source.Recording = configured.Recording
	case q.Required:
		source.Prometheus, source.FromRepository = cmp.Or(q.DefaultURL, configured.Prometheus), q.DefaultURL == ""
	}
	return source
}
