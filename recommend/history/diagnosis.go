package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
)

// Diagnosis says what a server holds of the evidence that advice rests on.
type Diagnosis struct {
	// Server is its address, without credentials.
	Server     string
	Start, End time.Time
	// Namespace is empty for all.
	Namespace, Selector string
	// Names says whose names the usage goes by. It is empty if there is no usage, and so no advice.
	Names string
	// ScrapeInterval is zero if it is not known.
	ScrapeInterval time.Duration
	Checks         []Check
}

// Check is one metric, label or property of a server.
type Check struct {
	// ID is stable, and Subject is for people.
	ID, Subject string
	// Name is the metric or the label, as the server spells it or would.
	Name   string
	Status CheckStatus
	// First and Last are when a metric was seen, to a fiftieth of the time that there is usage for.
	// Coverage is its share of that time.
	First, Last time.Time
	Coverage    float64
	// Found describes what is no metric.
	Found string
	// Loss is what the advice goes without, and Fix brings it back. Both are empty for CheckOK.
	Loss, Fix string
}

// CheckStatus is the outcome of a Check.
type CheckStatus string

// The outcomes of a Check. An unseen metric is absent, as it also is in a cluster that has nothing for it to report.
const (
	CheckOK      CheckStatus = "ok"
	CheckPartial CheckStatus = "partial"
	CheckUnseen  CheckStatus = "unseen"
	CheckMissing CheckStatus = "missing"
)

// samplePoints is how often each metric is looked for. Reading all its samples would take as long as advice on the whole cluster.
const samplePoints = 56

// diagnoser is a reader that looks at a whole store, or one namespace of it.
type diagnoser struct {
	*reader
	within []matcher
	// every is the time between two sample points, and reach is how far back from one a sample still counts.
	every, reach int64
}

// Diagnose looks for all that Read would, in one namespace or, if that is empty, in all.
func Diagnose(ctx context.Context, server Server, namespace string, options Options) (*Diagnosis, error) {
	r, err := newReader(ctx, server, options)
	if err != nil {
		return nil, err
	}
	defer r.client.Close()
	e := &diagnoser{reader: r}
	if namespace != "" {
		e.within = []matcher{oneOf("namespace", []string{namespace})}
	}
	if err := r.findNamings(ctx, e.within...); err != nil {
		return nil, err
	}
	d := &Diagnosis{Server: r.client.Address(), Start: unixTime(r.start), End: unixTime(r.end), Namespace: namespace, Selector: r.selector.String()}
	ran, err := e.findUsage(ctx)
	switch {
	case err != nil:
	case len(ran) == 0:
		err = e.explainNoUsage(ctx, d)
	default:
		if err = e.checkMetrics(ctx, d, ran); err == nil {
			err = e.checkSeries(ctx, d, ran[len(ran)-1])
		}
	}
	if promapi.TooLarge(err) {
		err = fmt.Errorf("%w; look at less with --namespace or --selector", err)
	}
	return d, err
}

// findUsage returns the sample points that have any container's CPU. It narrows the window to the time that has usage.
func (e *diagnoser) findUsage(ctx context.Context) ([]int64, error) {
	look := func(thorough bool) ([]int64, error) {
		if e.every, e.reach = e.whole(ceilDiv(e.seconds(), samplePoints)), longestGap; thorough {
			e.reach = max(e.every, longestGap)
		}
		return e.timesSeen(ctx, e.latest(e.usage.with(containersOnly...), cpuMetric, e.reach))
	}
	thorough := e.within != nil // a namespace may have only Jobs
	ran, err := look(thorough)
	if len(ran) == 0 && e.hasUsage && !thorough && err == nil {
		thorough = true
		ran, err = look(thorough)
	}
	if len(ran) == 0 || ran[0]-e.every <= e.start || err != nil {
		return ran, err
	}
	e.start = max(e.start, ran[0]-e.every-e.whole(longestGap))
	if closer, err := look(thorough); len(closer) > 0 || err != nil {
		return closer, err
	}
	return look(true)
}

// latest is the expression for the last value of each of a metric's series.
func (e *diagnoser) latest(of scope, metric string, reach int64) string {
	return "last_over_time(" + of.with(e.within...).over(metric, reach) + ")"
}

// timesSeen are the sample points, in order, at which an expression had a value.
func (e *diagnoser) timesSeen(ctx context.Context, expression string) ([]int64, error) {
	query, seen := "count("+expression+")", map[int64]bool{}
	err := e.run(ctx, pass{slice: stateSlice, read: func(ctx context.Context, s span) error {
		// The sample points count back from the end of the window.
		first, last := e.end-(e.end-s.start-1)/e.every*e.every, e.end-ceilDiv(e.end-s.end, e.every)*e.every
		if first > last {
			return nil
		}
		answer, err := e.client.Range(ctx, query, first, last, e.every)
		e.mutex.Lock()
		defer e.mutex.Unlock()
		for _, series := range answer {
			for _, sample := range series.Samples {
				seen[int64(sample.Time)] = true
			}
		}
		return err
	}})
	return slices.Sorted(maps.Keys(seen)), err
}

func (e *diagnoser) checkMetrics(ctx context.Context, d *Diagnosis, ran []int64) error {
	seen := map[string][]int64{}
	for _, wanted := range wantedMetrics {
		check := Check{ID: wanted.id, Subject: wanted.subject}
		of, reach := e.scopeOf(wanted), e.reach
		if wanted.onlyWhen != "" {
			reach = max(reach, e.every)
		}
		for _, metric := range wanted.namesUnder(of.naming) {
			times, err := e.timesSeen(ctx, e.latest(of, metric, reach))
			if err != nil {
				return err
			}
			if check.Name == "" || len(times) > 0 {
				check.Name, seen[wanted.id] = of.metric(metric), times
			}
			if len(times) > 0 {
				check.First, check.Last = unixTime(max(e.start, times[0]-e.every)), unixTime(times[len(times)-1])
				check.Coverage = shareOf(ran, times)
				break
			}
		}
		d.Checks = append(d.Checks, check)
	}
	for impliedBy, expression := range map[string]string{
		"restarted": e.latest(e.state, restartsMetric, e.reach) + " > 0",
		"cpu-limits": e.latest(e.state.with(matcher{"resource", "=", "cpu"}), "kube_pod_container_resource_limits", e.reach) + " or " +
			e.latest(e.state, "kube_pod_container_resource_limits_cpu_cores", e.reach) + " > 0",
	} {
		var err error
		if seen[impliedBy], err = e.timesSeen(ctx, expression); err != nil {
			return err
		}
	}
	for i, wanted := range wantedMetrics {
		e.judge(&d.Checks[i], wanted, seen)
	}
	if len(seen["memory"]) > 0 {
		d.Names = "cAdvisor"
		if e.usage.otelMetrics {
			d.Names = "OpenTelemetry"
		}
	}
	d.Checks = append(d.Checks, e.checkLength(d, ran))
	return nil
}

// shareOf is the share of all times that are among some.
func shareOf(all, some []int64) float64 {
	count := 0
	for _, at := range all {
		if _, found := slices.BinarySearch(some, at); found {
			count++
		}
	}
	return float64(count) / float64(len(all))
}

// checkSeries looks at the labels of the containers that ran last, and at the samples of a few.
func (e *diagnoser) checkSeries(ctx context.Context, d *Diagnosis, last int64) error {
	of := e.usage.with(containersOnly...)
	var all []map[string]string
	var clusters [][]label
	scrapers := map[podKey]map[string]bool{}
	err := e.summary(ctx, of, e.latest(of, cpuMetric, e.reach), span{end: last}, func(labels map[string]string, _ float64) {
		all, clusters = append(all, labels), append(clusters, e.survey.addClusterLabels(nil, labels))
		if scrapers[podOf(labels)] == nil {
			scrapers[podOf(labels)] = map[string]bool{}
		}
		scrapers[podOf(labels)][nodeOf(labels)+"/"+labels["instance"]] = true
	})
	if err != nil || len(all) == 0 {
		return err
	}
	// A name that was seen in two places may be that of two clusters' pods.
	pods := slices.SortedFunc(maps.Keys(scrapers), comparePods)
	slices.SortStableFunc(pods, func(a, b podKey) int { return len(scrapers[b]) - len(scrapers[a]) })
	const mostPods = 10
	few := oneOf("pod", convert(pods[:min(len(pods), mostPods)], func(key podKey) string { return key.name }))
	var answer []promapi.Series
	for length := int64(usageSlice); length >= shortestSlice; length /= 2 {
		if answer, err = e.raw(ctx, of.with(e.within...).with(few), cpuMetric, span{last - length, last}); !promapi.TooLarge(err) {
			break
		}
	}
	samples := cpuSeriesOf(answer)
	for _, series := range samples {
		e.noteInterval(series.Samples)
	}
	d.ScrapeInterval = time.Duration(e.sparsest+0.5) * time.Second
	d.Checks = slices.Concat(d.Checks, e.checkLabels(all), []Check{e.checkTiming(samples), e.checkClusters(clusters, samples)})
	return err
}
