package gitbase

import (
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

const monorepo = `
-- .gitignore --
*.tgz
secret.yaml
-- shop/Chart.yaml --
name: shop
dependencies:
  - {name: lib, version: 1.0.0, repository: "file://../lib"}
  - {name: redis, version: 1.0.0, repository: "https://charts.example.com"}
-- shop/values.yaml --
replicas: 1
-- shop/charts/lib-1.0.0.tgz --
built from the work tree
-- shop/charts/redis-1.0.0.tgz --
redis
-- shop2/Chart.yaml --
name: shop2
-- shop2/files -> ../hop --
-- hop -> shared --
-- shared/app.conf --
old
-- lib/Chart.yaml --
name: lib
-- lib/templates/_lib.tpl --
the old helper
-- env -> environments --
-- environments/pröd 1.yaml --
replicas: 2
-- secret.yaml --
password: x
`

func open(t *testing.T, r testenv.Repository, ref string) *Base {
	t.Helper()
	t.Chdir(r.Dir)
	b, err := Open(t.Context(), ".", ref)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func layOut(t *testing.T, b *Base, path string) string {
	t.Helper()
	place, err := b.LayOut(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	return place
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(data))
}

func TestAffects(t *testing.T) {
	for change, want := range map[string]string{
		"README.md":                "",
		"shop/values.yaml":         "shop",
		"shop/templates/new.yaml":  "shop",
		"shop2/Chart.yaml":         "shop2",
		"lib/templates/_lib.tpl":   "shop,lib",
		"shared/app.conf":          "shop2",
		"hop -> environments":      "shop2",
		"environments/pröd 1.yaml": "env/pröd 1.yaml",
	} {
		t.Run(change, func(t *testing.T) {
			r := testenv.NewRepository(t, monorepo)
			r.Git("switch", "-c", "topic")
			r.Write("-- " + change + " --\nchanged\n")
			for _, state := range []string{"uncommitted", "committed"} {
				b := open(t, r, "main")
				got := slices.DeleteFunc([]string{"shop", "shop2", "lib", "env/pröd 1.yaml"}, func(path string) bool { return !b.Affects(path) })
				if strings.Join(got, ",") != want {
					t.Errorf("%s: affects %q, want %q", state, got, want)
				}
				r.Commit()
			}
		})
	}
}

func TestLaterCommitsOfTheTargetDoNotCount(t *testing.T) {
	r := testenv.NewRepository(t, monorepo)
	r.Git("branch", "topic")
	r.Write("-- shop/values.yaml --\nreplicas: 9\n")
	r.Commit()
	r.Git("switch", "topic")
	if b := open(t, r, "main"); b.Affects("shop") || b.Commit != r.Git("rev-parse", "HEAD") {
		t.Errorf("the base is %s, and shop is affected: %v", b.Commit, b.Affects("shop"))
	}
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files[path] = read(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestLayOut(t *testing.T) {
	r := testenv.NewRepository(t, monorepo)
	r.Write("-- shared/app.conf --\nnew\n-- lib/templates/_lib.tpl --\nnew\n-- environments/pröd 1.yaml --\nnew\n" +
		"-- fresh/Chart.yaml --\nname: fresh\n-- fresh/charts/redis-1.0.0.tgz --\nredis\n")
	if err := os.Rename(filepath.Join(r.Dir, "shop"), filepath.Join(r.Dir, "store")); err != nil {
		t.Fatal(err)
	}
	before := snapshot(t, r.Dir)
	b := open(t, r, "HEAD")

	shop := layOut(t, b, "store")
	for got, want := range map[string]string{
		shop:                                    filepath.Join(b.Root, "shop"),
		read(t, shop, "charts/redis-1.0.0.tgz"): "redis",
		read(t, layOut(t, b, "shop2"), "files/app.conf"): "old",
		read(t, layOut(t, b, "env/pröd 1.yaml")):         "replicas: 2",
		read(t, layOut(t, b, "secret.yaml")):             "password: x",
		layOut(t, b, "fresh"):                            "",
		layOut(t, b, "../elsewhere.yaml"):                "../elsewhere.yaml",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	packed, err := os.Open(filepath.Join(shop, "charts/lib-1.0.0.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	if archive, _ := io.ReadAll(unzipped); !strings.Contains(string(archive), "the old helper") {
		t.Error("the archive of a file:// dependency was not built from the base")
	}
	if len(b.StandIns) > 0 {
		t.Errorf("stand-ins: %v", b.StandIns)
	}
	if diff := cmp.Diff(before, snapshot(t, r.Dir)); diff != "" {
		t.Errorf("the repository was written to:\n%s", diff)
	}
	if err := b.Close(); err != nil || exists(b.Root) {
		t.Errorf("Close left %s: %v", b.Root, err)
	}
}

func TestIgnoredArchivesOfChangedDependencies(t *testing.T) {
	r := testenv.NewRepository(t, monorepo)
	r.Write(`
-- shop/Chart.yaml --
name: shop
dependencies:
  - {name: redis, version: 1.x, repository: "https://charts.example.com"}
  - {name: added-db, version: 2.0.0, repository: "https://charts.example.com"}
-- shop/charts/added-db-2.0.0.tgz --
db
`)
	b := open(t, r, "HEAD")
	shop := layOut(t, b, "shop")
	if exists(filepath.Join(shop, "charts/added-db-2.0.0.tgz")) {
		t.Error("the base got a dependency that the change added")
	}
	if want := []string{filepath.Join(shop, "charts/redis-1.0.0.tgz")}; !slices.Equal(b.StandIns, want) {
		t.Errorf("stand-ins are %v, want %v", b.StandIns, want)
	}
}

func TestMovedSubmoduleStandsIn(t *testing.T) {
	db := testenv.NewRepository(t, "-- Chart.yaml --\nname: db\n")
	r := testenv.NewRepository(t, monorepo)
	r.Git("-c", "protocol.file.allow=always", "submodule", "add", db.Dir, "shop2/charts/db")
	r.Commit()
	b := open(t, r, "HEAD")
	if read(t, layOut(t, b, "shop2"), "charts/db/Chart.yaml") != "name: db" || len(b.StandIns) > 0 {
		t.Errorf("an unchanged submodule is the base's own, but the stand-ins are %v", b.StandIns)
	}
	r.Git("-C", "shop2/charts/db", "commit", "--allow-empty", "--message=later")
	b = open(t, r, "HEAD")
	if want := []string{filepath.Join(layOut(t, b, "shop2"), "charts/db")}; !b.Affects("shop2") || !slices.Equal(b.StandIns, want) {
		t.Errorf("stand-ins are %v, want %v", b.StandIns, want)
	}
}

func TestLinkLoopsEnd(t *testing.T) {
	r := testenv.NewRepository(t, "-- c/Chart.yaml --\n-- c/a -> ../a --\n-- a -> b --\n-- b -> a --\n-- c/up -> . --\n")
	r.Write("-- other --\n")
	if b := open(t, r, "HEAD"); b.Affects("c") || layOut(t, b, "c") == "" {
		t.Error("c is unchanged and exists at the base")
	}
}

func TestErrors(t *testing.T) {
	origin := testenv.NewRepository(t, monorepo)
	origin.Git("switch", "-c", "topic")
	origin.Commit()
	clone := func(args ...string) string {
		dir := t.TempDir()
		origin.Git(slices.Concat([]string{"clone"}, args, []string{"file://" + origin.Dir, dir})...)
		return dir
	}
	for _, c := range []struct{ dir, ref, want string }{
		{t.TempDir(), "main", "needs a git repository"},
		{origin.Dir, "--output=x", "needs a branch, tag or commit"},
		{origin.Dir, "mian", `no branch, tag or commit "mian"`},
		{clone(), "main", "did you mean origin/main"},
		{clone("--depth=1"), "origin/main", "git fetch --unshallow origin main:refs/remotes/origin/main"},
		{clone("--depth=1"), "HEAD~1", "`git fetch --unshallow origin`"},
		{clone("--depth=1", "--no-single-branch"), "origin/main", "shallow clone lacks the commit where HEAD and origin/main meet"},
	} {
		if _, err := Open(t.Context(), c.dir, c.ref); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.ref, err, c.want)
		}
	}
}
