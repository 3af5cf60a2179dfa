package command

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

// target is one chart in one environment, with all that flags and configuration say about it.
// It travels to workers, where load and facts open it.
type target struct {
	// Chart is the folder or archive on disk. Name is what the user calls it, which differs for a remote chart.
	Chart, Name string
	// Environment is empty unless the configuration or --ci-values gives one.
	Environment string
	// Partial is true if the chart has environments that this run leaves out.
	Partial       bool
	Options       render.Options
	ClusterFiles  []string
	ClusterDigest clusterDigest
	Settings      rules.Settings
	// History, Policy, Prices and Budget are the configuration's; each command's own flags win over them.
	History config.History
	Policy  recommend.Policy
	Prices  capacity.Prices
	Budget  capacity.Budget
	// remote stays in the parent, since a URL may hold credentials.
	remote remote.Chart
}

func (t target) String() string {
	if t.Environment == "" {
		return t.Name
	}
	return t.Name + " (" + t.Environment + ")"
}

func (t target) lastValuesFile() string {
	if files := t.Options.ValuesFiles; len(files) > 0 {
		return files[len(files)-1]
	}
	return ""
}

// oneTarget resolves the argument of a command that takes one chart.
func (s *session) oneTarget() (target, error) { return s.oneTargetOf(s.resolveCharts) }

func (s *session) oneTargetOf(resolve func(argument string) ([]chartLocation, error)) (target, error) {
	if s.flags.NArg() != 1 {
		return target{}, fmt.Errorf("%s takes one chart; see `%s --help`", s.flags.Command.Name, s.flags.Command.HelpName)
	}
	charts, err := resolve(s.flags.Args().First())
	if err != nil {
		return target{}, err
	}
	if len(charts) > 1 {
		return target{}, fmt.Errorf("%s holds %d charts; name one, such as %s", s.flags.Args().First(), len(charts), charts[0].name)
	}
	environments, _ := s.environmentsOf(charts[0])
	switch {
	case len(environments) == 0:
		return target{}, fmt.Errorf("%s does not have the environment %s", charts[0].name, strings.Join(s.chosenEnvironments(), " or "))
	case len(environments) > 1:
		return target{}, fmt.Errorf("%s has the environments %s; pick one with --env, or none with --no-config",
			charts[0].name, strings.Join(environments, ", "))
	}
	t, err := s.newTarget(charts[0], environments[0])
	if err != nil {
		return t, err
	}
	return t, s.pull(t)
}

// newTarget layers the configuration, then more values files, then the flags.
func (s *session) newTarget(chart chartLocation, environment string, valuesFiles ...string) (target, error) {
	t, err := configured(s.config, chart, environment)
	if err != nil {
		return t, err
	}
	t.Options.ValuesFiles = append(t.Options.ValuesFiles, valuesFiles...)
	s.applyFlags(&t)
	if helm := pluginNamespace(); helm != "" && helm != t.Options.Namespace && !s.flags.IsSet("namespace") {
		s.noticeOnce(fmt.Sprintf("the namespaces in %s win over Helm's, which is %s", s.config.Path, helm))
	}
	err = s.readInputs(&t)
	return t, err
}

// applyFlags lets the command line override a target's settings and add to its lists.
func (s *session) applyFlags(t *target) {
	flags, options := s.flags, &t.Options
	options.Release = cmp.Or(flags.String("release"), options.Release)
	options.Namespace = cmp.Or(flags.String("namespace"), options.Namespace, pluginNamespace())
	options.KubeVersion = cmp.Or(flags.String("kube-version"), options.KubeVersion)
	options.APIVersions = append(options.APIVersions, splitCommas(flags.StringSlice("api-versions"))...)
	options.ValuesFiles = append(options.ValuesFiles, splitCommas(flags.StringSlice("values"))...)
	options.Set = append(options.Set, flags.StringSlice("set")...)
	options.SetString = append(options.SetString, flags.StringSlice("set-string")...)
	options.SetJSON = append(options.SetJSON, flags.StringSlice("set-json")...)
	options.SetFile = append(options.SetFile, flags.StringSlice("set-file")...)
	options.Limits = render.Limits{
		UnpackedBytes: sizeOf(flags, "max-unpacked"),
		OutputBytes:   sizeOf(flags, "max-output"),
		Nesting:       flags.Int("max-nesting"),
	}
	t.ClusterFiles = append(t.ClusterFiles, flags.StringSlice("cluster")...)
}

// pluginNamespace is the -n that Helm swallowed. Where none was given, Helm passes the namespace of
// the kubectl context, which is why the configuration wins over it.
func pluginNamespace() string {
	if namespace := os.Getenv("HELM_NAMESPACE"); namespace != "default" {
		return namespace
	}
	return ""
}

// splitCommas reads `-f a.yaml,b.yaml` as Helm does, unless a file has that whole name.
func splitCommas(words []string) []string {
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
