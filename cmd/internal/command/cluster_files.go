package command

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/chartfit/chartfit/rules/capacity"
)

// clusterDigest is a temporary file with what was kept of some large cluster files. It is a small
// part of their size, and spares each worker from parsing them again.
type clusterDigest struct{ Of, Path string }

func (t target) clusterKey() string { return strings.Join(t.ClusterFiles, "\x00") }

// checkClusterFiles parses each file once, so that a bad one is one error and not one for each chart.
func (s *session) checkClusterFiles(t *target) error {
	const manyPods = 200
	if len(t.ClusterFiles) == 0 {
		return nil
	}
	key := t.clusterKey()
	if _, checked := s.checkedClusters[key]; !checked {
		cluster, err := t.cluster()
		if err != nil {
			return err
		}
		for _, notice := range cluster.Notices() {
			s.noticef("%s", notice)
		}
		s.checkedClusters[key] = clusterDigest{}
		if len(cluster.Pods) >= manyPods {
			if path, err := s.writeDigest(cluster); err != nil {
				s.debugf("each worker reads the cluster files itself: %v", err)
			} else {
				s.checkedClusters[key] = clusterDigest{Of: key, Path: path}
			}
		}
	}
	t.ClusterDigest = s.checkedClusters[key]
	return nil
}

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
