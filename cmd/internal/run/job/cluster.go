package job

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/chartfit/chartfit/cmd/internal/safefile"
	"github.com/chartfit/chartfit/cmd/internal/worker"
	"github.com/chartfit/chartfit/rules/capacity"
)

// ClusterResult is what was kept of some cluster files.
type ClusterResult struct {
	Cluster *capacity.Cluster
	Notices []string
}

// Cluster parses a release's cluster files.
var Cluster = worker.Define("cluster", func(s Subject) (ClusterResult, error) {
	defer worker.Timed(s.Cluster[0])()
	cluster, err := s.readCluster()
	if err != nil {
		return ClusterResult{}, err
	}
	clusters.Store(s.ClusterKey(), cluster)
	lookups.Delete(s.ClusterKey())
	return ClusterResult{cluster, cluster.Notices()}, nil
})

// ClusterKey is equal for releases that have the same cluster facts.
func (s Subject) ClusterKey() string { return strings.Join(s.Cluster, "\x00") }

// clusters spares a process from reading the same files for each release.
var clusters sync.Map

// cluster returns the release's cluster facts, which callers must not change. It is nil without any.
func (s Subject) cluster() (*capacity.Cluster, error) {
	if len(s.Cluster) == 0 {
		return nil, nil
	}
	if known, ok := clusters.Load(s.ClusterKey()); ok {
		return known.(*capacity.Cluster), nil
	}
	cluster, err := s.readCluster()
	if err == nil {
		clusters.Store(s.ClusterKey(), cluster)
	}
	return cluster, err
}

// lookups spares a process from decoding the same objects for each release.
var lookups sync.Map

// lookup returns the objects that the release's templates can look up. Argo CD renders with no cluster.
func (s Subject) lookup() ([]map[string]any, error) {
	if len(s.Cluster) == 0 || s.Render.Lookup != nil || s.Render.ArgoCD != nil {
		return s.Render.Lookup, nil
	}
	if known, ok := lookups.Load(s.ClusterKey()); ok {
		return known.([]map[string]any), nil
	}
	cluster, err := s.cluster()
	if err != nil {
		return nil, err
	}
	objects, err := cluster.Lookup()
	if err == nil {
		lookups.Store(s.ClusterKey(), objects)
	}
	return objects, err
}

func (s Subject) readCluster() (*capacity.Cluster, error) {
	cluster := &capacity.Cluster{}
	if s.ClusterDigest != "" {
		data, err := os.ReadFile(s.ClusterDigest)
		if err != nil {
			return nil, err
		}
		return cluster, json.Unmarshal(data, cluster)
	}
	for _, name := range s.Cluster {
		data, piped := s.Render.Contents[name]
		if !piped {
			var err error
			if data, err = os.ReadFile(name); err != nil {
				return nil, fmt.Errorf("cannot read the cluster file %s: %w", name, safefile.Cause(err))
			}
		}
		if err := cluster.Add(name, data); err != nil {
			return nil, err
		}
	}
	return cluster, nil
}
