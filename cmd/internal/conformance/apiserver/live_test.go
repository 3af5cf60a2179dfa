package apiserver_test

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

const (
	canary    = "CANARY-hunter2"
	liveFiles = testenv.WebChart + `
-- web/templates/secret.yaml --
{apiVersion: v1, kind: Secret, metadata: {name: {{ .Release.Name }} }, stringData: {dsn: {{ .Values.dsn | default "none" | quote }} }}
-- web/templates/map.yaml --
{{- $site := lookup "v1" "ConfigMap" .Release.Namespace "site" }}
apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }} }
data:
  site: {{ $site.data.name | quote }}
  served: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}
  minor: {{ .Capabilities.KubeVersion.Minor | quote }}
-- suite/Chart.yaml --
{apiVersion: v2, name: suite, version: 2.0.0, dependencies: [{name: web, version: 1.0.0, repository: "file://../web"}]}
-- listed/Chart.yaml --
{apiVersion: v2, name: listed, version: 1.0.0}
-- listed/templates/deployment.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: listed}
spec:
  selector: {matchLabels: {app: listed}}
  template:
    metadata: {labels: {app: listed}}
    spec:
      containers:
        {{- toYaml .Values.containers | nindent 8 }}
-- reuses/Chart.yaml --
{apiVersion: v2, name: reuses, version: 1.0.0}
-- reuses/templates/map.yaml --
{{- $old := (lookup "v1" "Secret" "shop" "tls").data }}
{apiVersion: v1, kind: ConfigMap, metadata: {name: ca}, data: {ca: {{ (buildCustomCert $old.crt $old.key).Cert | quote }} }}
-- shard.yaml --
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: prometheus-main-shard-1, namespace: monitoring, labels: {operator.prometheus.io/shard: "1"}}
spec:
  selector: {matchLabels: {app: shard}}
  template: {metadata: {labels: {app: shard}}, spec: {containers: [{name: app, image: a}]}}
-- objects.yaml --
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: site, namespace: shop}, data: {name: north}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tls, namespace: shop}, stringData: {crt: "-----BEGIN CERTIFICATE-----", key: "-----BEGIN PRIVATE KEY-----"}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: team, namespace: shop}, spec: {hard: {requests.cpu: "12"}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: synced, namespace: shop, annotations: {argocd.argoproj.io/tracking-id: "billing:apps/Deployment:shop/synced"}}
spec:
  selector: {matchLabels: {app: synced}}
  template:
    metadata: {labels: {app: synced}}
    spec: {containers: [{name: app, image: a, resources: {requests: {cpu: "1", memory: 1Gi}}}]}
---
{apiVersion: v1, kind: Service, metadata: {name: prometheus-node-exporter, namespace: monitoring}, spec: {ports: [{port: 9100}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: prometheus-operated, namespace: monitoring}, spec: {ports: [{name: web, port: 9090}]}}
---
{apiVersion: v1, kind: Service, metadata: {name: main-prometheus, namespace: monitoring}, spec: {ports: [{name: reloader, port: 8080}, {name: http-web, port: 9090}]}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: manual}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: chartfit}
subjects: [{kind: User, name: manual}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: little, namespace: shop}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: little, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: little}
subjects: [{kind: User, name: little}]
-- repository/.chartfit.yaml --
releases:
  - {name: cart, chart: web, namespace: shop, environment: prod, values: [cart.yaml]}
  - {name: cart, chart: web, namespace: shop, environment: staging, values: [staging.yaml]}
  - {name: cart, chart: web, namespace: shop, environment: crowded}
  - {name: other, chart: web, namespace: shop, environment: crowded, values: [other.yaml]}
-- repository/other.yaml --
replicas: 11
-- repository/cart.yaml --
replicas: 3
-- repository/staging.yaml --
replicas: 20
-- repository/.git/HEAD --
`
	until = 1768435200
)

// frontOf stands before the API server and answers for one Service's proxy, which needs pods that run.
func frontOf(t *testing.T, s *server, prometheus string) *httptest.Server {
	t.Helper()
	const service = "/api/v1/namespaces/monitoring/services/main-prometheus:9090/proxy"
	forward := func(to string) *httputil.ReverseProxy {
		address, err := url.Parse(to)
		must(t, err)
		proxy := httputil.NewSingleHostReverseProxy(address)
		proxy.Transport = s.client.Transport
		return proxy
	}
	routes := http.NewServeMux()
	routes.Handle("/", forward(s.url))
	routes.Handle("GET "+service+"/", http.StripPrefix(service, forward(prometheus)))
	front := httptest.NewUnstartedServer(routes)
	certificate, err := tls.LoadX509KeyPair(s.certificateFile, filepath.Join(filepath.Dir(s.certificateFile), "tls.key"))
	must(t, err)
	front.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	front.StartTLS()
	t.Cleanup(front.Close)
	return front
}

// liveCluster has releases that Helm 3 and Helm 4 installed, and a Prometheus with their usage.
type liveCluster struct {
	*testing.T
	program, auditLog, prometheus string
	plugin                        []byte
	// printed is all that chartfit has said.
	printed strings.Builder
}

func startLiveCluster(t *testing.T) *liveCluster {
	t.Helper()
	manual, err := os.ReadFile("../../../../docs/live.md")
	must(t, err)
	role := regexp.MustCompile("(?s)```yaml\n(apiVersion: rbac.*?)```").FindSubmatch(manual)[1]
	c := &liveCluster{T: t, program: testenv.Build(t), auditLog: filepath.Join(t.TempDir(), "audit.log")}
	c.plugin, err = os.ReadFile("../../../../plugin.yaml")
	must(t, err)
	helm3, helm4, kubectl := testenv.Program(t, "helm"), testenv.Program(t, "helm4"), testenv.Program(t, "kubectl")
	testenv.EnterFiles(t, liveFiles+"-- policy.yaml --\napiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]\n")
	must(t, os.RemoveAll(".git"))
	s := startServer(t, "--authorization-mode=RBAC", "--audit-policy-file=policy.yaml", "--audit-log-path="+c.auditLog)
	c.prometheus = testenv.Prometheus(t, func(m *testenv.Metrics) {
		for _, name := range []string{"cart", "mail", "suite", "listed", "synced"} {
			labels := testenv.Labels{"namespace": "shop", "pod": testenv.GeneratedName(name+"-7d9f8b6c5d-", 0), "container": "app"}
			m.Container(labels, testenv.Scrapes{From: until - 7*86400, To: until, Every: 240}, testenv.Constant(0.2), testenv.Constant(300<<20))
		}
	}).URL
	config := fmt.Sprintf("apiVersion: v1\nkind: Config\ncurrent-context: admin\nclusters: [{name: a, cluster: {server: %q, certificate-authority: %q}}]\n",
		frontOf(t, s, c.prometheus).URL, s.certificateFile)
	config += fmt.Sprintf("users: [{name: admin, user: {token: %s}}, {name: manual, user: {token: %[1]s, as: manual}}, {name: little, user: {token: %[1]s, as: little}}]\ncontexts:\n", s.token)
	for _, user := range []string{"admin", "manual", "little"} {
		config += fmt.Sprintf("  - {name: %s, context: {cluster: a, user: %[1]s, namespace: shop}}\n", user)
	}
	home := t.TempDir()
	must(t, os.WriteFile(filepath.Join(home, "config"), []byte(config), 0o600))
	must(t, os.WriteFile("role.yaml", role, 0o600))
	t.Setenv("KUBECONFIG", filepath.Join(home, "config"))
	t.Setenv("HOME", home)
	must(t, os.CopyFS("suite/charts/web", os.DirFS("web")))
	must(t, os.CopyFS("repository/web", os.DirFS("web")))
	for _, command := range [][]string{
		{kubectl, "create", "--validate=false", "-f", "role.yaml", "-f", "objects.yaml"},
		{helm3, "install", "cart", "web", "--set", "dsn=" + canary},
		{helm3, "upgrade", "cart", "web", "--set", "dsn=" + canary + ",resources.requests.cpu=2,unread=" + canary + "-too"},
		{helm4, "install", "mail", "web", "--set", "dsn=" + canary},
		{helm4, "install", "listed", "listed", "--set", "containers[0].env[0].name=DB_PASSWORD,containers[0].env[0].value=" + canary +
			",containers[0].name=app,containers[0].image=a,containers[0].resources.requests.cpu=500m"},
		{helm3, "install", "suite", "suite", "--set", "web.dsn=" + canary},
	} {
		if output, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
	must(t, os.RemoveAll("suite/charts"))
	return c
}

// run requires an exit code, and each pattern in what is printed.
func (c *liveCluster) run(code int, arguments string, patterns ...string) (stdout []byte) {
	c.Helper()
	words := strings.Fields(arguments)
	program := c.program
	if words[0] == "helm" || words[0] == "helm4" {
		program, words = words[0], words[1:]
	}
	if slices.Contains(words, "recommend") || words[0] == "record" || words[0] == "doctor" {
		words = append(words, "--window", "7d", "--until", time.Unix(until, 0).UTC().Format(time.RFC3339))
	}
	command := exec.CommandContext(c.Context(), program, words...)
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdout, _ = command.Output()
	printed := stderr.String() + string(stdout)
	c.printed.WriteString(printed)
	c.Logf("$ chartfit %s\n%s", arguments, printed)
	if command.ProcessState.ExitCode() != code {
		c.Errorf("%s exits %d", arguments, command.ProcessState.ExitCode())
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(printed) {
			c.Errorf("%s does not print %s", arguments, pattern)
		}
	}
	return stdout
}

// requests lists the verbs that the API server has heard from chartfit.
func (c *liveCluster) requests() []string {
	log, err := os.ReadFile(c.auditLog)
	must(c.T, err)
	verbs := map[string]bool{}
	for line := range bytes.Lines(log) {
		var event struct{ Verb, UserAgent, RequestURI string }
		if json.Unmarshal(line, &event) == nil && event.UserAgent == "chartfit" {
			verbs[event.Verb] = true
			if event.Verb == "list" && !strings.Contains(event.RequestURI, "limit=") {
				c.Errorf("%s is not asked for in pages", event.RequestURI)
			}
		}
	}
	return slices.Sorted(maps.Keys(verbs))
}

// readRecording adds what a recording holds to what was printed.
func (c *liveCluster) readRecording(file string) {
	content, err := os.ReadFile(file)
	must(c.T, err)
	_, packed, _ := bytes.Cut(content, []byte("\n"))
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	must(c.T, err)
	_, err = io.Copy(&c.printed, unpacked)
	must(c.T, err)
}

// testPlugin gives the flags that Helm keeps for itself, and passes on in variables.
func (c *liveCluster) testPlugin() {
	plugins, kubeconfig := c.TempDir(), os.Getenv("KUBECONFIG")
	must(c.T, os.Mkdir(filepath.Join(plugins, "chartfit"), 0o755))
	must(c.T, os.WriteFile(filepath.Join(plugins, "chartfit", "plugin.yaml"), c.plugin, 0o600))
	must(c.T, os.Symlink(c.program, filepath.Join(plugins, "chartfit", "chartfit")))
	c.Setenv("HELM_PLUGINS", plugins)
	c.Setenv("KUBECONFIG", os.DevNull)
	for _, helm := range []string{"helm", "helm4"} {
		c.run(0, helm+" chartfit recommend --live cart -n shop --kube-context manual --kubeconfig "+kubeconfig, `of the context "manual"`, `Patch \(proven`)
		c.run(2, helm+" chartfit releases --live -n elsewhere --kubeconfig "+kubeconfig, `the namespace elsewhere of the context "admin"`)
	}
	c.Setenv("KUBECONFIG", kubeconfig)
}

func TestLive(t *testing.T) {
	c := startLiveCluster(t)
	c.run(1, "lint web", "template-error")
	c.run(2, "lint web --kube-context admin", "goes with --live")
	if verbs := c.requests(); len(verbs) > 0 {
		t.Errorf("without --live it sends %v", verbs)
	}

	// The stored chart gives a proven patch, whichever Helm installed it.
	c.run(0, "recommend --live cart -n shop", `from Prometheus at monitoring/main-prometheus:9090`, `also has monitoring/prometheus-operated:9090;`,
		`CPU request +2000m `, `(?s)Patch \(proven.*--reuse-values.*memory: 3\d\dMi`)
	c.run(0, "recommend --live mail -o values", `cpu: 2\d\dm`)
	c.run(0, "render --live cart", `site: "north"`, `served: "true"`, `minor: "34"`, `dsn: .\[hidden\]`)
	c.run(0, "recommend --live suite", `Helm does not store its chart's subcharts`, `pass the chart suite\s+2.0.0`, `memory limit .* 3\d\dMi`)
	c.run(0, "recommend --live suite --chart suite -o values", `web:\n  resources:`)
	c.run(0, "recommend --live listed", `no patch, since it would repeat a Secret's value`)
	c.run(0, "lint --live ./reuses") // the stand-ins for a certificate and its key can be parsed
	c.run(0, "doctor --live", `from Prometheus at monitoring/main-prometheus`, `container_cpu_usage_seconds_total +ok +7 days`)
	c.run(2, "recommend --live crat", `did you mean "cart"`)

	// The role in the manual is enough for the whole cluster.
	var all struct{ Releases []struct{ Release string } }
	must(t, json.Unmarshal(c.run(0, "recommend --live -A --kube-context manual -o json"), &all))
	if names := fmt.Sprint(all.Releases); len(all.Releases) != 5 || !strings.Contains(names, "billing") || strings.Contains(c.printed.String(), "may not") {
		t.Errorf("the cluster's releases are %s, or a permission is missing", names)
	}
	c.run(0, "lint --live -A", `value-unused.*unread`)
	c.run(0, "capacity --live -A --fail-on never", `team`)
	c.run(0, "record --live -A --to cluster.history", `Recorded 5 of 5`)
	c.readRecording("cluster.history")
	c.testPlugin()

	// What may not be read is named, and the rest goes on.
	c.run(0, "recommend --live --kube-context little --prometheus "+c.prometheus, `may not list secrets in the namespace shop`, `may not list resourcequotas`, `(?s)Savings\n +cart .*5 releases`)
	c.run(2, "recommend --live --kube-context little", `may not list services`, `--prometheus-service`)
	c.run(2, "recommend --live --kube-context little --prometheus-service monitoring/prometheus-operated:9090", `permission to get services/proxy`)

	must(t, exec.CommandContext(t.Context(), "kubectl", "create", "--validate=false", "-f", "shard.yaml").Run())
	c.run(2, "recommend --live cart", `main-prometheus:9090 \(Prometheus\) is sharded`)

	// A repository's releases get the cluster's facts, and the edit goes to its files.
	t.Chdir("repository")
	c.run(2, "lint --live", `say with --env which`)
	c.run(0, "lint --live --env prod", `release-drift.*renders 3 replicas, and the cluster has 2`, `release-drift.*cpu request 2, not 1`)
	c.run(1, "lint --live --env staging", `quota-exceeded`)
	c.run(1, "lint --live cart --env crowded", `quota-exceeded.*other and cart`) // other renders only if its lookup is answered
	c.run(0, "recommend --live cart --env prod --write --prometheus-service monitoring/main-prometheus", `wrote cart.yaml`)

	if verbs := c.requests(); !slices.Equal(verbs, []string{"get", "list"}) {
		t.Errorf("the API server heard %v", verbs)
	}
	if strings.Contains(c.printed.String(), canary) {
		t.Error("a Secret's content is printed")
	}
}
