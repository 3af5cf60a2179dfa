package history

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/chartfit/chartfit/recommend/history/internal/promapi"
	"github.com/chartfit/chartfit/render/lazy"
)

type label struct{ name, value string }

// clusterLabel matches the external labels by which stores usually tell clusters apart.
var clusterLabel = lazy.Regexp(`(?i)(^|[_.])cluster([_.]?(name|u?id))?$|^(env|(deployment[_.])?environment([_.]name)?|(cloud[_.])?region|location|` +
	`datacenter|dc|tenant|tenant_id|__tenant_id__|vm_account_id|project_id|cloud[_.]account[_.]id)$`)

func (s survey) addClusterLabels(found []label, labels map[string]string) []label {
	for name, value := range labels {
		is, seen := s.isClusterLabel[name]
		if !seen {
			is = clusterLabel().MatchString(name)
			s.isClusterLabel[name] = is
		}
		if is && !slices.Contains(found, label{name, value}) {
			found = append(found, label{name, value})
		}
	}
	return found
}

// refuseMixedClusters fails if the targets ran in several clusters.
func (r *reader) refuseMixedClusters() error {
	var pods [][]label
	for key := range r.pods {
		if labels, hadUsage := r.survey.pods[key]; hadUsage {
			pods = append(pods, labels)
		}
	}
	if name, values := r.pooledBy(pods); name != "" {
		return fmt.Errorf("these workloads have history from more than one cluster (%s is %s): choose one with --selector '%s=%s'",
			name, listOf(values, 8), name, values[len(values)-1])
	}
	return nil
}

// pooledBy finds a label by which pods are of several clusters, with its values in quotes. One that the
// selector names does not count: there the user has chosen to pool them.
func (r *reader) pooledBy(pods [][]label) (name string, quoted []string) {
	values := map[string]map[string]bool{}
	for _, labels := range pods {
		// A store's own cluster often goes without the label that the others send.
		if !slices.ContainsFunc(labels, func(l label) bool { return l.name == "cluster" }) {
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
			quote := func(value string) string { return strconv.Quote(r.client.Quote(value)) }
			return r.client.Quote(name), convert(slices.Sorted(maps.Keys(values[name])), quote)
		}
	}
	return "", nil
}

// refuseDuplicatePod looks for two instances of one replica that both worked for longer than a handover takes.
func (r *reader) refuseDuplicatePod(all []cpuSeries) error {
	for i, a := range all {
		for _, b := range all[:i] {
			if a.scraper == b.scraper {
				break // the sort put any other scraper's series first
			}
			from := max(a.Samples[0].Time, b.Samples[0].Time)
			to := min(a.Samples[len(a.Samples)-1].Time, b.Samples[len(b.Samples)-1].Time)
			if from += longestGap; to-from > longestGap && a.workedBetween(from, to) && b.workedBetween(from, to) && a.differs(b, from, to) {
				return r.duplicatePodError(a.Labels, b.Labels)
			}
		}
	}
	return nil
}

// differs reports whether two series are of different instances. Without ids their counters tell: all
// scrapers of one instance see the same values, give or take a few minutes.
func (s cpuSeries) differs(other cpuSeries, from, to float64) bool {
	for _, name := range []string{"id", "uid"} {
		if a, b := s.Labels[name], other.Labels[name]; a != "" && b != "" {
			return a != b
		}
	}
	if node := nodeOf(s.Labels); node != "" && node == nodeOf(other.Labels) {
		return false
	}
	apart := func(at float64) bool {
		value := s.Samples[firstAfter(s.Samples, at)-1].Value
		near := other.Samples[max(0, firstAfter(other.Samples, at-longestGap)-1):min(len(other.Samples), firstAfter(other.Samples, at+longestGap)+1)]
		return !slices.ContainsFunc(near, func(o promapi.Sample) bool { return o.Value <= value }) ||
			!slices.ContainsFunc(near, func(o promapi.Sample) bool { return o.Value >= value })
	}
	return apart(from) && apart((from+to)/2) && apart(to-longestGap/2)
}

// workedBetween takes times within the series' own.
func (s cpuSeries) workedBetween(from, to float64) bool {
	return s.Samples[firstAfter(s.Samples, to)-1].Value > s.Samples[firstAfter(s.Samples, from)].Value
}

// duplicatePodError explains two containers that ran at once under one name. That gives away a second
// cluster, whatever its label is called.
func (r *reader) duplicatePodError(a, b map[string]string) error {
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
