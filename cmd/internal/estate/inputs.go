package estate

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
)

// IsPipe reports whether a file's name stands for standard input, another pipe, or what was read from a cluster.
func IsPipe(name string) bool { return strings.HasPrefix(name, "<") && strings.HasSuffix(name, ">") }

// prepare lays the command line over a release. It checks that the files named there exist, and
// reads those that a worker could not: pipes.
func (e *Estate) prepare(r Release) (Release, error) {
	// A fault in a declared release's own layers is left for its render to report, so that it stops no other.
	own := 0
	if r.IsDeclared() {
		own = len(r.Render.Layers)
	}
	r = e.query.layOver(r)
	if helm := e.query.HelmNamespace; helm != "" && helm != r.Namespace && e.query.Live == nil && e.query.Render.Namespace == "" {
		e.noticef("the namespaces in %s win over Helm's, which is %s", e.Config.Path, helm)
	}
	r.Render.Contents = map[string][]byte{}
	if r.Chart.Path == report.Stdin {
		r.Render.Contents[report.Stdin] = e.pipes[report.Stdin]
	}
	for i := own; i < len(r.Render.Layers); i++ {
		if err := e.readInput(&r, "values file", &r.Render.Layers[i].File); err != nil {
			return r, err
		}
	}
	for i := range r.Cluster {
		if err := e.readInput(&r, "cluster file", &r.Cluster[i]); err != nil {
			return r, err
		}
	}
	e.addLiveFacts(&r)
	return r, e.readSetFiles(&r)
}

// readInput gives a file the name by which workers know it.
func (e *Estate) readInput(r *Release, kind string, path *string) error {
	if *path == "" {
		return fmt.Errorf("the name of a %s is empty", kind)
	}
	name, err := e.readIfPiped(*path)
	if err != nil {
		return fmt.Errorf("cannot read the %s %s: %w", kind, *path, safefile.Cause(err))
	}
	*path = name
	if IsPipe(name) {
		r.Render.Contents[name] = e.pipes[name]
	}
	return nil
}

// readSetFiles leaves the flags' syntax, and so a file that seems to be missing, to Helm's parser.
func (e *Estate) readSetFiles(r *Release) error {
	for _, pair := range SplitCommas(e.query.Render.SetFile) {
		_, path, _ := strings.Cut(pair, "=")
		name, err := e.readIfPiped(path)
		if err != nil && workdir.Exists(path) {
			return fmt.Errorf("cannot read %s for --set-file: %w", path, safefile.Cause(err))
		}
		if IsPipe(name) {
			r.Render.Contents[path] = e.pipes[name]
		}
	}
	return nil
}

// readIfPiped returns the name by which workers know a file, having kept a pipe's content.
func (e *Estate) readIfPiped(path string) (string, error) {
	if path == "-" || path == "/dev/stdin" {
		return report.Stdin, e.readPipe(report.Stdin, func() (io.ReadCloser, error) { return io.NopCloser(e.Stdin()), nil })
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return "", errors.New("it is a folder")
	case info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/fd/"):
		return workdir.Relative(path), safefile.CheckLink(path, e.Repository)
	}
	if err := safefile.CheckLink(path, e.Repository); err != nil {
		return "", err
	}
	name := "<pipe " + filepath.Base(path) + ">"
	return name, e.readPipe(name, func() (io.ReadCloser, error) { return os.Open(path) })
}

// readPipe reads a pipe once. Ctrl-C does not wait for its writer.
func (e *Estate) readPipe(name string, open func() (io.ReadCloser, error)) error {
	if _, ok := e.pipes[name]; ok {
		return nil
	}
	var data []byte
	limit := e.query.Render.Limits.UnpackedBytes
	done := make(chan error, 1)
	go func() {
		pipe, err := open()
		if err == nil {
			defer pipe.Close()
			data, err = io.ReadAll(io.LimitReader(pipe, limit+1))
		}
		done <- err
	}()
	select {
	case <-e.ctx.Done():
		return e.ctx.Err()
	case err := <-done:
		if int64(len(data)) > limit {
			return fmt.Errorf("it is larger than the limit of %s (--max-unpacked)", resource.NewQuantity(limit, resource.BinarySI))
		}
		e.pipes[name] = data
		return err
	}
}

// readManifests resolves the path "-" to rendered manifests that stand in for a chart.
func (e *Estate) readManifests() ([]Chart, error) {
	q := e.query
	for _, flag := range q.valuesFlags() {
		if len(flag.given) > 0 && (len(q.Paths) == 1 || slices.Contains(flag.given, "-")) {
			return nil, fmt.Errorf("%s has no effect on the manifests on stdin, which are rendered already", flag.name)
		}
	}
	if slices.Contains(q.Cluster, "-") {
		return nil, errors.New("stdin cannot hold both the manifests and the cluster facts")
	}
	if _, err := e.readIfPiped("-"); err != nil {
		return nil, fmt.Errorf("cannot read stdin: %w", err)
	}
	return []Chart{{Kind: Manifests, Path: report.Stdin, Name: report.Stdin, Repository: e.Repository}}, nil
}

// Reads reports whether writing to a path would destroy a file that the run reads.
func (e *Estate) Reads(path string) bool {
	target := workdir.Real(path)
	is := func(input string) bool { return input != "" && workdir.Real(input) == target }
	return workdir.Exists(path) && (is(e.Config.Path) || slices.ContainsFunc(e.Releases, func(r Release) bool {
		return slices.ContainsFunc(slices.Concat(r.Inputs(), r.Cluster, []string{r.History.Recording, r.ChartValues()}), is) || r.IsChartPart(path)
	}))
}
