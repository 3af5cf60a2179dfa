package estate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/remote"
	"github.com/chartfit/chartfit/cmd/internal/report"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// Release is a chart with all that the repository and the command line say about its installation.
// It is plain data, and travels to workers.
type Release struct {
	ID
	// Key stays the same when the release is found again, after an edit or at another commit.
	Key   string
	Chart Chart
	// Declared is its Application, HelmRelease, helmfile or `releases` entry. It is empty for a bare chart.
	Declared render.Location
	// Tool is the deployment tool whose files declare it, if any.
	Tool   string
	Render render.Options
	// Required are the indexes of those of Render.Layers whose place must exist in their file.
	Required []int
	// Reads are the files and folders that its declaration is worked out from.
	Reads   []string
	Cluster []string
	History HistorySource
	// MayRead, Placeholders and PostRender are as in a declared.Release.
	MayRead      []string
	Placeholders []declared.Placeholder
	PostRender   []string
	// Installation is set for a release that was read from a cluster.
	Installation *Installation
	// Skipped says why it cannot be checked.
	Skipped string
	// SkippedGist, if set, is Skipped without names, for a summary of the releases that are skipped alike.
	SkippedGist string
	// Needs are the remote charts that it lacks, if it is skipped for that.
	Needs []Need
	// IsParent is true if the Applications that it prints are releases of their own.
	IsParent bool
	// Broken says why it cannot be installed, where that shows without a render.
	Broken string

	// Selected is true if the command line asks for it, and Partial if that leaves out other releases of its chart.
	Selected, Partial bool
	// Assumed is true for a chart that was found on disk, and that nothing says is installed anywhere.
	Assumed bool
}

// ID names a release. A bare chart may leave any part empty: Helm's defaults then apply.
type ID struct{ Environment, Namespace, Name string }

func (id ID) String() string { return report.Release(id).String() }

// ChartKind says what form a chart has.
type ChartKind string

// The kinds of chart.
const (
	Folder    ChartKind = "folder"
	Archive   ChartKind = "archive"
	Remote    ChartKind = "remote"    // an archive once it is pulled
	Stored    ChartKind = "stored"    // an archive of what Helm keeps in a cluster
	Manifests ChartKind = "manifests" // rendered already, on stdin or in a cluster
)

// Chart is where a release's templates are.
type Chart struct {
	Kind ChartKind
	// Path is the folder or archive on disk. Name is what output calls it, which differs for a remote chart.
	Path, Name string
	// Repository is the absolute folder that nothing in the chart may leave.
	Repository string
	// Remote stays in the parent, since a URL may hold credentials.
	Remote remote.Chart `json:"-"`
}

// IsDeclared tells a release that a file declares from a bare chart.
func (r Release) IsDeclared() bool { return r.Declared.File != "" }

// String names the release in a message.
func (r Release) String() string {
	switch {
	case r.IsDeclared():
		return r.ID.String()
	case r.Environment != "":
		return r.Chart.Name + " (" + r.Environment + ")"
	}
	return r.Chart.Name
}

// InstalledIn is the namespace that the release renders for.
func (r Release) InstalledIn() string { return cmp.Or(r.Namespace, "default") }

// LastValuesFile is where to override a chart that cannot be edited. It may be empty.
func (r Release) LastValuesFile() string {
	for _, layer := range slices.Backward(r.Render.Layers) {
		if !layer.ReadOnly {
			return layer.File
		}
	}
	return ""
}

// MetadataFile is where a finding about the chart as a whole stands.
func (r Release) MetadataFile() string {
	switch r.Chart.Kind {
	case Folder:
		return path.Join(r.Chart.Path, "Chart.yaml")
	case Remote, Stored:
		return r.Chart.Name + "/Chart.yaml"
	}
	return r.Chart.Path
}

// ValuesInputs lists the files on disk that its values are read from.
func (r Release) ValuesInputs() []string {
	var files []string
	for _, layer := range r.Render.Layers {
		files = append(files, layer.File)
	}
	for _, flag := range r.Render.SetFile {
		for pair := range strings.SplitSeq(flag, ",") {
			_, file, _ := strings.Cut(pair, "=")
			files = append(files, file)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" || IsPipe(file) })
}

// Inputs lists the files and folders on disk that decide what it renders to.
func (r Release) Inputs() []string {
	inputs := slices.Concat(r.ValuesInputs(), r.Reads, r.MayRead)
	if r.Chart.Kind == Folder || r.Chart.Kind == Archive {
		inputs = append(inputs, r.Chart.Path)
	}
	if r.IsDeclared() {
		inputs = append(inputs, r.Declared.File)
	}
	return inputs
}

// Files stand in for those on disk, by their paths from the working directory.
type Files map[string][]byte

// WithFiles returns the release with files standing in for those on disk.
func (r Release) WithFiles(files Files) Release {
	if len(files) > 0 {
		contents := maps.Clone(files)
		maps.Copy(contents, r.Render.Contents)
		r.Render.Contents = contents
	}
	return r
}

// LayerID is equal for layers that are the same part of the same file.
func LayerID(layer render.ValuesLayer) string {
	return fmt.Sprintf("%q %d %q %q", workdir.Real(layer.File), layer.Document, []string(layer.At), []string(layer.Inside))
}

// IsChartPart reports whether a file is one of those that make up the release's chart, other than its values.yaml.
func (r Release) IsChartPart(file string) bool {
	name := workdir.RelativeTo(workdir.Real(r.Chart.Path), workdir.Real(file))
	folder, _, isBelow := strings.Cut(name, "/")
	return r.Chart.Kind == Folder && (slices.Contains([]string{"Chart.yaml", "Chart.lock", "values.schema.json"}, name) ||
		isBelow && slices.Contains([]string{"templates", "charts", "crds"}, folder))
}

// ChartValues is the chart's own values.yaml, or empty for a chart that is no folder.
func (r Release) ChartValues() string {
	if r.Chart.Kind != Folder {
		return ""
	}
	return path.Join(r.Chart.Path, "values.yaml")
}

// Selector is the arguments that pick this release alone.
func (r Release) Selector() (words []string) {
	if r.IsDeclared() {
		words = []string{"--release", r.Name, "-n", r.InstalledIn()}
	} else {
		words = []string{r.Chart.Name}
	}
	if r.Environment != "" {
		words = append(words, "--env", r.Environment)
	}
	return words
}
