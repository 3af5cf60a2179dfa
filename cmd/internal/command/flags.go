package command

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/cmd/internal/suggest"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/rules"
)

const (
	chartCategory = "Chart:"
	limitCategory = "Limits:"
)

var valuesFlags = []string{"values", "set", "set-string", "set-json", "set-file"}

// urfave/cli's help spells a repeatable flag twice, which pushes its text off the screen.
func init() {
	long, clutter := cli.FlagStringer, regexp.MustCompile(` \[ -.*? \]| \(default: false\)`)
	cli.FlagStringer = func(flag cli.Flag) string { return clutter.ReplaceAllString(long(flag), "") }
}

// chartFlags are the flags of every command that renders, followed by the command's own.
func chartFlags(own ...cli.Flag) []cli.Flag {
	list := func(name, usage string, aliases ...string) cli.Flag {
		return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, Category: chartCategory, KeepSpace: true}
	}
	text := func(name, usage string, aliases ...string) cli.Flag {
		return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage, Category: chartCategory}
	}
	return slices.Concat([]cli.Flag{
		list("values", "read values from `FILE`, or from stdin with -", "f"),
		list("set", "set a value: `KEY=VALUE`"),
		list("set-string", "set a string value: `KEY=VALUE`"),
		list("set-json", "set a JSON value: `KEY=JSON`"),
		list("set-file", "set a value from a file: `KEY=FILE`"),
		text("release", "the release's `NAME` (default: the chart's name)"),
		text("namespace", "the release's `NAMESPACE`", "n"),
		text("kube-version", "the Kubernetes `VERSION` to render for"),
		list("api-versions", "add `GROUP/VERSION` to .Capabilities.APIVersions", "a"),
		list("env", "use the configuration's environment `NAME`"),
		text("config", "read the configuration from `FILE` (default: the nearest .chartfit.yaml)"),
		&cli.BoolFlag{Name: "no-config", Usage: "read no configuration", Category: chartCategory},
	}, remoteFlags(), limitFlags(), own)
}

func limitFlags() []cli.Flag {
	process, chart := worker.DefaultLimits(), render.DefaultLimits()
	size := func(name, usage string, bytes int64) cli.Flag {
		return &cli.GenericFlag{Name: name, Usage: usage, Category: limitCategory, Value: (*byteSize)(&bytes)}
	}
	return []cli.Flag{
		&cli.DurationFlag{Name: "max-time", Usage: "stop a render after `DURATION`", Value: process.Time, Category: limitCategory},
		size("max-memory", "stop a worker that needs more than `SIZE`", process.Memory),
		size("max-output", "refuse a chart that prints more than `SIZE`", chart.OutputBytes),
		size("max-unpacked", "refuse a chart that unpacks to more than `SIZE`", chart.UnpackedBytes),
		&cli.IntFlag{Name: "max-nesting", Usage: "refuse subcharts more than `N` deep", Value: chart.Nesting, Category: limitCategory},
		&cli.IntFlag{
			Name: "workers", Usage: "work on `N` charts at once", Category: limitCategory,
			Value: min(runtime.GOMAXPROCS(0), 8), DefaultText: "one for each CPU, up to 8",
		},
	}
}

// byteSize is a flag's value, written as a Kubernetes quantity.
type byteSize int64

func (b *byteSize) String() string {
	return resource.NewQuantity(int64(*b), resource.BinarySI).String()
}

func (b *byteSize) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	if err != nil || quantity.CmpInt64(1) < 0 || quantity.CmpInt64(1<<50) > 0 {
		return errors.New("expected a size such as 512Mi or 2Gi")
	}
	*b = byteSize(quantity.Value())
	return nil
}

func sizeOf(c *cli.Context, flag string) int64 {
	if size, ok := c.Generic(flag).(*byteSize); ok {
		return int64(*size)
	}
	return 0
}

func clusterFlag() cli.Flag {
	return &cli.StringSliceFlag{
		Name: "cluster", KeepSpace: true, TakesFile: true,
		Usage: "read cluster facts from `FILE`, the output of kubectl get nodes,resourcequotas,limitranges,pods -A -o yaml",
	}
}

// outputFlag is -o. The first format is the default.
func outputFlag(formats ...string) cli.Flag {
	flag := choiceFlag("output", "print as `FORMAT`", formats)
	flag.Aliases = []string{"o"}
	return flag
}

func failOnFlag() cli.Flag {
	return choiceFlag("fail-on", "exit 1 for a finding of this `SEVERITY` or above", []string{"error", "warning", "note", "never"})
}

func choiceFlag(name, usage string, choices []string) *cli.StringFlag {
	return &cli.StringFlag{
		Name: name, Value: choices[0], Usage: usage + ": " + strings.Join(choices, ", "),
		Action: func(_ *cli.Context, value string) error {
			if !slices.Contains(choices, value) {
				return fmt.Errorf("unknown value %q for --%s%s", value, name, suggest.Among(value, choices))
			}
			return nil
		},
	}
}

// fails reports whether a finding of that severity reaches --fail-on.
func (s *session) fails(severity rules.Severity) bool {
	order := []rules.Severity{rules.Note, rules.Warning, rules.Error, "never"}
	return slices.Index(order, severity) >= slices.Index(order, rules.Severity(s.flags.String("fail-on")))
}
