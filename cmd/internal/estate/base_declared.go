package estate

import (
	"encoding/json"
	"slices"

	"github.com/chartfit/chartfit/cmd/internal/config"
	"github.com/chartfit/chartfit/cmd/internal/workdir"
	"github.com/chartfit/chartfit/render"
)

// declaredBefore finds a declared release among those of the base.
func (b *Base) declaredBefore(r Release) (old Release, existed bool, err error) {
	if b.declared == nil {
		if err := b.findDeclared(); err != nil {
			return old, false, err
		}
	}
	if old, existed = b.declared[r.Key]; existed && r.Selected {
		old, err = b.now.prepare(old)
	}
	return old, existed, err
}

// findDeclared lays out the whole commit, since any file of it may take part in a declaration.
func (b *Base) findDeclared() error {
	e := b.now
	if _, err := b.LayOut(e.ctx, e.Repository); err != nil {
		return err
	}
	then := &Estate{Config: &config.Config{}, Repository: b.Root, query: e.query, resources: e.resources}
	if e.Config.Path != "" {
		place, err := b.LayOut(e.ctx, e.Config.Path)
		if err != nil {
			return err
		}
		if loaded, err := config.Load(workdir.Relative(place), b.Root); err == nil {
			then.Config = loaded
		}
	}
	found, err := then.declaredReleases(nil)
	if err != nil {
		e.noticef("the base's releases cannot be read, so all count as new: %v", err)
	}
	b.declared = map[string]Release{}
	for _, old := range found {
		b.declared[old.Key] = old
	}
	return e.ctx.Err()
}

// isSame reports whether a declared release is sure to render as it did at the base.
func (b *Base) isSame(old, r Release) bool {
	isUntouched := func(before, now string) bool {
		isMoved := before != now && workdir.RelativeTo(b.Root, before) != workdir.RelativeTo(b.now.Repository, now)
		return !isMoved && !b.Affects(now)
	}
	sameLayer := func(before, now render.ValuesLayer) bool {
		return before.Values == now.Values && (now.Values != "" || isUntouched(before.File, now.File) &&
			before.Document == now.Document && slices.Equal(before.At, now.At) && slices.Equal(before.Key, now.Key))
	}
	// All other fields are compared as JSON, so that a new one counts without a change here.
	rest := func(r Release) string {
		r.Chart, r.Declared, r.Reads, r.Cluster, r.History, r.Partial = Chart{}, render.Location{}, nil, nil, HistorySource{}, false
		r.MayRead, r.Render.Layers, r.Render.Repository, r.Render.Kinds = nil, nil, "", nil
		text, _ := json.Marshal(r) // it is plain data
		return string(text)
	}
	sameChart := old.Chart.Remote == r.Chart.Remote && old.Chart.Name == r.Chart.Name
	if r.Chart.Kind != Remote {
		sameChart = isUntouched(old.Chart.Path, r.Chart.Path)
	}
	return sameChart && slices.EqualFunc(old.Render.Layers, r.Render.Layers, sameLayer) && rest(old) == rest(r)
}
