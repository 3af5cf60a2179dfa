package testenv

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Store is a running Prometheus or VictoriaMetrics on loopback. It stops with the test.
type Store struct {
	URL string
	// Stop ends it early, and tells how much CPU time it used.
	Stop func() time.Duration
}

// Prometheus starts a real Prometheus that holds what fill writes. flags go to the server.
func Prometheus(t testing.TB, fill func(*Metrics), flags ...string) Store {
	t.Helper()
	Program(t, "prometheus")
	data := t.TempDir()
	WriteBlocks(t, data, fill)
	return ServeBlocks(t, data, flags...)
}

// WriteBlocks adds what fill writes to a Prometheus data folder.
func WriteBlocks(t testing.TB, data string, fill func(*Metrics)) {
	t.Helper()
	promtool := Program(t, "promtool")
	file, err := os.Create(filepath.Join(t.TempDir(), "metrics.txt"))
	if err != nil {
		t.Fatal(err)
	}
	defer os.Remove(file.Name()) // it can be large
	defer file.Close()
	out := bufio.NewWriter(file)
	fill(&Metrics{out: out})
	fmt.Fprintln(out, "# EOF")
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	// promtool parses the whole file again for each block, so the blocks are long.
	load := exec.CommandContext(t.Context(), promtool, "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=2000h", file.Name(), data)
	if output, err := load.CombinedOutput(); err != nil {
		t.Fatalf("promtool: %v\n%s", err, output)
	}
}

// ServeBlocks starts a Prometheus on a data folder.
func ServeBlocks(t testing.TB, data string, flags ...string) Store {
	t.Helper()
	return serveStore(t, "prometheus", "--web.listen-address", "/-/ready", append(flags,
		"--config.file="+os.DevNull, "--storage.tsdb.path="+data,
		"--storage.tsdb.retention.time=100y", "--storage.tsdb.max-block-duration=2h")...)
}

// VictoriaMetrics starts a real VictoriaMetrics that holds what fill writes. flags go to the server.
func VictoriaMetrics(t testing.TB, fill func(*Metrics), flags ...string) Store {
	t.Helper()
	store := serveStore(t, "victoria-metrics", "-httpListenAddr", "/health", append(flags,
		"-storageDataPath="+t.TempDir(), "-retentionPeriod=50y")...)
	var lines bytes.Buffer
	out := bufio.NewWriter(&lines)
	fill(&Metrics{out: out, timeSuffix: "000"})
	if err := out.Flush(); err != nil {
		t.Fatal(err)
	}
	imported := fmt.Sprintf("\nvm_rows_added_to_storage_total %d\n", bytes.Count(lines.Bytes(), []byte("\n")))
	response, err := http.Post(store.URL+"/api/v1/import/prometheus", "text/plain", &lines)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	// The import goes on in the background, and can be searched only after a flush.
	if !eventually(nil, func() bool { text, _ := get(store.URL + "/metrics"); return strings.Contains(text, imported) }) {
		t.Fatal("victoria-metrics did not import every sample")
	}
	if _, ok := get(store.URL + "/internal/force_flush"); !ok {
		t.Fatal("victoria-metrics did not flush")
	}
	return store
}

func serveStore(t testing.TB, program, addressFlag, readyPath string, flags ...string) Store {
	t.Helper()
	path := Program(t, program)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()

	var log bytes.Buffer
	server := exec.Command(path, append(flags, addressFlag+"="+address)...)
	server.Stdout, server.Stderr = &log, &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = server.Wait() // it only ends by being killed, or with a log that says why
		close(exited)
	}()
	store := Store{URL: "http://" + address, Stop: func() time.Duration {
		_ = server.Process.Kill() // it may have ended already
		<-exited
		return server.ProcessState.UserTime() + server.ProcessState.SystemTime()
	}}
	t.Cleanup(func() { store.Stop() })
	if !eventually(exited, func() bool { _, ok := get(store.URL + readyPath); return ok }) {
		store.Stop()
		t.Fatalf("%s did not start:\n%s", program, &log)
	}
	return store
}

// eventually waits for a condition, unless the server exits first.
func eventually(exited <-chan struct{}, holds func() bool) bool {
	deadline := time.After(2 * time.Minute)
	for !holds() {
		select {
		case <-exited:
			return false
		case <-deadline:
			return false
		case <-time.After(50 * time.Millisecond):
		}
	}
	return true
}

func get(url string) (text string, ok bool) {
	response, err := http.Get(url)
	if err != nil {
		return "", false
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err == nil && response.StatusCode == http.StatusOK
}
