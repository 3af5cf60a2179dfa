package gitbase

import (
	"context"
	"path/filepath"
	"strings"
)

// Remotes lists the URLs of a checkout's remotes. They may hold credentials. A folder outside git has none.
func Remotes(ctx context.Context, dir string) (urls []string) {
	entries, _ := git{dir: dir}.fields(ctx, "config", "--local", "--null", "--get-regexp", `^remote\..*\.url$`)
	for _, entry := range entries {
		_, url, _ := strings.Cut(entry, "\n")
		urls = append(urls, url)
	}
	return urls
}

// Untracked lists the files in and below dir that are not in git's index, ignored ones too. A folder stands for all its files.
func Untracked(ctx context.Context, dir string) ([]string, error) {
	paths, err := git{dir: dir}.fields(ctx, "ls-files", "-z", "--others", "--directory")
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths, err
}
