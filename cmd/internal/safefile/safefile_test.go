//go:build unix

package safefile_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", path, got, err, want)
	}
}

// layOut makes a repository with links in it, beside a file that is not its own.
func layOut(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("repo/.git", 0o755), os.Mkdir("elsewhere", 0o755))
	for _, path := range []string{"repo/values.yaml", "repo/app.tgz", "repo/.git/config", "elsewhere/values.yaml"} {
		must(t, os.WriteFile(path, []byte("old"), 0o640))
	}
	for link, target := range map[string]string{
		"in.yaml": "values.yaml", "out.yaml": "../elsewhere/values.yaml", "out": "../elsewhere", "git.yaml": ".git/config", "dangling.yaml": "../elsewhere/new.yaml",
	} {
		must(t, os.Symlink(target, filepath.Join("repo", link)))
	}
}

func TestWriteKeepsModeAndLink(t *testing.T) {
	layOut(t)
	must(t, os.Chmod("repo/values.yaml", 0o660), safefile.Write("repo/in.yaml", []byte("new"), "repo"))
	wantText(t, "repo/values.yaml", "new")
	if _, err := os.Readlink("repo/in.yaml"); err != nil {
		t.Error(err)
	}
	if info, err := os.Stat("repo/values.yaml"); err != nil || info.Mode() != 0o660 {
		t.Errorf("mode %v, %v", info.Mode(), err)
	}
}

func TestWriteRefuses(t *testing.T) {
	layOut(t)
	for path, want := range map[string]string{
		"repo/out.yaml":                "outside the repository",
		"repo/out/values.yaml":         "outside the repository",
		"repo/out/new.yaml":            "outside the repository",
		"repo/dangling.yaml":           "does not exist",
		"repo/git.yaml":                "git's own folder",
		"repo/app.tgz/app/values.yaml": "inside the archive repo/app.tgz",
		"repo/missing/values.yaml":     "the folder repo/missing does not exist",
		"repo/.git":                    "not a regular file",
	} {
		err := safefile.Write(path, []byte("new"), safefile.Confine(path, "repo"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", path, err, want)
		}
	}
	wantText(t, "elsewhere/values.yaml", "old")
	wantText(t, "repo/.git/config", "old")
}

func TestTheUserMayNameAFileElsewhere(t *testing.T) {
	layOut(t)
	for _, path := range []string{"elsewhere/values.yaml", "repo/../elsewhere/new.yaml"} {
		must(t, safefile.Write(path, []byte("new"), safefile.Confine(path, "repo")))
		wantText(t, path, "new")
	}
}

// A limit on the size of files stops a write half way, as a full disk does.
func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	layOut(t)
	var old syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: old.Max}))
	err := safefile.Write("elsewhere/values.yaml", make([]byte, 2<<20), "")
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
	if want := "cannot write elsewhere/values.yaml: file too large"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	wantText(t, "elsewhere/values.yaml", "old")
	if left, _ := os.ReadDir("elsewhere"); len(left) != 1 {
		t.Errorf("left behind: %v", left)
	}
}
