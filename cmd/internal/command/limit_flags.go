package command

import (
	"errors"
	"runtime"

	"github.com/urfave/cli/v2"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
)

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

// poolOf makes the pool of workers that the limits' flags ask for. The caller must Close it.
func poolOf(c *cli.Context) (*worker.Pool, error) {
	size, limits := c.Int("workers"), worker.Limits{Time: c.Duration("max-time"), Memory: sizeOf(c, "max-memory")}
	switch {
	case size < 1, limits.Time <= 0, c.Int("max-nesting") < 1:
		return nil, errors.New("--workers, --max-time and --max-nesting must be above zero")
	case limits.Memory < 64<<20:
		return nil, errors.New("--max-memory must be at least 64Mi")
	}
	return worker.NewPool(size, limits), nil
}
