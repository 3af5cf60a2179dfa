package job

import (
	"fmt"
	"os"
	"path"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/argo"
	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/estate/flux"
	"github.com/chartfit/chartfit/cmd/internal/estate/helmfile"
	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/render"
)

// readers find the releases of one deployment tool each.
var readers = []func(*declared.Repository) []declared.Release{argo.Find, flux.Find, helmfile.Find}

// Discover reads the files of deployment tools.
var Discover = worker.Define("discover", func(repository declared.Repository) (estate.Discovered, error) {
	return discover(&repository), nil
})

func discover(repository *declared.Repository) (found estate.Discovered) {
	repository.Progress = func(file string) {
		worker.Progress("") // each file has the time limit to itself
		worker.Progress(file)
	}
	defer worker.Progress("")
	for _, find := range readers {
		found.Releases = append(found.Releases, find(repository)...)
	}
	for i, r := range found.Releases {
		file := repository.FromRoot(r.At.File)
		found.Releases[i].Broken = r.Broken && !declared.IsFixture(file)
		if declared.IsScaffold(file) {
			found.Releases[i] = declared.Release{
				Name: r.Name, Namespace: r.Namespace, Environment: r.Environment, Tool: r.Tool, At: r.At,
				Skipped: "its folder is named like a scaffold, which is copied and not deployed",
			}
		}
	}
	for _, file := range repository.Unsearched() {
		found.Unsearched = append(found.Unsearched, fmt.Sprintf("a file that may declare releases: %v", file.Err))
	}
	for _, file := range repository.Files() {
		if slices.Contains(config.Names, path.Base(file)) && !declared.IsFixture(repository.FromRoot(file)) {
			found.Configurations = append(found.Configurations, file)
		}
	}
	found.Wanted = repository.Wanted()
	return found
}

// LikeValuesInput is the input of LikeValues.
type LikeValuesInput struct {
	Repository declared.Repository
	// Read are the values files that releases read.
	Files, Read []string
}

// LikeValues keeps the files that seem to be a chart's values.
var LikeValues = worker.Define("like-values", func(in LikeValuesInput) ([]string, error) {
	in.Repository.Progress = worker.Progress
	return in.Repository.LikeValues(in.Files, in.Read), nil
})

// ChartNames reads the name that each release gets from its chart. It is empty where that takes a render.
var ChartNames = worker.Define("chart-names", func(releases []estate.Release) ([]string, error) {
	names := make([]string, len(releases))
	for i, r := range releases {
		var metadata struct{ Name string }
		file := r.MetadataFile()
		if r.Chart.Kind != estate.Folder || safefile.Readable(workdir.Absolute(file), r.Chart.Repository) != nil {
			continue
		}
		end := worker.Timed(file)
		if data, err := os.ReadFile(file); err == nil && yaml.Unmarshal(data, &metadata) == nil {
			names[i] = metadata.Name
		}
		end()
	}
	return names, nil
})

// MissingDependencies lists the remote dependencies that a release's chart lacks.
var MissingDependencies = worker.Define("missing-dependencies", func(r estate.Release) ([]render.Dependency, error) {
	defer worker.Timed(r.MetadataFile())()
	return render.MissingDependencies(r.Chart.Path, r.Render)
})
