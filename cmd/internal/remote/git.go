package remote

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/chartfit/chartfit/render/lazy"
)

// scpForm is git's user@host:path.
var scpForm = lazy.Regexp(`^(?:[\w.-]+@)?(\w[\w.-]*):([^/:].*)$`)

// gitURL spells a repository as a URL, which git's scp form is not.
func gitURL(repository string) string { return scpForm().ReplaceAllString(repository, "ssh://$1/$2") }

// checkOut fetches one revision of a git repository into a new folder, with the user's own git and
// its logins. Nothing of the repository is run, and no other host is contacted for it.
func checkOut(ctx context.Context, chart Chart, folder string, plainHTTP bool) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	revision, protocols := cmp.Or(chart.Version, "HEAD"), "https:ssh"
	if plainHTTP {
		protocols += ":http"
	}
	if strings.ContainsAny(revision, ":*^~<>= ") {
		return fmt.Errorf("cannot pull %s: %q is not a branch, a tag or a commit", chart.Name(), revision)
	}
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", folder},
		{"-C", folder, "-c", "http.followRedirects=false", "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", chart.Git, revision},
		{"-C", folder, "checkout", "--quiet", "--no-recurse-submodules", "--detach", "FETCH_HEAD"},
	} {
		cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
		cmd.WaitDelay = time.Second
		// A git hook that runs chartfit has these set for the user's own repository.
		for _, variable := range os.Environ() {
			if name, _, _ := strings.Cut(variable, "="); name != "GIT_DIR" && name != "GIT_WORK_TREE" && name != "GIT_INDEX_FILE" {
				cmd.Env = append(cmd.Env, variable)
			}
		}
		cmd.Env = append(cmd.Env, "GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0", "GIT_LFS_SKIP_SMUDGE=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			cause, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(string(out)), "fatal: "), "\n")
			return fmt.Errorf("cannot pull %s: git: %s", chart.Name(), urlSecrets().ReplaceAllString(cmp.Or(cause, err.Error()), "$1$2"))
		}
	}
	return nil
}
