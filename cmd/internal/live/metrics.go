package live

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/chartfit/chartfit/render/lazy"
)

// Store is a Service that answers Prometheus' queries.
type Store struct {
	Product, Namespace, Name string
	Port                     int32
	// path comes before /api/v1, and rank is its place in storeKinds.
	path  string
	rank  int
	https bool
}

// String is as --prometheus-service takes it.
func (s Store) String() string { return fmt.Sprintf("%s/%s:%d", s.Namespace, s.Name, s.Port) }

// addressAt is its URL through an API server's proxy.
func (s Store) addressAt(server *url.URL) string {
	service := fmt.Sprintf("%s:%d", s.Name, s.Port)
	if s.https {
		service = "https:" + service
	}
	return server.JoinPath("api/v1/namespaces", s.Namespace, "services", service, "proxy", s.path).String()
}

// storeKinds know a Service by its name and its labels. Prometheus comes first, since it surely holds this cluster alone.
var storeKinds = []struct {
	product string
	pattern func() *regexp.Regexp
	port    int32
	path    string
}{
	{"Prometheus", lazy.Regexp(`prometheus`), 9090, ""},
	{"VictoriaMetrics", lazy.Regexp(`vmsingle|victoria-metrics-single`), 8428, ""},
	{"VictoriaMetrics", lazy.Regexp(`vmselect`), 8481, "/select/0/prometheus"},
	{"Thanos", lazy.Regexp(`thanos.*quer(y|ier)`), 9090, ""},
	{"Mimir", lazy.Regexp(`mimir.*(gateway|nginx)`), 80, "/prometheus"},
	{"Mimir", lazy.Regexp(`mimir.*query-frontend`), 8080, "/prometheus"},
}

// companions are named after a store, and answer no queries.
var companions = lazy.Regexp(`exporter|operator$|operator |alertmanager|pushgateway|kube-state-metrics|adapter|agent|grafana|webhook|discovery|sidecar|grpc|ruler|` +
	`coredns|kubelet|kube-(etcd|proxy|dns|scheduler|controller-manager)`)

// storeOf recognises a Service. One that the user named counts as a Prometheus if it is nothing else.
func storeOf(service *corev1.Service, named bool) (Store, bool) {
	labels := service.Labels
	words := strings.Join([]string{service.Name, labels["app.kubernetes.io/name"], labels["app"], labels["app.kubernetes.io/component"], labels["component"]}, " ")
	store := Store{Product: storeKinds[0].product, Namespace: service.Namespace, Name: service.Name, rank: -1}
	for i, kind := range storeKinds { // a later one is more specific, as in prometheus-thanos-query
		if kind.pattern().MatchString(words) {
			store.Product, store.path, store.rank = kind.product, kind.path, i
		}
	}
	if len(service.Spec.Ports) == 0 || !named && (store.rank < 0 || companions().MatchString(words)) {
		return store, false
	}
	preference := func(port corev1.ServicePort) int {
		if port.Port == storeKinds[max(store.rank, 0)].port {
			return math.MaxInt
		}
		return slices.Index([]string{"http-metrics", "https", "web", "http-web", "http"}, port.Name)
	}
	port := slices.MaxFunc(service.Spec.Ports, func(a, b corev1.ServicePort) int { return cmp.Compare(preference(a), preference(b)) })
	store.Port, store.https = port.Port, port.Name == "https"
	return store, true
}

// StoreQuery says which metrics store is wanted.
type StoreQuery struct {
	// Named is NAMESPACE/NAME[:PORT], or empty. Near is a namespace to look in, if the whole cluster may not be listed.
	Named, Near string
	// Headers are "Name: value" lines.
	Headers []string
	// At is when the store must have usage. It is zero for now.
	At time.Time
	// EvenEmpty takes a store without usage, if none has any.
	EvenEmpty bool
}

// FindStore looks for a metrics store that has containers' usage. It says which one it chose, and lists the others.
func (c *Cluster) FindStore(query StoreQuery) (address string, transport http.RoundTripper, err error) {
	stores, err := c.stores(query.Named, query.Near)
	if err != nil {
		return "", nil, err
	}
	config := rest.CopyConfig(c.config)
	config.Timeout = 0
	if transport, err = rest.TransportFor(config); err != nil {
		return "", nil, err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return "", nil, err
	}
	var refusals []string
	chosen := -1
	for i, store := range stores {
		err := c.probe(store.addressAt(server), transport, query)
		if err == nil && query.Named == "" {
			err = c.refuseShards(store)
		}
		if err == nil || query.Named != "" && !errors.Is(err, errNoProxy) {
			chosen = i
			break
		}
		if chosen < 0 && query.EvenEmpty && errors.Is(err, errNoUsage) {
			chosen = i
		}
		refusals = append(refusals, fmt.Sprintf("%s (%s) %v", store, store.Product, err))
	}
	if chosen >= 0 {
		store := stores[chosen]
		c.notice(fmt.Sprintf("reading history from %s at %s, through the API server of the context %q", store.Product, store, c.Context))
		if others := slices.Delete(stores, chosen, chosen+1); len(others) > 0 {
			c.notice(fmt.Sprintf("the cluster also has %s; choose one with --prometheus-service", strings.Trim(fmt.Sprint(others), "[]")))
		}
		return store.addressAt(server), transport, nil
	}
	const help = "name it with --prometheus-service NAMESPACE/NAME:PORT, or give --prometheus URL"
	if len(refusals) > 0 {
		return "", nil, fmt.Errorf("no metrics store of the cluster can be used: %s; if there is another, %s", strings.Join(refusals, "; "), help)
	}
	return "", nil, errors.New("found no Service that looks like Prometheus, Thanos, Mimir or VictoriaMetrics; " + help)
}

// refuseShards fails for a Prometheus that its operator has split. Its Service would hand each query to any one part.
func (c *Cluster) refuseShards(store Store) error {
	const shard = "operator.prometheus.io/shard"
	if store.Product != storeKinds[0].product {
		return nil
	}
	sharded := false
	r := request{kind: kindOf("apps", "StatefulSet"), namespace: store.Namespace, labels: shard + "," + shard + "!=0,operator.prometheus.io/mode!=agent"}
	if _, err := c.read(r, func(*unstructured.Unstructured) { sharded = true }); err != nil || !sharded {
		return err
	}
	return errors.New("is sharded, so each answer would hold only some of the pods")
}

func (c *Cluster) stores(named, near string) (stores []Store, err error) {
	add := func(object *unstructured.Unstructured) {
		var service corev1.Service
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &service) // the server has validated it
		if store, ok := storeOf(&service, named != ""); ok {
			stores = append(stores, store)
		}
	}
	if named == "" {
		usual := slices.Compact(slices.Sorted(slices.Values([]string{near, "monitoring", "observability", "prometheus"})))
		var allowed bool
		if allowed, err = c.readEverywhere(request{kind: kindOf("", "Service")}, usual, add); err == nil && !allowed {
			c.notice("you may not list services in the whole cluster, so a metrics store is looked for only in the namespaces " + strings.Join(usual, ", "))
		}
		// The operator's own Service stands for the same pods as the one that a chart adds.
		slices.SortStableFunc(stores, func(a, b Store) int {
			return cmp.Or(cmp.Compare(a.rank, b.rank), strings.Count(a.Name, "-operated")-strings.Count(b.Name, "-operated"))
		})
		return stores, err
	}
	parts := regexp.MustCompile(`^([a-z0-9-]+)/([a-z0-9-]+)(?::(\d{1,5}))?$`).FindStringSubmatch(named)
	if parts == nil {
		return nil, fmt.Errorf("--prometheus-service %q is not NAMESPACE/NAME or NAMESPACE/NAME:PORT", named)
	}
	port, _ := strconv.Atoi(parts[3])
	allowed, err := c.read(request{kind: kindOf("", "Service"), namespace: parts[1], name: parts[2]}, add)
	switch {
	case err != nil:
		return nil, err
	case !allowed && port > 0: // its proxy may be allowed all the same
		add(&unstructured.Unstructured{Object: map[string]any{
			"metadata": map[string]any{"namespace": parts[1], "name": parts[2]}, "spec": map[string]any{"ports": []any{map[string]any{}}},
		}})
	case !allowed:
		return nil, fmt.Errorf("you may not get the Service %s, so give its port too, as in %[1]s:9090", named)
	case len(stores) == 0:
		return nil, fmt.Errorf("the cluster has no Service %s/%s", parts[1], parts[2])
	}
	stores[0].Port = cmp.Or(int32(port), stores[0].Port)
	return stores, nil
}

var (
	errNoProxy = errors.New("needs the permission to get services/proxy")
	errNoUsage = errors.New("has no usage of containers")
)

// probe fails unless a store holds containers' memory, under cAdvisor's name or OpenTelemetry's.
func (c *Cluster) probe(address string, transport http.RoundTripper, wanted StoreQuery) error {
	const query = `count({__name__=~"container[._]memory[._]working_set(_bytes)?"})`
	form := url.Values{"query": {query}, "time": {fmt.Sprint(cmp.Or(wanted.At, time.Now()).Unix())}}
	request, err := http.NewRequestWithContext(c.ctx, http.MethodGet, address+"/api/v1/query?"+form.Encode(), nil)
	if err != nil {
		return err
	}
	for _, header := range wanted.Headers {
		name, value, _ := strings.Cut(header, ":")
		request.Header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	response, err := (&http.Client{Transport: transport, Timeout: requestTimeout / 4, CheckRedirect: func(*http.Request, []*http.Request) error {
		return http.ErrUseLastResponse
	}}).Do(request)
	if err != nil {
		return errors.New("does not answer")
	}
	defer response.Body.Close()
	var answer struct {
		Kind string // Status, in the API server's own refusal
		Data struct{ Result []json.RawMessage }
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&answer)
	switch {
	case response.StatusCode == http.StatusForbidden && answer.Kind == "Status":
		return errNoProxy
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return errors.New("wants a login or a tenant, such as --prometheus-header 'X-Scope-OrgID: NAME'")
	case response.StatusCode != http.StatusOK || err != nil:
		return fmt.Errorf("answers no queries (%s)", response.Status)
	case len(answer.Data.Result) == 0:
		return errNoUsage
	}
	return nil
}
