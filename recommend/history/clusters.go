package history

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type label struct{ name, value string }

// clusterLabel matches the external labels by which stores usually tell clusters apart.
var clusterLabel = regexp.MustCompile(`(?i)(^|_)cluster(_?name|_?id)?$|^(env|environment|region|datacenter|dc|tenant|tenant_id|__tenant_id__|vm_account_id|project_id)$`)

func (s survey) addClusterLabels(found []label, labels map[string]string) []label {
	for name, value := range labels {
		is, seen := s.isClusterLabel[name]
		if !seen {
			is = clusterLabel.MatchString(name)
			s.isClusterLabel[name] = is
		}
		if is && !slices.Contains(found, label{name, value}) {
			found = append(found, label{name, value})
		}
	}
	return found
}

// refuseMixedClusters fails if the targets ran in several clusters, unless the selector names the
// label that tells them apart: then the user has chosen to pool them.
func (r *reader) refuseMixedClusters() error {
	values := map[string]map[string]bool{}
	for key := range r.pods {
		labels, hadUsage := r.survey.pods[key]
		// A store's own cluster often goes without the label that the others send.
		if hadUsage && !slices.ContainsFunc(labels, func(l label) bool { return l.name == "cluster" }) {
			labels = append(slices.Clip(labels), label{"cluster", ""})
		}
		for _, l := range labels {
			if values[l.name] == nil {
				values[l.name] = map[string]bool{}
			}
			values[l.name][l.value] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if len(values[name]) > 1 && !r.selector.names(name) {
			return r.mixedClusters(name, slices.Sorted(maps.Keys(values[name])))
		}
	}
	return nil
}

func (r *reader) mixedClusters(name string, values []string) error {
	name = r.client.Quote(name)
	quoted := make([]string, len(values))
	for i, value := range values {
		quoted[i] = strconv.Quote(r.client.Quote(value))
	}
	return fmt.Errorf("these workloads have history from more than one cluster (%s is %s): choose one with --selector '%s=%s'",
		name, listOf(quoted, 8), name, quoted[len(quoted)-1])
}

// twinClusters explains two containers that ran at once under one name. That gives away a second
// cluster, whatever its label is called.
func (r *reader) twinClusters(a, b map[string]string) error {
	var differing []string
	for _, name := range slices.Sorted(maps.Keys(a)) {
		if a[name] != b[name] && r.selector.names(name) {
			return nil
		}
		if a[name] != b[name] && !instanceLabels[name] {
			differing = append(differing, name)
		}
	}
	return fmt.Errorf("pod %s ran twice at once, so the history is from more than one cluster: choose one with --selector (these labels differ: %s)",
		r.client.Quote(a["pod"]), r.client.Quote(listOf(differing, 8)))
}

// listOf joins the first items, and counts the rest.
func listOf(items []string, most int) string {
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}
