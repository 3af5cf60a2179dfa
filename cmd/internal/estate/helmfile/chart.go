package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/render/lazy"
)

// gitChart is a chart in a git repository, as in git::https://example.com/charts.git@web?ref=v1.
var gitChart = lazy.Regexp(`^git::([a-z]+://(?:[^/@]*@)?[^@?]+)(?:@([^?]*))?(?:\?(.*))?$`)

func (r *releaseReader) readChart() error {
	name, version := cmp.Or(r.state.fields["chart"].text(), r.own.Chart), r.own.ChartVersion
	if err := r.requireKnown("its chart", name); err != nil {
		return err
	}
	alias, rest, _ := strings.Cut(name, "/")
	local, outside := r.inRepository(r.folder, name)
	chart := &r.release.Chart
	switch match := gitChart().FindStringSubmatch(name); {
	case match != nil:
		query, _ := url.ParseQuery(match[3]) // what can be read of it will do
		*chart = declared.Chart{URL: match[1], Git: true, Name: cmp.Or(match[2], "."), Version: query.Get("ref")}
	case strings.HasPrefix(name, "oci://"):
		at := strings.LastIndex(name, "/")
		last, _, _ := strings.Cut(name[at+1:], "@")
		last, tag, _ := strings.Cut(last, ":")
		*chart = declared.Chart{URL: name[:at], Name: last, Version: cmp.Or(version, tag)}
	case outside == nil && !r.repo.Exists(local) && !strings.HasPrefix(name, ".") && (strings.Count(name, "/") == 1 || strings.Count(name, "/") == 2):
		*chart = declared.Chart{Alias: alias, Name: rest, Version: version}
		for _, repository := range r.state.lists["repositories"] {
			if fields := repository.fields(); fields["name"].text() == alias && !strings.Contains(fields["url"].text(), declared.PlaceholderText) {
				chart.URL = fields["url"].text()
				if fields["oci"].text() == "true" {
					chart.URL = "oci://" + strings.TrimPrefix(chart.URL, "oci://")
				}
				version = r.lockedVersion(rest, version)
				chart.Version = version
			}
		}
	case outside != nil:
		return errors.New("its chart is " + outside.what)
	default:
		return r.readLocalChart(local)
	}
	return r.requireKnown("its chart's version", version)
}

// lockedVersion is the version that `helmfile deps` has recorded for a chart and a range, or else the range.
func (r *releaseReader) lockedVersion(chart, wanted string) string {
	name := cmp.Or(r.state.fields["lockFilePath"].text(), extension().ReplaceAllString(path.Base(r.file), "")+".lock")
	lock, outside := r.find(r.folder, name)
	var locked []struct{ Name, Version string }
	allowed, err := semver.NewConstraint(cmp.Or(wanted, "*"))
	if outside != nil || err != nil || len(lock.Documents) == 0 || lock.Documents[0].Decode(&locked, "dependencies") != nil {
		return wanted
	}
	for _, dependency := range locked {
		if version, err := semver.NewVersion(dependency.Version); err == nil && dependency.Name == chart && allowed.Check(version) {
			return dependency.Version
		}
	}
	return wanted
}

func (r *releaseReader) readLocalChart(name string) error {
	r.release.Chart.Path = name
	switch info, err := r.repo.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		return declared.Faultf("its chart, %s, does not exist", name)
	case err != nil:
		return fmt.Errorf("its chart: %w", err)
	case info.IsDir() && !r.repo.Exists(path.Join(name, "Chart.yaml")):
		return fmt.Errorf("%s is not a chart, and chartfit does not make one of it; pipe `helmfile template` into `chartfit lint -` instead", name)
	}
	return nil
}
