package gitbase

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// onCommit returns a git whose index is the base commit's.
func (b *Base) onCommit() git {
	return git{dir: b.work.dir, env: []string{"GIT_INDEX_FILE=" + filepath.Join(b.scratch, "base-index")}}
}

func (b *Base) readCommit(ctx context.Context) (err error) {
	if _, err := b.onCommit().run(ctx, "-c", "core.sparseCheckout=false", "read-tree", b.Commit); err != nil {
		return err
	}
	b.files, err = b.onCommit().fields(ctx, "ls-files", "-z")
	return err
}

// LayOut writes a file or chart folder as it was at the base, with all that it reaches, and returns
// its place below Root, under its old name if it has been moved. It returns "" for a path that is
// new, and a path outside the repository as it is. The path may also be a place below Root.
//
// Files that git does not keep, such as ignored archives in charts/, are taken from the work tree.
func (b *Base) LayOut(ctx context.Context, path string) (string, error) {
	full, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	old, isOld := nameUnder(b.Root, full)
	name := old
	if !isOld {
		var ok bool
		if name, ok = b.name(path); !ok {
			return path, nil
		}
		old = b.oldName(name)
	}
	if err := b.layOut(ctx, old, name); err != nil {
		return "", fmt.Errorf("cannot read %s at the base commit %.12s: %w", path, b.Commit, err)
	}
	if place := filepath.Join(b.Root, old); exists(place) {
		return place, nil
	}
	return "", nil
}

// layOut writes what the base has under the name old. Its name in the work tree is current.
func (b *Base) layOut(ctx context.Context, old, current string) error {
	if b.laidOut[old] || len(b.laidOut) > len(b.files)+maxReach {
		return nil
	}
	b.laidOut[old] = true
	files := slices.DeleteFunc(slices.Clone(b.files), func(file string) bool { return !overlaps(file, old) })
	if len(files) > 0 {
		// checkout-index applies the user's filters and line ends, as a checkout would.
		g := b.onCommit()
		g.stdin = strings.Join(files, "\x00") + "\x00"
		if _, err := g.run(ctx, "checkout-index", "--force", "--prefix="+filepath.ToSlash(b.Root)+"/", "-z", "--stdin"); err != nil {
			return err
		}
	}
	for _, reached := range reachedFrom(b.Root, old) {
		if err := b.layOut(ctx, reached, reached); err != nil {
			return err
		}
	}
	return b.copyUncommitted(ctx, old, current)
}
