package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// GitEnv makes git ignore the user's configuration and commit under a fixed name.
var GitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
	"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

// Repository is a git work tree in a temporary folder.
type Repository struct {
	Dir string
	t   testing.TB
}

// NewRepository commits the files of a txtar archive on the branch main.
func NewRepository(t testing.TB, files string) Repository {
	t.Helper()
	r := Repository{Dir: t.TempDir(), t: t}
	r.Git("init", "--initial-branch=main")
	r.Write(files)
	r.Commit()
	return r
}

// Git runs git in the work tree and returns its trimmed output.
func (r Repository) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command(Program(r.t, "git"), args...)
	cmd.Dir, cmd.Env = r.Dir, append(os.Environ(), GitEnv...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits everything.
func (r Repository) Commit() {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--allow-empty", "--message=change")
}

// Write writes the files of a txtar archive. An entry named "link -> target" is a symbolic link.
func (r Repository) Write(files string) {
	r.t.Helper()
	for _, file := range txtar.Parse([]byte(files)).Files {
		name, target, isLink := strings.Cut(file.Name, " -> ")
		path := filepath.Join(r.Dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if err == nil && isLink {
			_ = os.Remove(path)
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, file.Data, 0o644)
		}
		if err != nil {
			r.t.Fatal(err)
		}
	}
}
