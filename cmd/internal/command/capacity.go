package command

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/rules"
	"github.com/chartfit/chartfit/rules/capacity"
)

func capacityCommand() *cli.Command {
	const costCategory, budgetCategory = "Cost:", "Budget:"
	price := func(name, usage string) cli.Flag {
		return &cli.Float64Flag{Name: name, Usage: usage, Category: costCategory, DefaultText: "none"}
	}
	budget := func(name, what string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: "with --base, fail if the change adds more than " + what + ", or a share such as 10%", Category: budgetCategory}
	}
	return &cli.Command{
		Name:      "capacity",
		Usage:     "show what releases reserve, whether they fit quotas and nodes, and why pods are Pending",
		ArgsUsage: "[PATH...]",
		Flags: chartFlags(historyFlags(
			clusterFlag(), outputFlag(report.CapacityFormats.Names()...), failOnFlag(),
			&cli.BoolFlag{Name: "cluster-only", Usage: "explain the cluster as it is, without the repository's releases"},
			&cli.IntFlag{Name: "max-pods", Usage: "check against a limit of `N` pods in the cluster, finished ones included", DefaultText: "no limit"},
			&cli.StringSliceFlag{Name: "node", Usage: "list the pods and containers on the node `NAME`"},
			price("price-core", "a core costs `AMOUNT` a month"),
			price("price-gib", "a GiB of memory costs `AMOUNT` a month"),
			&cli.StringFlag{Name: "currency", Usage: "show costs with `SYMBOL`, such as $ or EUR", Category: costCategory},
			baseFlag("show what has changed since the git branch or commit `REF`"),
			budget("budget-cpu", "`CORES` of requests"),
			budget("budget-memory", "`SIZE` of requests"),
			budget("budget-pods", "`N` pods"),
			budget("budget-cost", "`AMOUNT` a month"),
		)...),
		Action: func(c *cli.Context) error {
			query := queryOf(c)
			query.Installed, query.MayBeEmpty = true, len(query.Cluster) > 0 || c.Bool("live")
			if c.Bool("cluster-only") && (!query.MayBeEmpty || len(query.Paths) > 0 || c.IsSet("base")) {
				return errors.New("--cluster-only needs --cluster FILE or --live, and takes no path or --base")
			}
			if c.Bool("cluster-only") && !c.Bool("live") {
				query.Render.Namespace, query.HelmNamespace = "", "" // the namespace need not have a release
			}
			return withRunner(c, query, func(r *run.Runner) error { return runCapacity(c, r) })
		},
	}
}

func runCapacity(c *cli.Context, r *run.Runner) error {
	options, err := capacityOptions(c, r)
	if err != nil {
		return err
	}
	if options.Base, err = openBase(c, r); err != nil {
		return err
	}
	work := r.Capacity
	if c.Bool("cluster-only") || r.NamesNoRelease() {
		work = r.ClusterCapacity
	}
	shown, err := work(options)
	if err != nil {
		return err
	}
	if err := report.CapacityFormats.Write(c.App.Writer, c.String("output"), shown, useColor(c.App.Writer)); err != nil {
		return err
	}
	if slices.ContainsFunc(shown.Verdicts(), func(answer capacity.Answer) bool {
		return answer.Severity != capacity.Info && failsAt(c)(rules.Severity(answer.Severity))
	}) {
		return errFindings
	}
	return nil
}

// capacityOptions lays the flags over the configuration.
func capacityOptions(c *cli.Context, r *run.Runner) (run.CapacityOptions, error) {
	o := run.CapacityOptions{Prices: r.Config.Prices, Nodes: estate.SplitCommas(c.StringSlice("node")), AsList: c.String("output") == "json"}
	asGiven := queryOf(c)
	o.Namespace = cmp.Or(asGiven.Render.Namespace, asGiven.HelmNamespace)
	if c.IsSet("max-pods") {
		if r.Settings.MaxPods = c.Int("max-pods"); r.Settings.MaxPods < 1 {
			return o, errors.New("--max-pods must be above zero")
		}
	}
	for name, price := range map[string]*float64{"price-core": &o.Prices.Core, "price-gib": &o.Prices.GiB} {
		if c.IsSet(name) {
			*price = c.Float64(name)
		}
	}
	o.Prices.Currency = cmp.Or(c.String("currency"), o.Prices.Currency)
	given := capacity.Budget{CPU: c.String("budget-cpu"), Memory: c.String("budget-memory"), Pods: c.String("budget-pods"), Cost: c.String("budget-cost")}
	configured := r.Config.Budget
	o.Budget = capacity.Budget{
		CPU: cmp.Or(given.CPU, configured.CPU), Memory: cmp.Or(given.Memory, configured.Memory),
		Pods: cmp.Or(given.Pods, configured.Pods), Cost: cmp.Or(given.Cost, configured.Cost),
	}
	switch {
	case given != capacity.Budget{} && !c.IsSet("base"):
		return o, errors.New("a budget limits what a change adds: give --base REF with it")
	case c.IsSet("base") && o.Budget.Cost != "" && !o.Prices.Given():
		return o, errors.New("a cost budget needs prices: give --price-core and --price-gib")
	case o.Prices.Given() && (o.Prices.Core == 0 || o.Prices.GiB == 0):
		r.Noticef("only one of --price-core and --price-gib is set, so the other resource counts as free")
	}
	return o, cmp.Or(o.Prices.Validate(), o.Budget.Validate())
}
