// Package gitbase compares a git work tree with the commit that its branch started from. It finds
// what changed, and lays out that commit's files in a temporary folder. It never writes to the
// work tree, the index or the object store.
//
// Arguments and results are paths of the file system. Inside the package, a "name" is a path from the repository's
// root with forward slashes, as git prints it.
package gitbase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Base is the merge base of a ref and HEAD. Its methods are not for concurrent use.
type Base struct {
	// Commit is the merge base's hash.
	Commit string
	// Root is the temporary folder that stands for the repository at Commit. LayOut fills it.
	Root string
	// StandIns are the archives and submodules below Root that LayOut took from the work tree although
	// the base asked for another version of them, which is not at hand.
	StandIns []string

	work    git // runs at the work tree's root
	scratch string
	changed []string          // names that differ between Commit and the work tree
	renamed map[string]string // old names by new
	files   []string          // the names in Commit
	laidOut map[string]bool
	// affected holds the answers of Affects, since many releases ask about one chart.
	affected map[string]bool
}

// Open finds the merge base of ref and HEAD in the repository that holds dir, and what has changed
// since, committed or not. The caller must Close it.
func Open(ctx context.Context, dir, ref string) (*Base, error) {
	top, err := git{dir: dir}.line(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("--base needs a git repository: %w", err)
	}
	b := &Base{work: git{dir: resolve(top)}, renamed: map[string]string{}, laidOut: map[string]bool{}, affected: map[string]bool{}}
	if b.Commit, err = mergeBase(ctx, b.work, ref); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "chartfit-base-")
	if err != nil {
		return nil, err
	}
	b.scratch = resolve(scratch)
	b.Root = filepath.Join(b.scratch, "tree")
	// The empty .git marks Root as the repository for whatever searches upwards.
	err = os.MkdirAll(filepath.Join(b.Root, ".git"), 0o700)
	if err == nil {
		err = b.findChanges(ctx)
	}
	if err == nil {
		err = b.readCommit(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// Close removes the temporary files.
func (b *Base) Close() error { return os.RemoveAll(b.scratch) }

func mergeBase(ctx context.Context, g git, ref string) (string, error) {
	if ref == "" || strings.HasPrefix(ref, "-") {
		return "", fmt.Errorf("--base needs a branch, tag or commit, not %q", ref)
	}
	shallow, err := g.line(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}
	target, err := g.line(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
	if saidNo(err) && ref == "HEAD" {
		// Before the first commit, everything is new: the base is the empty tree.
		return g.line(ctx, "hash-object", "-t", "tree", "--stdin")
	} else if saidNo(err) {
		return "", unknownRef(ctx, g, ref, shallow == "true")
	} else if err != nil {
		return "", err
	}
	commit, err := g.line(ctx, "merge-base", target, "HEAD")
	switch {
	case saidNo(err) && shallow == "true":
		return "", fmt.Errorf("this shallow clone lacks the commit where HEAD and %s meet; run `git fetch --unshallow origin`, %s", ref, deepClone)
	case saidNo(err):
		return "", fmt.Errorf("HEAD and %s have no commit in common", ref)
	}
	return commit, err
}

const deepClone = "or clone with fetch-depth: 0 (GitHub Actions) or GIT_DEPTH: 0 (GitLab CI)"

func unknownRef(ctx context.Context, g git, ref string, shallow bool) error {
	if _, err := g.line(ctx, "rev-parse", "--verify", "--quiet", "origin/"+ref+"^{commit}"); err == nil {
		return fmt.Errorf("this clone has no branch %s; did you mean origin/%s?", ref, ref)
	}
	fetch := "origin"
	if branch := strings.TrimPrefix(ref, "origin/"); isBranchName(branch) {
		fetch = fmt.Sprintf("origin %s:%s", branch, "refs/remotes/origin/"+branch)
		if branch == ref {
			fetch = fmt.Sprintf("origin %s:%[1]s", branch)
		}
	}
	if shallow {
		return fmt.Errorf("this shallow clone lacks %s; run `git fetch --unshallow %s`, %s", ref, fetch, deepClone)
	}
	return fmt.Errorf("git knows no branch, tag or commit %q; check the name, or run `git fetch %s`", ref, fetch)
}

// isBranchName tells a name that can be fetched from a hash or an expression such as HEAD~1.
func isBranchName(ref string) bool {
	isHash := len(ref) >= 7 && strings.Trim(ref, "0123456789abcdef") == ""
	return !isHash && !strings.ContainsAny(ref, "~^:@ ")
}

// name gives a path's name in the work tree, if it lies there. Links inside the tree stay as they are.
func (b *Base) name(path string) (string, bool) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", false
	}
	if name, ok := nameUnder(b.work.dir, path); ok {
		return name, true
	}
	// The work tree may itself be reached through a link, as /tmp is on macOS.
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolve(dir) == b.work.dir {
			return nameUnder(dir, path)
		}
	}
	return nameUnder(b.work.dir, resolve(path))
}

func nameUnder(root, path string) (string, bool) {
	rel, err := filepath.Rel(root, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// within reports whether name is folder or lies below it.
func within(name, folder string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

// resolve follows the links in a path that exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
