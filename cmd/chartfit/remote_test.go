package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

// TestRemoteCharts runs testdata/remote with each Helm. $HOST serves the folder $WORK/served as a
// chart repository, and an OCI registry, both behind a login. It leaves the file $WORK/contacted.
func TestRemoteCharts(t *testing.T) {
	now := time.Now().Unix()
	prometheus := testenv.Prometheus(t, func(m *testenv.Metrics) {
		m.Container(testenv.Labels{"namespace": "default", "pod": "redis", "container": "redis"},
			testenv.Scrapes{From: now - 2*86400, To: now, Every: 300}, testenv.Constant(0.1), testenv.Constant(100<<20))
	})
	for _, name := range []string{"helm", "helm4"} {
		t.Run(name, func(t *testing.T) {
			helm := testenv.Program(t, name)
			testenv.Program(t, "git")
			testscript.Run(t, testscript.Params{
				Dir:  "testdata/remote",
				Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "expand": expand},
				Setup: func(env *testscript.Env) error {
					server := httptest.NewServer(chartServer(env.WorkDir))
					env.Defer(server.Close)
					env.Vars = append(env.Vars, testenv.GitEnv...)
					env.Vars = append(env.Vars, "HELM_BIN="+helm, "HOME="+env.WorkDir, "PROMETHEUS="+prometheus.URL,
						"HOST="+strings.TrimPrefix(server.URL, "http://"))
					return nil
				},
			})
		})
	}
}

func chartServer(work string) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("/v2/", &testenv.Registry{})
	routes.Handle("/", http.FileServer(http.Dir(filepath.Join(work, "served"))))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = os.WriteFile(filepath.Join(work, "contacted"), nil, 0o600)
		if user, password, _ := r.BasicAuth(); user != "me" || password != "sesame" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	})
}

// expand copies a file with the script's variables filled in: `expand FROM TO`.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
}
