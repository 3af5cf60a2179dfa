package edit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// Unwritten is a release whose patch has no safe place.
type Unwritten struct {
	Release estate.Release
	Reason  error
}

// resizer turns the patches of many releases into one edit.
type resizer struct {
	*Editor
	// proposals are by the releases' keys. One may have nothing to change.
	proposals map[string]*proposal
	changes   []*change
	byLayer   map[string][]*change
	// sumWarnings are those that the edit brings for several releases together.
	sumWarnings []run.SumFinding
}

// Resize puts the patches into the files. Where releases share a key, it gets one value that is
// enough for each, and their reports are made again for that value. file is that of --write-to, or empty.
func (e *Editor) Resize(advised []*run.Advice, file string) ([]Unwritten, error) {
	z := &resizer{Editor: e, proposals: map[string]*proposal{}, byLayer: map[string][]*change{}}
	e.writeTo = file
	if err := z.gather(advised, file); err != nil {
		return nil, err
	}
	var readers []*reader
	// Each round that finds a fault holds a key or refuses a patch, so the rounds come to an end.
	for again := true; again; {
		var err error
		if e.edited, again, err = z.draft(); err == nil && !again {
			readers, again, err = z.prove()
		}
		if err == nil && !again {
			again, err = z.proveSums(readers)
		}
		if err != nil {
			return nil, err
		}
	}
	var unwritten []Unwritten
	for _, advice := range advised {
		if refused := z.proposals[advice.Key].refused; refused != nil {
			unwritten = append(unwritten, Unwritten{advice.Release, refused})
		}
	}
	if e.addedLayer != "" && len(e.changes()) > 0 {
		e.runner.Noticef("for it to take effect, pass -f %s after any other values file", e.addedLayer)
	}
	err := z.reportSharing(advised, readers)
	for _, warning := range z.sumWarnings {
		if p := z.proposals[warning.Release.Key]; p != nil {
			p.Report.Notes = append(p.Report.Notes, fmt.Sprintf("With all the patches, lint warns: %s (%s).", warning.Message, warning.Rule))
		}
	}
	return unwritten, err
}

// gather routes each key of each patch to its layer.
func (z *resizer) gather(advised []*run.Advice, file string) error {
	router, err := z.newRouter(file)
	if err != nil {
		return err
	}
	for _, advice := range advised {
		p := &proposal{Advice: advice}
		z.proposals[advice.Key] = p
		var layers []render.ValuesLayer
		layers, p.refused = router.route(advice)
		for i, layer := range layers {
			id, key := estate.LayerID(layer), advice.Layout.Keys[i]
			if file != "" && z.layersOf(advice.Release)[id] == "" {
				z.addedLayer = layer.File
			}
			at := slices.IndexFunc(z.byLayer[id], func(c *change) bool { return slices.Equal(c.key, key.Key) })
			if at < 0 {
				c := &change{layer: layer, key: key.Key}
				if len(router.readers[id]) > 1 {
					c.sharedBy = router.readers[id]
				}
				at, z.byLayer[id], z.changes = len(z.byLayer[id]), append(z.byLayer[id], c), append(z.changes, c)
			}
			z.byLayer[id][at].add(p, key.Value)
		}
	}
	return nil
}

// inFile puts a change's file before a reason, unless the run is about that file alone.
func (z *resizer) inFile(c *change, reason string) string {
	if workdir.Real(c.layer.File) == workdir.Real(z.Target()) {
		return reason
	}
	return fmt.Sprintf("in %s, %s", c.layer.File, reason)
}

// draft merges the changes into their files. again is true if it had to refuse some.
func (z *resizer) draft() (d draft, again bool, err error) {
	byFile := map[string][]*change{}
	for _, c := range z.changes {
		if c.isActive() {
			real := z.reach(c.layer.File)[0]
			byFile[real] = append(byFile[real], c)
		}
	}
	files := slices.Sorted(maps.Keys(byFile))
	inputs, results := make([]job.MergeInput, len(files)), make([]job.MergeResult, len(files))
	refuse := func(c *change, err error) {
		for _, o := range c.offers {
			o.from.refused, again = cmp.Or(o.from.refused, err), true
		}
	}
	for i, real := range files {
		for _, c := range byFile[real] {
			chosen, _ := c.chosen()
			inputs[i].Settings = append(inputs[i].Settings, job.Setting{Layer: c.layer, Key: c.key, Value: chosen.value})
			if inputs[i].Before, err = z.open(c.layer.File, c.offers[0].from.Release, nil); err != nil {
				refuse(c, err)
			}
		}
	}
	if again {
		return nil, true, nil
	}
	err = z.runner.Each("edited", len(files), func(i int) (err error) {
		results[i], err = run.Do(z.runner, job.Merge, byFile[files[i]][0].offers[0].from.Release, inputs[i])
		return err
	})
	d = draft{}
	for i, real := range files {
		d[real] = results[i].After
		for _, at := range slices.Sorted(maps.Keys(results[i].Refused)) {
			refuse(byFile[real][at], errors.New(z.inFile(byFile[real][at], results[i].Refused[at])))
		}
	}
	return d, again, err
}
