package remote

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/chartfit/chartfit/render/lazy"
)

// Store keeps pulled charts: for one run, and those of a fixed version in a cache. Its methods may be
// called at the same time.
type Store struct {
	Helm Helm
	// Cache is the folder that outlives the run. Without one, or if it cannot be made, nothing does.
	Cache string

	mutex     sync.Mutex
	temporary string
	pulls     map[string]func() error
}

// DefaultCache is a folder of the user's cache, or empty if there is none.
func DefaultCache() string {
	folder, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(folder, "chartfit", "charts")
}

// Place is where a chart is once it is pulled.
type Place struct {
	// Path is its archive, or its folder in a checkout. Nothing that it reads may leave Root.
	Path, Root string
}

var (
	exactVersion = lazy.Regexp(`^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$`)
	commit       = lazy.Regexp(`^[0-9a-f]{40}([0-9a-f]{24})?$`)
	notInName    = lazy.Regexp(`[^\w.]+`)
)

// isFixed reports whether a chart will be the same when it is pulled again.
func (c Chart) isFixed() bool {
	return !c.Fresh && (c.Git != "" || IsURL(c.Reference)) && (exactVersion().MatchString(c.Version) || c.Git != "" && commit().MatchString(c.Version))
}

// Reserve gives the place that Pull will fill. The charts of one git revision share a checkout.
func (s *Store) Reserve(chart Chart) (Place, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	folder := s.Cache
	if folder == "" || !chart.isFixed() || os.MkdirAll(folder, 0o700) != nil {
		if s.temporary == "" {
			made, err := os.MkdirTemp("", "chartfit-pull-")
			if err != nil {
				return Place{}, err
			}
			s.temporary = made
		}
		folder = s.temporary
	}
	source, inside := chart.Reference, "chart.tgz"
	if chart.Git != "" {
		source, inside = chart.Git, filepath.Clean("/"+chart.Reference)
	}
	// The name tells a person what it holds, and the digest tells it from all others.
	digest := sha256.Sum256([]byte(fmt.Sprint(source, "\x00", chart.Version, "\x00", chart.InIndex)))
	name := notInName().ReplaceAllString(filepath.Base(Chart{Reference: source}.Name())+"-"+chart.Version, "-")
	root, err := filepath.Abs(filepath.Join(folder, fmt.Sprintf("%.80s-%x", strings.Trim(name, ".-"), digest[:10])))
	return Place{Path: filepath.Join(root, inside), Root: root}, err
}

// Pull fills a chart's place, unless this run or an earlier one has.
func (s *Store) Pull(ctx context.Context, chart Chart) error {
	place, err := s.Reserve(chart)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	if s.pulls == nil {
		s.pulls = map[string]func() error{}
	}
	if s.pulls[place.Root] == nil {
		s.pulls[place.Root] = sync.OnceValue(func() error { return s.fill(ctx, chart, place.Root) })
	}
	pull := s.pulls[place.Root]
	s.mutex.Unlock()
	return pull()
}

// fill makes the folder appear whole or not at all, since another run may share the cache.
func (s *Store) fill(ctx context.Context, chart Chart, root string) error {
	isThere := func() bool {
		info, err := os.Lstat(root)
		return err == nil && info.IsDir()
	}
	if isThere() {
		return nil
	}
	scratch, err := os.MkdirTemp(filepath.Dir(root), ".pulling-")
	if err != nil {
		return fmt.Errorf("cannot keep %s: %w", chart.Name(), err)
	}
	defer os.RemoveAll(scratch)
	pulled := filepath.Join(scratch, "pulled")
	if chart.Git != "" {
		err = checkOut(ctx, chart, pulled, s.Helm.PlainHTTP)
	} else {
		err = s.pullWithLogin(ctx, chart, filepath.Join(pulled, "chart.tgz"))
	}
	if err != nil {
		return err
	}
	if err := os.Rename(pulled, root); err != nil && !isThere() {
		return fmt.Errorf("cannot keep %s: %w", chart.Name(), err)
	}
	return nil
}

// pullWithLogin goes by the name that `helm repo add` gave a repository, since only then does Helm
// send its login. The stored index may be too old, so the URL is tried next.
func (s *Store) pullWithLogin(ctx context.Context, chart Chart, archive string) error {
	if chart.InIndex {
		url, name := chart.split()
		known, _ := s.Helm.Repositories(ctx)
		if i := slices.IndexFunc(known, func(r Repository) bool { return strings.TrimSuffix(r.URL, "/") == url }); i >= 0 {
			if s.Helm.Pull(ctx, Chart{Reference: known[i].Name + "/" + name, Version: chart.Version}, archive) == nil {
				return nil
			}
			_ = os.RemoveAll(filepath.Dir(archive))
		}
	}
	return s.Helm.Pull(ctx, chart, archive)
}

// Close removes what is not in the cache.
func (s *Store) Close() {
	if s.temporary != "" {
		_ = os.RemoveAll(s.temporary)
	}
}
