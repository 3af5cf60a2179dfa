package command

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/live"
)

const liveCategory = "Live cluster:"

// liveFlags are --live, and then those that go with it.
func liveFlags() []cli.Flag {
	text := func(name, usage string) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: usage, Category: liveCategory}
	}
	return []cli.Flag{
		&cli.BoolFlag{Name: "live", Usage: "read releases, nodes, quotas and usage from the kubeconfig's cluster", Category: liveCategory},
		&cli.BoolFlag{Name: "all-namespaces", Aliases: []string{"A"}, Usage: "with --live, select the releases of every namespace", Category: liveCategory},
		text("kube-context", "use the kubeconfig's context `NAME`"),
		text("kubeconfig", "read the kubeconfig from `FILE`"),
		text("chart", "render one installed release with `CHART`, instead of the chart that Helm stored"),
		text("prometheus-service", "read usage from the Service `NAMESPACE/NAME[:PORT]`"),
	}
}

// connect returns nil without --live. Nothing else leads to a cluster.
func connect(c *cli.Context, notice func(string)) (*estate.LiveQuery, error) {
	if !c.Bool("live") {
		for _, flag := range liveFlags()[1:] {
			if name := flag.Names()[0]; c.IsSet(name) {
				return nil, fmt.Errorf("--%s goes with --live", name)
			}
		}
		return nil, nil
	}
	if c.Bool("all-namespaces") && c.IsSet("namespace") {
		return nil, errors.New("-A and -n contradict each other")
	}
	options := live.Options{Kubeconfig: c.String("kubeconfig"), Notice: notice}
	query := &estate.LiveQuery{AllNamespaces: c.Bool("all-namespaces"), Chart: c.String("chart")}
	o := &options.Overrides
	if o.CurrentContext = c.String("kube-context"); isPlugin() { // Helm keeps its own flags, and passes them on in variables
		o.CurrentContext, query.Namespace = cmp.Or(o.CurrentContext, os.Getenv("HELM_KUBECONTEXT")), os.Getenv("HELM_NAMESPACE")
		o.ClusterInfo.Server, o.ClusterInfo.CertificateAuthority = os.Getenv("HELM_KUBEAPISERVER"), os.Getenv("HELM_KUBECAFILE")
		o.ClusterInfo.TLSServerName, o.ClusterInfo.InsecureSkipTLSVerify = os.Getenv("HELM_KUBETLS_SERVER_NAME"), os.Getenv("HELM_KUBEINSECURE_SKIP_TLS_VERIFY") == "true"
		o.AuthInfo.Token, o.AuthInfo.Impersonate = os.Getenv("HELM_KUBETOKEN"), os.Getenv("HELM_KUBEASUSER")
		o.AuthInfo.ImpersonateGroups = strings.FieldsFunc(os.Getenv("HELM_KUBEASGROUPS"), func(r rune) bool { return r == ',' })
	}
	var err error
	query.Cluster, err = live.Connect(c.Context, options)
	return query, err
}
