package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func chartYAML(name string) string { return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" }

// layOut writes a txtar archive into a new working directory, with a Chart.yaml unless it has one.
func layOut(t *testing.T, archive string) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, "Chart.yaml", chartYAML("app"))
	for _, file := range txtar.Parse([]byte(archive)).Files {
		write(t, file.Name, string(file.Data))
	}
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, path string, options Options) *Chart {
	t.Helper()
	chart, err := Load(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

// rendered renders an archive that must have no failures.
func rendered(t *testing.T, archive string, options Options) *Release {
	t.Helper()
	layOut(t, archive)
	release := load(t, ".", options).Render()
	if len(release.Failures) > 0 {
		t.Fatalf("failures: %+v", release.Failures)
	}
	return release
}

// wantFailure checks a release's only failure.
func wantFailure(t *testing.T, release *Release, kind FailureKind, at, message string) Failure {
	t.Helper()
	if len(release.Failures) != 1 {
		t.Fatalf("want one failure, got %+v", release.Failures)
	}
	got := release.Failures[0]
	if got.Kind != kind || !strings.HasPrefix(place(got.Location)+":", at+":") || !strings.Contains(got.Message, message) {
		t.Errorf("got kind %d at %s: %s\nwant kind %d at %s: %s", got.Kind, place(got.Location), got.Message, kind, at, message)
	}
	return got
}

func place(at Location) string { return fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column) }

// pack makes a chart archive from names and contents.
func pack(t *testing.T, files ...string) string {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for i := 0; i < len(files); i += 2 {
		if err := archive.WriteHeader(&tar.Header{Name: "chart/" + files[i], Mode: 0o644, Size: int64(len(files[i+1]))}); err != nil {
			t.Fatal(err)
		}
		if _, err := archive.Write([]byte(files[i+1])); err != nil {
			t.Fatal(err)
		}
	}
	if archive.Close() != nil || zipped.Close() != nil {
		t.Fatal("cannot finish the archive")
	}
	return packed.String()
}
