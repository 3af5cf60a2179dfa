package history

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/render"
)

// defaultWindow covers two weekly cycles.
const defaultWindow = 14 * 24 * time.Hour

// Server is a Prometheus, or a store with its API, and how to log in to it.
type Server struct {
	// URL may have a path prefix. ConfigFile holds a Prometheus HTTP client configuration, with an
	// optional sigv4 block. The fields below add to that file.
	URL, ConfigFile string
	// Token is a bearer token. TokenFile holds one, and wins.
	Token, TokenFile string
	User, Password   string
	// Headers are "Name: value" lines.
	Headers                   []string
	CAFile, CertFile, KeyFile string
	SkipVerify                bool
	// SigV4Region signs requests for Amazon Managed Service for Prometheus.
	SigV4Region string
	// Timeout bounds each request. The default is a minute.
	Timeout time.Duration
	// Proxy, if set, carries the requests and does the login, as a Kubernetes API server does for a Service. It gets only GETs.
	Proxy http.RoundTripper
}

// Options say which history to read. The zero value reads the last 14 days.
type Options struct {
	Window time.Duration
	// Until is the end of the window. It is rounded down to a whole Step.
	Until time.Time
	// Selector holds label matchers for every query, such as `cluster="prod"`.
	Selector string
	// Progress is told the share of the work that is done, by one goroutine at a time.
	Progress func(share float64)
}

const (
	cpuMetric    = "container_cpu_usage_seconds_total"
	memoryMetric = "container_memory_working_set_bytes"

	parallelQueries = 3
	// A slice is the time that one query covers, unless the server finds that too much.
	usageSlice    = 12 * hour
	stateSlice    = 2 * day
	shortestSlice = 10 * minute
)

// containersOnly drops the cgroups of whole pods and of pause containers.
var containersOnly = []matcher{{"container", "!=", ""}, {"container", "!=", "POD"}}

type reader struct {
	client *promapi.Client
	grid
	selector     selector
	workloads    []*workloadUsage
	byController map[render.ObjectID]*workloadUsage
	notes        []string
	// usage, state and kube are the whole store, as it spells cAdvisor's metrics, the state of containers and
	// autoscalers, and what only kube-state-metrics has.
	usage, state, kube scope
	dots               dotSyntax
	// hasUsage is true if the store has the CPU of any container.
	hasUsage bool
	// namespaces selects those of the targets, and podNames at least their pods.
	namespaces, podNames matcher

	progress func(share float64)

	// mutex guards all that passes write, here and below workloads. It is not held during a query.
	mutex  sync.Mutex
	survey survey
	pods   map[podKey]*pod
	// densest and sparsest are the scrape intervals that were seen, in seconds.
	densest, sparsest float64
	// hasSettings is true once any request or limit was seen.
	hasSettings bool
	done        float64
}

// pass reads one kind of data, a slice of the window at a time. Until its queries for a slice have
// succeeded, it must change nothing that a second try would count twice.
type pass struct {
	read  func(context.Context, span) error
	slice int64
	// share is its rough part of the whole read.
	share float64
}

// Read asks a server what the targets used. A target without usage is no error: see History.Missing.
func Read(ctx context.Context, server Server, targets []Target, options Options) (*History, error) {
	r, err := newReader(ctx, server, options)
	if err != nil {
		return nil, err
	}
	defer r.client.Close()
	if err := r.read(ctx, targets); err != nil {
		return nil, err
	}
	history := r.result()
	if err := r.findOthers(ctx, history); err != nil {
		return nil, err
	}
	return history, nil
}

// newReader connects to a server. The caller must close its client.
func newReader(ctx context.Context, server Server, options Options) (*reader, error) {
	if options.Until.IsZero() {
		options.Until = time.Now()
	}
	grid, err := newGrid(cmp.Or(options.Window, defaultWindow), options.Until)
	if err != nil {
		return nil, err
	}
	selector, err := parseSelector(options.Selector)
	if err != nil {
		return nil, err
	}
	client, err := promapi.Connect(promapi.Server(server))
	if err != nil {
		return nil, err
	}
	r := &reader{client: client, grid: grid, selector: selector, progress: options.Progress, survey: newSurvey()}
	if err := r.checkServer(ctx); err != nil {
		client.Close()
		return nil, err
	}
	r.kube = scope{dots: r.dots, chosen: selector}
	r.usage, r.state = r.kube, r.kube
	return r, nil
}

// checkServer checks that the server answers, and that it can take the selector.
func (r *reader) checkServer(ctx context.Context) error {
	err := r.client.Probe(ctx)
	at := slices.IndexFunc(r.selector, func(m matcher) bool { return strings.Contains(m.label, ".") })
	if err != nil || at < 0 {
		return err
	}
	dots, err := r.dotSyntax(ctx)
	if label := r.selector[at].label; err == nil && dots == noDots {
		return fmt.Errorf("the server at %s takes no label with a dot: in the selector, write %s for %s", r.client.Address(), naming{}.spell(label), label)
	}
	return err
}

// ofTargets narrows a scope to at least the targets' pods.
func (r *reader) ofTargets(s scope) scope { return s.with(r.namespaces, r.podNames) }

// containers is the usage of at least the targets' containers.
func (r *reader) containers() scope { return r.ofTargets(r.usage).with(containersOnly...) }

func (r *reader) read(ctx context.Context, targets []Target) error {
	if len(targets) == 0 {
		return nil
	}
	var namespaces []string
	r.byController = map[render.ObjectID]*workloadUsage{}
	for _, target := range targets {
		if r.byController[target.controller()] != nil {
			continue
		}
		workload := newWorkloadUsage(target)
		r.survey.addKind(target.controller().Kind)
		r.workloads, r.byController[target.controller()] = append(r.workloads, workload), workload
		namespaces = append(namespaces, target.controller().Namespace)
	}
	r.namespaces = oneOf("namespace", namespaces)
	if err := r.findNamings(ctx, r.namespaces); err != nil {
		return err
	}
	if err := r.run(ctx, pass{r.readPods, stateSlice, 0.05}, pass{r.readOwners, stateSlice, 0.05}); err != nil {
		return err
	}
	r.addPrimaries()
	if r.assignPods(); len(r.pods) == 0 {
		return nil
	}
	if err := r.refuseMixedClusters(); err != nil {
		return err
	}
	// Each stage needs what the one before it found.
	for _, stage := range [][]pass{
		{{r.readStarts, stateSlice, 0.05}, {r.readStartupDelays, stateSlice, 0.05}},
		{{r.readCPU, usageSlice, 0.25}},
		{{r.readMemory, usageSlice, 0.2}},
		{
			{r.readThrottling, 2 * usageSlice, 0.07}, {r.readRequests, stateSlice, 0.06}, {r.readLimits, stateSlice, 0.05},
			{r.readRSS, stateSlice, 0.04}, {r.readCache, stateSlice, 0.04}, {r.readRestarts, stateSlice, 0.03},
			{r.readOOMKills, stateSlice, 0.03}, {r.readAutoscalers, stateSlice, 0.03},
		},
	} {
		if err := r.run(ctx, stage...); err != nil {
			return err
		}
	}
	return nil
}

// run takes each pass over the whole window.
func (r *reader) run(ctx context.Context, passes ...pass) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelQueries)
	for _, p := range passes {
		var refused atomic.Int64
		for _, slice := range r.cut(r.whole(p.slice)) {
			group.Go(func() error { return r.readSlice(ctx, p, slice, &refused) })
		}
	}
	return group.Wait()
}

// readSlice halves a slice for as long as the server finds it too large. refused is the last length
// that it found so, which spares the pass's other slices the same refusal.
func (r *reader) readSlice(ctx context.Context, p pass, s span, refused *atomic.Int64) error {
	half := r.whole(s.seconds() / 2)
	divisible := half >= shortestSlice && half < s.seconds()
	if limit := refused.Load(); limit == 0 || s.seconds() < limit || !divisible {
		err := p.read(ctx, s)
		switch {
		case err == nil:
			r.advance(p.share * float64(s.seconds()) / float64(r.seconds()))
			return nil
		case !promapi.TooLarge(err):
			return err
		case !divisible:
			return fmt.Errorf("%w (even for %d minutes of history)", err, s.seconds()/minute)
		}
		refused.Store(s.seconds())
	}
	for _, piece := range s.cut(half) {
		if err := r.readSlice(ctx, p, piece, refused); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) advance(share float64) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.done += share; r.progress != nil {
		r.progress(min(r.done, 1))
	}
}

// raw fetches a metric's own samples.
func (r *reader) raw(ctx context.Context, of scope, metric string, s span) ([]promapi.Series, error) {
	answer, err := r.client.Instant(ctx, of.over(metric, s.seconds()), s.end)
	return of.rename(answer), err
}

// summary fetches one value for each series of a query over a span, and hands them to keep under the lock.
func (r *reader) summary(ctx context.Context, of scope, query string, s span, keep func(labels map[string]string, value float64)) error {
	answer, err := r.client.Instant(ctx, query, s.end)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, series := range of.rename(answer) {
		keep(series.Labels, series.Samples[0].Value)
	}
	return err
}

// coarse evaluates a query at the multiples of step that close a piece of s. So the points do not
// depend on how the window was sliced, and a query cache has no reason to shift them.
func (r *reader) coarse(ctx context.Context, of scope, query string, s span, step int64) ([]promapi.Series, error) {
	answer, err := r.client.Range(ctx, query, (s.start/step+1)*step, ceilDiv(s.end, step)*step, step)
	return of.rename(answer), err
}
