package gitbase

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// git runs the git program in one folder.
type git struct {
	dir   string
	env   []string
	stdin string
}

// isolated turns off what would run the user's programs, or write into .git, when an index is written.
var isolated = []string{
	"-c", "core.hooksPath=" + os.DevNull,
	"-c", "core.fsmonitor=false",
	"-c", "core.splitIndex=false",
	"--literal-pathspecs",
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(isolated, args)...)
	cmd.Dir = g.dir
	cmd.Env = append(os.Environ(), g.env...)
	cmd.Stdin = strings.NewReader(g.stdin)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not on PATH")
	case err != nil:
		return "", fmt.Errorf("git: %s (%w)", strings.TrimPrefix(strings.TrimSpace(stderr.String()), "fatal: "), err)
	}
	return string(out), nil
}

// line runs a command that prints one line.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	return strings.TrimRight(out, "\r\n"), err
}

// fields runs a command that prints NUL-terminated fields.
func (g git) fields(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// saidNo reports whether git exited with 1, which its queries use for "there is none".
func saidNo(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}
