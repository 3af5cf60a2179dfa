// Package remote pulls other people's charts with the user's own Helm, so that its repositories,
// logins, proxies and downloader plugins apply.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/render/lazy"
)

// Chart names a chart that is not on disk.
type Chart struct {
	// Reference is oci://host/path, repository/name, or the URL of an archive.
	Reference string
	// Version is a version or a constraint. Empty is the newest.
	Version string
	// InIndex is true if Reference is the URL of a Helm repository, a slash, and a name in its index.
	InIndex bool
	// Git is the git repository that holds it, if one does. Reference is then a folder in it, and Version a revision.
	Git string
	// Fresh keeps it out of the cache.
	Fresh bool
}

// split cuts the name from the end of Reference.
func (c Chart) split() (repository, name string) {
	at := strings.LastIndexByte(c.Reference, '/')
	return c.Reference[:max(at, 0)], c.Reference[at+1:]
}

var (
	inRepository = lazy.Regexp(`^\w[\w.-]*/\w[\w.-]*$`)
	tagOrDigest  = lazy.Regexp(`[:@][^/]*$`)
)

// IsURL reports whether a reference names its own host. One such as bitnami/redis does not: its host
// is in the user's list of repositories.
func IsURL(reference string) bool {
	scheme, _, found := strings.Cut(reference, "://")
	return found && slices.Contains([]string{"oci", "https", "http"}, scheme)
}

// MayBeInRepository reports whether text has the form repository/name, as many paths have too.
func MayBeInRepository(text string) bool {
	return inRepository().MatchString(text) && !slices.Contains([]string{".tgz", ".gz", ".yaml", ".yml"}, filepath.Ext(text))
}

// Host is the host and port of a URL.
func (c Chart) Host() string {
	if address, err := url.Parse(cmp.Or(gitURL(c.Git), c.Reference)); err == nil {
		return address.Host
	}
	return ""
}

// Name is what output calls the chart. It leaves out credentials, and the tag, so that findings
// keep their identity across an upgrade.
func (c Chart) Name() string {
	if c.Git != "" {
		repository := urlSecrets().ReplaceAllString(gitURL(c.Git), "$1$2")
		return strings.TrimSuffix(strings.TrimSuffix(repository, "/"), ".git") + strings.TrimSuffix(path.Clean("/"+c.Reference), "/")
	}
	if !IsURL(c.Reference) {
		return c.Reference
	}
	address, err := url.Parse(c.Reference)
	if err != nil {
		return "the chart's URL"
	}
	if address.Scheme == "oci" {
		address.Path = tagOrDigest().ReplaceAllString(address.Path, "")
	}
	return address.Scheme + "://" + address.Host + strings.TrimSuffix(address.Path, "/")
}

// Helm runs the user's Helm: $HELM_BIN, which Helm sets for its plugins, or else helm on PATH.
type Helm struct {
	// PlainHTTP is Helm's --plain-http, for a registry without TLS.
	PlainHTTP bool
}

// timeout bounds one run of Helm, which waits for ever on a registry that does not answer.
const timeout = 5 * time.Minute

// Repository is one that `helm repo add` has stored.
type Repository struct{ Name, URL string }

// Repositories lists them. It uses no network.
func (h Helm) Repositories(ctx context.Context) ([]Repository, error) {
	out, err := h.run(ctx, "repo", "list", "--output=json")
	if err != nil {
		if strings.Contains(err.Error(), "no repositories") { // some versions of Helm fail on an empty list, and only their message tells
			return nil, nil
		}
		return nil, err
	}
	var entries []Repository
	if err := json.Unmarshal(out, &entries); err != nil && len(bytes.TrimSpace(out)) > 0 {
		return nil, fmt.Errorf("cannot read Helm's list of repositories: %w", err)
	}
	return entries, nil
}

// Pull downloads a chart to the path archive, in a folder that it creates. The archive is left packed
// for a worker to open under its limits.
func (h Helm) Pull(ctx context.Context, chart Chart, archive string) error {
	if IsURL(chart.Reference) && chart.Host() == "" {
		return errors.New("the chart's URL is not valid")
	}
	folder := filepath.Dir(archive)
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	args := []string{"pull", "--destination=" + folder}
	if chart.Version != "" {
		args = append(args, "--version="+chart.Version)
	}
	if h.PlainHTTP {
		args = append(args, "--plain-http")
	}
	reference := chart.Reference
	if chart.InIndex {
		var repository string
		repository, reference = chart.split()
		args = append(args, "--repo="+repository)
	}
	if _, err := h.run(ctx, append(args, "--", reference)...); err != nil {
		return fmt.Errorf("cannot pull %s: %s", chart.Name(), urlSecrets().ReplaceAllString(err.Error(), "$1$2"))
	}
	files, err := os.ReadDir(folder)
	if err != nil || len(files) != 1 {
		return fmt.Errorf("cannot pull %s: Helm wrote %d files instead of one archive", chart.Name(), len(files))
	}
	return os.Rename(filepath.Join(folder, files[0].Name()), archive)
}

// urlSecrets finds the user, password and query of each URL in Helm's message.
var urlSecrets = lazy.Regexp(`(\w+://)(?:[^\s/]*@)?([^\s?"]*)(?:\?[^\s"]*)?`)

func (Helm) run(ctx context.Context, args ...string) ([]byte, error) {
	program := cmp.Or(os.Getenv("HELM_BIN"), "helm")
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.WaitDelay = time.Second
	// With debugging on, Helm logs its requests, which must not end up in our message.
	cmd.Env = append(os.Environ(), "HELM_DEBUG=false")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("%s did not finish within %v", program, timeout)
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("remote charts need Helm, and there is no program %s; put helm on PATH, or set HELM_BIN", program)
	}
	message := stderr.String()
	if _, cause, found := strings.Cut(message, "Error: "); found {
		message = cause
	}
	return nil, errors.New("helm: " + cmp.Or(strings.TrimSpace(message), err.Error()))
}
