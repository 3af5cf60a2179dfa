package estate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/chartfit/chartfit/cmd/internal/estate/declared"
	"github.com/chartfit/chartfit/cmd/internal/remote"
)

// chartOfDeclared finds a declared chart, or says why it is not at hand and what would bring it.
func (e *Estate) chartOfDeclared(chart declared.Chart) (found Chart, needs []Need, skipped string) {
	if chart.Path != "" {
		return localChart(chart.Path, e.Repository), nil, ""
	}
	if chart.Name == "" {
		return Chart{Kind: Remote}, nil, "it names no chart"
	}
	if mapped, ok, skipped := e.fromSource(chart); ok {
		return mapped, nil, skipped
	}
	need := NeedOf(chart)
	if chart.URL == "" && !chart.Git {
		chart.URL, _ = e.helmRepository(chart.Alias) // without Helm, no name is known
		need.Host = remoteChart(chart).Host()
	}
	wanted := remoteChart(chart)
	found = Chart{Kind: Remote, Name: wanted.Name(), Remote: wanted}
	switch {
	case need.Host == "":
		return found, []Need{need}, fmt.Sprintf("its chart needs --chart-source %s=FOLDER, since there is no URL to pull it from", need.Source)
	case !slices.Contains(e.query.PullFrom, need.Host):
		return found, []Need{need}, "its chart needs --pull-from " + need.Host
	}
	found, err := e.reserve(wanted)
	if err != nil {
		skipped = err.Error()
	}
	return found, nil, skipped
}

func remoteChart(chart declared.Chart) remote.Chart {
	if chart.Git {
		return remote.Chart{Git: cmp.Or(chart.URL, chart.Alias), Reference: chart.Name, Version: chart.Version}
	}
	return remote.Chart{
		Reference: strings.TrimSuffix(cmp.Or(chart.URL, chart.Alias), "/") + "/" + chart.Name, Version: chart.Version,
		InIndex: chart.URL != "" && !strings.HasPrefix(chart.URL, "oci://"),
	}
}

// chartAt reads a reference such as oci://registry.example/charts/redis or vendor/redis.
func chartAt(reference, version string) declared.Chart {
	repository, name := path.Split(remote.Chart{Reference: reference}.Name())
	return chartIn(repository, name, version)
}

// chartIn names a chart by its repository: a URL, or a name as Helm's commands or Chart.yaml spell it.
func chartIn(repository, name, version string) declared.Chart {
	if strings.Contains(repository, "://") {
		return declared.Chart{URL: repository, Name: name, Version: version}
	}
	return declared.Chart{Alias: strings.Trim(strings.TrimPrefix(repository, "alias:"), "@/"), Name: name, Version: version}
}
