package kustomize

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render"
	"github.com/chartfit/chartfit/render/lazy"
)

// include plans a resource or a component.
func (p *planner) include(entry string) *plan {
	name, ok := p.local(entry)
	if !ok {
		return &plan{}
	}
	var below *plan
	if info, err := p.repo.Stat(name); err == nil && info.IsDir() {
		below = p.planFolder(name, p.allKinds)
	} else {
		below = p.planFile(name, p.allKinds)
	}
	p.fail(below.err)
	p.size, p.copiesFields = p.size+below.size, p.copiesFields || below.copiesFields
	p.ownSchema, p.renames, p.hasReferences = p.ownSchema || below.ownSchema, p.renames || below.renames, p.hasReferences || below.hasReferences
	return below
}

// local resolves a path that the kustomization names.
func (p *planner) local(entry string) (string, bool) {
	name := path.Join(p.folder, entry)
	info, err := p.repo.Stat(name)
	switch {
	case err != nil && isRemote(entry):
		p.fail(unsupportedf("%s needs %s, which is remote and is not fetched", p.name(), declared.WithoutUser(entry)))
	case path.IsAbs(entry):
		p.fail(unsupportedf("%s names %s, which is outside the repository", p.name(), entry))
	case err != nil:
		p.reads = append(p.reads, name)
		p.fail(fmt.Errorf("%s: %w", p.name(), unreadable(name, err)))
	default:
		resolved := p.repo.Resolve(name)
		if resolved != name {
			p.own = append(p.own, name) // the link may be pointed elsewhere
		}
		if !info.IsDir() {
			p.reads = append(p.reads, resolved)
		}
		return resolved, true
	}
	return "", false
}

func (p *planner) name() string {
	if p.document.Source == nil {
		return p.folder
	}
	return p.document.Source.Path
}

func (p *planner) at(path ...string) render.Location {
	if p.document.Source == nil {
		return render.Location{File: p.folder}
	}
	return p.document.At(path...)
}

// unreadable tells a file that is missing or invalid from one that may not be read.
func unreadable(name string, err error) error {
	cause, ok := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist", name)
	case ok:
		return unsupportedf("%s %v", name, cause.Err)
	}
	return err
}

var remotePattern = lazy.Regexp(`(?i)^(?:[a-z+]+://|git::|gh:|[^/]+@[^/]+[:/]|github\.com[:/])`)

// isRemote need not be exact for safety, since no entry reaches kustomize as it was written.
func isRemote(entry string) bool { return remotePattern().MatchString(entry) }
