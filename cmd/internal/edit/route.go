package edit

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/estate/flux"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/recommend"
	"github.com/chartfit/chartfit/render"
)

// router picks the layer of values that each key of a patch is written to.
type router struct {
	// readers name the releases that read each layer, by estate.LayerID. A chart's values.yaml is a layer too.
	readers map[string][]string
	// remote names, by the name of a chart from elsewhere, a release that installs it.
	remote map[string]string
	// file is the one that the command line names for the edit, if any.
	file string
}

func (e *Editor) newRouter(file string) (router, error) {
	all, err := e.runner.WithNeighbours(nil)
	r := router{readers: map[string][]string{}, remote: map[string]string{}, file: file}
	files := map[string]string{}
	for _, release := range all {
		if release.Assumed && !release.Selected {
			continue
		}
		if release.Chart.Kind == estate.Remote {
			r.remote[path.Base(release.Chart.Name)] = release.String()
		}
		for id, file := range e.layersOf(release) {
			r.readers[id], files[id] = append(r.readers[id], release.String()), file
		}
	}
	for _, release := range all {
		if len(release.MayRead) == 0 {
			continue
		}
		for id, file := range files {
			if e.mayRead(release, file) && !slices.Contains(r.readers[id], release.String()) {
				r.readers[id] = append(r.readers[id], release.String())
			}
		}
	}
	return r, err
}

// mayRead reports whether a release whose layers are not known may take values from a file.
func (e *Editor) mayRead(release estate.Release, file string) bool {
	return slices.ContainsFunc(release.MayRead, func(place string) bool { return isAtOrBelow(e.reach(file)[0], e.reach(place)[0]) })
}

// layersOf gives the file of each layer that a release reads, by estate.LayerID. The values.yaml of
// its chart, and of those that the chart takes in, are among them.
func (e *Editor) layersOf(release estate.Release) map[string]string {
	layers := slices.Clone(release.Render.Layers)
	if release.Chart.Kind == estate.Folder {
		for _, folder := range e.reach(release.Chart.Path) {
			layers = append(layers, render.ValuesLayer{File: folder + "/values.yaml"})
		}
	}
	files := map[string]string{}
	for _, layer := range layers {
		files[estate.LayerID(layer)] = layer.File
	}
	return files
}

// route returns a layer for each key of the advice, or says why it has no safe place.
func (r router) route(advice *run.Advice) ([]render.ValuesLayer, error) {
	if err := maskedByFlag(advice); err != nil {
		return nil, err
	}
	if advice.Layout.Unsure != "" {
		return nil, errors.New(advice.Layout.Unsure)
	}
	layers := make([]render.ValuesLayer, len(advice.Layout.Keys))
	for i, key := range advice.Layout.Keys {
		// top is the last layer that decides the key: an edit below it would have no effect.
		top := len(key.In) - 1
		for top >= 0 && key.In[top].Line == 0 {
			top--
		}
		place := r.best
		if r.file != "" {
			place = r.named
		}
		var err error
		if layers[i], err = place(advice, key, top); err == nil && r.file == "" {
			err = r.checkUnpublished(advice, layers[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return layers, nil
}

// checkUnpublished keeps an edit out of a chart's defaults that other releases may get with its next version.
func (r router) checkUnpublished(advice *run.Advice, layer render.ValuesLayer) error {
	other := r.remote[filepath.Base(workdir.Real(advice.Chart.Path))]
	if other == "" || advice.ChartValues() == "" || workdir.Real(layer.File) != workdir.Real(advice.ChartValues()) {
		return nil
	}
	return fmt.Errorf("%s may install a published copy of this chart, and would then get its new defaults; say so with --chart-source, or %s", other, addAFile(advice))
}

// best prefers a layer that the release has to itself, and then the most specific one.
func (r router) best(advice *run.Advice, key job.PatchKey, top int) (render.ValuesLayer, error) {
	layers := advice.Render.Layers
	best, bestRank := -1, []int(nil)
	for i := max(top, 0); i < len(layers); i++ {
		if advice.Layout.Locks[i] != "" || !key.Key.HasPrefix(layers[i].Key) {
			continue
		}
		// Of the files given with -f, nothing says who else reads the earlier ones.
		isOwn := len(r.readers[estate.LayerID(layers[i])]) <= 1
		rank := []int{oneIf(isOwn), oneIf(isOwn && advice.IsDeclared()) * key.In[i].Steps, oneIf(workdir.Exists(layers[i].File))}
		if slices.Compare(rank, bestRank) >= 0 {
			best, bestRank = i, rank
		}
	}
	locked := slices.IndexFunc(advice.Layout.Locks, func(lock job.Lock) bool { return lock == job.Manifest || lock == job.NotAFile })
	switch {
	case locked > best:
	case best >= 0:
		return layers[best], nil
	case top >= 0:
		return render.ValuesLayer{}, fmt.Errorf("%s:%d decides %s, and %s; %s", layers[top].File, key.In[top].Line, key.Key, whyNot(advice, top), addAFile(advice))
	case len(layers) > 0 && !advice.IsDeclared():
		locked = len(layers) - 1
	case advice.ChartValues() != "":
		return render.ValuesLayer{File: advice.ChartValues()}, nil
	default:
		return render.ValuesLayer{}, fmt.Errorf("cannot edit the values inside %s; %s", advice.Chart.Name, addAFile(advice))
	}
	return render.ValuesLayer{}, fmt.Errorf("cannot edit %s, which %s; name one with --write-to", layers[locked].File, advice.Layout.Locks[locked])
}

func oneIf(is bool) int {
	if is {
		return 1
	}
	return 0
}

func whyNot(advice *run.Advice, layer int) string {
	if lock := advice.Layout.Locks[layer]; lock != "" {
		return "that " + string(lock)
	}
	return "sets only a part of it"
}

// addAFile says how a release gets a layer of its own.
func addAFile(advice *run.Advice) string {
	file := "values-" + advice.Report.Release + ".yaml"
	if advice.Environment != "" {
		file = "values-" + advice.Report.Release + "-" + advice.Environment + ".yaml"
	}
	switch {
	case advice.Tool == flux.Tool:
		return "give the release a patch of its own, in the overlay of its cluster"
	case advice.IsDeclared():
		return fmt.Sprintf("give the release a last values file of its own, such as %s, at %s:%d", file, advice.Declared.File, advice.Declared.Line)
	case advice.Environment != "":
		return fmt.Sprintf("give the environment %s a last values file of its own, such as %s", advice.Environment, file)
	}
	return "name a values file of your own with -f or --write-to"
}

// named finds the file of --write-to among the layers. One that is not among them comes last.
func (r router) named(advice *run.Advice, key job.PatchKey, top int) (render.ValuesLayer, error) {
	layers, at := advice.Render.Layers, len(advice.Render.Layers)
	isFile := func(file string) bool { return file != "" && workdir.Real(file) == workdir.Real(r.file) }
	if isFile(advice.ChartValues()) {
		at = -1
	}
	for i, layer := range layers {
		if isFile(layer.File) && key.Key.HasPrefix(layer.Key) {
			at = i
		}
	}
	switch {
	case at < top:
		return render.ValuesLayer{}, fmt.Errorf("%s:%d comes later and would mask the edit of %s; use --write-to %[1]s", layers[top].File, key.In[top].Line, key.Key)
	case at >= 0 && at < len(layers):
		return layers[at], nil
	case advice.IsChartPart(r.file):
		return render.ValuesLayer{}, errors.New("it is a part of the chart, but not a values file of its own")
	}
	return render.ValuesLayer{File: workdir.Relative(r.file)}, nil
}

func maskedByFlag(advice *run.Advice) error {
	var edits []*recommend.TemplateEdit
	for _, row := range advice.Report.Containers {
		edits = append(edits, row.TemplateEdit)
	}
	for _, row := range advice.Report.Autoscalers {
		edits = append(edits, row.TemplateEdit)
	}
	if at := slices.IndexFunc(edits, func(edit *recommend.TemplateEdit) bool { return edit != nil && edit.Flag != "" }); at >= 0 {
		return fmt.Errorf("%s; drop that flag, or pass %s", edits[at].Reason, edits[at].Snippet)
	}
	if advice.Layout.CopiesFlag != "" {
		return errors.New(advice.Layout.CopiesFlag)
	}
	return nil
}
