package command

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/render"
)

const (
	releaseCategory = "Releases and configuration:"
	valuesCategory  = "Values and rendering:"
	remoteCategory  = "Remote charts:"
	limitCategory   = "Limits:"
)

// chartFlags are the flags of every command that renders, followed by the command's own.
func chartFlags(own ...cli.Flag) []cli.Flag {
	list := func(category, name, usage string, aliases ...string) cli.Flag {
		return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, Category: category, KeepSpace: true}
	}
	text := func(category, name, usage string, aliases ...string) cli.Flag {
		return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage, Category: category}
	}
	return slices.Concat([]cli.Flag{
		text(releaseCategory, "release", "select the release `NAME`, or render a chart under that name"),
		text(releaseCategory, "namespace", "select the releases in `NAMESPACE`, or render a chart in it", "n"),
		list(releaseCategory, "env", "select the releases of the environment `NAME`, such as prod or 'prod-*'"),
		text(releaseCategory, "config", "read the configuration from `FILE` (default: the nearest .chartfit.yaml)"),
		&cli.BoolFlag{Name: "no-config", Usage: "ignore .chartfit.yaml", Category: releaseCategory},

		list(valuesCategory, "values", "read values from `FILE`, or from stdin with -", "f"),
		list(valuesCategory, "set", "set a value, as in Helm: `KEY=VALUE`"),
		list(valuesCategory, "set-string", "set a string value: `KEY=VALUE`"),
		list(valuesCategory, "set-json", "set a JSON value: `KEY=JSON`, or a whole object as in Helm 4"),
		list(valuesCategory, "set-literal", "set a string value that may hold commas: `KEY=VALUE`"),
		list(valuesCategory, "set-file", "set a value from a file: `KEY=FILE`"),
		list(valuesCategory, "values-source", "take values that are not in git, such as a Secret's, from a file: `NAME=FILE`"),
		text(valuesCategory, "kube-version", "render for this `VERSION` of Kubernetes"),
		list(valuesCategory, "api-versions", "add `API`, such as keda.sh/v1alpha1, to .Capabilities.APIVersions", "a"),
		&cli.BoolFlag{Name: "is-upgrade", Usage: "render as an upgrade, with .Release.IsUpgrade true", Category: valuesCategory},
		&cli.BoolFlag{Name: "skip-schema-validation", Usage: "do not check the values against values.schema.json", Category: valuesCategory},

		text(remoteCategory, "version", "pull this `VERSION` of the chart (default: the newest)"),
		list(remoteCategory, "pull-from", "allow the repository's remote charts to be pulled from `HOST`"),
		list(remoteCategory, "chart-source", "take a Helm repository's charts from a folder, by its name or URL: `PREFIX=FOLDER`"),
		&cli.StringFlag{Name: "chart-cache", Usage: "keep pulled charts in `FOLDER` (default: the user's cache)", Category: remoteCategory, EnvVars: []string{"CHARTFIT_CHART_CACHE"}},
		&cli.BoolFlag{Name: "plain-http", Usage: "pull without TLS", Category: remoteCategory},
	}, liveFlags(), limitFlags(), own)
}

// queryOf reads the flags that say which releases are meant.
func queryOf(c *cli.Context) estate.Query {
	query := estate.Query{
		Paths: c.Args().Slice(), Cluster: c.StringSlice("cluster"), History: historyQuery(c), CIValues: c.Bool("ci-values"),
		ConfigFile: c.String("config"), NoConfig: c.Bool("no-config"), ValuesSources: c.StringSlice("values-source"),
		Version: c.String("version"), PullFrom: estate.SplitCommas(c.StringSlice("pull-from")), PlainHTTP: c.Bool("plain-http"),
		ChartSources: c.StringSlice("chart-source"), ChartCache: cmp.Or(c.String("chart-cache"), remote.DefaultCache()),
		Render: render.Options{
			Release: c.String("release"), Namespace: c.String("namespace"), KubeVersion: c.String("kube-version"),
			APIVersions: estate.SplitCommas(c.StringSlice("api-versions")), ValuesFiles: estate.SplitCommas(c.StringSlice("values")),
			Set: c.StringSlice("set"), SetString: c.StringSlice("set-string"), SetJSON: c.StringSlice("set-json"),
			SetFile: c.StringSlice("set-file"), SetLiteral: c.StringSlice("set-literal"),
			IsUpgrade: c.Bool("is-upgrade"), SkipSchemaValidation: c.Bool("skip-schema-validation"),
			Limits: render.Limits{UnpackedBytes: sizeOf(c, "max-unpacked"), OutputBytes: sizeOf(c, "max-output"), Nesting: c.Int("max-nesting")},
		},
	}
	for _, word := range c.StringSlice("env") {
		query.Environments = append(query.Environments, strings.Split(word, ",")...)
	}
	if namespace := os.Getenv("HELM_NAMESPACE"); namespace != "default" {
		query.HelmNamespace = namespace
	}
	return query
}

func clusterFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "cluster", KeepSpace: true, TakesFile: true,
		Usage: "read the cluster from `FILE`, saved with kubectl get nodes,quota,limits,pods -A -o yaml",
	}
}

func baseFlag(usage string) cli.Flag { return &cli.StringFlag{Name: "base", Usage: usage} }

// openBase returns nil without --base.
func openBase(c *cli.Context, r *run.Runner) (*estate.Base, error) {
	if !c.IsSet("base") {
		return nil, nil
	}
	return r.OpenBase(c.String("base"))
}
