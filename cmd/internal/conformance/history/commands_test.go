package history_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/chartfit/chartfit/cmd/internal/command"
	"github.com/chartfit/chartfit/cmd/internal/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfAsked()
	os.Exit(m.Run())
}

const deploymentsChart = `
-- Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0}
-- values.yaml --
workloads: {}
-- templates/deployments.yaml --
{{- range $name, $workload := .Values.workloads }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  selector:
    matchLabels: {app: {{ $name }}}
  template:
    metadata:
      labels: {app: {{ $name }}}
    spec:
      containers:
        - name: app
          image: example.com/app:1
          resources: {{ toJson $workload.resources }}
{{- end }}
`

// writeChart makes a chart with a Deployment of each name.
func writeChart(t testing.TB, names ...string) string {
	t.Helper()
	archive := txtar.Parse([]byte(deploymentsChart))
	values := "workloads:\n"
	for _, name := range names {
		values += "  " + name + ": {resources: {requests: {cpu: 1, memory: 1Gi}}}\n"
	}
	archive.Files[1].Data = []byte(values)
	folder := t.TempDir()
	if err := txtar.Write(archive, folder); err != nil {
		t.Fatal(err)
	}
	return folder
}

// chartfit runs a command line, requires its exit code, and returns what it printed.
func chartfit(t testing.TB, code int, arguments ...[]string) (stdout, stderr string) {
	t.Helper()
	var out, errs bytes.Buffer
	line := slices.Concat(append([][]string{{"chartfit"}}, arguments...)...)
	if got := command.Main(line, strings.NewReader(""), &out, &errs); got != code {
		t.Fatalf("%v: exit code %d, want %d\n%s%s", line, got, code, &out, &errs)
	}
	return out.String(), errs.String()
}

func testCommands(t *testing.T, url string) {
	chart, file := writeChart(t, "web", "old", "absent"), filepath.Join(t.TempDir(), "usage.history")
	record, recommend := []string{"record", chart, "--to", file}, []string{"recommend", chart, "-o", "json"}
	span := []string{"-n", "state", "--window", "14h", "--until", "2026-01-15T00:00:30Z"}
	server := []string{"--prometheus", strings.Replace(url, "://", "://ada:open-sesame@", 1) + "?key=open-sesame"}

	stdout, stderr := chartfit(t, 0, record, span, server)
	if !strings.HasPrefix(stdout, "Recorded 2 of 3 workloads") || !strings.Contains(stderr, "Found no usage for pods of Deployment/absent") {
		t.Errorf("record printed:\n%s%s", stdout, stderr)
	}
	recording, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if text := unpack(t, recording) + stdout + stderr; strings.Contains(text, "open-sesame") || strings.Contains(text, "127.0.0.1") {
		t.Error("the recording or the output holds the server's address or password")
	}

	live, _ := chartfit(t, 0, recommend, span, server)
	for _, flags := range [][]string{span, span[:2]} {
		if recorded, _ := chartfit(t, 0, recommend, flags, []string{"--history", file}); recorded != live || !strings.Contains(live, `"cpuP95": 0.19`) {
			t.Errorf("with %v, the recording gives\n%s\nand the server\n%s", flags, recorded, live)
		}
	}

	_, stderr = chartfit(t, 2, record, span, server, []string{"-n", "elsewhere"})
	if kept, _ := os.ReadFile(file); !bytes.Equal(kept, recording) || !strings.Contains(stderr, "was not written") {
		t.Errorf("a recording of nothing must not replace the old one:\n%s", stderr)
	}
}

func unpack(t *testing.T, recording []byte) string {
	t.Helper()
	_, packed, _ := bytes.Cut(recording, []byte("\n"))
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
