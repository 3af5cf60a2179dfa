package run

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/estate"
	"github.com/chartfit/chartfit/cmd/internal/run/job"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/rules/capacity"
)

// parsedCluster is what the parent keeps of cluster files that parse.
type parsedCluster struct {
	*capacity.Cluster
	digest string
}

// withClusterFlags gives a release that is not selected what the command line says of the cluster that it shares with
// a selected one. Otherwise it would render, and be judged, as if that cluster were empty.
func (r *Runner) withClusterFlags(release estate.Release) (estate.Release, error) {
	query := r.Query()
	if release.Selected || query.Live == nil && query.Render.KubeVersion == "" && len(query.Cluster)+len(query.Render.APIVersions) == 0 {
		return release, nil
	}
	if r.selectedBeside == nil {
		clusters, err := r.Clusters()
		if err != nil {
			return release, err
		}
		r.selectedBeside = map[string]estate.Release{}
		for _, releases := range clusters {
			selected := releases[slices.IndexFunc(releases, func(member estate.Release) bool { return member.Selected })]
			for _, member := range releases {
				r.selectedBeside[member.Key] = selected
			}
		}
	}
	selected, shares := r.selectedBeside[release.Key]
	if !shares {
		return release, nil
	}
	piped := estate.Files{}
	for _, name := range selected.Cluster {
		if data, isPiped := selected.Render.Contents[name]; isPiped {
			piped[name] = data
		}
	}
	version, apis := query.Render.KubeVersion, query.Render.APIVersions
	if query.Live != nil {
		version, apis = cmp.Or(version, query.Live.Cluster.Version), slices.Concat(apis, query.Live.Cluster.APIVersions)
	}
	release.Cluster = selected.Cluster
	release.Render.KubeVersion, release.Render.APIVersions = cmp.Or(version, release.Render.KubeVersion), slices.Concat(release.Render.APIVersions, apis)
	return release.WithFiles(piped), nil
}

// parseCluster parses each set of files once, so that a bad one is one error and not one for each release.
func (r *Runner) parseCluster(s *job.Subject) error {
	const manyPods = 200
	if len(s.Cluster) == 0 {
		return nil
	}
	if _, done := r.clusters[s.ClusterKey()]; !done {
		result, err := r.runClusterJob(*s)
		if err != nil {
			return err
		}
		for _, notice := range result.Notices {
			r.options.Notice(notice)
		}
		parsed := parsedCluster{Cluster: result.Cluster}
		if len(parsed.Pods) >= manyPods {
			if parsed.digest, err = r.writeDigest(parsed.Cluster); err != nil {
				r.options.Debug("each worker reads the cluster files itself: " + err.Error())
			}
		}
		r.clusters[s.ClusterKey()] = parsed
	}
	if s.ClusterDigest = r.clusters[s.ClusterKey()].digest; s.ClusterDigest != "" {
		s.Release = withoutFacts(s.Release)
	}
	return nil
}

// withoutFacts spares a job the content of the cluster files that were piped in.
func withoutFacts(release estate.Release) estate.Release {
	release.Render.Contents = maps.Clone(release.Render.Contents)
	for _, name := range release.Cluster {
		delete(release.Render.Contents, name)
	}
	return release
}

// runClusterJob uses a worker, since the files may come with a pull request. Its limits grow with their size.
func (r *Runner) runClusterJob(s job.Subject) (job.ClusterResult, error) {
	const memoryPerByte, timePerByte = 50, 2 * time.Microsecond
	var size int64
	for _, name := range s.Cluster {
		size += int64(len(s.Render.Contents[name]))
		if info, err := os.Stat(name); err == nil {
			size += info.Size()
		}
	}
	pool := r.options.Pool.Wider(worker.Limits{Time: time.Duration(size) * timePerByte, Memory: size * memoryPerByte})
	defer pool.Close()
	result, err := job.Cluster.Run(r.ctx, pool, s)
	if stopped, ok := errors.AsType[*worker.StoppedError](err); ok && stopped.Cause != worker.Crashed {
		return result, fmt.Errorf("cannot read %s within the limits of --max-time and --max-memory", strings.Join(s.Cluster, ", "))
	}
	return result, err
}

func (r *Runner) writeDigest(cluster *capacity.Cluster) (string, error) {
	file, err := os.CreateTemp("", "chartfit-cluster-*.json")
	if err != nil {
		return "", err
	}
	r.cleanups = append(r.cleanups, func() { _ = os.Remove(file.Name()) })
	if err := errors.Join(json.NewEncoder(file).Encode(cluster), file.Close()); err != nil {
		return "", err
	}
	return file.Name(), nil
}

// noticeForgottenNamespace speaks up where a missing -n would let a chart pass every quota.
func (r *Runner) noticeForgottenNamespace(s job.Subject) {
	cluster := r.clusters[s.ClusterKey()].Cluster
	if cluster == nil || s.Namespace != "" || s.IsDeclared() || s.Chart.Kind == estate.Manifests {
		return
	}
	var namespaces []string
	for _, quota := range cluster.Quotas {
		namespaces = append(namespaces, quota.Namespace)
	}
	for _, limitRange := range cluster.LimitRanges {
		namespaces = append(namespaces, limitRange.Namespace)
	}
	if len(namespaces) > 0 && !slices.Contains(namespaces, "") && !slices.Contains(namespaces, "default") {
		r.Noticef("the cluster files have no quota or LimitRange for the namespace default; name the release's, as in -n %s", namespaces[0])
	}
}
