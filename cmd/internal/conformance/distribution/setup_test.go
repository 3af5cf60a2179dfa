// Package distribution_test installs the project in each way that the manual offers, and runs the CI recipes.
package distribution_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

const projectRoot = "../../../.."

// shop is a chart that is clean by its defaults, and faulty with prod.yaml.
const shop = `
-- chart/Chart.yaml --
apiVersion: v2
name: shop
version: 1.0.0
-- chart/values.yaml --
memory: 128Mi
-- chart/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers:
    - name: app
      image: shop
      resources:
        limits: {memory: 256Mi}
        requests:
          cpu: 100m
          memory: {{ .Values.memory }}
-- prod.yaml --
memory: 512Mi
`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// checkout copies the project into a repository of its own, since installing writes into it.
func checkout(t *testing.T) testenv.Repository {
	t.Helper()
	if runtime.GOOS == "windows" || testing.Short() {
		t.Skip("this builds the program, with POSIX scripts")
	}
	r := testenv.NewRepository(t, "")
	folders := []string{"cmd", "recommend", "render", "rules", "packaging"}
	for _, entry := range must(os.ReadDir(projectRoot)) {
		from, to := filepath.Join(projectRoot, entry.Name()), filepath.Join(r.Dir, entry.Name())
		var err error
		if slices.Contains(folders, entry.Name()) {
			err = os.CopyFS(to, os.DirFS(from))
		} else if entry.Type().IsRegular() && entry.Name() != ".git" && entry.Name() != "chartfit" {
			err = os.WriteFile(to, must(os.ReadFile(from)), must(entry.Info()).Mode())
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	r.Commit()
	return r
}

// serve serves a folder on loopback.
func serve(t *testing.T, folder string) string {
	files := http.FileServer(http.Dir(folder))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			w.Header().Set("Content-Type", "application/gzip")
		}
		files.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// serveGit returns a git URL of a repository.
func serveGit(t *testing.T, r testenv.Repository) string {
	bare := filepath.Join(t.TempDir(), "chartfit.git")
	r.Git("clone", "--bare", ".", bare)
	r.Git("-C", bare, "repack", "-ad")
	r.Git("-C", bare, "update-server-info")
	return serve(t, filepath.Dir(bare)) + "/chartfit.git"
}

// shell runs programs in one folder and environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) with(env ...string) shell {
	s.env = slices.Concat(s.env, env)
	return s
}

// exits requires an exit code, and returns stdout and stderr together.
func (s shell) exits(code int, program string, args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.dir, slices.Concat(os.Environ(), testenv.GitEnv, s.env)
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited || cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%s %q: want exit code %d, got %v\n%s", program, args, code, err, out)
	}
	return string(out)
}

func requireText(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func readFile(path ...string) string { return string(must(os.ReadFile(filepath.Join(path...)))) }

func readYAML[T any](t *testing.T, path ...string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(path...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}
