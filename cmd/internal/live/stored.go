package live

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

// Stored is a release as Helm 3 and Helm 4 keep it. Its chart lacks the subcharts, which Helm does not store.
type Stored struct {
	Name, Namespace string
	Revision        int `json:"version"`
	// Config are the values that the user gave.
	Config   json.RawMessage
	Manifest string
	Hooks    []struct{ Manifest string }
	Chart    struct {
		Metadata, Values json.RawMessage
		Schema           []byte
		Templates, Files []struct {
			Name string
			Data []byte
		}
	}
	// Err says why all but its name and namespace could not be read.
	Err error `json:"-"`
}

// ChartMetadata is what is needed of a stored Chart.yaml.
type ChartMetadata struct {
	Name, Version string
	Dependencies  []struct{ Name string }
}

// Releases returns the revision that is deployed of each release in a namespace, or in all if that is empty.
// A release may unpack to mostBytes.
func (c *Cluster) Releases(namespace string, mostBytes int64) ([]*Stored, error) {
	type record struct {
		rank    []int
		payload string
	}
	newest := map[[2]string]record{}
	for _, kind := range []string{"Secret", "ConfigMap"} { // Helm's two drivers
		r := request{
			kind: kindOf("", kind), namespace: namespace, labels: "owner=helm,status in (deployed,failed,pending-install,pending-upgrade,pending-rollback)",
			ifForbidden: "any release that Helm keeps in them is advised on as plain workloads, with no patch",
		}
		_, err := c.read(r, func(object *unstructured.Unstructured) {
			labels := object.GetLabels()
			revision, _ := strconv.Atoi(labels["version"])
			next := record{rank: []int{0, revision}}
			if labels["status"] == "deployed" {
				next.rank[0] = 1
			}
			next.payload, _, _ = unstructured.NestedString(object.Object, "data", "release")
			if kind == "Secret" {
				decoded, _ := base64.StdEncoding.DecodeString(next.payload) // the server encoded it
				next.payload = string(decoded)
			}
			if key := [2]string{object.GetNamespace(), labels["name"]}; slices.Compare(next.rank, newest[key].rank) > 0 {
				newest[key] = next
			}
		})
		if err != nil {
			return nil, err
		}
	}
	var releases []*Stored
	for _, key := range slices.SortedFunc(maps.Keys(newest), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		release := &Stored{}
		release.Err = release.decode(newest[key].payload, mostBytes)
		release.Namespace, release.Name = key[0], key[1]
		releases = append(releases, release)
	}
	return releases, nil
}

// decode never quotes the payload, which is a Secret's content.
func (s *Stored) decode(payload string, mostBytes int64) error {
	packed, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader([]byte(payload))))
	var text []byte
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(packed, mostBytes+1))
	}
	switch {
	case int64(len(text)) > mostBytes:
		return errors.New("what Helm stored of it is larger than the limit (--max-unpacked)")
	case err != nil, json.Unmarshal(text, s) != nil:
		return errors.New("what Helm stored of it is not in a form that chartfit knows")
	}
	return nil
}

// Metadata names the chart.
func (s *Stored) Metadata() (metadata ChartMetadata) {
	_ = json.Unmarshal(s.Chart.Metadata, &metadata) // a chart without it fails its render
	return metadata
}

// Values are the user's, as a values file.
func (s *Stored) Values() []byte { return asYAML(s.Config) }

func asYAML(text json.RawMessage) []byte {
	converted, err := yaml.JSONToYAML(text)
	if err != nil || string(converted) == "null\n" {
		return []byte("{}\n")
	}
	return converted
}

// Manifests are all that Helm rendered, hooks too.
func (s *Stored) Manifests() []byte {
	text := s.Manifest
	for _, hook := range s.Hooks {
		text += "\n---\n" + hook.Manifest
	}
	return []byte(text)
}

// WriteChart packs the chart as `helm package` does.
func (s *Stored) WriteChart(w io.Writer) error {
	files := map[string][]byte{"Chart.yaml": asYAML(s.Chart.Metadata), "values.yaml": asYAML(s.Chart.Values)}
	if len(s.Chart.Schema) > 0 {
		files["values.schema.json"] = s.Chart.Schema
	}
	for _, file := range slices.Concat(s.Chart.Templates, s.Chart.Files) {
		files[file.Name] = file.Data
	}
	packed := gzip.NewWriter(w)
	archive := tar.NewWriter(packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return fmt.Errorf("cannot pack the chart of %s: %w", s.Name, err)
		}
		if _, err := archive.Write(files[name]); err != nil {
			return err
		}
	}
	return cmp.Or(archive.Close(), packed.Close())
}
