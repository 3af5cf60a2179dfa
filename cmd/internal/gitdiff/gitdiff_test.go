package gitdiff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chartfit/chartfit/cmd/internal/gitdiff"
	"github.com/chartfit/chartfit/cmd/internal/testenv"
)

func redact(text string) string { return strings.ReplaceAll(text, "hunter22", "[hidden]") }

func TestGitAppliesIt(t *testing.T) {
	long := "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\n"
	repository := testenv.NewRepository(t, "-- sub/keep --\n")
	for _, c := range []struct {
		path, before, after string
		inexact             bool
	}{
		{path: "two hunks.yaml", before: long, after: "top\n" + strings.Replace(long, "j\n", "", 1)},
		{path: "crlf.yaml", before: "\ufeffa\r\nb\r\n", after: "\ufeffa\r\nc\r\nb\r\n"},
		{path: "unended.yaml", before: "a\nb", after: "a\nb\nc"},
		{path: "unended-context.yaml", before: "a\nb", after: "x\nb"},
		{path: `größe "2".yaml`, before: "a\n", after: "b\n"},
		{path: "new.yaml", after: "a\n"},
		{path: "secret-near.yaml", before: "a\np: hunter22\nb\nc\nq: hunter22\n", after: "a\np: hunter22\nx\nc\nq: hunter22\n"},
		{path: "secret-between.yaml", before: "a\nb\np: hunter22\nc\nd\n", after: "x\nb\np: hunter22\ny\nd\n"},
		{path: "secret-next.yaml", before: "a\nb\np: hunter22\n", after: "a\nx\np: hunter22\n", inexact: true},
	} {
		t.Run(c.path, func(t *testing.T) {
			file := gitdiff.File{Path: c.path, After: []byte(c.after)}
			path := filepath.Join(repository.Dir, "sub", c.path)
			if c.before != "" {
				file.Before = []byte(c.before)
				if err := os.WriteFile(path, file.Before, 0o644); err != nil {
					t.Skip(err) // not every system allows every name
				}
			}
			patch, exact, err := gitdiff.Unified(file, redact)
			if err != nil || exact == c.inexact || strings.Contains(patch, "hunter22") {
				t.Fatalf("exact %v, %v:\n%s", exact, err, patch)
			}
			saved := filepath.Join(t.TempDir(), "patch")
			if err := os.WriteFile(saved, []byte(patch), 0o644); err != nil {
				t.Fatal(err)
			}
			arguments := []string{"-C", "sub", "apply", saved}
			if !exact {
				arguments = append(arguments, "--unidiff-zero")
			}
			repository.Git(arguments...)
			if got, _ := os.ReadFile(path); string(got) != c.after {
				t.Errorf("got %q, want %q, from:\n%s", got, c.after, patch)
			}
		})
	}
}

func TestChangedSecretIsHidden(t *testing.T) {
	patch, exact, err := gitdiff.Unified(gitdiff.File{Path: "v.yaml", Before: []byte("{p: hunter22, cpu: 1}\n"), After: []byte("{p: hunter22, cpu: 2}\n")}, redact)
	want := "--- a/v.yaml\n+++ b/v.yaml\n@@ -1,1 +1,1 @@\n-{p: [hidden], cpu: 1}\n+{p: [hidden], cpu: 2}\n"
	if err != nil || exact || patch != want {
		t.Errorf("exact %v, %v:\n%s", exact, err, patch)
	}
}

func TestUTF16IsRefused(t *testing.T) {
	_, _, err := gitdiff.Unified(gitdiff.File{Path: "v.yaml", Before: []byte("\xff\xfea\x00"), After: []byte("\xff\xfeb\x00")}, nil)
	if err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("got %v", err)
	}
}
