// Package live reads a cluster through the user's kubeconfig. It only gets and lists, and runs in the parent alone.
package live

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // as kubectl has it
	"k8s.io/client-go/rest"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
)

const (
	pageSize       = 250
	requestTimeout = 2 * time.Minute
)

// Options say which cluster to read. The zero value is the kubeconfig's current context.
type Options struct {
	Kubeconfig string
	Overrides  clientcmd.ConfigOverrides
	// Notice tells the user of a permission that is missing.
	Notice func(string)
}

// Cluster is a connection to an API server. Its methods are not for concurrent use.
type Cluster struct {
	// Context is the kubeconfig's name for it, and Namespace that context's.
	Context, Namespace string
	// Version is the server's, and APIVersions are as Helm gives them to templates.
	Version     string
	APIVersions []string

	ctx     context.Context
	notice  func(string)
	config  *rest.Config
	objects dynamic.Interface
	mapper  meta.RESTMapper
}

// Connect loads the kubeconfig as kubectl does, and asks the server what it serves.
func Connect(ctx context.Context, options Options) (*Cluster, error) {
	klog.SetSlogLogger(slog.New(slog.DiscardHandler)) // client-go would log to stderr what it also returns
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = options.Kubeconfig, nil // a migration would write a file
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &options.Overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("--live needs a kubeconfig, and there is none at %s; give one with --kubeconfig or $KUBECONFIG", strings.Join(rules.GetLoadingPrecedence(), " or "))
	} else if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	config.UserAgent, config.QPS, config.Burst, config.Timeout, config.WarningHandler = "chartfit", 50, 100, requestTimeout, rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return readOnly{next} })

	c := &Cluster{Context: options.Overrides.CurrentContext, ctx: ctx, notice: options.Notice, config: config}
	if raw, err := loader.RawConfig(); err == nil && c.Context == "" {
		c.Context = raw.CurrentContext
	}
	if c.Namespace, _, err = loader.Namespace(); err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w", err)
	}
	if c.objects, err = dynamic.NewForConfig(config); err == nil {
		err = c.discover()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the cluster of the context %q: %w", c.Context, err)
	}
	return c, nil
}

// readOnly refuses every request that could change the cluster.
type readOnly struct{ next http.RoundTripper }

func (r readOnly) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return nil, fmt.Errorf("chartfit only reads a cluster, and sends no %s", request.Method)
	}
	return r.next.RoundTrip(request)
}

func (c *Cluster) discover() error {
	client, err := discovery.NewDiscoveryClientForConfig(c.config)
	if err != nil {
		return err
	}
	version, err := client.ServerVersion()
	if err != nil {
		return err
	}
	groups, err := restmapper.GetAPIGroupResources(client)
	c.Version, c.mapper = version.GitVersion, restmapper.NewDiscoveryRESTMapper(groups)
	for _, group := range groups {
		for _, version := range group.Group.Versions {
			c.APIVersions = append(c.APIVersions, version.GroupVersion)
			for _, resource := range group.VersionedResources[version.Version] {
				c.APIVersions = append(c.APIVersions, version.GroupVersion+"/"+resource.Kind)
			}
		}
	}
	slices.Sort(c.APIVersions)
	c.APIVersions = slices.Compact(c.APIVersions)
	return err
}

// request is a list of one kind of object, or one object by its name.
type request struct {
	kind            schema.GroupVersionKind // its version may be empty
	namespace, name string
	labels          string
	// ifForbidden tells the user what the run goes without if the request is forbidden. If it is empty, nothing is said.
	ifForbidden string
}

func kindOf(group, kind string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: group, Kind: kind}
}

// read passes each object to visit, a page at a time. A kind that the cluster lacks has none. allowed is false if the user may not read them.
func (c *Cluster) read(r request, visit func(*unstructured.Unstructured)) (allowed bool, err error) {
	mapping, err := c.mapper.RESTMapping(r.kind.GroupKind(), r.kind.Version)
	if err != nil {
		return true, nil //nolint:nilerr // the only error is that the kind is not served
	}
	var client dynamic.ResourceInterface = c.objects.Resource(mapping.Resource)
	where, verb := "the whole cluster", "list"
	if r.namespace != "" && mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		client, where = c.objects.Resource(mapping.Resource).Namespace(r.namespace), "the namespace "+r.namespace
	}
	if r.name != "" {
		if len(rest.IsValidPathSegmentName(r.name)) > 0 {
			return true, nil // no object can have that name
		}
		var object *unstructured.Unstructured
		verb = "get"
		if object, err = client.Get(c.ctx, r.name, metav1.GetOptions{}); err == nil {
			visit(object)
		}
	} else {
		err = c.listPages(client, r.labels, visit)
	}
	switch resource := mapping.Resource.GroupResource(); {
	case err == nil, apierrors.IsNotFound(err):
		return true, nil
	case !apierrors.IsForbidden(err):
		return false, fmt.Errorf("cannot %s %s in %s: %w", verb, resource, where, err)
	case r.ifForbidden != "":
		c.notice(fmt.Sprintf("you may not %s %s in %s, so %s", verb, resource, where, r.ifForbidden))
	}
	return false, nil
}

func (c *Cluster) listPages(client dynamic.ResourceInterface, labels string, visit func(*unstructured.Unstructured)) error {
	for options := (metav1.ListOptions{LabelSelector: labels, Limit: pageSize}); ; {
		page, err := client.List(c.ctx, options)
		if err != nil {
			return err
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return nil
		}
	}
}

// readEverywhere reads the whole cluster, or else those namespaces. allowed is true only for the first.
func (c *Cluster) readEverywhere(r request, namespaces []string, visit func(*unstructured.Unstructured)) (allowed bool, err error) {
	everywhere := r
	if len(namespaces) > 0 {
		everywhere.ifForbidden = ""
	}
	if allowed, err = c.read(everywhere, visit); allowed || err != nil {
		return allowed, err
	}
	for _, r.namespace = range namespaces {
		if _, err := c.read(r, visit); err != nil {
			return false, err
		}
	}
	return false, nil
}
