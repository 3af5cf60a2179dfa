package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/rules/capacity"
)

// clusterDigest is a temporary file with what was kept of some large cluster files. It is a small
// part of their size, and spares each worker from parsing them again.
type clusterDigest struct{ Of, Path string }

// checkedCluster is what the parent keeps of cluster files that parse.
type checkedCluster struct {
	digest clusterDigest
	// namespaces have a quota or a LimitRange.
	namespaces []string
}

func (t target) clusterKey() string { return strings.Join(t.ClusterFiles, "\x00") }

// checkClusterFiles parses each file once, so that a bad one is one error and not one for each chart.
func (s *session) checkClusterFiles(t *target) error {
	const manyPods = 200
	if len(t.ClusterFiles) == 0 {
		return nil
	}
	key := t.clusterKey()
	if _, checked := s.checkedClusters[key]; !checked {
		parsed, err := s.parseCluster(*t)
		if err != nil {
			return err
		}
		for _, notice := range parsed.Notices {
			s.noticeOnce(notice)
		}
		checked := checkedCluster{}
		for _, quota := range parsed.Cluster.Quotas {
			checked.namespaces = append(checked.namespaces, quota.Namespace)
		}
		for _, limitRange := range parsed.Cluster.LimitRanges {
			checked.namespaces = append(checked.namespaces, limitRange.Namespace)
		}
		if len(parsed.Cluster.Pods) >= manyPods {
			if path, err := s.writeDigest(parsed.Cluster); err != nil {
				s.debugf("each worker reads the cluster files itself: %v", err)
			} else {
				checked.digest = clusterDigest{Of: key, Path: path}
			}
		}
		s.checkedClusters[key] = checked
	}
	t.ClusterDigest = s.checkedClusters[key].digest
	return nil
}

// noticeForgottenNamespace speaks up where a missing -n would let a chart pass every quota.
func (s *session) noticeForgottenNamespace(t target) {
	namespaces := s.checkedClusters[t.clusterKey()].namespaces
	applies := func(namespace string) bool { return namespace == "" || namespace == "default" }
	if t.Options.Namespace == "" && t.Chart != stdinName && len(namespaces) > 0 && !slices.ContainsFunc(namespaces, applies) {
		s.noticeOnce("the cluster files have no quota or LimitRange for the namespace default; name the release's, as in -n " + namespaces[0])
	}
}

// parseCluster uses a worker, since the files may come with a pull request. Its limits grow with their size.
func (s *session) parseCluster(t target) (parsedCluster, error) {
	const memoryPerByte, timePerByte = 50, 2 * time.Microsecond
	var size int64
	for _, name := range t.ClusterFiles {
		size += int64(len(t.Options.Contents[name]))
		if info, err := os.Stat(name); err == nil {
			size += info.Size()
		}
	}
	pool := worker.NewPool(1, worker.Limits{
		Time: s.flags.Duration("max-time") + time.Duration(size)*timePerByte, Memory: sizeOf(s.flags, "max-memory") + size*memoryPerByte,
	})
	defer pool.Close()
	parsed, err := clusterJob.Run(s.ctx, pool, t)
	if stopped, ok := errors.AsType[*worker.StoppedError](err); ok && stopped.Cause != worker.Crashed {
		return parsed, fmt.Errorf("cannot read %s within the limits of --max-time and --max-memory", strings.Join(t.ClusterFiles, ", "))
	}
	return parsed, err
}

type parsedCluster struct {
	Cluster *capacity.Cluster
	Notices []string
}

var clusterJob = worker.Define("cluster", func(t target) (parsedCluster, error) {
	defer worker.Timed(t.ClusterFiles[0])()
	cluster, err := t.cluster()
	return parsedCluster{cluster, cluster.Notices()}, err
})

func (s *session) writeDigest(cluster *capacity.Cluster) (string, error) {
	file, err := os.CreateTemp("", "chartfit-cluster-*.json")
	if err != nil {
		return "", err
	}
	s.onClose(func() { _ = os.Remove(file.Name()) })
	return file.Name(), errors.Join(json.NewEncoder(file).Encode(cluster), file.Close())
}

// readClusters spares a process from reading the same files for each chart.
var readClusters = map[string]*capacity.Cluster{}

// cluster reads the target's cluster facts, which callers must not change. It is nil without any.
func (t target) cluster() (*capacity.Cluster, error) {
	key := t.clusterKey()
	if len(t.ClusterFiles) == 0 || readClusters[key] != nil {
		return readClusters[key], nil
	}
	cluster, read := &capacity.Cluster{}, t.readClusterFiles
	if t.ClusterDigest.Of == key {
		read = t.ClusterDigest.read
	}
	if err := read(cluster); err != nil {
		return nil, err
	}
	readClusters[key] = cluster
	return cluster, nil
}

func (d clusterDigest) read(into *capacity.Cluster) error {
	data, err := os.ReadFile(d.Path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (t target) readClusterFiles(into *capacity.Cluster) error {
	for _, name := range t.ClusterFiles {
		data, piped := t.Options.Contents[name]
		if !piped {
			var err error
			if data, err = os.ReadFile(name); err != nil {
				return fmt.Errorf("cannot read the cluster file %s: %w", name, withoutPath(err))
			}
		}
		if err := into.Add(name, data); err != nil {
			return err
		}
	}
	return nil
}
